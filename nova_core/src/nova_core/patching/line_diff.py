"""A line diff whose cost grows with the size of the files, however much their lines repeat.

Lines that occur once on each side cut the work into pieces, and Myers's search does the rest. The
search gives up on the shortest answer after `_REACH` edits and goes on from the best point so far.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_REACH = 48
_Pair = tuple[int, int]


class Difference(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def differences(old: Sequence[str], new: Sequence[str]) -> list[Difference]:
    found = []
    i = j = 0
    for x, y in (*_common(old, new), (len(old), len(new))):
        if x > i or y > j:
            found.append(Difference(i, x, j, y))
        i, j = x + 1, y + 1
    return found


def _common(old: Sequence[str], new: Sequence[str]) -> Iterator[_Pair]:
    """The positions of the lines that stay, in order."""
    head = tail = 0
    shorter = min(len(old), len(new))
    while head < shorter and old[head] == new[head]:
        head += 1
    while tail < shorter - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    yield from ((i, i) for i in range(head))
    shared = set(old[head : len(old) - tail]) & set(new[head : len(new) - tail])
    xs = [x for x in range(head, len(old) - tail) if old[x] in shared]
    ys = [y for y in range(head, len(new) - tail) if new[y] in shared]
    for x, y in _anchored([old[x] for x in xs], [new[y] for y in ys]):
        yield xs[x], ys[y]
    yield from ((len(old) - back, len(new) - back) for back in range(tail, 0, -1))


def _anchored(old: list[str], new: list[str]) -> Iterator[_Pair]:
    i = j = 0
    for x, y in (*_anchors(old, new), (len(old), len(new))):
        while i < x and j < y:
            pairs, (i, j) = _search(old, new, (i, j), (x, y))
            yield from pairs
        if x < len(old):
            yield x, y
        i, j = x + 1, y + 1


def _anchors(old: list[str], new: list[str]) -> list[_Pair]:
    """The most lines that occur once on each side and are in the same order on both."""
    in_old, in_new = Counter(old), Counter(new)
    place = {line: y for y, line in enumerate(new) if in_new[line] == 1 == in_old[line]}
    pairs = [(x, place[line]) for x, line in enumerate(old) if line in place]
    tops: list[int] = []
    lengths = []
    for _, y in pairs:
        length = bisect_left(tops, y)
        tops[length : length + 1] = [y]
        lengths.append(length)
    chain: list[_Pair] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(tops) - 1 - len(chain):
            chain.append(pair)
    return chain[::-1]


class _Path(NamedTuple):
    x: int
    y: int
    run: int
    parent: "_Path | None"


def _search(old: list[str], new: list[str], start: _Pair, end: _Pair) -> tuple[list[_Pair], _Pair]:
    """The common lines on the best path from `start`, and the point that it reached."""

    def slide(x: int, y: int, parent: _Path | None) -> _Path:
        first = x
        while x < end[0] and y < end[1] and old[x] == new[y]:
            x, y = x + 1, y + 1
        return _Path(x, y, x - first, parent)

    front = [slide(*start, None)]
    for _ in range(_REACH):
        if any(path[:2] == end for path in front):
            break
        steps: dict[int, tuple[int, int, _Path]] = {}
        for path in front:
            for x, y in ((path.x + 1, path.y), (path.x, path.y + 1)):
                if x <= end[0] and y <= end[1] and x > steps.get(x - y, (-1,))[0]:
                    steps[x - y] = (x, y, path)
        front = [slide(*step) for step in steps.values()]
    best = max(front, key=lambda path: path.x + path.y)
    pairs: list[_Pair] = []
    link: _Path | None = best
    while link:
        pairs += [(link.x - back, link.y - back) for back in range(1, link.run + 1)]
        link = link.parent
    return pairs[::-1], (best.x, best.y)
