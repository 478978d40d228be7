"""Running Git so that it starts no program that a repository or the environment names."""

import io
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from nova_core.errors import NovaError
from nova_core.system.process import Completed, run_program
from nova_core.system.programs import path_entries, search

SETTINGS = (
    f"core.attributesFile={os.devnull}",
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "core.longpaths=true",
    "core.splitIndex=false",
    "diff.autoRefreshIndex=false",  # or `git diff` writes to the index
    "init.defaultBranch=main",
)
# Other commands have further ways to start a program: an alias, an editor, a merge driver.
_COMMANDS = (
    *("apply", "cat-file", "diff", "fast-import", "init", "ls-files", "ls-tree", "merge-base"),
    *("read-tree", "rev-list", "rev-parse"),
)
# A submodule has settings of its own, so Git must not look inside one.
_DIFF_OPTIONS = ("--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", "--submodule=short")
_NAMES_A_PROGRAM = re.compile(r"(?:filter|hook)\..+\.\w+|diff\..+\.textconv|gpg\.(?:.+\.)?program")
_PLAIN_KEY = re.compile(r"[\w ./+-]+", re.ASCII)


def git_environment() -> dict[str, str]:
    """This process's environment without its `GIT_*`, the user's settings or the network."""
    kept = {key: value for key, value in os.environ.items() if not key.upper().startswith("GIT_")}
    return kept | {
        "GIT_ALLOW_PROTOCOL": "none",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def run_git(
    arguments: Sequence[str], folder: Path, *, timeout: float = 120, stdin: bytes = b""
) -> Completed:
    """Run `git ARGUMENTS` on the repository whose top is `folder`, never on one above it.

    No hook, filter, diff driver, file monitor or signing program runs, and the user's own Git
    settings are not read. The output is never cut. Raises `NovaError` if Git is missing, or for a
    command that can't be run this way.
    """
    command, *rest = arguments or [""]
    if command not in _COMMANDS:
        raise NovaError(f"Nova doesn't run `git {command}`, only: {', '.join(_COMMANDS)}.")
    env = git_environment()
    if command != "init":  # which would write the folder's path into the new repository
        env |= {"GIT_DIR": ".git", "GIT_WORK_TREE": "."}

    def git(*words: str, stdin: bytes = b"") -> Completed:
        argv = ["git", *words]
        return run_program(
            argv, folder, timeout=timeout, stdin=stdin, env=env, max_bytes=sys.maxsize
        )

    keys = git("config", "--list", "--name-only")
    if keys.status != 0:
        return keys
    settings = [*SETTINGS, *_blanked_programs(keys.stdout.split("\n"), folder)]
    overrides = [word for setting in settings for word in ("-c", setting)]
    options = _DIFF_OPTIONS if command == "diff" else ()
    return git(*overrides, command, *options, *rest, stdin=stdin)


def read_blobs(folder: Path, ids: Sequence[str]) -> dict[str, bytes]:
    """These blobs' exact bytes, which the decoded output of `run_git` can't give."""
    env = git_environment() | {"GIT_DIR": ".git"}
    program = search("git", path_entries(env.get("PATH", os.defpath))) or "git"
    asked = "".join(f"{each}\n" for each in ids).encode()
    argv = [program, "cat-file", "--batch"]
    done = subprocess.run(argv, cwd=folder, env=env, input=asked, capture_output=True, check=False)
    stream, blobs = io.BytesIO(done.stdout), {}
    for each in ids:
        if not (size := stream.readline().rpartition(b" ")[2].strip()).isdigit():
            raise NovaError(f"The repository in {folder} lacks the object {each}. Fetch it first.")
        blobs[each] = stream.read(int(size) + 1)[:-1]
    return blobs


def _blanked_programs(keys: Sequence[str], folder: Path) -> list[str]:
    """A repository chooses the names of its filters, and Git has no switch for all of them."""
    programs = [key for key in keys if _NAMES_A_PROGRAM.fullmatch(key)]
    for key in programs:
        if not _PLAIN_KEY.fullmatch(key):  # `-c` might set a different key, and leave this one on
            raise NovaError(f"Nova can't turn off the Git setting {key!r} in {folder}. Rename it.")
    return [f"{key}=" for key in programs]
