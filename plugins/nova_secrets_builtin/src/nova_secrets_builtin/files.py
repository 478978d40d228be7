"""Files whose name or folder is the label of what they hold."""

import re
from collections.abc import Iterator

from nova_core.api import Finding
from nova_secrets_builtin.brackets import Span
from nova_secrets_builtin.groups import entries, lines_in
from nova_secrets_builtin.names import Holds, Judge, held_by_any, is_harmless, is_public
from nova_secrets_builtin.rules import words
from nova_secrets_builtin.sources import suffix_of
from nova_secrets_builtin.values import (
    is_chosen,
    is_own_words,
    is_password,
    is_random,
    is_strong,
    is_token,
    pieces,
)

_SHORT = 20
_BLOCK = re.compile(r"(?:[A-Za-z0-9+/]{40,}+\n)++[A-Za-z0-9+/=]*+")
_NAMED = re.compile(r"([\w.@* -]+)(:|=(?!=*$))")
_OTHER_SCRIPT = re.compile(r"(?=.*\d)[\w!@#$%&*-]{6,}")


def find_in_named_file(text: str, path: str) -> Iterator[Finding]:
    folder, _, name = path.rpartition("/")
    stem, suffix = _stem_and_suffix(name)
    holds = _held_by_file(folder, stem, suffix)
    of_users = not words("user_files").isdisjoint(pieces(stem)[-2:]) and suffix in ("", "txt")
    if not (holds or of_users) or text.startswith("#!/"):
        return
    lines = lines_in(text, 0, len(text))
    if holds and lines and (span := _alone(text, lines, holds)):
        yield Finding(holds.kind, *span)
    if holds is Holds.MAYBE_TOKEN:
        return
    found = list(entries(text, lines, holds or Holds.PASSWORD))
    if len(lines) > _SHORT and len(found) * 5 < len(lines):
        return  # It is a document about secrets, and no list of them.
    for each in found:
        follows_user = text[each.start - 1 : each.start].strip("\n")
        if holds or (follows_user and is_strong(text[each.start : each.end])):
            yield each


def find_lone_value(text: str, path: str, fits: Judge) -> Iterator[Finding]:
    """The one line of a file that is named for a password or a token."""
    folder, _, name = path.rpartition("/")
    holds, value = _held_by_file(folder, *_stem_and_suffix(name)), text.strip()
    if holds and value and "\n" not in value and value[0] not in "#{[" and not _is_named(value):
        is_sure = holds is not Holds.MAYBE_TOKEN
        if fits(Holds.PASSWORD if is_sure else holds, value):
            yield Finding(holds.kind, start := text.index(value), start + len(value))


def _stem_and_suffix(name: str) -> tuple[str, str]:
    suffix = suffix_of(name)
    stem = name[: name.lower().rindex(f".{suffix}")] if suffix else name
    return re.sub(r"(?i)(?<!pro)[._-]?file$", "", stem), suffix


def _held_by_file(folder: str, stem: str, suffix: str) -> Holds | None:
    if suffix in words("public_suffixes") or is_public(stem):
        return None
    holds = held_by_any(stem) or held_by_any(suffix)
    if holds not in (None, Holds.MAYBE_TOKEN) or is_harmless(stem):
        return holds
    is_plain_file = holds or suffix in ("", "txt")
    folders = folder.lower().replace(".", "").split("/")[-2:] if is_plain_file else []
    parts = [*pieces(stem)[-1:], suffix, *folders]
    if stem.lower().endswith("pass") or not words("secret_files").isdisjoint(parts):
        return Holds.MAYBE_PASSWORD
    return Holds.MAYBE_TOKEN if "keys" in folders else holds


def _alone(text: str, lines: list[Span], holds: Holds) -> Span | None:
    """The value of a file that holds nothing else, or a user's name and then the value."""
    start, end = lines[-1]
    value = text[start:end].rstrip()
    if _BLOCK.fullmatch(text, lines[0][0], start + len(value)):
        return (lines[0][0], start + len(value)) if is_token(text[slice(*lines[0])]) else None
    if len(lines) > 3 or value.startswith(('"', "'", "{", "[")) or _is_named(value):
        return None
    if len(lines) > 1:
        is_secret = holds is not Holds.MAYBE_TOKEN and is_chosen(value)
    elif holds is Holds.PASSWORD:
        is_secret = _is_any_password(value)
    else:
        is_secret = is_token(value) or is_chosen(value) or (value.isdigit() and is_password(value))
    return (start, start + len(value)) if is_secret else None


def _is_any_password(value: str) -> bool:
    first, *others = value.split()
    if others:
        return is_chosen(first) or is_password(value.lower())
    is_foreign = not value.isascii() and bool(_OTHER_SCRIPT.fullmatch(value))
    return is_foreign or is_password(value) or is_own_words(value)


def _is_named(line: str) -> bool:
    """Whether a `:` or `=` follows a name, rather than being a sign of the password."""
    named = _NAMED.match(line)
    if not named:
        return False
    if named[2] == "=" and " " not in line:
        return bool(held_by_any(named[1])) or is_harmless(named[1]) or "_" in named[1][1:-1]
    return not (is_random(named[1]) and len(pieces(named[1])) > 2)
