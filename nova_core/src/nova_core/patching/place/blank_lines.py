"""Making a located hunk's blank lines agree with the file's, so that they pair up row by row."""

from collections.abc import Iterator, Sequence

from nova_core.patching.document import Splice
from nova_core.patching.edits import ADDED, KEPT, REMOVED, UNMARKED, Line
from nova_core.patching.place.hunk_errors import HunkError, Settle, excerpt
from nova_core.patching.place.indexed_file import IndexedFile, Match


def align_blank_lines(
    file: IndexedFile, lines: Sequence[Line], match: Match, settle: Settle
) -> tuple[int, list[Line]]:
    """The hunk's first row, and its lines with the blank ones made to agree with the file's."""
    # A gap holds the blank and added lines between two lines that matched the file.
    gaps: list[list[Line]] = [[]]
    nonblank = []
    for line in lines:
        if line.mark != ADDED and line.key:
            nonblank.append(line)
            gaps.append([])
        else:
            gaps[-1].append(line)
    rows = [
        file.rows[match.first - 1] if match.first else -1,
        *file.rows[match.first : match.stop],
        file.rows[match.stop] if match.stop < len(file.rows) else len(file.lines),
    ]
    aligned = _trimmed(gaps[0][::-1], rows[1] - rows[0] - 1)[::-1]
    start = rows[1] - _blanks(aligned)
    for index, line in enumerate(nonblank, 1):
        room = rows[index + 1] - rows[index] - 1
        gap = _trimmed(gaps[index], room)
        if index < len(nonblank) and _blanks(gap) < room:
            ways = _padded(gap, room, line, nonblank[index])
            unclear = HunkError(
                "leaves out a blank line just where it adds lines, so they could go above it "
                "or below.",
                excerpt(file, rows[index], rows[index + 1] + 1),
                tuple(ways),
            )
            gap = list(ways.values())[settle(unclear) if len(ways) > 1 else 0]
        aligned += [line, *gap]
    return start, aligned


def _blanks(gap: Sequence[Line]) -> int:
    return sum(line.mark != ADDED for line in gap)


def _trimmed(gap: list[Line], room: int) -> list[Line]:
    """The gap with at most `room` old blank lines, which is how many the file has there."""
    excess = _blanks(gap) - room
    if excess <= 0:
        return gap
    added = [index for index, line in enumerate(gap) if line.mark == ADDED]

    def amid_added(index: int) -> bool:
        return bool(added) and added[0] < index < added[-1] and gap[index].mark != REMOVED

    order = {UNMARKED: 0, KEPT: 1, REMOVED: 2}
    blanks = [index for index, line in enumerate(gap) if line.mark != ADDED]
    blanks.sort(key=lambda index: (not amid_added(index), order[gap[index].mark], -index))
    surplus = set(blanks[:excess])
    # A surplus blank line between added lines is an added line that lost its plus sign.
    return [
        Line(ADDED, "") if index in surplus else line
        for index, line in enumerate(gap)
        if index not in surplus or amid_added(index)
    ]


def _padded(gap: list[Line], room: int, above: Line, below: Line) -> dict[str, list[Line]]:
    """Each way to put back the blank lines that the hunk left out, by its words."""
    missing = [Line(KEPT, "")] * (room - _blanks(gap))
    before, after = {"Below it": missing + gap}, {"Above it": gap + missing}
    added = [index for index, line in enumerate(gap) if line.mark == ADDED and line.key]
    kept = next((i for i, line in enumerate(gap) if line.mark in (KEPT, UNMARKED)), None)
    if kept is not None:
        beside = {"Around it": gap[:kept] + missing + gap[kept:]}
        # A blank line among added ones may be new itself, and then marks no place.
        return beside | after | before if added and added[0] < kept < added[-1] else beside
    if above.mark == REMOVED or not added:
        return after
    return before if below.mark == REMOVED else after | before


def splices(start: int, lines: Sequence[Line]) -> Iterator[Splice]:
    """Each run of removed and added lines, for aligned lines that begin at row `start`."""
    end = start
    added: list[str] = []
    for line in (*lines, Line(KEPT, "")):
        if line.mark == ADDED:
            added.append(line.text)
        elif line.mark == REMOVED:
            end += 1
        else:
            if added or end > start:
                yield Splice(start, end, tuple(added))
            start = end = end + 1
            added = []
