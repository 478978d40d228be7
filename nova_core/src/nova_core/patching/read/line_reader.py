"""The position in a reply's lines, and all that was read so far."""

from dataclasses import dataclass, field

from nova_core.errors import Problem
from nova_core.patching.choices import NO_CHOICES, Choices
from nova_core.patching.edits import FileEdit

CUT_OFF = "The reply is cut off: {}. Send the whole patch again, in smaller parts if it is long."


@dataclass
class Reading:
    """What a reply holds. Each of its lines is in an edit, in the prose or behind a problem."""

    edits: list[FileEdit] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    prose: dict[int, str] = field(default_factory=dict)
    """The lines that are not part of a patch, by row."""
    code_rows: set[int] = field(default_factory=set)
    """The rows of `prose` that are in code blocks."""
    cited: bool = False
    """A citation marker stands where it can't be content."""
    from_json: bool = False
    choices: Choices = NO_CHOICES


@dataclass
class LineReader:
    lines: list[str]
    ends_mid_line: bool
    crlf_rows: frozenset[int]
    found: Reading
    at: int = 0
    fence: str = ""
    """The backticks that opened the fence we are in."""
    cut_off: bool = False

    def report(self, reason: str, quoted: list[str] | None = None) -> None:
        excerpt = "" if quoted is None else "\n" + "\n".join(quoted[:3])
        self.found.problems.append(Problem(reason, excerpt))

    def report_cut_off(self, sign: str) -> None:
        self.cut_off = True
        self.report(CUT_OFF.format(sign))

    @property
    def done(self) -> bool:
        return self.at >= len(self.lines)

    def peek(self, ahead: int = 0) -> str:
        index = self.at + ahead
        return self.lines[index] if index < len(self.lines) else ""

    def take(self) -> str:
        self.at += 1
        return self.lines[self.at - 1]

    def text_offset(self, ahead: int = 0) -> int:
        """The offset of the first line that isn't empty, looking from the offset `ahead` on."""
        while self.at + ahead < len(self.lines) and not self.peek(ahead):
            ahead += 1
        return ahead

    def at_closing_fence(self) -> bool:
        line = self.peek().rstrip()
        if not self.fence or len(line) < 3 or line.strip(self.fence[0]):
            return False
        if len(line) >= len(self.fence):
            return True
        # A fence that is too short still closes, unless another fence or more diff lines follow.
        rest = (self.lines[index] for index in range(self.at + 1, len(self.lines)))
        return not any(later.startswith((line, "+", "-", "@@")) for later in rest)
