"""The file system that bubblewrap builds. A later mount covers an earlier one."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from nova_core.api import CommandLimits
from nova_sandbox.toolchains import toolchains

# Only these, since a read-only mount of all the rest would leave its sockets open.
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys"),
    *("/nix/store", "/gnu/store", "/snap", "/home/linuxbrew/.linuxbrew"),
)
_TMP = Path("/tmp")


def system() -> list[str]:
    words = ["--dev", "/dev", "--proc", "/proc"]
    for path in filter(os.path.exists, _SYSTEM):
        is_link = os.path.islink(path)
        words += ["--symlink", os.readlink(path), path] if is_link else ["--ro-bind", path, path]
    return words


def mounts(limits: CommandLimits, temporary: Path, empty_file: Path) -> list[str]:
    project, home = limits.project, Path.home()
    homes = {each for each in (home, home.resolve()) if each.is_dir()} - {Path("/"), _TMP}
    shown = _outermost(
        path
        for path in (*toolchains(project), *limits.readable)
        if _within(path, homes) or not _within(path, {*map(Path, _SYSTEM)})
    )
    # The temporary folder outlasts a command, which could leave a link on the way to a mount.
    in_tmp = (each for each in (project, *homes, *shown) if _TMP in each.parents)
    blanks = sorted({*homes, *(Path(*each.parts[:3]) for each in in_tmp)} - {project, *shown})

    words = [*system(), "--bind", str(temporary), str(_TMP)]
    words += _each("--tmpfs", [*blanks, *(each / ".cache" for each in homes)])
    words += _bound("--ro-bind", shown)
    sockets = _sockets({project, *shown, *map(Path, _SYSTEM)})
    private = _outermost(
        path
        for path in (*limits.private, *sockets)
        if _within(path, {project, *shown, *blanks}) or not _within(path, {_TMP})
    )
    # A folder that is mounted on can't be renamed, which would take a file from under its rule.
    # The project's second mount covers these, so that files still move between folders.
    guarded = (*private, *limits.read_only)
    pinned = sorted({up for path in guarded for up in path.parents if project in up.parents})
    words += _bound("--bind", [project, *pinned, project] if pinned else [project])
    words += _bound("--ro-bind", limits.read_only)
    for path in private:
        is_folder = path.is_dir()
        words += ["--tmpfs", str(path)] if is_folder else ["--ro-bind", str(empty_file), str(path)]
    sealed = [*filter(Path.is_dir, private), *blanks, Path("/")]
    return words + _each("--remount-ro", sealed)


def _sockets(folders: set[Path]) -> Iterator[Path]:
    """Those that listen within these folders now."""
    for row in Path("/proc/net/unix").read_bytes().splitlines():
        name = os.fsdecode(row.split(None, 7)[-1])
        if name.startswith("/") and os.path.exists(name):
            path = Path(os.path.realpath(name))
            if _within(path, folders) and path.is_socket():
                yield path


def _within(path: Path, folders: set[Path]) -> bool:
    return path in folders or not folders.isdisjoint(path.parents)


def _outermost(paths: Iterable[Path]) -> list[Path]:
    every = set(paths)
    return sorted(path for path in every if every.isdisjoint(path.parents))


def _each(option: str, paths: Iterable[Path]) -> list[str]:
    return [word for path in paths for word in (option, str(path))]


def _bound(option: str, paths: Iterable[Path]) -> list[str]:
    return [word for path in paths for word in (option, str(path), str(path))]
