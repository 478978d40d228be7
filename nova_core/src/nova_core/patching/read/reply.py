"""Finding the patches in a chat reply. Every line of a patch is used, or the reply is refused."""

import json
import re
from dataclasses import replace
from itertools import takewhile

from nova_core.patching.choices import NO_CHOICES, Choices
from nova_core.patching.edits import ADDED, UNMARKED, FileEdit, Hunk, Naming
from nova_core.patching.read.begin_patch import read_begin_patch
from nova_core.patching.read.file_names import file_named_in_prose, lone_file_name
from nova_core.patching.read.line_reader import Reading
from nova_core.patching.read.plain_blocks import (
    DIFF_LANGUAGES,
    NOT_SOURCE,
    Block,
    check_unfenced_files,
)
from nova_core.patching.read.reply_lines import reply_lines
from nova_core.patching.read.search_replace import REPLACE, SEARCH, read_search_replace
from nova_core.patching.read.unified_diff import DIRECTIVE, at_header, read_header, read_hunk
from nova_core.protocol.citations import without_citations
from nova_core.protocol.reasoning import without_reasoning
from nova_core.system.display import FENCE

_MARGIN = re.compile(
    r"([ \t\xa0>]+)(?=```|~~~|diff --git |--- \S|@@ -\d|<{5,9} ?SEARCH|\*{3} Begin Patch)"
)
_PATCH_FIELD = re.compile(r'"patch"\s*:\s*(?=")')
_MISSPELT_MARKER = re.compile(r"<{5,9}(?!<| HEAD)")
_STRAY_CHANGE = re.compile(r"\+(?![-+=]| \w)|-(?:[^-\s>\d]| {4}|\t)")


def read_reply(reply: str, choices: Choices = NO_CHOICES) -> Reading:
    answer = without_reasoning(reply)
    found = _ReplyParser(answer, choices).read()
    if not found.edits and not found.problems and (patch := _patch_field(answer)):
        # The JSON string was closed, so the patch is not cut off. A fence tells the parser so.
        fence = "~" * 12
        fenced = FENCE.match(patch.partition("\n")[0])
        found = _ReplyParser(patch if fenced else f"{fence}\n{patch}\n{fence}", choices).read()
        found.from_json = True
    if answer != reply:
        found.repairs.append("The model's reasoning was left out, with any draft in it.")
    return found


def _patch_field(reply: str) -> str | None:
    starts = [match.end() for match in _PATCH_FIELD.finditer(reply)]
    try:
        found = {json.JSONDecoder(strict=False).raw_decode(reply, start)[0] for start in starts}
    except ValueError:
        return None
    return str(found.pop()) if len(found) == 1 else None


def _is_miscounted(hunk: Hunk) -> bool:
    """Lines past the counts may be prose, unless they add something."""
    if not hunk.numbers or (length := hunk.counted_length) is None:
        return bool(hunk.numbers)
    return any(line.mark == ADDED for line in hunk.lines[length:])


class _ReplyParser:
    def __init__(self, reply: str, choices: Choices) -> None:
        self.reader = reply_lines(reply)
        self.found = self.reader.found
        self.found.choices = choices
        self.edit: FileEdit | None = None
        self.prose: list[str] = []
        """The lines with text since the last piece of a patch."""
        self.block: Block | None = None
        """The code block that we are in."""
        self.quoted_rows: set[int] = set()
        self.after_diff = False
        self.probed_to = 0

    def read(self) -> Reading:
        reader = self.reader
        quoted = set()
        while not reader.done:
            content = self.block and self.block.holds_as_content(reader)
            if not content:
                self._strip_margin()
            row = reader.at
            if not content and self._read_patch_part():
                quoted.add(row in self.quoted_rows)
                self.prose = self._prose_after_hunk()
                if self.block:
                    self.block.has_patch = True
            else:
                self._read_other_line()
        if reader.fence and not reader.cut_off:
            reader.report_cut_off("a code fence is never closed")
        if len(quoted) > 1:
            reader.report(
                "One patch is in a quotation and another is not, so the first may be a draft. "
                "Send only the final patch, in one code block."
            )
        check_unfenced_files(reader)
        hunks = [hunk for edit in self.found.edits for hunk in edit.hunks]
        if hunks and not hunks[-1].enclosed:
            hunks[-1].counts_hold = not any(map(_is_miscounted, hunks[:-1]))
        return self.found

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
            return
        margin, start, lines = match[1], reader.at, reader.lines
        opener, later = FENCE.match(reader.peek()[len(margin) :]), range(start + 1, len(lines))
        under = (margin.rstrip(), "")
        rows = [start]
        for row in later:
            inside = lines[row].startswith(margin) or lines[row].rstrip() in under
            if opener and lines[row].rstrip() in (opener[1], margin + opener[1]):
                # Where some lines lack the margin, the others' spaces are their own.
                whole = len(rows) == row - start and inside
                rows = [*(rows if whole else [start]), *[row] * inside]
                break
            if not inside and not opener:
                break
            rows += [row] * inside
        self.quoted_rows.update(rows if ">" in margin else ())
        for row in rows:
            lines[row] = lines[row][len(margin) :]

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
        in_diff = self.block and self.block.language in DIFF_LANGUAGES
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
        fence_file = self.block.label if self.block and not self.block.has_patch else None
        name = file_named_in_prose(self.prose, current, fence_file)
        if name != current:
            self.edit = FileEdit(name, naming=Naming.LABEL) if name else None
            self.found.edits += [self.edit] if self.edit else []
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
        row, closing = reader.at, self.block and self.block.ends_here(reader)
        line = reader.take()
        self.found.prose[row] = line
        if self.block and closing:
            self.block.close(reader)
            self.prose += [] if self.block.has_patch else ["```"]
            reader.fence, self.block = "", None
        elif not reader.fence and (opener := FENCE.match(line)):
            reader.fence, self.block = opener[1], Block(row, opener[2].strip(), self.prose)
            self.block.look_for_examples(reader)
        elif self.block and self.block.has_examples:
            return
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
            plain = without_citations(line)
            if not self.block and plain != line and "`" not in line:
                self.found.cited, self.found.prose[row] = True, plain
            self.prose.append(plain)

    def _is_stray_change(self, line: str) -> bool:
        if not self.after_diff or not _STRAY_CHANGE.match(line):
            return False
        # An unmarked fence line of the file may have closed the patch's fence too early.
        if not self.block or not self.block.language:
            return not (self.block and self.block.label)
        paired = line[0] == "+" and bool(self.prose) and self.prose[-1].startswith("-")
        return paired and self.block.language not in NOT_SOURCE
