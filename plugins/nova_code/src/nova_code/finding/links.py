"""From likely pieces to those that a change of theirs draws in: neighbours, callees, callers."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from heapq import nlargest
from itertools import pairwise
from posixpath import basename, dirname, splitext

from nova_code.finding.entries import entry
from nova_code.finding.index import Index, defining, keyed
from nova_code.finding.literals import as_key
from nova_code.finding.pieces import File, Piece
from nova_code.finding.ranking import Chances
from nova_code.finding.roles import is_declarations
from nova_code.finding.words import WORD, terms_of

_MOST_RIVALS, _MOST_KIN = 6, 8
_MOST_COPIES, _NO_ACCIDENT = 4, 8
_HANDOVERS = 4
_UNLIKE = 0.25
"""The weight that stays with a piece, so that faint likenesses get little."""
_FAR = 0.3
_SEEDS = 40
_SEEDS_FOR_FILES, _WORTH_READING = 6, 0.05
# How much of a piece's chance each kind of link passes on, among those that it reaches.
SHARES = {
    "callee": 0.15,
    "wrapped": 0.22,
    "constant": 0.25,
    "caller": 0.2,
    "declared": 0.15,
    "sibling": 0.15,
    "kin": 0.15,
    "same text": 0.15,
    "near": 0.3,
    "part": 0.2,
    "imports": 0.2,
}
# A change at the edge of a definition, or a new one beside it, needs the neighbour.
_ABOVE, _BELOW = 0.2, 0.3

Link = tuple[str, str, Chances]
"""Its kind, its reason in words, and the pieces that it reaches, with weights."""


def best(chances: Chances, count: int) -> Chances:
    return {piece: chances[piece] for piece in nlargest(count, chances, chances.__getitem__)}


def further_files(chances: Chances, index: Index, main: set[str]) -> list[str]:
    """The files that define what the best pieces call, use them or repeat their strings."""
    scores: dict[str, float] = defaultdict(float)
    for seed, chance in best(chances, _SEEDS_FOR_FILES).items():
        for term in (*map(defining, seed.calls), *terms_of(seed.own_name)[-1:]):
            paths = main.intersection(index.having(term))
            for path in paths if len(paths) <= _MOST_RIVALS else ():
                scores[path] += chance * nearness(seed.file, path) / len(paths)
        for key in filter(None, map(as_key, _telling_strings(seed))):
            paths = main.intersection(index.having(keyed(key))) - {seed.file.path}
            for path in paths if len(paths) <= _MOST_COPIES // 2 else ():
                scores[path] += chance / len(paths)
    likely = (path for path in scores if scores[path] >= _WORTH_READING)
    return sorted(likely, key=lambda path: (-scores[path], path))


def by_defined_name(pieces: Iterable[Piece]) -> dict[str, list[Piece]]:
    found: dict[str, list[Piece]] = {}
    for piece in pieces:
        for name in filter(None, (*piece.defines, piece.constructs)):
            found.setdefault(name, []).append(piece)
    return found


class Links:
    def __init__(self, chances: Chances, undiscounted: Chances) -> None:
        """A word that a piece shares with the task is no accident if a link reaches that piece."""
        self._chances, self._undiscounted = chances, undiscounted
        self._defining = by_defined_name(chances)
        self._holding: dict[str, list[Piece]] = defaultdict(list)
        self._using: dict[str, list[Piece]] = defaultdict(list)
        seeds = best(chances, _SEEDS)
        names = {name for x in seeds for name in (x.own_name, x.constructs, *x.names)}
        for piece in chances:
            for name in names.intersection(piece.words):
                self._using[name].append(piece)
            for text in (x for x in piece.strings if not x.isalpha()):
                self._holding[text].append(piece)

    def spread(self) -> Chances:
        """A fault may lie a call away from what a task names, and its fix reaches round it."""
        before = _passed_on(_passed_on(self._chances, self._by_name), self._by_place)
        found = dict(before)
        for file in dict.fromkeys(piece.file for piece in before):
            for above, below in pairwise(x for x in file.pieces if x in before):
                found[above] += _ABOVE * before[below]
                found[below] += _BELOW * before[above]
        return found

    def _by_name(self, seed: Piece) -> Iterator[Link]:
        name, where = seed.own_name, _title(seed)
        values = (word for word in seed.words if word.isupper() or "_" in word)
        used = [word for word in dict.fromkeys([*seed.calls, *values]) if word != name]
        yield "callee", f"used by {where}", self._definitions(seed, used)
        # A pattern or a limit is as good as a part of the code that uses it.
        yield "constant", f"used by {where}", self._definitions(seed, [*filter(str.isupper, used)])
        if seed.opens and seed.is_brief:
            yield "wrapped", f"does the work of {where}", self._behind(seed)
        called = seed.constructs or name
        callers = [x for x in self._using.get(called, ()) if x.own_name != called]
        yield "caller", f"uses {called}", {x: self._weight(x) for x in callers}
        if seed.opens and not is_declarations(seed.file.path):
            apart = (x for x in self._using.get(name, ()) if is_declarations(x.file.path))
            near = {x: nearness(seed.file, x.file.path) for x in apart if not x.function}
            yield "declared", f"declares {name}", near
        yield "sibling", f"much like {where}", self._siblings(seed)
        yield "kin", f"has names in common with {where}", self._kin(seed)
        yield "same text", f"repeats a string of {where}", self._repeating(seed)

    def _by_place(self, seed: Piece) -> Iterator[Link]:
        pieces = seed.file.pieces
        others = (x for x in pieces if x is not seed and x in self._chances)
        near = {x: 1 / (30 + max(x.first - seed.last, seed.first - x.last)) for x in others}
        yield "near", f"near {_title(seed)}", near
        parts = (x for x in near if seed.function and x.function is seed.function)
        yield "part", f"more of {_title(seed)}", {x: self._weight(x) for x in parts}
        yield "imports", "the file's imports", {x: 1 for x in pieces[:1] if x.is_imports}

    def _definitions(self, user: Piece, names: list[str], most: float = math.inf) -> Chances:
        found: Chances = {}
        for name in names:
            called = self._defining.get(name) or self._registered(name)
            # The parts of a long function are no rivals.
            if len(called) > most and len({(x.file, x.function or x) for x in called}) > most:
                continue
            for piece in called:
                near = nearness(user.file, piece.file.path)
                if near > _FAR or not name.islower() or "_" in name:
                    found[piece] = near / len(called) * self._weight(piece)
        return found

    def _registered(self, name: str) -> list[Piece]:
        """The function that a table offers under this name, as an interpreter's built-ins are."""
        return [
            piece
            for table in self._holding.get(name, ())
            for word in WORD.findall(entry(table.code, name))
            for piece in self._defining.get(word, ())
            if piece.file is table.file and piece.runs
        ]

    def _siblings(self, seed: Piece) -> Chances:
        """Another implementation with much the same body has the same fault."""
        own, found = {*seed.words}, {seed: _UNLIKE}
        for piece in self._defining.get(seed.own_name, ()):
            if piece.file is not seed.file:
                found[piece] = (len(own & {*piece.words}) / len(own | {*piece.words} or "1")) ** 2
        return found

    def _kin(self, seed: Piece) -> Chances:
        """What sets a variable and what reads it change together, as do the callers of a helper."""
        found: Chances = defaultdict(float)
        for name in seed.names:
            users = [x for x in self._using[name] if x.file is seed.file]
            for piece in users if len(users) <= _MOST_KIN else ():
                if piece is not seed:
                    found[piece] += self._weight(piece) / len(users)
        return found

    def _repeating(self, seed: Piece) -> Chances:
        """A name or a message that is written out in a few places must change in them all."""
        found: Chances = defaultdict(float)
        for holders in (self._holding[text] for text in _telling_strings(seed)):
            for piece in holders if len(holders) <= _MOST_COPIES else ():
                found[piece] += 1 / len(holders)
        found.pop(seed, None)
        return found

    def _behind(self, wrapper: Piece) -> Chances:
        """A short function only hands over, perhaps through several more."""
        found, latest = {wrapper: 0.0}, [wrapper]
        for _ in range(_HANDOVERS):
            steps = (self._definitions(x, x.calls, _MOST_RIVALS) for x in latest)
            reached = {x: weight for step in steps for x, weight in step.items() if x not in found}
            found |= reached
            latest = list(best(reached, _MOST_RIVALS))
        return found

    def _weight(self, piece: Piece) -> float:
        """Among the pieces that a link reaches, those with evidence of their own get more."""
        return math.pow(self._undiscounted[piece], 0.3)


def _passed_on(chances: Chances, links: Callable[[Piece], Iterator[Link]]) -> Chances:
    found, strongest = defaultdict(float, chances), dict(chances)
    for seed, chance in best(chances, _SEEDS).items():
        for kind, why, reached in links(seed):
            share = chance * SHARES[kind] / max(math.fsum(reached.values()), 1e-12)
            for piece, weight in reached.items():
                found[piece] += (gain := share * weight)
                if gain > strongest.get(piece, 0):
                    strongest[piece], piece.reasons["link"] = gain, why
    return found


def _telling_strings(piece: Piece) -> list[str]:
    """A plain word or a short string stands in two places by chance."""
    return sorted(x for x in piece.strings if len(x) >= _NO_ACCIDENT and not x.isalpha())


def _title(piece: Piece) -> str:
    return piece.name or basename(piece.file.path)


def nearness(file: File, path: str) -> float:
    """Languages spell imports in many ways, but all name the file or its folder."""
    if path == file.path:
        return 1
    imported = file.imported
    folder, stem = dirname(path), splitext(basename(path))[0]
    if imported.issuperset(WORD.findall(stem)):
        return 1
    return 0.8 if folder == dirname(file.path) or basename(folder) in imported else _FAR
