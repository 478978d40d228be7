"""The lines that a patch adds and removes, read without the files that it changes.

A diff library would refuse the wrong counts and bare headers that models write.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Status = Literal["modified", "added", "deleted"]

NUMBERED_HUNK = re.compile(r"^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@", re.M)
_ENVELOPE = re.compile(r"\*\*\* (Add|Update|Delete|Replace) File: *(.+)")
_GIT_NAMES = re.compile(r'diff --git (?:"(?:[^"\\]|\\.)*"|.+?) ("?b/.+|\S+)$')
_INDENTED_HEADER = re.compile(r"^([ \t]*)(?:diff --git |--- \S|\*\*\* Begin Patch)", re.M)
_BLOCK_START = re.compile(r"<{5,9} ?SEARCH\s*$")
_BLOCK_MIDDLE = re.compile(r"={5,9}\s*$")
_BLOCK_END = re.compile(r">{5,9} ?REPLACE\s*$")
_PATCH_FIELD = re.compile(r'"patch"\s*:\s*(?=")')
_NOTHING = "/dev/null"


class Line(NamedTuple):
    mark: str
    number: int
    """In the old file for a removed line, else in the new one."""
    text: str


@dataclass
class FileDiff:
    path: str
    status: Status = "modified"
    old_path: str | None = None
    hunks: list[list[Line]] = field(default_factory=list)

    def lines(self, marks: str) -> list[Line]:
        return [line for hunk in self.hunks for line in hunk if line.mark in marks]


def parse(text: str) -> list[FileDiff]:
    """Read unified diffs, SEARCH/REPLACE blocks and patch envelopes, alone or inside a reply."""
    files = _Reader(text).read()
    if not files and (start := _PATCH_FIELD.search(text)):
        with suppress(ValueError):
            inner, _ = json.JSONDecoder(strict=False).raw_decode(text, start.end())
            files = _Reader(inner).read()
    merged: dict[str, FileDiff] = {}
    for file in files:
        if (first := merged.setdefault(file.path, file)) is not file:
            first.hunks += file.hunks
    return list(merged.values())


def _name(raw: str) -> str:
    name = raw.partition("\t")[0].strip()
    if name.startswith('"'):
        with suppress(UnicodeError):
            name = name.strip('"').encode().decode("unicode_escape").encode("latin-1").decode()
    return name.replace("\\", "/").removeprefix("./")


def _header_name(raw: str) -> str:
    return re.sub(r"^[ab]/", "", _name(raw))


class _Reader:
    def __init__(self, text: str) -> None:
        indent = min(_INDENTED_HEADER.findall(text), key=len, default="")
        self._rows = [row.removesuffix("\r").removeprefix(indent) for row in text.split("\n")]
        self._files: list[FileDiff] = []
        self._hunk: list[Line] | None = None
        self._old = self._new = 1
        self._owed = 0
        self._by_git = False
        self._block_mark = ""

    def read(self) -> list[FileDiff]:
        rows = iter(enumerate(self._rows))
        for index, row in rows:
            if self._block_mark:
                self._block_line(row)
            elif self._starts_name_pair(index):
                self._name_pair(_header_name(row[4:]), _header_name(next(rows)[1][4:]))
            elif _BLOCK_START.match(row):
                self._start_block(index)
            elif not self._header(row):
                self._content(row)
        return self._files

    def _starts_name_pair(self, index: int) -> bool:
        # Inside one of Git's hunks, such a pair is a removed `-- x` and an added `++ y`.
        if self._by_git and self._owed > 0:
            return False
        return [row[:4] for row in self._rows[index : index + 2]] == ["--- ", "+++ "]

    def _name_pair(self, old: str, new: str) -> None:
        path = old if new == _NOTHING else new
        if not (self._by_git and not self._files[-1].hunks):
            self._start_file(path)
        file = self._files[-1]
        file.path = path
        if _NOTHING in (old, new):
            file.status = "added" if old == _NOTHING else "deleted"
        self._start_hunk()

    def _header(self, row: str) -> bool:
        if names := _GIT_NAMES.match(row):
            self._start_file(_header_name(names[1]), by_git=True)
        elif envelope := _ENVELOPE.match(row):
            statuses: dict[str, Status] = {"Add": "added", "Delete": "deleted"}
            self._start_file(_name(envelope[2])).status = statuses.get(envelope[1], "modified")
            self._start_hunk()
        elif not self._files:
            return False
        elif row.startswith("@@"):
            self._start_hunk(NUMBERED_HUNK.match(row))
        elif row.startswith(("new file mode", "deleted file mode")):
            self._files[-1].status = "added" if row.startswith("new") else "deleted"
        elif row.startswith("rename from "):
            self._files[-1].old_path = _name(row.removeprefix("rename from "))
        elif row.startswith("rename to "):
            self._files[-1].path = _name(row.removeprefix("rename to "))
        elif row.startswith("*** Move to:"):
            file = self._files[-1]
            file.old_path, file.path = file.path, _name(row.partition(":")[2])
        else:
            return False
        return True

    def _content(self, row: str) -> None:
        signature = row == "-- " and self._owed <= 0
        if signature or row.startswith(("```", "*** End Patch")):
            self._hunk = None
        elif row[:1] in ("+", "-", " "):
            self._add(row[0], row[1:])
        elif not row.startswith("\\"):
            self._add(" ", row)

    def _start_block(self, index: int) -> None:
        above = [row.strip() for row in self._rows[max(index - 3, 0) : index]]
        names = [row for row in above if row and not row.startswith(("```", ">>>>>"))]
        named = names and not any(_BLOCK_END.match(row) for row in above[above.index(names[-1]) :])
        if named or not self._files:
            self._start_file(_name(names[-1].strip("`*#: ")) if names else "(unnamed)")
        self._start_hunk()
        self._block_mark = "-"

    def _block_line(self, row: str) -> None:
        if self._block_mark == "-" and _BLOCK_MIDDLE.match(row):
            self._block_mark = "+"
        elif _BLOCK_END.match(row):
            self._block_mark, self._hunk = "", None
        else:
            self._add(self._block_mark, row)

    def _start_file(self, path: str, *, by_git: bool = False) -> FileDiff:
        self._files.append(FileDiff(path))
        self._hunk, self._owed, self._by_git = None, 0, by_git
        self._old = self._new = 1
        return self._files[-1]

    def _start_hunk(self, numbers: re.Match[str] | None = None) -> None:
        self._hunk, self._owed = [], 0
        if numbers:
            self._old, old_count, self._new, new_count = map(int, numbers.groups("1"))
            self._owed = old_count + new_count

    def _add(self, mark: str, text: str) -> None:
        if self._hunk is None:
            return
        if not self._hunk:
            self._files[-1].hunks.append(self._hunk)
        self._hunk.append(Line(mark, self._old if mark == "-" else self._new, text))
        self._old += mark != "+"
        self._new += mark != "-"
        self._owed -= 2 if mark == " " else 1
