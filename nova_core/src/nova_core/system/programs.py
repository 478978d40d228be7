"""Finding programs. A stranger's folder must never supply one by a bare name."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

_ENVIRONMENT_NAMES = (".venv", "venv", "env", ".env")
_STARTABLE = (".com", ".exe", ".bat", ".cmd")


def find_program(name: str, folder: Path | None = None) -> str | None:
    """The absolute path of a program on PATH, never one in the working folder.

    With `folder`, that project's own virtual environment comes first.
    """
    environment = virtual_environment(folder) if folder else None
    own = [str(scripts_folder(environment))] if environment else []
    return search(name, [*own, *path_entries(os.environ.get("PATH", os.defpath))])


def search(name: str, folders: Iterable[str]) -> str | None:
    """Look in `folders` for a bare name. An absolute one is only checked."""
    if os.path.isabs(name):
        return _startable(name)
    if is_path(name):
        return None
    return next(filter(None, (_startable(os.path.join(each, name)) for each in folders)), None)


def is_path(name: str) -> bool:
    return bool(os.path.dirname(name))


def path_entries(path: str) -> list[str]:
    """The absolute entries of a PATH. The others, empty ones too, mean the working folder."""
    entries = (entry.strip('"') for entry in path.split(os.pathsep))
    return [entry for entry in entries if Path(entry).is_absolute()]


def virtual_environment(folder: Path) -> Path | None:
    candidates = (folder.absolute() / name for name in _ENVIRONMENT_NAMES)
    return next((each for each in candidates if os.path.isfile(each / "pyvenv.cfg")), None)


def nearest_environment(folder: Path, project: Path) -> Path | None:
    """That of the folder, or of the nearest one above it in the project."""
    folder = Path(os.path.normpath(folder))
    above = (each for each in (folder, *folder.parents) if each.is_relative_to(project))
    return next(filter(None, map(virtual_environment, [*above, project])), None)


def scripts_folder(environment: Path) -> Path:
    return environment / ("Scripts" if sys.platform == "win32" else "bin")


def _startable(path: str) -> str | None:
    spellings = [path]
    if sys.platform == "win32" and not path.lower().endswith(_STARTABLE):
        # Node ships a shell script `npm` beside `npm.cmd`, and Windows can't start it.
        listed = os.environ.get("PATHEXT", "").lower().split(";")
        spellings = [path + end for end in [e for e in listed if e in _STARTABLE] or _STARTABLE]
    return next((p for p in spellings if os.path.isfile(p) and os.access(p, os.X_OK)), None)
