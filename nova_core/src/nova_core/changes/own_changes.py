"""The person's own changes, read from their repository without running or altering anything.

Git only says which files may differ. Nova compares the contents, since without the user's settings
Git would take every file that `core.autocrlf` has converted for a changed one.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from nova_core.contracts.workspace import OwnChanges
from nova_core.errors import NovaError
from nova_core.history.setup import is_from_setup
from nova_core.history.shown import as_shown
from nova_core.patching.changes import FileChange
from nova_core.patching.render import render_diff
from nova_core.project.files import MAX_FILE_BYTES, ProjectFiles
from nova_core.system.display import one_line
from nova_core.system.git import read_blobs, run_git
from nova_core.system.records import sha256
from nova_core.visibility.paths import locate, read_regular
from nova_core.visibility.repository import find_top

_FILE_MODES = ("100644", "100755")
_LINK = "120000"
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
    is_link: bool = False
    is_closed: bool = False
    """It has changed, but is only named: a submodule, or something new that no model is shown."""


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
        entries = {each.path: each for each in _untracked(top, folder, files)} | entries
        for move in _moves(top, files.root, entries.values()):
            del entries[move.renamed_from or ""]
            entries[move.path] = move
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
        names = [path] if entry.is_closed else [each.path for each in changes or ()]
        if any(map(files.why, names)):
            found.hidden.append(path)
        else:
            found.visible += changes or []
    found.diff = render_diff(as_shown(files.forms, readable))
    return found


def _changes(entry: _Entry, blobs: dict[str, bytes], root: Path | None) -> list[FileChange] | None:
    """With `root`, the new version is the file there. None if it can only be named."""
    if entry.is_closed:
        return None
    before, after = blobs.get(entry.old_id or ""), blobs.get(entry.new_id or "")
    if root and entry.is_link and os.path.islink(root / entry.path):
        after = os.fsencode(os.readlink(root / entry.path).replace(os.sep, "/"))
    elif root and (entry.new_id or not entry.old_id):
        try:
            after = _on_disk(root, entry.path)
        except NovaError:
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


def _moves(top: Path, root: Path, entries: Collection[_Entry]) -> list[_Entry]:
    """Git finds no rename that isn't staged, and would show such a file twice, whole."""
    gone = {x.path: x.old_id for x in entries if x.old_id and not x.new_id and not x.is_link}
    new = dict[str, bytes]()
    for each in (x for x in entries if gone and x == _Entry(x.path)):
        with suppress(NovaError):
            new[each.path] = _on_disk(root, each.path) or b""
    blobs = read_blobs(top, list(gone.values())) if new else {}
    pairs = _alike({path: blobs.get(blob, b"") for path, blob in gone.items()}, new)
    return [_Entry(path, gone[old], gone[old], old) for old, path in pairs]


def _alike(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> Iterator[tuple[str, str]]:
    """The pairs of paths that share over half of their lines, each path in its best pair."""
    holders, sizes, pairs = defaultdict(list), Counter[str](), []
    for path, data in old.items():
        for line in set(data.splitlines()):
            holders[line].append(path)
            sizes[path] += 1
    for path, data in new.items():
        lines = set(data.splitlines())
        for other, shared in Counter(x for line in lines for x in holders.get(line, ())).items():
            if (share := shared / max(len(lines), sizes[other])) > 1 / 2:
                same_name = PurePosixPath(path).name == PurePosixPath(other).name
                pairs.append((share, same_name, other, path))
    taken = set[str]()
    for _, _, other, path in sorted(pairs, reverse=True):
        if taken.isdisjoint((other, path)):
            taken |= {other, path}
            yield other, path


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
        return _commit_id(top, "HEAD"), None
    left, *right = re.split(r"\.{2,3}", base.removesuffix("...HEAD"), maxsplit=1)
    first, last = (_commit(top, name or "HEAD") for name in (left, *(right or ["HEAD"])))
    # What a merge in progress brings in from the base is not the branch's own.
    merged = None if right else _commit_id(top, "MERGE_HEAD")
    found = run_git(["merge-base", first, last, *filter(None, [merged])], top)
    if found.status != 0:
        raise NovaError(f"{base!r} shares no history with this branch.{_if_shallow(top)}")
    return found.stdout.strip(), last if right else None


def _commit(top: Path, name: str) -> str:
    if found := _commit_id(top, name):
        return found
    hint = f" There is origin/{name}." if _commit_id(top, f"origin/{name}") else ""
    raise NovaError(f"{name!r} is no branch or commit of this repository.{hint}{_if_shallow(top)}")


def _commit_id(top: Path, name: str) -> str | None:
    found = run_git(["rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}"], top)
    return found.stdout.strip() if found.status == 0 else None


def _if_shallow(top: Path) -> str:
    if run_git(["rev-parse", "--is-shallow-repository"], top).stdout.strip() != "true":
        return ""
    return " The clone is shallow: fetch that branch, with its history."


def _tracked(
    top: Path, folder: str, start: str | None, end: str | None, staged: bool
) -> Iterator[_Entry]:
    if start is None:
        for line in _listed(top, "ls-files", "--stage", *_only(folder)):
            facts, path = line.split("\t", 1)
            mode, new_id, _ = facts.split()
            yield _entry(path.removeprefix(f"{folder}/"), ("", ""), (mode, new_id))
        return
    options = ["--raw", "--no-abbrev", "--find-renames", *["--cached"] * (staged and not end)]
    relative = [] if folder == "." else [f"--relative={folder}/"]
    words = iter(_listed(top, "diff", *options, *relative, *filter(None, (start, end)), "--"))
    for facts in words:
        old_mode, new_mode, old_id, new_id, status = facts.lstrip(":").split()
        renamed_from = next(words) if status.startswith("R") else None
        path = next(words)
        if status == "U":
            raise NovaError(f"{path} has a conflict, so it isn't staged. Resolve it, and add it.")
        yield _entry(path, (old_mode, old_id), (new_mode, new_id), renamed_from)


def _entry(
    path: str, old: tuple[str, str], new: tuple[str, str], renamed_from: str | None = None
) -> _Entry:
    """`old` and `new` are each a mode and an id. Of a file that became a link, the file counts."""
    for modes in (_FILE_MODES, [_LINK]):
        old_id, new_id = (blob if mode in modes else None for mode, blob in (old, new))
        if old_id or new_id:
            return _Entry(path, old_id, new_id, renamed_from, is_link=_LINK in modes)
    return _Entry(path, is_closed=True)


def _untracked(top: Path, folder: str, files: ProjectFiles) -> Iterator[_Entry]:
    """A folder with nothing visible in it, such as `node_modules`, is one entry."""
    visible = set(files.paths())
    folders = {path[: each.end()] for path in visible for each in re.finditer("/", path)}
    for listed in _listed(top, "ls-files", "--others", "--exclude-standard", *_only(folder)):
        path = listed.removeprefix(f"{folder}/")
        above = (path[: each.end()] for each in re.finditer("/", path))
        name = next((each for each in above if each not in folders), path)
        yield _Entry(name, is_closed=path not in visible)


def _only(folder: str) -> list[str]:
    return [] if folder == "." else ["--", f":(literal){folder}"]


def _listed(top: Path, command: str, *arguments: str) -> list[str]:
    done = run_git([command, "-z", *arguments], top)
    if done.status != 0:
        raise NovaError(f"Git can't read the repository: {one_line(done.stderr, 300)}")
    return done.stdout.split("\0")[:-1]
