"""A step's paths on the disk: where they lie, and what is there now.

A step may hold files that no model sees, so the ignore rules have no say here. But no path leaves
the project, passes through a link, or enters version control or Nova's own folders.
"""

import hashlib
import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO

from nova_core.errors import NovaError
from nova_core.history.step import Version
from nova_core.system.attributes import attributes_of
from nova_core.system.files import is_link, long_path, open_to_read
from nova_core.system.records import sha256
from nova_core.visibility.paths import MAX_PATH, NO_LINK_OR_WAIT, fold, name_fault, refusal

MAX_DEPTH = 100
NOT_A_FILE = "not a file"
# With the ways in which Windows can spell them.
_NEVER_ENTERED = r"(?:\.(?:git|hg|svn|bzr|jj|nova_agents|nova-agent)|git~\d)[. ]*"
_BAD_NAME = re.compile(rf"/(?:\.{{0,2}}|{_NEVER_ENTERED})/|[\0\ud800-\udfff]")


def is_never_entered(name: str) -> bool:
    return bool(re.fullmatch(_NEVER_ENTERED, fold(name)))


def is_reachable(path: str) -> bool:
    if len(path) > MAX_PATH or path.count("/") >= MAX_DEPTH or _BAD_NAME.search(f"/{fold(path)}/"):
        return False
    return sys.platform != "win32" or not any(map(name_fault, path.split("/")))


def folders_of(path: str) -> list[str]:
    """The folders that lead to a path, outermost first."""
    return [path[: slash.start()] for slash in re.finditer("/", path)]


def hash_of(file: BinaryIO) -> str:
    seen = hashlib.sha256()
    while piece := file.read(1024 * 1024):
        seen.update(piece)
    return seen.hexdigest()


def version_at(
    place: Path,
    read: Callable[[BinaryIO], str] = hash_of,
    read_link: Callable[[bytes], str] = sha256,
) -> Version | None:
    """The file or symbolic link that lies there. The functions give its content's hash."""
    try:
        status = os.lstat(place)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(status.st_mode):
        return Version(read_link(os.fsencode(os.readlink(place))), link=True)
    if is_link(status) or not stat.S_ISREG(status.st_mode):
        return None
    with open_to_read(place, NO_LINK_OR_WAIT) as file:
        digest = read(file)
    inode = status.st_ino if status.st_nlink > 1 else None
    return Version(digest, stat.S_IMODE(status.st_mode), False, attributes_of(place, status), inode)


def current_hash(place: Path) -> str | None:
    version = version_at(place)
    return version.sha256 if version else NOT_A_FILE if os.path.lexists(place) else None


class Places:
    """Finds the paths of one step, on a disk where `a` and `A` may be the same file."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self._root = os.path.join(root, "")
        names = {name for path in paths for name in (path, *folders_of(path))}
        spellings = Counter(map(fold, names))
        self._twins = {name for name in names if spellings[fold(name)] > 1}
        self._reachable = set(filter(is_reachable, names))

    def existing(self, path: str) -> Path | None:
        """Where something of exactly this name lies."""
        return self._if_there(path, self._reach(path, folders_of(path)))

    def existing_folder(self, folder: str) -> Path | None:
        return self._if_there(folder, self.for_folder(folder))

    def for_file(self, path: str) -> Path:
        if (place := self._reach(path, folders_of(path))) is None:
            raise refusal(path, "a file or a link stands in place of its folder")
        return place

    def for_folder(self, folder: str) -> Path | None:
        """None if a file or a link is in the way."""
        return self._reach(folder, [*folders_of(folder), folder])

    def inside(self, folder: str, name: str) -> Path:
        """For a file of Nova's own. The project's folder is ""."""
        if (place := self.for_folder(folder) if folder else Path(self._root)) is None:
            raise refusal(folder, "a file or a link stands in its place")
        return long_path(place / name)

    def _reach(self, path: str, through: list[str]) -> Path | None:
        if path not in self._reachable:
            raise NovaError(f"Nova never writes to {path!r}.")
        for folder in through:
            try:
                status = os.lstat(self._spelled(folder))
            except FileNotFoundError:
                break
            if not stat.S_ISDIR(status.st_mode) or is_link(status):
                return None
        return Path(self._spelled(path))

    def _spelled(self, path: str) -> str | Path:
        place = self._root + path
        return long_path(Path(place)) if sys.platform == "win32" else place

    def _if_there(self, path: str, place: Path | None) -> Path | None:
        if place is None or not os.path.lexists(place):
            return None
        if path not in self._twins:  # `new/b` is itself even where its folder is spelt `New`
            return place
        steps = zip([path, *folders_of(path)[::-1]], [place, *place.parents], strict=False)
        exact = (at.name in os.listdir(at.parent) for name, at in steps if name in self._twins)
        return place if all(exact) else None
