"""Going back over several steps at once, and taking that back in turn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from nova_core.changes.step_diff import describe
from nova_core.changes.way_back import WayBack, WayBackPlan
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import RewindChoice, TakeBack
from nova_core.errors import NovaError, Paused, UsageError
from nova_core.history.disk import Places, version_at
from nova_core.history.history import History
from nova_core.history.step import Step, Version, matching
from nova_core.project.files import ProjectFiles
from nova_core.state.log import RunLog
from nova_core.system.display import counted, one_line
from nova_core.system.nesting import refuse_inside_command

_SHORTEST_ID = 6
"""The random end of an id has this length, and may be all digits."""


@dataclass
class Rewinder:
    history: History
    files: ProjectFiles
    ui: FrontEnd
    log: RunLog

    def rewind(self, wanted: str, *, confirmed: bool, set_aside: bool) -> None:
        """`wanted` is a number of steps, or the id of the oldest step to take back."""
        self.get_ready("rewind")

        def choose() -> list[Step]:
            return _newest(self.history.timeline.standing("patch", "command"), wanted)

        summary = one_line("; ".join(step.summary for step in choose()), 2000)
        self._offer(Step(kind="rewind", summary=summary), choose, confirmed, set_aside)

    def redo(self, wanted: str | None = None, *, confirmed: bool, set_aside: bool) -> None:
        """Take back the last rewind, or else whatever took back the step `wanted`."""
        self.get_ready("redo")
        timeline = self.history.timeline

        def choose() -> list[Step]:
            found = timeline.standing("rewind")
            if wanted and wanted.isdecimal() and len(wanted) < _SHORTEST_ID:
                raise UsageError("redo takes back one rewind, whole. Repeat it for the one before.")
            if wanted:
                undone = timeline.find(wanted, "patch", "command").id
                found = [x for x in timeline.standing("undo", "rewind") if undone in x.takes_back]
            if not found:
                what = f"undo or rewind of {wanted}" if wanted else "rewind"
                raise NovaError(f"There is no {what} to take back.")
            return found[-1:]

        self._offer(Step(kind="redo", summary=choose()[0].summary), choose, confirmed, set_aside)

    def copy_out(self, wanted: str) -> None:
        """Write out all that a step displaced, with its formatters and each way back over it."""
        self.get_ready("rewind")
        timeline, folders = self.history.timeline, []
        ids = {timeline.find(wanted, "patch", "command").id}
        for step in timeline.all():
            if step.id in ids or step.part_of in ids or ids.intersection(step.takes_back):
                ids.add(step.id)
                with self.history.store.opened():
                    (step,) = timeline.whole([step])
                    folders.append(self.history.views.set_aside(step, set(step.paths)))
        if not any(folders):
            raise NovaError(f"The step {wanted} displaced no file, or has been pruned.")
        self.ui.report(events.CopiedOut([each for each in folders if each]))

    def get_ready(self, action: str) -> None:
        """A patch that was only presumed undone stands again once its files are back."""
        refuse_inside_command(action)
        self.history.journal.catch_up()
        for patch in self.history.timeline.own("patch"):
            if patch.presumed_undone and not self.way_back([patch]).plan().edited:
                with self.history.editing(patch.id) as stored:
                    stored.status, stored.error = "APPLIED", None

    def way_back(self, steps: Sequence[Step]) -> WayBack:
        """A formatter's work goes with its patch."""
        history, ids = self.history, {step.id for step in steps}
        if gap := next((step for step in steps if step.pruned), None):
            raise NovaError(
                f"Nothing was changed: the way back leads over {gap.id}"
                f" ({one_line(gap.summary, 60)}), whose files were pruned from the store."
                " `nova history` shows what is left, and `nova undo ID` takes back a patch alone."
            )
        formatting = [each for each in history.timeline.standing("format") if each.part_of in ids]
        whole = history.timeline.whole(sorted([*steps, *formatting], key=lambda step: -step.order))
        return WayBack(self.files, whole, history.store, history.largest_file)

    def carry_out(self, step: Step, way: WayBack, route: WayBackPlan) -> str | None:
        """While nothing else may change the files. Gives the folder of any that are set aside."""
        way.fill(step, route)
        with self.history.store.opened():
            way.keep_contents(step)
            copies = self.history.views.set_aside(step, route.spared | route.doubtful)
            self.history.journal.carry_out(step)
        self.files.refresh()
        self.history.views.report_on(step)
        self.log.write(step.kind, step.id)
        return copies

    def shortfalls(self, wanted: Mapping[str, Version | None]) -> dict[str, list[str]]:
        """What these files lack of the versions whose content they have been given."""
        places, found = Places(self.files.root, wanted), {}
        for path, version in wanted.items():
            if version and (now := version_at(places.for_file(path), lambda _: "")):
                lacks = {
                    "permissions": version.mode not in (None, now.mode),
                    "attributes": version.attributes not in (None, now.attributes),
                    "hard links": bool(version.inode and not now.inode),
                }
                found[path] = [what for what, differs in lacks.items() if differs]
        return {path: lacks for path, lacks in found.items() if lacks}

    def _offer(
        self, step: Step, choose: Callable[[], list[Step]], confirmed: bool, set_aside: bool
    ) -> None:
        steps = choose()
        shown = self._preview(step, steps, set_aside)
        answer = self._answer(step, shown, confirmed, set_aside)
        if answer == "no":
            self.ui.report(events.NotTakenBack())
            return
        self.ui.report(events.AboutToUse(sorted({*shown.files, *shown.spared}), writing=True))
        with self.history.journal.changing():
            way = self.way_back(steps)
            if choose() != steps or way.plan(set_aside=set_aside) != shown:
                raise NovaError("The files have changed since the preview. Run it again.")
            route = way.plan(set_aside=True) if answer == "set aside" else shown
            copies = self.carry_out(step, way, route)
        left = sorted(route.blocked if answer == "set aside" else route.blocked | route.spared)
        lacking = self.shortfalls({file.path: file.after for file in step.files})
        self.ui.report(events.TakenBack(step.kind == "redo", len(steps), left, copies, lacking))

    def _preview(self, step: Step, steps: Sequence[Step], set_aside: bool) -> WayBackPlan:
        with self.history.store.opened():
            way = self.way_back(steps)
            way.fill(step, route := way.plan(set_aside=set_aside))
            changed = describe(step, way.content, self.files)
        self.ui.report(
            events.TakeBackProposed(
                [events.StepNamed(s.id, s.kind, s.summary, s.interrupted) for s in steps],
                changed,
                merged=sorted(route.merged),
                overlapping=sorted(route.overlapping.keys() - route.only_copies),
                only_copies=sorted(route.only_copies),
                set_aside=set_aside,
                blocked=sorted(route.blocked),
                uncovered=sorted({path for each in steps for path in each.uncovered}),
            )
        )
        return route

    def _answer(
        self, step: Step, route: WayBackPlan, confirmed: bool, set_aside: bool
    ) -> RewindChoice:
        may_set_aside = bool(route.spared) and not set_aside
        in_vain = not route.files and bool(may_set_aside or route.blocked)
        if in_vain and (confirmed or not may_set_aside or not self.ui.interactive):
            how = f"`nova {step.kind} --set-aside` keeps a copy of each and goes ahead"
            remedy = how if may_set_aside else "Move them away, then run it again"
            raise NovaError(f"Nothing was changed, since every file would be left. {remedy}.")
        choices: list[RewindChoice] = [] if in_vain else ["yes"]
        choices += ["set aside", "no"] if may_set_aside else ["no"]
        answer = "yes" if confirmed else self.ui.ask(TakeBack(step.kind == "redo", choices))
        if answer is None:
            raise Paused("Nothing was changed. Confirm in a terminal, or add --yes.")
        return "set aside" if set_aside and answer == "yes" else answer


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
