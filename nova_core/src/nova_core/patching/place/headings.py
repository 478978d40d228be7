"""Finding the block that a heading names, such as the function in `@@ def main():`."""

import re
from bisect import bisect_left
from functools import cached_property

from nova_core.patching.edits import match_key
from nova_core.patching.place.indentation import indent_of
from nova_core.patching.place.indexed_file import MOST_MATCHES, IndexedFile

_DEFINED = re.compile(r"\w+(?=\()|(?<=\w[.#])\w+$|(?<=::)\w+$")
_TITLE = re.compile(r"#+(?= )|\[(?=\[?[\w. \"-]+\]\]?\s*$)")


class HeadingIndex:
    def __init__(self, file: IndexedFile) -> None:
        self._file = file
        self._scopes: dict[tuple[str, ...], list[range]] = {(): []}

    def scopes(self, headings: tuple[str, ...]) -> list[range]:
        """The rows of each block that these headings, one inside the other, could mean."""
        if headings not in self._scopes:
            found = [range(len(self._file.lines))]
            for heading in headings:
                rows = [row for row in self._rows(heading) if any(row in outer for outer in found)]
                # A heading that matches too many lines is ignored.
                few = len(rows) < MOST_MATCHES
                found = [range(row, self._block_end(row)) for row in rows] if few else []
            self._scopes[headings] = found
        return self._scopes[headings]

    def mentioning(self, headings: tuple[str, ...]) -> list[range]:
        """The blocks whose first line has the last heading's name, the `read` of `File.read()`."""
        if not headings:
            return []
        defined = _DEFINED.search(headings[-1])
        wanted = defined[0] if defined else headings[-1].rstrip("():{ ")
        name = re.compile(rf"(?<![\w.]){re.escape(wanted)}(?!\w)")
        lines = self._file.lines
        rows = [row for row, line in enumerate(lines) if name.search(line) and self._opens(row)]
        return [range(row, self._block_end(row)) for row in rows[:MOST_MATCHES]]

    def _opens(self, row: int) -> bool:
        line, below = [*self._file.lines[row : row + 2], ""][:2]
        has_body = len(indent_of(below)) > len(indent_of(line)) or below.strip() == "{"
        return has_body or line.rstrip().endswith((":", "{")) or bool(_TITLE.match(line))

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self._file.known)

    def _rows(self, heading: str) -> list[int]:
        """The rows that equal the heading, or else those that start with its whole words."""
        file, wanted = self._file, match_key(heading)
        first = bisect_left(self._sorted_keys, wanted)
        named = [wanted] if wanted in file.known else []
        for found in () if named else self._sorted_keys[first : first + MOST_MATCHES]:
            seam = found[len(wanted) - 1 : len(wanted) + 1]
            if found.startswith(wanted) and not seam.replace("_", "x").isalnum():
                named.append(found)
        return sorted(file.rows[m.first] for found in named for m in file.find((found,)))

    def _block_end(self, row: int) -> int:
        """The first row after the indented body of `row`. Brackets and `#` lines never end it."""
        lines, keys = self._file.lines, self._file.keys
        depth = len(indent_of(lines[row]))
        entered, title = False, _TITLE.match(lines[row])
        for later in range(row + 1, len(lines)):
            if title:  # A section of a document or of settings has no indented body.
                other = _TITLE.match(lines[later])
                if other and title[0].startswith(other[0]):
                    return later
            elif keys[later] and len(indent_of(lines[later])) > depth:
                entered = True
            elif keys[later] and entered and keys[later][0] not in "{})]#":
                return later
        return len(lines)
