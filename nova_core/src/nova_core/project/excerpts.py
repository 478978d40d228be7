"""The parts of a long line that are worth sending for a search."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any

WIDTH = 300
_MATCHES_TRIED = 50
_WORD = 30  # a cut moves this far to keep a word whole, which is enough for a secret's placeholder


def excerpt(line: str, expressions: Sequence[Any], most: int) -> str:
    """The text around up to `most` matches, or else the line's start.

    Mask the line first: no detector would know a secret that is cut in half.
    """
    windows: list[tuple[int, int]] = []
    more = False
    for start, end in _matches(line, expressions):
        if any(first <= start and end <= last for first, last in windows):
            continue
        if more := len(windows) == most:
            break
        windows.append(_window(line, start, end))
    text, shown = "", 0
    for first, last in sorted(windows) or [_window(line, 0, 0)]:
        if first > shown:
            text += " [cut] " if text else "[cut] "
        text += line[max(first, shown) : last]
        shown = max(shown, last)
    return text + " [cut]" * (shown < len(line)) + " [more matches in this line]" * more


def _matches(line: str, expressions: Sequence[Any]) -> Iterator[tuple[int, int]]:
    """Where the expressions match, in turns. A long match counts as its two ends."""
    data = line.encode(errors="replace")
    found = [islice(expression.finditer(data), _MATCHES_TRIED) for expression in expressions]
    for match in (match for turn in zip_longest(*found) for match in turn if match):
        start, end = (len(data[:at].decode(errors="ignore")) for at in match.span())
        yield from [(start, end)] if end - start <= WIDTH else [(start, start), (end, end)]


def _window(line: str, start: int, end: int) -> tuple[int, int]:
    first = max(0, min((start + end - WIDTH) // 2, len(line) - WIDTH))
    last = first + WIDTH
    before, after = line[max(0, first - _WORD) : first], line[last : last + _WORD]
    return first - _word_length(before[::-1]), last + _word_length(after)


def _word_length(text: str) -> int:
    return len(re.split(r"\W", text)[0])
