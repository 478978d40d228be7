"""Filling the room: the pieces that promise most for their size, and what makes them readable."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from nova_code.finding.pieces import File, Piece
from nova_code.finding.ranking import reason, score
from nova_core.api import Excerpt

HEADING = 120
"""About what Nova puts around an excerpt."""
_SMALL_FILE = 2500
_LONGEST_IMPORTS = 2500
_SIZE_EXPONENT = 0.85
_FAINTEST = 11


@dataclass
class _Choice:
    room: int
    lines: dict[File, set[int]] = field(default_factory=dict)
    labels: dict[tuple[File, int], str] = field(default_factory=dict)
    """In the order of choosing, by first line."""

    def take(self, file: File, first: int, last: int, label: str) -> bool:
        """Add these lines if they fit, with any gap that is smaller than a heading."""
        held = self.lines.get(file, set())
        start = max((n for n in held if n < first), default=0)
        end = min((n for n in held if n > last), default=0)
        joins_above = start and file.size(start + 1, first - 1) < HEADING
        joins_below = end and file.size(last + 1, end - 1) < HEADING
        new = set(range(start if joins_above else first, end if joins_below else last + 1)) - held
        runs = sum((n - 1 not in held and n - 1 not in new) - (n + 1 in held) for n in new)
        cost = sum(file.size(n, n) for n in new) + runs * (HEADING + len(file.path))
        if cost > self.room:
            return False
        self.room -= cost
        self.lines[file] = held | new
        self.labels.setdefault((file, first), label)
        return True

    def excerpts(self) -> Iterator[Excerpt]:
        for (file, first), label in self.labels.items():
            held, last = self.lines[file], first
            if first in held:
                while first - 1 in held:
                    first -= 1
                while last + 1 in held:
                    last += 1
                held -= set(range(first, last + 1))
                yield Excerpt(file.path, first, last, label)


def choose(files: list[File], characters: int) -> list[Excerpt]:
    scores = {piece: score(piece) for file in files for piece in file.pieces}
    floor = max(scores.values(), default=0) - _FAINTEST

    def promise(piece: Piece) -> float:
        is_asked_for = "aside" in piece.evidence and piece.evidence.get("pointed at", 0) >= 0.5
        worth = max(scores[piece], floor + _FAINTEST - 1) if is_asked_for else scores[piece]
        return worth - _SIZE_EXPONENT * math.log(len(piece.text) + HEADING)

    choice = _Choice(characters)
    for piece in sorted(scores, key=promise, reverse=True):
        if choice.room > HEADING and (scores[piece] > floor or "pointed at" in piece.evidence):
            _take(choice, piece)
    return list(choice.excerpts())


def _take(choice: _Choice, piece: Piece) -> None:
    file, label = piece.file, reason(piece)
    is_new = file not in choice.lines
    if is_new and len(file.text) <= _SMALL_FILE and choice.take(file, 1, len(file.lines), label):
        return
    if not choice.take(file, *_with_context(piece), label):
        return
    imports = file.imports() if is_new else None
    if imports and file.size(*imports) <= _LONGEST_IMPORTS:
        choice.take(file, *imports, "the file's imports")


def _with_context(piece: Piece) -> tuple[int, int]:
    """A patch at the edge of a definition needs the line beyond it."""
    lines, first, last = piece.file.lines, piece.first, piece.last
    above = (n for n in range(first - 1, max(first - 5, 0), -1) if len(lines[n - 1].strip()) > 3)
    below = (
        n for n in range(last + 1, min(last + 5, len(lines) + 1)) if len(lines[n - 1].strip()) > 3
    )
    return next(above, first), next(below, last)
