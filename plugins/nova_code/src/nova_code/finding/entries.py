"""What a table says about one key: its row, or the statement that declares it."""

import re

from nova_code.finding.lines import indent
from nova_code.finding.literals import strings

_LINKS_OF_A_CHAIN, _LINES_OF_ARGUMENTS = 3, 12
_ATTRIBUTE = re.compile(r"\s*(#\[|@\w+\()")


def entry(code: str, key: str) -> str:
    """The first with this string. Empty if there is none."""
    lines = code.split("\n")
    having = (n for n, x in enumerate(lines) if key.lstrip("-") in x and key in strings(x))
    if (at := next(having, None)) is None:
        return ""
    first, last = _chain(lines, at)
    if first == at and key.startswith("-"):
        first, last = _arguments(lines, at) or (first, last)
    # An attribute is about the field below it.
    return "\n".join(lines[first : last + 1 + bool(_ATTRIBUTE.match(lines[first]))])


def _chain(lines: list[str], at: int) -> tuple[int, int]:
    """A line with the calls that are chained to it, or with the next if that lies within it."""
    first = last = at
    while first > max(at - _LINKS_OF_A_CHAIN, 0) and lines[first].lstrip().startswith("."):
        first -= 1
    for line in lines[at + 1 : at + 1 + _LINKS_OF_A_CHAIN]:
        is_within = last == at and indent(line) > indent(lines[first])
        if not (is_within or line.lstrip().startswith(".")):
            break
        last += 1
    return first, last


def _arguments(lines: list[str], at: int) -> tuple[int, int] | None:
    """The call around a line, where each of its arguments has a line to itself."""
    near = range(max(at - _LINES_OF_ARGUMENTS, 0), min(at + _LINES_OF_ARGUMENTS, len(lines)))
    outer = [n for n in near if lines[n].strip() and indent(lines[n]) < indent(lines[at])]
    first = max((n for n in outer if n < at), default=at)
    last = min((n for n in outer if n > at), default=near[-1])
    return (first, last) if lines[first].rstrip().endswith("(") else None
