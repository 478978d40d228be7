"""Telling which texts may hold a secret that an output shows, far quicker than a detector can."""

import codecs
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from nova_core.masking.private_lines import Clock, PrivateText
from nova_core.masking.rows import RowMarks
from nova_core.masking.secrets import FRAGMENT

_SHORTEST = 5
_MOST_WORDS = 10
_ORDINARY = 8
_PASSAGE = 64 * 1024
_OVERLAP = 2 * 1024
_NO_WORD = bytes(x for x in range(128) if not chr(x).isalnum())
_WORDS = bytes.maketrans(_NO_WORD, b" " * len(_NO_WORD))
# A value may hold what ends another, so a text is cut up in several ways. Other signs are dropped.
_CUTS = [
    (_WORDS, _NO_WORD.translate(None, b"\r\n\"'`" + ends))
    for ends in (b"", b"=:#<>|", b"=:#<>| \t,;()[]{}@&/\\")
]


class Traces:
    """What a secret may have left in an output: a few neighbouring words, or a part of a key."""

    def __init__(self, printed: str) -> None:
        self._printed, self._met = printed, Counter[bytes]()

    def are_in(self, data: bytes, clock: Clock) -> bool:
        """What many texts have is given up: had it been a secret, one would have shown that."""
        if b"\0" in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return False
        met = set[bytes]()
        for cut in _CUTS:
            met |= self._runs.intersection(data.translate(*cut).split())
        if self._fragments.lines:
            text = data.replace(b"\0", b"").decode("latin-1")  # UTF-16 too
            met.update(mark.encode() for mark, _ in self._fragments.within(text, clock.timed))
        self._met.update(met)
        return any(self._met[each] <= _ORDINARY for each in met)

    @cached_property
    def _runs(self) -> set[bytes]:
        runs = set[bytes]()
        for line in Clock().timed(set(self._printed.encode(errors="replace").split(b"\n"))):
            words = line.translate(_WORDS).split()
            for at in range(len(words)):
                runs.update(accumulate(words[at : at + _MOST_WORDS]))
        return {run for run in runs if len(run) >= _SHORTEST}

    @cached_property
    def _fragments(self) -> RowMarks:
        return RowMarks({"": set(FRAGMENT.findall(self._printed))})


def passages(parts: Iterable[PrivateText]) -> Iterator[str]:
    """A large file in overlapping pieces. Each has the first line, which may name columns."""
    before = header = ""
    for part in parts:
        for at in range(0, len(part.text), _PASSAGE):
            yield header + before + (passage := part.text[at : at + _PASSAGE])
            header = header or passage[:_OVERLAP].partition("\n")[0] + "\n"
            before = passage[-_OVERLAP:].split("\n", 1)[-1]
