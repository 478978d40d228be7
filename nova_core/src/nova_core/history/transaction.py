"""Moving a set of files from their old content to their new, all or none.

The order is: journal, stage each file's new and old content near it, mark "staged", swap each by
renaming, then record the outcome. That last write decides: with it the move has happened, and
without it `settle` takes the move back, in this process or the next. Taking it back only renames,
so it works on a full disk.
"""

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from nova_core.errors import NovaError
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import StateFolder
from nova_core.system.files import patiently, removable, sync_folder, write_durably
from nova_core.system.records import Record, sha256, write_record
from nova_core.visibility.paths import fold, refusal

Age = Literal["old", "new"]
NOT_A_FILE = "not a file"


class Version(NamedTuple):
    """One state of a file. The content of a symbolic link is its target."""

    sha256: str
    mode: int | None = None
    link: bool = False


@dataclass(frozen=True)
class Move:
    id: str
    paths: Sequence[str]
    versions: Mapping[Age, Sequence[Version | None]]
    """For each path. None says that there is no such file."""
    content: Callable[[int, Age], bytes]
    folders: Mapping[Age, Mapping[str, int]]
    """Those that exist on one side only, with their modes. One that holds anything is kept."""
    stages_outside_folders: bool = False
    """Needed where a file and a folder may take each other's name."""


def current_bytes(path: Path) -> bytes | None:
    return patiently(path.read_bytes) if path.is_file() else None


def current_hash(path: Path) -> str | None:
    data = current_bytes(path)
    return sha256(data) if data is not None else NOT_A_FILE if path.exists() else None


def current_mode(path: Path) -> int | None:
    return stat.S_IMODE(path.stat().st_mode) if path.is_file() else None


def entry_bytes(path: Path) -> bytes | None:
    """A file's bytes, or a link's target."""
    return os.fsencode(os.readlink(path)) if path.is_symlink() else current_bytes(path)


def folders_of(path: str) -> list[str]:
    """The folders that lead to a path, outermost first."""
    return [str(folder) for folder in PurePosixPath(path).parents[-2::-1]]


class Places:
    """Finds the paths of one move on the disk, where `a` and `A` may be the same file."""

    def __init__(self, files: ProjectFiles, paths: Iterable[str]) -> None:
        self._files = files
        names = {name for path in paths for name in (path, *folders_of(path))}
        spellings = Counter(map(fold, names))
        self._twins = {name for name in names if spellings[fold(name)] > 1}

    def existing(self, path: str) -> Path | None:
        """Where something of exactly this name lies."""
        return self._if_there(path, self._files.entry(path))

    def existing_folder(self, folder: str) -> Path | None:
        return self._if_there(folder, self.for_folder(folder))

    def for_file(self, path: str) -> Path:
        if (place := self._files.entry(path)) is None:
            raise refusal(path, "a file or a link stands in place of its folder")
        return place

    def for_folder(self, folder: str) -> Path | None:
        """None if a file or a link is in the way."""
        inside = self._files.entry(f"{folder}/-")  # a folder may bear a name that no file may
        return inside and inside.parent

    def _if_there(self, path: str, place: Path | None) -> Path | None:
        if place is None or not os.path.lexists(place):
            return None
        if path not in self._twins:  # `new/b` is itself even where its folder is spelt `New`
            return place
        steps = zip([path, *folders_of(path)[::-1]], [place, *place.parents], strict=False)
        exact = (at.name in os.listdir(at.parent) for name, at in steps if name in self._twins)
        return place if all(exact) else None


class Transaction:
    """Use it with the project locked."""

    def __init__(self, state: StateFolder, files: ProjectFiles, move: Move, journal: Path) -> None:
        self._state = state
        self._move = move
        self._places = Places(files, [*move.paths, *move.folders["old"], *move.folders["new"]])
        self._indexes = range(len(move.paths))
        self._shifting = set(map(fold, [*move.folders["old"], *move.folders["new"]]))
        self._journal = journal
        self._staged_mark = journal.with_suffix(".staged")

    def run(self, journal: Record, record: Callable[[], None]) -> None:
        """Make the move and call `record`. After an exception, call `settle`."""
        write_record(self._journal, self._state.signer.sign(journal))
        sync_folder(self._journal.parent)
        for index in self._indexes:
            self._stage(index, "new")
            self._stage(index, "old")
        self._staged_mark.touch()
        self._in_order("new", lambda index: self._swap(index, "old", "new"))
        self._finish(record)

    def settle(self, recorded: bool, record: Callable[[], None]) -> tuple[bool, list[str]]:
        """End an interrupted move. Returns whether it stands, and the files edited meanwhile."""
        if recorded:
            self._clean_up(leaving="old")
            return True, []
        edited = [i for i in self._indexes if not (self._is(i, "old") or self._is(i, "new"))]
        # An edit made on top of the new content only makes sense with the rest of it.
        forward = bool(edited) and all(self._was_swapped(index) for index in edited)
        if forward:
            self._bring_over("old", "new")
            self._finish(record)
        else:
            self._staged_mark.unlink(missing_ok=True)
            self._bring_over("new", "old")
            self._clean_up(leaving="new")
        return forward, [self._move.paths[index] for index in edited]

    def _is(self, index: int, age: Age) -> bool:
        path, version = self._move.paths[index], self._move.versions[age][index]
        place = self._places.existing(path)
        if place is None or (data := entry_bytes(place)) is None:
            return version is None and (place is None or fold(path) in self._shifting)
        return version is not None and version.sha256 == sha256(data)

    def _staged(self, index: int, age: Age) -> Path:
        folders = folders_of(self._move.paths[index])
        if self._move.stages_outside_folders:
            folders = [each for each in folders if fold(each) not in self._shifting]
        name = f".nova-{self._move.id}-{index}{'-old' * (age == 'old')}.tmp"
        return self._places.for_file("/".join([*folders[-1:], name]))

    def _was_swapped(self, index: int) -> bool:
        written = self._move.versions["new"][index] is not None
        waiting = os.path.lexists(self._staged(index, "new"))
        return written and self._staged_mark.exists() and not waiting

    def _stage(self, index: int, age: Age) -> None:
        if (version := self._move.versions[age][index]) is None:
            return
        staged = self._staged(index, age)
        if (found := entry_bytes(staged)) is not None and sha256(found) == version.sha256:
            if version.mode is not None:  # a kill may have come between the bytes and the mode
                staged.chmod(version.mode)
            return
        data = self._move.content(index, age)
        staged.parent.mkdir(parents=True, exist_ok=True)
        _remove(staged)
        if version.link:
            staged.symlink_to(os.fsdecode(data))
        else:
            write_durably(staged, data, version.mode)

    def _swap(self, index: int, start: Age, end: Age) -> None:
        name = self._move.paths[index]

        def attempt() -> None:
            if not self._is(index, start):
                raise NovaError(f"{name} was changed by another program")
            path = self._places.for_file(name)
            with removable(path):
                if self._move.versions[end][index] is None:
                    path.unlink()
                else:
                    os.replace(self._staged(index, end), path)

        patiently(attempt)
        if not self._is(index, end):
            raise NovaError(f"{name} did not keep what Nova wrote")

    def _in_order(self, end: Age, swap: Callable[[int], None]) -> None:
        """What goes, goes first, since something else may be about to take its name."""
        versions = self._move.versions[end]
        for index in (each for each in self._indexes if versions[each] is None):
            swap(index)
        self._remove_folders("old" if end == "new" else "new")
        for folder, mode in sorted(self._move.folders[end].items()):
            if place := self._places.for_folder(folder):
                place.mkdir(mode, parents=True, exist_ok=True)
        for index in (each for each in self._indexes if versions[each] is not None):
            swap(index)

    def _bring_over(self, start: Age, end: Age) -> None:
        def swap_if_there(index: int) -> None:
            if self._is(index, start):
                self._stage(index, end)
                self._swap(index, start, end)

        self._in_order(end, swap_if_there)

    def _finish(self, record: Callable[[], None]) -> None:
        written = filter(None, map(self._places.existing, self._move.paths))
        staged = (self._staged(index, "old") for index in self._indexes)
        for folder in {path.parent for path in (*written, *staged)}:
            sync_folder(folder)
        record()
        sync_folder(self._journal.parent)
        self._clean_up(leaving="old")

    def _clean_up(self, *, leaving: Age) -> None:
        for index, age in product(self._indexes, self._move.versions):
            _remove(self._staged(index, age))
        if not self._move.stages_outside_folders:
            self._remove_folders(leaving)
        self._staged_mark.unlink(missing_ok=True)
        self._journal.unlink(missing_ok=True)

    def _remove_folders(self, age: Age) -> None:
        for folder in sorted(self._move.folders[age], reverse=True):
            place = self._places.existing_folder(folder)
            if place and not any(place.iterdir()):
                with suppress(PermissionError):  # Windows keeps a program's working folder
                    place.rmdir()


def cause_of(error: BaseException) -> str:
    """Why a write failed, to go inside a sentence."""
    if isinstance(error, OSError) and error.strerror:
        name = error.filename2 or error.filename
        held = "; it may be read-only or open in another program"
        hint = held if isinstance(error, PermissionError) else ""
        return f"{error.strerror} ({name}{hint})" if name else error.strerror
    return str(error).rstrip(".") or "interrupted"


def _remove(staged: Path) -> None:
    if staged.is_symlink():
        staged.unlink()
    elif staged.is_file():
        staged.chmod(0o600)  # Windows won't delete a read-only file
        patiently(staged.unlink)
