"""The Git history of the documents: one commit for each version in the database.

Only plumbing runs, and contents go in as bytes, so no filter or attribute has a say.
"""

import os
import re
import stat
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from nova_core.api import NovaError, run_program
from nova_spec.registry.rows import Version

TIMEOUT = 120
_BRANCH = "refs/heads/main"
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=",
    "core.longpaths=true",
    "core.splitIndex=false",
    "gc.auto=0",
    "init.defaultBranch=main",
)
_LINK_TAG = 0x20000000  # a junction or a link, on Windows
_REDIRECTIONS = ("commondir", "objects/info/alternates")


def relative_path(artifact: str) -> str:
    return artifact.replace(".", "/") + ".md"


def subject(artifact: str, version: int, sha256: str) -> str:
    return f"{artifact} v{version} (sha256 {sha256})"


class Repository:
    def __init__(self, git: str, folder: Path) -> None:
        self._git = git
        self._folder = Path(str(folder).removeprefix("\\\\?\\"))
        self._store = folder / ".git"

    def subjects(self, *, after_a_kill: bool) -> set[str]:
        """The subjects of the commits. The repository is made if need be."""
        self._inspect(after_a_kill)
        if not all((self._store / name).exists() for name in ("HEAD", "config", "objects")):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._run("init", "--quiet", "--template=")
        listing = self._run("rev-list", "--ignore-missing", "--format=%s", _BRANCH, "--")
        return set(listing.splitlines())

    def commit(self, versions: Iterable[Version], *, is_first: bool) -> None:
        stream = b""
        for version in versions:
            parent = b"" if is_first or stream else f"from {_BRANCH}^0\n".encode()
            stream += _commit(version, parent)
        if stream:
            self._run("fast-import", "--quiet", "--done", stdin=stream + b"done\n")

    def refresh_index(self) -> None:
        """So that `git status` in the folder shows only a person's edits."""
        self._run("read-tree", _BRANCH)

    def _inspect(self, after_a_kill: bool) -> None:
        """Git would follow a link or a pointer out of the folder, and stop at a stale lock."""
        pointers = [self._store / name for name in _REDIRECTIONS]
        if found := [path for path in (self._store, *pointers) if path.is_file()]:
            raise NovaError(f"{found[0]} points to another repository")
        for parent, folders, files in os.walk(self._store):
            for path in (Path(parent, name) for name in (*folders, *files)):
                status = path.lstat()
                if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) & _LINK_TAG:
                    raise NovaError(f"{path} is a link")
                if after_a_kill and path.suffix == ".lock":
                    path.unlink()

    def _run(self, *arguments: str, stdin: bytes = b"") -> str:
        env = {k: v for k, v in os.environ.items() if not k.upper().startswith("GIT_")}
        env |= {
            "GIT_DIR": ".git",
            "GIT_WORK_TREE": ".",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_ALLOW_PROTOCOL": "none",
            "GIT_TERMINAL_PROMPT": "0",
        }
        if arguments[0] == "init":
            del env["GIT_DIR"], env["GIT_WORK_TREE"]  # or the folder's path is written down
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        argv = [self._git, *settings, *arguments]
        done = run_program(argv, self._folder, timeout=TIMEOUT, stdin=stdin, env=env)
        if done.status != 0:
            cause = done.stderr.strip().partition("\n")[0] or "no answer"
            raise NovaError(f"git {arguments[0]} failed: {cause}")
        return done.stdout


def _commit(version: Version, parent: bytes) -> bytes:
    name = re.sub(r"[<>\x00-\x1f]", "", version.author)
    moment = int(datetime.fromisoformat(version.at).timestamp())
    message = subject(version.artifact, version.version, version.sha256)
    head = f"commit {_BRANCH}\ncommitter {name} <nova@localhost> {moment} +0000\n"
    change = f"M 100644 inline {relative_path(version.artifact)}\n"
    return head.encode() + _data(message) + parent + change.encode() + _data(version.content)


def _data(text: str) -> bytes:
    data = text.encode()
    return b"data %d\n%b\n" % (len(data), data)
