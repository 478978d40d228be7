"""How likely each piece is to need the change, from all the evidence for it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from nova_code.finding.pieces import Piece

Key = TypeVar("Key")
Chances = dict[Piece, float]

# A point makes a piece e times as likely to need the change.
WEIGHTS = {
    "pointed at": 2.5,
    "named": 1.3,
    "holder named": 1.5,
    "uses": 1.0,
    "says": 1.0,
    "quoted": 1.0,
    "key": 0.6,
    "listed": 1.0,
    "tested": 0.8,
    "words": 3.0,
    "title": 2.0,
    "name words": 0.8,
    "holder words": 0.7,
    "file named": 1.2,
    "file words": 1.5,
    "file keys": 0.6,
    "its test": 0.6,
    "path": 1.5,
    # Before any task, a fault is likelier in code that is long, branches, and lies near the top.
    "size": 0.5,
    "branches": 0.3,
    "prose": -0.8,
    "top level": 0.5,
    "depth": -1.2,
    "foreign": -1.5,
    "aside": -4.0,
}
# Each way of singling code out keeps a share of its own, however much speaks for other code.
_SIGNS = (("pointed at",), ("named",), ("says", "quoted"), ("key", "listed"))
_DIRECT = tuple(kind for kinds in _SIGNS for kind in kinds)
_DIRECT_SHARE = 0.2
_AMONG_NAMES = 3
"""Of a name's definitions, the task means the one beside its other names."""
_MOST_TELLING = (
    *_DIRECT,
    "called",
    "tested",
    "holder named",
    "words",
    "uses",
    "file named",
    "path",
)
_CERTAIN, _STRONG, _FAINT = 0.9, 0.4, 0.25
_FIRST, _LEADERS = 5, 20


def as_chances(scores: Mapping[Key, float]) -> dict[Key, float]:
    best = max(scores.values(), default=0)
    odds = {key: math.exp(score - best) for key, score in scores.items()}
    total = math.fsum(odds.values())
    return {key: each / total for key, each in odds.items()}


def chances(pieces: Iterable[Piece]) -> Chances:
    """Together they come to about 1."""
    scores = {
        piece: _score(piece.evidence) + _score(piece.shape)
        for piece in pieces
        if not (piece.is_imports or piece.is_test)
    }
    found = as_chances(scores)
    signed = [piece for piece in scores if not piece.evidence.keys().isdisjoint(_DIRECT)]
    for kinds in _SIGNS:
        direct = {x: sure for x in signed if (sure := _directness(x, kinds)) >= _FAINT}
        among = as_chances({x: scores[x] / 2 + 2 * math.log(sure) for x, sure in direct.items()})
        for piece, chance in among.items():
            found[piece] += chance * _DIRECT_SHARE * min(direct[piece], 1)
    for piece, chance in _by_name(scores):
        found[piece] += chance * _DIRECT_SHARE
    # When all signs agree the sum overshoots: even then the fault often lies elsewhere.
    return {piece: chance / (1 + chance) for piece, chance in found.items()}


def _score(evidence: Mapping[str, float]) -> float:
    return sum([WEIGHTS.get(kind, 0) * strength for kind, strength in evidence.items()])


def leaders(chances: Chances) -> list[Piece]:
    """What goes whatever its size. Among the likeliest, what the task singles out comes first."""
    code = sorted(chances, key=lambda x: -chances[x])[:_LEADERS]
    found = [*[x for x in code[:_FIRST] if is_singled_out(x)][:1], *code[:1]]
    for kinds in (*_SIGNS, ("called",)):
        found += [x for x in code if _directness(x, kinds) >= _CERTAIN][:1]
    return list(dict.fromkeys(found))


def _by_name(scores: Chances) -> Iterator[tuple[Piece, float]]:
    """A name is no less telling for having many definitions: the other evidence picks one."""
    namesakes: dict[tuple[str, float], Chances] = defaultdict(dict)
    for piece, score in scores.items():
        if "called" in piece.evidence and (sureness := _directness(piece, ["called"])):
            among_names = _AMONG_NAMES * piece.evidence.get("file defines", 0)
            namesakes[piece.reasons["called"], sureness**2][piece] = score + among_names
    total = max(sum(weight for _, weight in namesakes), 1)
    for (_, weight), rivals in namesakes.items():
        yield from ((x, chance * weight / total) for x, chance in as_chances(rivals).items())


def is_singled_out(piece: Piece) -> bool:
    return _directness(piece) >= _STRONG or _directness(piece, ["called"]) >= _CERTAIN


def _directness(piece: Piece, kinds: Iterable[str] = _DIRECT) -> float:
    evidence = piece.evidence
    if evidence.get("aside") or evidence.get("foreign"):
        return evidence.get("pointed at", 0) if "pointed at" in kinds else 0
    return max(evidence.get(kind, 0) for kind in kinds)


def reason(piece: Piece) -> str:
    """The most telling ground that is strong, or else the strongest."""
    if "link" in piece.reasons:
        return piece.reasons["link"]
    kinds = [kind for kind in _MOST_TELLING if kind in piece.evidence]
    kind = max(kinds, key=lambda kind: min(piece.evidence[kind], _STRONG), default=None)
    return piece.reasons[kind] if kind else "in a file that has the task's words"
