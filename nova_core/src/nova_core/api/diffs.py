"""The lines that a patch adds and removes, read without the files that it changes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from nova_core.errors import NovaError
from nova_core.patching.edits import ADDED, KEPT, REMOVED, UNMARKED, Action, FileEdit
from nova_core.patching.read.reply import read_reply

Status = Literal["modified", "added", "deleted"]

_STATUSES: dict[Action, Status] = {Action.CREATE: "added", Action.DELETE: "deleted"}
_HUNK_START = re.compile(r"<{3,9} ?SEARCH|@@ -\d")
_HUNK_COUNTS = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
# The reader would leave out a binary file, a link or a submodule, since Nova can't apply them.
_UNPATCHABLE = re.compile(r"^(?:GIT binary patch|Binary files? .* differs?)|\b1[26]0000(?=\r?$)")
# It would also take the end of `name (copy)` for a time stamp, unless the name is quoted.
_SPACED_NAME = re.compile(r'(---|\+\+\+) ([^"]*)\t\r?')
_ESCAPE = "\0"  # put after a line's mark, so that the line no longer looks like a header


class DiffLine(NamedTuple):
    """One line of a hunk."""

    mark: str
    """`+`, `-`, or a space for context."""
    number: int
    """In the old file for a removed line, else in the new one. A guess if the patch has none."""
    text: str


@dataclass
class FileDiff:
    """What a patch does to one file."""

    path: str
    status: Status
    old_path: str | None
    """Set when the file is renamed."""
    hunks: list[list[DiffLine]] = field(default_factory=list)

    def lines(self, marks: str) -> list[DiffLine]:
        """The lines that have one of these marks."""
        return [line for hunk in self.hunks for line in hunk if line.mark in marks]


def read_patch(text: str) -> list[FileDiff]:
    """What a patch or a chat reply says it changes, whether or not Nova could apply it.

    Paths are as written, and unchecked. Raises `NovaError` rather than leave a hunk out.
    """
    rows = list(_prepared(text))
    reading = read_reply("\n".join(rows))
    edits, problems = reading.edits, reading.problems
    # In a JSON string, or indented, no hunk starts at the start of a line.
    begun = sum(bool(_HUNK_START.match(row)) for row in rows) or len(_HUNK_START.findall(text))
    if edits and problems and begun > sum(len(edit.hunks) for edit in edits):
        raise NovaError("A hunk of the patch is cut off, is damaged or names no file. Mend it.")
    files: dict[str, FileDiff] = {}
    for edit in edits:
        in_header = edit.prefixed or edit.old_name == edit.name
        path = re.sub("^[ab]/", "", _posix(edit.name)) if in_header else _posix(edit.name)
        old_path = _posix(edit.old_name or "") if edit.action is Action.RENAME else None
        status = _STATUSES.get(edit.action, "modified")
        files.setdefault(path, FileDiff(path, status, old_path)).hunks += _numbered(edit)
    return list(files.values())


def _prepared(text: str) -> Iterator[str]:
    """The text's lines, adjusted where the reader of chat replies would misread Git's output.

    That reader distrusts a hunk's counts, as models get them wrong. In Git's diffs they are right,
    and show that `--- x` above `+++ y` is a removed `-- x` and an added `++ y`, not a new file.
    """
    by_git, lines_left = False, 0
    for row in text.split("\n"):
        if row.startswith("diff --git "):
            by_git, lines_left = True, 0
        elif counts := _HUNK_COUNTS.match(row):
            lines_left = sum(map(int, counts.groups("1")))  # context counts on both sides
        elif lines_left > 0 and not row.startswith("\\"):
            lines_left -= 1 if row.startswith((ADDED, REMOVED)) else 2
            if by_git and row.startswith(("--- ", "+++ ")):
                row = row[0] + _ESCAPE + row[1:]
        elif row.rstrip("\r") == "-- ":  # the signature of a mailed patch
            continue
        elif by_git and (name := _SPACED_NAME.fullmatch(row)):
            row = f'{name[1]} "{name[2]}"'
        elif by_git and not row.startswith((ADDED, REMOVED, KEPT, "rename ", "copy ")):
            row = _UNPATCHABLE.sub("", row)
        yield row


def _posix(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")


def _numbered(edit: FileEdit) -> Iterator[list[DiffLine]]:
    old = new = 1
    for hunk in (each for each in edit.hunks if each.lines):
        if hunk.numbers:
            old, new = hunk.numbers.old_start, hunk.numbers.new_start
        lines = []
        for line in hunk.lines:
            mark = KEPT if line.mark == UNMARKED else line.mark
            lines.append(DiffLine(mark, old if mark == REMOVED else new, line.text.lstrip(_ESCAPE)))
            old += mark != ADDED
            new += mark != REMOVED
        yield lines
