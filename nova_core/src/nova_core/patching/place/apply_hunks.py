"""Applying all the hunks of one file, or saying what is wrong with each."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

from nova_core.errors import PatchRefused
from nova_core.patching.choices import Choices
from nova_core.patching.document import Document, Splice, splices_between
from nova_core.patching.edits import ADDED, UNMARKED, Hunk, Line, match_key
from nova_core.patching.place.blank_lines import align_blank_lines, splices
from nova_core.patching.place.clean_hunk import (
    check_changeless_hunk,
    check_not_cut_off,
    clean_hunk,
    split_at_omissions,
)
from nova_core.patching.place.hunk_errors import HunkError, HunkNotFound, Settle, excerpt, settler
from nova_core.patching.place.indentation import IndentSample, indent_of, reindent, tab_width
from nova_core.patching.place.indexed_file import IndexedFile, Match, nonblank_keys
from nova_core.patching.place.locate_hunk import HunkLocator
from nova_core.patching.place.placeholders import check_placeholders
from nova_core.patching.place.typography import with_files_punctuation

_MOST_ROUNDS = 12
_MOST_LISTED = 8
_NEARBY_LINES = 5


@dataclass
class _Placed:
    hunk: Hunk
    start: int
    lines: list[Line]

    @property
    def end(self) -> int:
        return self.start + sum(line.mark != ADDED for line in self.lines)

    def samples(self, file: IndexedFile) -> list[IndentSample]:
        old = (line for line in self.lines if line.mark != ADDED)
        return [
            IndentSample.of(line.mark, line.text, file.lines[row])
            for row, line in enumerate(old, self.start)
            if file.keys[row]
        ]


def apply_hunks(
    document: Document, hunks: list[Hunk], source: str, prose: dict[int, str], choices: Choices
) -> tuple[Document, list[str]]:
    """The document after the hunks, and their repairs. `source` is the file its lines came from."""
    applier = _HunkApplier(document, source, prose, choices)
    applier.run([_prepared(hunk, ordinal) for ordinal, hunk in enumerate(hunks, 1)])
    if errors := sorted(applier.errors.items()):
        raise PatchRefused(*(e.problem(f"{document.path}, hunk {n}", source) for n, e in errors))
    return applier.document, [
        f"{document.path}, {_listed(ordinals)}: {repair}."
        for repair, ordinals in applier.repairs.items()
    ]


def _prepared(hunk: Hunk, ordinal: int) -> Hunk:
    # Git shows a BOM as part of the first line. The document keeps its own.
    lines = [Line(x.mark, x.text[1:]) if x.text.startswith("\ufeff") else x for x in hunk.lines]
    return replace(hunk, lines=lines, ordinal=ordinal)


def _listed(ordinals: set[int]) -> str:
    if len(ordinals) > _MOST_LISTED:
        return f"{len(ordinals)} hunks"
    return f"hunk{'s' * (len(ordinals) > 1)} {', '.join(map(str, sorted(ordinals)))}"


class _HunkApplier:
    def __init__(
        self, document: Document, source: str, prose: dict[int, str], choices: Choices
    ) -> None:
        self.source, self.prose, self.choices = source, prose, choices
        self.document = document
        self.file = IndexedFile(document.lines)
        self.errors: dict[int, HunkError] = {}
        self.repairs: defaultdict[str, set[int]] = defaultdict(set)

    def run(self, hunks: list[Hunk]) -> None:
        """Apply the hunks to the original, then retry those not found on the result."""
        waiting = self._cleaned(hunks)
        first_errors: dict[int, HunkError] = {}
        for round_number in range(_MOST_ROUNDS):
            placed, missing = self._place_all(waiting)
            first_errors = {hunk.ordinal: error for hunk, error in missing} | first_errors
            self._apply(placed)
            for one in placed if round_number else ():
                self.repairs["applied to the result of an earlier hunk"].add(one.hunk.ordinal)
            waiting = [hunk for hunk, _ in missing]
            if not placed or not waiting or placed[0].hunk.ordinal > waiting[-1].ordinal:
                break
            self.file = IndexedFile(self.document.lines)
        # Prefer the first round's errors: they quote the real file, not a half-patched one.
        unplaced = self.errors.keys() | {hunk.ordinal for hunk in waiting}
        self.errors |= {n: error for n, error in first_errors.items() if n in unplaced}

    def _settler(self, hunk: Hunk) -> Settle:
        return settler(self.choices, f"{self.document.path}, hunk {hunk.ordinal}", self.source)

    def _cleaned(self, hunks: list[Hunk]) -> list[Hunk]:
        cleaned: list[Hunk] = []
        seen: dict[object, list[Hunk]] = {}
        for written in hunks:
            try:
                spelt = with_files_punctuation(self.file, written)
                if spelt is not written:
                    self.repairs["matched despite different quotes or dashes"].add(written.ordinal)
                hunk = clean_hunk(self.document.path, self.file, spelt, self.prose)
                if not hunk.has_changes:
                    check_changeless_hunk(self.file, hunk)
                    self.repairs["left out, as it changes nothing"].add(hunk.ordinal)
                    continue
            except HunkError as error:
                self.errors[written.ordinal] = error
                continue
            marked = tuple(line for line in hunk.lines if line != Line(UNMARKED, ""))
            identity = (marked, hunk.numbers, hunk.headings, hunk.at_end)
            if identity in seen:
                self.repairs["taken as a copy, as it repeats another"].add(hunk.ordinal)
                for part in seen[identity]:
                    part.copies += 1
                continue
            parts = seen[identity] = split_at_omissions(self.file, hunk)
            if parts != [hunk]:
                self.repairs["split where context was left out"].add(hunk.ordinal)
            cleaned += parts
        return cleaned

    def _place_all(self, hunks: list[Hunk]) -> tuple[list[_Placed], list[tuple[Hunk, HunkError]]]:
        locator = HunkLocator(self.file, hunks)
        placed: list[_Placed] = []
        missing: list[tuple[Hunk, HunkError]] = []
        for hunk in hunks:
            try:
                placed += self._place(locator, hunk)
            except HunkNotFound as error:
                missing.append((hunk, error))
            except HunkError as error:
                self.errors[hunk.ordinal] = error
        return placed, missing

    def _place(self, locator: HunkLocator, hunk: Hunk) -> list[_Placed]:
        file, old, settle = self.file, hunk.old, self._settler(hunk)
        if nonblank_keys(old):
            return [self._place_at(locator, hunk, each) for each in locator.locate(hunk, settle)]
        check_not_cut_off(file, hunk, None, settle)
        row, lines = locator.locate_without_context(hunk, settle), hunk.lines
        if file.keys[row : row + len(old)] != [""] * len(old):
            lines = [Line(ADDED, text) for text in hunk.new]
        return [_Placed(hunk, row, lines)]

    def _place_at(self, locator: HunkLocator, hunk: Hunk, match: Match) -> _Placed:
        file, old, numbers, settle = self.file, hunk.old, hunk.numbers, self._settler(hunk)
        check_not_cut_off(file, hunk, match, settle)
        start, lines = align_blank_lines(file, hunk.lines, match, settle)
        repairs = {
            "found by its content, not at its line number": numbers
            and locator.match_at_number(hunk) != match,
            "line counts corrected": numbers and numbers[1::2] != (len(old), len(hunk.new)),
            "matched despite different whitespace": not file.is_exact(old, match),
            "unmarked lines read as context": any(x.mark == UNMARKED and x.text for x in lines),
        }
        for repair in filter(repairs.get, repairs):
            self.repairs[repair].add(hunk.ordinal)
        return _Placed(hunk, start, lines)

    def _apply(self, placed: list[_Placed]) -> None:
        of_hunks = [one.samples(self.file) for one in placed]
        samples, width = {sample for own in of_hunks for sample in own}, tab_width(of_hunks)
        found: list[tuple[Splice, _Placed]] = []
        final_newline = None
        for one in placed:
            try:
                found += [(splice, one) for splice in self._splices(one, samples, width)]
            except HunkError as error:
                self.errors[one.hunk.ordinal] = error
            if one.hunk.final_newline is not None and one.end == len(self.file.lines):
                final_newline = one.hunk.final_newline
        found.sort(key=lambda item: (item[0].start, item[0].end, item[1].start))
        for (above, first), (below, second) in pairwise(found):
            if _clash(above, first, below, second):
                self.errors[second.hunk.ordinal] = HunkError(
                    f"changes the same place as hunk {first.hunk.ordinal}. Send one hunk for both.",
                    excerpt(self.file, below.start, below.end),
                )
        self.document = self.document.spliced((splice for splice, _ in found), final_newline)

    def _splices(self, one: _Placed, samples: set[IndentSample], width: int | None) -> list[Splice]:
        file = self.file
        written = [line.text for line in one.lines if line.mark == ADDED]
        around = file.lines[max(one.start - _NEARBY_LINES, 0) : one.end + _NEARBY_LINES]
        nearby = frozenset(map(indent_of, filter(str.strip, around)))
        ways, certain = reindent(written, one.samples(file), samples, file.indents, nearby, width)
        added, settle = ways[0], self._settler(one.hunk)
        if not certain:
            unclear = HunkError(
                "is indented unlike the file, and not evenly, so the depth of its new lines is "
                "unclear.",
                excerpt(file, one.start, one.end),
                tuple(map(_indents_in_words, ways)),
            )
            added = ways[settle(unclear)]
        if added != written:
            self.repairs["new lines indented to match the file"].add(one.hunk.ordinal)
        texts = iter(added)
        lines = [Line(ADDED, next(texts)) if line.mark == ADDED else line for line in one.lines]
        runs = list(splices(one.start, lines))
        check_placeholders(self.document.path, file, runs, settle)
        _check_plus_signs(file, one, settle)
        # A line that is removed and added again keeps its own ending.
        return [
            Splice(run.start + part.start, run.start + part.end, part.lines)
            for run in runs
            for part in splices_between(file.lines[run.start : run.end], run.lines)
        ]


def _indents_in_words(lines: list[str]) -> str:
    """A diff doesn't show tabs apart from spaces."""
    indents = dict.fromkeys(indent_of(line) for line in lines if line.strip())
    return "Indented by " + ", ".join(map(repr, indents))


def _check_plus_signs(file: IndexedFile, one: _Placed, settle: Settle) -> None:
    """At a hunk's edge, unmarked context that begins with a plus would pass for an added line."""
    edges = ((one.lines[0], one.start - 1), (one.lines[-1], one.end)) if one.lines else ()
    for line, row in edges:
        there = file.keys[row] if 0 <= row < len(file.keys) else ""
        if line.mark == ADDED and line.key and there == ADDED + line.key:
            settle(
                HunkError(
                    "has a line that may be added, or may be context that begins with `+`. Put a "
                    "space before each context line.",
                    excerpt(file, row, row + 1),
                    ("It is added",),
                )
            )


def _clash(above: Splice, first: _Placed, below: Splice, second: _Placed) -> bool:
    if first is second or below.start != above.start or below.end > below.start:
        return below.start < above.end
    # Two insertions at one row have a clear order only if one hunk ends and the other starts there.
    apart = first.start < first.end == above.start == second.start < second.end
    return not apart or list(map(match_key, above.lines)) == list(map(match_key, below.lines))
