"""The names that editors, file managers and people give to a copy of a file or a folder."""

import re

from nova_core.visibility.globs import FOLDER

_ENDINGS = ("bak", "backup", "orig", "old", "save", "swp", "rej")
_COPIES = ("copy", "copie", "copia", "kopie", "kopia", "\u526f\u672c", "\u30b3\u30d4\u30fc")

GLOBS = (
    *("*~", "[#]*#", "*([0-9]*)*"),
    *(f"*.{ending}*" for ending in _ENDINGS),
    *(f"* {word}*" for word in _COPIES),
)
"""They match every such name, and some others."""

_MARK = re.compile(
    rf"(?i)^#(?=.*#$)|^\.(?=.*\.swp$)|(?:[~#]|\.(?:{'|'.join(_ENDINGS)})[-_.\d]*)$"
    rf"|(?: (?:- )?(?:{'|'.join(_COPIES)})(?: \d+| \(\d+\))?| ?\(\d+\))(?=\.|$)"
)


def original_of(entry: str) -> str | None:
    """`list.csv` for `list.csv.bak`, `list - Copy.csv` or `list (2).csv`."""
    name = entry.removesuffix(FOLDER)
    original = _MARK.sub("", name)
    return original + entry[len(name) :] if original and original != name else None
