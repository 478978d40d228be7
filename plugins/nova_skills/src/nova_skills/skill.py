"""One skill: a page, where it comes from, and what the team and the user have set for it."""

import os
import stat
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from nova_core.api import NovaError, decode_text
from nova_skills.choices import Choice
from nova_skills.marks import Switch
from nova_skills.page import MAX_PAGE_BYTES, Page, is_skill_file, name_by_place

Origin = Literal["team", "project", "private", "user", "builtin", "gallery"]
ORIGINS: tuple[Origin, ...] = ("team", "project", "private", "user", "builtin", "gallery")
"""Of two enabled skills with one name, that of the earlier origin is used."""
SWITCHES: tuple[Switch, ...] = ("shell", "editor")
_CACHED_PAGES = 8192


@dataclass(frozen=True)
class Skill:
    key: str
    """The page's path in the project, or `ORIGIN:path`. A choice is tied to this, not to a name."""
    origin: Origin
    base: str | None
    file: str
    page: Page
    keys: Mapping[str, str] = field(default_factory=dict)
    team_defaults: Mapping[Switch, bool] = field(default_factory=dict)
    choice: Choice = field(default_factory=Choice)

    @property
    def name(self) -> str:
        return self.page.name

    @cached_property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def folder(self) -> Path | None:
        """The folder that is the skill's alone. A page that lies among others' files has none."""
        nested = "/" in self.key.removeprefix(f"user:{self.base}/")
        return self.path.parent if nested and is_skill_file(self.path.name) else None

    @property
    def in_project(self) -> bool:
        return self.origin in ("team", "project")

    @property
    def enabled(self) -> bool:
        if self.choice.enabled is None:
            return self.origin in ("private", "builtin")
        return self.choice.enabled

    @property
    def place(self) -> str:
        """Where to find the page, for a person."""
        return str(self.path) if self.origin in ("private", "user") else self.key

    @property
    def defaults(self) -> dict[Switch, bool]:
        return {"shell": True, "editor": self.origin == "builtin", **self.team_defaults}

    @property
    def switches(self) -> dict[Switch, bool]:
        return self.defaults | self.choice.switches

    def scope(self, root: Path) -> Path | None:
        """The project that its choices are stored for, or None if they apply everywhere."""
        return root if self.in_project else None


def parse_page(data: bytes, default_name: str) -> Page:
    if len(data) > MAX_PAGE_BYTES:
        raise NovaError(f"it is larger than {MAX_PAGE_BYTES:,} bytes; move some of it to files")
    return Page.parse(decode_text(data), default_name)


def read_page(path: str | Path) -> Page:
    with open(path, "rb", buffering=0) as file:
        size = min(os.fstat(file.fileno()).st_size, MAX_PAGE_BYTES)
        return parse_page(file.read(size + 1), name_by_place(path))


def listed_page(path: str) -> Page:
    """For listings, which the shell makes before each prompt. A run reads the page afresh."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise NovaError("it is not a file")
    return _cached_page(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=_CACHED_PAGES)
def _cached_page(path: str, modified: int, size: int) -> Page:
    """`modified` and `size` are only part of the cache's key."""
    return read_page(path)
