"""Code blocks with no patch marks. One under a file's name may be that file; the rest is prose."""

import re

from nova_core.patching.edits import ADDED, Action, FileEdit, Hunk, Line, Naming
from nova_core.patching.read.file_names import (
    file_named_in_fence,
    is_file_name,
    lone_file_name,
    mentioned,
)
from nova_core.patching.read.line_reader import FENCE, LineReader
from nova_core.patching.wording import CREATES

NOT_SOURCE = ("sh", "bash", "shell", "console", "powershell", "cmd", "text", "output")
_NAME_COMMENT = re.compile(
    r"\s*(?:\{?/\*+|//+|#+|<!--|--|;+|%|'|REM |::)(?!!)(.+?)(?:\*+/\}?|-->)?"
)
_MUST_BE_FIRST = ("#!", "<?", "<!DOCTYPE", "@echo")
_ENVELOPE = re.compile(r'"protocol"\s*:\s*"nova-agent/|"status"\s*:\s*"PATCH_READY"')
_LOOKS_LIKE_CODE = re.compile(r"[{};]$|^\s*[\w.]+ = |\w\(.*\):$|^(?:import|from|package) [\w.]+")
_LINES_ABOVE = 3


class Block:
    """A fenced block, from its opening line at `row`. `above` is the prose that leads up to it."""

    def __init__(self, row: int, info: str, above: list[str]) -> None:
        self.row = row
        self.language = re.split(r"[\s:]", info.lower())[0]
        self.above = "\n".join(above[-_LINES_ABOVE:]).rpartition("```")[2].strip().splitlines()
        self.label = file_named_in_fence(info) or (lone_file_name(above[-1]) if above else None)
        self.has_patch = False

    def close(self, reader: LineReader) -> None:
        """Record what the block was. The reader has just taken its closing line."""
        found, rows = reader.found, range(self.row, reader.at)
        lines = reader.lines[rows.start + 1 : rows.stop - 1]
        if self.has_patch:
            self._check_patch_is_no_example(reader, rows)
            del found.prose[rows[0]], found.prose[rows[-1]]
        elif "".join(lines).lstrip().startswith("{") and _ENVELOPE.search("".join(lines)):
            for row in rows:
                del found.prose[row]
        else:
            found.code_rows.update(rows)
            if edit := self._named_file(lines):
                edit.rows = rows
                edit.hunks = [Hunk([Line(ADDED, line) for line in lines], row=self.row)]
                found.edits.append(edit)
                if self._closed_too_early(reader, lines):
                    reader.report(
                        f"{edit.name} has code blocks of its own, so its end is unclear. Put it "
                        "in a fence of more backticks than it holds."
                    )

    def _named_file(self, lines: list[str]) -> FileEdit | None:
        index = int(bool(lines) and lines[0].startswith(_MUST_BE_FIRST))
        comment = _NAME_COMMENT.fullmatch(lines[index].rstrip()[:300]) if lines[index:] else None
        name = lone_file_name(comment[1]) if comment else None
        if name and (is_file_name(name) or name == self.label) and self._suits(name):
            name = self.label if self.label and self.label.endswith(name) else name
            return FileEdit(
                name, Action.SHOW, naming=Naming.LABEL, name_comment=(index, lines[index])
            )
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
            # A block that holds the name is a command, or its output.
            for name in (name for name in reversed(names) if name not in "".join(lines)):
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

    def _closed_too_early(self, reader: LineReader, lines: list[str]) -> bool:
        if any(line.startswith(reader.fence) for line in lines):
            return True
        # In Markdown, the line that closed the block may have opened an inner one.
        later = next(filter(FENCE.match, reader.lines[reader.at :]), "")
        return self.language in ("md", "markdown") and later.rstrip() == reader.fence

    def _check_patch_is_no_example(self, reader: LineReader, rows: range) -> None:
        text_first = any(reader.found.prose.get(row, "").startswith("# ") for row in rows[1:3])
        if self.label and self.language in ("md", "markdown") and text_first:
            reader.report(
                f"{self.label} holds a patch as an example. Send the file under `*** Add File:` "
                "or `*** Replace File:`, with `+` before each line."
            )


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
