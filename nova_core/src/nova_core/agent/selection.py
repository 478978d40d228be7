"""Likely code as parts of files, each with its heading, and the room that they take."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate

from nova_core.chat.items import FileLines
from nova_core.contracts import events
from nova_core.contracts.finding import Excerpt
from nova_core.protocol import prompts
from nova_core.protocol.segments import (
    SMALL_GAP,
    Segment,
    joined_ranges,
    missing_ranges,
    split_lines,
)
from nova_core.system.display import one_line

_FENCE = 13


class SelectedLines:
    """What is to go of one file."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.excerpts, self.cost = path, list[Excerpt](), 0
        lines = split_lines(text)
        self.count = len(lines)
        self._ends = [0, *accumulate(len(line.encode(errors="replace")) for line in lines)]

    def ranges(self, excerpts: list[Excerpt]) -> list[tuple[int, int]]:
        spans = (x for at in excerpts for x in missing_ranges(at.first, at.last, [*at.folds]))
        return joined_ranges(spans, SMALL_GAP)

    def parts(self, excerpts: list[Excerpt]) -> Iterator[tuple[int, int, str]]:
        """Each one's first and last line, and the remark for its heading."""
        remarks = {x.first: x.within and f"starts in {one_line(x.within, 80)}" for x in excerpts}
        remarks |= {b + 1: prompts.folded(b - a + 1) for at in excerpts for a, b in at.folds}
        endings = {at.last: prompts.goes_on(at.unfinished) for at in excerpts if at.unfinished}
        for first, last in self.ranges(excerpts):
            yield first, last, ", ".join(filter(None, [remarks.get(first), endings.get(last)]))

    def cost_of(self, excerpts: list[Excerpt]) -> int:
        total = 0
        for first, last, remark in self.parts(excerpts):
            path = "" if total else self.path
            heading = prompts.part_heading(path, Segment(0, 0, first, last), self.count, remark)
            total += self._ends[last] - self._ends[first - 1] + len(heading) + _FENCE
        return total


@dataclass
class Selection:
    """The excerpts that fit one message, best first."""

    excerpts: list[Excerpt] = field(default_factory=list)
    characters: int = 0
    _files: dict[str, SelectedLines] = field(default_factory=dict)

    def add(self, file: SelectedLines, excerpt: Excerpt, room: int) -> bool:
        """Whether it fits, when everything together may take `room` characters."""
        excerpt = replace(excerpt, last=min(excerpt.last, file.count))
        if excerpt.first > excerpt.last:
            return False
        more = file.cost_of([*file.excerpts, excerpt]) - file.cost
        if self.characters + more > room:
            return False
        self._files[file.path] = file
        self.excerpts.append(excerpt)
        file.excerpts.append(excerpt)
        file.cost, self.characters = file.cost + more, self.characters + more
        return True

    def items(self) -> list[FileLines]:
        return [
            FileLines(path=path, first=first, last=last, remark=remark, guessed=True)
            for path, file in self._files.items()
            for first, last, remark in file.parts(file.excerpts)
        ]

    def joined(self) -> list[Excerpt]:
        """For a person: excerpts that meet are one, with the best one's reason."""
        spans = {
            path: joined_ranges(((at.first, at.last) for at in file.excerpts), SMALL_GAP)
            for path, file in self._files.items()
        }
        found: dict[tuple[str, int], Excerpt] = {}
        for at in self.excerpts:
            first, last = next(span for span in spans[at.path] if at.first <= span[1])
            found.setdefault((at.path, first), Excerpt(at.path, first, last, at.label))
        return list(found.values())

    def as_event(self) -> events.LikelyCodeChosen:
        ranges = {path: file.ranges(file.excerpts) for path, file in self._files.items()}
        shown = {
            path: [] if spans == [(1, self._files[path].count)] else spans
            for path, spans in ranges.items()
        }
        return events.LikelyCodeChosen(shown, self.characters)
