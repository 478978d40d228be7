"""Values with no telling name of their own, in a section or a list that has one."""

import re
from collections.abc import Iterable, Iterator

from nova_core.api import Finding
from nova_secrets_builtin import brackets, syntax
from nova_secrets_builtin.brackets import Span
from nova_secrets_builtin.names import Holds, held_by_any, is_harmless, is_public
from nova_secrets_builtin.rules import compiled, words
from nova_secrets_builtin.sources import Source
from nova_secrets_builtin.values import is_chosen, is_strong

_PLURAL = r"(?:password|secret|token|api[_-]?key|credential)s"
# For RE2: a name that opens a list in brackets, an indented block or a section.
_GROUP = (
    rf"(?i)(?:{_PLURAL}|users|accounts?|logins?|creds?|credential|auth|user_?pass(?:word)?)"
    r"""["']?(?:: [\w\[\], .]+)? ?(?::|:?=>?) ?(?:array|listOf|List\.of|@)?"""
    r"""[(\[{]\s*[(\[{]?\s*["']"""
    rf"""|(?:{_PLURAL}|creds|auth|login)(?:: \[\w| = ["'][^"'\n]*["'], ?["'])|{_PLURAL}[:\]] *\n"""
)
_OPENER = re.compile(r"""(\w+)(?:[:\]] *\n|["']?(?:: [\w\[\], .]+(?= =))? ?(?::?=>?|:) ?)""")
_NAME_BACK = re.compile(r"[\w.-]{0,60}+")
_PAIR = re.compile(r"""\s*+["']?([\w.@-]{1,80}+)["']? ?(?::|=>|=) ?""")
_SECTION = re.compile(r"(?:(?!\[)[^\n]*+(?:\n|\Z))*+")
_INDENT = re.compile(r"[ \t]*+")
_LINE = re.compile(r"^[ \t]*+(?![#;][ #]|//|---)(\S[^\n]*+)", re.MULTILINE)
# A value alone, or after the name or the few words that say what it is for.
_ENTRY = re.compile(
    r"""(?:[-*] ++)?(?:export )?
    (?: ["']?(?P<name>[\w.@/ *-]{1,60}?(?:(?::[\w.*-]++){3})?)["']?
        [ \t]*+(?::(?!//)|=(?![=\s]*$))[ \t]*+
      | (?:(?:(?:[\w.@/:-]{1,60}+|"[\w.@-]++")(?:[ \t]++|[,;])){1,5}) )?
    (?:"(?P<double>[^"]++)"|'(?P<single>[^']++)'|(?P<bare>\S++))
    ,?(?:[ \t]++\#.*)?[ \t]*+""",
    re.VERBOSE,
)


def find_in_groups(text: str, data: bytes, source: Source) -> Iterator[Finding]:
    done = 0
    for match in compiled(_GROUP).finditer(data):
        start = match.start()
        opener = _OPENER.search(text, start, match.end())
        if start < done or not opener:
            continue
        head = _NAME_BACK.match(text[max(0, start - 60) : start][::-1])
        name = (head[0][::-1] if head else "") + opener[1]
        if is_public(name):
            continue
        if not match[0].endswith(b"\n"):
            for items, end in _lists(text, opener.end()):
                done = end
                yield from _listed(text, items, name, bare=source is Source.SETTINGS)
        elif source is not Source.CODE and (holds := held_by_any(name)):
            done = _end_of_block(text, start, match.end())
            yield from entries(text, lines_in(text, match.end(), done), holds)


def _lists(text: str, start: int) -> Iterable[tuple[list[Span], int]]:
    if text.startswith(("'", '"'), start):
        return [brackets.items_on_line(text, start)]
    return brackets.rows(text, start, nested=True)


def lines_in(text: str, start: int, end: int) -> list[Span]:
    """The lines that are neither empty nor comments, without their indentation."""
    return [line.span(1) for line in _LINE.finditer(text, start, end)]


def entries(text: str, lines: list[Span], holds: Holds) -> Iterator[Finding]:
    """The values that look like secrets, of those that are alone on a line or end it."""
    for start, end in lines:
        entry = _ENTRY.fullmatch(text, start, end)
        if not entry or not entry.lastgroup:
            continue
        name, value = entry["name"] or "", entry[entry.lastgroup]
        if _is_entry(name, value):
            yield Finding(holds.kind, *entry.span(entry.lastgroup))


def _listed(text: str, items: list[Span], name: str, *, bare: bool) -> Iterator[Finding]:
    """A login's parts, or a map from users to passwords."""
    holds, is_of_many = held_by_any(name), name.lower().endswith("s")
    for index, (start, end) in enumerate(items):
        pair = _PAIR.match(text, start, end)
        span = brackets.string_in(text, (pair.end() if pair else start, end), bare=bare)
        value = text[span[0] : span[1]] if span else ""
        if not span or not _is_entry(pair[1] if pair else "", value):
            continue
        follows_user = _is_account(pair[1]) if pair else _is_login(text, items, index)
        if holds or (follows_user and (is_strong(value) or not is_of_many)):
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
