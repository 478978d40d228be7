"""What a sandboxed command must not read or change, found anew before each one.

An earlier command has had the run of the project. So, unlike the other walks, this one is not put
off by a cache's mark, and counts a folder that it can't list as private.
"""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from nova_core.visibility.built_in_rules import GENERATED_MARKS, STORES
from nova_core.visibility.globs import FOLDER
from nova_core.visibility.layers import Visibility

_COARSEST_CLOCK_NS = 2 * 10**9


@dataclass
class OffLimits:
    private: list[Path] = field(default_factory=list)
    """Sockets and pipes too. A private folder stands for all that it holds."""
    governing: list[Path] = field(default_factory=list)
    """Settings, ignore files, and the folders of Nova and of version control."""
    listed: dict[Path, int | None] = field(default_factory=dict)
    """When each folder that was entered last changed."""
    began_ns: int = field(default_factory=time.time_ns)

    def is_current(self) -> bool:
        """Whether no name has come or gone since. A folder that had just changed can't tell."""
        settled = self.began_ns - _COARSEST_CLOCK_NS
        return all(at and at < settled and at == _changed(x) for x, at in self.listed.items())


def off_limits(root: Path, visibility: Visibility, governs: Callable[[str], bool]) -> OffLimits:
    found, pending = OffLimits(), [(root, visibility.root_scope)]
    while pending:
        folder, scope = pending.pop()
        found.listed[folder] = _changed(folder)
        try:
            with os.scandir(os.path.join(folder, ".")) as listing:  # the dot needs search rights
                entries = {x.name.replace(FOLDER, " ") + FOLDER * _is_folder(x): x for x in listing}
        except OSError:
            found.private.append(folder)
            continue
        if folder != root:
            scope = visibility.enter(scope, folder.name, None, ".novaignore" in entries)
        is_generated = folder != root and any(mark in entries for mark in GENERATED_MARKS)
        private = visibility.private(scope, list(entries))
        folders = [key for key in entries if key[-1] == FOLDER]
        noise = visibility.noise(scope, folders, with_builds=False) if folders else set()
        for key, entry in entries.items():
            name = entry.name
            if name in STORES or (name[0] in ".nN" and governs(name)):
                found.governing += [] if is_generated and name == ".gitignore" else [folder / name]
            if name == ".git" or key in noise:
                continue
            if (key in private and not _is_generated(entry)) or _is_special(entry):
                found.private.append(folder / name)
            elif key not in private and entry.is_dir(follow_symlinks=False):
                pending.append((folder / name, scope))
    return found


def _changed(folder: Path) -> int | None:
    try:
        return folder.lstat().st_ctime_ns
    except OSError:
        return None


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()


def _is_special(entry: os.DirEntry[str]) -> bool:
    return not (entry.is_file() or entry.is_symlink() or entry.is_dir())


def _is_generated(entry: os.DirEntry[str]) -> bool:
    """Such as an environment named `.env`. No command can mark a folder that it sees as empty."""
    return any(os.path.exists(os.path.join(entry.path, mark)) for mark in GENERATED_MARKS)
