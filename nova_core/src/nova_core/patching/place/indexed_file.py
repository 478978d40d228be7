"""Finding every place where some lines occur in a file, ignoring whitespace and blank lines."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from nova_core.patching.edits import match_key

MOST_MATCHES = 200
"""Counting stops here. So many matches can be told apart only by a line number."""

_WINDOWS = (1, 4, 16, 64)
_FEW = 8


class Match(NamedTuple):
    """A range of the file's non-blank lines, as indexes into `IndexedFile.rows`."""

    first: int
    stop: int


def nonblank_keys(lines: Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(match_key, lines)))


def leading_blanks(lines: Sequence[str]) -> int:
    return next((index for index, line in enumerate(lines) if match_key(line)), len(lines))


class IndexedFile:
    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self.keys = [match_key(line) for line in lines]
        self.rows = [row for row, found in enumerate(self.keys) if found]
        """The row of each non-blank line. A row is an index into `lines`."""
        self._nonblank = tuple(filter(None, self.keys))
        self._indexes: dict[int, dict[tuple[str, ...], list[int]]] = {}
        self._found: dict[tuple[str, ...], list[Match]] = {}

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset(self._nonblank)

    @cached_property
    def indents(self) -> frozenset[str]:
        lines = (self.lines[row] for row in self.rows)
        return frozenset(line[: len(line) - len(line.lstrip())] for line in lines)

    def find(self, keys: tuple[str, ...]) -> list[Match]:
        if keys not in self._found:
            tried = (self.at(keys, first) for first in self._candidates(keys))
            self._found[keys] = list(islice(filter(None, tried), MOST_MATCHES)) if keys else []
        return self._found[keys]

    def find_lines(self, lines: Sequence[str]) -> list[Match]:
        return self.find(nonblank_keys(lines))

    def at(self, keys: tuple[str, ...], first: int) -> Match | None:
        fits = keys and first >= 0 and self._nonblank[first : first + len(keys)] == keys
        return Match(first, first + len(keys)) if fits else None

    def at_row(self, lines: Sequence[str], row: int) -> Match | None:
        """The match for `lines` if they begin exactly at `row`, counted from 0."""
        row += leading_blanks(lines)
        if not 0 <= row < len(self.keys) or not self.keys[row]:
            return None
        return self.at(nonblank_keys(lines), bisect_left(self.rows, row))

    def at_end(self, keys: tuple[str, ...]) -> Match | None:
        return self.at(keys, len(self.rows) - len(keys))

    def is_exact(self, lines: Sequence[str], match: Match) -> bool:
        """Whether indentation and blank lines agree too. Trailing spaces are ignored."""
        start = self.rows[match.first] - leading_blanks(lines)
        there = self.lines[start : start + len(lines)] if start >= 0 else []
        return [line.rstrip() for line in there] == [line.rstrip() for line in lines]

    def span(self, match: Match) -> tuple[int, int]:
        """The rows that a match covers."""
        return self.rows[match.first], self.rows[match.stop - 1] + 1

    def _candidates(self, keys: tuple[str, ...]) -> Sequence[int]:
        """Possible starts for `keys`, from its rarest run. Longer runs are tried if it repeats."""
        best: tuple[Sequence[int], int] = ((), 0)
        for width in _WINDOWS:
            if width > len(keys):
                break
            index = self._index(width)
            pieces = ((index.get(keys[i : i + width], ()), i) for i in range(len(keys) - width + 1))
            best = min(pieces, key=lambda piece: len(piece[0]))
            if len(best[0]) <= _FEW:
                break
        return [place - best[1] for place in best[0]]

    def _index(self, width: int) -> dict[tuple[str, ...], list[int]]:
        if width not in self._indexes:
            index = self._indexes[width] = defaultdict(list)
            windows = zip(*(self._nonblank[shift:] for shift in range(width)), strict=False)
            for place, window in enumerate(windows):
                index[window].append(place)
        return self._indexes[width]
