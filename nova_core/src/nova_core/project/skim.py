"""A quick look at many files, to learn which of them are worth reading through the whole guard."""

import os
import stat
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from nova_core.errors import PathRefused
from nova_core.system.files import is_link, long_path
from nova_core.visibility.paths import NO_LINK_OR_WAIT, locate

_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | NO_LINK_OR_WAIT


def skim(root: Path, listed: Iterable[str], limit: int) -> Iterator[tuple[str, bytes | None]]:
    """Each path with its bytes, or with None if anything about it is out of the ordinary.

    The paths must come from the walk, which has checked their names and the rules. What may have
    changed since is checked again, but a folder once rather than for each of its files.
    Nothing is to be sent from these bytes: read the file with `ProjectFiles.read` for that.
    """
    for folder, paths in groupby(listed, lambda path: path[: path.rfind("/") + 1]):
        try:
            place = locate(root, folder) if folder else root
        except PathRefused:
            yield from ((path, None) for path in paths)
            continue
        start = os.path.join(long_path(place, always=True), "")
        for path in paths:
            yield path, _bytes(start + path[len(folder) :], limit)


def _bytes(file: str, limit: int) -> bytes | None:
    try:
        status = os.lstat(file)
        if not stat.S_ISREG(status.st_mode) or is_link(status) or status.st_size > limit:
            return None
        handle = os.open(file, _FLAGS)
        try:
            data = os.read(handle, status.st_size + 1)
        finally:
            os.close(handle)
    except (OSError, UnicodeError):
        return None
    return data if len(data) == status.st_size else None
