"""What a long-running Nova remembers of a project, so that a request needn't read all of it again.

As in Git, a file or folder counts as unchanged while its times, size and identity are.
"""

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from nova_core.project.editorconfig import NAME as EDITORCONFIG
from nova_core.system.files import long_path
from nova_core.system.listing import COARSEST_CLOCK_NS
from nova_core.visibility.layers import Visibility
from nova_core.visibility.walk import Listing, walk

Stamp = tuple[int, int, int, int]

_SECOND = 10**9
_TICK = _SECOND // 20
_MILLISECOND = _SECOND // 1000
_MOST_BYTES = 96 * 1024 * 1024


def stamp(path: str) -> Stamp | None:
    try:
        status = os.lstat(path)
    except (OSError, UnicodeError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _settled(stamp: Stamp | None, moment: int) -> bool:
    """Whether any write since `moment` must have left another stamp."""
    if stamp is None:
        return True
    tick = _TICK if stamp[0] % _SECOND else COARSEST_CLOCK_NS
    return stamp[0] < moment - tick and stamp[1] < moment - _TICK


def _times_show_new_files(folders: Iterable[Stamp | None]) -> bool:
    """FAT, exFAT and some cloud drives leave a folder's times alone. Their clocks are coarse."""
    return any(moment % _MILLISECOND for each in folders if each for moment in each[:2])


@dataclass
class Memory:
    root: Path
    _listing: Listing | None = None
    _basis: object = None
    _stamps: dict[str, Stamp | None] = field(default_factory=dict)
    _texts: dict[str, tuple[Stamp, bytes]] = field(default_factory=dict)
    _hashes: dict[str, tuple[Stamp, str]] = field(default_factory=dict)
    _decoding: object = None
    _size: int = 0

    def __post_init__(self) -> None:
        self._start = os.path.join(long_path(self.root, always=True), "")

    def listing(self, rules: Visibility, warn: Callable[[str], None]) -> Listing:
        """The last one, if all that it was made from is unchanged. `rules` must be fresh."""
        basis, now = (rules.basis, [*rules.sources]), time.time_ns()
        usable = self._listing if basis == self._basis else None
        if usable and all(stamp(path) == was for path, was in self._stamps.items()):
            return usable
        seen: list[str] = []
        found = walk(self.root, rules, warn, visit=lambda at, _: seen.append(self._place(at)))
        self._stamps = {path: stamp(path) for path in (*seen, *map(_spelled, rules.sources))}
        settled = all(_settled(each, now) for each in self._stamps.values())
        lasts = settled and _times_show_new_files(self._stamps[each] for each in seen)
        self._listing, self._basis = found if lasts else None, basis
        return found

    def expect_decoding(self, paths: Iterable[str], encodings: object) -> None:
        """Forget the texts if something that states an encoding has changed."""
        inside = [self._place(path) for path in paths if path.endswith(EDITORCONFIG)]
        outer = [_spelled(folder / EDITORCONFIG) for folder in (self.root, *self.root.parents)]
        decoding = encodings, {path: stamp(path) for path in (*inside, *outer)}
        if decoding != self._decoding:
            self._texts, self._size, self._decoding = {}, 0, decoding

    def texts(self, paths: Iterable[str]) -> dict[str, bytes]:
        """What `keep` was given for those of these files that are unchanged."""
        kept = ((path, self._texts[path]) for path in paths if path in self._texts)
        return {path: text for path, (was, text) in kept if stamp(self._place(path)) == was}

    def keep(self, path: str, text: bytes, read_after: int) -> None:
        self._size -= len(self._texts.pop(path, (None, b""))[1])
        now = stamp(self._place(path))
        if now and _settled(now, read_after) and self._size + len(text) <= _MOST_BYTES:
            self._texts[path] = now, text
            self._size += len(text)

    def is_unchanged(self, path: str, digest: str) -> bool:
        """Whether the file surely still has this hash, which `note_hash` was told."""
        return self._hashes.get(path) == (stamp(self._place(path)), digest)

    def note_hash(self, path: str, digest: str, read_after: int) -> None:
        if (now := stamp(self._place(path))) and _settled(now, read_after):
            self._hashes[path] = now, digest

    def _place(self, path: str) -> str:
        return self._start + path.replace("/", os.sep)


def _spelled(path: Path) -> str:
    return str(long_path(path))
