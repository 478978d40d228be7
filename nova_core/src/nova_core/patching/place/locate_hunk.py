"""Choosing the one place where a hunk belongs. Every match is counted before any is chosen."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from nova_core.patching.edits import ADDED, KEPT, REMOVED, Hunk, Line
from nova_core.patching.place.headings import HeadingIndex
from nova_core.patching.place.hunk_errors import HunkError, Settle, excerpt, not_found
from nova_core.patching.place.indexed_file import MOST_MATCHES, IndexedFile, Match, nonblank_keys

_MOST_SHOWN = 3
_MOST_OFFERED = 12
_BLANKS_ABOVE = 2


class HunkLocator:
    """Line numbers and whitespace break a tie only if all hunks of the file have them right."""

    def __init__(self, file: IndexedFile, hunks: Sequence[Hunk]) -> None:
        self.file = file
        self._hunks = hunks
        self._headings = HeadingIndex(file)

    def locate(self, hunk: Hunk, settle: Settle) -> list[Match]:
        """Its place. It has several only if it is repeated, and a person says that it means all."""
        numbered = self.match_at_number(hunk)
        plain = not hunk.at_end and not hunk.headings and hunk.copies == 1
        if numbered and plain and self._numbers_hold and self.file.is_exact(hunk.old, numbered):
            matches = [numbered]
        else:
            matches = self._narrow(hunk, self.file.find_lines(hunk.old), numbered)
        if len(matches) > 1:
            readings = [matches] * (hunk.copies > 1) + [[match] for match in matches]
            return readings[settle(self._ambiguous(hunk, matches))]
        match = matches[0] if matches else None
        if done := self._applied_at(hunk, match):
            lines = excerpt(self.file, *self.file.span(done))
            raise HunkError("is already applied: the file has its new lines. Leave it out.", lines)
        if not match:
            raise not_found(self.file, hunk)
        if not hunk.numbers and self._above_heading(hunk, match):
            scope = self._headings.scopes(hunk.headings)[0]
            lines = excerpt(self.file, scope.start, scope.stop)
            raise HunkError("fits only above the line that its `@@` heading names.", lines)
        return [match]

    def match_at_number(self, hunk: Hunk) -> Match | None:
        return self.file.at_row(hunk.old, hunk.numbers.old_start - 1) if hunk.numbers else None

    @cached_property
    def _checked_numbers(self) -> list[bool]:
        """For each numbered hunk that fits somewhere, whether it fits at its number."""
        tried = ((hunk, self.match_at_number(hunk)) for hunk in self._hunks if hunk.numbers)
        return [bool(match) for hunk, match in tried if match or self.file.find_lines(hunk.old)]

    @cached_property
    def _numbers_hold(self) -> bool:
        return all(self._checked_numbers)

    @cached_property
    def _whitespace_holds(self) -> bool:
        """Whether every hunk that fits somewhere has a match with exactly its whitespace."""
        return all(
            any(self.file.is_exact(hunk.old, match) for match in matches)
            for hunk in self._hunks
            if (matches := self.file.find_lines(hunk.old))
        )

    @cached_property
    def _has_witness(self) -> bool:
        """Whether a hunk that fits in one place only shows how the reply indents."""
        return any(
            len(self.file.find_lines(hunk.old)) == 1 and any(x[:1].isspace() for x in hunk.old)
            for hunk in self._hunks
        )

    @cached_property
    def _taken(self) -> dict[int, Hunk]:
        """The lines removed by hunks that fit in one place only."""
        found = ((hunk, self.file.find_lines(hunk.old)) for hunk in self._hunks)
        return {i: x for x, only in found if len(only) == 1 for i in _removed(x, only[0])}

    def _is_free(self, hunk: Hunk, match: Match) -> bool:
        """A hunk that makes the same change rules no place out: this one may only repeat it."""
        others = filter(None, map(self._taken.get, _removed(hunk, match)))
        return all(_changes(other) == _changes(hunk) for other in others)

    def _narrow(self, hunk: Hunk, matches: list[Match], numbered: Match | None) -> list[Match]:
        """The places that its hints leave. Hints that disagree decide nothing."""
        if len(matches) < 2 or hunk.copies > 1:
            return matches
        if hunk.at_end and (last := self.file.at_end(nonblank_keys(hunk.old))):
            return [last] if numbered in (None, last) else matches
        counted = len(matches) < MOST_MATCHES
        old = hunk.old
        exact = [match for match in matches if counted and self.file.is_exact(old, match)]
        nearest = numbered or self._nearest(hunk, matches)
        if nearest and self._heading_disagrees(hunk, nearest, matches):
            return matches
        if numbered and self._numbers_hold:
            # If whitespace points elsewhere, the number may fit only by chance.
            return matches if exact and numbered not in exact else [numbered]
        if not counted:
            return matches
        if nearest and self._one_twin_each(hunk, matches):
            return [nearest]
        matches = self._under_headings(hunk, matches) or matches
        # A hunk that is shifted as a whole fits its twin exactly, so something else must agree.
        vouched = self._nearest(hunk, matches) in exact if hunk.numbers else self._has_witness
        if len(matches) > 1 and exact and self._whitespace_holds and vouched and not numbered:
            matches = [match for match in matches if match in exact] or matches
        return [m for m in matches if self._is_free(hunk, m)] or matches

    def _nearest(self, hunk: Hunk, matches: list[Match]) -> Match | None:
        """The match that is closest to the hunk's line number."""
        if not hunk.numbers:
            return None
        row = hunk.numbers.old_start - 1
        return min(matches, key=lambda match: abs(self.file.span(match)[0] - row))

    def _one_twin_each(self, hunk: Hunk, matches: list[Match]) -> bool:
        """Whether identical hunks fit as many places, and each one's number is near its own."""
        twins = self._twins[hunk.marked]
        if len(twins) != len(matches):
            return False
        return {self._nearest(twin, matches) for twin in twins} == set(matches)

    @cached_property
    def _twins(self) -> dict[tuple[Line, ...], list[Hunk]]:
        alike = defaultdict(list)
        for hunk in self._hunks:
            alike[hunk.marked].append(hunk)
        return alike

    def _heading_disagrees(self, hunk: Hunk, nearest: Match, matches: list[Match]) -> bool:
        """Whether the line number points at one place, and the heading at another."""
        file, scopes = self.file, self._headings.scopes(hunk.headings)
        scopes = scopes or self._headings.mentioning(hunk.headings)
        exact = nearest == self.match_at_number(hunk)
        # A model that doesn't know the number writes 1.
        stated = hunk.numbers.old_start - 1 if hunk.numbers else 0
        if not scopes or not (exact or (stated and not _overlaps((stated, stated + 1), scopes))):
            return False
        start = file.span(nearest)[0]
        # Git's heading is the last line above the hunk that begins with a letter.
        by_git = next((row for row in range(start)[::-1] if file.lines[row][:1].isalpha()), None)
        if _overlaps(file.span(nearest), scopes) or any(x.start == by_git for x in scopes):
            return False
        elsewhere = any(_overlaps(file.span(match), scopes) for match in matches)
        return elsewhere or (exact and self._above_heading(hunk, nearest))

    def _under_headings(self, hunk: Hunk, matches: list[Match]) -> list[Match]:
        scopes = self._headings.scopes(hunk.headings)
        inside = [match for match in matches if _overlaps(self.file.span(match), scopes)]
        return inside or [m for m in matches if scopes and self.file.span(m)[1] > scopes[0].start]

    def _above_heading(self, hunk: Hunk, match: Match) -> bool:
        scopes = self._headings.scopes(hunk.headings)
        return bool(scopes) and self.file.span(match)[1] + _BLANKS_ABOVE < scopes[0].start

    def _applied_at(self, hunk: Hunk, match: Match | None) -> Match | None:
        """Where the file already has the hunk's new lines, if that is likelier than `match`."""
        file, old, new = self.file, hunk.old, hunk.new
        keys = nonblank_keys(new)
        if old == new:
            return None
        if match and (covering := self._covering(hunk, match)):
            return covering
        adds = any(line.mark == ADDED and line.key for line in hunk.lines)
        if not adds and not (hunk.lines[0].mark == KEPT == hunk.lines[-1].mark):
            return None
        if not match:
            return next(iter(file.find(keys)), None)
        if match == self.match_at_number(hunk):
            return None
        # A hunk that was applied before may now match similar lines elsewhere. Its number,
        # whitespace, heading or end-of-file mark then still points at its own result.
        hints = [file.at_end(keys) if hunk.at_end and match.stop < len(file.rows) else None]
        if hunk.numbers:
            hints += [file.at_row(new, start - 1) for start in hunk.numbers[::2]]
        if not file.is_exact(old, match):
            hints += [other for other in file.find(keys) if file.is_exact(new, other)]
        if scopes := self._headings.scopes(hunk.headings):
            inside = [m for m in (match, *file.find(keys)) if _overlaps(file.span(m), scopes)]
            hints += [] if match in inside else inside
        elsewhere = (h for h in hints if h and (h.stop <= match.first or h.first >= match.stop))
        return next(elsewhere, None)

    def _covering(self, hunk: Hunk, match: Match) -> Match | None:
        """A match of the hunk's new lines that contains `match`, the match of its old lines."""
        file, old, new = self.file, hunk.old, hunk.new
        keys = nonblank_keys(new)
        grown = len(keys) - (match.stop - match.first)
        if grown == 0 and file.at(keys, match.first) and file.is_exact(new, match):
            return match if len(new) > len(old) or not file.is_exact(old, match) else None
        firsts = range(match.first - grown, match.first + 1) if grown > 0 else ()
        return next(filter(None, (file.at(keys, first) for first in firsts)), None)

    def _ambiguous(self, hunk: Hunk, matches: list[Match]) -> HunkError:
        spans = [self.file.span(match) for match in matches]
        count = f"{len(matches)}{' or more' if len(matches) == MOST_MATCHES else ''}"
        readings = [f"At line {start + 1}" for start, _ in spans]
        if repeated := f", and is given {hunk.copies} times" * (hunk.copies > 1):
            readings = ["In each of them", *(f"Only a{each[1:]}" for each in readings)]
        return HunkError(
            f"fits in {count} places{repeated}. Add context lines until it fits only the one you "
            "mean.",
            "".join(f"\n{excerpt(self.file, *span)}" for span in spans[:_MOST_SHOWN]),
            tuple(readings) if len(matches) <= _MOST_OFFERED else (),
        )

    def locate_without_context(self, hunk: Hunk, settle: Settle) -> int:
        """The row at which a hunk begins when it quotes no line but blank ones."""
        file, blanks = self.file, len(hunk.old)
        if not file.rows:
            return 0
        row = self._row_without_context(hunk)
        if row is None:
            row = min(hunk.numbers.old_start, len(file.lines)) if hunk.numbers else 0
            settle(
                HunkError(
                    "has no context, so its place can't be checked. Add the lines above and below "
                    "it. To replace the whole file, use `*** Replace File:`.",
                    excerpt(file, row, row),
                    ("At its line number",) if hunk.numbers and not blanks else (),
                )
            )
        keys = nonblank_keys(hunk.new)
        above = file.at(keys, bisect_left(file.rows, row) - len(keys))
        if file.at_row(hunk.new, row) or (above and not hunk.numbers):
            raise HunkError("is already applied. Leave it out.", excerpt(file, row, row + blanks))
        return row

    def _row_without_context(self, hunk: Hunk) -> int | None:
        size, blanks = len(self.file.lines), len(hunk.old)
        if hunk.numbers:
            row = hunk.numbers.old_start - bool(blanks)
            there = self.file.keys[row : row + blanks] if 0 <= row <= size else None
            # The number is trusted only if other hunks' numbers are right, or it is the file's end.
            vouched = self._numbers_hold and (self._checked_numbers or row + blanks == size)
            agrees = hunk.numbers.old_count == blanks and there == [""] * blanks
            return row if vouched and agrees else None
        if hunk.at_end:
            return size
        scopes = self._headings.scopes(hunk.headings)
        return scopes[0].start + 1 if len(scopes) == 1 else None


def _overlaps(span: tuple[int, int], scopes: list[range]) -> bool:
    return any(span[0] < scope.stop and span[1] > scope.start for scope in scopes)


def _changes(hunk: Hunk) -> list[str]:
    return [line.mark + line.key for line in hunk.lines if line.mark in (ADDED, REMOVED)]


def _removed(hunk: Hunk, match: Match) -> list[int]:
    marks = [line.mark for line in hunk.lines if line.mark != ADDED and line.key]
    return [match.first + offset for offset, mark in enumerate(marks) if mark == REMOVED]
