"""Knowing a printed row in the table or database that it came from, however it was laid out."""

import re
import struct
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import re2

_SHORTEST = 7
_SHORTEST_PHRASE = 12
_LONGEST_MARK = 80
_MARKS_AT_ONCE = 250  # with thousands, RE2 is a hundred times slower
_LETTER = re.compile(r"[^\W\d_]")
_NO_TEXT = re.compile(r"(?ai)-?\d{1,18}(?:\.\d+)?|none|null")
_COLUMNS = re.compile(r"^:|:(?: |$)")


class RowMarks:
    """By each printed line, the texts that would give it away. Many are sought in one pass."""

    def __init__(self, marks: Mapping[str, Iterable[str]]) -> None:
        self.lines = defaultdict[bytes, list[tuple[str, str]]](list)
        for line, its_marks in marks.items():
            for mark in its_marks:
                self.lines[_run_together(mark[:_LONGEST_MARK])].append((mark, line))
        self._sought, self._compiled = [*self.lines], dict[int, Any]()

    def within(
        self, text: str, timed: Callable[[Iterable[Any]], Iterable[Any]]
    ) -> Iterator[tuple[str, str]]:
        """Each mark that the text has, with its line."""
        data, met = _run_together(text), set[bytes]()
        for at in timed(range(0, len(self._sought), _MARKS_AT_ONCE)):
            met.update(match[0] for match in timed(self._any_from(at).finditer(data)))
        whole = b"\n".join(met)  # one may lie within another
        for each in timed(self._sought if met else ()):
            yield from self.lines[each] if each in met or each in whole else ()

    def _any_from(self, at: int) -> Any:
        if at not in self._compiled:
            options = re2.Options()
            options.longest_match, options.log_errors, options.max_mem = True, False, 2**25
            literals = map(re2.escape, self._sought[at : at + _MARKS_AT_ONCE])
            self._compiled[at] = re2.compile(b"|".join(literals), options)
        return self._compiled[at]


def marks_of(cells: list[str]) -> set[str]:
    """The long texts among a line's cells, the whole row, and each stretch from one text to the
    next, as it is written and as SQLite stores it. Every other cell may be a field's name.
    """
    cells = [part.strip() for cell in cells for part in _COLUMNS.split(cell) if part.strip()]
    marks = {cell for cell in cells if len(cell) >= _SHORTEST_PHRASE and _LETTER.search(cell)}
    # Cells may have only a space between them. Short words run together by chance, as "user name".
    words = [word for cell in cells for word in cell.split()]
    marks |= {x for x in _stretches(words) if len(x) > _SHORTEST_PHRASE and len(words) > len(cells)}
    for values in (cells, cells[::2], cells[1::2]):
        marks |= _stretches(values)
    return {mark for mark in marks if len(_run_together(mark)) >= _SHORTEST}


def _stretches(values: list[str]) -> set[str]:
    texts = [at for at, cell in enumerate(values) if not _NO_TEXT.fullmatch(cell)]
    runs = [values[a : b + 1] for a, b in pairwise(texts)]
    marks = {b"".join(map(_stored, run)).decode(errors="replace") for run in runs}
    if len(values) > 1 and (texts or len("".join(values)) >= _SHORTEST_PHRASE):
        marks.update(map("".join, [values, *runs]))
    return marks


def _run_together(text: str) -> bytes:
    return text.encode(errors="replace").translate(None, b',;|\t"')


def _stored(cell: str) -> bytes:
    if not _NO_TEXT.fullmatch(cell):
        return cell.encode(errors="replace")
    if not cell[-1].isdigit() or float(cell) in (0, 1):
        return b""
    if not float(cell).is_integer():
        return struct.pack(">d", float(cell))
    number = int(cell.partition(".")[0])
    size = next(size for size in (1, 2, 3, 4, 6, 8) if number.bit_length() < 8 * size)
    return number.to_bytes(size, signed=True)
