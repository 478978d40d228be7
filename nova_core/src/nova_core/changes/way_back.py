"""The one planner for going back: the files without some steps, but with every other edit.

`undo`, `undo --merge`, `rewind` and `redo` differ only in the steps that they give it, and in what
they accept of its plan.
"""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field

from nova_core.changes.as_text import reverse_as_text
from nova_core.errors import NovaError, PatchRefused
from nova_core.history.disk import Places, folders_of, version_at
from nova_core.history.only_copies import lost_sources
from nova_core.history.step import NOT_KEPT, USUAL_MODE, FolderModes, Step, StepFile, Version
from nova_core.history.store import Store
from nova_core.patching.changes import FileChange
from nova_core.project.files import MAX_FILE_BYTES, ProjectFiles
from nova_core.system.files import is_link, read_bytes
from nova_core.system.records import sha256
from nova_core.visibility.built_in import protecting_rule

FileStates = dict[str, Version | None]


@dataclass
class WayBackPlan:
    """The files and folders to change, and what the person should know of the others."""

    files: dict[str, tuple[Version | None, Version | None]] = field(default_factory=dict)
    folders: dict[str, FolderModes] = field(default_factory=dict)
    edited: set[str] = field(default_factory=set)
    """Files that are not as their step left them."""
    merged: set[str] = field(default_factory=set)
    """Files that keep later edits."""
    overlapping: dict[str, str] = field(default_factory=dict)
    """Files whose later edits can't be merged, and why. They are left as they are, or set aside."""
    only_copies: set[str] = field(default_factory=set)
    """Files that may hold what exists nowhere else. They too are left, or set aside."""
    doubtful: set[str] = field(default_factory=set)
    """Files that may hold more than their step's work. A copy of each is set aside."""
    blocked: set[str] = field(default_factory=set)
    """Paths that are unreadable or too large, or have something in their way. They are left."""

    @property
    def spared(self) -> set[str]:
        return self.only_copies | set(self.overlapping)


class WayBack:
    """`steps` are newest first. No file of over `limit` bytes is read, or displaced."""

    def __init__(self, files: ProjectFiles, steps: Sequence[Step], store: Store, limit: int):
        self._files, self._steps, self._store, self._limit = files, steps, store, limit
        self._merges: dict[str, bytes] = {}
        self._on_disk: dict[str, str] = {}
        paths = {path for step in steps for path in step.paths}
        self._places = Places(files.root, paths)
        self._bereft = {step.id for step in steps if lost_sources(step, files.root)}
        self._now: FileStates = {}
        patched = {path for step in steps if step.kind == "patch" for path in step.paths}
        self._unreadable = {path for path in patched if protecting_rule(files.root, path)}
        for path in paths - self._unreadable:
            try:
                self._now[path] = self._look_at(path)
            except (NovaError, OSError):
                self._unreadable.add(path)

    def plan(self, *, set_aside: bool = False) -> WayBackPlan:
        """A file that is left can stand in another's way, so this repeats until none is added."""
        known = WayBackPlan(blocked=set(self._unreadable))
        while True:
            route = WayBackPlan(
                overlapping=dict(known.overlapping), only_copies=set(known.only_copies)
            )
            route.blocked, route.edited = set(known.blocked), known.edited
            left = known.blocked if set_aside else known.blocked | known.spared
            state = {path: version for path, version in self._now.items() if path not in left}
            origins = {path: path for path in state}
            for step in self._steps:
                self._take_back(step, state, origins, route)
            if route.spared == known.spared:
                self._lay_out(state, route)
                if route.blocked == known.blocked:
                    return route
            known = route

    def fill(self, step: Step, route: WayBackPlan) -> None:
        """Make `step` the one that takes this route."""
        hidden = {file.path for each in self._steps for file in each.files if file.hidden}
        step.set_files(route.files)
        step.folders, step.takes_back = route.folders, [each.id for each in self._steps]
        for file in step.files:
            file.hidden = file.path in hidden

    def keep_contents(self, step: Step) -> None:
        """Store what the step displaces and what it writes."""
        for digest in step.contents:
            if digest in self._merges:
                self._store.put(self._merges[digest])
            elif digest in self._on_disk and not self._store.has(digest):
                self._store.keep(self._places.for_file(self._on_disk[digest]))

    def content(self, digest: str) -> bytes | None:
        """None if it is too large to merge or to show."""
        if digest in self._merges:
            return self._merges[digest]
        if digest not in self._on_disk or self._store.has(digest):
            return None if digest == NOT_KEPT else self._store.get_if_within(digest, MAX_FILE_BYTES)
        place = self._places.for_file(path := self._on_disk[digest])
        if place.lstat().st_size > MAX_FILE_BYTES:
            return None
        is_symlink = place.is_symlink()
        data = os.fsencode(os.readlink(place)) if is_symlink else read_bytes(place, MAX_FILE_BYTES)
        if sha256(data) != digest:
            raise NovaError(f"{path} has just been changed by another program. Try again.")
        return data

    def _look_at(self, path: str) -> Version | None:
        if (place := self._places.existing(path)) is None:
            return None
        if stat.S_ISDIR((status := place.lstat()).st_mode) and not is_link(status):
            return None
        if status.st_size > self._limit or (version := version_at(place)) is None:
            raise NovaError(f"{path} is too large, or not a file.")
        self._on_disk[version.sha256] = path
        return version

    def _take_back(
        self, step: Step, state: FileStates, origins: dict[str, str], route: WayBackPlan
    ) -> None:
        """`origins` says under which name each file of `state` is on the disk now."""
        files = {file.path: file for file in step.files if file.path in state}
        route.edited |= {p for p, f in files.items() if _content(state[p]) != _content(f.after)}
        for file in list(files.values()):
            source = files.get(file.renamed_from or "")
            if (
                source
                and state[file.path]
                and not (state[source.path] or source.after or file.before)
            ):
                # Later edits follow a renamed file back to its old name.
                state[source.path], state[file.path] = state[file.path], None
                files[source.path] = source.model_copy(update={"after": file.after})
                origins[source.path], origins[file.path] = origins[file.path], source.path
                del files[file.path]
        for path, file in files.items():
            is_bereft = file.origin == "program" and step.id in self._bereft
            if state[path] and (file.origin == "outside" or (is_bereft and not file.before)):
                route.only_copies.add(origins[path])
            elif is_bereft or step.interrupted:
                route.doubtful.add(origins[path])
            try:
                state[path] = self._reversed(file, state[path])
            except PatchRefused as refusal:
                route.overlapping[origins[path]] = str(refusal)
                state[path] = file.before
            else:
                if _content(state[path]) != _content(file.before):
                    route.merged.add(path)

    def _reversed(self, file: StepFile, now: Version | None) -> Version | None:
        before, after = file.before, file.after
        if now is None and _content(before) == _content(after):
            return None
        if now is None and file.sha256("after") == NOT_KEPT:  # the person has moved it away
            return before
        if _content(now) not in (_content(after), _content(before)):
            if not (now and before and after) or now.link or before.link or after.link:
                raise PatchRefused(f"{file.path} has been made, edited or deleted since.")
            before = before._replace(sha256=self._merge(file.path, before, after, now))
        if not (now and before and after) or before.link or now.link:
            return before
        # A mode, an attribute or a hard link that has been changed since is kept, like any edit.
        return before._replace(
            mode=before.mode if after.mode in (None, now.mode) else now.mode,
            attributes=before.attributes if after.attributes == now.attributes else now.attributes,
            inode=before.inode if after.inode == now.inode else now.inode,
        )

    def _merge(self, path: str, before: Version, after: Version, now: Version) -> str:
        if before.sha256 == after.sha256:
            return now.sha256
        old, new, current = (self.content(each.sha256) for each in (before, after, now))
        if old is None or new is None or current is None:
            raise PatchRefused(f"{path} is too large to merge.")
        data = reverse_as_text(self._files.forms, FileChange(path, old, new), current).after or b""
        self._merges[digest := sha256(data)] = data
        return digest

    def _lay_out(self, state: FileStates, route: WayBackPlan) -> None:
        """Fill in the files and folders to change, and find what is in their way."""
        changed = {path: end for path, end in sorted(state.items()) if end != self._now[path]}
        written = [path for path, end in changed.items() if end]
        wanted = {name: m.before for step in self._steps for name, m in step.folders.items()}
        left_as = {name: m.after for step in self._steps[::-1] for name, m in step.folders.items()}
        for folder in {each for path in written for each in folders_of(path)}:
            wanted[folder] = wanted.get(folder) or USUAL_MODE
        self._places = Places(self._files.root, [*self._now, *wanted])
        for folder, mode in sorted(wanted.items()):
            place = self._places.existing_folder(folder)
            now = stat.S_IMODE(place.stat().st_mode) if place else None
            if place and mode != now and (mode is None or (mode >= 0 and left_as[folder] == now)):
                route.folders[folder] = FolderModes(now, mode)
            elif not place and mode is not None and self._has_room(folder, changed):
                route.folders[folder] = FolderModes(None, mode)
        for path in written:
            parent = path.rpartition("/")[0]
            housed = not parent or parent in route.folders or self._places.existing_folder(parent)
            if not housed or not self._is_vacated(path, changed, route):
                route.blocked.add(path)
        route.files = {path: (self._now[path], end) for path, end in changed.items()}
        route.merged &= changed.keys()

    def _has_room(self, folder: str, changed: FileStates) -> bool:
        """Whether no file or link will stand where this folder, or one above it, should."""
        for each in (*folders_of(folder), folder):
            if self._places.for_folder(each) is None or changed.get(each):
                return each in changed and changed[each] is None
        return True

    def _is_vacated(self, path: str, changed: FileStates, route: WayBackPlan) -> bool:
        """A folder gives its name back to a file only if nothing is left in it."""
        if (place := self._places.existing_folder(path)) is None:
            return True
        if path not in route.folders or route.folders[path].after is not None:
            return False
        inside = (f"{path}/{name}" for name in os.listdir(place))
        return all(
            (each in changed and self._now[each] is not None and changed[each] is None)
            or (each in route.folders and self._is_vacated(each, changed, route))
            for each in inside
        )


def _content(version: Version | None) -> tuple[str, bool] | None:
    return (version.sha256, version.link) if version else None
