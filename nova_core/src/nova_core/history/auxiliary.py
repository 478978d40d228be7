"""`history.git`: a bare repository with the exact bytes of every file that Nova has changed.

Objects are written in this process, from bytes, so no attribute, filter, hook or setting of the
project or the user has a say in them.
"""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from nova_core.errors import NovaError
from nova_core.history.state import StateFolder
from nova_core.history.stored import adopt
from nova_core.system.files import patiently, write_atomic
from nova_core.system.process import find_program
from nova_core.system.records import read_record, write_record

if TYPE_CHECKING:
    from git import Commit, Repo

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
        """Commit `before` if it is news, then `after`, so that the last commit is the change."""
        if obstacle := self.obstacle():
            self._tell(f"No commit in {self._name}: {obstacle}. Backups and undo work without it.")
            return None
        try:
            self.create()
            with _isolated_environment():
                from git import GitDB, Repo

                with Repo(self.path, odbt=GitDB, expand_vars=False) as repository:
                    head = self._head(repository)
                    head = _commit(repository, head, before, f"Before: {message}") or head
                    head = _commit(repository, head, after, message) or head
            assert head is not None
            write_atomic(self._state.path(self._name, _BRANCH), f"{head.hexsha}\n")
        except Exception as error:  # GitPython and gitdb have no common base for theirs
            raise NovaError(
                f"{self.path} could not be written ({type(error).__name__}: {error}); if it is"
                " damaged, move it away and Nova starts a new one"
            ) from error
        return head.hexsha

    def _head(self, repository: "Repo") -> "Commit | None":
        return repository.head.commit if repository.head.is_valid() else None


def _commit(
    repository: "Repo", head: "Commit | None", files: Snapshot, message: str
) -> "Commit | None":
    from git import Actor, BaseIndexEntry, Commit, IndexEntry, IndexFile
    from gitdb import IStream

    index = IndexFile.new(repository, head.tree) if head else IndexFile(repository)
    known = dict(index.entries) if head else {}
    # A path that was a file and is now a folder, or the reverse, must lose its old entries.
    folders = {str(up.as_posix()) for path in files for up in Path(path).parents}
    inside = tuple(f"{path}/" for path in files)
    index.entries = {
        key: entry
        for key, entry in known.items()
        if key[0] not in files and key[0] not in folders and not str(key[0]).startswith(inside)
    }
    for path, data in files.items():
        if data is not None:
            blob = repository.odb.store(IStream(b"blob", len(data), BytesIO(data)))
            entry = BaseIndexEntry((0o100644, blob.binsha, 0, path))
            index.entries[path, 0] = IndexEntry.from_base(entry)
    tree = index.write_tree()
    if tree.binsha == head.tree.binsha if head else not index.entries:
        return None
    nova = Actor("Nova", "nova@localhost")
    parents = [head] if head else []
    return Commit.create_from_tree(repository, tree, message, parents, author=nova, committer=nova)


@contextmanager
def _isolated_environment() -> Iterator[None]:
    """GitPython reads `GIT_*` from this process, so the user's are set aside meanwhile."""
    ours = {
        "GIT_PYTHON_GIT_EXECUTABLE": find_program("git") or "",
        "GIT_PYTHON_REFRESH": "quiet",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    theirs = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("GIT_")}
    os.environ.update(ours)
    try:
        yield
    finally:
        for name in ours:
            del os.environ[name]
        os.environ.update(theirs)
