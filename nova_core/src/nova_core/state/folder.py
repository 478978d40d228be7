"""The `.nova_agents` folder: naming places inside it safely, and locking it."""

from contextlib import AbstractContextManager, suppress
from pathlib import Path

from nova_core.errors import NovaError
from nova_core.system.files import is_link, long_path
from nova_core.system.records import Signer, locked

NAME = ".nova_agents"
KEPT_FILES = 15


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

    def lock(self) -> AbstractContextManager[int]:
        busy = "Another Nova is writing to this project. Wait for it to finish, then try again."
        self.path().mkdir(0o700, exist_ok=True)
        return locked(self.path("lock"), busy)

    def journals(self) -> list[str]:
        """Of the steps under way or left unfinished. Only an earlier Nova kept any in `steps/`."""
        top, names = self.path(), ("steps/journal.json", "steps/running-*.json", "journal-*.json")
        return [p.relative_to(top).as_posix() for each in names for p in sorted(top.glob(each))]

    def prune(self, folder: str, pattern: str, keep: int = KEPT_FILES) -> None:
        """Delete all but the newest files that match."""
        with suppress(OSError):  # another Nova may be pruning too
            found = sorted(
                self.path(folder).glob(pattern), key=lambda p: (p.lstat().st_mtime_ns, p)
            )
            for old in found[:-keep]:
                old.unlink()
