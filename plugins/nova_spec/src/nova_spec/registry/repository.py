"""The Git history of the documents: one commit for each version in the database.

Only plumbing runs, and contents go in as bytes, so no filter or attribute changes them.
"""

import os
import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from nova_core.api import NovaError, is_link, run_git
from nova_spec.registry.rows import Version

_BRANCH = "refs/heads/main"
_REDIRECTIONS = ("commondir", "objects/info/alternates")


def relative_path(artifact: str) -> str:
    return artifact.replace(".", "/") + ".md"


def subject(artifact: str, version: int, sha256: str) -> str:
    return f"{artifact} v{version} (sha256 {sha256})"


class Repository:
    def __init__(self, folder: Path) -> None:
        self._folder = Path(str(folder).removeprefix("\\\\?\\"))
        self._store = folder / ".git"

    def subjects(self, *, after_a_kill: bool) -> set[str]:
        """The subjects of the commits. The repository is made if need be."""
        self._check_folder(after_a_kill)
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

    def _check_folder(self, after_a_kill: bool) -> None:
        """Refuse a link or a pointer out of the folder, and remove the locks that a kill left."""
        pointers = [self._store / name for name in _REDIRECTIONS]
        if found := [path for path in (self._store, *pointers) if path.is_file()]:
            raise NovaError(f"{found[0]} points to another repository")
        for parent, folders, files in os.walk(self._store):
            for path in (Path(parent, name) for name in (*folders, *files)):
                if is_link(path):
                    raise NovaError(f"{path} is a link")
                if after_a_kill and path.suffix == ".lock":
                    path.unlink()

    def _run(self, *arguments: str, stdin: bytes = b"") -> str:
        done = run_git(arguments, self._folder, stdin=stdin)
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
