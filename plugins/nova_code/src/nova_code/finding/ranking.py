"""One score for each piece, from all the evidence for it."""

import math

from nova_code.finding.pieces import File, Piece

# A point makes a piece e times as likely to need the change.
WEIGHTS = {
    "words": 3.0,
    "title": 1.0,
    "name words": 1.0,
    "named": 1.5,
    "holder named": 1.0,
    "quoted": 1.5,
    "pointed at": 2.5,
    "file words": 2.0,
    "path": 1.5,
    "file defines": 0.5,
    "file named": 1.0,
    "callee": 1.0,
    "caller": 0.5,
    "beside": 1.0,
    "size": 0.5,
    "aside": -4.0,
}
_SEEDS = 6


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
    """The plainest ground for choosing a piece. Shared words are the least telling."""
    points = {
        kind: WEIGHTS[kind] * strength / (3 if kind in ("words", "title", "name words") else 1)
        for kind, strength in piece.evidence.items()
        if piece.reasons[kind]
    }
    return piece.reasons[max(points, key=points.__getitem__)] if points else "in a likely file"
