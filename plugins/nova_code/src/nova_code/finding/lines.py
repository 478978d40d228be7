"""A file's lines: which are code, the room that they take, and where a cut may fall."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from nova_code.finding.comments import Comments

BLOCK = 1500
TINY = 150
_FOLD = 60
"""The room for the heading that stands in place of folded lines."""
_GOES_ON = re.compile(r"\s*([{})\].?:|&]|(else|elif|except|finally|catch|end|fi|done|esac)\b)")
_NEXT_PART = re.compile(r"\s*(\.\w+\(|(\} *)?(else|elif|except|finally|catch)\b)")
_ENDS = (";", "}", ")", ",", "{", ":")


class Lines:
    def __init__(self, path: str, text: str, *, is_outlined: bool) -> None:
        self.path, self.text, self._is_outlined = path, text, is_outlined
        self.lines = text.removesuffix("\n").split("\n")
        self.comments = Comments(path, text, self.lines)
        quiet = self.comments.lines
        self.code = ["" if n in quiet else line for n, line in enumerate(self.lines, 1)]
        """The lines, with those of comments empty."""
        sizes = [len(line) + 1 for line in self.lines]
        for first, last in self.comments.folds:
            sizes[first - 1 : last] = [_FOLD] + [0] * (last - first)
        self._ends = [0, *accumulate(sizes)]

    def size(self, first: int, last: int) -> int:
        """The room that these lines take, with long comments folded."""
        return self._ends[last] - self._ends[first - 1]

    def stretch(self, first: int, last: int, line: int, most: int) -> tuple[int, int] | None:
        """A good part of `most` characters round a line, cut where the code is least indented."""
        seams = self._seams(pairwise(self._filled(first, last)))
        depths = {first: 0, last + 1: 0} | {n: sum(seam) for n, seam in seams.items()}
        starts = [n for n in depths if n <= line and self.size(n, line) <= most]
        ends = [n for n in depths if n > line and self.size(line, n - 1) <= most]
        sizes = {
            (a, b): size for a in starts for b in ends if (size := self.size(a, b - 1)) <= most
        }
        least = max(sizes.values(), default=0) / 2
        # A test's arrangement comes before its assertion, so an early start is worth more.
        cuts = [(depths[a] + depths[b], a, -b) for (a, b), size in sizes.items() if size >= least]
        return (min(cuts)[1], -min(cuts)[2] - 1) if cuts else None

    def parted(self, first: int, last: int, most: int) -> Iterator[tuple[int, int]]:
        """Lines as stretches of about `most` characters, cut where they are least indented."""
        filled = self._filled(first, last)
        if not filled:
            return
        first, last = filled[0], filled[-1]
        seams = self._outermost_seams(filled) if self.size(first, last) > most else {}
        best = min(seams.values(), default=None)
        is_one = best and best > (indent(self.lines[first - 1]), 0)
        if not seams or (is_one and self.size(first, last) <= BLOCK):
            yield first, last
            return
        starts = [first]
        for number, following in pairwise([*(n for n in seams if seams[n] == best), last + 1]):
            is_tiny = self.size(starts[-1], number - 1) < TINY and best and best[1]
            if self.size(starts[-1], following - 1) > most and not is_tiny:
                starts.append(number)
        if len(starts) == 1:
            starts.append(min(seams, key=lambda n: (seams[n], -n)))
        for start, end in pairwise([*starts, last + 1]):
            yield from self.parted(start, end - 1, BLOCK)

    def _filled(self, first: int, last: int) -> list[int]:
        return [n for n in range(first, last + 1) if self.lines[n - 1].strip()]

    def _outermost_seams(self, filled: list[int]) -> dict[int, tuple[int, int]]:
        levels = defaultdict(list)
        for above, number in pairwise(filled):
            levels[indent(self.lines[number - 1])].append((above, number))
        return next(filter(None, (self._seams(levels[depth]) for depth in sorted(levels))), {})

    def _seams(self, pairs: Iterable[tuple[int, int]]) -> dict[int, tuple[int, int]]:
        """Each with its depth, and how tight it is."""
        return {
            number: (indent(self.lines[number - 1]), tightness)
            for above, number in pairs
            if (tightness := self._tightness(above, number)) is not None
        }

    def _tightness(self, above: int, number: int) -> int | None:
        """Loosest after a blank line, then between statements, then between a statement's parts."""
        line, previous = self.lines[number - 1], self.lines[above - 1]
        before = self.code[above - 1].strip()
        if number in self.comments.continuing or previous.lstrip().startswith(("# ", "##", "// ")):
            return None
        is_out = before[:1] not in ("", "@", "#") and indent(line) <= indent(previous)
        if _GOES_ON.match(line):
            is_row = before.endswith(",") and line.lstrip().startswith("{")
            return 2 if is_out and (is_row or _NEXT_PART.match(line)) else None
        if number > above + 1:
            return 0
        if not is_out or line[:1] == "#":
            return None
        is_over = before.endswith(_ENDS) or number in self.comments.lines or not self._is_outlined
        if is_over:
            return 1
        # Some languages end a statement with nothing but its line.
        return 2 if indent(line) and (before[-1].isalnum() or before[-1] in "\"']") else None


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())
