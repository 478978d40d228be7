"""Finding what a text repeats of a private file."""

import re
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from operator import itemgetter
from os.path import commonprefix
from typing import TypeVar

from nova_core.masking.environment import looks_random
from nova_core.masking.rows import RowMarks, marks_of
from nova_core.masking.secrets import stands_alone

PRIVATE = "[private]"
_SECONDS = 5
_SHORTEST = 6
_SHORTEST_EXCERPT = 20
_SHORTEST_END = 8
_SHORTEST_START, _LONGEST_START = 30, 4000
_OF_A_SENTENCE = re.compile(r"(?<!\S)[^\W\d_]++[,.]? |[\u3040-\u9fff]{2}")
_WORDS_IF_CUT, _WORDS = 5, 10  # With fewer, it may be a path, a command or a usual message.
_CUT = re.compile(r"""(?m)\.\.\.|\u2026|["')\]]*\r?$""")
_ANCHORS = (slice(_SHORTEST), slice(-_SHORTEST, None))
_WORD = re.compile(r"[^\W_]")
_SETTING = re.compile(
    r"""^[ \t-]*(?:export )?["']?[\w.:/@-]+["']? *[=:] *(?:"([^"\n]+)"|'([^'\n]+)'|["']?(\S.*))"""
    r"""|^([^"'\n=:]+)["']\r?$""",  # the end of a value of several lines
    re.MULTILINE,
)
_CELL_ENDS = (*"\t,;|\"'<>=(){}[]\u2502\u2503\u2551\u2506", "  ")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w.-]+\.[A-Za-z]{2,}")
_MOST_REPEATS = 3
_OF_A_TRACE = re.compile(
    r"""Traceback \(most recent call last\):$|File "[^"]+", line \d+, in [\w<>.]+$"""
    r"|at (?:[\w$.<>/]+ ?\(\S+:\d+\)|\S+:\d+:\d+)$|[\w.]*(?:Error|Exception): "
)
_LONE_WORD = re.compile(r"[\d.:T -]{,19}|[a-z]{,11}|[A-Z]{,11}")
_USUAL_VALUE = re.compile(
    r"(?i)[\d.]{,7}|(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)[:\d/]*|production|development"
    r"|staging|testing|default|(?:en|dis)abled|warning|verbose|console|postgres(?:ql)?|sqlite3?"
)
_NAME = r"[^\W\d_a-z][^\W\d_]++"
_PERSONAL = re.compile(
    rf"[^\s@]++@[^\s@]+\.\w+|\+?\d(?:[ -]?\d){{8,}}|{_NAME}(?:[ _]{_NAME}){{1,3}}"
)
_WITHIN_A_CELL = re.compile(
    rf"\b(?=({_NAME}[ _]{_NAME}|\d(?:[ -]?\d){{8,}}+|[^\W_]{{12,}}+|[\da-f]{{8}}-[\da-f-]{{27}}))"
)
_SHORTENED = re.compile(r"""["']([^"'\n]{,300}?)\.\.\.([^"'\n]{,300})(?=["'\n])""")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_RUN_OF_LINES = re.compile(rf"(?:^.{{,200}}?{re.escape(PRIVATE)}\n){{6,}}", re.MULTILINE)
_BEFORE_A_LINE = re.compile(r"\s*(?:\S+?[:-]\d+[:-]|\S+?:|\d+[\t:]|[-+<>])?\s*")

Each = TypeVar("Each")


class OutOfTime(Exception):
    pass


class Clock:
    """Bounds one search, in the processor's time."""

    def __init__(self) -> None:
        self._end = time.process_time() + _SECONDS
        self._soonest = time.monotonic() + _SECONDS  # the other clock is slow to read

    def timed(self, items: Iterable[Each]) -> Iterator[Each]:
        for item in items:
            if time.monotonic() >= self._soonest and time.process_time() > self._end:
                raise OutOfTime
            yield item


@dataclass
class PrivateText:
    text: str
    is_settings: bool = False
    is_small: bool = True
    """Then it may be kept, and its values are worth listing once for every output."""

    @cached_property
    def values(self) -> set[str]:
        return values_of(self.text, is_settings=self.is_settings) if self.is_small else set()

    @cached_property
    def pieces(self) -> list[str]:
        return [*lines_of(self.text), *self.values]


class Haystack:
    """A text in which many lines are looked for. Most are ruled out without a step in Python."""

    def __init__(self, text: str, *, has_cut_lines: bool = False) -> None:
        self.text, self._has_cut_lines = text, has_cut_lines

    @cached_property
    def _anchors(self) -> set[str]:
        text = self.text
        return {text[at : at + _SHORTEST] for at in range(len(text))}

    @cached_property
    def lines(self) -> set[str]:
        """Each as it is, and without what `grep`, `diff` or `cat -n` put before it."""
        lines = {line.strip() for line in self.text.split("\n")}
        return lines | {_BEFORE_A_LINE.sub("", line, count=1) for line in lines}

    def collect(self, found: set[str], texts: Iterable[PrivateText], clock: Clock) -> None:
        """Add to `found` the lines and values of these texts that stand in this one."""
        for text in clock.timed(texts):
            values = text.values if text.is_small else self._values_of_large(text, clock)
            pieces = text.pieces if text.is_small else [*text.pieces, *values]
            for piece in clock.timed(self._candidates(pieces)):
                if piece not in found and self._has(piece, is_value=piece in values):
                    found.add(piece)
            found.update(self._beginnings(text.pieces, clock) if text.is_small else ())

    def collect_cuttings(self, found: set[str], texts: Iterable[PrivateText], clock: Clock) -> None:
        """The other way round, for a program that may have cut the texts' lines in any way."""
        for text in texts:
            found |= self.lines.intersection(lines_of(text.text)) - {""}
            for part in clock.timed(self._parts - found):
                if len(part) > (5 if part.islower() else 3) and part in text.text:
                    found.add(part)

    def collect_rows(
        self, found: set[str], texts: Iterable[PrivateText], clock: Clock, *, tables: bool
    ) -> None:
        """A row is known by a cell such as an address, and then its other cells are looked for.

        In `tables`, which hold no errors worth reading, a phrase or neighbouring cells will do.
        """
        marks = self._table_marks if tables else self._marks
        for text in clock.timed(texts if marks.lines else ()):
            if hits := [*marks.within(text.text, clock.timed)]:
                Haystack("\n".join({row for _, row in hits})).collect_cuttings(found, [text], clock)
                found.update(mark if mark in row else row for mark, row in hits)

    def collect_excerpts(self, found: set[str], texts: Iterable[PrivateText], clock: Clock) -> None:
        """Add what is too long to be part of these texts by chance."""
        texts = [*texts] if self._excerpts else []
        whole = "\n".join(text.text for text in texts)
        likely: Iterable[str] = self._excerpts
        if not all(text.is_small for text in texts):
            likely = (mark for mark, _ in self._excerpt_marks.within(whole, clock.timed))
        found.update(x for x in clock.timed(likely) if x not in found and x in whole)

    def _beginnings(self, pieces: list[str], clock: Clock) -> Iterator[str]:
        """Of long lines that a program has cut, as for a preview."""
        long = [piece for piece in pieces if len(piece) > _SHORTEST_START]
        starts = set(self._candidates({piece[:_SHORTEST_START] for piece in long}))
        long = sorted(x for x in long if x[:_SHORTEST_START] in starts and not _OF_A_TRACE.match(x))
        for start in clock.timed(starts if long else ()):
            at = -1
            while (at := self.text.find(start, at + 1)) >= 0:
                place = bisect_left(long, printed := self.text[at : at + _LONGEST_START])
                nearest = long[max(place - 1, 0) : place + 1]
                shared = max((commonprefix([printed, x]) for x in nearest), key=len)  # noqa: RUF071
                least = _WORDS_IF_CUT if _CUT.match(self.text, at + len(shared)) else _WORDS
                if len(_OF_A_SENTENCE.findall(shared)) >= least:
                    yield shared.rstrip()

    def _values_of_large(self, text: PrivateText, clock: Clock) -> set[str]:
        """Those that may stand here. Among so many, any lone word would be one."""
        values = set[str]()
        if any(self._marks_anywhere.within(text.text, clock.timed)):
            values = values_of("\n".join(self._candidates(_cells_of(text.text))), is_settings=False)
        lines = text.text.split("\n") if text.is_settings else ()
        likely = (x for x in lines if x.rstrip("\r\"', ")[-_SHORTEST:] in self._anchors or "#" in x)
        values |= values_of("\n".join(likely), is_settings=True)
        return {x for x in values if not _LONE_WORD.fullmatch(x) or _is_telling(x)}

    @cached_property
    def _excerpts(self) -> set[str]:
        """The ends of a value whose middle is left out, as by pytest, and lines as of `grep -o`."""
        ends = (end for match in _SHORTENED.finditer(self.text) for end in match.groups())
        parts = {part.strip() for end in ends for part in re.split(r"\\[nr]", end)}
        excerpts = {part for part in parts if len(part) >= _SHORTEST_END}
        excerpts |= {x for x in self.lines if self._has_cut_lines and len(x) >= _SHORTEST_EXCERPT}
        return set(filter(_WORD.search, excerpts))

    @cached_property
    def _excerpt_marks(self) -> RowMarks:
        return RowMarks({"": self._excerpts})

    @cached_property
    def _telling(self) -> set[str]:
        return values_of(self.text, is_settings=False)

    @cached_property
    def _marks(self) -> RowMarks:
        return RowMarks({x: values_of(x, is_settings=False) for x in self.lines})

    @cached_property
    def _marks_anywhere(self) -> RowMarks:
        return RowMarks({"": _telling_parts(self.text)})

    @cached_property
    def _table_marks(self) -> RowMarks:
        return RowMarks({x: _telling_parts(x) | marks_of(_cells_of(x)) for x in self.lines})

    @cached_property
    def _parts(self) -> set[str]:
        cells = set(_cells_of(self.text))
        return self.lines | {x for x in cells if not _LONE_WORD.fullmatch(x)} | self._telling

    def _candidates(self, pieces: Iterable[str]) -> Iterator[str]:
        """The pieces that may stand in the text. `_has` gives the proof, which costs more."""
        left = list(pieces)
        for anchor in _ANCHORS:
            left = list(
                compress(left, map(self._anchors.__contains__, map(itemgetter(anchor), left)))
            )
        for piece in set(left):
            steps = range(_SHORTEST, len(piece) - _SHORTEST, _SHORTEST)
            if all(piece[at : at + _SHORTEST] in self._anchors for at in steps):
                yield piece

    def _has(self, piece: str, *, is_value: bool) -> bool:
        if len(piece) < _SHORTEST or not _WORD.search(piece):
            return False
        # Within a longer line, a lone word or number may be there by chance.
        is_telling = is_value or not _LONE_WORD.fullmatch(piece)
        return piece in self.lines or (is_telling and piece in self.text)


def _cells_of(text: str) -> list[str]:
    for end in _CELL_ENDS:  # far quicker than a pattern
        text = text.replace(end, "\n")
    return list(filter(None, lines_of(text)))


def lines_of(text: str) -> list[str]:
    return list(map(str.strip, text.split("\n")))


def values_of(text: str, *, is_settings: bool) -> set[str]:
    """The parts of lines that a program may print alone, and that tell something by themselves."""
    cells = set(_cells_of(text))
    values = set(filter(_is_telling, cells))
    values.update(_ADDRESS.findall(" ".join(cell for cell in cells if "@" in cell)))
    settings = map("".join, _SETTING.findall(text)) if is_settings else ()
    plain = Counter(setting.partition(" #")[0].rstrip(" \r,") for setting in settings)
    for value, count in plain.items():
        is_category = count > _MOST_REPEATS and _LONE_WORD.fullmatch(value)  # as "failed"
        values.add("" if is_category or _USUAL_VALUE.fullmatch(value) else value)
    return {value for value in values if len(value) >= _SHORTEST}


def _telling_parts(text: str) -> set[str]:
    """Its values, and those that a program has put into a sentence."""
    within = filter(_is_telling, set(_WITHIN_A_CELL.findall(text)))
    return values_of(text, is_settings=False).union(x for x in within if len(x) >= _SHORTEST)


def _is_telling(cell: str) -> bool:
    is_personal = _PERSONAL.fullmatch(cell) and not _DATE.match(cell)
    return bool(is_personal or (len(cell) >= 12 and " " not in cell and looks_random(cell)))


def less_traces(pieces: Iterable[str]) -> set[str]:
    """A log has the frames and the kinds of error that a program prints anew. They hold no data."""
    left = (x[trace.end() :] if (trace := _OF_A_TRACE.match(x)) else x for x in pieces)
    return set(filter(None, left))


def without(text: str, pieces: Iterable[str]) -> str:
    """The text with a mark for each piece. A short one counts only as a whole line."""
    whole, by_start = set(pieces), dict[str, list[str]]()
    for piece in sorted(whole, key=len, reverse=True):
        if len(piece) >= _SHORTEST:
            by_start.setdefault(piece[:_SHORTEST], []).append(piece)
    lengths = {start: sorted(set(map(len, same)), reverse=True) for start, same in by_start.items()}
    return "\n".join(_line_without(line, whole, lengths) for line in text.split("\n"))


def _line_without(line: str, pieces: set[str], lengths: dict[str, list[int]]) -> str:
    for start in (0, ((prefix := _BEFORE_A_LINE.match(line)) and prefix.end()) or 0):
        if line[start:].strip() in pieces:
            return line[:start] + PRIVATE
    kept, done = [], 0
    for at in range(len(line)):
        for length in lengths.get(line[at : at + _SHORTEST], ()) if at >= done else ():
            end = at + length
            if end <= len(line) and line[at:end] in pieces and stands_alone(line, at, end):
                kept += [line[done:at], PRIVATE]
                done = end
                break
    return "".join(kept) + line[done:]


def folded(text: str) -> str:
    """A long run of lines that end in the mark would waste a message."""

    def shortened(run: re.Match[str]) -> str:
        first, *others = run[0].splitlines()
        bare = all(_BEFORE_A_LINE.sub("", line, count=1) == PRIVATE for line in others)
        same = len({re.sub(r"\d+", "", line) for line in others}) == 1
        return f"{first}\n[and {len(others):,} more private lines]\n" if bare and same else run[0]

    return _RUN_OF_LINES.sub(shortened, text)
