"""Finding what is private: to mask its lines in output, and to keep it from a sandboxed command.

Unlike the walk for a model, this one enters hidden folders. It runs around every command, so a
folder is sorted again only when its names or its rules have changed.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from nova_core.system.files import is_link, long_path
from nova_core.system.listing import COARSEST_CLOCK_NS
from nova_core.visibility.built_in_rules import GENERATED_MARKS, STORES
from nova_core.visibility.generated import DOUBTFUL_NAMES
from nova_core.visibility.globs import FOLDER
from nova_core.visibility.layers import MARKS_OF_PRIVACY, Scope, Visibility

Stamps = Mapping[str, int | None]
"""By folder, a number that changes with its names. It must have been taken just now."""

_JUDGED_BY_CONTENT = {name.rstrip("/") for name in DOUBTFUL_NAMES}
_UNKNOWN = None, None, None


class _Names(NamedTuple):
    files: list[str]
    folders: list[str]
    """With links to folders, as `files` is with all other links."""
    links: list[str]
    special: list[str]
    """Sockets and pipes."""


class _Sorted(NamedTuple):
    names: _Names
    private: set[str]
    noise: set[str]
    """Dependencies, environments and caches."""
    built: set[str]
    """The same and a build's output, among the folders that are not private."""
    is_generated: bool


@dataclass
class OffLimits:
    private: list[Path] = field(default_factory=list)
    """Sockets and pipes too. A private folder stands for all that it holds."""
    governing: list[Path] = field(default_factory=list)
    """Settings, ignore files, and the folders of Nova and of version control."""
    listed: dict[str, int | None] = field(default_factory=dict)
    """When each folder that was entered last changed."""
    began_ns: int = field(default_factory=time.time_ns)

    def is_current(self) -> bool:
        """Whether no name has come or gone since. A folder that had just changed can't tell."""
        settled = self.began_ns - COARSEST_CLOCK_NS
        return all(at and at < settled and at == _changed(x) for x, at in self.listed.items())


class Survey:
    def __init__(self, root: Path) -> None:
        self._root, self._start = root, os.path.join(root, "")
        self._known: dict[str, tuple[int | None, object, _Sorted]] = {}

    def own_files(
        self, rules: Visibility, stamps: Stamps
    ) -> Iterator[tuple[str, list[str], list[str]]]:
        """Each folder but dependencies and tools' output, its files, and the private ones of them.

        A program follows links, so those to a file or a private folder count.
        """
        pending, entered = [("", rules.root_scope, False)], set[str]()
        while pending:
            folder, scope, is_private = pending.pop()
            try:
                scope, seen = self._sorted(folder, scope, rules, stamps, is_private)
            except OSError:
                continue
            if seen.is_generated:
                continue
            files = seen.names.files
            private = files if is_private else seen.private and seen.private.intersection(files)
            yield folder, files, sorted(name for name in private if name not in STORES)
            for name in seen.names.folders:
                is_hidden = is_private or name in seen.private
                if name in STORES or name in (seen.noise if is_hidden else seen.built):
                    continue
                if name in seen.names.links:
                    target = os.path.realpath(self._start + folder + name)
                    if not is_hidden or target in entered or self._root.is_relative_to(target):
                        continue
                    entered.add(target)
                pending.append((f"{folder}{name}/", scope, is_hidden))

    def off_limits(
        self, rules: Visibility, stamps: Stamps, governs: Callable[[str], bool]
    ) -> OffLimits:
        """An earlier command has had the run of the project. So a cache's mark doesn't put this
        off, and a folder that can't be listed counts as private.
        """
        found, pending = OffLimits(), [("", rules.root_scope)]
        while pending:
            folder, scope = pending.pop()
            place = self._start + folder
            found.listed[place] = _changed(place)
            try:
                scope, seen = self._sorted(folder, scope, rules, stamps)
            except OSError:
                found.private.append(Path(place))
                continue
            names = seen.names
            for name in (x for x in (*names.files, *names.folders) if x[0] in ".nN"):
                is_tools_own = seen.is_generated and name == ".gitignore"
                if name in STORES or (governs(name) and not is_tools_own):
                    found.governing.append(Path(place, name))
            private = (x for x in seen.private - {".git"} if not _is_generated(place + x))
            found.private += (Path(place, name) for name in sorted({*private, *names.special}))
            shut = {".git", *seen.private, *seen.noise, *names.links}
            pending += ((f"{folder}{name}/", scope) for name in names.folders if name not in shut)
        return found

    def _sorted(
        self, folder: str, scope: Scope, rules: Visibility, stamps: Stamps, is_private: bool = False
    ) -> tuple[Scope, _Sorted]:
        """The folder's own scope, given its parent's, and its entries."""
        stamp, (old_stamp, old_basis, old) = stamps.get(folder), self._known.get(folder, _UNKNOWN)
        # Where a link leads can change with no trace in its folder.
        is_vouched_for = old and stamp is not None and stamp == old_stamp and not old.names.links
        names = old.names if old and is_vouched_for else _list(self._start + folder)
        if folder:
            has_rules = not is_private and not set(MARKS_OF_PRIVACY).isdisjoint(names.files)
            scope = rules.enter(scope, folder.split("/")[-2], None, has_rules)
        basis = rules.basis_of_privacy(scope)
        is_same = old and old.names == names and old_basis == basis
        if not (old and is_same) or _JUDGED_BY_CONTENT & {name.lower() for name in names.folders}:
            old = _sort(names, scope, rules, is_root=not folder)
        self._known[folder] = stamp, basis, old
        return scope, old


def _sort(names: _Names, scope: Scope, rules: Visibility, *, is_root: bool) -> _Sorted:
    folders = {name.replace(FOLDER, " ") + FOLDER: name for name in names.folders}
    entries = [*(name.replace(FOLDER, " ") for name in names.files), *folders]
    private = rules.private(scope, entries)
    open_folders = [entry for entry in folders if entry not in private]
    return _Sorted(
        names,
        {x for x in names.files if x.replace(FOLDER, " ") in private}
        | {name for entry, name in folders.items() if entry in private},
        {folders[x] for x in rules.noise(scope, [*folders], with_builds=False)},
        {folders[x] for x in rules.noise(scope, open_folders, with_builds=True)},
        not is_root and not {*names.files, *names.folders}.isdisjoint(GENERATED_MARKS),
    )


def _list(folder: str) -> _Names:
    names = _Names([], [], [], [])
    # The dot needs the right to search the folder.
    with os.scandir(long_path(Path(folder)) if sys.platform == "win32" else f"{folder}.") as found:
        for entry in found:
            if entry.is_file(follow_symlinks=False):
                names.files.append(entry.name)
            elif is_link(entry):
                names.links.append(entry.name)
                (names.folders if os.path.isdir(entry) else names.files).append(entry.name)
            elif entry.is_dir():
                names.folders.append(entry.name)
            else:
                names.files.append(entry.name)
                names.special.append(entry.name)
    return names


def _changed(folder: str) -> int | None:
    try:
        return os.lstat(folder).st_ctime_ns
    except OSError:
        return None


def _is_generated(place: str) -> bool:
    """Such as an environment named `.env`. No command can mark a folder that it sees as empty."""
    return any(os.path.exists(os.path.join(place, mark)) for mark in GENERATED_MARKS)
