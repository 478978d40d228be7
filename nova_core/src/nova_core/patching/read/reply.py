"""Finding the patches in a chat reply. Every line of a patch is used, or the reply is refused."""

import json
import re
from dataclasses import replace
from itertools import takewhile

from nova_core.errors import Problem
from nova_core.patching.edits import UNMARKED, FileEdit, Hunk
from nova_core.patching.read.begin_patch import read_begin_patch
from nova_core.patching.read.file_names import (
    file_named_in_fence,
    file_named_in_prose,
    lone_file_name,
)
from nova_core.patching.read.line_reader import FENCE, LineReader
from nova_core.patching.read.search_replace import REPLACE, SEARCH, read_search_replace
from nova_core.patching.read.unified_diff import DIRECTIVE, at_header, read_header, read_hunk

_MARGIN = re.compile(
    r"([ \t\xa0>]+)(?=```|~~~|diff --git |--- \S|@@ -\d|<{5,9} ?SEARCH|\*{3} Begin Patch)"
)
_NOT_SOURCE = ("sh", "bash", "shell", "console", "powershell", "cmd", "text", "output")
_PATCH_FIELD = re.compile(r'"patch"\s*:\s*(?=")')
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_MISSPELT_MARKER = re.compile(r"<{5,9}(?!<| HEAD)")
_STRAY_CHANGE = re.compile(r"\+(?![-+=]| \w)|-(?:[^-\s>\d]| {4}|\t)")


def read_reply(reply: str) -> tuple[list[FileEdit], list[Problem]]:
    """The edits in a reply, and the problems in how it is written."""
    reader = _ReplyParser(reply).read()
    if not reader.edits and not reader.problems and (patch := _patch_field(reply)):
        # The JSON string was closed, so the patch is not cut off. A fence tells the parser so.
        fence = "~" * 12
        fenced = FENCE.match(patch.partition("\n")[0])
        reader = _ReplyParser(patch if fenced else f"{fence}\n{patch}\n{fence}").read()
    return reader.edits, reader.problems


def _patch_field(reply: str) -> str | None:
    starts = [match.end() for match in _PATCH_FIELD.finditer(reply)]
    try:
        found = {json.JSONDecoder(strict=False).raw_decode(reply, start)[0] for start in starts}
    except ValueError:
        return None
    return str(found.pop()) if len(found) == 1 else None


def _split(reply: str) -> LineReader:
    reply = reply.removeprefix("\ufeff")
    if reply.startswith("\x1b["):
        reply = _COLOUR.sub("", reply)
    raw = reply.split("\n" if "\n" in reply else "\r")
    crlf_rows = frozenset(row for row, line in enumerate(raw) if line.endswith("\r"))
    lines = [line.rstrip("\r") for line in raw]
    return LineReader(lines if lines[-1] else lines[:-1], bool(lines[-1]), crlf_rows)


class _ReplyParser:
    def __init__(self, reply: str) -> None:
        self.reader = _split(reply)
        self.edit: FileEdit | None = None
        self.prose: list[str] = []
        """The lines with text since the last piece of a patch."""
        self.fence_file: str | None = None
        self.fence_language = ""
        self.fence_has_patch = False
        self.unpatched_files: list[str] = []
        self.after_diff = False
        self.probed_to = 0

    def read(self) -> LineReader:
        reader = self.reader
        while not reader.done:
            self._strip_margin()
            if self._read_patch_part():
                self.prose, self.fence_has_patch = self._prose_after_hunk(), True
            else:
                self._read_other_line()
        if reader.fence and not reader.cut_off:
            reader.report_cut_off("a code fence is never closed")
        for name in self.unpatched_files:
            if reader.edits and not any(edit.name.endswith(name) for edit in reader.edits):
                reader.report(
                    f"{name}: its code is shown with no patch marks. Send it as a diff, or under "
                    "`*** Add File:` or `*** Replace File:`."
                )
        return reader

    def _prose_after_hunk(self) -> list[str]:
        """The unmarked lines at the end of the last hunk, if they may name the next file."""
        reader = self.reader
        if not (self.after_diff and self.edit and self.edit.hunks) or reader.at_closing_fence():
            return []
        unmarked = takewhile(lambda line: line.mark == UNMARKED, self.edit.hunks[-1].lines[::-1])
        tail = [line.text for line in unmarked][::-1]
        following = reader.peek()
        set_off = len(tail) > 1 and not tail[-2] and lone_file_name(tail[-1])
        if SEARCH.match(following) or FENCE.match(following) or (set_off and following[:2] == "@@"):
            return [text for text in tail if text]
        return []

    def _strip_margin(self) -> None:
        """Unindent a patch that sits in a list item or a quotation."""
        reader = self.reader
        match = _MARGIN.match(reader.peek())
        if not match or (reader.fence and FENCE.match(reader.peek()[match.end() :])):
            if match and reader.peek().strip() == reader.fence:
                reader.lines[reader.at] = reader.fence
            return
        margin, end = match[1], reader.at
        opener = FENCE.match(reader.peek()[len(margin) :])
        while end < len(reader.lines):
            line = reader.lines[end]
            if not line.startswith(margin) and line.rstrip() not in ("", margin.rstrip()):
                if opener:
                    end = reader.at + 1
                break
            end += 1
            if opener and end > reader.at + 1 and line.rstrip() == margin + opener[1]:
                break
        reader.lines[reader.at : end] = [x[len(margin) :] for x in reader.lines[reader.at : end]]

    def _read_patch_part(self) -> bool:
        reader = self.reader
        line = reader.peek()
        directive = DIRECTIVE.match(line)
        if directive and (directive[2] or (directive[1] or "").lower() == "begin"):
            read_begin_patch(reader)
            self.edit, self.after_diff = None, False
        elif SEARCH.match(line):
            self.after_diff = False
            self._add_hunk(read_search_replace(reader))
        elif at_header(reader):
            self.edit = read_header(reader)
        elif line.startswith("@@") or self._at_headless_hunk():
            self.after_diff = True
            self._add_hunk(read_hunk(reader))
        else:
            return False
        return True

    def _at_headless_hunk(self) -> bool:
        """Diff lines with no `@@` above them: straight after a header, or in a diff fence."""
        reader = self.reader
        if not reader.peek().startswith((" ", "+", "-")):
            return bool(self._after_header() and reader.peek() and self._marks_follow())
        if self._after_header():
            return bool(reader.fence) or not reader.peek().startswith("-- ")
        in_diff = reader.fence and self.fence_language in ("diff", "patch", "udiff")
        return bool(in_diff and self._marks_follow(until_header=True))

    def _after_header(self) -> bool:
        adjacent = self.reader.fence or self.reader.lines[self.reader.at - 1]
        return bool(self.edit and not self.edit.hunks and not self.prose and adjacent)

    def _marks_follow(self, *, until_header: bool = False) -> bool:
        if self.reader.at < self.probed_to:
            return False
        probe = replace(self.reader)
        hunk = read_hunk(probe)
        self.probed_to = probe.at
        # In a mailed patch, the text above the first header is the commit message.
        return hunk.has_changes and not (until_header and at_header(probe) and not self.edit)

    def _add_hunk(self, hunk: Hunk | None) -> None:
        current = self.edit.name if self.edit else None
        fence_file = self.fence_file if self.reader.fence and not self.fence_has_patch else None
        name = file_named_in_prose(self.prose, current, fence_file)
        if name != current:
            self.edit = FileEdit(name) if name else None
            self.reader.edits += [self.edit] if self.edit else []
        if hunk and self.edit:
            self.edit.hunks.append(hunk)
        elif hunk:
            self.reader.report(
                "A hunk names no one file. Put `--- a/PATH` and `+++ b/PATH` above a diff, or the "
                "path alone on a line above a block. It begins:",
                hunk.old or hunk.new,
            )

    def _read_other_line(self) -> None:
        reader = self.reader
        closing = reader.at_closing_fence()
        line = reader.take()
        if closing:
            self._close_fence()
        elif not reader.fence and (opener := FENCE.match(line)):
            self._open_fence(opener[1], opener[2].strip())
        elif REPLACE.match(line) or _MISSPELT_MARKER.match(line):
            reader.report(
                "A block's markers are damaged. Write `<<<<<<< SEARCH`, `=======` and "
                "`>>>>>>> REPLACE`, each alone on its line."
            )
        elif line.strip():
            if self.edit and self._is_stray_change(line):
                reader.report(
                    f"{self.edit.name.removeprefix('b/')}: some `+` or `-` lines stand outside "
                    "any hunk. Put the whole patch in one fence of four backticks."
                )
            self.prose.append(line)

    def _is_stray_change(self, line: str) -> bool:
        if not self.after_diff or not _STRAY_CHANGE.match(line):
            return False
        # An unmarked fence line of the file may have closed the patch's fence too early.
        loose = not self.reader.fence or not self.fence_language
        paired = line[0] == "+" and bool(self.prose) and self.prose[-1].startswith("-")
        return loose or (paired and self.fence_language not in _NOT_SOURCE)

    def _open_fence(self, fence: str, info: str) -> None:
        self.reader.fence, self.fence_has_patch = fence, False
        self.fence_language = re.split(r"[\s:]", info.lower())[0]
        self.fence_file = file_named_in_fence(info) or (
            lone_file_name(self.prose[-1]) if self.prose else None
        )

    def _close_fence(self) -> None:
        shown = self.fence_file and "." in self.fence_file and not self.fence_has_patch
        if self.fence_file and shown and self.fence_language not in _NOT_SOURCE:
            self.unpatched_files.append(self.fence_file)
        if not self.fence_has_patch:
            self.prose.append("```")
        self.reader.fence, self.fence_file = "", None
