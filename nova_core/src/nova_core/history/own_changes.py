"""The person's own changes, read from their repository without running or altering anything.

Git only says which files may differ. Nova compares the contents, since without the user's settings
Git would take every file that `core.autocrlf` has converted for a changed one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from nova_core.errors import NovaError
from nova_core.history.setup import is_from_setup
from nova_core.patching.changes import FileChange
from nova_core.project.files import MAX_FILE_BYTES, ProjectFiles
from nova_core.project.repository import find_top
from nova_core.system.display import one_line
from nova_core.system.git import read_blobs, run_git
from nova_core.system.records import sha256

_FILE_MODES = ("100644", "100755")
_LFS_POINTER = b"version https://git-lfs."


@dataclass
class OwnChanges:
    changes: list[FileChange] = field(default_factory=list)
    """A renamed file is one change, whose `before` is the old file's content."""
    hidden: int = 0
    """How many more files may have changed, which a model can't be shown."""

    @property
    def count(self) -> int:
        return len(self.changes) + self.hidden


@dataclass(frozen=True)
class _Entry:
    """A file that may differ. The ids are those of Git's blobs, or None where there is none."""

    path: str
    old_id: str | None = None
    new_id: str | None = None
    renamed_from: str | None = None


def own_changes(files: ProjectFiles, base: str | None = None, *, staged: bool) -> OwnChanges:
    """What is staged, or else all that is uncommitted, untracked visible files included.

    With `base`, it is all since the branch left that commit, committed or not.
    """
    if (top := find_top(files.root)) is None:
        raise NovaError(f"{files.root} is in no Git repository, so there are no changes to read.")
    folder = files.root.relative_to(top).as_posix()
    entries = {each.path: each for each in _tracked(top, folder, _start(top, base), staged)}
    if not staged:
        entries = {path: _Entry(path) for path in _untracked(top, folder, files)} | entries
    visible = [each for _, each in sorted(entries.items()) if _is_visible(files, each)]
    ids = {each.old_id for each in visible} | {each.new_id for each in visible if staged}
    blobs = read_blobs(top, [each for each in ids if each])
    found = OwnChanges(hidden=len(entries) - len(visible))
    for entry in visible:
        before = blobs[entry.old_id] if entry.old_id else None
        try:
            after = blobs.get(entry.new_id or "") if staged else files.read(entry.path)
        except NovaError:  # too large, or a link
            found.hidden += 1
            continue
        if max(len(before or b""), len(after or b"")) > MAX_FILE_BYTES:
            found.hidden += 1
        elif entry.renamed_from or _differ(before, after, staged):
            found.changes.append(FileChange(entry.path, before, after, entry.renamed_from))
    found.changes = [each for each in found.changes if staged or not is_from_setup(each)]
    return found


def _differ(before: bytes | None, after: bytes | None, staged: bool) -> bool:
    if before is None or after is None:
        return before != after
    if before.startswith(_LFS_POINTER) and not staged:
        return f"oid sha256:{sha256(after)}".encode() not in before and before != after
    return before.replace(b"\r\n", b"\n") != after.replace(b"\r\n", b"\n")


def _is_visible(files: ProjectFiles, entry: _Entry) -> bool:
    return not any(files.why(path) for path in (entry.path, entry.renamed_from) if path)


def _start(top: Path, base: str | None) -> str | None:
    """The commit to compare with. A new repository has none."""
    if base is None:
        return run_git(["rev-parse", "--verify", "-q", "HEAD"], top).stdout.strip() or None
    found = run_git(["merge-base", "--end-of-options", base.removesuffix("...HEAD"), "HEAD"], top)
    if found.status != 0:
        raise NovaError(f"{base!r} is no branch or commit that shares history with this one.")
    return found.stdout.strip()


def _tracked(top: Path, folder: str, start: str | None, staged: bool) -> Iterator[_Entry]:
    if start is None:
        for line in _listed(top, "ls-files", "--stage", *_only(folder)):
            facts, path = line.split("\t", 1)
            if facts.startswith(_FILE_MODES):
                yield _Entry(path.removeprefix(f"{folder}/"), None, facts.split()[1])
        return
    options = ["--raw", "--no-abbrev", "--find-renames", *["--cached"] * staged]
    relative = [] if folder == "." else [f"--relative={folder}/"]
    words = iter(_listed(top, "diff", *options, *relative, start, "--"))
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
