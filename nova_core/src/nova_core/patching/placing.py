"""Choosing the one place where a hunk belongs. Every match is counted before any is chosen."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from nova_core.patching.edits import ADDED, KEPT, REMOVED, Hunk, key
from nova_core.patching.finder import MOST_MATCHES, Finder, Match, solid_keys
from nova_core.patching.misfit import Misfit, excerpt, not_found
from nova_core.patching.outline import Outline

_MOST_SHOWN = 3
_BLANKS_ABOVE = 2


class Placer:
    """Places the hunks of one file. What they get right together says what can be trusted."""

    def __init__(self, finder: Finder, hunks: Sequence[Hunk]) -> None:
        self.finder = finder
        self._hunks = hunks
        self._outline = Outline(finder)

    def place(self, hunk: Hunk) -> Match:
        numbered = self.numbered(hunk)
        plain = not hunk.at_end and not hunk.anchors
        if numbered and plain and self._numbers_hold and self.finder.is_exact(hunk.old, numbered):
            matches = [numbered]
        else:
            matches = self._narrow(hunk, self.finder.find(solid_keys(hunk.old)), numbered)
        if len(matches) > 1:
            raise self._ambiguous(matches)
        match = matches[0] if matches else None
        if done := self._applied_at(hunk, match):
            raise Misfit(
                "is already applied: the file has its new lines. Leave it out. "
                + excerpt(self.finder, *self.finder.span(done))
            )
        if not match:
            raise not_found(self.finder, hunk)
        self._check_anchor(hunk, match)
        return match

    def numbered(self, hunk: Hunk) -> Match | None:
        return self.finder.at_row(hunk.old, hunk.numbers.old_start - 1) if hunk.numbers else None

    @cached_property
    def _checked_numbers(self) -> list[bool]:
        """For each numbered hunk that fits somewhere, whether it fits at its number."""
        return [
            bool(numbered)
            for hunk in self._hunks
            if hunk.numbers
            and ((numbered := self.numbered(hunk)) or self.finder.find(solid_keys(hunk.old)))
        ]

    @cached_property
    def _numbers_hold(self) -> bool:
        return all(self._checked_numbers)

    @cached_property
    def _whitespace_holds(self) -> bool:
        """No hunk needs its whitespace forgiven, so whitespace may tell twins apart."""
        found = ((hunk, self.finder.find(solid_keys(hunk.old))) for hunk in self._hunks)
        return all(
            any(self.finder.is_exact(hunk.old, match) for match in matches)
            for hunk, matches in found
            if matches
        )

    @cached_property
    def _taken(self) -> set[int]:
        """The lines removed by hunks that fit in one place only."""
        found = ((hunk, self.finder.find(solid_keys(hunk.old))) for hunk in self._hunks)
        return {i for hunk, only in found if len(only) == 1 for i in _removed(hunk, only[0])}

    def _narrow(self, hunk: Hunk, matches: list[Match], numbered: Match | None) -> list[Match]:
        if len(matches) < 2:
            return matches
        last = self.finder.at_end(solid_keys(hunk.old)) if hunk.at_end else None
        if last:
            return [last]
        counted = len(matches) < MOST_MATCHES
        old = hunk.old
        exact = [match for match in matches if counted and self.finder.is_exact(old, match)]
        if numbered and self._numbers_hold:
            # A number that other evidence contradicts may have hit a twin by chance.
            chance = (exact and numbered not in exact) or self._above_anchor(hunk, numbered)
            return matches if chance else [numbered]
        if not counted:
            return matches
        matches = self._under_anchors(hunk, matches) or matches
        doubted = numbered or self._nearest(hunk, matches) not in (None, *exact)
        if len(matches) > 1 and exact and self._whitespace_holds and not doubted:
            matches = [match for match in matches if match in exact] or matches
        return [m for m in matches if self._taken.isdisjoint(_removed(hunk, m))] or matches

    def _nearest(self, hunk: Hunk, matches: list[Match]) -> Match | None:
        """The twin that the hunk's number comes closest to."""
        if not hunk.numbers:
            return None
        row = hunk.numbers.old_start - 1
        return min(matches, key=lambda match: abs(self.finder.span(match)[0] - row))

    def _under_anchors(self, hunk: Hunk, matches: list[Match]) -> list[Match]:
        scopes = self._outline.scopes(hunk.anchors)
        inside = [match for match in matches if _meets(self.finder.span(match), scopes)]
        return inside or [m for m in matches if scopes and self.finder.span(m)[1] > scopes[0].start]

    def _above_anchor(self, hunk: Hunk, match: Match) -> bool:
        scopes = self._outline.scopes(hunk.anchors)
        return bool(scopes) and self.finder.span(match)[1] + _BLANKS_ABOVE < scopes[0].start

    def _check_anchor(self, hunk: Hunk, match: Match) -> None:
        if not hunk.numbers and self._above_anchor(hunk, match):
            scope = self._outline.scopes(hunk.anchors)[0]
            raise Misfit(
                "fits only above the line that its `@@` heading names. "
                + excerpt(self.finder, scope.start, scope.stop)
            )

    def _applied_at(self, hunk: Hunk, match: Match | None) -> Match | None:
        """Where the hunk's result already stands, if that is a better reading than `match`."""
        finder, old, new = self.finder, hunk.old, hunk.new
        keys = solid_keys(new)
        if old == new:
            return None
        if match and (covering := self._covering(hunk, match)):
            return covering
        adds = any(line.mark == ADDED and key(line.text) for line in hunk.lines)
        if not adds and not (hunk.lines[0].mark == KEPT == hunk.lines[-1].mark):
            return None
        if not match:
            return next(iter(finder.find(keys)), None)
        if match == self.numbered(hunk):
            return None
        # Sent twice, a hunk moves on to a twin. Whatever chose the first place still points there.
        hints = [finder.at_end(keys) if hunk.at_end and match.stop < len(finder.rows) else None]
        if hunk.numbers:
            hints += [finder.at_row(new, start - 1) for start in hunk.numbers[::2]]
        if not finder.is_exact(old, match):
            hints += [other for other in finder.find(keys) if finder.is_exact(new, other)]
        if scopes := self._outline.scopes(hunk.anchors):
            inside = [m for m in (match, *finder.find(keys)) if _meets(finder.span(m), scopes)]
            hints += [] if match in inside else inside
        return next(
            (h for h in hints if h and (h.stop <= match.first or h.first >= match.stop)), None
        )

    def _covering(self, hunk: Hunk, match: Match) -> Match | None:
        """The result of a hunk that leaves its old lines findable, if it stands around them."""
        finder, old, new = self.finder, hunk.old, hunk.new
        keys = solid_keys(new)
        grown = len(keys) - (match.stop - match.first)
        if grown == 0 and finder.at(keys, match.first) and finder.is_exact(new, match):
            return match if len(new) > len(old) or not finder.is_exact(old, match) else None
        firsts = range(match.first - grown, match.first + 1) if grown > 0 else ()
        return next(filter(None, (finder.at(keys, first) for first in firsts)), None)

    def _ambiguous(self, matches: list[Match]) -> Misfit:
        spans = [self.finder.span(match) for match in matches[:_MOST_SHOWN]]
        count = f"{len(matches)}{' or more' if len(matches) == MOST_MATCHES else ''}"
        return Misfit(
            f"fits in {count} places. Add context lines until it fits only the one you mean.\n"
            + "\n".join(excerpt(self.finder, *span) for span in spans)
        )

    def place_without_context(self, hunk: Hunk) -> int:
        """The row at which a hunk begins when it quotes no line but blank ones."""
        finder, blanks = self.finder, len(hunk.old)
        if not finder.rows:
            return 0
        row = self._row_without_context(hunk)
        if row is None:
            near = hunk.numbers.old_start if hunk.numbers else 0
            near = min(near, len(finder.lines))
            raise Misfit(
                "has no context, so its place can't be checked. Add the lines above and below it. "
                "To replace the whole file, use `*** Replace File:`. " + excerpt(finder, near, near)
            )
        keys = solid_keys(hunk.new)
        above = finder.at(keys, bisect_left(finder.rows, row) - len(keys))
        if finder.at_row(hunk.new, row) or (above and not hunk.numbers):
            raise Misfit(f"is already applied. Leave it out. {excerpt(finder, row, row + blanks)}")
        return row

    def _row_without_context(self, hunk: Hunk) -> int | None:
        size, blanks = len(self.finder.lines), len(hunk.old)
        if hunk.numbers:
            row = hunk.numbers.old_start - bool(blanks)
            there = self.finder.keys[row : row + blanks] if 0 <= row <= size else None
            # Nothing checks such a number but the other hunks, or its being the file's last line.
            vouched = self._numbers_hold and (self._checked_numbers or row + blanks == size)
            agrees = hunk.numbers.old_count == blanks and there == [""] * blanks
            return row if vouched and agrees else None
        if hunk.at_end:
            return size
        scopes = self._outline.scopes(hunk.anchors)
        return scopes[0].start + 1 if len(scopes) == 1 else None


def _meets(span: tuple[int, int], scopes: list[range]) -> bool:
    return any(span[0] < scope.stop and span[1] > scope.start for scope in scopes)


def _removed(hunk: Hunk, match: Match) -> list[int]:
    marks = [line.mark for line in hunk.lines if line.mark != ADDED and key(line.text)]
    return [match.first + offset for offset, mark in enumerate(marks) if mark == REMOVED]
