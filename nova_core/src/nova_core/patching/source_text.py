"""Telling code from strings and comments, roughly, and alike in every language."""

import re
from collections.abc import Sequence

CODE, QUOTED, TEXT = "c", "q", "t"
"""`TEXT` is a comment, or the running text of a document."""

_PROSE_FILES = (".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc", ".tex")
_MARKUP_FILES = ("html", "htm", "xml", "svg", "xaml", "vue", "svelte", "sx", "proj", "resx", "php")
_IN_CODE = re.compile(
    r'(?P<text>^[ \t]*(?:"""|\'\'\')(?s:.*?)(?:"""|\'\'\'|\Z)|/\*(?s:.*?)(?:\*/|\Z)'
    r"|<!--(?s:.*?)(?:-->|\Z)|(?<![^\s;])(?:#|//|-- ).*|^[ \t]*\* .*)"
    r'|"""(?s:.*?)(?:"""|\Z)|\'\'\'(?s:.*?)(?:\'\'\'|\Z)|`[^`]*`'
    r'|(?<!\\)"(?:[^"\\\n]|\\.)*+"|(?<!\w{3})(?<!\\)\'(?:[^\'\\\n]|\\.)*+\''
    r"|(?:(?<=[(=,])|(?<=[=,] ))/(?![/* ])(?:[^/\\\n]|\\.)++/",
    re.MULTILINE,
)
_IN_PROSE = re.compile(r"^```(?s:.*?)^```|`[^`\n]+`", re.MULTILINE)


def is_prose_file(path: str) -> bool:
    return path.lower().endswith(_PROSE_FILES)


def is_markup_file(path: str) -> bool:
    return path.lower().endswith(_MARKUP_FILES)


def regions(path: str, lines: Sequence[str]) -> list[str]:
    """For each line, a string that gives the region of each of its characters."""
    text, prose = "\n".join(lines), is_prose_file(path)
    marks = [TEXT if prose else CODE] * len(text)
    for match in (_IN_PROSE if prose else _IN_CODE).finditer(text):
        marks[match.start() : match.end()] = (TEXT if match.lastgroup else QUOTED) * len(match[0])
    found, start = [], 0
    for line in lines:
        found.append("".join(marks[start : start + len(line)]))
        start += len(line) + 1
    return found


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
