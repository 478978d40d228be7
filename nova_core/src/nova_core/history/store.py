"""The one store of bytes: every version that a step names, by hash, and the latest snapshot.

It is one SQLite file because Windows takes minutes to create, and to scan, tens of thousands. Its
name comes from the user's key, so a store that came with a clone is never the one in use.
"""

import hashlib
import io
import sqlite3
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Set
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple

from nova_core.errors import NovaError
from nova_core.history.disk import hash_of, version_at
from nova_core.history.step import Version
from nova_core.state.folder import StateFolder
from nova_core.system.records import check_version, read_record, sha256

FORMAT = 2
_PIECE = 4 * 1024 * 1024
# A long content has a row for each piece: HASH, then HASH/000001 and so on.
_OF_CONTENT = "sha256 >= ?1 AND sha256 < ?1 || '0'"
_TABLES = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS contents (sha256 TEXT PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS folders (path TEXT PRIMARY KEY, stamp, shown, size, entries);
"""
_PATCHES_COPIES = ("backups/*/*.before", "patches/*/*.after", "patches/*.*")


class StoreDamaged(NovaError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(
            f"{path} is damaged ({cause}). Restore it, or run `nova rewind --prune`, which"
            " rebuilds what patches need from their backups."
        )


class Folder(NamedTuple):
    """One folder of a snapshot. Its `entries` are JSON, parsed only if something has changed."""

    stamp: int | None
    """Sums up its names, sizes and times. None if those can't be relied on."""
    left_out: str
    """The names of the files for which there was no room."""
    size: int
    entries: str


class Store:
    def __init__(self, state: StateFolder) -> None:
        self._state = state
        self._database: sqlite3.Connection | None = None

    @property
    def path(self) -> Path:
        return self._state.path("steps", f"store-{self._state.signer.digest('store')[:12]}.sqlite")

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    @contextmanager
    def opened(self) -> Iterator[sqlite3.Connection]:
        """What is written in the outermost block is durable once it ends, or not there at all."""
        with self._state.lock():
            if self._database:
                yield self._database
                return
            (path := self.path).parent.mkdir(0o700, exist_ok=True)
            if not path.exists():
                self._take_over_format_1()
                path.touch(0o600)
            try:
                with _connected(path) as database:
                    self._database = database
                    self._set_up(database)
                    yield database
            finally:
                self._database = None

    def commit(self) -> None:
        """Make durable what the block that is open has written so far."""
        if self._database:
            self._database.commit()

    def put(self, data: bytes) -> str:
        return self._put_file(io.BytesIO(data))

    def keep(self, place: Path) -> Version | None:
        """Store the file or the link that lies there."""
        return version_at(place, self._put_file, self.put)

    def has(self, digest: str) -> bool:
        with self._connection() as database:
            query = "SELECT 1 FROM contents WHERE sha256 = ?"
            return bool(database.execute(query, [digest]).fetchone())

    def get(self, digest: str) -> bytes:
        return b"".join(self.pieces(digest))

    def get_if_within(self, digest: str, limit: int) -> bytes | None:
        data = b""
        with closing(self.pieces(digest)) as pieces:
            for piece in pieces:
                if len(data := data + piece) > limit:
                    return None
        return data

    def pieces(self, digest: str) -> Generator[bytes, None, None]:
        """A content, bit by bit. Raises at the end if it was not the right one."""
        with self._connection() as database:
            yield from _pieces(database, digest, lambda: self.path)

    def snapshot(self) -> dict[str, Folder]:
        with self.opened() as database:
            return {row[0]: Folder(*row[1:]) for row in database.execute("SELECT * FROM folders")}

    def update_snapshot(self, changed: Mapping[str, Folder], gone: Iterable[str]) -> None:
        with self.opened() as database:
            rows = ((path, *folder) for path, folder in changed.items())
            database.executemany("REPLACE INTO folders VALUES (?, ?, ?, ?, ?)", rows)
            database.executemany("DELETE FROM folders WHERE path = ?", ([each] for each in gone))

    def sizes(self) -> dict[str, int]:
        with self.opened() as database:
            query = "SELECT substr(sha256, 1, 64), sum(length(data)) FROM contents GROUP BY 1"
            return dict(database.execute(query))

    def keep_only(self, wanted: Set[str]) -> None:
        with self.opened() as database:
            if unwanted := [[digest] for digest in self.sizes() if digest not in wanted]:
                database.executemany(f"DELETE FROM contents WHERE {_OF_CONTENT}", unwanted)
                database.commit()
                database.execute("VACUUM")

    def others(self) -> list[Path]:
        """Stores that were made with another key."""
        found = sorted(self._state.path("steps").glob("store*.sqlite"))
        return [self._state.path("steps", each.name) for each in found if each != self.path]

    def absorb(self, other: Path, wanted: Iterable[str] | None = None) -> None:
        """Take over what can be read of these contents, or of all, then delete the other store."""
        with self.opened(), suppress(StoreDamaged), _connected(other) as theirs:
            theirs.execute("PRAGMA trusted_schema = OFF")
            every = "SELECT sha256 FROM contents WHERE length(sha256) = 64"
            for digest in [row[0] for row in theirs.execute(every)] if wanted is None else wanted:
                with suppress(StoreDamaged):
                    self._insert(digest, _pieces(theirs, digest, lambda: other))
        other.unlink()

    def rebuild(self, wanted: Iterable[str]) -> None:
        """Start afresh with these contents. It works on a damaged store too."""
        with self._state.lock():
            with suppress(StoreDamaged), self.opened():  # this ends a write that a kill cut short
                pass
            self.absorb(self.path.replace(self.path.with_name("store-replaced.sqlite")), wanted)

    def _connection(self) -> AbstractContextManager[sqlite3.Connection]:
        """Taking the lock for each of many files would cost more than storing them."""
        return nullcontext(self._database) if self._database else self.opened()

    def _take_over_format_1(self) -> None:
        """It has the same tables, and another file said whose it was."""
        old, owner = (self._state.path("steps", f"store.{end}") for end in ("sqlite", "json"))
        if old.exists() and self._state.signer.vouches_for(read_record(owner) or {}):
            with suppress(StoreDamaged), _connected(old) as database:
                database.execute("PRAGMA user_version")  # this ends a write that was cut short
            old.replace(self.path)
            owner.unlink()

    def _set_up(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        check_version({"version": version}, self.path, FORMAT)
        database.executescript(_TABLES)
        if version < FORMAT:
            # A new store starts with the patches' copies, which is how one is migrated or rebuilt.
            database.execute("UPDATE folders SET stamp = NULL")
            for copy in (
                path for each in _PATCHES_COPIES for path in self._state.path().glob(each)
            ):
                with suppress(NovaError, OSError):
                    self.keep(self._state.path(copy.relative_to(self._state.path()).as_posix()))
            database.execute(f"PRAGMA user_version = {FORMAT}")
            database.commit()

    def _put_file(self, file: BinaryIO) -> str:
        if len(first := file.read(_PIECE)) < _PIECE:
            self._insert(digest := sha256(first), [first])
            return digest
        file.seek(0)
        digest, seen = hash_of(file), hashlib.sha256()

        def pieces() -> Iterator[bytes]:
            file.seek(0)
            for piece in iter(partial(file.read, _PIECE), b""):
                seen.update(piece)
                yield piece
            if seen.hexdigest() != digest:
                raise NovaError("A file is being written by another program. Try again.")

        self._insert(digest, pieces())
        return digest

    def _insert(self, digest: str, pieces: Iterable[bytes]) -> None:
        with self._connection() as database:
            if self.has(digest):
                return
            keys = (f"{digest}/{number:06}" if number else digest for number in count())
            try:
                for piece, key in zip(pieces, keys, strict=False):
                    database.execute("INSERT INTO contents VALUES (?, ?)", [key, _packed(piece)])
            except (NovaError, OSError):
                database.execute(f"DELETE FROM contents WHERE {_OF_CONTENT}", [digest])
                raise


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path)) as database, database:
            yield database
    except sqlite3.OperationalError as error:
        raise NovaError(f"{path} can't be used: {error}.") from error
    except sqlite3.DatabaseError as error:
        raise StoreDamaged(path, error) from error


def _pieces(database: sqlite3.Connection, digest: str, path: Callable[[], Path]) -> Iterator[bytes]:
    seen, query = hashlib.sha256(), f"SELECT data FROM contents WHERE {_OF_CONTENT} ORDER BY sha256"
    with suppress(zlib.error):
        for (packed,) in database.execute(query, [digest]):
            seen.update(piece := zlib.decompress(packed))
            yield piece
    if seen.hexdigest() != digest:
        raise StoreDamaged(path(), "a file's content is missing from it")


def _packed(piece: bytes) -> bytes:
    """Media and archives don't shrink, and trying takes ten times as long as copying them."""
    sample = piece[-16_384:] if len(piece) > 262_144 else b""
    return zlib.compress(piece, 0 if len(zlib.compress(sample, 1)) > 16_000 else 1)
