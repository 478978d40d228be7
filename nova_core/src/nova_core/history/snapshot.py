"""The visible files as they are before a command, and what differs from that afterwards.

As in Git, a file is read only if its size, times or mode have changed since it was last read.
"""

import json
import os
import stat
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, NamedTuple

from nova_core.errors import NovaError
from nova_core.history.store import Folder, Store
from nova_core.history.transaction import Version, entry_bytes
from nova_core.project.files import ProjectFiles
from nova_core.system.files import is_link, long_path, statuses
from nova_core.visibility.paths import printable, read_regular

MAX_COVERED_BYTES = 10 * 1024 * 1024
_COARSEST_CLOCK_NS = 2 * 10**9  # FAT's
_STAMPED = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_mode", "st_ino")

Snapshot = dict[str, Folder]
Listing = Mapping[str, os.stat_result]


class Entry(NamedTuple):
    kind: Literal["file", "folder", "link"]
    stamp: int
    mode: int
    sha256: str | None = None
    """None if the content is not kept."""
    settled: bool = True
    """False if it was written so recently that another write might leave the same stamp."""


@dataclass
class Differences:
    files: dict[str, tuple[Version | None, Version | None]] = field(default_factory=dict)
    made: dict[str, int] = field(default_factory=dict)
    removed: dict[str, int] = field(default_factory=dict)
    """Folders, with their modes."""
    uncovered: list[str] = field(default_factory=list)
    """What came, went or changed, but is hidden, too large or unreadable."""


def entries_of(folder: Folder) -> dict[str, Entry]:
    return {name: Entry(*values) for name, values in json.loads(folder.entries).items()}


@dataclass
class Camera:
    """For one pass over the project. It keeps at most `room` bytes of content."""

    files: ProjectFiles
    store: Store
    room: int

    def __post_init__(self) -> None:
        self._root = os.path.join(self.files.root, "")
        self._found = Differences()
        self._to_compare = [("", True)]
        """Folders, each with whether it exists now."""

    def take(self, now_ns: int) -> Snapshot:
        """`now_ns` is the time by the disk's own clock."""
        earlier, snapshot = self.store.snapshot(), Snapshot()
        for path, names in self.files.folders().items():
            if (listing := self._list(path)) is None:
                continue
            folder, shown = earlier.get(path), "/".join(names)
            if folder and folder.stamp == _stamp(listing) and folder.shown == shown:
                self.room -= folder.size
            else:
                folder = self._read_folder(path, listing, names, folder, now_ns)
            snapshot[path] = folder
        changed = {path: each for path, each in snapshot.items() if each != earlier.get(path)}
        self.store.update_snapshot(changed, earlier.keys() - snapshot.keys())
        return snapshot

    def compare(self, before: Snapshot) -> Differences:
        """What was visible before is followed, whatever the ignore files have come to say."""
        while self._to_compare:
            self._compare_folder(*self._to_compare.pop(), before)
        self._found.uncovered.sort()
        return self._found

    def _list(self, folder: str) -> Listing | None:
        try:
            return statuses(self._root + folder)
        except OSError:
            return None

    def _read_folder(
        self, path: str, listing: Listing, names: list[str], earlier: Folder | None, now_ns: int
    ) -> Folder:
        known = entries_of(earlier) if earlier else {}
        entries = {name: _entry(status) for name, status in listing.items()}
        room, reliable = self.room, True
        for name in (each for each in names if each in entries and entries[each].kind == "file"):
            status, old = listing[name], known.get(name)
            if old and old.sha256 and old.settled and old.stamp == entries[name].stamp:
                digest, self.room = old.sha256, self.room - status.st_size
            elif (kept := self._keep(path + name, status)) is None:
                reliable &= status.st_size > MAX_COVERED_BYTES  # else it may work next time
                continue
            else:
                digest = kept
            settled = max(status.st_mtime_ns, status.st_ctime_ns) < now_ns - _COARSEST_CLOCK_NS
            entries[name] = entries[name]._replace(sha256=digest, settled=settled)
            reliable &= settled
        stamp = _stamp(listing) if reliable else None
        return Folder(stamp, "/".join(names), room - self.room, json.dumps(entries))

    def _keep(self, path: str, status: os.stat_result) -> str | None:
        """Store a file's content or a link's target, if that is possible."""
        place = long_path(self.files.root / path)
        try:
            if is_link(status):
                data = entry_bytes(place) if stat.S_ISLNK(status.st_mode) else None
            else:
                data = read_regular(place, min(MAX_COVERED_BYTES, self.room), path)
        except (NovaError, OSError):
            return None
        if data is None:
            return None
        self.room -= len(data)
        return self.store.put(data)

    def _compare_folder(self, path: str, exists: bool, before: Snapshot) -> None:
        if (listing := self._list(path) if exists else {}) is None:
            self._found.uncovered.append(printable(path))
            return
        folder = before.get(path)
        if folder and exists and folder.stamp == _stamp(listing):
            if '"folder"' in folder.entries:  # most have no subfolder, and need no second look
                inner = (f"{path}{name}/" for name in listing)
                self._to_compare += [(each, True) for each in inner if each in before]
            return
        known = entries_of(folder) if folder else {}
        for name in sorted(known.keys() | listing.keys()):
            self._compare_entry(path + name, known.get(name), listing.get(name), before)

    def _compare_entry(
        self, path: str, old: Entry | None, status: os.stat_result | None, before: Snapshot
    ) -> None:
        new = _entry(status) if status else None
        was_folder, is_folder = f"{path}/" in before, new is not None and new.kind == "folder"
        if was_folder and is_folder:
            self._to_compare.append((f"{path}/", True))
            return
        if old and new and old.stamp == new.stamp and old.settled:
            return
        if not self._covers(path, old, new, was_folder):
            slash = "/" if is_folder or (old and old.kind == "folder") else ""
            self._found.uncovered.append(printable(path) + slash)
            return
        earlier = Version(old.sha256, old.mode) if old and old.sha256 else None
        later = None
        if status and new and not is_folder:
            if (digest := self._keep(path, status)) is None:
                self._found.uncovered.append(printable(path))
                return
            later = Version(digest, link=True) if new.kind == "link" else Version(digest, new.mode)
        if earlier != later:
            self._found.files[path] = earlier, later
        if old and was_folder:
            self._found.removed[path] = old.mode
        if new and is_folder:
            self._found.made[path] = new.mode
        if was_folder or is_folder:
            self._to_compare.append((f"{path}/", is_folder))

    def _covers(self, path: str, old: Entry | None, new: Entry | None, was_folder: bool) -> bool:
        """A file that was there but hidden must never pass for a new one: rewind deletes those."""
        if old:
            return was_folder or old.sha256 is not None
        return bool(new and new.kind != "link" and self.files.shows(path, new.kind == "folder"))


def _entry(status: os.stat_result) -> Entry:
    mode = stat.S_IMODE(status.st_mode)
    if is_link(status):
        return Entry("link", hash(_STAMPED(status)), mode)
    if stat.S_ISDIR(status.st_mode):
        return Entry("folder", 0, mode)
    return Entry("file", hash(_STAMPED(status)), mode)


def _stamp(listing: Listing) -> int:
    """Python's hash of numbers is the same in every process, unlike that of a string."""
    names = zlib.crc32("/".join(listing).encode(errors="surrogatepass"))
    # A subfolder's times are left out, or every change would also disturb the folder above.
    return hash(
        (names, *[_STAMPED(s) if s.st_mode & stat.S_IFREG else 0 for s in listing.values()])
    )
