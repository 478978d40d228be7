"""A file cut into the pieces that are ranked: definitions, and the stretches between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from nova_code.finding.outlines import Definition, with_comments
from nova_code.finding.words import WORD

_LONGEST_DEFINITION = 7000
_SMALL_CLASS = 1200
_STRETCH = 2000
_IMPORT = re.compile(
    r"(import|from \S+ import|(pub(\(\w+\))? )?use|using|package"
    r"|extern crate|require\w*|# ?include)\b"
    r"|(const|let|var) .*\brequire\("
)
_FUNCTIONS = ("function", "method", "def", "defp", "fn", "fun", "func", "sub", "proc", "procedure")


@dataclass(eq=False)
class Piece:
    file: "File"
    first: int
    last: int
    name: str
    """Of the definition that it is, or is a part of. Empty at the top level."""
    opens: bool
    """Whether the definition begins here."""
    text: str = field(init=False)
    words: list[str] = field(init=False)
    evidence: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.text = "\n".join(self.file.lines[self.first - 1 : self.last])
        self.words = WORD.findall(self.text)

    @property
    def own_name(self) -> str:
        return self.name.rpartition(".")[2]

    def note(self, kind: str, strength: float, reason: str = "") -> None:
        """Keep the strongest evidence of each kind."""
        if strength > self.evidence.get(kind, 0):
            self.evidence[kind], self.reasons[kind] = strength, reason


class File:
    def __init__(self, path: str, text: str, definitions: list[Definition]) -> None:
        self.path, self.text = path, text
        self.lines = text.removesuffix("\n").split("\n")
        self._ends = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.definitions = [x for x in definitions if x.last <= len(self.lines)]
        self.pieces = list(self._cut())

    def size(self, first: int, last: int) -> int:
        return self._ends[last] - self._ends[first - 1]

    def imports(self) -> tuple[int, int] | None:
        """The first and last line of the imports that come before the first definition."""
        end = next((x.first - 1 for x in self.definitions if x.kind != "value"), len(self.lines))
        rows = [n for n, line in enumerate(self.lines[:end], 1) if _IMPORT.match(line)]
        if not rows:
            return None
        last, depth = rows[-1] - 1, 0
        while last < end and (last < rows[-1] or depth > 0):
            depth += sum(map(self.lines[last].count, "({")) - sum(map(self.lines[last].count, ")}"))
            last += 1
        return rows[0], last

    def _cut(self) -> Iterator[Piece]:
        done, holders = 0, list[Definition]()
        for each in [*self.definitions, Definition(len(self.lines) + 1, 0, "end", "")]:
            size = self.size(each.first, each.last) if each.last else 0
            if each.first <= done or (each.kind == "value" and size < 300):
                continue
            while holders and holders[-1].last < each.first:
                holder = holders.pop()
                yield from self._stretches(done + 1, holder.last, holder)
                done = max(done, holder.last)
            first = with_comments(self.lines, each.first, done + 1)
            yield from self._stretches(done + 1, first - 1, holders[-1] if holders else None)
            is_whole = size <= (_LONGEST_DEFINITION if each.kind in _FUNCTIONS else _SMALL_CLASS)
            if is_whole and each.last:
                yield Piece(self, first, each.last, each.name, opens=True)
                done = each.last
            else:
                holders.append(each)
                done = first - 1

    def _stretches(self, first: int, last: int, holder: Definition | None) -> Iterator[Piece]:
        """A long one is cut at blank lines where it has them."""
        start = 0
        for number in range(first, last + 1):
            is_blank = not self.lines[number - 1].strip()
            if not (start := start or (0 if is_blank else number)):
                continue
            if number == last or self.size(start, number) > _STRETCH * (1 if is_blank else 2):
                opens = bool(holder and start <= holder.first <= number)
                piece = Piece(self, start, number, holder.name if holder else "", opens)
                yield from [piece] if piece.words else []
                start = 0
