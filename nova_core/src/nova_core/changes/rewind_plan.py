"""Working out the files as they would be without some steps, but with every other edit."""

import os
import stat
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from nova_core.changes.as_text import reverse_as_text
from nova_core.errors import NovaError, PatchRefused
from nova_core.history.timeline import Step, StepFile
from nova_core.history.transaction import Places, Version, entry_bytes, folders_of
from nova_core.patching.changes import FileChange
from nova_core.project.files import MAX_FILE_BYTES, ProjectFiles
from nova_core.system.files import is_link
from nova_core.system.records import sha256

State = dict[str, Version | None]


@dataclass
class RewindPlan:
    files: list[StepFile] = field(default_factory=list)
    made_folders: dict[str, int] = field(default_factory=dict)
    removed_folders: dict[str, int] = field(default_factory=dict)
    merged: set[str] = field(default_factory=set)
    """Files that keep later edits."""
    overlapping: set[str] = field(default_factory=set)
    """Files whose later edits can't be merged. They are left as they are, or set aside."""
    blocked: set[str] = field(default_factory=set)
    """Paths that can't be read or written, because something else is in the way. They are left."""


class Planner:
    """`steps` are newest first. `stored` gives the content of any version that they name."""

    def __init__(
        self, files: ProjectFiles, steps: Sequence[Step], stored: Callable[[str], bytes]
    ) -> None:
        self._files = files
        self._steps = steps
        self._stored = stored
        self._merges: dict[str, bytes] = {}
        self._on_disk: dict[str, str] = {}
        paths = {path for step in steps for path in step.paths}
        self._places = Places(files, paths)
        self._now: State = {}
        self._unreadable: set[str] = set()
        for path in paths:
            try:
                self._now[path] = self._look_at(path)
            except (NovaError, OSError):
                self._unreadable.add(path)

    def content(self, digest: str) -> bytes:
        if digest in self._merges:
            return self._merges[digest]
        if digest not in self._on_disk:
            return self._stored(digest)
        path = self._on_disk[digest]
        data = entry_bytes(self._places.for_file(path))
        if data is None or sha256(data) != digest:
            raise NovaError(f"{path} has just been changed by another program. Try again.")
        return data

    def plan(self, *, set_aside: bool) -> RewindPlan:
        """A file that is left can stand in another's way, so this repeats until none is added."""
        overlapping, blocked = set[str](), set(self._unreadable)
        while True:
            plan = RewindPlan(overlapping=set(overlapping), blocked=set(blocked))
            left = blocked if set_aside else blocked | overlapping
            state = {path: version for path, version in self._now.items() if path not in left}
            origins = {path: path for path in state}
            for step in self._steps:
                self._take_back(step, state, origins, plan)
            if plan.overlapping == overlapping:
                self._lay_out(state, plan)
                if plan.blocked == blocked:
                    return plan
            overlapping, blocked = plan.overlapping, plan.blocked

    def _look_at(self, path: str) -> Version | None:
        place = self._places.existing(path)
        if place is None or (place.is_dir() and not is_link(place)):
            return None
        status = place.lstat()
        if status.st_size > MAX_FILE_BYTES or (data := entry_bytes(place)) is None:
            raise NovaError(f"{path} is too large, or not a file.")
        self._on_disk[digest := sha256(data)] = path
        link = place.is_symlink()
        return Version(digest, None if link else stat.S_IMODE(status.st_mode), link)

    def _take_back(
        self, step: Step, state: State, origins: dict[str, str], plan: RewindPlan
    ) -> None:
        """`origins` says under which name each file of `state` is on the disk now."""
        files = {file.path: file for file in step.files if file.path in state}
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
            try:
                state[path] = self._reversed(file, state[path])
            except PatchRefused:
                plan.overlapping.add(origins[path])
                state[path] = file.before
            else:
                if _content(state[path]) != _content(file.before):
                    plan.merged.add(path)

    def _reversed(self, file: StepFile, now: Version | None) -> Version | None:
        before, after = file.before, file.after
        if now is None and _content(before) == _content(after):
            return None
        if _content(now) not in (_content(after), _content(before)):
            if not (now and before and after) or now.link or before.link or after.link:
                raise PatchRefused("There is nothing to merge.")
            before = before._replace(sha256=self._merge(file.path, before, after, now))
        # A mode that has been changed since is kept, like any later edit.
        if now and before and after and after.mode not in (None, now.mode):
            return before if before.link or now.link else before._replace(mode=now.mode)
        return before

    def _merge(self, path: str, before: Version, after: Version, now: Version) -> str:
        if before.sha256 == after.sha256:
            return now.sha256
        change = FileChange(path, self.content(before.sha256), self.content(after.sha256))
        data = reverse_as_text(self._files.forms, change, self.content(now.sha256)).after or b""
        self._merges[digest := sha256(data)] = data
        return digest

    def _lay_out(self, state: State, plan: RewindPlan) -> None:
        """Fill in the files and folders to change, and find what is in their way."""
        changed = {path: end for path, end in sorted(state.items()) if end != self._now[path]}
        written = [path for path, end in changed.items() if end]
        wanted: dict[str, int | None] = {}
        for step in self._steps:
            wanted |= dict.fromkeys(step.made_folders) | step.removed_folders
        for folder in (each for path in written for each in folders_of(path)):
            wanted[folder] = wanted.get(folder) or 0o777
        self._places = Places(self._files, [*self._now, *wanted])
        for folder, mode in sorted(wanted.items()):
            place = self._places.existing_folder(folder)
            if place and mode is None:
                plan.removed_folders[folder] = stat.S_IMODE(place.stat().st_mode) | 0o700
            elif not place and mode is not None and self._has_room(folder, changed):
                plan.made_folders[folder] = mode | 0o700
        for path in written:
            parent = path.rpartition("/")[0]
            housed = (
                not parent or parent in plan.made_folders or self._places.existing_folder(parent)
            )
            if not housed or not self._is_vacated(path, changed, plan):
                plan.blocked.add(path)
        plan.files = [
            StepFile(path=path, before=self._now[path], after=end) for path, end in changed.items()
        ]
        plan.merged &= changed.keys()

    def _has_room(self, folder: str, changed: State) -> bool:
        """Whether no file or link will stand where this folder, or one above it, should."""
        for each in (*folders_of(folder), folder):
            if self._places.for_folder(each) is None or changed.get(each):
                return each in changed and changed[each] is None
        return True

    def _is_vacated(self, path: str, changed: State, plan: RewindPlan) -> bool:
        """A folder gives its name back to a file only if nothing is left in it."""
        if (place := self._places.existing_folder(path)) is None:
            return True
        if path not in plan.removed_folders:
            return False
        inside = (f"{path}/{name}" for name in os.listdir(place))
        return all(
            (each in changed and self._now[each] is not None and changed[each] is None)
            or (each in plan.removed_folders and self._is_vacated(each, changed, plan))
            for each in inside
        )


def _content(version: Version | None) -> tuple[str, bool] | None:
    return (version.sha256, version.link) if version else None
