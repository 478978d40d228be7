"""The limits of a sandboxed command in this project, Git's copies of private files included."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from nova_core.changes.set_aside import GuardedNames, program_folders
from nova_core.config.outer import outer_folders
from nova_core.contracts.confining import CommandLimits
from nova_core.errors import NovaError
from nova_core.project.files import ProjectFiles
from nova_core.system.git import Git
from nova_core.system.home import nova_home

_SECONDS_FOR_GIT = 10
_EVERY_PATH = (
    "--all",
    "--reflog",
    "--format=",
    "--name-only",
    "--no-renames",
    "--root",
    "-c",
    "--no-show-signature",
)
_LOGIN = re.compile(rb"(?i)https?://[^/\s]+@|extraheader|(?:password|token)\s*=")


@dataclass
class ProjectLimits:
    files: ProjectFiles
    _verdicts: dict[Path, tuple[object, bool]] = field(default_factory=dict)
    """For each repository, whether it holds a private file, and what that was decided from."""

    @property
    def root(self) -> Path:
        return _real(self.files.root)

    def now(
        self, folder: Path, also_readable: Sequence[str], *, background: bool
    ) -> tuple[CommandLimits, GuardedNames]:
        root, home = self.root, _real(Path.home())
        # A workspace's packages and settings lie above the project, but a home may be a repository.
        top = next((each for each in outer_folders(root) if not home.is_relative_to(each)), root)
        files = self.files if top == root else self.files.seen_from(top)
        found = files.off_limits(files.stamps)
        if closed := next((each for each in found.private if root.is_relative_to(each)), None):
            raise NovaError(f"The project lies in {closed}, which is private or can't be listed")
        named = (Path(os.path.normpath(root / os.path.expanduser(each))) for each in also_readable)
        readable = [top, *(each for each in named if not each.is_relative_to(root))]
        private = [*found.private, nova_home()]
        rules = [_stamp(each) for each in found.governing if each.is_file()]
        # Nova runs what lies in the last two, outside the sandbox.
        read_only = [*found.governing, *program_folders(root), Path(sys.prefix)]
        for entry in (each for each in found.governing if each.name == ".git"):
            stores = _stores(entry)
            read_only += stores
            readable += stores if stores and _is_worktree(entry, stores[0], root) else []
            for store in stores:
                private += self._private_in(store, entry.parent, files, rules)
        limits = CommandLimits(
            root,
            _real(folder),
            [each for each in _existing(readable) if not each.is_relative_to(root)],
            [each for each in _existing(read_only) if root in each.parents],
            [each for each in _existing(private) if not root.is_relative_to(each)],
            background,
        )
        return limits, GuardedNames(self.files, root, found)

    def _private_in(
        self, store: Path, tree: Path, files: ProjectFiles, rules: object
    ) -> Iterator[Path]:
        with suppress(OSError):
            if _LOGIN.search((store / "config").read_bytes()):
                yield store / "config"
        if (store / "objects").is_dir() and self._holds_private(tree, files, rules):
            yield from (store / name for name in ("objects", "lfs", "modules"))

    def _holds_private(self, tree: Path, files: ProjectFiles, rules: object) -> bool:
        """In any commit, stash or index. If Git can't say, it may."""
        git = Git(tree, ".git", timeout=_SECONDS_FOR_GIT)
        stamps = [
            _stamp(x / name) for x in _stores(tree / ".git") for name in ("index", "logs/HEAD")
        ]
        basis, holds = None, True
        with suppress(NovaError):
            tips = git.ask("rev-parse", "--all")
            basis = (tips, stamps, rules, repr(files.exclude), list(files.standing.kept))
            if (known := self._verdicts.get(tree)) and known[0] == basis:
                return known[1]
            paths = {*git.entries("ls-files"), *git.entries("log", *_EVERY_PATH)}
            start = "".join(f"{name}/" for name in tree.relative_to(_real(files.root)).parts)
            holds = any(files.is_private(start + path) for path in paths if path)
        self._verdicts[tree] = basis, holds
        return holds


def _is_worktree(entry: Path, store: Path, root: Path) -> bool:
    """By the word of the folder outside, which no command can have written."""
    with suppress(OSError, ValueError):
        named = _real(store / (store / "gitdir").read_text("utf-8").strip())
        return named == entry and not store.is_relative_to(root)
    return False


def _stores(entry: Path) -> list[Path]:
    """The folder that `.git` is or names, and the one that a worktree shares with the others."""
    own = _real(entry)
    with suppress(OSError, ValueError):
        if own.is_file():
            own = _real(entry.parent / own.read_text("utf-8").removeprefix("gitdir: ").strip())
        if (own / "commondir").is_file():
            shared = _real(own / (own / "commondir").read_text("utf-8").strip())
            return [each for each in (own, shared) if (each / "HEAD").is_file()]
    return [own] if os.path.isfile(own / "HEAD") else []


def _stamp(file: Path) -> tuple[Path, int]:
    return file, file.stat().st_mtime_ns if os.path.exists(file) else 0


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _existing(paths: Sequence[Path]) -> list[Path]:
    return sorted({real for real in map(_real, paths) if os.path.exists(real)})
