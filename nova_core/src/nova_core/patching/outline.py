"""The blocks of a file that the heading of an `@@` line can name."""

from bisect import bisect_left
from functools import cached_property

from nova_core.patching.edits import key
from nova_core.patching.finder import MOST_MATCHES, Finder
from nova_core.patching.indentation import indent_of


class Outline:
    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._scopes: dict[tuple[str, ...], list[range]] = {(): []}

    def scopes(self, anchors: tuple[str, ...]) -> list[range]:
        """The rows of each block that these headings, one inside the other, could mean."""
        if anchors not in self._scopes:
            found = [range(len(self._finder.lines))]
            for anchor in anchors:
                rows = [row for row in self._rows(anchor) if any(row in outer for outer in found)]
                # A heading that fits everywhere says nothing.
                few = len(rows) < MOST_MATCHES
                found = [range(row, self._block_end(row)) for row in rows] if few else []
            self._scopes[anchors] = found
        return self._scopes[anchors]

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self._finder.known)

    def _rows(self, anchor: str) -> list[int]:
        """The lines that a heading gives in full, or else those that it begins."""
        finder, wanted = self._finder, key(anchor)
        first = bisect_left(self._sorted_keys, wanted)
        named = [wanted] if wanted in finder.known else []
        for found in () if named else self._sorted_keys[first : first + MOST_MATCHES]:
            seam = found[len(wanted) - 1 : len(wanted) + 1]
            if found.startswith(wanted) and not seam.replace("_", "x").isalnum():
                named.append(found)
        return sorted(finder.rows[m.first] for found in named for m in finder.find((found,)))

    def _block_end(self, row: int) -> int:
        """The next line that opens something at the depth of `row`, or above it."""
        lines, keys = self._finder.lines, self._finder.keys
        depth = len(indent_of(lines[row]))
        entered = False
        for later in range(row + 1, len(lines)):
            if keys[later] and len(indent_of(lines[later])) > depth:
                entered = True
            elif keys[later] and entered and keys[later][0] not in "{})]#":
                return later
        return len(lines)
