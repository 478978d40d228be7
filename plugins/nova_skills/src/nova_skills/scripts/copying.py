"""The throwaway copy of a skill that a command runs against, and saving what it writes there."""

import json
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import file_digest, sha256
from itertools import count
from pathlib import Path

from nova_core.api import LentFolder, NovaError, is_link
from nova_skills.bundle import name_list

MAX_BYTES = 1024**3
_NOT_COPIED = {"__pycache__", ".git"}
_DEPENDENCIES = {"node_modules", ".venv", "venv"}


def version(top: Path) -> str:
    """Covers the whole folder, since a script may import or read any of its neighbours."""
    digests = {}
    for folder, inner, names in os.walk(top):
        inner[:] = [each for each in inner if each not in _NOT_COPIED | _DEPENDENCIES]
        for path in (Path(folder, name) for name in names):
            if path.is_file() and os.access(path, os.R_OK):
                with path.open("rb") as file:
                    digest = file_digest(file, "sha256").hexdigest()
                digests[path.relative_to(top).as_posix()] = digest
    return sha256(json.dumps(sorted(digests.items())).encode()).hexdigest()


@contextmanager
def throwaway(
    lent: LentFolder, in_project: Callable[[str], Path | None], tell: Callable[[str], None]
) -> Iterator[Path]:
    """`in_project` gives the place for a written file, if the command's words name one."""
    copy, holder = _copied(lent)
    before = _stamps(copy)
    try:
        yield copy
    finally:  # also after Ctrl+C
        try:
            _save_changes(lent, copy, before, in_project, tell)
        except OSError as error:
            tell(
                f"What the command wrote is left in {copy}, as moving it failed: {error.strerror}."
            )
        else:
            shutil.rmtree(holder, ignore_errors=True)


def _copied(lent: LentFolder) -> tuple[Path, Path]:
    """The copy, and the folder to remove afterwards."""
    source, holder = lent.folder, None
    try:
        if sum(size for size, *_ in _stamps(source).values()) > MAX_BYTES:
            raise NovaError(f"{lent.label} has more than {MAX_BYTES:,} bytes, too many to copy.")
        # A project's skill may find the project, or its packages, by going up from its own place.
        beside = source.parent.is_relative_to(lent.project_root)
        made = tempfile.mkdtemp(prefix=".nova-skill-", dir=source.parent if beside else None)
        holder = Path(made).resolve()
        copy = holder if beside else holder / source.name
        _copy_tree(source, copy)
        if beside:
            (copy / ".gitignore").unlink(missing_ok=True)
            (copy / ".gitignore").write_text("*\n")
    except BaseException as error:
        if holder:
            shutil.rmtree(holder, ignore_errors=True)
        if isinstance(error, OSError):
            raise NovaError(f"Can't copy {source} to run it: {error.strerror}.") from error
        raise
    return copy, holder


def _copy_tree(source: Path, copy: Path) -> None:
    copy.mkdir(exist_ok=True)
    for path in _entries(source):
        twin = copy / path.relative_to(source)
        if is_link(path):  # one that leads back into the skill has to lead into the copy
            target = Path(os.path.realpath(path))
            inside = target.is_relative_to(source)
            twin.symlink_to(copy / target.relative_to(source) if inside else target, path.is_dir())
        elif path.is_dir():
            twin.mkdir()
        elif path.is_file() and os.access(path, os.R_OK):
            shutil.copy2(path, twin)
            twin.chmod(twin.stat().st_mode | stat.S_IWUSR)


def _entries(top: Path) -> Iterator[Path]:
    """Each folder comes before what it holds, and no link is followed."""
    pending = [top] if top.is_dir() else []
    while pending:
        for path in pending.pop().iterdir():
            if path.name not in _NOT_COPIED:
                yield path
                pending += [path] if path.is_dir() and not is_link(path) else []


def _stamps(top: Path) -> dict[str, tuple[int, int, int]]:
    """For each file and link, what any write would change. A copy keeps its file's old time."""
    found = ((path, path.lstat()) for path in _entries(top))
    return {
        path.relative_to(top).as_posix(): (status.st_size, status.st_mtime_ns, status.st_ino)
        for path, status in found
        if not stat.S_ISDIR(status.st_mode)
    }


def _save_changes(
    lent: LentFolder,
    copy: Path,
    before: dict[str, tuple[int, int, int]],
    in_project: Callable[[str], Path | None],
    tell: Callable[[str], None],
) -> None:
    """No file of the project is overwritten: what has no free place gets a new folder."""
    after, root, name = _stamps(copy), lent.project_root, lent.label.removesuffix(":/")
    written = sorted(path for path, stamp in after.items() if before.get(path) != stamp)
    installed = {path for path in written if _DEPENDENCIES.intersection(path.split("/")[:-1])}
    spares = (root / f"{name}-output{f'-{n}' * (n > 1)}" for n in count(1))
    spare, moved = next(each for each in spares if not os.path.lexists(each)), []
    for path in (each for each in written if each not in installed):
        target = in_project(path)
        target = target if target and _is_free(target) else spare / path
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(copy / path, target)
        moved.append(target.relative_to(root).as_posix())
    if moved:
        tell(
            f"What the command wrote to {lent.label} is in the project instead: {name_list(moved)}"
        )
    if installed:
        tell(f"Packages installed into {lent.label} last for one command. Install them elsewhere.")
    if removed := sorted(before.keys() - after.keys()):
        tell(f"A command can't change {lent.label}, so it still has: {name_list(removed)}")


def _is_free(target: Path) -> bool:
    nearest = next(each for each in (target, *target.parents) if os.path.lexists(each))
    return nearest != target and nearest.is_dir()
