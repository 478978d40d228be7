"""Values with no telling name of their own, in a file, section or list that has one."""

import re
from collections.abc import Iterator

from nova_core.api import Finding
from nova_core.builtin.secrets import brackets, syntax
from nova_core.builtin.secrets.brackets import Span
from nova_core.builtin.secrets.languages import in_english
from nova_core.builtin.secrets.names import Holds, held_by_any, is_harmless, is_public
from nova_core.builtin.secrets.rules import compiled, words
from nova_core.builtin.secrets.sources import Source, suffix_of
from nova_core.builtin.secrets.values import (
    is_chosen,
    is_own_words,
    is_password,
    is_strong,
    is_token,
)

_PLURAL = r"(?:password|secret|token|api[_-]?key|credential)s"
# For RE2: a name that opens a list in brackets, an indented block or a section.
_GROUP = (
    rf"(?i)(?:{_PLURAL}|users|accounts|logins?|creds?|credential|auth)"
    r"""["']?(?:: [\w\[\], .]+)? ?(?::|:?=>?) ?(?:array|listOf|List\.of|@)?[(\[{]\s*[(\[{]?\s*["']"""
    rf"|{_PLURAL}[:\]] *\n"
)
_OPENER = re.compile(r"""(\w+)["']?(?:: [\w\[\], .]+)? ?(?::|:?=>?) ?|(\w+)([:\]]) *\n""")
_NAME_BACK = re.compile(r"[\w.-]{0,60}+")
_PAIR = re.compile(r"""\s*+["']?([\w.@-]{1,80}+)["']? ?(?::|=>|=) ?""")
_SECTION = re.compile(r"(?:(?!\[)[^\n]*+(?:\n|\Z))*+")
_INDENT = re.compile(r"[ \t]*+")
_LINE = re.compile(r"^[ \t]*+(?![#;][ #]|//|---)(\S[^\n]*+)", re.MULTILINE)
# A value alone, or after the name or the few words that say what it is for.
_ENTRY = re.compile(
    r"""(?:[-*] ++)?(?:export )?
    (?: ["']?(?P<name>[\w.@/ -]{1,60}?)["']?[ \t]*+(?::(?!//)|=(?![=\s]*$))[ \t]*+
      | (?P<words>(?:[\w.@/:-]{1,60}+(?:[ \t]++|[,;])){1,5}) )?
    (?:"(?P<double>[^"]++)"|'(?P<single>[^']++)'|(?P<bare>\S++))
    ,?(?:[ \t]++\#.*)?[ \t]*+""",
    re.VERBOSE,
)
_FEW_LINES = 3


def find_in_named_file(text: str, path: str | None, source: Source) -> Iterator[Finding]:
    if path is None or source not in (Source.SETTINGS, Source.OTHER, Source.TABLE):
        return
    if not (holds := _held_by_file(path)):
        return
    lines = [line.span(1) for line in _LINE.finditer(text)]
    if len(lines) <= _FEW_LINES and (alone := list(_alone(text, lines, holds))):
        yield from alone
    is_list = sum(bool(_ENTRY.fullmatch(text, *line)) for line in lines[:40]) * 2 > len(lines[:40])
    if holds is not Holds.MAYBE_TOKEN and (is_list or len(lines) < 10):
        yield from _entries(text, lines, holds)


def find_in_groups(text: str, data: bytes, source: Source) -> Iterator[Finding]:
    if source in (Source.LOCK, Source.STYLES, Source.MESSAGES):
        return
    done = 0
    for match in compiled(_GROUP).finditer(data):
        start = match.start()
        opener = _OPENER.search(text, start, match.end())
        if start < done or not opener:
            continue
        head = _NAME_BACK.match(text[max(0, start - 60) : start][::-1])
        name = (head[0][::-1] if head else "") + (opener[1] or opener[2] or "")
        if is_public(name):
            continue
        holds = held_by_any(name)
        if not match[0].endswith(b"\n"):
            for items, done in brackets.rows(text, opener.end()):  # noqa: B007
                yield from _listed(text, items, holds)
        elif holds and source is not Source.CODE:
            done = _end_of_block(text, start, match.end())
            lines = [line.span(1) for line in _LINE.finditer(text, match.end(), done)]
            yield from _entries(text, lines, holds)


def _held_by_file(path: str) -> Holds | None:
    *folders, name = path.split("/")
    suffix = suffix_of(name)
    if suffix in words("public_suffixes") or is_public(name):
        return None
    stem = re.sub(rf"(?i)(?<=.)\.{re.escape(suffix)}(?:\..*)?$", "", name) if suffix else name
    stem = re.sub(r"(?i)[._-]?file$", "", stem)
    holds = held_by_any(stem) or held_by_any(suffix)
    if holds in (None, Holds.MAYBE_TOKEN):
        is_vague = holds or suffix in ("", "txt")
        parts = set(re.findall("[a-z]+", f"{name} {' '.join(folders[-2:]) * bool(is_vague)}".lower()))
        if not parts.isdisjoint(words("secret_files")) or re.search(r"pass(?:wd)?$", stem):
            return None if is_harmless(stem) else Holds.MAYBE_PASSWORD
    return holds


def _alone(text: str, lines: list[Span], holds: Holds) -> Iterator[Finding]:
    """A file that holds only the value, or a user's name and then the value."""
    if not lines:
        return
    start, end = lines[-1]
    value = text[start:end].rstrip()
    if re.match(r"""["'{\[]|[\w.@-]+(?::|=(?!=*$))""", value) or in_english(value) == " password ":
        return
    if holds is Holds.PASSWORD and len(lines) == 1:
        first, *others = value.split()
        is_secret = is_password(value) or is_own_words(value) or (others and is_chosen(first))
    else:
        is_secret = is_chosen(value) or (is_token(value) and len(lines) == 1)
    if is_secret:
        yield Finding(holds.kind, start, start + len(value))


def _entries(text: str, lines: list[Span], holds: Holds) -> Iterator[Finding]:
    for start, end in lines:
        entry = _ENTRY.fullmatch(text, start, end)
        if not entry or not entry.lastgroup:
            continue
        name, value = entry["name"] or "", entry[entry.lastgroup]
        if _is_entry(name, value) and (not entry["words"] or is_strong(value) or is_token(value)):
            yield Finding(holds.kind, *entry.span(entry.lastgroup))


def _listed(text: str, items: list[Span], holds: Holds | None) -> Iterator[Finding]:
    """A login's parts, or a map from users to passwords. `holds` is None under "users"."""
    for index, (start, end) in enumerate(items):
        pair = _PAIR.match(text, start, end)
        span = brackets.string_in(text, (pair.end() if pair else start, end))
        value = text[span[0] : span[1]] if span else ""
        if not span or not _is_entry(pair[1] if pair else "", value):
            continue
        if holds or (is_strong(value) and (_is_account(pair[1]) if pair else _is_login(text, items, index))):
            yield Finding((holds or Holds.PASSWORD).kind, *span)


def _is_account(name: str) -> bool:
    return name in words("accounts") or name.lower() not in words("ordinary")


def _is_login(text: str, items: list[Span], index: int) -> bool:
    """Whether a user's name stands before this item, and not another of its kind."""
    return index > 0 and not is_strong(text[slice(*items[index - 1])])


def _is_entry(name: str, value: str) -> bool:
    if is_harmless(name) or is_public(name) or syntax.is_code(value):
        return False
    return is_chosen(value) and not syntax.names_a_variable(value)


def _end_of_block(text: str, name: int, start: int) -> int:
    if text[name:start].rstrip().endswith("]"):
        section = _SECTION.match(text, start)
        return section.end() if section else start
    indent = _INDENT.match(text, text.rfind("\n", 0, name) + 1)
    deeper = rf"(?:[ \t]{{{len(indent[0]) if indent else 0}}}[ \t-][^\n]*+(?:\n|\Z))*+"
    block = re.compile(deeper).match(text, start)
    return block.end() if block else start
