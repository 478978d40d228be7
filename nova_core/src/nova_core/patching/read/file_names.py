"""Finding the file for a hunk that has no header, in the prose or the fence above it."""

import re
from collections.abc import Sequence

_LONGEST = 300
_LONE_NAME = re.compile(
    r"(?:[-*#>\s]|\d+\.|<!--|// )*+(?:(?:in|file|path|filename|file ?path)\b[*:\s]+)?"
    r"(?:\**`([^`]+)`\**|\*\*([^*]+)\*\*|([^\s`*]+?))[*:\s]*(?:-->)?",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\w./\\@+-]*\w")
_BARE_NAME = re.compile(r"[A-Z]\w*file|LICENSE|README|CHANGELOG|CHANGES|NOTICE|AUTHORS|CODEOWNERS")
# In running text, `os.path` and `self.name` must not pass for files.
_SUFFIX = re.compile(
    r"\w\.(?:pyi?|[cm]?[jt]sx?|go|rs|[ch](?:pp)?|cc|cs|java|kt|swift|rb|php|pl|lua|sh|ps1|bat|sql|"
    r"html?|s?css|vue|svelte|md|rst|txt|json|ya?ml|toml|ini|cfg|xml|csv|gradle|tf|dart|scala)$"
)
_NOT_A_FILE = re.compile(r"(?:Node|Next|Vue|Nuxt|React|Express|Three|Chart|D3)\.js")
# Language tags that come along when a page is copied, and words that join two blocks.
_NOT_A_NAME = re.compile(
    r"diff|patch|python|javascript|typescript|java|go|rust|c|cpp|text|plaintext|markdown|json|"
    r"yaml|html|css|bash|and|then|also|next"
)


def lone_file_name(line: str) -> str | None:
    """The file name on a line that holds only a name, with markup or a word such as "File:"."""
    match = _LONE_NAME.fullmatch(line.strip()) if len(line) < _LONGEST else None
    if not match:
        return None
    name = (match[1] or match[2] or match[3]).rstrip(":")
    pathlike = re.search(r"[./\\]\w[\w+-]*$", name) and not re.search(r"[=;]|://", name)
    return name if pathlike or _BARE_NAME.fullmatch(name) else None


def file_named_in_fence(info: str) -> str | None:
    """The name in a fence's opening line, as in `python:app.py` or `js title="app.js"`."""
    words = _WORD.findall(info[:_LONGEST])
    return lone_file_name(words[-1]) if words else None


def file_named_in_prose(prose: Sequence[str], current: str | None, fence: str | None) -> str | None:
    """The file that the prose names: `current` if it names no other, None if it names several."""
    last = prose[-1].strip() if prose else ""
    name = lone_file_name(last) or fence
    if not name and re.fullmatch(r"[a-z][\w-]*", last) and not _NOT_A_NAME.fullmatch(last):
        name = last
    if name:
        return current if current == f"b/{name}" else name
    names = _mentioned([last]) or _mentioned(prose)
    if len(names) != 1:
        return None if names else current
    name = names.pop()
    if current and f"/{current}".endswith(f"/{name}"):
        return current
    # A line that is only a name, with spaces in it.
    spaced = last.endswith(name) and "/" in last.partition(" ")[0]
    return last if spaced else name


def _mentioned(lines: Sequence[str]) -> set[str]:
    words = (word for line in lines for word in _WORD.findall(line[: 4 * _LONGEST]))
    return {
        word
        for word in words
        if (_SUFFIX.search(word) or _BARE_NAME.fullmatch(word)) and not _NOT_A_FILE.fullmatch(word)
    }
