"""Finding the file for a hunk that has no header, in the prose or the fence above it."""

import re
from collections.abc import Sequence

_LONGEST = 300
# Bullets, numbers, emoji and invisible characters, then perhaps a word such as "File:".
_LONE_NAME = re.compile(
    r"(?:[-*#>\s]|[^\w\x00-\x7f]|\d+[.)](?!\w)|<!--|// )*+"
    r"(?:(?:in|file|path|filename|file ?path|"
    r"datei|fichier|archivo|arquivo|plik|файл|文件)\b[*:\s]+|"
    r"(?:\w+ ){0,2}\w+\**(?::\**\s|：)[*\s]*)?"
    r"(?:\**`([^`]+)`\**|\*\*([^*]+)\*\*|\[([^\s\]]+)\]\(\S+\)|([^\s`*：]+?))"
    r"[*:：\s]*+(?:(?<![\w/])\([^()]{1,40}\)|（[^（）]{1,40}）)?"
    r"(?:[*:\s]|[^\w\x00-\x7f])*+(?:-->)?",
    re.IGNORECASE,
)
_WRAPPED = re.compile(
    r"""<\w*path>(.+)</\w*path>|"(.+)"|'(.+)'|__?(.+\.[^\W_]+)__?|\[([^\[\]]+)\]"""
)
_WORD = re.compile(r"(?:[\w./\\@+$-]|(?<=/)[(\[]+[\w.]+[)\]]+)*\w")
# Chinese and Japanese put no space between a name and the next word.
_AFTER_SUFFIX = re.compile(r"(?<=[A-Za-z])(?=[^\W\x00-\u2e7f]+(?![\w./]*[./][A-Za-z]))")
_BARE_NAME = re.compile(r"[A-Z]\w*file|LICENSE|README|CHANGELOG|CHANGES|NOTICE|AUTHORS|CODEOWNERS")
# In running text, `os.path` and `self.name` must not pass for files.
_SUFFIX = re.compile(
    r"\w\.(?:pyi?|[cm]?[jt]sx?|go|rs|[ch](?:pp)?|cc|cs|java|kt|swift|rb|php|pl|lua|sh|ps1|bat|sql|"
    r"html?|s?css|vue|svelte|md|rst|txt|json|ya?ml|toml|ini|cfg|xml|csv|gradle|tf|dart|scala|"
    r"exs?|hs|kts|zig|proto|graphql|properties|conf|csproj|xaml|less|tex|cmd|psm1|mod|mdx|svg)$"
)
_NOT_A_FILE = re.compile(r"(?:Node|Next|Vue|Nuxt|React|Express|Three|Chart|D3)\.js")
# Language tags that come along when a page is copied, and words that join two blocks.
NOT_A_NAME = re.compile(
    r"diff|patch|python|javascript|typescript|java|go|rust|c|cpp|text|plaintext|markdown|json|"
    r"yaml|html|css|bash|and|then|also|next"
)


def lone_file_name(line: str) -> str | None:
    """The file name on a line that holds only a name, with markup or a word such as "File:"."""
    match = _LONE_NAME.fullmatch(line.strip()) if len(line) < _LONGEST else None
    if not match:
        return None
    name = next(filter(None, match.groups())).rstrip(":")
    if wrapped := _WRAPPED.fullmatch(name):
        name = next(filter(None, wrapped.groups()))
    if _AFTER_SUFFIX.search(name) or re.search(r"[=;，。]|://|\w：", name):
        return None
    return name if re.search(r"[./\\]\w[\w+-]*$", name) or _BARE_NAME.fullmatch(name) else None


def is_file_name(word: str) -> bool:
    """Whether a word in running text is surely the name of a file."""
    known = _SUFFIX.search(word) or _BARE_NAME.fullmatch(word.rpartition("/")[2])
    return bool(known or re.search(r"\w/[\w.-]*\.[a-z]\w*$", word)) and not _NOT_A_FILE.fullmatch(
        word
    )


def file_named_in_fence(info: str) -> str | None:
    """The name in a fence's opening line, as in `python:app.py` or `js title="app.js"`."""
    words = _WORD.findall(info[:_LONGEST])
    return lone_file_name(words[-1]) if words else None


def file_named_in_prose(prose: Sequence[str], current: str | None, fence: str | None) -> str | None:
    """The file that the prose names: `current` if it names no other, None if it names several."""
    last = prose[-1].strip() if prose else ""
    name = lone_file_name(last) or fence
    if not name and re.fullmatch(r"[a-z][\w-]*", last) and not NOT_A_NAME.fullmatch(last):
        name = last
    if name:
        return current if current == f"b/{name}" else name
    names = mentioned([last]) or mentioned(prose)
    if len(names) != 1:
        return None if names else current
    name = names.pop()
    if current and f"/{current}".endswith(f"/{name}"):
        return current
    # A line that is only a name, with spaces in it.
    spaced = last.endswith(name) and "/" in last.partition(" ")[0]
    return last if spaced else name


def mentioned(lines: Sequence[str]) -> set[str]:
    texts = (re.sub(r"\w+://\S+", "", line[: 4 * _LONGEST]) for line in lines)
    words = (word for text in texts for word in _WORD.findall(_AFTER_SUFFIX.sub(" ", text)))
    return set(filter(is_file_name, words))
