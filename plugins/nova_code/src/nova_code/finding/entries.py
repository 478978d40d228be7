"""What a table says about one key: its row, or the statement that declares it."""

import re

from nova_code.finding.lines import indent
from nova_code.finding.literals import strings

_MOST_LINES_AWAY = 3
_SPELLING = re.compile(r"""\s*+["']--?\w[\w-]*+["'],""")
_ATTRIBUTE = re.compile(r"\s*(#\[|@\w+\()")


def entry(code: str, key: str) -> str:
    """The first with this string. Empty if there is none."""
    lines = code.split("\n")
    having = (n for n, x in enumerate(lines) if key.lstrip("-") in x and key in strings(x))
    if (at := next(having, None)) is None:
        return ""
    first = last = at
    while first > max(at - _MOST_LINES_AWAY, 0) and _goes_on(lines[first - 1], lines[first]):
        first -= 1
    if at + 1 < len(lines) and indent(lines[at + 1]) > indent(lines[first]):
        last += 1
    end = min(at + _MOST_LINES_AWAY, len(lines) - 1)
    while last < end and _goes_on(lines[last], lines[last + 1]):
        last += 1
    return "\n".join(lines[first : last + 1])


def _goes_on(line: str, following: str) -> bool:
    """In a chain of calls, from an attribute to its field, or among the spellings of an option."""
    is_chained = following.lstrip().startswith(".")
    return is_chained or bool(_SPELLING.fullmatch(line) or _ATTRIBUTE.match(line))
