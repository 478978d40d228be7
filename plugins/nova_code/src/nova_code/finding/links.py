"""From likely pieces to those that a change of theirs draws in: neighbours, callees, callers."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from posixpath import basename, dirname, splitext

from nova_code.finding.index import Index, defining
from nova_code.finding.pieces import File, Piece
from nova_code.finding.ranking import Chances
from nova_code.finding.words import WORD, terms_of

_CALLED = re.compile(r"\b([^\W\d]\w{2,}+)(?=[(!<]|::)|\b([A-Z]\w{2,}+)")
_MOST_RIVALS = 6
_WRAPPER, _HANDOVERS = 350, 4
_SEEDS = 40
_SEEDS_FOR_FILES = 6
# How much of a piece's chance each kind of link passes on, among those that it reaches.
SHARES = {
    "next": 0.3,
    "near": 0.6,
    "function": 0.3,
    "holder": 0.1,
    "file": 0.1,
    "imports": 0.25,
    "callee": 0.2,
    "wrapped": 0.4,
    "caller": 0.15,
    "namesake": 0.05,
}
_EDGE = 0.2
"""What any piece passes on to the two that it touches."""


def best(chances: Chances, count: int) -> Chances:
    return dict(sorted(chances.items(), key=lambda item: -item[1])[:count])


def further_files(chances: Chances, index: Index, main: set[str]) -> list[str]:
    """The files that define what the best pieces call, or that use them, likeliest first."""
    scores: dict[str, float] = defaultdict(float)
    for seed, chance in best(chances, _SEEDS_FOR_FILES).items():
        for term in (*map(defining, calls(seed)), *terms_of(seed.own_name)[-1:]):
            paths = main.intersection(index.having(term))
            for path in paths if len(paths) <= _MOST_RIVALS else ():
                scores[path] += chance * _nearness(seed.file, path) / len(paths)
    return sorted(scores, key=lambda path: (-scores[path], path))


def calls(piece: Piece) -> list[str]:
    return list(dict.fromkeys(a or b for a, b in _CALLED.findall(piece.code)))


class Links:
    def __init__(self, files: list[File], chances: Chances) -> None:
        self._chances, self._seeds = chances, best(chances, _SEEDS)
        self._defining: dict[str, list[Piece]] = defaultdict(list)
        self._using: dict[str, list[Piece]] = defaultdict(list)
        names = {seed.own_name for seed in self._seeds}
        for piece in (x for file in files for x in file.pieces if x in chances):
            for name in _defined_by(piece):
                self._defining[name].append(piece)
            for name in names.intersection(piece.words):
                self._using[name].append(piece)

    def spread(self) -> Chances:
        """The chances, with what each piece gains from the likely ones that it is linked to."""
        found, strongest = defaultdict(float, self._chances), dict(self._chances)
        for seed, chance in self._seeds.items():
            for kind, why, reached in self.of(seed):
                total = max(math.fsum(reached.values()), 1e-12)
                for piece, weight in reached.items():
                    found[piece] += (gain := chance * SHARES[kind] * weight / total)
                    if gain > strongest.get(piece, 0):
                        strongest[piece], piece.reasons["link"] = gain, why
        before = dict(found)
        for file in dict.fromkeys(piece.file for piece in before):
            for above, below in pairwise(x for x in file.pieces if x in before):
                found[above] += _EDGE * before[below]
                found[below] += _EDGE * before[above]
        return found

    def of(self, seed: Piece) -> Iterator[tuple[str, str, Chances]]:
        """Each kind of link, its reason in words, and the pieces that it reaches, with weights."""
        file, name = seed.file, seed.own_name
        where, at = seed.name or basename(file.path), file.pieces.index(seed)
        others = [x for x in file.pieces if x is not seed and x in self._chances]
        # A change at the edge of a definition, or a new one beside it, needs the neighbour.
        beside = [x for x in file.pieces[max(at - 1, 0) : at + 2] if x is not seed]
        yield "next", f"next to {where}", {x: 1 for x in beside if not x.is_test}
        gaps = {x: max(x.first - seed.last, seed.first - x.last) for x in others}
        yield "near", f"near {where}", {x: 1 / (30 + gap) for x, gap in gaps.items()}
        parts = [x for x in others if seed.function and x.function is seed.function]
        yield "function", f"part of {where}", dict.fromkeys(parts, 1)
        holder = seed.name.rpartition(".")[0] or seed.name
        members = [x for x in others if holder and f"{x.name}.".startswith(f"{holder}.")]
        yield "holder", f"part of {holder}", self._weighed(members)
        yield "file", f"in the file of {where}", self._weighed(others)
        yield "imports", "the file's imports", {x: 1 for x in file.pieces[:1] if x.is_imports}
        used = dict.fromkeys([*calls(seed), *(x for x in seed.words if x.isupper() or "_" in x)])
        callees = {
            piece: _nearness(file, piece.file.path) / len(rivals) * self._weight(piece)
            for word in used
            for rivals in [self._defining.get(word, [])]
            for piece in rivals
            if word != name
        }
        yield "callee", f"used by {where}", callees
        if seed.opens and len(seed.code) < _WRAPPER:
            yield "wrapped", f"does the work of {where}", self._behind(seed)
        callers = [x for x in self._using.get(name, ()) if x.own_name != name]
        yield "caller", f"uses {name}", self._weighed(callers)
        namesakes = [x for x in self._defining.get(name, ()) if x is not seed and x not in parts]
        yield "namesake", f"named like {where}", self._weighed(namesakes)

    def _behind(self, wrapper: Piece) -> Chances:
        """A short function only hands over, perhaps through several more."""
        found, latest = {wrapper: 0.0}, [wrapper]
        for _ in range(_HANDOVERS):
            reached = {
                piece: _nearness(caller.file, piece.file.path) / len(rivals) * self._weight(piece)
                for caller in latest
                for rivals in (self._defining.get(name, []) for name in calls(caller))
                for piece in rivals
                if piece not in found and len(rivals) <= _MOST_RIVALS
            }
            found |= reached
            latest = list(best(reached, _MOST_RIVALS))
        return found

    def _weight(self, piece: Piece) -> float:
        """Among the pieces that a link reaches, those with evidence of their own get more."""
        return math.pow(self._chances[piece], 0.3)

    def _weighed(self, pieces: list[Piece]) -> Chances:
        return {piece: self._weight(piece) for piece in pieces}


def _defined_by(piece: Piece) -> list[str]:
    if piece.opens or piece.function:
        return [piece.own_name]
    values = (x for x in piece.file.definitions if piece.first <= x.first <= piece.last)
    return [value.name.rpartition(".")[2] for value in values]


def _nearness(file: File, path: str) -> float:
    """Languages spell imports in many ways, but all name the file or its folder."""
    imported = file.imported
    folder, stem = dirname(path), splitext(basename(path))[0]
    if path == file.path or imported.issuperset(WORD.findall(stem)):
        return 1
    return 0.8 if folder == dirname(file.path) or basename(folder) in imported else 0.3
