"""Reading SEARCH/REPLACE blocks."""

import re
from itertools import takewhile

from nova_core.patching.edits import HeaderNumbers, Hunk, lines_between
from nova_core.patching.read.line_reader import LineReader

SEARCH = re.compile(r"(<{3,9}|-{5,9}) ?(?:SEARCH|ORIGINAL)>?\s*$", re.IGNORECASE)
REPLACE = re.compile(r"\s*(?:>{3,9}|\+{5,9}) ?(?:REPLACE|UPDATED)\s*$", re.IGNORECASE)
DIVIDER = re.compile(r"={3,9}\s*$")
_MOST_DIVIDERS = 20
# Some tools' blocks give a line number, with a rule under it, at the top of a half.
_LINE_HINT = re.compile(r":?(start|end)_line: ?(\d{1,9})\s*$")
_RULE = re.compile(r"-{5,9}\s*$")


def read_search_replace(reader: LineReader) -> Hunk | None:
    """Read one block from its SEARCH marker. Fence lines inside it are content."""
    row, opener = reader.at, reader.take()
    body: list[str] = []
    while not reader.done and not REPLACE.match(reader.peek()) and not SEARCH.match(reader.peek()):
        body.append(reader.take())
    if reader.done:
        reader.report_cut_off("its last block has no `>>>>>>> REPLACE`")
        return None
    closed = bool(REPLACE.match(reader.peek()))
    reader.at += closed
    dividers = [index for index, line in enumerate(body) if DIVIDER.match(line)]
    width = len(opener) - len(opener.lstrip(opener[0]))
    dividers = [index for index in dividers if len(body[index].rstrip()) == width] or dividers
    if not closed or not 0 < len(dividers) <= _MOST_DIVIDERS:
        reader.report(
            "A block needs `<<<<<<< SEARCH`, one `=======` and `>>>>>>> REPLACE`. "
            "Mend the one that begins:",
            body,
        )
        return None
    first, *others = (
        lines_between(_without_hints(body[:index]), _without_hints(body[index + 1 :]))
        for index in dividers
    )
    hunk = Hunk(first, other_readings=others, row=row)
    if hints := [hint for index in (0, dividers[0] + 1) for hint in _hints(body[index:])]:
        reader.found.repairs.append("Another tool's `:start_line:` markers were left out.")
        if hints[0][1] == "start" and hunk.old:
            start = int(hints[0][2])
            hunk.numbers = HeaderNumbers(start, len(hunk.old), start, len(hunk.new))
    return hunk


def _hints(half: list[str]) -> list[re.Match[str]]:
    return list(filter(None, takewhile(bool, map(_LINE_HINT.match, half[:2]))))


def _without_hints(half: list[str]) -> list[str]:
    count = len(_hints(half))
    return half[count + bool(count and half[count:] and _RULE.match(half[count])) :]
