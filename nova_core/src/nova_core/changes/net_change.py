"""All that some steps have changed, as if they had been one."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Literal

from nova_core.changes.step_diff import describe
from nova_core.contracts.events import ChangesSummed
from nova_core.history.history import History
from nova_core.history.step import Step, Version
from nova_core.project.files import MAX_FILE_BYTES, ProjectFiles
from nova_core.system.records import now


@dataclass
class NetChange:
    history: History
    files: ProjectFiles

    def of_today(self) -> ChangesSummed:
        midnight = datetime.combine(now().astimezone().date(), datetime.min.time()).astimezone()
        return self._summed("today", self._since(midnight))

    def of_task(self, task_id: str, began: datetime) -> ChangesSummed:
        """Its patches, and what else has happened since it began while no other task wrote."""
        steps: list[Step] = []
        is_ours = True
        for step in self._since(began):
            if step.kind == "patch":
                is_ours = step.session in (task_id, None)
            if is_ours or {*step.takes_back} & {each.id for each in steps}:
                steps.append(step)
        return self._summed("task", steps)

    def _since(self, start: datetime) -> list[Step]:
        """Steps that were taken back cancel out with those that took them back."""
        steps = (x for x in self.history.timeline.own() if x.order and not x.presumed_undone)
        timed = [(x.applied_at, x) for x in steps if x.applied_at and x.applied_at >= start]
        return [step for _, step in sorted(timed, key=lambda each: (each[0], each[1].order))]

    def _summed(self, span: Literal["task", "today"], steps: list[Step]) -> ChangesSummed:
        store = self.history.store
        with store.opened():
            kept = self.history.timeline.whole(each for each in steps if not each.pruned)
            content = partial(store.get_if_within, limit=MAX_FILE_BYTES)
            changed = describe(_as_one(kept), content, self.files, whole=True)
        standing = [each for each in kept if each.status == "APPLIED"]
        uncovered = sorted({path for each in standing for path in each.uncovered})
        return ChangesSummed(span, changed, uncovered, pruned=len(steps) - len(kept))


def _as_one(steps: Iterable[Step]) -> Step:
    versions: dict[str, tuple[Version | None, Version | None]] = {}
    hidden, moves = set(), dict[str, str]()
    for file in (file for step in steps for file in step.files):
        versions[file.path] = versions.get(file.path, (file.before,))[0], file.after
        if file.renamed_from:
            moves[file.path] = moves.get(file.renamed_from, file.renamed_from)
        if file.hidden or file.renamed_from in hidden:
            hidden.add(file.path)
    whole = Step(kind="command", summary="")
    whole.set_files(
        {path: (old, new) for path, (old, new) in versions.items() if _differ(old, new)}
    )
    gone = {file.path for file in whole.files if not file.after}
    gone -= {file.renamed_from or "" for file in whole.files}
    for file in whole.files:
        if not (file.before or file.renamed_from) and moves.get(file.path) in gone:
            file.renamed_from = moves[file.path]
        file.hidden = file.path in hidden or file.renamed_from in hidden
    return whole


def _differ(old: Version | None, new: Version | None) -> bool:
    return (old and (old.sha256, old.mode, old.link)) != (new and (new.sha256, new.mode, new.link))
