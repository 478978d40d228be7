"""Taking one patch back: exactly, or as a new patch that keeps later edits."""

from dataclasses import dataclass

from nova_core.changes.applying import Applier, Decision
from nova_core.changes.preparing import Preparer
from nova_core.changes.rewinding import Rewinder
from nova_core.changes.step_diff import executable_change
from nova_core.changes.way_back import WayBack, WayBackPlan
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import CountAsUndone, UndoPatch
from nova_core.errors import NovaError, PatchRefused, Paused
from nova_core.history.history import History
from nova_core.history.step import Step, Version
from nova_core.patching.changes import FileChange


@dataclass
class Undoer:
    history: History
    rewinder: Rewinder
    preparer: Preparer
    applier: Applier
    ui: FrontEnd

    def last_applied(self, *, merging: bool = False) -> Step:
        """The latest patch that still stands.

        A patch that `undo --merge` has reversed is passed over, and so is its reverse. But if that
        reverse is the newest patch of all, a plain undo takes it back.
        """
        applied = self.history.timeline.standing("patch")
        cancelled = {name for each in applied if each.reverses for name in (each.id, each.reverses)}
        if not merging:
            cancelled -= {each.id for each in applied[-1:]}
        if not (left := [each for each in applied if each.id not in cancelled]):
            raise NovaError("There is nothing to undo. `nova history` lists the patches.")
        return self.history.timeline.patch(left[-1].id)

    def undo(self, patch: Step, *, confirmed: bool) -> None:
        self.rewinder.get_ready("undo")
        self._exact_way(patch)
        files = [(file.path, file.before is not None) for file in patch.files]
        self.ui.report(events.UndoProposed(patch.id, patch.summary, files))
        agreed = confirmed or self.ui.ask(UndoPatch())
        if agreed is None:
            raise Paused("Nothing was undone. Confirm in a terminal, or with `nova undo --yes`.")
        if not agreed:
            self.ui.report(events.PatchUpdate(patch.id, "not undone"))
            return
        self.ui.report(events.AboutToUse(patch.paths, writing=True))
        with self.history.journal.changing():
            way, route = self._exact_way(self.history.timeline.patch(patch.id))
            copies = self.rewinder.carry_out(Step(kind="undo", summary=patch.summary), way, route)
        lacking = self.rewinder.shortfalls({file.path: file.before for file in patch.files})
        self.ui.report(events.PatchUndone(patch.id, copies, lacking))

    def undo_merging(self, patch: Step, *, confirmed: bool) -> Decision | None:
        """None if no merge was needed."""
        way, route = self._way(patch)
        if not (route.edited or route.blocked):
            self.undo(patch, confirmed=confirmed)
            return None
        if route.overlapping or route.blocked:
            raise PatchRefused(
                "Later edits overlap the patch, so nothing was changed.",
                *route.overlapping.values(),
                *(f"{path} is too large, or something is in its way." for path in route.blocked),
                f"The originals are in .nova_agents/backups/{patch.id}.",
            )
        way.fill(reverse := Step(kind="patch", summary=""), route)
        old_names = {file.renamed_from: file.path for file in patch.files if file.renamed_from}
        changes = [
            FileChange(
                file.path,
                _bytes(way, file.path, file.before),
                _bytes(way, file.path, file.after),
                name if (name := old_names.get(file.path)) in route.files else None,
                executable_change(file) if file.before else None,
            )
            for file in reverse.files
        ]
        if not (changes := [c for c in changes if c.before != c.after or c.executable is not None]):
            return self._presume_undone(patch, confirmed)
        modes = {file.path: file.after.mode for file in reverse.files if file.after}
        summary = f"Reverse of {patch.id}: {patch.summary}"
        reverse = self.preparer.store(changes, summary, reverses=patch.id, modes=modes)
        return self.applier.offer(reverse, confirmed=confirmed, despite_faults=True, must_ask=True)

    def _way(self, patch: Step) -> tuple[WayBack, WayBackPlan]:
        if patch.status != "APPLIED":
            raise NovaError(f"The patch {patch.id} is {patch.status}: nothing to undo.")
        way = self.rewinder.way_back([patch])
        return way, way.plan()

    def _exact_way(self, patch: Step) -> tuple[WayBack, WayBackPlan]:
        way, route = self._way(patch)
        if changed := sorted(route.edited | route.blocked):
            raise NovaError(
                f"Not undone: {', '.join(changed)} changed after the patch was applied."
                " `nova undo --merge` offers the reverse change and keeps the later edits."
            )
        return way, route

    def _presume_undone(self, patch: Step, confirmed: bool) -> Decision:
        """The changes may only be stashed, or on another branch."""
        agreed = confirmed or self.ui.ask(CountAsUndone(patch.id))
        if agreed is None:
            raise Paused(
                f"The files hold nothing of {patch.id} now, so nothing was changed. If it is"
                " stashed or on another branch, go back there. If it is gone, add --yes."
            )
        if agreed:
            with self.history.editing(patch.id) as patch:
                patch.status, patch.error = "UNDONE", "its changes had left the files"
        self.ui.report(events.PatchUpdate(patch.id, "gone" if agreed else "not undone"))
        return Decision(patch)


def _bytes(way: WayBack, path: str, version: Version | None) -> bytes | None:
    if version and (data := way.content(version.sha256)) is None:
        raise NovaError(f"{path} has grown too large for a patch, so nothing was changed.")
    return data if version else None
