"""For each term, the files that have it: the index as it is stored, in bare numbers."""

import os
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate, chain
from pathlib import Path
from typing import Self
from zlib import crc32

from nova_core.api import NovaError, nova_home, write_atomic

# Change this with the format or with the making of terms: older files are then built again.
_VERSION = b"nova-code index 9\n"
_PROJECTS_KEPT = 20
_PARTS = 5


def _numbers() -> "array[int]":
    return array("I")


@dataclass
class Postings:
    """An entry is a file's position in `paths` and `stamps`, and in its low bits a level."""

    paths: "array[int]" = field(default_factory=_numbers)
    stamps: "array[int]" = field(default_factory=_numbers)
    terms: "array[int]" = field(default_factory=_numbers)
    starts: "array[int]" = field(default_factory=_numbers)
    entries: "array[int]" = field(default_factory=_numbers)

    @classmethod
    def load(cls, place: Path) -> Self:
        """Empty if the file is missing, damaged or of another version."""
        try:
            data = memoryview(place.read_bytes())
        except OSError:
            return cls()
        if data[:4] != _checksum(data[4:]):
            return cls()
        parts, at = [_numbers() for _ in range(_PARTS)], 4
        for part in parts:
            end = at + 4 + int.from_bytes(data[at : at + 4])
            part.frombytes(data[at + 4 : end])
            at = end
        return cls(*parts)

    def fill(self, entries: Mapping[int, Sequence[int]]) -> None:
        self.terms = array("I", sorted(entries))
        self.starts = array("I", accumulate((len(entries[x]) for x in self.terms), initial=0))
        self.entries = array("I", chain.from_iterable(entries[x] for x in self.terms))

    def of(self, term: int) -> Sequence[int]:
        at = bisect_left(self.terms, term)
        has_it = at < len(self.terms) and self.terms[at] == term
        return self.entries[self.starts[at] : self.starts[at + 1]] if has_it else ()

    def items(self) -> Iterator[tuple[int, Sequence[int]]]:
        for term, start, end in zip(self.terms, self.starts, self.starts[1:], strict=False):
            yield term, self.entries[start:end]

    def store(self, place: Path) -> None:
        parts = (self.paths, self.stamps, self.terms, self.starts, self.entries)
        data = b"".join((len(x) * x.itemsize).to_bytes(4) + x.tobytes() for x in parts)
        with suppress(OSError, NovaError):
            nova_home().mkdir(0o700, parents=True, exist_ok=True)
            place.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_atomic(place, _checksum(data) + data, 0o600)
            for old in sorted(place.parent.iterdir(), key=os.path.getmtime)[:-_PROJECTS_KEPT]:
                old.unlink()


def _checksum(data: bytes | memoryview) -> bytes:
    return crc32(data, crc32(_VERSION)).to_bytes(4)
