"""The markers of a merge conflict, which a patch takes out together or leaves together."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from nova_core.patching.place.hunk_errors import HunkError, quote_lines

_MARKER = re.compile(r"(<{7,}|\|{7,}|>{7,})(?: .*)?|(={7,})\s*")


def _markers(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    for row, line in enumerate(lines):
        if line[:1] in "<|=>" and (match := _MARKER.fullmatch(line)):
            yield row, match[1] or match[2]


def _conflicts(lines: Sequence[str]) -> list[list[int]]:
    """The rows of each whole conflict's three or four markers."""
    found, rows, signs, width = [], list[int](), "", 0
    for row, marker in _markers(lines):
        if marker[0] == "<":
            rows, signs, width = [], "", len(marker)
        if len(marker) == width:
            rows, signs = [*rows, row], signs + marker[0]
            if marker[0] == ">":
                found += [rows] if re.fullmatch(r"<=*\|?=+>", signs) else []
                width = 0
    return found


def resolutions(lines: Sequence[str]) -> list[Sequence[str]]:
    """The file, and what it would be with our side of each conflict, with theirs, or with none."""
    if not (conflicts := _conflicts(lines)):
        return [lines]
    cuts = (
        [(rows[0], rows[0]) for rows in conflicts] + [(rows[1], rows[-1]) for rows in conflicts],
        [(rows[0], rows[-2]) for rows in conflicts] + [(rows[-1], rows[-1]) for rows in conflicts],
        [(rows[0], rows[-1]) for rows in conflicts],
    )
    gone = ({row for first, last in each for row in range(first, last + 1)} for each in cuts)
    return [lines, *([x for row, x in enumerate(lines) if row not in rows] for rows in gone)]


def check_conflicts(old: Sequence[str], new: Sequence[str]) -> None:
    """Refuse a change that leaves a marker without its partners."""
    if not (conflicts := _conflicts(old)):
        return
    own = {old[row].rstrip() for rows in conflicts for row in rows}
    left = [line for line in _strays(new) - _strays(old) if line in own]
    # Halves of two conflicts look like a whole one, around the lines that lay between them.
    if len(still := _conflicts(new)) < len(conflicts):
        outside = {*old} - {x for rows in conflicts for x in old[rows[0] : rows[-1] + 1]}
        merged = (
            rows for rows in still if any(map(str.strip, outside & {*new[rows[0] : rows[-1]]}))
        )
        left += [new[row] for rows in merged for row in rows]
    if left:
        raise HunkError(
            "would keep half of a merge conflict. Remove all of its markers, or none.",
            f"Left over:{quote_lines(left)}",
        )


def _strays(lines: Sequence[str]) -> Counter[str]:
    whole = {row for rows in _conflicts(lines) for row in rows}
    return Counter(lines[row].rstrip() for row, _ in _markers(lines) if row not in whole)
