"""Going back over several steps at once, and taking that back in turn."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from nova_core.changes.rewind_plan import Planner, RewindPlan
from nova_core.changes.step_diff import describe
from nova_core.changes.steps import Steps
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import RewindChoice, TakeBack
from nova_core.errors import NovaError, Paused, UsageError
from nova_core.history.history import History
from nova_core.history.operations import SIDES
from nova_core.history.store import Store, open_store
from nova_core.history.timeline import Step, matching
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import NAME, StateFolder
from nova_core.state.log import RunLog
from nova_core.system.display import counted
from nova_core.system.files import write_atomic
from nova_core.system.nesting import refuse_inside_command

_SHORTEST_ID = 6
"""The random end of an id has this length, and may be all digits."""


@dataclass
class Rewinder:
    history: History
    steps: Steps
    state: StateFolder
    files: ProjectFiles
    ui: FrontEnd
    log: RunLog

    def rewind(self, wanted: str, *, confirmed: bool, set_aside: bool) -> None:
        """`wanted` is a number of steps, or the id of the oldest step to take back."""
        self._get_ready("rewind")

        def choose() -> list[Step]:
            return _newest(self.history.timeline.standing(), wanted)

        steps = choose()
        rewind = Step(
            kind="rewind",
            summary="; ".join(step.summary for step in steps),
            takes_back=[step.id for step in steps],
            patches=[step.id for step in steps if step.kind == "patch"],
        )
        self._offer(rewind, choose, confirmed, set_aside)

    def redo(self, *, confirmed: bool, set_aside: bool) -> None:
        self._get_ready("redo")

        def choose() -> list[Step]:
            if not (rewinds := self.history.timeline.redoable()):
                raise NovaError("There is no rewind to take back.")
            return rewinds[-1:]

        (last,) = choose()
        redo = Step(kind="redo", summary=last.summary, takes_back=[last.id], patches=last.patches)
        self._offer(redo, choose, confirmed, set_aside)

    def _get_ready(self, action: str) -> None:
        refuse_inside_command(action)
        self.steps.recover()
        self.history.timeline.refuse_if_foreign()
        self.history.reopen_returned()

    def _offer(
        self, step: Step, choose: Callable[[], list[Step]], confirmed: bool, set_aside: bool
    ) -> None:
        steps = choose()
        shown = self._preview(step, steps, set_aside)
        answer = self._answer(step, shown, confirmed, set_aside)
        if answer == "no":
            self.ui.report(events.NotTakenBack())
            return
        with self.state.lock():
            self.history.recover()
            with self._planning(steps) as (planner, store):
                if choose() != steps or planner.plan(set_aside=set_aside) != shown:
                    raise NovaError("The files have changed since the preview. Run it again.")
                plan = planner.plan(set_aside=True) if answer == "set aside" else shown
                _fill(step, plan)
                for digest in step.contents:
                    store.put(planner.content(digest))
                # What followed a kill may be the person's work, though it passes for the command's.
                doubtful = {path for each in steps if each.interrupted for path in each.paths}
                copies = self._set_aside(step, plan.overlapping | doubtful, planner)
            self.history.timeline.carry_out(step)
        self.log.write(step.kind, step.id)
        self.files.refresh()
        left = sorted(plan.blocked if answer == "set aside" else plan.blocked | plan.overlapping)
        self.ui.report(events.TakenBack(step.kind == "redo", len(steps), left, copies))

    def _preview(self, step: Step, steps: Sequence[Step], set_aside: bool) -> RewindPlan:
        with self._planning(steps) as (planner, _):
            plan = planner.plan(set_aside=set_aside)
            _fill(step, plan)
            changed = describe(step, planner.content, self.files.forms)
        self.ui.report(
            events.TakeBackProposed(
                [events.StepNamed(s.id, s.kind, s.summary, s.interrupted) for s in steps],
                changed,
                merged=sorted(plan.merged),
                overlapping=sorted(plan.overlapping),
                set_aside=set_aside,
                blocked=sorted(plan.blocked),
                uncovered=sorted({path for each in steps for path in each.uncovered}),
            )
        )
        return plan

    def _answer(
        self, step: Step, plan: RewindPlan, confirmed: bool, set_aside: bool
    ) -> RewindChoice:
        may_set_aside = bool(plan.overlapping) and not set_aside
        in_vain = not plan.files and bool(may_set_aside or plan.blocked)
        if in_vain and (confirmed or not may_set_aside or not self.ui.interactive):
            how = f"`nova {step.kind} --set-aside` keeps a copy of your version and goes ahead"
            remedy = how if may_set_aside else "Clear the way, then run it again"
            raise NovaError(f"Nothing was changed, since every file would be left. {remedy}.")
        choices: list[RewindChoice] = [] if in_vain else ["yes"]
        choices += ["set aside", "no"] if may_set_aside else ["no"]
        answer = "yes" if confirmed else self.ui.ask(TakeBack(step.kind == "redo", choices))
        if answer is None:
            raise Paused("Nothing was changed. Confirm in a terminal, or add --yes.")
        return "set aside" if set_aside and answer == "yes" else answer

    @contextmanager
    def _planning(self, steps: Sequence[Step]) -> Iterator[tuple[Planner, Store]]:
        operations = self.history.operations
        patches = [operations.get(step.id) for step in steps if step.kind == "patch"]
        copies = {
            getattr(file, side): (patch, index, side)
            for patch in patches
            for index, file in enumerate(patch.files)
            for side in SIDES
        }
        with open_store(self.state) as store:

            def stored(digest: str) -> bytes:
                return (
                    operations.copy(*copies[digest]) or b""
                    if digest in copies
                    else store.get(digest)
                )

            yield Planner(self.files, steps, stored), store

    def _set_aside(self, step: Step, paths: set[str], planner: Planner) -> str | None:
        """Copy the files that the step overwrites. Returns their folder, if there are any."""
        kept = {file.path: file.before for file in step.files if file.before and file.path in paths}
        for path, version in kept.items():
            # The suffix keeps test runners and editors from taking a copy for a source file.
            copy = self.state.path("backups", step.id, f"{path}.mine")
            write_atomic(copy, planner.content(version.sha256), mode=0o600)
        return f"{NAME}/backups/{step.id}" if kept else None


def _fill(step: Step, plan: RewindPlan) -> None:
    step.set_files({file.path: (file.before, file.after) for file in plan.files})
    step.made_folders, step.removed_folders = plan.made_folders, plan.removed_folders


def _newest(standing: list[Step], wanted: str) -> list[Step]:
    """The steps to take back, newest first."""
    if not standing:
        raise NovaError("There is nothing to rewind: no patch or command has changed a file.")
    if wanted.isdecimal() and len(wanted) < _SHORTEST_ID:
        if not int(wanted):
            raise UsageError("The number of steps to rewind starts at 1.")
        if int(wanted) > len(standing):
            most = counted(len(standing), "step")
            raise NovaError(f"Nova can only go back {most}. `nova history` lists them.")
        return standing[::-1][: int(wanted)]
    if len(close := matching(standing, wanted)) != 1:
        problem = "Several steps match" if close else "No step that still stands has the id"
        raise NovaError(f"{problem} {wanted!r}. `nova history` lists them.")
    return standing[standing.index(close[0]) :][::-1]
