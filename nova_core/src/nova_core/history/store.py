"""`steps/store.sqlite`: files' contents by hash, and the latest snapshot of the project.

It is one file because Windows takes minutes to create, and to scan, tens of thousands.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from nova_core.errors import NovaError
from nova_core.state.folder import StateFolder
from nova_core.state.stored import foreign
from nova_core.system.records import damaged, read_record, sha256, write_record

_TABLES = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS contents (sha256 TEXT PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS folders (path TEXT PRIMARY KEY, stamp, shown, size, entries);
"""


class Folder(NamedTuple):
    """One folder of a snapshot. Its `entries` are JSON, parsed only if something has changed."""

    stamp: int | None
    """Sums up its names, sizes and times. None if those can't be relied on."""
    shown: str
    size: int
    entries: str


class Store:
    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database = database
        self._path = path

    def put(self, data: bytes) -> str:
        digest = sha256(data)
        if not self._database.execute(
            "SELECT 1 FROM contents WHERE sha256 = ?", [digest]
        ).fetchone():
            self._database.execute(
                "INSERT INTO contents VALUES (?, ?)", [digest, zlib.compress(data, 1)]
            )
        return digest

    def get(self, digest: str) -> bytes:
        query = "SELECT data FROM contents WHERE sha256 = ?"
        row = self._database.execute(query, [digest]).fetchone()
        if row is None or sha256(data := zlib.decompress(row[0])) != digest:
            raise damaged(self._path, "a file's content is missing from it")
        return data

    def snapshot(self) -> dict[str, Folder]:
        rows = self._database.execute("SELECT * FROM folders")
        return {row[0]: Folder(*row[1:]) for row in rows}

    def update_snapshot(self, changed: Mapping[str, Folder], gone: Iterable[str]) -> None:
        rows = ((path, *folder) for path, folder in changed.items())
        self._database.executemany("REPLACE INTO folders VALUES (?, ?, ?, ?, ?)", rows)
        self._database.executemany("DELETE FROM folders WHERE path = ?", ([each] for each in gone))

    def sizes(self) -> dict[str, int]:
        return dict(self._database.execute("SELECT sha256, length(data) FROM contents"))

    def keep_only(self, wanted: Set[str]) -> None:
        if unwanted := [[digest] for digest in self.sizes() if digest not in wanted]:
            self._database.executemany("DELETE FROM contents WHERE sha256 = ?", unwanted)
            self._database.commit()
            self._database.execute("VACUUM")


def store_path(state: StateFolder) -> Path:
    return state.path("steps", "store.sqlite")


@contextmanager
def open_store(state: StateFolder) -> Iterator[Store]:
    """What is written in the block is durable once it ends, or else is not there at all."""
    path, owner = store_path(state), state.path("steps", "store.json")
    with state.lock():
        if (record := read_record(owner)) is None and not path.exists():
            owner.parent.mkdir(0o700, exist_ok=True)
            write_record(owner, state.signer.sign({}), mode=0o600)
        elif not state.signer.vouches_for(record or {}):
            if record is None:
                raise damaged(owner.parent, f"{owner.name} is missing")
            raise foreign(f"The store in {owner.parent}")
        if not path.exists():
            path.touch(0o600)
        try:
            with closing(sqlite3.connect(path)) as database, database:
                database.executescript(_TABLES)
                yield Store(database, path)
        except sqlite3.OperationalError as error:
            raise NovaError(f"{path} can't be used: {error}.") from error
        except (sqlite3.DatabaseError, zlib.error) as error:
            raise damaged(path, error) from error
