"""Reading SEARCH/REPLACE blocks."""

import re

from nova_core.patching.edits import Hunk, lines_between
from nova_core.patching.read.line_reader import LineReader

SEARCH = re.compile(r"(<{3,9}|-{5,9}) ?(?:SEARCH|ORIGINAL)>?\s*$", re.IGNORECASE)
REPLACE = re.compile(r"\s*(?:>{3,9}|\+{5,9}) ?(?:REPLACE|UPDATED)\s*$", re.IGNORECASE)
DIVIDER = re.compile(r"={3,9}\s*$")
_MOST_DIVIDERS = 20


def read_search_replace(reader: LineReader) -> Hunk | None:
    """Read one block from its SEARCH marker. Fence lines inside it are content."""
    opener = reader.take()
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
    first, *others = (lines_between(body[:index], body[index + 1 :]) for index in dividers)
    return Hunk(first, other_readings=others)
