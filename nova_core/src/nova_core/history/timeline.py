"""Steps: what each command, formatter, rewind and redo has done to the files.

Patches are steps too, but they stay in `operations.json`, and are only seen as steps from here.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import Field

from nova_core.errors import NovaError
from nova_core.history.operations import FileRecord, OperationRecord, Operations, Status
from nova_core.history.store import open_store
from nova_core.history.transaction import Age, Move, Transaction, Version, cause_of
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import StateFolder
from nova_core.state.stored import Id, Stored, foreign
from nova_core.system.files import sync_folder
from nova_core.system.records import new_id, now, read_record, sha256, write_record

Kind = Literal["patch", "command", "format", "rewind", "redo"]


class StepFile(Stored):
    path: str
    before: Version | None
    after: Version | None
    renamed_from: str | None = None


class Step(Stored):
    id: Id = Field(default_factory=new_id)
    kind: Kind
    created_at: datetime = Field(default_factory=now)
    order: tuple[int, int] = (0, 0)
    """How many patches and how many other steps came before it. A clock can be set back."""
    summary: str
    files: list[StepFile] = []
    made_folders: dict[str, int] = {}
    removed_folders: dict[str, int] = {}
    uncovered: list[str] = []
    interrupted: bool = False
    """Nova was killed meanwhile, so it also holds whatever else changed until Nova next ran."""
    takes_back: list[Id] = []
    patches: list[Id] = []
    """Those that a rewind undoes, that a redo applies again, or that a formatter worked on."""

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    @property
    def contents(self) -> set[str]:
        return {each.sha256 for file in self.files for each in (file.before, file.after) if each}

    def set_files(self, versions: Mapping[str, tuple[Version | None, Version | None]]) -> None:
        """Each path's state before and after. Content that only moves counts as renamed."""
        gone = {old.sha256: path for path, (old, new) in versions.items() if old and not new}
        gone.pop(sha256(b""), None)  # empty files are all alike
        self.files = [
            StepFile(
                path=path,
                before=old,
                after=new,
                renamed_from=gone.pop(new.sha256, None) if new and not old else None,
            )
            for path, (old, new) in sorted(versions.items())
        ]


class Timeline:
    def __init__(
        self,
        state: StateFolder,
        files: ProjectFiles,
        operations: Operations,
        set_status: Callable[[str, Status], None],
        warn: Callable[[str], None],
    ) -> None:
        self._state = state
        self._files = files
        self._operations = operations
        self._set_status = set_status
        self._warn = warn

    def own(self, *kinds: Kind) -> list[Step]:
        """The stored steps of these kinds, or of all, oldest first."""
        steps = []
        for path in self._record_paths(*kinds):
            if (record := read_record(path)) and self._state.signer.vouches_for(record):
                steps.append(Step.from_record(record, path))
        return sorted(steps, key=lambda step: step.order[1])

    def standing(self) -> list[Step]:
        """The patches and commands that a rewind can go back over, oldest first."""
        rewound = {name for rewind in self.redoable() for name in rewind.takes_back}
        steps = [step for step in self.own("command") if step.id not in rewound]
        steps += [_as_step(each) for each in self._operations.all() if each.status == "APPLIED"]
        return sorted(steps, key=lambda step: step.order)

    def redoable(self) -> list[Step]:
        redone = {name for redo in self.own("redo") for name in redo.takes_back}
        return [step for step in self.own("rewind") if step.id not in redone]

    def refuse_if_foreign(self) -> None:
        for path in self._record_paths():
            if not self._state.signer.vouches_for(read_record(path) or {}):
                raise foreign(f"The step {path.stem}")

    def count(self) -> int:
        return len(list(self._record_paths()))

    def save(self, step: Step) -> None:
        """Any content that a rewind will need must be in the store already."""
        with self._state.lock():
            patches = max((each.applied_order for each in self._operations.all()), default=0)
            step.order = patches, 1 + max((each.order[1] for each in self.own()), default=0)
            write_record(self._path(step), self._state.signer.sign(step.to_record()), mode=0o600)
            sync_folder(self._path(step).parent)

    def forget(self, step: Step) -> None:
        self._path(step).unlink(missing_ok=True)

    def carry_out(self, step: Step) -> None:
        """Write a step's files and record it, all or none. The project must be locked."""
        try:
            self._transaction(step).run(step.to_record(), lambda: self._record(step))
        except BaseException as error:
            stands, outcome = self._settle(step)
            if not isinstance(error, Exception):
                self._warn(outcome)
                raise
            if not stands:
                raise NovaError(f"The {step.kind} failed: {cause_of(error)}. {outcome}") from error

    def recover(self) -> None:
        if (record := read_record(path := self._journal)) is None:
            return
        if not self._state.signer.vouches_for(record):
            self._warn(str(foreign(f"The unfinished write in steps/{path.name}")))
            return
        with self._state.lock():
            if read_record(path) == record:  # unless its own Nova was alive, and has finished
                step = Step.from_record(record, path)
                stands, outcome = self._settle(step)
                verdict = "completed" if stands else "taken back"
                self._warn(f"The interrupted {step.kind} was {verdict}. {outcome}")

    @property
    def _journal(self) -> Path:
        return self._state.path("steps", "journal.json")

    def _path(self, step: Step) -> Path:
        return self._state.path("steps", "records", f"{step.kind}-{step.id}.json")

    def _record_paths(self, *kinds: Kind) -> Iterator[Path]:
        for kind in kinds or ("*",):
            for path in self._state.path("steps", "records").glob(f"{kind}-*.json"):
                yield self._state.path("steps", "records", path.name)

    def _transaction(self, step: Step) -> Transaction:
        versions: dict[Age, list[Version | None]] = {
            "old": [file.before for file in step.files],
            "new": [file.after for file in step.files],
        }

        def content(index: int, age: Age) -> bytes:
            version = versions[age][index]
            with open_store(self._state) as store:
                return store.get(version.sha256) if version else b""

        folders: dict[Age, dict[str, int]] = {"old": step.removed_folders, "new": step.made_folders}
        move = Move(step.id, step.paths, versions, content, folders, stages_outside_folders=True)
        return Transaction(self._state, self._files, move, self._journal)

    def _record(self, step: Step) -> None:
        """The step's own record decides. The patches' statuses follow it, if need be later."""
        if not self._path(step).exists():
            self.save(step)
        for operation_id in step.patches:
            self._set_status(operation_id, "UNDONE" if step.kind == "rewind" else "APPLIED")

    def _settle(self, step: Step) -> tuple[bool, str]:
        try:
            if recorded := self._path(step).exists():
                self._record(step)
            stands, edited = self._transaction(step).settle(recorded, lambda: self._record(step))
        except (OSError, NovaError) as error:
            raise NovaError(
                f"The {step.kind} stopped part-way and can't be settled yet: {cause_of(error)}."
                " Mend that, and the next Nova command will put the files right."
                " Deleting .nova_agents/steps/journal.json leaves them as they are."
            ) from error
        kept = f", but for later edits, which are kept: {', '.join(edited)}" if edited else ""
        return stands, f"The files are as they were {'after' if stands else 'before'} it{kept}."


def matching(steps: Iterable[Step], wanted: str) -> list[Step]:
    """The steps whose id is, starts with or ends with `wanted`."""
    return [step for step in steps if step.id.startswith(wanted) or step.id.endswith(wanted)]


def _as_step(operation: OperationRecord) -> Step:
    return Step(
        id=operation.id,
        kind="patch",
        created_at=operation.applied_at or operation.created_at,
        order=(operation.applied_order, 0),
        summary=operation.summary,
        files=[_as_step_file(file) for file in operation.files],
        made_folders=dict.fromkeys(operation.created_folders, 0o777),
    )


def _as_step_file(file: FileRecord) -> StepFile:
    """A patch does not record the mode that it leaves, only whether it changes it."""
    same_mode = file.executable is None and file.restored_mode is None
    return StepFile(
        path=file.path,
        before=Version(file.before, file.mode) if file.before else None,
        after=Version(file.after, file.mode if same_mode else None) if file.after else None,
        renamed_from=file.renamed_from,
    )
