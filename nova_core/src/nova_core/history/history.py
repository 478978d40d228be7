"""Preparing, applying and undoing operations."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Any

from nova_core.config.settings import LayeredSettings
from nova_core.errors import NovaError, Outdated
from nova_core.history.auxiliary import AuxiliaryGit
from nova_core.history.crosscheck import check_with_git
from nova_core.history.operations import (
    SIDES,
    FileRecord,
    OperationRecord,
    Operations,
    Side,
    Status,
)
from nova_core.history.patch_journal import Direction, Journal
from nova_core.history.remarks import Remarks
from nova_core.history.report import render_report
from nova_core.history.shown import as_shown
from nova_core.history.timeline import Step, Timeline
from nova_core.history.transaction import (
    Transaction,
    Version,
    cause_of,
    current_bytes,
    current_hash,
)
from nova_core.masking.secrets import Secrets
from nova_core.patching.changes import FileChange
from nova_core.patching.render import render_diff
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import StateFolder
from nova_core.state.stored import foreign
from nova_core.system.display import one_line
from nova_core.system.files import write_atomic
from nova_core.system.records import new_id, now, read_record, sha256


def _hash(data: bytes | None) -> str | None:
    return None if data is None else sha256(data)


def _last_step(folder: str) -> str:
    return PurePosixPath(folder.replace("\\", "/")).name


class History:
    def __init__(
        self,
        state: StateFolder,
        files: ProjectFiles,
        secrets: Secrets,
        settings: LayeredSettings,
        warn: Callable[[str], None],
    ) -> None:
        self.operations = Operations(state)
        self.timeline = Timeline(state, files, self.operations, self._set_status, warn)
        self._state = state
        self._files = files
        self._secrets = secrets
        self._settings = settings
        self._warn = warn

    @property
    def git(self) -> AuxiliaryGit | None:
        settings = self._settings.config.history
        name = _last_step(settings.directory)
        return AuxiliaryGit(self._state, name, self._warn) if settings.enabled else None

    @property
    def _reports(self) -> str:
        return _last_step(self._settings.config.history.reports_directory)

    def prepare(
        self, changes: Sequence[FileChange], remarks: Remarks | None = None, **details: Any
    ) -> OperationRecord:
        """Store a change for later. No project file is touched."""
        changes = sorted(changes, key=lambda change: change.path)
        shown = as_shown(self._files.forms, changes)
        diff = render_diff(shown)
        check_with_git(diff, shown)
        files = [
            FileRecord(
                path=change.path,
                before=_hash(change.before),
                after=_hash(change.after),
                renamed_from=change.renamed_from,
                executable=change.executable,
            )
            for change in changes
        ]
        operation = OperationRecord(
            id=new_id(), created_at=now(), files=files, diff_hash=sha256(diff.encode()), **details
        )
        write_atomic(self.operations.diff_path(operation), diff, mode=0o600)
        for (index, change), side in product(enumerate(changes), SIDES):
            if (data := getattr(change, side)) is not None:
                write_atomic(self.operations.copy_path(operation, index, side), data, mode=0o600)
        self.operations.save_remarks(operation, remarks or Remarks())
        self.operations.save(operation)
        self._report(operation)
        return operation

    @contextmanager
    def editing(self, operation_id: str) -> Iterator[OperationRecord]:
        """Change a record under the lock, and bring its report up to date."""
        with self._state.lock():
            operation = self.operations.get(operation_id)
            yield operation
            self.operations.save(operation)
        self._report(operation)

    def pending_changes(self, operation: OperationRecord) -> list[FileChange]:
        """What applying would do now. Refuses if that is not what was prepared."""
        if not operation.pending:
            raise NovaError(
                f"The patch {operation.id} is {operation.status}, so it can't be applied."
                f" To land it anew: nova apply --patch {self._diff_name(operation)}"
            )
        for path in operation.paths:
            self._files_for(operation).resolve(path)
        if stale := self.changed_since(operation, "before"):
            raise Outdated(
                stale,
                f"Not applied: {', '.join(stale)} changed after the patch was prepared."
                f" To fit it to them as they are: nova apply --patch {self._diff_name(operation)}",
            )
        return [
            FileChange(
                file.path,
                current_bytes(self._files.protected(file.path)),
                self.operations.copy(operation, index, "after"),
                file.renamed_from,
                file.executable,
            )
            for index, file in enumerate(operation.files)
        ]

    def stored_changes(self, operation: OperationRecord) -> list[FileChange]:
        copy = self.operations.copy
        return [
            FileChange(
                file.path,
                copy(operation, index, "before"),
                copy(operation, index, "after"),
                file.renamed_from,
                file.executable,
            )
            for index, file in enumerate(operation.files)
        ]

    def changed_since(self, operation: OperationRecord, side: Side) -> list[str]:
        return [
            file.path
            for file in operation.files
            if current_hash(self._files.protected(file.path)) != getattr(file, side)
        ]

    def last_applied(self, *, merging: bool = False) -> OperationRecord:
        """The latest patch that still stands.

        A patch that `undo --merge` has reversed is passed over, and so is its reverse. But if that
        reverse is the newest patch of all, a plain undo takes it back.
        """
        applied = [each for each in self.operations.all() if each.status == "APPLIED"]
        cancelled = {name for each in applied if each.reverses for name in (each.id, each.reverses)}
        newest = max(applied, key=lambda each: each.applied_order, default=None)
        applied = [
            each for each in applied if each.id not in cancelled or (each is newest and not merging)
        ]
        if not applied:
            raise NovaError("There is nothing to undo. `nova history` lists the patches.")
        return self.operations.get(max(applied, key=lambda each: each.applied_order).id)

    def reopen_returned(self) -> None:
        """A patch that was only presumed undone stands again once its files are back."""
        for operation in self.operations.own():
            if operation.presumed_undone and not self.changed_since(operation, "after"):
                with self.editing(operation.id) as stored:
                    stored.status, stored.error = "APPLIED", None

    def check_undo(self, operation: OperationRecord) -> None:
        if operation.status != "APPLIED":
            raise NovaError(f"The patch {operation.id} is {operation.status}: nothing to undo.")
        if changed := self.changed_since(operation, "after"):
            raise NovaError(
                f"Not undone: {', '.join(changed)} changed after the patch was applied."
                " `nova undo --merge` offers the reverse change and keeps the later edits."
            )
        for index in range(len(operation.files)):
            self.operations.copy(operation, index, "before")

    def apply(self, operation_id: str) -> OperationRecord:
        with self._state.lock():
            self.recover()
            operation = self.operations.get(operation_id)
            self.pending_changes(operation)
            return self._move(operation, "apply")

    def undo(self, operation_id: str) -> OperationRecord:
        with self._state.lock():
            self.recover()
            operation = self.operations.get(operation_id)
            self.check_undo(operation)
            return self._move(operation, "undo")

    def amend(self, operation_id: str, files: Mapping[str, bytes]) -> OperationRecord:
        """Count what a formatter has made of some patched files as the patch's own result."""
        with self.editing(operation_id) as operation:
            step, versions = Step(kind="format", summary="Formatted", patches=[operation.id]), {}
            for index, file in enumerate(operation.files):
                if file.after and (data := files.get(file.path)) is not None:
                    versions[file.path] = Version(file.after), Version(sha256(data))
                    write_atomic(self.operations.copy_path(operation, index, "after"), data, 0o600)
                    file.after = sha256(data)
            step.set_files(versions)
            self.timeline.save(step)
        return operation

    def recover(self) -> None:
        """Settle any write that was interrupted, and say what became of it."""
        for path in sorted(self._state.path().glob("journal-*.json")):
            record = read_record(self._state.path(path.name))
            if record is not None and not self._state.signer.vouches_for(record):
                self._warn(str(foreign(f"The unfinished write in {path.name}")))
            elif record is not None:
                with self._state.lock():
                    if path.exists():  # unless its own Nova was alive, and has finished
                        self._recover(Journal.from_record(record, path))
        self.timeline.recover()

    def report_path(self, operation: OperationRecord) -> Path:
        return self._state.path(self._reports, f"{operation.id}.md")

    def _recover(self, journal: Journal) -> None:
        operation, direction = journal.operation, journal.direction
        stands, outcome = self._settle(journal, "interrupted")
        verdict = "completed" if stands else "taken back"
        self._warn(f"The interrupted {direction} of {operation.id} was {verdict}. {outcome}")

    def _move(self, operation: OperationRecord, direction: Direction) -> OperationRecord:
        self._back_up(operation, "before" if direction == "apply" else "after")
        journal = Journal.begin(self._files, operation, direction)
        try:
            record = partial(self._record, operation, direction)
            self._transaction(journal).run(journal.to_record(), record)
        except BaseException as error:
            cause = cause_of(error)
            stands, outcome = self._settle(journal, cause)
            if not isinstance(error, Exception):
                self._warn(outcome)
                raise
            if not stands:
                raise NovaError(f"The {direction} failed: {cause}. {outcome}") from error
        self._report(operation)
        return operation

    def _back_up(self, operation: OperationRecord, side: Side) -> None:
        for index, file in enumerate(operation.files):
            if (data := current_bytes(self._files.protected(file.path))) is not None:
                write_atomic(self.operations.copy_path(operation, index, side), data, mode=0o600)
            self.operations.copy(operation, index, side)

    def _transaction(self, journal: Journal) -> Transaction:
        path = self._state.path(f"journal-{journal.operation.id}.json")
        return Transaction(self._state, self._files, journal.move(self.operations), path)

    def _set_status(self, operation_id: str, status: Status) -> None:
        with self.editing(operation_id) as operation:
            operation.status = status

    def _settle(self, journal: Journal, cause: str) -> tuple[bool, str]:
        operation, direction = journal.operation, journal.direction
        try:
            applied = self.operations.get(operation.id).status == "APPLIED"
            stands, edited = self._transaction(journal).settle(
                applied == (direction == "apply"), partial(self._record, operation, direction)
            )
        except (OSError, NovaError) as error:
            raise NovaError(
                f"The {direction} of {operation.id} stopped part-way and can't be settled yet:"
                f" {cause_of(error)}. Mend that, and the next Nova command puts the files right."
                f" Deleting .nova_agents/journal-{operation.id}.json leaves them as they are."
            ) from error
        if not stands and direction == "apply":
            with suppress(OSError), self.editing(operation.id) as stored:
                stored.status, stored.error = "FAILED", cause
        side = "after" if stands == (direction == "apply") else "before"
        kept = f", but for later edits, which are kept: {', '.join(edited)}" if edited else ""
        return stands, f"The files are as they were {side} the patch{kept}."

    def _record(self, operation: OperationRecord, direction: Direction) -> None:
        if self.git:
            changes = self.stored_changes(operation)
            sides = [{c.path: c.before for c in changes}, {c.path: c.after for c in changes}]
            message = f"{direction.title()} {operation.id}: {one_line(operation.summary)}"
            commit = self.git.record(message, *(sides if direction == "apply" else sides[::-1]))
            operation.commit = commit if direction == "apply" else operation.commit
        if direction == "apply":
            operation.applied_at, operation.error = now(), None
            operation.applied_order = 1 + max(each.applied_order for each in self.operations.all())
        operation.status = "APPLIED" if direction == "apply" else "UNDONE"
        self.operations.save(operation)

    def _report(self, operation: OperationRecord) -> None:
        try:
            diff = self.operations.diff(operation)
            shown = self._secrets.redact(diff, self._files_for(operation).texts(operation.paths))
            report = render_report(operation, self.operations.remarks(operation), diff, shown)
            write_atomic(self.report_path(operation), report, mode=0o600)
            self._state.prune(self._reports, "*.md")
        except (OSError, NovaError) as error:
            self._warn(f"The report on {operation.id} was not written: {cause_of(error)}.")

    def _files_for(self, operation: OperationRecord) -> ProjectFiles:
        return self._files if operation.session else self._files.with_vendored()

    def _diff_name(self, operation: OperationRecord) -> str:
        return f".nova_agents/patches/{self.operations.diff_path(operation).name}"
