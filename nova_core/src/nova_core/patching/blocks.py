"""Reading SEARCH/REPLACE blocks."""

import re

from nova_core.patching.cursor import CUT_OFF, Cursor
from nova_core.patching.edits import Hunk, lines_between

SEARCH = re.compile(r"(<{3,9}|-{5,9}) ?(?:SEARCH|ORIGINAL)>?\s*$", re.IGNORECASE)
REPLACE = re.compile(r"\s*(?:>{3,9}|\+{5,9}) ?(?:REPLACE|UPDATED)\s*$", re.IGNORECASE)
DIVIDER = re.compile(r"={3,9}\s*$")
_MOST_DIVIDERS = 20


def read_block(cursor: Cursor) -> Hunk | None:
    """Read one block from its SEARCH marker. Fence lines inside it are content."""
    opener = cursor.take()
    body: list[str] = []
    while not cursor.done and not REPLACE.match(cursor.peek()) and not SEARCH.match(cursor.peek()):
        body.append(cursor.take())
    if cursor.done:
        cursor.problems.append(CUT_OFF.format("its last block has no `>>>>>>> REPLACE`"))
        return None
    closed = bool(REPLACE.match(cursor.peek()))
    cursor.at += closed
    dividers = [index for index, line in enumerate(body) if DIVIDER.match(line)]
    width = len(opener) - len(opener.lstrip(opener[0]))
    dividers = [index for index in dividers if len(body[index].rstrip()) == width] or dividers
    if not closed or not 0 < len(dividers) <= _MOST_DIVIDERS:
        cursor.problems.append(
            "A block needs `<<<<<<< SEARCH`, one `=======` and `>>>>>>> REPLACE`. "
            "Mend the one that begins:\n" + "\n".join(body[:3])
        )
        return None
    first, *others = (lines_between(body[:index], body[index + 1 :]) for index in dividers)
    return Hunk(first, other_readings=others)
