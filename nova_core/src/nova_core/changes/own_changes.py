"""The person's own changes, read from their repository without running or altering anything.

Git only says which files may differ, since comparing them is when it would run their filters and
refresh its index. Nova compares the contents.
"""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from nova_core.changes.moves import moved_out_of_sight, moved_pairs
from nova_core.contracts.workspace import OwnChanges
from nova_core.errors import NovaError
from nova_core.history.setup import is_from_setup
from nova_core.history.shown import as_shown
from nova_core.patching.changes import FileChange
from nova_core.patching.render import render_diff
from nova_core.project.files import MAX_FILE_BYTES, ProjectFiles
from nova_core.state.folder import NAME
from nova_core.system.git import Git, GitFailed
from nova_core.system.records import sha256
from nova_core.visibility.paths import locate, read_regular
from nova_core.visibility.repository import find_top
from nova_core.visibility.standing import rules_in_git

_FILE_MODES = ("100644", "100755")
_CONVERSIONS = ("ident", "working-tree-encoding", "filter")
_LINK = "120000"
_LFS_POINTER = b"version https://git-lfs."
_MARKS_A_PARTIAL_CLONE = re.compile(r"remote\..+\.promisor|extensions\.partialclone")


@dataclass
class Found(OwnChanges):
    diff: str = ""
    paths: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    visible: list[FileChange] = field(default_factory=list)
    """The changes that a model may be shown."""


@dataclass(frozen=True)
class _Candidate:
    """A file that may differ. The ids are those of Git's blobs, or None where there is none."""

    path: str
    old_id: str | None = None
    new_id: str | None = None
    renamed_from: str | None = None
    is_link: bool = False
    is_closed: bool = False
    """It is only named: a submodule, new and hidden, or known only to a filter to have changed."""
    checked_out: bytes | None = None
    """The old version as Git would write it to the disk, where that differs from its blob."""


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
    git, folder = Git(top, personal=True), files.root.relative_to(top).as_posix()
    with _explaining_failure(git):
        start, end = _ends(git, base)
    in_git = staged or end is not None
    with _explaining_failure(git, start, end):
        # What either side's rules make private is so on both. The base may have moved on since.
        tip = _commit_id(git, re.split(r"\.{2,3}", base or "")[0] or "HEAD")
        sides = {start, end, tip, _commit_id(git, "HEAD")}
        files.keep_private([each for side in sides for each in rules_in_git(git, side)])
        entries = {each.path: each for each in _tracked(git, folder, start, end, staged)}
        if untracked and not in_git:
            entries = {each.path: each for each in _untracked(git, folder, files)} | entries
            for move in _moves(git, files.root, entries.values()):
                del entries[move.renamed_from or ""]
                entries[move.path] = move
        if only is not None:
            entries = {path: entries[path] for path in entries.keys() & set(only)}
        ids = [(each.old_id, each.new_id if in_git else None) for each in entries.values()]
        blobs = git.blobs(list({each for pair in ids for each in pair if each}))
        if not in_git:
            entries |= {x.path: x for x in _converted(git, folder, entries.values(), blobs)}
    return _compared(files, entries, blobs, in_git)


@contextmanager
def _explaining_failure(git: Git, *commits: str | None) -> Iterator[None]:
    try:
        yield
    except GitFailed as error:
        # `git fetch` leaves a partial clone's old contents on the server. A diff downloads them.
        if any(commits) and any(map(_MARKS_A_PARTIAL_CLONE.fullmatch, git.keys)):
            command = " ".join(["git diff --stat --no-renames", *filter(None, commits)])
            raise NovaError(
                "This partial clone lacks some of the contents to compare, and Nova fetches"
                f" nothing. `{command}` downloads them."
            ) from error
        raise NovaError(f"Git can't read the repository: {error}") from error


def _compared(
    files: ProjectFiles, entries: dict[str, _Candidate], blobs: dict[str, bytes], in_git: bool
) -> Found:
    found, readable = Found(), list[FileChange]()
    gone = (x for x in entries.values() if x.old_id and not x.new_id)
    moved = moved_out_of_sight(files, {x.path: blobs[x.old_id or ""] for x in gone})
    for path, entry in sorted(entries.items()):
        changes = _changes(entry, blobs, None if in_git else files.root)
        if changes == []:
            continue
        found.paths.append(path)
        if changes is None or not all(_is_text(files, each) for each in changes):
            found.unread.append(path)
        readable += changes or []
        names = [path] if entry.is_closed else [each.path for each in changes or ()]
        if path in moved or any(map(files.why, names)):
            found.hidden.append(path)
        else:
            found.visible += changes or []
    found.diff = render_diff(as_shown(files.forms, readable))
    return found


def _changes(
    entry: _Candidate, blobs: dict[str, bytes], root: Path | None
) -> list[FileChange] | None:
    """With `root`, the new version is the file there. None if it can only be named."""
    if entry.is_closed:
        return None
    before, after = (
        entry.checked_out or blobs.get(entry.old_id or ""),
        blobs.get(entry.new_id or ""),
    )
    if root and entry.is_link and os.path.islink(root / entry.path):
        after = os.fsencode(os.readlink(root / entry.path).replace(os.sep, "/"))
    elif root and (entry.new_id or not entry.old_id):
        try:
            after = _on_disk(root, entry.path)
        except NovaError:
            return None
        if after is None and entry.new_id:  # outside a sparse checkout, or with a garbled name
            return None
    if entry.is_link:
        return None if before != after or entry.renamed_from else []
    if max(len(before or b""), len(after or b"")) > MAX_FILE_BYTES:
        return None
    if old_path := entry.renamed_from:
        return [FileChange(old_path, before, None), FileChange(entry.path, None, after, old_path)]
    change = FileChange(entry.path, before, after)
    return [change] * (_differ(before, after, not root) and not (root and is_from_setup(change)))


def _on_disk(root: Path, path: str) -> bytes | None:
    return read_regular(locate(root, path), MAX_FILE_BYTES, path)


def _converted(
    git: Git, folder: str, entries: Collection[_Candidate], blobs: dict[str, bytes]
) -> Iterator[_Candidate]:
    """The candidates whose attributes make the file on the disk differ from its blob."""
    prefix = "" if folder == "." else f"{folder}/"
    both = {prefix + x.path: x for x in entries if x.old_id and x.new_id and not x.is_link}
    asked = "".join(f"{path}\0" for path in both).encode()
    words = git.entries("check-attr", "--stdin", *_CONVERSIONS, stdin=asked)
    for path, attribute, value in zip(words[::3], words[1::3], words[2::3], strict=True):
        if value in ("unspecified", "unset"):
            continue
        entry = both[path]
        blob = entry.old_id or ""
        if attribute != "filter":
            written = git.ask("cat-file", "--filters", f"--path={path}", blob)
            both[path] = entry = replace(entry, checked_out=written)
            yield entry
        elif any(key.startswith(f"filter.{value}.") for key in git.keys):
            old = entry.checked_out or blobs[blob]
            if not (entry.new_id or "").strip("0") and _only_a_filter_can_tell(git, path, old):
                yield replace(entry, is_closed=True)


def _only_a_filter_can_tell(git: Git, path: str, old: bytes) -> bool:
    """Whether a file with a new time is as long as when Git last saw it, and unlike its blob."""
    try:
        new = _on_disk(git.folder, path) or b""
    except NovaError:
        return False
    if old.startswith(_LFS_POINTER) or not _differ(old, new, in_git=False):
        return False
    return b" size: %d\t" % len(new) in git.ask("ls-files", "--debug", *_only(path))


def _moves(git: Git, root: Path, entries: Collection[_Candidate]) -> list[_Candidate]:
    """Git finds no rename that isn't staged, and would show such a file twice, whole."""
    gone = {x.path: x.old_id for x in entries if x.old_id and not x.new_id and not x.is_link}
    new = dict[str, bytes]()
    for each in (x for x in entries if gone and x == _Candidate(x.path)):
        with suppress(NovaError):
            new[each.path] = _on_disk(root, each.path) or b""
    blobs = git.blobs(list(gone.values())) if new else {}
    pairs = moved_pairs({path: blobs.get(blob, b"") for path, blob in gone.items()}, new)
    return [_Candidate(path, gone[old], gone[old], old) for old, path in pairs]


def _is_text(files: ProjectFiles, change: FileChange) -> bool:
    return not change.after or bool(files.forms.to_scan(change.path, change.after))


def _differ(before: bytes | None, after: bytes | None, in_git: bool) -> bool:
    if before is None or after is None:
        return before != after
    if before.startswith(_LFS_POINTER) and not in_git:
        return f"oid sha256:{sha256(after)}".encode() not in before and before != after
    return before.replace(b"\r\n", b"\n") != after.replace(b"\r\n", b"\n")


def _ends(git: Git, base: str | None) -> tuple[str | None, str | None]:
    """The commit to compare with, which a new repository lacks, and a range's last commit."""
    if base is None:
        return _commit_id(git, "HEAD"), None
    left, *right = re.split(r"\.{2,3}", base.removesuffix("...HEAD"), maxsplit=1)
    first, last = (_commit(git, name or "HEAD") for name in (left, *(right or ["HEAD"])))
    # What a merge in progress brings in from the base is not the branch's own.
    merged = None if right else _commit_id(git, "MERGE_HEAD")
    found = git.run("merge-base", first, last, *filter(None, [merged]))
    if found.status != 0:
        raise NovaError(f"{base!r} shares no history with this branch.{_if_shallow(git)}")
    return found.stdout.decode().strip(), last if right else None


def _commit(git: Git, name: str) -> str:
    if found := _commit_id(git, name):
        return found
    hint = f" There is origin/{name}." if _commit_id(git, f"origin/{name}") else ""
    raise NovaError(f"{name!r} is no branch or commit of this repository.{hint}{_if_shallow(git)}")


def _commit_id(git: Git, name: str) -> str | None:
    found = git.run("rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}")
    return found.stdout.decode().strip() if found.status == 0 else None


def _if_shallow(git: Git) -> str:
    if git.ask("rev-parse", "--is-shallow-repository").strip() != b"true":
        return ""
    return " The clone is shallow: fetch that branch, with its history."


def _tracked(
    git: Git, folder: str, start: str | None, end: str | None, staged: bool
) -> Iterator[_Candidate]:
    if start is None:
        for line in git.entries("ls-files", "--stage", *_only(folder)):
            facts, path = line.split("\t", 1)
            mode, new_id, _ = facts.split()
            yield _candidate(path.removeprefix(f"{folder}/"), ("", ""), (mode, new_id))
        return
    options = ["--raw", "--no-abbrev", "--find-renames", *["--cached"] * (staged and not end)]
    relative = [] if folder == "." else [f"--relative={folder}/"]
    words = iter(git.entries("diff", *options, *relative, *filter(None, (start, end)), "--"))
    for facts in words:
        old_mode, new_mode, old_id, new_id, status = facts.lstrip(":").split()
        renamed_from = next(words) if status.startswith("R") else None
        path = next(words)
        if status == "U":
            raise NovaError(f"{path} has a conflict, so it isn't staged. Resolve it, and add it.")
        yield _candidate(path, (old_mode, old_id), (new_mode, new_id), renamed_from)


def _candidate(
    path: str, old: tuple[str, str], new: tuple[str, str], renamed_from: str | None = None
) -> _Candidate:
    """`old` and `new` are each a mode and an id. Of a file that became a link, the file counts."""
    for modes in (_FILE_MODES, [_LINK]):
        old_id, new_id = (blob if mode in modes else None for mode, blob in (old, new))
        if old_id or new_id:
            return _Candidate(path, old_id, new_id, renamed_from, is_link=_LINK in modes)
    return _Candidate(path, is_closed=True)


def _untracked(git: Git, folder: str, files: ProjectFiles) -> Iterator[_Candidate]:
    """A folder with nothing visible in it, such as `node_modules`, is one entry."""
    visible = set(files.paths())
    folders = {path[: each.end()] for path in visible for each in re.finditer("/", path)}
    ignoring = ("--exclude-standard", f"--exclude={NAME}/")
    for listed in git.entries("ls-files", "--others", *ignoring, *_only(folder)):
        path = listed.removeprefix(f"{folder}/")
        above = (path[: each.end()] for each in re.finditer("/", path))
        name = next((each for each in above if each not in folders), path)
        yield _Candidate(name, is_closed=path not in visible)


def _only(path: str) -> list[str]:
    return [] if path == "." else ["--", f":(literal){path}"]
