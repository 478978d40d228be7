"""File names as Git writes them in a diff."""

import re

_ESCAPE = re.compile(rb'\\(?:[0-3][0-7]{2}|[abtnvfr"\\])')
# A space before `b/` would pass for the start of the second name in `diff --git`.
_NEEDS_QUOTES = re.compile(r'["\\\x00-\x1f\x7f\x85\u2028\u2029]| (?=b/)')


def quote(name: str) -> str:
    """Letters of any script stay readable; only what would break the line is escaped."""
    escaped = _NEEDS_QUOTES.sub(lambda m: "".join(f"\\{b:03o}" for b in m[0].encode()), name)
    return name if escaped == name else f'"{escaped}"'


def unquote(name: str) -> str:
    if len(name) < 2 or name[0] != '"' or name[-1] != '"':
        return name
    escaped = name[1:-1].encode(errors="replace")
    raw = _ESCAPE.sub(lambda m: m[0].decode("unicode_escape").encode("latin-1"), escaped)
    return raw.decode(errors="replace")
