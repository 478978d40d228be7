"""The one way to Git. It starts no program that a repository or the environment names."""

import io
import os
import re
import subprocess
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nova_core.errors import NovaError
from nova_core.system.display import one_line
from nova_core.system.process_tree import ProcessTree
from nova_core.system.programs import find_program

if TYPE_CHECKING:
    from nova_core.system.process import Completed

_SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "core.longpaths=true",
    "core.splitIndex=false",
    "diff.autoRefreshIndex=false",  # or `git diff` writes to the index
    "init.defaultBranch=main",
)
# Other commands have further ways to start a program: an alias, an editor, a merge driver.
_FOR_PLUGINS = (
    *("apply", "cat-file", "diff", "fast-import", "init", "ls-files", "ls-tree", "merge-base"),
    *("read-tree", "rev-list", "rev-parse"),
)
# A submodule has settings of its own, so Git must not look inside one.
_DIFF_OPTIONS = ("--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", "--submodule=short")
_NAMES_A_PROGRAM = re.compile(r"(?:filter|hook)\..+\.\w+|diff\..+\.textconv|gpg\.(?:.+\.)?program")
_PLAIN_KEY = re.compile(r"[\w ./+-]+", re.ASCII)
_WHERE_SETTINGS_ARE = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")


class GitFailed(NovaError):
    """Git refused, or did not answer in time. The message is the cause."""


class GitResult(NamedTuple):
    """`status` is None after a timeout."""

    status: int | None
    stdout: bytes
    stderr: bytes


@dataclass(frozen=True)
class Git:
    """Git for the repository in `store`, whose working tree is `folder`: never for one above it.

    No hook, filter, diff driver, file monitor or signing program runs, and nothing is fetched. So
    it needn't matter who owns the repository, which Git doesn't check of one that is named.
    """

    folder: Path
    store: str = ".git"
    personal: bool = False
    """Whether the person's global and system settings apply, but for the programs in them."""
    timeout: float = 120

    def run(self, command: str, *arguments: str, stdin: bytes = b"") -> GitResult:
        settings = [*_SETTINGS, *[f"core.attributesFile={os.devnull}"] * (not self.personal)]
        if command not in ("config", "rev-parse"):
            settings += self._blanked_programs
        words = [word for setting in settings for word in ("-c", setting)]
        words += [command, *(_DIFF_OPTIONS if command == "diff" else ()), *arguments]
        return self._start(words, self._environment(command), stdin)

    def ask(self, command: str, *arguments: str, stdin: bytes = b"") -> bytes:
        """The exact output of a command that must succeed."""
        status, stdout, stderr = self.run(command, *arguments, stdin=stdin)
        if status is None:
            raise GitFailed(f"no answer in {self.timeout:.0f} s")
        if status != 0:
            from nova_core.system.output import decode_output

            raise GitFailed(one_line(decode_output(stderr), 300) or f"exit status {status}")
        return stdout

    def entries(self, command: str, *arguments: str, stdin: bytes = b"") -> list[str]:
        """What a command that has the option `-z` lists."""
        listed = self.ask(command, "-z", *arguments, stdin=stdin)
        return listed.decode(errors="replace").split("\0")[:-1]

    def setting(self, key: str, kind: str, default: str) -> str:
        """A value as Git reads it for that kind, such as `path` or `bool`."""
        plain = self._settings.get(key.lower(), default)
        if plain in ("true", "false") or key.lower() not in self._settings:
            return plain  # which saves starting Git again
        asked = ("-z", f"--type={kind}", f"--default={default}", "--get", key)
        return os.fsdecode(self.ask("config", *asked).removesuffix(b"\0"))

    def blobs(self, ids: Sequence[str]) -> dict[str, bytes]:
        asked = "".join(f"{each}\n" for each in ids).encode()
        stream, blobs = io.BytesIO(self.ask("cat-file", "--batch", stdin=asked)), {}
        for each in ids:
            if not (size := stream.readline().rpartition(b" ")[2].strip()).isdigit():
                raise GitFailed(f"the object {each} is missing")
            blobs[each] = stream.read(int(size) + 1)[:-1]
        return blobs

    @property
    def keys(self) -> list[str]:
        """The names of all the settings that are made."""
        return list(self._settings)

    @cached_property
    def _settings(self) -> dict[str, str]:
        return dict(entry.partition("\n")[::2] for entry in self.entries("config", "--list"))

    @cached_property
    def _blanked_programs(self) -> list[str]:
        """A repository chooses the names of its filters, and Git has no switch for all of them."""
        programs = [key for key in self.keys if _NAMES_A_PROGRAM.fullmatch(key)]
        for key in programs:
            if not _PLAIN_KEY.fullmatch(key):  # `-c` might set another key, and leave this one on
                raise NovaError(
                    f"Nova can't turn off the Git setting {key!r} in {self.folder}. Rename it."
                )
        return [f"{key}=" for key in programs]

    def _environment(self, command: str) -> dict[str, str]:
        env = {
            name: value
            for name, value in os.environ.items()
            if not name.upper().startswith("GIT_") or name.upper() in _WHERE_SETTINGS_ARE
        }
        if not self.personal:
            env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        if command != "init":  # which would write the folder's path into the new repository
            env |= {"GIT_DIR": self.store, "GIT_WORK_TREE": "."}
        # Without the second, `git status` writes to the index.
        return env | {"GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}

    def _start(self, words: list[str], env: dict[str, str], stdin: bytes) -> GitResult:
        if not (program := find_program("git")):
            raise NovaError("Can't run 'git': it is not on PATH. Install it.")
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        try:
            tree = ProcessTree([program, *words], env, cwd=self.folder, **pipes)
        except (OSError, ValueError) as error:
            raise NovaError(f"Can't run {program} in {self.folder}: {error}.") from error
        with closing(tree), tree.root as process:
            try:
                stdout, stderr = process.communicate(stdin, self.timeout)
                return GitResult(process.returncode, stdout, stderr)
            except subprocess.TimeoutExpired:
                return GitResult(None, b"", b"")
            finally:
                if process.returncode is None:
                    tree.kill()


def run_git(
    arguments: Sequence[str], folder: Path, *, timeout: float = 120, stdin: bytes = b""
) -> "Completed":
    """Run `git ARGUMENTS` on the repository whose top is `folder`, never on one above it.

    No hook, filter, diff driver, file monitor or signing program runs, and the user's own Git
    settings are not read. The output is never cut. Raises `NovaError` if Git is missing, or for a
    command that can't be run this way.
    """
    from nova_core.system.output import decode_output
    from nova_core.system.process import Completed

    command, *rest = arguments or [""]
    if command not in _FOR_PLUGINS:
        raise NovaError(f"Nova doesn't run `git {command}`, only: {', '.join(_FOR_PLUGINS)}.")
    try:
        status, stdout, stderr = Git(folder, timeout=timeout).run(command, *rest, stdin=stdin)
    except GitFailed as error:  # its settings can't be read
        return Completed(128, "", str(error))
    return Completed(status, decode_output(stdout), decode_output(stderr))


def left_out_of_checkout(file: Path) -> bytes | None:
    """A file as Git's index has it, if a sparse checkout is why the disk lacks it."""
    top = next((folder for folder in file.parents if os.path.lexists(folder / ".git")), None)
    if top is None or os.path.lexists(file) or not find_program("git"):
        return None
    if (top / ".git").is_dir() and not (top / ".git/info/sparse-checkout").exists():
        return None
    git, path = Git(top), file.relative_to(top).as_posix()
    try:
        if not git.ask("ls-files", "-t", "--", f":(literal){path}").startswith(b"S"):
            return None
    except GitFailed:  # the ignore rules need the same answer, and ask the person
        return None
    try:
        return git.ask("cat-file", "blob", f":0:{path}")
    except GitFailed as error:
        raise NovaError(
            f"The sparse checkout lacks {path}, and Git can't read it ({error})."
            f" Run `git sparse-checkout add /{path}`."
        ) from error
