"""What Git knows about ignoring: where its own ignore files are, and which files it tracks."""

import os
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from nova_core.errors import NovaError
from nova_core.system.git import Git
from nova_core.system.programs import find_program
from nova_core.visibility.paths import MAX_PATH, printable, read_regular

_SECONDS_TO_ANSWER = 15
_WITHOUT_GIT = (
    "Git is not on PATH, so Nova can't read its settings or its index. .gitignore still applies,"
    " but a file that only core.excludesFile ignores is visible, and an ignored file that Git"
    " tracks is hidden."
)


class Repository:
    """The repository whose working tree starts at `top`, or the person's settings alone.

    What Git can't answer is said through `warn`, since it changes which files are visible.
    """

    def __init__(self, top: Path, warn: Callable[[str], None]) -> None:
        self._top = top
        self._warn = warn
        self._own = self.folder = _named_store(top)
        self._git = Git(top, os.devnull, personal=True, timeout=_SECONDS_TO_ANSWER)
        self._has_git = bool(find_program("git"))
        if self._own and not self._has_git:
            warn(_WITHOUT_GIT)
        elif self._own:
            with self._asking("repository", "its settings and its index are left out of account"):
                git = replace(self._git, store=".git")
                common = git.ask("rev-parse", "--git-common-dir").removesuffix(b"\n")
                self._git, self.folder = git, top / os.fsdecode(common)

    def exclude_files(self) -> dict[str, Path]:
        """Git's ignore files, weakest first, by labels that don't reveal the person's folders."""
        files = {}
        xdg = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
        named = os.path.expanduser(usual := f"{xdg}/git/ignore")
        if self._has_git:
            with self._asking("settings", "files that only core.excludesFile ignores are visible"):
                named = self._git.setting("core.excludesFile", "path", usual)
        if sys.platform == "win32" and named.endswith("/git/ignore") and not os.path.exists(named):
            named = os.path.expandvars(r"%APPDATA%\Git\ignore")  # where Git for Windows looks next
        if named:
            files["Git's core.excludesFile"] = self._top / named
        if self.folder:
            files[".git/info/exclude"] = self.folder / "info" / "exclude"
        return files

    @cached_property
    def ignore_case(self) -> bool:
        on_disk = _ignores_case(self._top)
        with suppress(NovaError):  # `exclude_files` has said why
            return self._git.setting("core.ignoreCase", "bool", str(on_disk)) == "true"
        return on_disk

    def own_files(self) -> list[Path]:
        """Those in which a change can hide a path or show it, the ignore files apart."""
        return [self._own / "index", self.folder / "config"] if self._own and self.folder else []

    def tracks(self, path: str) -> bool:
        """Whether the index holds this path or, if it ends with a slash, one beneath it."""
        tracked = self._tracked
        if not tracked:
            return False
        wanted = self._cased(path.encode(errors="replace"))
        at = bisect_left(tracked, wanted)
        found = tracked[at] if at < len(tracked) else b""
        return found.startswith(wanted) if path.endswith("/") else found == wanted

    @cached_property
    def _tracked(self) -> list[bytes]:
        if self._git.store != os.devnull:
            with self._asking("index", "ignored files are hidden even if it tracks them"):
                return sorted(self._cased(self._git.ask("ls-files", "-z")).split(b"\0")[:-1])
        return []

    def _cased(self, path: bytes) -> bytes:
        return path.lower() if self.ignore_case else path

    @contextmanager
    def _asking(self, what: str, consequence: str) -> Iterator[None]:
        try:
            yield
        except NovaError as error:
            place = printable(str(self._top))
            self._warn(f"Git can't read the {what} for {place}, so {consequence} ({error}).")


def find_top(folder: Path) -> Path | None:
    """The nearest folder at or above this one that holds a repository."""
    return next((top for top in (folder, *folder.parents) if _named_store(top)), None)


def _named_store(top: Path) -> Path | None:
    """`.git`, or the folder that it points at. That must stay private even if Git is no help."""
    if os.path.isdir(entry := top / ".git"):
        return entry
    with suppress(NovaError, ValueError):
        line = os.fsdecode(read_regular(Path(os.path.realpath(entry)), 4 * MAX_PATH, ".git") or b"")
        if line.startswith("gitdir: ") and "\0" not in line:
            return top / line.removeprefix("gitdir: ").strip()
    return None


def _ignores_case(folder: Path) -> bool:
    try:
        other = str(folder).swapcase()
        return other != str(folder) and os.path.samefile(folder, other)
    except OSError:
        return False
