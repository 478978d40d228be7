"""Filling the room: the pieces that promise most for their size, until they promise too little."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from nova_code.finding.pieces import File, Piece
from nova_code.finding.ranking import Chances, is_singled_out, reason
from nova_core.api import Excerpt

HEADING = 60
"""About what Nova puts around an excerpt, besides its path."""
_SMALL_FILE = 1500
_SCRAP = 250
_MOST_MISFITS = 8
_SIZE_EXPONENT = 0.85
_LEAST_PROMISE = 2.5e-6
"""Below this, a piece is only noise: a chance of about 1 in 500 for 1,000 characters."""
_LEAST_FOR_A_FILE = 0.004
_LEADERS = 5
"""Among so many of the likeliest, what the task names comes before what has its words."""
_COMPLETED, _WHOLE_FUNCTION = 3, 6
"""So many of the best pieces get their whole function, if it takes this fraction of the room."""


@dataclass
class Filling:
    room: int
    folding: bool = True
    excerpts: list[Excerpt] = field(default_factory=list)
    taken: set[Piece] = field(default_factory=set)

    def take(self, piece: Piece, label: str, leaving: int = 0) -> bool:
        """Add a piece if it fits, with so many characters to spare."""
        if piece in self.taken:
            return True
        file, function = piece.file, piece.function
        at = file.pieces.index(piece)
        joins = sum(x in self.taken for x in file.pieces[max(at - 1, 0) : at + 2])
        size = piece.size if self.folding else len(piece.text)
        if (cost := size + 2 + (1 - joins) * (HEADING + len(file.path))) > self.room - leaving:
            return False
        self.room -= cost
        self.taken.add(piece)
        last = _end(file, at)
        folds = [x for x in file.comments.folds if self.folding and piece.first <= x[0] <= last]
        within = piece.name if function and not piece.opens else ""
        if not (within or function):
            within = piece.name.rpartition(".")[0] if piece.opens else piece.name
        unfinished = function.name if function and last < function.last else ""
        self.excerpts.append(
            Excerpt(file.path, piece.first, last, label, within, unfinished, tuple(folds))
        )
        return True

    def take_all(self, pieces: Iterable[Piece], label: str, most: int, leaving: int = 0) -> None:
        """Add those that are missing, if together they are small enough."""
        missing = [piece for piece in pieces if piece not in self.taken]
        if sum(piece.size + 2 for piece in missing) <= min(most, self.room - leaving):
            for piece in missing:
                self.take(piece, label)


def promising(chances: Chances) -> list[Piece]:
    """The best match, and then the others that are worth their room, by their promise."""
    of_files: dict[File, float] = {}
    for piece, chance in chances.items():
        of_files[piece.file] = of_files.get(piece.file, 0) + chance
    # A fix needs all its places, and they mostly lie in one file.
    promise = {
        piece: chance * of_files[piece.file] ** 0.25 / (piece.size + _SCRAP) ** _SIZE_EXPONENT
        for piece, chance in chances.items()
    }
    worthy = [
        piece
        for piece in sorted(promise, key=lambda piece: -promise[piece])
        if promise[piece] >= _LEAST_PROMISE and of_files[piece.file] >= _LEAST_FOR_A_FILE
    ]
    code = sorted((x for x in chances if not x.is_imports), key=lambda piece: -chances[piece])
    named = [piece for piece in code[:_LEADERS] if is_singled_out(piece)]
    return list(dict.fromkeys([*named[:1], *code[:1], *worthy]))


def take_code(filling: Filling, pieces: list[Piece], whole_room: int, leaving: int) -> None:
    """Take them in turn. With `leaving`, stop at the first that doesn't fit."""
    waiting, misfits, worthy = list[Piece](), 0, set(pieces)
    for rank, piece in enumerate(pieces):
        file, label = piece.file, reason(piece)
        if rank and _lacks_company(piece, filling.taken):
            waiting.append(piece)
        elif filling.take(piece, label, leaving if filling.taken else 0):
            if piece.function and rank < _COMPLETED:
                parts = (x for x in file.pieces if x.function is piece.function)
                filling.take_all(parts, label, whole_room // _WHOLE_FUNCTION, leaving)
            if len(file.text) <= _SMALL_FILE:
                filling.take_all(file.pieces, label, _SMALL_FILE, leaving)
            for side in _sides(piece, worthy):
                filling.take_all(side, label, _SCRAP, leaving)
            for each in [x for x in waiting if x.file is file]:
                if not _lacks_company(each, filling.taken):
                    waiting.remove(each)
                    filling.take(each, reason(each), leaving)
        elif leaving or (misfits := misfits + 1) == _MOST_MISFITS:
            return


def _sides(piece: Piece, worthy: set[Piece]) -> Iterator[list[Piece]]:
    """The worthy pieces that touch it and are smaller than a heading, which they won't need."""
    pieces, at = piece.file.pieces, piece.file.pieces.index(piece)
    for side in (pieces[max(at - 2, 0) : at][::-1], pieces[at + 1 : at + 3]):
        yield list(takewhile(lambda x: x in worthy and x.size <= 2 * HEADING, side))


def _lacks_company(piece: Piece, taken: set[Piece]) -> bool:
    """Imports say nothing without some of their file's code, nor a scrap without its neighbour."""
    pieces = piece.file.pieces
    if piece.is_imports:
        return taken.isdisjoint(pieces)
    if len(piece.code) >= _SCRAP or is_singled_out(piece):
        return False
    is_whole = not piece.function and any(
        piece.first <= x.first and x.last <= piece.last for x in piece.file.definitions
    )
    at = pieces.index(piece)
    return not is_whole and taken.isdisjoint(pieces[max(at - 1, 0) : at + 2])


def _end(file: File, at: int) -> int:
    """A piece takes along the closing brackets after it, which are no piece of their own."""
    following = file.pieces[at + 1].first if at + 1 < len(file.pieces) else len(file.lines) + 1
    last = following - 1
    while last > file.pieces[at].last and not file.lines[last - 1].strip():
        last -= 1
    return last
