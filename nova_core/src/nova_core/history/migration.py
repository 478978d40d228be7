"""Reading the history in format 1.

Patches were rows of `operations.json`, with their bytes in `backups/` and `patches/`. Other steps
were files in `steps/records/`, with their bytes in `steps/store.sqlite`. Each had its own journal.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path

from nova_core.history.disk import Places
from nova_core.history.step import SIDES, USUAL_MODE, FolderModes, Step, StepFile, Version
from nova_core.history.transaction import Transaction, staged_name
from nova_core.state.folder import StateFolder
from nova_core.system.files import read_bytes
from nova_core.system.records import (
    MAX_RECORD_BYTES,
    Record,
    check_version,
    damaged,
    read_record,
    sha256,
)

Ranked = tuple[tuple[int, int], Step, bool]
"""A step, with how many patches and other steps came before it, and whether it is the user's."""


class Released:
    def __init__(self, state: StateFolder) -> None:
        self._state = state

    def has_records(self) -> bool:
        return self._state.path("steps", "records").exists()

    def steps(self, index: Record, after: int) -> Iterator[tuple[Step, bool]]:
        """Each with whether it is the user's. Their order follows `after`."""
        with _reading(path := self._state.path("operations.json")):
            ranked = [self._ranked_patch(row, path) for row in index.get("operations", [])]
        ranked += self._other_steps()
        happened = sorted((each for each in ranked if any(each[0])), key=lambda each: each[0])
        for order, (_, step, _) in enumerate(happened, after + 1):
            step.order = order
        return ((step, is_own) for _, step, is_own in ranked)

    def delete_records(self) -> None:
        shutil.rmtree(self._state.path("steps", "records"), ignore_errors=True)

    def journals(self) -> list[Path]:
        paths = {name: self._state.path(name) for name in self._state.journals()}
        return [
            path
            for name, path in paths.items()
            if "/" in name or "direction" in (read_record(path, 2) or {})
        ]

    def step_under_way(
        self, path: Path, journal: Record, known: Mapping[str, Step]
    ) -> tuple[Step, bool]:
        """Also gives whether it was recorded, in which case the patches' statuses may lag."""
        with _reading(path):
            if "direction" not in journal:
                step = _other_step(journal, path)
                return step, step.id in known
            patch, modes = self._patch(journal["operation"], path, applied=True), journal["modes"]
            if journal["direction"] == "apply":
                return patch, False
            undo = Step(
                id=f"{patch.id}u", kind="undo", summary=patch.summary, takes_back=[patch.id]
            )
            for file, mode in zip(patch.files, modes, strict=True):
                now, back = file.after and file.after._replace(mode=mode), file.before
                if back and file.after and file.after.mode == back.mode:
                    back = back._replace(mode=mode)
                undo.files.append(StepFile(path=file.path, before=now, after=back))
            undo.folders = dict.fromkeys(patch.folders, FolderModes(USUAL_MODE, None))
            undo.folders |= dict.fromkeys(journal["newFolders"], FolderModes(None, USUAL_MODE))
            return undo, known.get(patch.id, patch).status == "UNDONE"

    def move_staged(self, path: Path, journal: Record, step: Step, to: Transaction) -> None:
        """A patch's files were staged right beside their places, under the patch's id."""
        places = Places(self._state.root, step.paths)
        for (index, file), side in product(
            enumerate(step.files), SIDES if "modes" in journal else ()
        ):
            name = staged_name(journal["operation"]["id"], index, side)
            folder = file.path.rpartition("/")[0]
            if (not folder or places.existing_folder(folder)) and (
                staged := places.inside(folder, name)
            ).exists():
                os.replace(staged, to.staged(index, side))
        with suppress(FileNotFoundError):
            os.replace(path.with_suffix(".staged"), self._state.path(f"journal-{step.id}.staged"))
        if path.name.startswith("running-"):
            path.with_suffix(".lock").unlink(missing_ok=True)

    def _ranked_patch(self, row: Record, path: Path) -> Ranked:
        order = row.get("appliedOrder", 0)
        return (order, 0), self._patch(row, path, bool(order)), self._state.signer.vouches_for(row)

    def _patch(self, row: Record, path: Path, applied: bool) -> Step:
        check_version(row, path)
        patch = Step.from_record({**row, "kind": "patch", "files": []}, path)
        found: dict[str, Version | None] = {}
        for each in row["files"]:
            before = each["before"] and Version(each["before"], each.get("mode"))
            after = each["after"] and Version(each["after"], each.get("restoredMode"))
            patch.files.append(StepFile.model_validate(each | {"before": before, "after": after}))
            found[each["path"]] = before
        if applied:
            patch.settle_patch_versions(found)
            made = row.get("createdFolders", [])
            patch.folders = dict.fromkeys(made, FolderModes(None, USUAL_MODE))
        if (remarks := self._state.path("patches", f"{patch.id}.remarks.json")).is_file():
            patch.remarks_hash = sha256(read_bytes(remarks, MAX_RECORD_BYTES))
        return patch

    def _other_steps(self) -> list[Ranked]:
        ranked: list[Ranked] = []
        for name in sorted(
            path.name for path in self._state.path("steps", "records").glob("*.json")
        ):
            record = read_record(path := self._state.path("steps", "records", name)) or {}
            with _reading(path):
                step, (patches, others) = _other_step(record, path), record["order"]
                ranked.append(
                    ((int(patches), int(others)), step, self._state.signer.vouches_for(record))
                )
        ranked.sort(key=lambda each: each[0])
        taken_back: set[str] = set()
        for _, step, _ in reversed(ranked):
            step.status = "UNDONE" if step.id in taken_back else "APPLIED"
            taken_back.update(step.takes_back if step.status == "APPLIED" else ())
        if ranked and (first := ranked[0])[0][1] > 1:
            gap = Step(id=f"{first[1].id}p", kind="command", summary="(pruned before the upgrade)")
            gap.status, gap.pruned, gap.created_at = "APPLIED", True, first[1].created_at
            ranked.insert(0, ((first[0][0], 1), gap, first[2]))
        return ranked


def _other_step(record: Record, path: Path) -> Step:
    """A formatter's result was written into its patch, so such a step has no more to say."""
    is_format = record["kind"] == "format"
    step = Step.from_record(
        {**record, "order": 0, "kind": "undo" if is_format else record["kind"]}, path
    )
    step.applied_at = step.created_at
    step.folders = {name: FolderModes(None, mode) for name, mode in record["madeFolders"].items()}
    step.folders |= {
        name: FolderModes(mode, None) for name, mode in record["removedFolders"].items()
    }
    if step.kind != "command":  # these were given with the umask, which now has no say
        step.folders = {
            name: FolderModes(*(USUAL_MODE if mode == 0o777 else mode for mode in modes))
            for name, modes in step.folders.items()
        }
    return step


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise damaged(path, f"{type(error).__name__}: {error}") from error
