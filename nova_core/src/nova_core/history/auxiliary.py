"""`history.git`: a bare repository with the exact bytes of every file that Nova has changed.

Objects are written from bytes, with no work tree, so no attribute, filter, hook or setting of the
project or the user has a say in them.
"""

import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from nova_core.errors import NovaError
from nova_core.patching.quoting import quote
from nova_core.state.folder import StateFolder
from nova_core.state.stored import adopt
from nova_core.system.files import patiently, write_atomic
from nova_core.system.git import Git, GitFailed
from nova_core.system.process import find_program
from nova_core.system.records import now, read_record, write_record

Snapshot = Mapping[str, bytes | None]
_BRANCH = "refs/heads/main"
_OWNER = "nova-owner.json"


class AuxiliaryGit:
    def __init__(self, state: StateFolder, name: str, tell: Callable[[str], None]) -> None:
        self._state = state
        self._name = name
        self._tell = tell

    @property
    def path(self) -> Path:
        return self._state.path(self._name)

    @property
    def foreign(self) -> bool:
        owner = read_record(self._state.path(self._name, _OWNER)) or {}
        return self.path.exists() and not self._state.signer.vouches_for(owner)

    def adopt(self) -> None:
        write_record(self._state.path(self._name, _OWNER), {})
        adopt(self._state.path(self._name, _OWNER), self._state.signer)

    def obstacle(self) -> str | None:
        """Why nothing can be committed, if so."""
        if not find_program("git"):
            return "Git is not installed"
        return "it came with the project, and needs `nova trust`" if self.foreign else None

    def create(self) -> None:
        # Not `git init`, which takes templates and a hash format from the user's settings.
        if self.path.exists() or not find_program("git"):
            return
        draft = self._state.path(f"{self._name}.new")
        shutil.rmtree(draft, ignore_errors=True)
        for folder in ("objects/info", "objects/pack", "refs/heads"):
            (draft / folder).mkdir(parents=True)
        write_atomic(draft / "HEAD", f"ref: {_BRANCH}\n")
        write_atomic(draft / "config", "[core]\n\trepositoryformatversion = 0\n\tbare = true\n")
        write_record(draft / _OWNER, self._state.signer.sign({}))
        patiently(lambda: draft.rename(self.path))

    def record(self, message: str, before: Snapshot, after: Snapshot) -> str | None:
        """Commit `before`, then `after`, so that the last commit shows the change and no more."""
        if obstacle := self.obstacle():
            self._tell(f"No commit in {self._name}: {obstacle}. Backups and undo work without it.")
            return None
        self.create()
        # The project is locked, so a lock here was left by a Git that was killed.
        self._state.path(self._name, f"{_BRANCH}.lock").unlink(missing_ok=True)
        from nova_core.system.gitpython import GitCommands  # slow to load

        git = GitCommands(Git(self.path, store="."))
        try:
            parent = git.for_each_ref(_BRANCH, format="%(objectname)")
            commits = [*_commit(f"Before: {message}", before, parent), *_commit(message, after, "")]
            stream = b"".join([*commits, b"get-mark :1\ndone\n"])
            return str(git.fast_import(quiet=True, done=True, istream=stream))
        except GitFailed as error:
            raise NovaError(
                f"{self.path} could not be written ({error}); if it is damaged, move it away"
                " and Nova starts a new one"
            ) from error


def _commit(message: str, files: Snapshot, parent: str) -> Iterator[bytes]:
    """One commit in the language of `git fast-import`."""

    def data(content: bytes) -> bytes:
        return b"data %d\n%b\n" % (len(content), content)

    who = f"Nova <nova@localhost> {now().timestamp():.0f} +0000"
    yield f"commit {_BRANCH}\nmark :1\ncommitter {who}\n".encode() + data(message.encode())
    yield f"from {parent}\n".encode() if parent else b""
    for path, content in files.items():
        if content is None:
            yield f"D {quote(path)}\n".encode()
        else:
            yield f"M 100644 inline {quote(path)}\n".encode() + data(content)
