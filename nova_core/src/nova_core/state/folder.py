"""The `.nova_agents` folder: making it, and naming places inside it safely."""

import os
from collections.abc import Collection
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from nova_core.errors import NovaError
from nova_core.project.files import DEFAULT_NOVAIGNORE
from nova_core.system.files import is_link, long_path, read_text, write_atomic
from nova_core.system.records import Signer, locked, write_record
from nova_core.system.text import NotText, decode

NAME = ".nova_agents"
KEPT_FILES = 15
CONTEXT_TEMPLATE = """\
# Project context

<!-- Nova sends this page at the start of every task, once you have changed it.
Worth writing down: frameworks, architecture, business rules, conventions, how to run the tests.
Never put a password, key or token here. -->
"""
_FOLDERS = ("sessions", "diff", "backups", "patches", "logs", "output")
_IGNORE_LINES = {NAME, f"{NAME}/", f"/{NAME}", f"/{NAME}/"}


class StateFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.signer = Signer()

    def path(self, *parts: str) -> Path:
        """A place inside the folder. A clone could ship links there, so none is followed."""
        path = self.root
        for step in (NAME, *(step for part in parts for step in part.split("/"))):
            if step in ("", ".", "..") or not set(step).isdisjoint("\\:\0"):
                raise NovaError(f"{'/'.join(parts)!r} is not a name inside {NAME}.")
            path /= step
            with suppress(FileNotFoundError, NotADirectoryError):
                if is_link(long_path(path).lstat()):
                    raise NovaError(f"{path} is a link, and Nova follows none. Remove it.")
        return long_path(path)

    def lock(self) -> AbstractContextManager[None]:
        busy = "Another Nova is writing to this project. Wait for it to finish, then try again."
        return locked(self.path("lock"), busy)

    def create(self, leave_alone: Collection[str] = ()) -> None:
        """Make whatever is missing, and overwrite nothing."""
        if self.path().is_file():
            raise NovaError(f"{self.path()} is a file, and Nova needs that name. Move it away.")
        with self.lock():
            for folder in _FOLDERS:
                self.path(folder).mkdir(exist_ok=True)
            records = {"config": {}, "operations": {"operations": []}, "session": {"id": None}}
            for name, record in records.items():
                if not (path := self.path(f"{name}.json")).exists():
                    write_record(path, record)  # type: ignore[arg-type]
            _write_new(self.path("project-context.md"), CONTEXT_TEMPLATE)
            # On first opening only: afterwards those two files are the user's, and undo's.
            inner = self.path(".gitignore")
            if not inner.is_file() or read_text(inner) != "*\n":
                self.add_ignore_files(leave_alone)
                write_atomic(inner, "*\n")

    def add_ignore_files(self, leave_alone: Collection[str] = ()) -> None:
        if ".novaignore" not in leave_alone:
            _write_new(self.root / ".novaignore", DEFAULT_NOVAIGNORE)
        if ".gitignore" not in leave_alone:
            _add_ignore_line(self.root / ".gitignore")

    def prune(self, folder: str, pattern: str, keep: int = KEPT_FILES) -> None:
        """Delete all but the newest files that match."""
        with suppress(OSError):  # another Nova may be pruning too
            found = sorted(
                self.path(folder).glob(pattern), key=lambda p: (p.lstat().st_mtime_ns, p)
            )
            for old in found[:-keep]:
                old.unlink()


def _write_new(path: Path, text: str) -> None:
    if not os.path.lexists(path):
        write_atomic(path, text)


def _add_ignore_line(path: Path) -> None:
    # Where the line can't be added, the .gitignore inside the folder still hides it from Git.
    if os.path.lexists(path) and (is_link(path.lstat()) or not path.is_file()):
        return
    with suppress(NotText, PermissionError), path.open("a+b") as file:
        file.seek(0)
        before = decode(file.read())
        if _IGNORE_LINES.isdisjoint(line.strip() for line in before.text.splitlines()):
            ending = "\r\n" if "\r\n" in before.text else "\n"
            gap = ending if before.text and not before.text.endswith("\n") else ""
            file.write(f"{gap}{NAME}/{ending}".encode(before.encoding))
