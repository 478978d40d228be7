"""The index of patches, `operations.json`, and the bytes that each one needs."""

from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Literal

from nova_core.contracts.running import TestResult
from nova_core.errors import NovaError
from nova_core.history.remarks import Remarks
from nova_core.state.folder import StateFolder
from nova_core.state.stored import Id, Stored, foreign
from nova_core.system.records import Record, damaged, read_record, sha256, write_record

Status = Literal["PREPARED", "APPLIED", "REJECTED", "FAILED", "UNDONE"]
Side = Literal["before", "after"]
SIDES: tuple[Side, ...] = ("before", "after")


class FileRecord(Stored):
    """`before` and `after` are SHA-256 hashes. None says that the file does not exist."""

    path: str
    before: str | None
    after: str | None
    renamed_from: str | None = None
    executable: bool | None = None
    mode: int | None = None
    """The permission bits that the file had when the patch was applied."""
    restored_mode: int | None = None
    """The bits to give it, where a merged undo brings back those that it had."""


class TestRecord(Stored):
    command: str
    status: Literal["passed", "failed", "no_tests", "timeout", "error"]
    details: str = ""

    def as_result(self) -> TestResult:
        return TestResult(self.command, self.status, self.details)


class OperationRecord(Stored):
    id: Id
    status: Status = "PREPARED"
    created_at: datetime
    summary: str
    session: Id | None = None
    provider: str | None = None
    reverses: Id | None = None
    """The operation that this one takes back, by `nova undo --merge`."""
    files: list[FileRecord]
    diff_hash: str
    repairs: list[str] = []
    warnings: list[str] = []
    needs_person: bool = False
    """No standing approval covers it."""
    suggested_tests: list[str] = []
    verdicts: dict[str, str | None] = {}
    """For each check that has spoken: its objection, or None once it is satisfied."""
    applied_at: datetime | None = None
    applied_order: int = 0
    created_folders: list[str] = []
    commit: str | None = None
    tests: list[TestRecord] = []
    error: str | None = None

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    @property
    def presumed_undone(self) -> bool:
        """Nova never took it back: its changes left the files some other way."""
        return self.status == "UNDONE" and self.error is not None

    @property
    def pending(self) -> bool:
        """A failed write changed nothing, so it can be tried again."""
        return self.status in ("PREPARED", "FAILED")


class Operations:
    """Each record is signed alone, so a clone's records and the user's can share the file."""

    def __init__(self, state: StateFolder) -> None:
        self._state = state

    def all(self) -> list[OperationRecord]:
        """Every record, oldest first: to look at, not to act on."""
        return self._parse(self._rows())

    def own(self) -> list[OperationRecord]:
        return self._parse([row for row in self._rows() if self._state.signer.vouches_for(row)])

    def find(self, wanted: str) -> OperationRecord:
        """The record whose id is, starts with or ends with `wanted`, whoever wrote it."""
        return self._parse([self._row(wanted)])[0]

    def get(self, wanted: str) -> OperationRecord:
        """The same, to act on."""
        row = self._row(wanted)
        if not self._state.signer.vouches_for(row):
            raise foreign(f"The operation {row['id']}")
        return self._parse([row])[0]

    def save(self, operation: OperationRecord) -> None:
        with self._state.lock():
            rows = {str(row.get("id")): row for row in self._rows()}
            rows[operation.id] = self._state.signer.sign(operation.to_record())
            write_record(self._path, {"operations": list(rows.values())})

    def foreign_count(self) -> int:
        return sum(not self._state.signer.vouches_for(row) for row in self._rows())

    def adopt(self) -> None:
        with self._state.lock():
            rows = [self._state.signer.sign(each.to_record()) for each in self.all()]
            write_record(self._path, {"operations": rows})

    def diff_path(self, operation: OperationRecord) -> Path:
        return self._state.path("patches", f"{operation.id}.patch")

    def diff(self, operation: OperationRecord) -> str:
        return _verified(self.diff_path(operation), operation.diff_hash, "The stored diff").decode()

    def remarks(self, operation: OperationRecord) -> Remarks:
        path = self._remarks_path(operation)
        return Remarks.from_record(read_record(path) or {}, path)

    def save_remarks(self, operation: OperationRecord, remarks: Remarks) -> None:
        if remarks != Remarks():
            write_record(self._remarks_path(operation), remarks.to_record(), mode=0o600)

    def copy_path(self, operation: OperationRecord, index: int, side: Side) -> Path:
        # The suffix keeps test runners and editors from taking a copy for a source file.
        name = f"{index}-{PurePosixPath(operation.files[index].path).name[-40:]}.{side}"
        return self._state.path("backups" if side == "before" else "patches", operation.id, name)

    def copy(self, operation: OperationRecord, index: int, side: Side) -> bytes | None:
        """One file's bytes on one side of the operation, checked against their hash."""
        file = operation.files[index]
        if (expected := getattr(file, side)) is None:
            return None
        what = "The backup" if side == "before" else "The prepared content"
        return _verified(self.copy_path(operation, index, side), expected, f"{what} of {file.path}")

    def _remarks_path(self, operation: OperationRecord) -> Path:
        return self._state.path("patches", f"{operation.id}.remarks.json")

    @property
    def _path(self) -> Path:
        return self._state.path("operations.json")

    def _rows(self) -> list[Record]:
        rows = (read_record(self._path) or {}).get("operations", [])
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise damaged(self._path, "operations is not a list of records")
        return rows

    def _row(self, wanted: str) -> Record:
        rows = {str(row.get("id")): row for row in self._rows()}
        close = [key for key in rows if key.startswith(wanted) or key.endswith(wanted)]
        if wanted not in rows and len(close) != 1:
            problem = "Several operations match" if close else "There is no operation"
            raise NovaError(f"{problem} {wanted!r}. `nova history` lists them.")
        return rows[wanted if wanted in rows else close[0]]

    def _parse(self, rows: list[Record]) -> list[OperationRecord]:
        path = self._path
        return [OperationRecord.from_record(row, path) for row in rows]


def _verified(path: Path, expected: str, what: str) -> bytes:
    data = path.read_bytes() if path.is_file() else None
    if data is None or sha256(data) != expected:
        raise NovaError(
            f"{what} is {'missing' if data is None else 'damaged'}, so Nova can't go on."
            f" Put {path} back from another copy, if you have one."
        )
    return data
