"""Keeping the database, the Markdown files and Git in step.

A change takes effect when the database is replaced. Before that, the seal lists the files to be
rewritten. The list is cleared once they and Git are up to date, so after a kill the next command
knows what is left to do.
"""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nova_core.api import NovaError, find_program, read_text, write_atomic
from nova_spec.documents import tidy
from nova_spec.registry.database import Database
from nova_spec.registry.place import Place
from nova_spec.registry.repository import Repository, relative_path, subject
from nova_spec.registry.rows import Artifact, Version
from nova_spec.registry.seal import Seal, ask_for_trust, read_seal, write_seal

_NO_GIT = (
    "Git is not installed, so the documents have no Git history for now. Every version is in"
    " registry.db, and the history is filled in once Git is there."
)


def sha256(data: str | bytes) -> str:
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()


class Store:
    db: Database
    trusted: bool

    def __init__(self, place: Place, known: Collection[str]) -> None:
        self._place = place
        self._workspace = place.workspace
        self._known = known
        self._warned: set[str] = set()
        self._path = place.path("registry.db")
        seal = self._load()
        # A mismatch may only mean that another Nova wrote between our two reads.
        if seal.unfinished is not None or (seal.digests and not self.trusted):
            with self._workspace.lock():
                self._recover()

    def require_trust(self) -> None:
        if not self.trusted:
            with self._workspace.lock():
                raise ask_for_trust(self._place, self._digest)

    @contextmanager
    def change(self) -> Iterator[None]:
        """All that is done to `db` inside is stored, or none of it."""
        with self._workspace.lock():
            self._recover()
            self.require_trust()
            before = self._versions()
            try:
                yield
            except BaseException:
                self._load()
                raise
            if self.db.changed:
                self._commit([k for k, v in self._versions().items() if before.get(k, 0) != v])

    def file(self, artifact: str) -> Path:
        return self._place.path("artifacts", relative_path(artifact))

    def edits(self) -> list[str]:
        """The artifacts whose file was changed or deleted behind the registry's back."""
        written = [each for each in self.db.select(Artifact) if each.version and self._digest]
        return [each.id for each in written if self._file_digest(each.id) != each.sha256]

    def content(self, artifact: str, version: int) -> str:
        rows = self.db.select(Version, artifact=artifact, version=version)
        return rows[0].content if rows else ""

    def write_file(self, artifact: str) -> None:
        """Make the file hold the latest version. Text that no version holds is kept aside."""
        path = self.file(artifact)
        known = self.db.query("SELECT sha256 FROM versions WHERE artifact = ?", artifact)
        if path.is_file() and (self._file_digest(artifact),) not in known:
            data = path.read_bytes()
            kept = self._place.path("set-aside", f"{artifact}-{sha256(data)[:8]}.md")
            write_atomic(kept, data)
            self._workspace.person.warn(f"Your edit of {artifact} is kept in {kept}")
        write_atomic(path, self.content(artifact, self._versions()[artifact]))

    def update_git(self, *, after_a_kill: bool = False) -> None:
        """The database holds every version, so a Git failure only delays the history."""
        if not find_program("git"):
            self._warn(_NO_GIT)
            return
        try:
            folder = self._place.path("artifacts", ".git").parent
            repository = Repository(folder)
            present = repository.subjects(after_a_kill=after_a_kill)
            rows = self.db.query("SELECT artifact, version, sha256 FROM versions ORDER BY rowid")
            missing = [
                self.db.select(Version, artifact=row[0], version=row[1])[0]
                for row in rows
                if subject(*row) not in present and row[0] in self._known
            ]
            repository.commit(missing, is_first=not present)
            if missing or (after_a_kill and present):
                repository.refresh_index()
        except (NovaError, OSError, ValueError) as error:
            self._warn(
                f"The documents' Git history is behind ({error}). Nothing is lost: move"
                f" {self._place.path('artifacts') / '.git'} away, and `nova spec run` rebuilds it."
            )

    def _load(self) -> Seal:
        seal = read_seal(self._place)
        image = self._path.read_bytes() if self._path.exists() else None
        self._digest = "" if image is None else sha256(image)
        self.db = Database(self._path, image)
        if image is None:
            # Documents and their repository may have come without a database.
            has_files = self._place.path("artifacts").exists()
            self.trusted = bool(seal.digests) or not has_files
        else:
            self.trusted = self._digest in seal.digests
        if unknown := self._versions().keys() - self._known:
            raise self.db.damaged(f"{unknown.pop()!r} is no artifact")
        return seal

    def _recover(self) -> None:
        seal = self._load()
        if self.trusted and self._digest and seal.unfinished is not None:
            # If the database was never replaced, the files are right as they are.
            replaced = self._digest in seal.digests[1:]
            self._finish(seal.unfinished if replaced else (), after_a_kill=True)

    def _commit(self, rewritten: list[str]) -> None:
        for artifact in rewritten:
            self.file(artifact)  # refuses a link while nothing is written yet
        image = self.db.image()
        write_seal(self._place, [self._digest, sha256(image)], rewritten)
        write_atomic(self._path, image)
        self._digest = sha256(image)
        self._finish(rewritten, after_a_kill=False)

    def _finish(self, rewritten: Iterable[str], *, after_a_kill: bool) -> None:
        written = [each for each in rewritten if self._versions().get(each)]
        for artifact in written:
            # What `write_atomic` leaves when it is killed would show in `git status`.
            for leftover in self.file(artifact).parent.glob(".nova-*.tmp"):
                leftover.unlink()
            self.write_file(artifact)
        if written:
            self.update_git(after_a_kill=after_a_kill)
        write_seal(self._place, [self._digest])

    def _versions(self) -> dict[str, int]:
        return dict(self.db.query("SELECT id, version FROM artifacts"))

    def _file_digest(self, artifact: str) -> str | None:
        """Saving a file with another encoding or other line ends is no edit."""
        try:
            path = self.file(artifact)
            return sha256(tidy(read_text(path))) if path.is_file() else None
        except NovaError:
            return None

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self._workspace.person.warn(text)
