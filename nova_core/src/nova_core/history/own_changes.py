"""The person's own changes, read from their repository without running or altering anything.

Git only says which files may differ. Nova compares the contents, since without the user's settings
Git would take every file that `core.autocrlf` has converted for a changed one.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from nova_core.contracts.workspace import OwnChanges
from nova_core.errors import NovaError
from nova_core.history.setup import is_from_setup
from nova_core.history.shown import as_shown
from nova_core.patching.changes import FileChange
from nova_core.patching.render import render_diff
from nova_core.project.files import MAX_FILE_BYTES, ProjectFiles
from nova_core.project.paths import locate, read_regular
from nova_core.project.repository import find_top
from nova_core.system.display import one_line
from nova_core.system.git import read_blobs, run_git
from nova_core.system.records import sha256

_FILE_MODES = ("100644", "100755")
_LFS_POINTER = b"version https://git-lfs."


@dataclass
class Found(OwnChanges):
    diff: str = ""
    paths: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    visible: list[FileChange] = field(default_factory=list)
    """The changes that a model may be shown."""


@dataclass(frozen=True)
class _Entry:
    """A file that may differ. The ids are those of Git's blobs, or None where there is none."""

    path: str
    old_id: str | None = None
    new_id: str | None = None
    renamed_from: str | None = None


def own_changes(
    files: ProjectFiles,
    base: str | None = None,
    *,
    staged: bool,
    untracked: bool,
    only: Collection[str] | None = None,
) -> Found:
    """What is staged, or else all that is uncommitted.

    With `base`, it is all since the branch left that commit, committed or not. A range, such as
    `main..feature`, gives that branch's commits alone.
    """
    if (top := find_top(files.root)) is None:
        raise NovaError(f"{files.root} is in no Git repository, so there are no changes to read.")
    folder, (start, end) = files.root.relative_to(top).as_posix(), _ends(top, base)
    entries = {each.path: each for each in _tracked(top, folder, start, end, staged)}
    in_git = staged or end is not None
    if untracked and not in_git:
        entries = {path: _Entry(path) for path in _untracked(top, folder, files)} | entries
    if only is not None:
        entries = {path: entries[path] for path in entries.keys() & set(only)}
    ids = [(each.old_id, each.new_id if in_git else None) for each in entries.values()]
    blobs = read_blobs(top, list({each for pair in ids for each in pair if each}))
    found, readable = Found(), list[FileChange]()
    for path, entry in sorted(entries.items()):
        changes = _changes(entry, blobs, None if in_git else files.root)
        if changes == []:
            continue
        found.paths.append(path)
        if changes is None or not all(_is_text(files, each) for each in changes):
            found.unread.append(path)
        readable += changes or []
        if any(files.why(each.path) for each in changes or ()):
            found.hidden.append(path)
        else:
            found.visible += changes or []
    found.diff = render_diff(as_shown(files.forms, readable))
    return found


def _changes(entry: _Entry, blobs: dict[str, bytes], root: Path | None) -> list[FileChange] | None:
    """With `root`, the new version is the file there. None if it is too large, or a link."""
    before, after = blobs.get(entry.old_id or ""), blobs.get(entry.new_id or "")
    if root and (entry.new_id or not entry.old_id):
        try:
            after = read_regular(locate(root, entry.path), MAX_FILE_BYTES, entry.path)
        except NovaError:
            return None
    if max(len(before or b""), len(after or b"")) > MAX_FILE_BYTES:
        return None
    if old_path := entry.renamed_from:
        return [FileChange(old_path, before, None), FileChange(entry.path, None, after, old_path)]
    change = FileChange(entry.path, before, after)
    return [change] * (_differ(before, after, not root) and not (root and is_from_setup(change)))


def _is_text(files: ProjectFiles, change: FileChange) -> bool:
    return not change.after or bool(files.forms.to_scan(change.path, change.after))


def _differ(before: bytes | None, after: bytes | None, in_git: bool) -> bool:
    if before is None or after is None:
        return before != after
    if before.startswith(_LFS_POINTER) and not in_git:
        return f"oid sha256:{sha256(after)}".encode() not in before and before != after
    return before.replace(b"\r\n", b"\n") != after.replace(b"\r\n", b"\n")


def _ends(top: Path, base: str | None) -> tuple[str | None, str | None]:
    """The commit to compare with, which a new repository lacks, and a range's last commit."""
    if base is None:
        return run_git(["rev-parse", "--verify", "-q", "HEAD"], top).stdout.strip() or None, None
    left, *right = re.split(r"\.{2,3}", base.removesuffix("...HEAD"), maxsplit=1)
    first, last = (_commit(top, name or "HEAD") for name in (left, *(right or ["HEAD"])))
    found = run_git(["merge-base", first, last], top)
    if found.status != 0:
        raise NovaError(
            f"{base!r} shares no history with this branch. In a shallow clone, fetch more of it."
        )
    return found.stdout.strip(), last if right else None


def _commit(top: Path, name: str) -> str:
    found = run_git(["rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}"], top)
    if found.status != 0:
        raise NovaError(f"{name!r} is no branch or commit of this repository.")
    return found.stdout.strip()


def _tracked(
    top: Path, folder: str, start: str | None, end: str | None, staged: bool
) -> Iterator[_Entry]:
    if start is None:
        for line in _listed(top, "ls-files", "--stage", *_only(folder)):
            facts, path = line.split("\t", 1)
            if facts.startswith(_FILE_MODES):
                yield _Entry(path.removeprefix(f"{folder}/"), None, facts.split()[1])
        return
    options = ["--raw", "--no-abbrev", "--find-renames", *["--cached"] * (staged and not end)]
    relative = [] if folder == "." else [f"--relative={folder}/"]
    words = iter(_listed(top, "diff", *options, *relative, *filter(None, (start, end)), "--"))
    for facts in words:
        old_mode, new_mode, old_id, new_id, status = facts.lstrip(":").split()
        renamed_from = next(words) if status.startswith("R") else None
        old, new = old_mode in _FILE_MODES, new_mode in _FILE_MODES
        entry = _Entry(next(words), old_id if old else None, new_id if new else None, renamed_from)
        if old or new:
            yield entry


def _untracked(top: Path, folder: str, files: ProjectFiles) -> set[str]:
    listed = _listed(top, "ls-files", "--others", "--exclude-standard", *_only(folder))
    return {path.removeprefix(f"{folder}/") for path in listed}.intersection(files.paths())


def _only(folder: str) -> list[str]:
    return [] if folder == "." else ["--", f":(literal){folder}"]


def _listed(top: Path, command: str, *arguments: str) -> list[str]:
    done = run_git([command, "-z", *arguments], top)
    if done.status != 0:
        raise NovaError(f"Git can't read the repository: {one_line(done.stderr, 300)}")
    return done.stdout.split("\0")[:-1]
