"""Landing all the hunks of one file, or saying what is wrong with each."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

from nova_core.errors import PatchRefused
from nova_core.patching.aligning import align, splices
from nova_core.patching.document import Document, Splice, splices_between
from nova_core.patching.edits import ADDED, UNMARKED, Hunk, Line, key
from nova_core.patching.finder import Finder, solid_keys
from nova_core.patching.indentation import Sample, corrected
from nova_core.patching.misfit import Misfit, NotFound, excerpt, quote_lines
from nova_core.patching.placeholders import find_placeholder
from nova_core.patching.placing import Placer
from nova_core.patching.settling import check_idle, check_whole, pieces, settle

_MOST_ROUNDS = 12
_MOST_LISTED = 8


@dataclass
class _Placed:
    hunk: Hunk
    start: int
    lines: list[Line]

    @property
    def end(self) -> int:
        return self.start + sum(line.mark != ADDED for line in self.lines)

    def samples(self, finder: Finder) -> list[Sample]:
        old = (line for line in self.lines if line.mark != ADDED)
        return [
            Sample.of(line.mark, line.text, finder.lines[row])
            for row, line in enumerate(old, self.start)
            if finder.keys[row]
        ]


def land(document: Document, hunks: list[Hunk]) -> tuple[Document, list[str]]:
    """The document after the hunks, and what had to be repaired in them."""
    landing = _Landing(document)
    landing.run([_numbered(hunk, ordinal) for ordinal, hunk in enumerate(hunks, 1)])
    if landing.faults:
        faults = sorted(landing.faults.items())
        raise PatchRefused(*(f"{document.path}, hunk {n} {fault}" for n, fault in faults))
    return landing.document, [
        f"{document.path}, {_listed(ordinals)}: {repair}."
        for repair, ordinals in landing.repairs.items()
    ]


def _numbered(hunk: Hunk, ordinal: int) -> Hunk:
    # Git shows a BOM as part of the first line. The document keeps its own.
    lines = [Line(x.mark, x.text[1:]) if x.text.startswith("\ufeff") else x for x in hunk.lines]
    return replace(hunk, lines=lines, ordinal=ordinal)


def _listed(ordinals: set[int]) -> str:
    if len(ordinals) > _MOST_LISTED:
        return f"{len(ordinals)} hunks"
    return f"hunk{'s' * (len(ordinals) > 1)} {', '.join(map(str, sorted(ordinals)))}"


def check_placeholders(path: str, finder: Finder, found: list[Splice]) -> None:
    for start, end, added in found:
        if line := find_placeholder(path, finder.lines[start:end], added, finder.known):
            raise Misfit(
                f"has a placeholder where code should be:\n{quote_lines([line])}\n"
                "Write the code out in full, or leave the lines that stay out of the change."
                + (f" {excerpt(finder, start, end)}" if end > start else "")
            )


class _Landing:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.finder = Finder(document.lines)
        self.faults: dict[int, Misfit] = {}
        self.repairs: defaultdict[str, set[int]] = defaultdict(set)

    def run(self, hunks: list[Hunk]) -> None:
        """Place each hunk against the original. One that fits nowhere may build on another."""
        waiting = self._settled(hunks)
        first_faults: dict[int, Misfit] = {}
        for round_number in range(_MOST_ROUNDS):
            placed, missing = self._place_all(waiting)
            first_faults = {hunk.ordinal: fault for hunk, fault in missing} | first_faults
            self._apply(placed)
            for one in placed if round_number else ():
                self.repairs["applied to the result of an earlier hunk"].add(one.hunk.ordinal)
            waiting = [hunk for hunk, _ in missing]
            if not placed or not waiting or placed[0].hunk.ordinal > waiting[-1].ordinal:
                break
            self.finder = Finder(self.document.lines)
        # The lines to quote are those of the real file, not of a half-patched one.
        unplaced = self.faults.keys() | {hunk.ordinal for hunk in waiting}
        self.faults |= {n: fault for n, fault in first_faults.items() if n in unplaced}

    def _settled(self, hunks: list[Hunk]) -> list[Hunk]:
        settled: list[Hunk] = []
        seen = set()
        for written in hunks:
            try:
                hunk = settle(self.document.path, self.finder, written)
                if not hunk.changes:
                    check_idle(self.finder, hunk)
                    self.repairs["left out, as it changes nothing"].add(hunk.ordinal)
                    continue
            except Misfit as fault:
                self.faults[written.ordinal] = fault
                continue
            marked = tuple(line for line in hunk.lines if line != Line(UNMARKED, ""))
            identity = (marked, hunk.numbers, hunk.anchors, hunk.at_end)
            if identity in seen and len(self.finder.find(solid_keys(hunk.old))) < 2:
                self.repairs["left out, as it repeats another"].add(hunk.ordinal)
                continue
            seen.add(identity)
            parts = pieces(self.finder, hunk)
            if parts != [hunk]:
                self.repairs["split where context was left out"].add(hunk.ordinal)
            settled += parts
        return settled

    def _place_all(self, hunks: list[Hunk]) -> tuple[list[_Placed], list[tuple[Hunk, Misfit]]]:
        placer = Placer(self.finder, hunks)
        placed: list[_Placed] = []
        missing: list[tuple[Hunk, Misfit]] = []
        for hunk in hunks:
            try:
                placed.append(self._place(placer, hunk))
            except NotFound as fault:
                missing.append((hunk, fault))
            except Misfit as fault:
                self.faults[hunk.ordinal] = fault
        return placed, missing

    def _place(self, placer: Placer, hunk: Hunk) -> _Placed:
        finder, old, numbers = self.finder, hunk.old, hunk.numbers
        if not solid_keys(old):
            check_whole(finder, hunk, None)
            row = placer.place_without_context(hunk)
            lines = hunk.lines
            if finder.keys[row : row + len(old)] != [""] * len(old):
                lines = [Line(ADDED, text) for text in hunk.new]
            return _Placed(hunk, row, lines)
        match = placer.place(hunk)
        check_whole(finder, hunk, match)
        start, lines = align(finder, hunk.lines, match)
        repairs = {
            "found by its content, not at its line number": numbers
            and placer.numbered(hunk) != match,
            "line counts corrected": numbers and numbers[1::2] != (len(old), len(hunk.new)),
            "matched despite different whitespace": not finder.is_exact(old, match),
            "unmarked lines read as context": any(x.mark == UNMARKED and x.text for x in lines),
        }
        for repair in filter(repairs.get, repairs):
            self.repairs[repair].add(hunk.ordinal)
        return _Placed(hunk, start, lines)

    def _apply(self, placed: list[_Placed]) -> None:
        samples = [one.samples(self.finder) for one in placed]
        everyone = {sample for own in samples for sample in own}
        found: list[tuple[Splice, _Placed]] = []
        final_newline = None
        for one, own in zip(placed, samples, strict=True):
            try:
                found += [(splice, one) for splice in self._splices(one, own, everyone)]
            except Misfit as fault:
                self.faults[one.hunk.ordinal] = fault
            if one.hunk.final_newline is not None and one.end == len(self.finder.lines):
                final_newline = one.hunk.final_newline
        found.sort(key=lambda item: (item[0].start, item[0].end, item[1].start))
        for (above, first), (below, second) in pairwise(found):
            if _clash(above, first, below, second):
                self.faults[second.hunk.ordinal] = Misfit(
                    f"changes the same place as hunk {first.hunk.ordinal}. Send one hunk for both. "
                    + excerpt(self.finder, below.start, below.end)
                )
        self.document = self.document.spliced((splice for splice, _ in found), final_newline)

    def _splices(self, one: _Placed, own: list[Sample], everyone: set[Sample]) -> list[Splice]:
        finder = self.finder
        written = [line.text for line in one.lines if line.mark == ADDED]
        try:
            added = corrected(written, own, everyone, finder.indents)
        except Misfit as fault:
            raise Misfit(f"{fault} {excerpt(finder, one.start, one.end)}") from None
        if added != written:
            self.repairs["new lines indented to match the file"].add(one.hunk.ordinal)
        texts = iter(added)
        lines = [Line(ADDED, next(texts)) if line.mark == ADDED else line for line in one.lines]
        runs = list(splices(one.start, lines))
        check_placeholders(self.document.path, finder, runs)
        _check_plus_signs(finder, one)
        # A line that is removed and added again keeps its own ending.
        return [
            Splice(run.start + part.start, run.start + part.end, part.lines)
            for run in runs
            for part in splices_between(finder.lines[run.start : run.end], run.lines)
        ]


def _check_plus_signs(finder: Finder, one: _Placed) -> None:
    """At a hunk's edge, unmarked context that begins with a plus would pass for an added line."""
    edges = ((one.lines[0], one.start - 1), (one.lines[-1], one.end)) if one.lines else ()
    for line, row in edges:
        there = finder.keys[row] if 0 <= row < len(finder.keys) else ""
        if line.mark == ADDED and key(line.text) and there == ADDED + key(line.text):
            raise Misfit(
                "has a line that may be added, or may be context that begins with `+`. Put a "
                f"space before each context line. {excerpt(finder, row, row + 1)}"
            )


def _clash(above: Splice, first: _Placed, below: Splice, second: _Placed) -> bool:
    if first is second or below.start != above.start or below.end > below.start:
        return below.start < above.end
    # Two insertions at one point have an order only if one hangs from above and one from below.
    apart = first.start < first.end == above.start == second.start < second.end
    return not apart or list(map(key, above.lines)) == list(map(key, below.lines))
