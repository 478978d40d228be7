"""Finding what a text repeats of a private file. No I/O."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import compress
from operator import itemgetter

from nova_core.masking.environment import looks_random
from nova_core.masking.secrets import stands_alone

PRIVATE = "[private]"
_SHORTEST = 6
_ANCHORS = (slice(_SHORTEST), slice(-_SHORTEST, None))
_WORD = re.compile(r"[^\W_]")
_SETTING = re.compile(
    r"""^[ \t-]*(?:export )?["']?[\w.:/@-]+["']? *[=:] *(?:"([^"\n]+)"|'([^'\n]+)'|(\S.*))""",
    re.MULTILINE,
)
_CELL = re.compile(r"""[^\s,;|"'<>=(){}\[\]](?:[^\t\n,;|"'<>=(){}\[\]]*+)""")
_LONE_WORD = re.compile(r"[\d.:T -]{,19}|[a-z]{,11}|[A-Z]{,11}")
_USUAL_VALUE = re.compile(
    r"(?i)[\d.]{,7}|(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)[:\d/]*|production|development"
    r"|staging|testing|default|(?:en|dis)abled|warning|verbose|console|postgres(?:ql)?|sqlite3?"
)
_PERSONAL = re.compile(r"[^\s@]+@[^\s@]+\.\w+|\+?\d(?:[ -]?\d){8,}|(?:[^\W\da-z][^\W\d]+ ?){2,4}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_RUN_OF_LINES = re.compile(rf"(?:^.{{,200}}?{re.escape(PRIVATE)}\n){{6,}}", re.MULTILINE)
_BEFORE_A_LINE = re.compile(r"\s*(?:\S+?[:-]\d+[:-]|\S+?:|\d+[\t:]|[-+<>])?\s*")


class Haystack:
    """A text in which many lines are looked for. Most are ruled out without a step in Python."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _anchors(self) -> set[str]:
        text = self.text
        return {text[at : at + _SHORTEST] for at in range(len(text))}

    @cached_property
    def lines(self) -> set[str]:
        """Each as it is, and without what `grep`, `diff` or `cat -n` put before it."""
        lines = {line.strip() for line in self.text.split("\n")}
        return lines | {_BEFORE_A_LINE.sub("", line, count=1) for line in lines}

    def holding(self, pieces: Iterable[str]) -> Iterator[str]:
        """The pieces that may stand in the text. `has` gives the proof, which costs more."""
        left = list(pieces)
        for anchor in _ANCHORS:
            left = list(
                compress(left, map(self._anchors.__contains__, map(itemgetter(anchor), left)))
            )
        for piece in set(left):
            steps = range(_SHORTEST, len(piece) - _SHORTEST, _SHORTEST)
            if all(piece[at : at + _SHORTEST] in self._anchors for at in steps):
                yield piece

    def has(self, piece: str, *, is_value: bool) -> bool:
        if len(piece) < _SHORTEST or not _WORD.search(piece):
            return False
        # Within a longer line, a lone word or number may be there by chance.
        is_telling = is_value or not _LONE_WORD.fullmatch(piece)
        return piece in self.lines or (is_telling and piece in self.text)


def lines_of(text: str) -> list[str]:
    return list(map(str.strip, text.split("\n")))


def values_of(text: str, *, is_settings: bool) -> set[str]:
    """The parts of lines that a program may print alone, and that tell something by themselves."""
    cells = {cell.rstrip() for cell in set(_CELL.findall(text))}
    values = {
        cell
        for cell in cells
        if (_PERSONAL.fullmatch(cell) and not _DATE.match(cell) and not cell.isalpha())
        or (len(cell) >= 12 and " " not in cell and looks_random(cell))
    }
    for setting in _SETTING.finditer(text) if is_settings else ():
        value = setting[setting.lastindex or 0].partition(" #")[0].rstrip(" \r,")
        values.add("" if _USUAL_VALUE.fullmatch(value) else value)
    return {value for value in values if len(value) >= _SHORTEST}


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
            is_there = end <= len(line) and line[at:end] in pieces
            if is_there and (length > 2 * _SHORTEST or stands_alone(line, at, end)):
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
