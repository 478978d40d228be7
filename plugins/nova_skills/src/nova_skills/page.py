"""What a page says about itself. Reading one runs nothing."""

import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from nova_skills import frontmatter
from nova_skills.frontmatter import Entry, plain_key

SKILL_FILE = "SKILL.md"
SUFFIXES = (".md", ".markdown", ".mdx", ".mdc")
MAX_PAGE_BYTES = 512 * 1024
MAX_NAME = 64
CARRIED = "nova-"
"""An export carries keys that the specification lacks in `metadata`, behind this prefix."""
TOOL_KEYS = ("allowed-tools", "tools")

_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_OTHER_LATIN = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "\u0131": "i"})
_FIRST_PARAGRAPH = re.compile(r"(?m)^[ \t]*(?:[-*>][ \t]+)?(?=[\w\"*])(.+(?:\n[ \t]*\w.*)*)")
_DERIVED_DESCRIPTION = 200


def fold(text: str) -> str:
    """Lower case, with Latin letters bare of accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare.translate(_OTHER_LATIN))


def slug(text: str) -> str:
    """A name as the Agent Skills specification wants it. It may come out empty."""
    return re.sub(r"[\W_]+", "-", fold(text)).strip("-")[:MAX_NAME].rstrip("-")


def is_skill_file(name: str) -> bool:
    return name.lower() == SKILL_FILE.lower()


def is_page(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def name_by_place(path: str | os.PathLike[str]) -> str:
    folder, name = os.path.split(path)
    return os.path.basename(folder) if is_skill_file(name) else os.path.splitext(name)[0]


def shortened(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 3].rstrip() + "..."


def as_list(value: Any) -> list[str]:
    """A YAML list's strings, or the parts of a comma string."""
    if isinstance(value, str):
        value = value.strip("[]").split(",")
    return [each.strip() for each in value or () if isinstance(each, str) and each.strip()]


@dataclass(frozen=True)
class Page:
    entries: Mapping[str, Entry]
    body: str
    default_name: str

    @classmethod
    def parse(cls, text: str, default_name: str) -> "Page":
        return cls(*frontmatter.split(text), default_name)

    def mapped(self, keys: Mapping[str, str]) -> "Page":
        """The page as a base reads it: `keys` gives the page's own key for some of ours."""
        if not keys:
            return self
        entries = dict(self.entries)
        for ours, theirs in keys.items():
            if entry := entries.pop(plain_key(theirs), None):
                entries[ours] = replace(entry, key=ours)
        return replace(self, entries=entries)

    def value(self, *keys: str) -> Any:
        """The first of these keys that has a value, at the top or in an export's `metadata`."""
        for key in map(plain_key, keys):
            if (entry := self.entries.get(key)) and entry.value:
                return entry.value
            for name, carried in self.metadata.items():
                if name.startswith(CARRIED) and plain_key(name[len(CARRIED) :]) == key:
                    return frontmatter.read_value(carried)
        return None

    def text(self, key: str) -> str:
        return _words(self.value(key)).strip()

    @property
    def metadata(self) -> dict[str, str]:
        entry = self.entries.get("metadata")
        if not entry or not isinstance(entry.value, dict):
            return {}
        return {key: _words(each) for key, each in entry.value.items()}

    @cached_property
    def name(self) -> str:
        return slug(self.text("name")) or slug(self.default_name) or "skill"

    @cached_property
    def description(self) -> str:
        """The stated description, or else the first paragraph."""
        stated = self.text("description")
        whole = self.metadata.get(f"{CARRIED}description", "")
        if stated:
            return whole if whole.startswith(stated) else stated
        found = _FIRST_PARAGRAPH.search(self.body)
        return shortened(found[1] if found else self.body.lstrip("#"), _DERIVED_DESCRIPTION)

    @property
    def tags(self) -> list[str]:
        return as_list(self.value("tags"))

    @property
    def files(self) -> list[str]:
        """The patterns of the files that go to the model with the page."""
        return [path for path, _ in self._bundled()]

    @property
    def shareable(self) -> list[str]:
        """The patterns of those that an export takes along."""
        return [path for path, shared in self._bundled() if shared]

    def _bundled(self) -> list[tuple[str, bool]]:
        files = self.value("files")
        found = [(path, False) for path in as_list(files)]
        for each in files if isinstance(files, list) else ():
            if isinstance(each, dict) and isinstance(each.get("path"), str):
                found.append((each["path"], each.get("shareable") in ("true", "True", "yes")))
        return found + [(path, True) for path in as_list(self.value("shareable"))]


def _words(value: Any) -> str:
    if isinstance(value, dict):  # often just an unquoted colon, on a line below the key
        value = [f"{key}: {each}" for key, each in value.items() if isinstance(each, str)]
    return value if isinstance(value, str) else ", ".join(as_list(value))
