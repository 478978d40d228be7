"""What the team shares: which pages and folders are skills, and their defaults."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator

from nova_core.api import NovaError
from nova_skills import records

FILE = "nova-skills.json"
Key = Literal["description", "files", "tags"]
KEYS: tuple[Key, ...] = ("description", "files", "tags")
Switch = Literal["shell", "editor"]


def _inside_project(path: str) -> str:
    clean = path.replace("\\", "/").removeprefix("./").rstrip("/")
    if ":" in clean or {"", ".", ".."} & set(clean.split("/")):
        raise ValueError(f"{path} must be a relative path inside the project")
    return clean


ProjectPath = Annotated[str, AfterValidator(_inside_project)]


class Marks(records.Record):
    pages: list[ProjectPath] = []
    bases: dict[ProjectPath, dict[Key, str]] = {}
    """For each folder, the front-matter keys that its pages use in place of ours."""
    defaults: dict[ProjectPath, dict[Switch, bool]] = {}


def read(root: Path) -> Marks:
    return records.read(_path(root), Marks)


def editing(root: Path) -> AbstractContextManager[Marks]:
    return records.editing(_path(root), Marks)


def _path(root: Path) -> Path:
    if (root / FILE).is_symlink():
        raise NovaError(f"{FILE} is a link. Replace it with the file itself.")
    return root / FILE
