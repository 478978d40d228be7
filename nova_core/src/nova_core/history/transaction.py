"""Moving a set of files from one side of an operation to the other, all or none.

The order is: journal, stage each file's new and old content beside it, mark "staged", swap each by
renaming, then record the new status. That last write decides: with it the move has happened,
and without it `settle` takes the move back, in this process or the next. Taking it back only
renames, so it works on a full disk.
"""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Literal

from nova_core.errors import NovaError
from nova_core.history.operations import SIDES, OperationRecord, Operations, Side
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import StateFolder
from nova_core.state.stored import Stored
from nova_core.system.files import patiently, removable, sync_folder, write_durably
from nova_core.system.records import sha256, write_record

Direction = Literal["apply", "undo"]


class Journal(Stored):
    direction: Direction
    operation: OperationRecord
    modes: list[int | None]
    """Each file's permission bits when the move began."""
    new_folders: list[str]


def current_bytes(path: Path) -> bytes | None:
    return patiently(path.read_bytes) if path.is_file() else None


def current_hash(path: Path) -> str | None:
    data = current_bytes(path)
    return sha256(data) if data is not None else "not a file" if path.exists() else None


def current_mode(path: Path) -> int | None:
    return stat.S_IMODE(path.stat().st_mode) if path.is_file() else None


class Transaction:
    """Use it with the project locked."""

    def __init__(self, state: StateFolder, files: ProjectFiles, journal: Journal) -> None:
        self._state = state
        self._files = files
        self._operations = Operations(state)
        self._journal = journal
        self._operation = journal.operation
        self._indexes = range(len(journal.operation.files))
        self._source: Side = "before" if journal.direction == "apply" else "after"
        self._target: Side = "after" if journal.direction == "apply" else "before"
        self._journal_path = state.path(f"journal-{self._operation.id}.json")
        self._staged_mark = self._journal_path.with_suffix(".staged")

    @classmethod
    def begin(
        cls,
        state: StateFolder,
        files: ProjectFiles,
        operation: OperationRecord,
        direction: Direction,
    ) -> "Transaction":
        modes = [current_mode(files.protected(path)) for path in operation.paths]
        parents = {str(up) for path in operation.paths for up in PurePosixPath(path).parents[:-1]}
        missing = sorted(folder for folder in parents if not files.protected(folder).exists())
        if direction == "apply":
            operation.created_folders = missing
            for file, mode in zip(operation.files, modes, strict=True):
                file.mode = mode
        journal = Journal(
            direction=direction, operation=operation, modes=modes, new_folders=missing
        )
        return cls(state, files, journal)

    def run(self, record: Callable[[], None]) -> None:
        """Make the move and call `record`. After an exception, call `settle`."""
        write_record(self._journal_path, self._state.signer.sign(self._journal.to_record()))
        sync_folder(self._journal_path.parent)
        for index in self._indexes:
            self._stage(index, self._target)
            self._stage(index, self._source)
        self._staged_mark.touch()
        for index in self._indexes:
            self._swap(index, self._source, self._target)
        self._finish(record)

    def settle(self, record: Callable[[], None]) -> tuple[bool, list[str]]:
        """End an interrupted move. Returns whether it stands, and the files edited meanwhile."""
        recorded = self._operations.get(self._operation.id).status == "APPLIED"
        if recorded == (self._journal.direction == "apply"):
            self._clean_up(moved=True)
            return True, []
        edited = [index for index in self._indexes if self._side(index) is None]
        # An edit made on top of the new content only makes sense with the rest of it.
        forward = bool(edited) and all(self._was_swapped(index) for index in edited)
        if forward:
            self._bring_over(self._source, self._target)
            self._finish(record)
        else:
            self._staged_mark.unlink(missing_ok=True)
            self._bring_over(self._target, self._source)
            self._clean_up(moved=False)
        return forward, [self._operation.paths[index] for index in edited]

    def _path(self, index: int) -> Path:
        return self._files.protected(self._operation.files[index].path)

    def _staged(self, index: int, side: Side) -> Path:
        old = "" if side == self._target else "-old"
        return self._path(index).with_name(f".nova-{self._operation.id}-{index}{old}.tmp")

    def _hash(self, index: int, side: Side) -> str | None:
        file = self._operation.files[index]
        return file.before if side == "before" else file.after

    def _side(self, index: int) -> Side | None:
        """Which side a file is on now. None means that someone else has changed it."""
        found = current_hash(self._path(index))
        sides = (self._target, self._source)
        return next((side for side in sides if found == self._hash(index, side)), None)

    def _was_swapped(self, index: int) -> bool:
        written = self._hash(index, self._target) is not None
        return (
            written
            and self._staged_mark.exists()
            and not self._staged(index, self._target).exists()
        )

    def _mode(self, index: int, side: Side) -> int | None:
        file, found = self._operation.files[index], self._journal.modes[index]
        if side == self._source:
            return found
        if side == "before":
            changed = file.executable is not None or file.restored_mode is not None
            return file.mode if found is None or changed else found
        if file.restored_mode is not None:
            return file.restored_mode
        if file.renamed_from in self._operation.paths:
            found = self._journal.modes[self._operation.paths.index(file.renamed_from)]
        if file.executable is None or (found is None and not file.executable):
            return found
        plain = (0o644 if found is None else found) & ~0o111
        return plain | (plain & 0o444) >> 2 if file.executable else plain

    def _stage(self, index: int, side: Side) -> None:
        staged = self._staged(index, side)
        if self._hash(index, side) in (None, current_hash(staged)):
            return
        if (data := self._operations.copy(self._operation, index, side)) is not None:
            staged.parent.mkdir(parents=True, exist_ok=True)
            _remove(staged)
            write_durably(staged, data, self._mode(index, side))

    def _swap(self, index: int, old: Side, new: Side) -> None:
        def attempt() -> None:
            path = self._path(index)
            if current_hash(path) != self._hash(index, old):
                raise NovaError(f"{self._operation.paths[index]} was changed by another program")
            with removable(path):
                if self._hash(index, new) is None:
                    path.unlink()
                else:
                    os.replace(self._staged(index, new), path)

        patiently(attempt)
        if current_hash(self._path(index)) != self._hash(index, new):
            raise NovaError(f"{self._operation.paths[index]} did not keep what Nova wrote")

    def _bring_over(self, old: Side, new: Side) -> None:
        for index in self._indexes:
            if current_hash(self._path(index)) == self._hash(index, old):
                self._stage(index, new)
                self._swap(index, old, new)

    def _finish(self, record: Callable[[], None]) -> None:
        for folder in {self._path(index).parent for index in self._indexes}:
            sync_folder(folder)
        record()
        sync_folder(self._journal_path.parent)
        self._clean_up(moved=True)

    def _clean_up(self, *, moved: bool) -> None:
        for index, side in product(self._indexes, SIDES):
            _remove(self._staged(index, side))
        unwanted = [] if moved else self._journal.new_folders
        if moved and self._journal.direction == "undo":
            unwanted = self._operation.created_folders
        for folder in sorted(unwanted, reverse=True):
            path = self._files.protected(folder)
            if path.is_dir() and not any(path.iterdir()):
                with suppress(PermissionError):  # Windows keeps a program's working folder
                    path.rmdir()
        self._staged_mark.unlink(missing_ok=True)
        self._journal_path.unlink(missing_ok=True)


def _remove(staged: Path) -> None:
    if staged.is_file():
        staged.chmod(0o600)  # Windows won't delete a read-only file
        patiently(staged.unlink)
