"""Filling the room: the pieces that promise most for their size, until they promise too little."""

import math
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from nova_code.finding.pieces import File, Piece
from nova_code.finding.ranking import FUSS, OWN_WORDS, Chances, is_named, is_singled_out, reason
from nova_core.api import Excerpt

HEADING = 45
"""About what Nova puts around an excerpt, besides the path above a file's first."""
_FUSS_BY_JOINS = (400, 200, 0)
"""A piece costs a reader most if it stands alone, and nothing if it closes a gap."""
_SCRAP = 250
_ONE_LINE, _OWN_WORDS_OF_A_LINE = 100, 0.7
_NO_SCRAP = 0.06
"""With this chance, a piece goes however small it is."""
_ROOM_FOR_IMPORTS = 14
"""The best match gets its imports if the room is so many times their size."""
_MOST_FOR_IMPORTS = 0.1
_LEAST_FOR_A_FILE = 0.004
_LEAST_FOR_EXTRAS = 1000
"""A file gets its imports, or goes whole for being tiny, if its chance times the room is this."""
_USUAL_FILE, _SMALLEST_FILE = 20_000, 2000
_FOR_WORDS = 1.5
"""Of two pieces with one chance, that with the task's words is more often the one to change."""
_TINY_FILE = 800
"""So small a file reads better whole than in scraps, as does one of which no more is left."""
_LEAST_STAND_IN = 0.2
"""The share of a misfit's promise that a smaller piece needs to take its place."""
_FILLED_OUT, _LITTLE_LEFT = 8, 12_000
_BESIDE_A_SURE_MATCH, _USES_A_NAME = 0.25 / 1000, 0.15
_FOR_A_FOLD = 0.2
"""So much of a piece's chance is that its long comment must change with it."""
_LONGEST_UNFOLDED = 3000
_MOST_FOR_A_WHOLE, _MOST_FOR_AN_OPENING = 0.5, 0.2


@dataclass
class Filling:
    room: int
    folding: bool = True
    excerpts: list[Excerpt] = field(default_factory=list)
    taken: set[Piece] = field(default_factory=set)
    files: set[File] = field(default_factory=set)

    def joins(self, piece: Piece) -> int:
        """How many of the pieces that it touches are taken."""
        return sum(x in self.taken for x in piece.beside)

    def code_left(self, file: File) -> list[Piece]:
        return [x for x in file.pieces if not (x.is_test or x in self.taken)]

    def cost(self, piece: Piece) -> int:
        """A piece that touches another needs no heading, and one between two saves a heading."""
        size = piece.size if self.folding else len(piece.text)
        if piece.is_test:  # Some of a long case may be there already.
            near = (x for x in self.taken if x.file is piece.file)
            shared = ((max(x.first, piece.first), min(x.last, piece.last)) for x in near)
            size -= min(sum(piece.file.size(a, b) for a, b in shared if a <= b), size)
        path = "" if piece.file in self.files else piece.file.path
        return size + 2 + (1 - self.joins(piece)) * HEADING + len(path)

    def take(self, piece: Piece, label: str, leaving: int = 0) -> bool:
        """Add a piece if it fits, with so many characters to spare."""
        if piece in self.taken:
            return True
        if (cost := self.cost(piece)) > self.room - leaving:
            return False
        self.room -= cost
        self.taken.add(piece)
        self.files.add(piece.file)
        self.excerpts.append(piece.excerpt(label, folded=self.folding))
        return True

    def unfold(self, piece: Piece, label: str) -> None:
        """Add the folded lines of a piece that is taken, if they fit."""
        if self.folding and piece.size_of_folds <= self.room:
            self.room -= piece.size_of_folds
            self.excerpts.append(piece.excerpt(label, folded=False))


class _Entry(NamedTuple):
    """Its place in the file settles a tie."""

    negated_promise: float
    path: str
    line: int
    unfolds: bool
    piece: Piece


class Candidates:
    """The code that is worth its room, in the order of its promise: its chance per character."""

    def __init__(
        self, chances: Chances, leaders: list[Piece], precision: float, filling: Filling
    ) -> None:
        of_files: dict[File, float] = {}
        for piece, chance in chances.items():
            of_files[piece.file] = of_files.get(piece.file, 0) + chance
        self._chances = {
            piece: chance * _favour(piece, of_files[piece.file])
            for piece, chance in chances.items()
            if of_files[piece.file] >= _LEAST_FOR_A_FILE
        }
        self._likely = {x for x in of_files if of_files[x] * filling.room >= _LEAST_FOR_EXTRAS}
        self._files = sorted(filter(_has_own_words, of_files), key=lambda file: -of_files[file])
        self._filling, self._whole_room = filling, filling.room
        self._queue = [self._entry(piece) for piece in self._chances]
        self._leaders, self._precision = leaders, precision
        heapify(self._queue)

    def take_leaders(self) -> None:
        for piece in self._leaders:
            if not (self._take(piece) or self._filling.taken):
                self._take_beginning(piece)

    def take(self, least: float) -> None:
        """Take in turn those that promise at least so much."""
        queue = self._queue
        while queue and (promise := -queue[0].negated_promise) >= least:
            *_, unfolds, piece = heappop(queue)
            if unfolds:
                self._filling.unfold(piece, reason(piece))
            elif self._precision and promise < self._precision * _bar(piece):
                continue
            elif not (self._lacks_company(piece) or self._take(piece)):
                least = max(least, promise * _LEAST_STAND_IN)

    def fill_out(self) -> None:
        """Where the task leaves doubt, small files with evidence of their own go whole."""
        for file in () if self._precision else self._files[:_FILLED_OUT]:
            rest = self._filling.code_left(file)
            cost = sum(x.size + 2 for x in rest) + 2 * HEADING + len(file.path)
            if cost <= min(_LITTLE_LEFT, self._filling.room):
                for piece in rest:
                    self._filling.take(piece, "the rest of a likely file")

    def _take(self, piece: Piece) -> bool:
        filling = self._filling
        if piece in filling.taken:
            return True
        group = [piece] if filling.taken else [piece, *self._rest_of(piece)]
        if len(piece.file.text) <= _SMALLEST_FILE and piece.file in self._likely:
            rest = filling.code_left(piece.file)
            group += rest if sum(x.size for x in rest if x is not piece) <= _TINY_FILE else []
        for each in dict.fromkeys(group):
            if not filling.take(each, reason(piece)):
                break
            self._queue_what_follows(each)
        return piece in filling.taken

    def _queue_what_follows(self, taken: Piece) -> None:
        if "folded words" in taken.evidence and taken.size_of_folds <= _LONGEST_UNFOLDED:
            promise = self._chances.get(taken, 0) * _FOR_A_FOLD / (taken.size_of_folds + FUSS)
            heappush(self._queue, _Entry(-promise, taken.file.path, taken.first, True, taken))
        # These now cost less, or have the company that they lacked.
        for other in (*taken.beside, taken.file.pieces[0]):
            if other in self._chances and other not in self._filling.taken:
                heappush(self._queue, self._entry(other))

    def _rest_of(self, piece: Piece) -> list[Piece]:
        """The best match gets all of its function or named class. Failing that, the opening."""
        pieces, room = piece.file.pieces, self._whole_room
        if piece.function:
            parts = [x for x in pieces if x.function is piece.function]
        elif piece.name_in_task:
            parts = [x for x in pieces if f"{x.name}.".startswith(f"{piece.name}.") and piece.name]
        else:
            return []
        if sum(x.size for x in parts) <= room * _MOST_FOR_A_WHOLE:
            return parts
        return [x for x in parts[:1] if x.size <= room * _MOST_FOR_AN_OPENING]

    def _take_beginning(self, piece: Piece) -> None:
        """Some of the best match is worth more than all of its neighbours."""
        room = self._filling.room - 2 * (HEADING + len(piece.file.path))
        if start := piece.file.around(piece, piece.first, room):
            self._filling.take(start, reason(piece))
            self._filling.room = 0

    def _entry(self, piece: Piece) -> _Entry:
        cost = max(self._filling.cost(piece), 1) + _FUSS_BY_JOINS[self._filling.joins(piece)]
        return _Entry(-self._chances[piece] / cost, piece.file.path, piece.first, False, piece)

    def _lacks_company(self, piece: Piece) -> bool:
        """Imports say nothing without their file's code, nor a scrap without its neighbour."""
        file, taken = piece.file, self._filling.taken
        if piece.is_imports:
            code = sum(x.size for x in taken.intersection(file.pieces))
            is_cheap = piece.size * _ROOM_FOR_IMPORTS <= self._whole_room
            is_best = code and file is self._leaders[0].file
            is_earned = (code > piece.size and file in self._likely) or (is_best and is_cheap)
            return not is_earned or piece.size > self._whole_room * _MOST_FOR_IMPORTS
        if len(file.text) <= _TINY_FILE:
            return False
        if piece.only_leads_in and not is_singled_out(piece):
            return piece.beside[-1] not in taken
        is_likely = is_singled_out(piece) or self._chances[piece] >= _NO_SCRAP
        is_likely |= is_named(file) and len(file.text) <= _LITTLE_LEFT
        if (is_likely and piece.words) or self._filling.joins(piece):
            return False
        if piece.function:
            return len(piece.code) < _SCRAP or piece.evidence.get("words", 0) < OWN_WORDS
        if len(piece.code) < _ONE_LINE:
            return piece.evidence.get("words", 0) < _OWN_WORDS_OF_A_LINE
        if len(piece.code) >= _SCRAP:
            return False
        is_whole = any(piece.first <= x.first and x.last <= piece.last for x in file.definitions)
        return not is_whole or max(piece.evidence.values(), default=0) < OWN_WORDS


def by_promise(chances: Chances) -> list[Piece]:
    return sorted(chances, key=lambda piece: -chances[piece] / (piece.size + FUSS))


def _bar(piece: Piece) -> float:
    """What it must promise beside a sure match: nothing, if it has the task's names or words."""
    if piece.evidence.get("uses", 0) >= _USES_A_NAME or is_singled_out(piece):
        return 0
    return _BESIDE_A_SURE_MATCH * (1 - min(piece.evidence.get("words", 0), 1)) ** 2


def _favour(piece: Piece, of_file: float) -> float:
    """A fix needs all of its places. They tend to share a file, and a small one has few others."""
    together = math.sqrt(of_file * _USUAL_FILE / max(len(piece.file.text), _SMALLEST_FILE))
    return together * (1 + _FOR_WORDS * piece.evidence.get("words", 0))


def _has_own_words(file: File) -> bool:
    return any(piece.evidence.get("words", 0) >= OWN_WORDS for piece in file.pieces)
