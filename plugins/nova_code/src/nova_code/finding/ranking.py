"""How likely each piece is to need the change, from all the evidence for it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from heapq import nlargest
from typing import TypeVar

from nova_code.finding.clues import Clues
from nova_code.finding.pieces import File, Piece
from nova_code.finding.places import IN_PASSING
from nova_code.finding.roles import is_only_types
from nova_code.finding.weights import NAMED_IN_FULL, TITLE_ALONE, WHOLE_TASK, scored, scored_alone

Key = TypeVar("Key")
Chances = dict[Piece, float]

_TITLE_SHARE = 0.33
"""The first line says what is wrong, and logs below may drown that: so it is also read alone."""
_LONE_SHARE = 0.25
"""A report names what its writer called. The fault often lies in a helper, in another file."""
# Each way of singling code out keeps a share of its own, however much speaks for other code.
_SIGNS = (("pointed at",), ("named",), ("says", "quoted"), ("key", "listed", "decides"))
_DIRECT = tuple(kind for kinds in _SIGNS for kind in kinds)
_DIRECT_SHARE = 0.25
_AMONG_NAMES = 3
"""Of a name's definitions, the task means the one beside its other names."""
_ONLY_TYPES = 0.4
"""An example names many a type, whose declaration does nothing."""
_MOST_TELLING = (*_DIRECT, "called", "tested", "holder named", "words", "uses", "reached")
_CERTAIN, _STRONG, _FAINT = 0.9, 0.4, 0.25
_ONE_OF_THREE = 0.55
_FIRST, _MATCHES, _MEMBERS = 5, 10, 5
_LIKELY, _PROMISE = 0.08, 0.05 / 1000
"""A match leads with this chance, or with this much for each of its characters."""
_FAR_AHEAD, _FEW_WORDS = 0.2, 10
_SURE, _OF_A_BRIEF_TASK = 0.1, 0.1
OWN_WORDS = 0.3
"""With so much of the task's words, a piece has evidence of its own."""
FUSS = 300
"""What one more piece costs a reader, in characters, however small it is."""


def as_chances(scores: Mapping[Key, float]) -> dict[Key, float]:
    best = max(scores.values(), default=0)
    odds = {key: math.exp(score - best) for key, score in scores.items()}
    total = math.fsum(odds.values())
    return {key: each / total for key, each in odds.items()}


def chances(files: list[File]) -> Chances:
    """Together they come to about 1."""
    scores, by_title = scored(files, WHOLE_TASK), as_chances(scored(files, TITLE_ALONE))
    found = {
        piece: chance * (1 - _TITLE_SHARE) + by_title[piece] * _TITLE_SHARE
        for piece, chance in as_chances(scores).items()
    }
    for piece, chance in as_chances(scored_alone(files)).items():
        found[piece] += chance * _LONE_SHARE
    for piece, chance in _in_named_files(files, scores):
        found[piece] += chance
    signed = [piece for piece in scores if not piece.evidence.keys().isdisjoint(_DIRECT)]
    for kinds in _SIGNS:
        direct = {x: sure for x in signed if (sure := _directness(x, kinds)) >= _FAINT}
        # A traceback's order says more than the words of its frames do.
        heed = 0.25 if "pointed at" in kinds else 0.5
        among = as_chances({x: scores[x] * heed + 2 * math.log(sure) for x, sure in direct.items()})
        for piece, chance in among.items():
            found[piece] += chance * _DIRECT_SHARE * min(direct[piece], 1)
    for piece, chance in _by_name(scores):
        found[piece] += chance * _DIRECT_SHARE
    # When all signs agree the sum overshoots: even then the fault often lies elsewhere.
    return {piece: chance / (1 + chance) for piece, chance in found.items()}


def _in_named_files(files: list[File], scores: Chances) -> Iterator[tuple[Piece, float]]:
    """A file that the task names keeps a share, unless a place in it has that already."""
    shares = {file: file.evidence.get("file named", 0) ** 2 for file in files}
    total = max(sum(shares.values()), 1)
    for file in filter(is_named, files):
        if not any("pointed at" in piece.evidence for piece in file.pieces):
            own = as_chances({piece: scores[piece] for piece in file.pieces if piece in scores})
            yield from ((piece, chance * shares[file] / total) for piece, chance in own.items())


def is_named(file: File) -> bool:
    """An include or a link is enough for main code, but not for some script."""
    return file.evidence.get("file named", 0) >= (_CERTAIN if _is_apart(file) else IN_PASSING)


def _is_apart(file: File) -> bool:
    return bool(file.evidence["aside"] or file.evidence["foreign"])


def leaders(chances: Chances) -> list[Piece]:
    """What goes whatever its size. Among the likeliest, what the task singles out comes first."""
    code = sorted(chances, key=lambda x: -chances[x])
    signed = [x for x in code if not x.evidence.keys().isdisjoint((*_DIRECT, "called"))]
    found = [*[x for x in code[:_FIRST] if is_singled_out(x)][:1], *code[:1]]
    for kinds in (*_SIGNS, ("called",), ("option",)):
        found += [x for x in signed if _directness(x, kinds) >= _CERTAIN][: 1 + ("says" in kinds)]
    found += [x for x in signed if _directness(x, ["offers"]) >= _ONE_OF_THREE][:2]
    found += [x for x in signed if _directness(x, ["named"]) >= NAMED_IN_FULL][:_MEMBERS]
    # The many small neighbours of one match must not keep out the next.
    likely = (x for x in code[:_MATCHES] if chances[x] >= min(_LIKELY, (x.size + FUSS) * _PROMISE))
    runner_up = [x for x in code[1:2] if chances[x] >= _LIKELY / 2]
    found += [*runner_up, *likely]
    # Nor must they keep out a helper that has those of the task's words which the matches lack.
    covered = {term for x in found for term in x.terms or ()}
    wordy = (x for x in code if x.evidence.get("words", 0) >= OWN_WORDS and x.is_brief)
    found += [x for x in wordy if covered.isdisjoint(x.terms or ()) and not _is_apart(x.file)][:1]
    return list(dict.fromkeys(found))


def precision(chances: Chances, clues: Clues) -> float:
    """0, unless one match is far ahead or sure. A long report may mean other code too."""
    matches: dict[object, float] = {}
    for piece, chance in chances.items():
        # The parts of a function are no rivals, nor are a named class and its constructor.
        match = piece.file, piece.name_in_task or piece.constructs or piece.function or piece
        matches[match] = 1 - (1 - matches.get(match, 0)) * (1 - chance)
    first, second, *_ = *nlargest(2, matches.values()), 0, 0
    lead = (first - second) / max(len(clues.single_terms) / _FEW_WORDS, 1) - _FAR_AHEAD
    return max(lead, _OF_A_BRIEF_TASK * (clues.is_brief and has_a_sure_match(chances)))


def has_a_sure_match(chances: Chances) -> bool:
    """Whether the likeliest piece is one that the task singles out."""
    first = nlargest(1, chances, chances.__getitem__)
    return any(is_singled_out(piece) and chances[piece] >= _SURE for piece in first)


def _by_name(scores: Chances) -> Iterator[tuple[Piece, float]]:
    """A name is no less telling for having many definitions: the other evidence picks one."""
    namesakes: dict[tuple[str, float], Chances] = defaultdict(dict)
    for piece, score in scores.items():
        if "called" in piece.evidence and (sureness := _directness(piece, ["called"])):
            among_names = _AMONG_NAMES * piece.file.evidence.get("file defines", 0)
            namesakes[piece.name_in_task, sureness**2][piece] = score + among_names
    total = max(sum(weight for _, weight in namesakes), 1)
    for (_, weight), rivals in namesakes.items():
        yield from ((x, chance * weight / total) for x, chance in as_chances(rivals).items())


def is_singled_out(piece: Piece) -> bool:
    return _directness(piece) >= _STRONG or _directness(piece, ["called"]) >= _CERTAIN


def _directness(piece: Piece, kinds: Iterable[str] = _DIRECT) -> float:
    evidence = piece.evidence
    if _is_apart(piece.file):
        return evidence.get("pointed at", 0) if "pointed at" in kinds else 0
    share = _ONLY_TYPES if is_only_types(piece.file.path) else 1
    return max(evidence.get(kind, 0) * (1 if kind == "pointed at" else share) for kind in kinds)


def reason(piece: Piece) -> str:
    """The most telling ground that is strong, or else the strongest."""
    if "link" in piece.reasons:
        return piece.reasons["link"]
    kinds = [kind for kind in _MOST_TELLING if kind in piece.evidence]
    if kinds:
        return piece.reasons[max(kinds, key=lambda kind: min(piece.evidence[kind], _STRONG))]
    if "file named" in piece.file.evidence:
        return "the task points at its file"
    return "in a file that has the task's words"
