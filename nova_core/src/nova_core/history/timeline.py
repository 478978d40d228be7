"""`steps/timeline.json`: every step, and the only record that decides anything.

Each row is signed alone, so a clone's steps and the user's can share the file. One write records a
step together with what it makes of the others.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nova_core.errors import ConfigError, NovaError
from nova_core.history.migration import Released
from nova_core.history.step import Kind, Remarks, Side, Step, StepFile, matching
from nova_core.history.store import Store
from nova_core.state.folder import StateFolder
from nova_core.state.stored import foreign
from nova_core.system.files import sync_folder
from nova_core.system.records import Record, damaged, now, read_record, write_record

_LISTED = {"files", "folders"}
Rows = dict[str, Record]


class Timeline:
    def __init__(self, state: StateFolder, store: Store) -> None:
        self._state = state
        self._store = store
        self._is_up_to_date = False

    def all(self, *kinds: Kind) -> list[Step]:
        """The steps of these kinds, or of all, oldest first: to look at, not to act on.

        A program can change a whole tree, so only a patch's steps come with their files.
        """
        return self._parse(row for row in self._rows().values() if _is_of(row, kinds))

    def own(self, *kinds: Kind) -> list[Step]:
        rows = (row for row in self._rows().values() if _is_of(row, kinds))
        return self._parse(filter(self._state.signer.vouches_for, rows))

    def standing(self, *kinds: Kind) -> list[Step]:
        """The steps that have happened and are not taken back, in the order of their happening."""
        steps = [step for step in self.all(*kinds) if step.status == "APPLIED"]
        return sorted(steps, key=lambda step: step.order)

    def find(self, wanted: str, *kinds: Kind) -> Step:
        """The step whose id is, starts with or ends with `wanted`, whoever wrote it."""
        if len(close := matching(self.all(*kinds), wanted)) != 1:
            problem = "Several steps match" if close else "There is no step"
            raise NovaError(f"{problem} {wanted!r}. `nova history` lists them.")
        return close[0]

    def patch(self, wanted: str) -> Step:
        """The same for a patch, to act on."""
        rows = self._rows()
        is_exact = wanted in rows and rows[wanted].get("kind") == "patch"
        return self._trusted(rows[wanted if is_exact else self.find(wanted, "patch").id])

    def whole(self, steps: Iterable[Step]) -> list[Step]:
        """These steps with their files, to act on."""
        rows, found = self._rows(), []
        for step in (self._trusted(rows[each.id]) for each in steps):
            listed = json.loads(self._store.get(step.listing)) if step.listing else {}
            found.append(Step.from_record(step.to_record() | listed, self._path))
        return found

    def diff(self, patch: Step) -> str:
        return self._store.get(patch.diff_hash).decode()

    def remarks(self, patch: Step) -> Remarks:
        record = json.loads(self._store.get(patch.remarks_hash)) if patch.remarks_hash else {}
        return Remarks.from_record(record, self._store.path)

    def content(self, file: StepFile, side: Side) -> bytes | None:
        return self._store.get(version.sha256) if (version := file.on(side)) else None

    def has_happened(self, step: Step) -> bool:
        return bool(self._rows().get(step.id, {}).get("order"))

    def save(self, *steps: Step) -> None:
        with self._editing() as rows:
            rows |= {step.id: self._signed(step) for step in steps}

    def record(self, *steps: Step) -> None:
        """Note that these steps have happened, and what that makes of those that they take back."""
        with self._editing() as rows:
            order = max((row.get("order", 0) for row in self._own(rows)), default=0)
            for step in steps:
                step.applied_at, step.error = now(), None
                undone = self._taken_back_by([step], rows)
                again = self._taken_back_by(undone, rows)
                for each in undone:
                    each.status = "UNDONE"
                for each in (*sorted(again, key=lambda each: each.order), step):
                    each.status, each.order = "APPLIED", (order := order + 1)
                rows |= {each.id: self._signed(each) for each in (*undone, *again, step)}

    def foreign_count(self) -> int:
        return len(rows := self._rows()) - len(self._own(rows))

    def adopt(self) -> None:
        with self._editing() as rows:
            rows |= {step.id: self._signed(step) for step in self._parse(rows.values())}

    @property
    def _path(self) -> Path:
        return self._state.path("steps", "timeline.json")

    @property
    def _list_of_patches(self) -> Path:
        return self._state.path("operations.json")

    def _taken_back_by(self, steps: list[Step], rows: Rows) -> list[Step]:
        names = (name for step in steps for name in step.takes_back)
        return [self._trusted(rows[name]) for name in names if name in rows]

    def _own(self, rows: Rows) -> list[Record]:
        return list(filter(self._state.signer.vouches_for, rows.values()))

    def _parse(self, rows: Iterable[Record]) -> list[Step]:
        path = self._path
        return [Step.from_record(row, path) for row in rows]

    def _trusted(self, row: Record) -> Step:
        if not self._state.signer.vouches_for(row):
            raise foreign(f"The step {row['id']}")
        return self._parse([row])[0]

    def _signed(self, step: Step) -> Record:
        return self._state.signer.sign(self._as_row(step))

    def _as_row(self, step: Step) -> Record:
        if step.files or step.folders:
            step.file_count = len(step.files)
            if not step.belongs_to_patch:
                listed = step.model_dump_json(by_alias=True, include=_LISTED, exclude_defaults=True)
                step.listing = self._store.put(listed.encode())
                step = step.model_copy(update={"files": [], "folders": {}})
        return step.to_record()

    def _rows(self) -> Rows:
        if not self._is_up_to_date:
            self._bring_up_to_date()
        return self._read()

    def _read(self) -> Rows:
        return _by_id(read_record(self._path) or {}, "steps", self._path)

    @contextmanager
    def _editing(self) -> Iterator[Rows]:
        with self._state.lock():
            rows = self._rows()
            patches = _patches(rows)
            yield rows
            self._write(rows)
            if _patches(rows) != patches:
                with suppress(OSError):  # the next Nova sees that it is behind
                    self._list_patches(rows)

    def _write(self, rows: Rows) -> None:
        self._store.commit()
        write_record(self._path, {"steps": list(rows.values())}, mode=0o600, indented=False)
        sync_folder(self._path.parent)

    def _list_patches(self, rows: Rows) -> None:
        """Its version also keeps an earlier release from writing a second history."""
        listed = {"version": Step.newest_format, "operations": _patches(rows)}
        write_record(self._list_of_patches, listed)

    def _bring_up_to_date(self) -> None:
        """Take in what an earlier release stored, and mend `operations.json`.

        Each part can be repeated, and nothing old goes before the timeline holds it.
        """
        if self._is_behind():
            with self._state.lock():
                rows, listed, released = self._read(), self._listed(), Released(self._state)
                if listed.get("version") == Step.newest_format:
                    rows, listed = rows or self._from_list_of_patches(listed), {}
                last = max((row.get("order", 0) for row in self._own(rows)), default=0)
                for step, is_own in released.steps(listed, after=last):
                    if step.id not in rows:
                        rows[step.id] = self._signed(step) if is_own else self._as_row(step)
                if rows != self._read():
                    self._write(rows)
                self._list_patches(rows)
                released.delete_records()
        self._is_up_to_date = True

    def _from_list_of_patches(self, listed: Record) -> Rows:
        """If `steps/` has been deleted, the patches at least can be had back."""
        rows = _by_id(listed, "operations", self._list_of_patches)
        for row in rows.values():
            Step.from_record(row, self._list_of_patches)
        return rows

    def _is_behind(self) -> bool:
        listed, patches = self._listed().get("operations", []), _patches(self._read())
        return bool(listed != patches or Released(self._state).has_records())

    def _listed(self) -> Record:
        try:
            return read_record(self._list_of_patches, Step.newest_format) or {}
        except NovaError as error:
            if isinstance(error, ConfigError) or not self._path.exists():
                raise
            return {}


def _is_of(row: Record, kinds: tuple[Kind, ...]) -> bool:
    return not kinds or row.get("kind") in kinds


def _patches(rows: Rows) -> list[Record]:
    return [row for row in rows.values() if row.get("kind") == "patch"]


def _by_id(record: Record, key: str, path: Path) -> Rows:
    rows = record.get(key, [])
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise damaged(path, f"{key} is not a list of records")
    return {str(row.get("id")): row for row in rows}
