"""One file's edit beside that file, with what comparing the two has shown."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from nova_core.patching.edits import ADDED, UNMARKED, FileEdit, Line, match_key
from nova_core.patching.place.hunk_errors import HunkError, Settle, quote_lines


@dataclass(eq=False)
class CheckedEdit:
    edit: FileEdit
    load: Callable[[FileEdit], list[str]]
    """Gives the file's lines. Most patches show no damage, and then it is not called."""
    settler: Callable[[FileEdit], Settle]
    notes: list[str] = field(default_factory=list)
    error: HunkError | None = None

    @cached_property
    def file_lines(self) -> list[str]:
        return self.load(self.edit)

    @cached_property
    def file_text(self) -> str:
        return "\n".join(self.file_lines)

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(map(match_key, self.file_lines))

    def in_file(self, text: str) -> bool:
        return match_key(text) in self._known

    @property
    def lines(self) -> list[Line]:
        return [line for hunk in self.edit.hunks for line in hunk.lines]

    def holds(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search("\n".join([line.text for line in self.lines])))

    @cached_property
    def _is_bare(self) -> bool:
        return self.edit.is_whole and all(line.mark != ADDED for line in self.lines)

    def is_added(self, line: Line) -> bool:
        return line.mark == ADDED or self._is_bare

    @property
    def added(self) -> list[str]:
        return [line.text for line in self.lines if self.is_added(line)]

    @property
    def quoted(self) -> list[str]:
        """The lines that should be in the file. Unmarked ones may also be prose."""
        return [line.text for line in self.lines if not self.is_added(line)]

    @property
    def marked(self) -> list[str]:
        return [x.text for x in self.lines if x.mark != UNMARKED or self.is_added(x)]

    def rewrite(self, change: Callable[[str], str], *, added: bool) -> None:
        """Change the added lines, or else those quoted lines that the file lacks."""
        for hunk in self.edit.hunks:
            for lines in (hunk.lines, *hunk.other_readings):
                for index, line in enumerate(lines):
                    if self.is_added(line) == added and (added or not self.in_file(line.text)):
                        lines[index] = Line(line.mark, change(line.text))

    def refuse(self, reason: str, line: str) -> None:
        self.error = self.error or HunkError(reason, quote_lines([line]))

    def is_chats(self, reason: str, line: str) -> bool:
        """Whether the person says that a mark came from the chat. Until they say, it is refused."""
        readings = ("It is meant, and stays", "It came from the chat, and is undone")
        error = HunkError(reason, quote_lines([line]), readings)
        try:
            return self.settler(self.edit)(error) == 1
        except HunkError:
            self.error = self.error or error
            return False
