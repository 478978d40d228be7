"""A fault lies in code that runs: what the task's names call, directly or through others."""

import math
from functools import cache

from nova_code.finding.links import best, by_defined_name, nearness
from nova_code.finding.pieces import File, Piece

_STARTS = ("named", "tested", "pointed at", "listed")
_LEAST = 0.12
_MOST_CALLERS = 60
_A_CALL_AWAY = 0.9


def note_reached(files: list[File]) -> None:
    code = [piece for file in files for piece in file.pieces if not piece.is_test]
    defining = by_defined_name(code)
    near, latest = cache(nearness), {piece: _as_a_start(piece) for piece in code}
    while callers := {x: sure for x, sure in best(latest, _MOST_CALLERS).items() if sure > _LEAST}:
        latest = {}
        for caller, strength in callers.items():
            for name in filter(defining.__contains__, caller.calls):
                called = [piece for piece in defining[name] if piece.name != caller.name]
                rivals = math.sqrt(len({(piece.file, piece.name) for piece in called}))
                for piece in called:
                    share = strength * _A_CALL_AWAY * near(caller.file, piece.file.path) / rivals
                    if share > piece.evidence.get("reached", 0):
                        piece.note("reached", share, f"used by {caller.name or caller.file.path}")
                        latest[piece] = share


def _as_a_start(piece: Piece) -> float:
    evidence = piece.evidence
    return max(evidence.get("title", 0) ** 2, *(evidence.get(kind, 0) for kind in _STARTS))
