"""One score for each piece, from all the evidence for it."""

import math

from nova_code.finding.pieces import File, Piece

# A point makes a piece e times as likely to need the change.
WEIGHTS = {
    "words": 3.0,
    "title": 2.0,
    "name words": 1.0,
    "named": 1.5,
    "holder named": 1.5,
    "quoted": 1.2,
    "pointed at": 2.5,
    "file words": 2.0,
    "path": 1.5,
    "file defines": 0.2,
    "file named": 1.0,
    "callee": 0.7,
    "caller": 0.5,
    "beside": 0.7,
    "entry": 3.0,
    "namesake": 0.5,
    "same class": 0.3,
    "holder words": 0.3,
    "size": 0.5,
    "aside": -4.0,
}
_SEEDS = 6
_MOST_TELLING = (
    *("pointed at", "quoted", "named", "callee", "holder named", "words", "caller", "namesake"),
    *("file named", "beside", "path", "entry"),
)
_STRONG = 0.4


def score(piece: Piece) -> float:
    return sum(WEIGHTS[kind] * strength for kind, strength in piece.evidence.items())


def seeds(files: list[File]) -> dict[Piece, float]:
    """The pieces whose links are worth following, each with a weight of up to 1."""
    scores = {piece: score(piece) for file in files for piece in file.pieces}
    best = sorted(scores, key=lambda piece: -scores[piece])[:_SEEDS]
    found = {piece: math.exp((scores[piece] - scores[best[0]]) / 3) for piece in best}
    # A failing test seldom needs the change itself, but it calls what does.
    tests = [x for x in scores if "aside" in x.evidence and "pointed at" in x.evidence]
    return found | dict.fromkeys(tests[:_SEEDS], 1.0)


def reason(piece: Piece) -> str:
    """The most telling ground that is strong, or else the strongest."""
    kinds = [kind for kind in _MOST_TELLING if kind in piece.evidence]
    kind = max(kinds, key=lambda kind: min(piece.evidence[kind], _STRONG), default=None)
    return piece.reasons[kind] if kind else "in a file that has the task's words"
