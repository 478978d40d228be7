"""The SQLite file. It is worked on in memory and replaced whole, so it is never half written."""

import sqlite3
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from nova_core.api import NovaError, check_version
from nova_spec.registry.rows import FORMAT, SCHEMA, Row

Chosen = TypeVar("Chosen", bound=Row)


class Database:
    def __init__(self, path: Path, image: bytes | None) -> None:
        self._path = path
        # The garbage collector may close it from any thread.
        self._connection = sqlite3.connect(
            ":memory:", isolation_level=None, check_same_thread=False
        )
        self._connection.executescript(f"{SCHEMA} PRAGMA user_version = {FORMAT};")
        if image is not None:
            self._load(image)

    @property
    def changed(self) -> bool:
        return self._connection.total_changes > 0

    def image(self) -> bytes:
        return self._connection.serialize()

    def __del__(self) -> None:
        self._connection.close()

    def query(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise self.damaged(error) from error

    def select(self, kind: type[Chosen], **equal: object) -> list[Chosen]:
        """The matching rows, oldest first."""
        names = list(kind.model_fields)
        where = " AND ".join(["1", *(f"{name} = ?" for name in equal)])
        sql = f"SELECT {', '.join(names)} FROM {kind.table} WHERE {where} ORDER BY rowid"
        try:
            rows = self.query(sql, *equal.values())
            return [kind.model_validate(dict(zip(names, row, strict=True))) for row in rows]
        except ValidationError as error:
            raise self.damaged(f"a wrong value in {kind.table}") from error

    def put(self, row: Row, *, replace: bool = False) -> None:
        # A terminal can hand over bytes that are no text, which SQLite would refuse.
        values = {
            name: value.encode(errors="replace").decode() if isinstance(value, str) else value
            for name, value in row
        }
        verb, marks = "REPLACE" if replace else "INSERT", ", ".join("?" * len(values))
        sql = f"{verb} INTO {row.table} ({', '.join(values)}) VALUES ({marks})"
        self.query(sql, *values.values())

    def damaged(self, cause: object) -> NovaError:
        return NovaError(
            f"{self._path} is damaged ({cause}). Restore it, or move it away to start afresh:"
            " the documents stay in the folder beside it."
        )

    def _load(self, image: bytes) -> None:
        if not image:
            raise self.damaged("it is empty")
        layout = "SELECT sql FROM sqlite_master ORDER BY name"
        expected = self.query(layout)
        self._connection.deserialize(image)
        check_version({"version": self.query("PRAGMA user_version")[0][0]}, self._path, FORMAT)
        # A stranger's views and triggers would run with every query.
        if self.query(layout) != expected:
            raise self.damaged("its tables are not Nova's")
