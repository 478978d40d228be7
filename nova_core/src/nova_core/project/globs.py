"""Git's wildcards as RE2 expressions over bytes, which is how Git compares them.

pathspec's translation is not used for ignore rules, because its patterns also match everything
beneath a match. Git judges each step of a path alone, and negations depend on that.
"""

import re
import string

# Control characters are in no path, so they are free to separate the paths in a batch.
_NAME_BYTES = frozenset(range(0x20, 0x100)) - {ord("/")}
_ONE = r"[^/\x00-\x1f]"
_ANYTHING = r"[^\x00-\x1f]"
ANY_FOLDERS = f"(?:{_ANYTHING}*/)?"

_GRAPHIC = string.ascii_letters + string.digits + string.punctuation
_CLASSES = {
    "alnum": string.ascii_letters + string.digits,
    "alpha": string.ascii_letters,
    "blank": " \t",
    "cntrl": "\x7f",
    "digit": string.digits,
    "graph": _GRAPHIC,
    "lower": string.ascii_lowercase,
    "print": _GRAPHIC + " ",
    "punct": string.punctuation,
    "space": string.whitespace,
    "upper": string.ascii_uppercase,
    "xdigit": string.hexdigits,
}
_STARS = re.compile(r"\*+")
_NAMED_CLASS = re.compile(r"\[:([^\]]*):\]")
_NOTHING = r"[^\x00-\xff]"


class BadGlob(ValueError):
    """Git would match nothing with this pattern."""


def translate(glob: str, ignore_case: bool) -> str:
    """An expression for the UTF-8 paths that `glob` matches whole."""
    glob = glob.encode(errors="replace").decode("latin-1")
    parts = []
    at = 0
    while at < len(glob):
        if stars := _STARS.match(glob, at):
            part, at = _stars(glob, at, stars.end())
        elif glob[at] == "?":
            part, at = _ONE, at + 1
        elif glob[at] == "[":
            part, at = _bracket(glob, at + 1, ignore_case)
        else:
            letter, at = _letter(glob, at)
            part = _literal(letter, ignore_case)
        parts.append(part)
    return "".join(parts)


def _stars(glob: str, start: int, end: int) -> tuple[str, int]:
    if end - start > 1 and (start == 0 or glob[start - 1] == "/"):
        if end == len(glob):
            return f"{_ANYTHING}*", end
        if glob[end] == "/":
            return ANY_FOLDERS, end + 1
    return f"{_ONE}*", end


def _letter(glob: str, at: int) -> tuple[str, int]:
    if glob[at] != "\\":
        return glob[at], at + 1
    if at + 1 == len(glob):
        raise BadGlob("it ends with a backslash; folders are written with /")
    return glob[at + 1], at + 2


def _literal(letter: str, ignore_case: bool) -> str:
    if letter in string.ascii_letters:
        return f"[{letter}{letter.swapcase()}]" if ignore_case else letter
    return f"\\x{ord(letter):02x}" if letter >= " " else _NOTHING


def _bracket(glob: str, at: int, ignore_case: bool) -> tuple[str, int]:
    negated = glob.startswith(("!", "^"), at)
    first = at = at + negated
    members = bytearray()
    low = None
    while at == first or not glob.startswith("]", at):
        if at == len(glob):
            raise BadGlob("a '[' is never closed")
        if named := _NAMED_CLASS.match(glob, at):
            if named[1] not in _CLASSES:
                raise BadGlob("it names an unknown character class")
            members += _CLASSES[named[1]].encode()
            low, at = None, named.end()
        elif low and glob[at] == "-" and glob[at + 1 : at + 2] not in ("", "]"):
            high, at = _letter(glob, at + 1)
            members += bytes(range(ord(low), ord(high) + 1))
            low = None
        else:
            low, at = _letter(glob, at)
            members.append(ord(low))
    chosen = set(members + members.swapcase() if ignore_case else members)
    allowed = _NAME_BYTES - chosen if negated else _NAME_BYTES & chosen
    listed = "".join(f"\\x{byte:02x}" for byte in sorted(allowed))
    return f"[{listed}]" if listed else _NOTHING, at + 1
