"""What Git knows about ignoring: where its own ignore files are, and which files it tracks."""

import os
import re
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from nova_core.errors import NovaError
from nova_core.system.files import open_to_read
from nova_core.system.git import Git
from nova_core.system.programs import find_program
from nova_core.visibility.paths import MAX_PATH, printable, read_regular

_SECONDS_TO_ANSWER = 15
_WITHOUT_GIT = (
    "Git is not on PATH, so Nova can't read its settings or its index. .gitignore still applies,"
    " but an ignored file that Git tracks is hidden."
)
_MAY_HIDE = re.compile(rb"(?i)excludesfile|\[\s*include|sparsecheckout\s*=\s*true")
_IGNORE_FILE = re.compile(rb"ignore\0")


class Repository:
    """The repository whose working tree starts at `top`, or the person's settings alone.

    What Git can't answer is said through `warn`, and through `doubt` if it may hide a file.
    """

    def __init__(
        self, top: Path, warn: Callable[[str], None], doubt: Callable[[str], None] = lambda _: None
    ) -> None:
        self._top = top
        self._warn = warn
        self._doubt = doubt
        self._own = self.folder = _named_store(top)
        self._git = Git(top, os.devnull, personal=True, timeout=_SECONDS_TO_ANSWER)
        self._has_git = bool(find_program("git"))
        if self._own and not self._has_git:
            warn(_WITHOUT_GIT)
            self._doubt_if_set("Git is not on PATH", personal=True)
        elif self._own:
            with self._asking("repository", "its settings and its index are left out of account"):
                git = replace(self._git, store=".git")
                common = self._ask(git, "rev-parse", "--git-common-dir").removesuffix(b"\n")
                self._git, self.folder = git, top / os.fsdecode(common)

    def exclude_files(self) -> dict[str, Path]:
        """Git's ignore files, weakest first, by labels that don't reveal the person's folders."""
        files = {}
        named = str(_personal_file("ignore"))
        if self._has_git:
            with self._asking("settings", "core.excludesFile is unknown"):
                named = self._git.setting("core.excludesFile", "path", named)
        if named:
            files["Git's core.excludesFile"] = self._top / named
        if self.folder:
            files[".git/info/exclude"] = self.folder / "info" / "exclude"
        return files

    @cached_property
    def ignore_case(self) -> bool:
        on_disk = _ignores_case(self._top)
        with suppress(NovaError):  # `exclude_files` has said why
            return self._git.setting("core.ignoreCase", "bool", str(on_disk).lower()) == "true"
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

    def absent_rules(self) -> dict[str, bytes]:
        """The ignore files that Git tracks and the disk lacks, as in a sparse checkout."""
        index, found = self._index, {}
        for name in _IGNORE_FILE.finditer(index):
            path = os.fsdecode(index[index.rfind(b"\0", 0, name.start()) + 1 : name.end() - 1])
            is_rules = path.rpartition("/")[2] in (".gitignore", ".novaignore")
            if is_rules and not os.path.lexists(self._top / path):
                try:
                    found[path] = self._git.ask("cat-file", "blob", f":0:{path}")
                except NovaError as error:
                    self._doubt(f"Git can't read {printable(path)} ({error})")
        return found

    @cached_property
    def _tracked(self) -> list[bytes]:
        return sorted(self._cased(self._index).split(b"\0")[:-1])

    @cached_property
    def _index(self) -> bytes:
        if self._git.store != os.devnull:
            with self._asking("index", "ignored files are hidden even if it tracks them"):
                return self._ask(self._git, "ls-files", "-z")
        return b""

    def _ask(self, git: Git, *words: str) -> bytes:
        """For an answer that lasts as long as the index, which ends with its own checksum."""
        try:
            at_once = getattr(os, "O_NONBLOCK", 0)  # it may be a pipe
            with open_to_read((self._own or self._top) / "index", at_once) as index:
                status = os.fstat(index.fileno())
                index.seek(-32, os.SEEK_END)
                stamp = status.st_ino, status.st_mtime_ns, status.st_size, index.read()
        except OSError:
            return git.ask(*words)
        return _remembered(git, stamp, words)

    def _cased(self, path: bytes) -> bytes:
        return path.lower() if self.ignore_case else path

    @contextmanager
    def _asking(self, what: str, consequence: str) -> Iterator[None]:
        try:
            yield
        except NovaError as error:
            place = printable(str(self._top))
            self._warn(f"Git can't read the {what} for {place}, so {consequence} ({error}).")
            if what != "index" or (self._own and (self._own / "info/sparse-checkout").exists()):
                self._doubt_if_set(f"Git can't read the {what}", personal=what == "settings")

    def _doubt_if_set(self, cause: str, *, personal: bool) -> None:
        """Settings that never speak of ignoring need no Git to read them."""
        files = [self._own / name for name in ("config", "config.worktree") if self._own]
        if personal:
            named = os.environ.get("GIT_CONFIG_GLOBAL") or _home_of_git() / ".gitconfig"
            files += [Path(named), _personal_file("config")]
        for file in files:
            try:
                data = read_regular(Path(os.path.realpath(file)), 1024 * 1024, file.name)
            except NovaError:
                return self._doubt(cause)
            if _MAY_HIDE.search(data or b""):
                return self._doubt(cause)
        return None


@lru_cache(maxsize=8)
def _remembered(git: Git, _stamp: object, words: tuple[str, ...]) -> bytes:
    return git.ask(*words)


def _personal_file(name: str) -> Path:
    """Where Git looks for the person's `ignore` or `config`."""
    if xdg := os.environ.get("XDG_CONFIG_HOME"):
        return Path(os.path.expanduser(xdg), "git", name)
    roaming = Path(os.environ.get("APPDATA", os.devnull), "Git", name)
    if sys.platform == "win32" and os.path.exists(roaming):
        return roaming
    return _home_of_git() / ".config/git" / name


def _home_of_git() -> Path:
    """On Windows, Python's home is the profile, which Git takes only for want of another."""
    if sys.platform == "win32":
        if home := os.environ.get("HOME"):
            return Path(home)
        share = os.path.expandvars("%HOMEDRIVE%%HOMEPATH%")
        if os.path.isdir(share) and not re.search(r"(?i)\\system32\\?$", share):
            return Path(share)
    return Path(os.path.expanduser("~"))


def find_top(folder: Path) -> Path | None:
    """The nearest folder at or above this one that holds a repository."""
    return next((top for top in (folder, *folder.parents) if _named_store(top)), None)


def is_worktree(folder: Path) -> bool:
    """A submodule has a `.git` file too, which points into `modules`."""
    store = _named_store(folder)
    return bool(store and store.parent.name == "worktrees" and store.name != ".git")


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
