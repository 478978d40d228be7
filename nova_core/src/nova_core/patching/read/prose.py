"""What a reply says besides its patch, as text for the person."""

import re

from nova_core.patching.read.file_names import NOT_A_NAME, lone_file_name
from nova_core.patching.read.line_reader import Reading
from nova_core.patching.read.unified_diff import OTHER_HEADER

_NOT_SAID = re.compile(
    r"={20,}|index \w+\.\.\w+.*|Copy(?: code)?|Edit|EOF|PATCH|</?(?:diff|patch)>"
)


def says_something(line: str) -> bool:
    """Whether a line is more than a file's name, a page's button or a diff program's heading."""
    text = line.strip()
    if NOT_A_NAME.fullmatch(text) or _NOT_SAID.fullmatch(text) or OTHER_HEADER.match(text):
        return False
    return bool(re.search(r"\w", text.replace(lone_file_name(text) or "\n", "")))


def prose_to_show(reading: Reading) -> str:
    labels = {edit.name for edit in reading.edits if edit.rows.start not in reading.code_rows}
    lines, last = [], -1
    for row, line in sorted(reading.prose.items()):
        name = lone_file_name(line)
        if row in reading.code_rows or says_something(line) or (name and name not in labels):
            lines += [line] if row == last + 1 else ["", line]
            last = row
    return "\n".join(lines).strip("\n")
