"""What a reply asks for, in one shape whatever format it came in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from nova_core.patching.line_diff import differences

KEPT, REMOVED, ADDED = " ", "-", "+"
UNMARKED = "?"
"""A line with no mark: context that lost its leading space, or prose. The file decides which."""

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b"))


def match_key(text: str) -> str:
    """What must be equal for two lines to match: everything but whitespace."""
    return "".join((text if text.isascii() else text.translate(_INVISIBLE)).split())


class Line(NamedTuple):
    mark: str
    text: str

    @property
    def key(self) -> str:
        return match_key(self.text)

    @property
    def as_written(self) -> str:
        return self.text if self.mark == UNMARKED else self.mark + self.text


class HeaderNumbers(NamedTuple):
    """The numbers in a hunk's `@@` line, which may be wrong. Lines count from 1."""

    old_start: int
    old_count: int
    new_start: int
    new_count: int


@dataclass
class Hunk:
    lines: list[Line]
    numbers: HeaderNumbers | None = None
    headings: tuple[str, ...] = ()
    """The text after `@@`: lines that should be above the hunk in the file, outermost first."""
    at_end: bool = False
    """The patch says that the hunk is at the end of the file."""
    final_newline: bool | None = None
    """Set when the hunk adds or takes away the file's last line end."""
    enclosed: bool = True
    """A fence or a closing marker shows where the hunk stops."""
    ends_reply: bool = False
    """The reply stops inside this hunk, so the hunk may be cut off."""
    ends_mid_line: bool = False
    counts_hold: bool = False
    """Set on the last hunk if nothing encloses it, and no other hunk has a wrong count."""
    crlf: bool = False
    """Its lines end in CRLF and its header doesn't, so the file is meant to have CRLF."""
    other_readings: list[list[Line]] = field(default_factory=list)
    """For a SEARCH block with several `=======` lines: the lines if a later one is the divider."""
    ordinal: int = 0
    row: int = 0
    """Where in the reply it begins."""
    end_row: int = 0
    copies: int = 1
    """How often the reply gives it, with nothing to tell the copies apart."""

    @property
    def old(self) -> list[str]:
        return [line.text for line in self.lines if line.mark != ADDED]

    @property
    def new(self) -> list[str]:
        return [line.text for line in self.lines if line.mark != REMOVED]

    @property
    def marked(self) -> tuple[Line, ...]:
        """What identical hunks have in common, however many blank lines follow each."""
        return tuple(line for line in self.lines if line.text or line.mark in (ADDED, REMOVED))

    @property
    def counted_length(self) -> int | None:
        """After how many lines the header's counts are met exactly."""
        if not self.numbers:
            return None
        old, new = self.numbers.old_count, self.numbers.new_count
        for index, line in enumerate(self.lines, 1):
            old, new = old - (line.mark != ADDED), new - (line.mark != REMOVED)
            if old == new == 0:
                return index
        return None

    @property
    def has_changes(self) -> bool:
        return self.old != self.new or self.final_newline is not None


class Action(Enum):
    UPDATE = auto()
    CREATE = auto()
    DELETE = auto()
    REPLACE = auto()
    RENAME = auto()
    COPY = auto()
    SHOW = auto()
    """A plain code block under a file's name: all of the file, a part of it, or an example."""


class Naming(Enum):
    """How a reply names a file."""

    HEADER = auto()
    LABEL = auto()
    """Alone above the code, or in its fence or first comment."""
    MENTION = auto()
    """In a sentence above the code."""


@dataclass
class FileEdit:
    """Names are as the reply wrote them. `old_name` is set when a header gives two."""

    name: str
    action: Action = Action.UPDATE
    old_name: str | None = None
    hunks: list[Hunk] = field(default_factory=list)
    executable: bool | None = None
    prefixed: bool = False
    """The names come from a header where `a/` and `b/` are customary."""
    naming: Naming = Naming.HEADER
    rows: range = range(0)
    """The reply's rows that hold its header, or its plain code block."""
    name_comment: tuple[int, str] | None = None
    """For a plain block: the comment that names the file, and its index among the lines."""

    @property
    def is_whole(self) -> bool:
        return self.action in (Action.CREATE, Action.REPLACE, Action.SHOW)


def lines_between(old: Sequence[str], new: Sequence[str]) -> list[Line]:
    """The hunk lines that turn `old` into `new`."""
    lines: list[Line] = []
    done = 0
    for start, end, new_start, new_end in differences(old, new):
        lines += [Line(KEPT, text) for text in old[done:start]]
        lines += [Line(REMOVED, text) for text in old[start:end]]
        lines += [Line(ADDED, text) for text in new[new_start:new_end]]
        done = end
    return lines + [Line(KEPT, text) for text in old[done:]]
