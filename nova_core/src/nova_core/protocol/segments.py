"""Cutting text into segments that a message can hold."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

MAX_LINES = 300
MAX_BYTES = 12 * 1024
_RANGE = re.compile(r"(?P<path>.+?)[:#]L?(?P<first>\d{1,9})(?P<dash>[-–:]L?(?P<last>\d{1,9})?)?")  # noqa: RUF001
_AROUND_ONE_LINE = 40
SMALL_GAP = 3
"""So many lines between two ranges cost less than a second heading."""


@dataclass(frozen=True)
class Segment:
    """`text[start:end]`, which lies on lines `first` to `last`, counted from 1."""

    start: int
    end: int
    first: int
    last: int
    partial: bool = False
    """It is a piece of one line that is too long for a segment."""


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Only LF ends one, as for Git and editors."""
    *lines, tail = text.split("\n")
    return [line + "\n" for line in lines] + ([tail] if tail else [])


def split_range(request: str) -> tuple[str, int, int | None]:
    """Read `path`, `path:120-180`, `path:120-` or `path:120`, which means the lines around it."""
    if not (match := _RANGE.fullmatch(request)):
        return request, 1, None
    first = max(int(match["first"]), 1)
    if not match["dash"]:
        return match["path"], max(first - _AROUND_ONE_LINE, 1), first + _AROUND_ONE_LINE
    if not match["last"]:
        return match["path"], first, None
    first, last = sorted((first, max(int(match["last"]), 1)))
    return match["path"], first, last


def names_by_file(requests: Iterable[str]) -> list[list[str]]:
    """What is asked of each file, in the order of first mention. Ranges that nearly meet join."""
    files: dict[str, dict[str, tuple[int, int | None]]] = {}
    for name in requests:
        path, first, last = split_range(name)
        files.setdefault(path, {})[name] = first, last
    grouped = []
    for path, asked in files.items():
        spans = joined_ranges(((a, b) for a, b in asked.values() if b), SMALL_GAP)
        names = [f"{path}:{first}-{last}" for first, last in spans]
        names += [name for name, (_, last) in asked.items() if not last]
        grouped.append(names if len(names) < len(asked) else list(asked))
    return grouped


def cut(
    text: str, first: int = 1, last: int | None = None, size: int = MAX_BYTES, most: int = MAX_LINES
) -> list[Segment]:
    """Cut lines `first` to `last` into segments of at most `size` bytes and `most` lines."""
    lines = text.split("\n")
    position, stop = (
        sum(map(len, part)) + len(part) for part in (lines[: first - 1], lines[:last])
    )
    segments: list[Segment] = []
    used = 0
    for number, line in enumerate(split_lines(text[position:stop]), first):
        weight, end = len(line.encode(errors="replace")), position + len(line)
        open_ = segments[-1] if segments and not segments[-1].partial else None
        if weight > size:
            segments += _pieces(line, position, number, size)
        elif open_ and used + weight <= size and number - open_.first < most:
            segments[-1] = Segment(open_.start, end, open_.first, number)
            used += weight
        else:
            segments.append(Segment(position, end, number, number))
            used = weight
        position = end
    return segments


def _pieces(line: str, position: int, number: int, size: int) -> Iterator[Segment]:
    done = 0
    while done < len(line):
        piece = line[done : done + size].encode(errors="replace")[:size].decode(errors="ignore")
        yield Segment(position + done, position + done + len(piece), number, number, partial=True)
        done += len(piece)


def missing_ranges(first: int, last: int, known: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The parts of lines `first` to `last` that no known range covers."""
    gaps = []
    for start, end in sorted(known):
        if first < start and first <= last:
            gaps.append((first, min(start - 1, last)))
        first = max(first, end + 1)
    return [*gaps, (first, last)] if first <= last else gaps


def joined_ranges(ranges: Iterable[tuple[int, int]], gap: int = 0) -> list[tuple[int, int]]:
    """The ranges in order. Those with at most `gap` lines between them become one."""
    joined: list[tuple[int, int]] = []
    for first, last in sorted(ranges):
        if joined and first <= joined[-1][1] + gap + 1:
            joined[-1] = (joined[-1][0], max(joined[-1][1], last))
        else:
            joined.append((first, last))
    return joined
