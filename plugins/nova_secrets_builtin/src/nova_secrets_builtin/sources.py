"""What a file's path says about the text in it."""

import re
from enum import Enum, auto

from nova_secrets_builtin.rules import words

_LOCK_FILE = re.compile(
    r"(?:\.|(?:package|pnpm|conda)-)lock(?:file|ed)?(?:\.\w+)?$"
    r"|(?:^|/)(?:go(?:\.work)?\.sum|package\.resolved)$"
    r"|shrinkwrap\.\w+$|\.deps\.json$|(?:^|/)project\.assets\.json$"
)
_WORD = re.compile(r"i18n|l10n|[A-Z]?[a-z]+")


class Source(Enum):
    CODE = auto()
    SETTINGS = auto()
    TABLE = auto()
    MESSAGES = auto()
    STYLES = auto()
    LOCK = auto()
    OTHER = auto()


def source_of(path: str | None) -> Source:
    if path is None:
        return Source.OTHER
    suffix = suffix_of(path)
    if suffix in words("code_suffixes"):
        return Source.CODE
    if suffix in words("style_suffixes"):
        return Source.STYLES
    if _LOCK_FILE.search(path.lower()):
        return Source.LOCK
    if not words("message_folders").isdisjoint(map(str.lower, _WORD.findall(path))):
        return Source.MESSAGES
    if suffix in words("table_suffixes"):
        return Source.TABLE
    return Source.OTHER if suffix in words("other_suffixes") else Source.SETTINGS


def suffix_of(path: str) -> str:
    """The suffix that tells the format: `ts` of `login.ts.ejs`."""
    suffixes = path.rpartition("/")[2].lower().lstrip(".").split(".")[1:]
    while len(suffixes) > 1 and suffixes[-1] in words("outer_suffixes"):
        suffixes.pop()
    return suffixes[-1] if suffixes else ""
