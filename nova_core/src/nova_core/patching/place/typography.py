"""Quoted lines that differ from the file's only in typography, such as curly quotes or dashes."""

import unicodedata
from collections import defaultdict
from dataclasses import replace

from nova_core.patching.edits import ADDED, REMOVED, Hunk, Line
from nova_core.patching.place.indentation import indent_of
from nova_core.patching.place.indexed_file import IndexedFile

_PLAIN = str.maketrans(
    {**dict.fromkeys("“”„«»", '"'), **dict.fromkeys("‘’‚", "'"), **dict.fromkeys("–—‑−", "-")}
    | {"…": "...", **dict.fromkeys("\xa0\u2007\u2009\u202f\u3000", " ")}
    | dict.fromkeys("\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff", "")
)


def flattened(text: str) -> str:
    """The text as a model or a page may retype it."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_PLAIN)


def with_files_punctuation(file: IndexedFile, hunk: Hunk) -> Hunk:
    """The hunk with each such line as the file has it, where only one line can be meant."""
    absent = {x for x in hunk.lines if x.mark != ADDED and x.key and x.key not in file.known}
    if not absent:
        return hunk
    spellings: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for key, text in zip(file.keys, file.lines, strict=True):
        spellings[flattened(key)][key] = text
    added = set("".join(line.text for line in hunk.lines if line.mark == ADDED))
    mended = {}
    for line in absent:
        if len(found := spellings[flattened(line.key)]) == 1:
            ((key, text),) = found.items()
            miswritten = {each for each in line.key if line.key.count(each) > key.count(each)}
            # In a line's new form, or if the chat curls them, the same marks could be wrong too.
            harmless = line.mark != REMOVED and all(map(str.isascii, miswritten))
            if harmless or miswritten.isdisjoint(added):
                mended[line] = Line(line.mark, indent_of(line.text) + text.lstrip())
    return replace(hunk, lines=[mended.get(line, line) for line in hunk.lines]) if mended else hunk
