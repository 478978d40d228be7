"""Code blocks with no patch marks. One under a file's name may be that file; the rest is prose."""

import re
from dataclasses import replace
from itertools import takewhile

from nova_core.errors import Doubt, Problem
from nova_core.patching.edits import ADDED, Action, FileEdit, Hunk, Line, Naming
from nova_core.patching.read.fences import closes, possible_ends
from nova_core.patching.read.file_names import (
    file_named_in_fence,
    is_file_name,
    lone_file_name,
    mentioned,
)
from nova_core.patching.read.line_reader import LineReader
from nova_core.patching.read.search_replace import SEARCH
from nova_core.patching.read.unified_diff import DIRECTIVE, OTHER_HEADER, at_header
from nova_core.patching.source_text import is_prose_file
from nova_core.patching.wording import CREATES
from nova_core.system.display import FENCE

DIFF_LANGUAGES = ("diff", "patch", "udiff")
NOT_SOURCE = ("sh", "bash", "shell", "console", "powershell", "cmd", "text", "output")
_NAME_COMMENT = re.compile(
    r"\s*(?:\{?/\*+|//+|#+|<!--|--|;+|%|'|REM |::)(?!!)(.+?)(?:\*+/\}?|-->)?"
)
_SPACED_PATH = re.compile(r"(?=.* )[\w.-]+(?: [\w.-]+){0,3}(?:/[\w.-]+(?: [\w.-]+){0,3})+")
_MUST_BE_FIRST = ("#!", "<?", "<!DOCTYPE", "@echo")
_ENVELOPE = re.compile(r'"protocol"\s*:\s*"nova-agent/|"status"\s*:\s*"PATCH_READY"')
_LOOKS_LIKE_CODE = re.compile(r"[{};]$|^\s*[\w.]+ = |\w\(.*\):$|^(?:import|from|package) [\w.]+")
_LINES_ABOVE = 3
_HEADER_LINES = 3


class Block:
    """A fenced block, from its opening line at `row`. `above` is the prose that leads up to it."""

    def __init__(self, row: int, info: str, above: list[str]) -> None:
        self.row = row
        self.language = re.split(r"[\s:]", info.lower())[0]
        self.above = "\n".join(above[-_LINES_ABOVE:]).rpartition("```")[2].strip().splitlines()
        self.label = file_named_in_fence(info) or (lone_file_name(above[-1]) if above else None)
        self.has_patch = False
        self.has_examples = False
        """It is a file's text, and the patches in it are only shown."""

    def look_for_examples(self, reader: LineReader) -> None:
        """A file may show patches of its own. The reader has just taken the opening line."""
        rest = (reader.lines[row] for row in range(reader.at, len(reader.lines)))
        lines = list(takewhile(lambda line: not closes(reader.fence, line), rest))
        start = next((n for n in range(len(lines)) if _begins_patch(reader, n)), 0)
        text = [x for x in lines[:start] if x.strip() and not FENCE.match(x)]
        if self.language in DIFF_LANGUAGES or all(map(lone_file_name, text)):
            return
        if not (edit := self._named_file(lines)):
            return
        if is_prose_file(edit.name):
            set_off = sum(bool(FENCE.match(line)) for line in lines[:start]) % 2
            is_file = set_off and text[0].startswith(("#", "---")) and edit.naming is Naming.LABEL
        elif not (is_file := any("".join(text).count(x) % 2 for x in ('"""', "'''"))):
            return
        header = "".join(lines[start : start + _HEADER_LINES])
        may_patch_it = edit.name.rpartition("/")[2] in header or SEARCH.match(lines[start])
        self.has_examples = bool(is_file and not may_patch_it) or self._is_chosen(reader, edit.name)

    def _is_chosen(self, reader: LineReader, name: str) -> bool:
        words = f"The block for {name} holds a patch, which may be meant as an example."
        readings = (f"It is part of the text of {name}", "It is to be applied")
        doubt = Doubt(words, readings, about=str(self.row))
        if (chosen := reader.found.choices.of(doubt)) is None:
            advice = "Send it alone, or the file under `*** Add File:` or `*** Replace File:`."
            reader.found.problems.append(Problem(f"{words} {advice}", doubt=doubt))
        return not chosen

    def holds_as_content(self, reader: LineReader) -> bool:
        """Whether the next line is text of a file, even if it looks like a patch."""
        if self.has_examples:
            return True
        is_file = self.label and not self.has_patch and self.language not in DIFF_LANGUAGES
        first = reader.lines[self.row + 1] if reader.at > self.row + 1 else ""
        return bool(is_file and first.strip() and reader.peek().startswith((" ", "\t", ">")))

    def ends_here(self, reader: LineReader) -> bool:
        if reader.at_closing_fence() and not self.has_examples:
            return True
        if self.has_patch:  # Its fence may have lost or kept the margin of a list.
            return reader.peek().strip() == reader.fence
        return closes(reader.fence, reader.peek())

    def close(self, reader: LineReader) -> None:
        """Record what the block was. The reader has just taken its closing line."""
        found, rows = reader.found, range(self.row, reader.at)
        lines = reader.lines[rows.start + 1 : rows.stop - 1]
        if self.has_patch:
            del found.prose[rows[0]], found.prose[rows[-1]]
        elif "".join(lines).lstrip().startswith("{") and _ENVELOPE.search("".join(lines)):
            for row in rows:
                del found.prose[row]
        else:
            if edit := self._named_file(lines):
                self._go_to_files_end(reader, edit.name)
                edit.rows = rows = range(self.row, reader.at)
                lines = reader.lines[rows.start + 1 : rows.stop - 1]
                edit.hunks = [Hunk([Line(ADDED, line) for line in lines], row=self.row)]
                found.edits.append(edit)
            found.code_rows.update(rows)

    def _go_to_files_end(self, reader: LineReader, name: str) -> None:
        """The line that closed the block may belong to a block inside the file."""
        ends = possible_ends(name, reader.lines, self.row, reader.at - 1)
        if ends is None:
            return
        words = f"{name} has code blocks of its own, so its end is unclear."
        readings = tuple(f"It has {end - self.row - 1} lines" for end in ends)
        doubt = Doubt(words, readings, about=str(self.row)) if ends else None
        if (chosen := reader.found.choices.of(doubt)) is None:
            advice = "Put it in a fence of more backticks than it holds."
            reader.found.problems.append(Problem(f"{words} {advice}", doubt=doubt))
            return
        while reader.at <= ends[chosen]:
            reader.found.prose[reader.at] = reader.peek()
            reader.take()

    def _named_file(self, lines: list[str]) -> FileEdit | None:
        index = int(bool(lines) and lines[0].startswith(_MUST_BE_FIRST))
        comment = _NAME_COMMENT.fullmatch(lines[index].rstrip()[:300]) if lines[index:] else None
        name = lone_file_name(comment[1]) if comment else None
        if name and (is_file_name(name) or name == self.label) and self._suits(name):
            name = self.label if self.label and self.label.endswith(name) else name
            return FileEdit(
                name, Action.SHOW, naming=Naming.LABEL, name_comment=(index, lines[index])
            )
        if not self.label and comment and (spaced := _SPACED_PATH.fullmatch(comment[1].strip())):
            # It may also be a sentence that ends in a path. The project's folders decide.
            named = FileEdit(spaced[0], Action.SHOW, naming=Naming.MENTION)
            named.name_comment = (index, lines[index])
            if is_file_name(named.name) and self._suits(named.name):
                return self._mentioned_file(lines) or named
        if self.label and self._suits(self.label):
            dotfile = self.label.rpartition("/")[2].startswith(".")
            sure = is_file_name(self.label) or dotfile or self.label.endswith(f".{self.language}")
            if sure or "." in self.label:
                naming = Naming.LABEL if sure else Naming.MENTION
                return FileEdit(self.label, Action.SHOW, naming=naming)
        return self._mentioned_file(lines)

    def _mentioned_file(self, lines: list[str]) -> FileEdit | None:
        for line in reversed(self.above):
            names = sorted(filter(self._suits, mentioned([line])), key=line.rfind)
            for name in (name for name in reversed(names) if not _uses(lines, name)):
                after = re.sub(r"\(.*?\)|（.*?）", "", line.rpartition(name)[2])
                ends_line = not re.search(r"\w", after)
                creates = len(names) == 1 and CREATES.search(line.replace(name, " "))
                if _is_language_of(self.language, name) or ends_line or creates:
                    heading = line.startswith(("#", "**")) and lone_file_name(line)
                    sure = heading or (creates and line is self.above[-1])
                    naming = Naming.LABEL if sure else Naming.MENTION
                    return FileEdit(name, Action.SHOW, naming=naming)
        return None

    def _suits(self, name: str) -> bool:
        """Commands and output are not a file's content, unless it is a script or plain text."""
        if self.language == "text":
            return not is_file_name(name) or name.endswith((".txt", ".md", ".csv"))
        return self.language not in NOT_SOURCE or _is_language_of(self.language, name)


def _uses(lines: list[str], name: str) -> bool:
    """Such a block is a command, its output, or an example for a library: `dayjs` for Day.js."""
    text, library = "\n".join(lines), re.fullmatch(r"([A-Z]\w*)\.js", name)
    return name in text or bool(library and f"{library[1].lower()}js" in re.findall(r"\w+", text))


def _begins_patch(reader: LineReader, ahead: int) -> bool:
    line = reader.peek(ahead)
    if line.startswith("@@") or any(x.match(line) for x in (SEARCH, DIRECTIVE, OTHER_HEADER)):
        return True
    return line.startswith(("---", "+++")) and at_header(replace(reader, at=reader.at + ahead))


def _is_language_of(language: str, name: str) -> bool:
    """A suffix abbreviates its language: the letters of `rs` are in "rust", in that order."""
    suffix = name.rpartition(".")[2].lower()
    letters = iter(language)
    aliases = {"bat": "cmd", "h": "c", "hp": "cp", "cc": "cp"}
    return all(
        letter in letters for letter in aliases.get(suffix, aliases.get(suffix[:2], suffix[:2]))
    )


def check_unfenced_files(reader: LineReader) -> None:
    """Code under a name with no fence, as a mouse selects it, has no certain end."""
    found = reader.found
    for row, line in enumerate(reader.lines if found.edits else ()):
        if line.startswith((" ", "+", "-", "@")) or row in found.code_rows or "." not in line:
            continue
        name = lone_file_name(line)
        if not name or not is_file_name(name) or any(e.name.endswith(name) for e in found.edits):
            continue
        below = [reader.lines[r] for r in range(row + 1, row + 6) if r in found.prose]
        if not any(map(FENCE.match, below)) and any(map(_LOOKS_LIKE_CODE.search, below)):
            reader.report(f"{name}: its code is in no code block, so its end is unclear. Fence it.")
