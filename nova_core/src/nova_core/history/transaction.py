"""Moving a step's files from their state before it to that after it, all or none.

The order is: journal, stage each file's two contents near it, mark "staged", swap each by renaming,
then record the outcome. That last write decides: with it the step has happened, and without it
`settle` takes the step back, in this process or the next. Taking it back only renames, so it works
on a full disk.

A file that renaming would rob of its hard links or its attributes is overwritten where it lies.
"""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product, zip_longest
from pathlib import Path

from nova_core.errors import NovaError
from nova_core.history.disk import Places, folders_of, version_at
from nova_core.history.step import SIDES, USUAL_MODE, Side, Step, Version
from nova_core.history.store import Store
from nova_core.system.attributes import set_attributes
from nova_core.system.files import patiently, removable, sync_folder, write_durably
from nova_core.visibility.paths import fold

_OTHER: dict[Side, Side] = {"before": "after", "after": "before"}
_SECTOR = 512


def staged_name(step_id: str, index: int, side: Side) -> str:
    return f".nova-{step_id}-{index}{'-old' * (side == 'before')}.tmp"


class Transaction:
    """Use it with the project locked and the store open. `on_swap` is told how many are done."""

    def __init__(
        self,
        root: Path,
        step: Step,
        store: Store,
        journal: Path,
        on_swap: Callable[[int], None] = lambda done: None,
    ) -> None:
        self._step, self._files, self._store, self._on_swap = step, step.files, store, on_swap
        self._places = Places(root, [*step.paths, *step.folders])
        self._indexes = range(len(step.files))
        self._shifting = {fold(name) for name, modes in step.folders.items() if None in modes}
        self._linked = {file.before: file.path for file in step.files if file.before}
        self._journal, self._staged_mark = journal, journal.with_suffix(".staged")

    def run(self, record: Callable[[], None]) -> None:
        """Once the journal is written, make the move and call `record`. If it raises, `settle`."""
        self._set_folder_modes("before", at_least=0o700)
        for index in self._indexes:
            self._stage(index, "after")
            if self._files[index].after:  # a file that goes is renamed, and so stages itself
                self._stage(index, "before")
        self._staged_mark.touch()
        self._in_order("after", lambda index: self._swap(index, "after"))
        self._finish(record)

    def settle(self, recorded: bool, record: Callable[[], None]) -> tuple[bool, list[str]]:
        """End an interrupted move. Returns whether it stands, and the files edited meanwhile."""
        if recorded:
            self._shift_folders("after")  # in format 1, a patch's folders went last
            self._clean_up("after")
            return True, []
        edited = [i for i in self._indexes if not (self._is(i, "before") or self._is(i, "after"))]
        edited = [index for index in edited if not self._mend_if_torn(index)]
        # An edit made on top of the new content only makes sense with the rest of it.
        forward = bool(edited) and all(self._was_swapped(index) for index in edited)
        if forward:
            self._bring_over("after")
            self._finish(record)
        else:
            self._staged_mark.unlink(missing_ok=True)
            self._bring_over("before")
            self._clean_up("before")
        return forward, [self._files[index].path for index in edited]

    def staged(self, index: int, side: Side) -> Path:
        """It lies outside the folders that come or go, since one may take a file's name."""
        staying = (f for f in folders_of(self._files[index].path) if fold(f) not in self._shifting)
        return self._places.inside(
            max(staying, default=""), staged_name(self._step.id, index, side)
        )

    def _is(self, index: int, side: Side) -> bool:
        file = self._files[index]
        place = self._places.existing(file.path)
        if place is None or (found := version_at(place)) is None:
            return file.on(side) is None and (place is None or fold(file.path) in self._shifting)
        return found.sha256 == file.sha256(side)

    def _was_swapped(self, index: int) -> bool:
        waiting = os.path.lexists(self.staged(index, "after"))
        return bool(self._files[index].after) and self._staged_mark.exists() and not waiting

    def _stage(self, index: int, side: Side) -> None:
        if (version := self._files[index].on(side)) is None:
            return
        staged = self.staged(index, side)
        if (found := version_at(staged)) is None or found.sha256 != version.sha256:
            staged.parent.mkdir(parents=True, exist_ok=True)
            _remove(staged)
            if version.link:
                staged.symlink_to(os.fsdecode(self._store.get(version.sha256)))
            elif moved := self._moved_with_links(index, side, version):
                os.link(moved, staged)
            else:
                write_durably(staged, self._store.pieces(version.sha256), version.mode)
        # Again for one that was there, since a kill may have come between the bytes and these.
        _set_mode_and_attributes(staged, version)

    def _moved_with_links(self, index: int, side: Side, version: Version) -> Path | None:
        """The file itself, if it has hard links and only changes its name."""
        source = self._linked.get(version) if version.inode and side == "after" else None
        place = self._places.existing(source) if source and not self._files[index].before else None
        return place if place and version_at(place) == version else None

    def _swap(self, index: int, end: Side) -> None:
        file, staged = self._files[index], self.staged(index, end)

        def attempt() -> None:
            version, path = file.on(end), self._places.for_file(file.path)
            in_place = self._must_stay_in_place(index, path, staged)
            if not (self._is(index, _OTHER[end]) or (in_place and self._is(index, end))):
                raise NovaError(f"{file.path} was changed by another program")
            with removable(path):
                if version and in_place:
                    _overwrite(path, staged, version)
                elif version:
                    os.replace(staged, path)
                elif end == "after":
                    os.replace(path, self.staged(index, "before"))
                else:
                    path.unlink()

        patiently(attempt)
        if not self._is(index, end):
            raise NovaError(f"{file.path} did not keep what Nova wrote")

    def _must_stay_in_place(self, index: int, path: Path, staged: Path) -> bool:
        before, after = self._files[index].before, self._files[index].after
        if not (before and after and (after.inode or after.attributes)):
            return False
        there, ready = (version_at(each, lambda _: "") for each in (path, staged))
        if not (there and ready):
            return False
        linked = after.inode is not None and before.inode == after.inode == there.inode
        return linked or ready.attributes != there.attributes == after.attributes

    def _mend_if_torn(self, index: int) -> bool:
        """An overwrite that was cut short leaves sectors of both contents, and nothing else."""
        file = self._files[index]
        path, before, after = self._places.existing(file.path), file.before, file.after
        if not (path and before and after and (after.inode or after.attributes) and path.is_file()):
            return False
        with path.open("rb") as torn:
            found = iter(partial(torn.read, _SECTOR), b"")
            old, new = (_sectors(self._store.pieces(each.sha256)) for each in (before, after))
            rows = zip_longest(found, old, new, fillvalue=b"")
            if [1 for now, a, b in rows if now not in (a, b, a + b[len(a) :], b + a[len(b) :])]:
                return False
        self._stage(index, "before")
        _overwrite(path, self.staged(index, "before"), before)
        return True

    def _in_order(self, end: Side, swap: Callable[[int], None]) -> None:
        """What goes, goes first, since something else may be about to take its name."""
        going = [index for index in self._indexes if self._files[index].on(end) is None]
        coming = [index for index in self._indexes if self._files[index].on(end)]
        for done, index in enumerate(going):
            self._on_swap(done)
            swap(index)
        self._shift_folders(end)
        for done, index in enumerate(coming, len(going)):
            self._on_swap(done)
            swap(index)

    def _bring_over(self, end: Side) -> None:
        def swap_if_there(index: int) -> None:
            if self._is(index, _OTHER[end]):
                self._stage(index, end)
                self._swap(index, end)

        self._in_order(end, swap_if_there)

    def _shift_folders(self, end: Side) -> None:
        """One that holds anything is kept."""
        folders = sorted(self._step.folders.items())
        for folder in (name for name, modes in reversed(folders) if modes.on(end) is None):
            place = self._places.existing_folder(folder)
            if place and not any(place.iterdir()):
                with suppress(PermissionError):  # Windows keeps a program's working folder
                    place.rmdir()
        for folder, modes in folders:
            if (mode := modes.on(end)) is not None and (place := self._places.for_folder(folder)):
                place.mkdir(mode & 0o777 | 0o700, parents=True, exist_ok=True)

    def _set_folder_modes(self, side: Side, at_least: int = 0) -> None:
        for folder, modes in sorted(self._step.folders.items(), reverse=not at_least):
            mode = modes.on(side)
            if mode not in (None, USUAL_MODE) and (place := self._places.existing_folder(folder)):
                with suppress(PermissionError):  # it is someone else's
                    place.chmod((mode or 0) | at_least)

    def _finish(self, record: Callable[[], None]) -> None:
        folders = {folder for file in self._files for folder in folders_of(file.path)}
        for place in filter(None, map(self._places.existing_folder, folders)):
            sync_folder(place)
        sync_folder(self._places.inside("", "."))
        record()
        self._clean_up("after")

    def _clean_up(self, end: Side) -> None:
        for index, side in product(self._indexes, SIDES):
            if self._files[index].on(side):
                _remove(self.staged(index, side))
        self._set_folder_modes(end)
        self._staged_mark.unlink(missing_ok=True)
        self._journal.unlink(missing_ok=True)


def cause_of(error: BaseException) -> str:
    """Why a write failed, to go inside a sentence."""
    if isinstance(error, OSError) and error.strerror:
        names = [str(name) for name in (error.filename2, error.filename) if name]
        name = min(names, key=lambda each: each.endswith(".tmp"), default=None)
        held = "; it may be read-only or open in another program"
        hint = held if isinstance(error, PermissionError) else ""
        return f"{error.strerror} ({name}{hint})" if name else error.strerror
    return str(error).rstrip(".") or "interrupted"


def _overwrite(path: Path, staged: Path, version: Version) -> None:
    with staged.open("rb") as source, path.open("r+b") as target:
        shutil.copyfileobj(source, target)
        target.truncate()
        target.flush()
        os.fsync(target.fileno())
    with suppress(PermissionError):  # it is someone else's
        _set_mode_and_attributes(path, version)
    _remove(staged)


def _set_mode_and_attributes(path: Path, version: Version) -> None:
    if version.attributes:
        set_attributes(path, version.attributes)
    if version.mode is not None and not version.link:
        path.chmod(version.mode)


def _sectors(pieces: Iterable[bytes]) -> Iterator[bytes]:
    return (piece[at : at + _SECTOR] for piece in pieces for at in range(0, len(piece), _SECTOR))


def _remove(staged: Path) -> None:
    if sys.platform == "win32" and staged.is_file() and not staged.is_symlink():
        staged.chmod(0o600)  # Windows won't delete a read-only file
    if os.path.lexists(staged):
        patiently(staged.unlink)
