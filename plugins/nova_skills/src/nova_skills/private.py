"""Putting a skill in the user's private base, whole or not at all."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from nova_core.api import NovaError, Workspace, write_atomic
from nova_skills import choices, folders, records
from nova_skills.catalog import Catalog
from nova_skills.page import SKILL_FILE
from nova_skills.skill import Skill


@dataclass(frozen=True)
class Content:
    data: bytes
    executable: bool = False

    @classmethod
    def of(cls, path: Path) -> "Content":
        return cls(path.read_bytes(), os.name != "nt" and bool(path.stat().st_mode & 0o100))

    def write(self, path: Path) -> None:
        write_atomic(path, self.data, 0o755 if self.executable else None)


Files = Mapping[str, Content]


class NameTaken(NovaError):
    """The private base holds another skill of this name."""


class Base:
    """The private base. It is listed once, however many skills are then stored."""

    def __init__(self, root: Path) -> None:
        self._pages = {s.name: s.path for s in Catalog(root).skills if s.origin == "private"}

    def holds(self, name: str, files: Files) -> bool:
        """Whether it already holds this very skill."""
        return name in self._pages and _holds(records.private_base() / name, files)

    def store(self, name: str, files: Files, *, enabled: bool = True) -> str:
        """Gives the key. The same again changes nothing, and an edited page is never replaced."""
        if not folders.is_portable(name):
            raise NameTaken(f"Windows can't have a folder named {name}.")
        folder, key = records.private_base() / name, f"private:{name}/{SKILL_FILE}"
        with choices.editing(None) as stored:
            if not _holds(folder, files):
                if name in self._pages or os.path.lexists(folder):
                    place = self._pages.get(name, folder)
                    raise NameTaken(f"You already have a different skill {name}, at {place}.")
                _create(folder, files)
                stored.skills.pop(key, None)
                stored.of(key).enabled = False
            choice = stored.of(key)
            choice.enabled, choice.name = enabled or choice.enabled, name
        return key


def store(workspace: Workspace, name: str, files: Files, *, enabled: bool = True) -> Skill:
    key = Base(workspace.root).store(name, files, enabled=enabled)
    return Catalog(workspace.root).at(key)


def _holds(folder: Path, files: Files) -> bool:
    return set(folders.files(folder)) == files.keys() and all(
        (folder / name).read_bytes() == content.data for name, content in files.items()
    )


def _create(folder: Path, files: Files) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder.parent, ignore_cleanup_errors=True) as staging:
        for name, content in files.items():
            content.write(Path(staging, name))
        os.rename(staging, folder)
