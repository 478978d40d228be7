"""Taking a patch back: exactly, or as a new patch that keeps later edits."""

from dataclasses import dataclass, replace
from functools import partial

from nova_core.changes.applying import Applier, Decision
from nova_core.changes.as_text import reverse_as_text
from nova_core.changes.preparing import Preparer
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import CountAsUndone, UndoPatch
from nova_core.errors import NovaError, PatchRefused, Paused, Problem
from nova_core.history.history import History
from nova_core.history.operations import OperationRecord
from nova_core.history.transaction import current_bytes
from nova_core.patching.changes import FileChange
from nova_core.project.files import ProjectFiles
from nova_core.state.log import RunLog
from nova_core.system.nesting import refuse_inside_command


@dataclass
class Undoer:
    history: History
    files: ProjectFiles
    preparer: Preparer
    applier: Applier
    ui: FrontEnd
    log: RunLog

    def undo(self, operation: OperationRecord, *, confirmed: bool) -> None:
        refuse_inside_command("undo")
        self.history.check_undo(operation)
        files = [(file.path, file.before is not None) for file in operation.files]
        self.ui.report(events.UndoProposed(operation.id, operation.summary, files))
        agreed = confirmed or self.ui.ask(UndoPatch())
        if agreed is None:
            raise Paused("Nothing was undone. Confirm in a terminal, or with `nova undo --yes`.")
        if agreed:
            self.history.undo(operation.id)
            self.log.write("undo", operation.id)
            self.files.refresh()
        self.ui.report(events.PatchUpdate(operation.id, "undone" if agreed else "not undone"))

    def offer_reverse(self, operation: OperationRecord, *, confirmed: bool) -> Decision:
        if operation.status != "APPLIED":
            raise NovaError(f"The patch {operation.id} is {operation.status}: nothing to undo.")
        applied = {change.path: change for change in self.history.stored_changes(operation)}
        renamed = {change.renamed_from for change in applied.values()}
        changes, problems = list[FileChange](), list[Problem]()
        for change in (each for each in applied.values() if each.path not in renamed):
            try:
                changes += self._reversed(change, applied.get(change.renamed_from or ""))
            except PatchRefused as refusal:
                problems += refusal.problems
        if problems:
            where = f"The originals are in .nova_agents/backups/{operation.id}."
            raise PatchRefused(
                "Later edits overlap the patch, so nothing was changed.", *problems, where
            )
        changes = [c for c in changes if c.before != c.after or c.executable is not None]
        if not changes:
            return self._presume_undone(operation, confirmed)
        summary = f"Reverse of {operation.id}: {operation.summary}"
        reversal = self.preparer.store(changes, summary, reverses=operation.id)
        modes = {
            f.path: f.mode for f in operation.files if f.after is None or f.executable is not None
        }
        with self.history.editing(reversal.id) as reversal:
            for file in reversal.files:
                file.restored_mode = modes.get(file.path)
        return self.applier.offer(reversal, confirmed=confirmed, must_ask=True)

    def _presume_undone(self, operation: OperationRecord, confirmed: bool) -> Decision:
        """The changes may only be stashed, or on another branch."""
        agreed = confirmed or self.ui.ask(CountAsUndone(operation.id))
        if agreed is None:
            raise Paused(
                f"The files hold nothing of {operation.id} now, so nothing was changed. If it is"
                " stashed or on another branch, go back there. If it is gone, add --yes."
            )
        if agreed:
            with self.history.editing(operation.id) as operation:
                operation.status, operation.error = "UNDONE", "its changes had left the files"
        self.ui.report(events.PatchUpdate(operation.id, "gone" if agreed else "not undone"))
        return Decision(operation)

    def _reversed(self, change: FileChange, source: FileChange | None) -> list[FileChange]:
        """`source` is the old name of a renamed file, to which the later edits move along."""
        current = current_bytes(self.files.protected(change.path))
        reverse = partial(reverse_as_text, self.files.forms)
        if source is None:
            same = current == change.before or change.before == change.after
            back = FileChange(change.path, current, current) if same else reverse(change, current)
            toggled = (
                change.executable is not None and back.before is not None and back.after is not None
            )
            return [replace(back, executable=not change.executable if toggled else None)]
        if current is None or self.files.protected(source.path).exists():
            return [*self._reversed(change, None), *self._reversed(source, None)]
        content = FileChange(change.path, source.before, change.after)
        merged = current if content.before == content.after else reverse(content, current).after
        return [
            FileChange(change.path, current, None),
            FileChange(source.path, None, merged, change.path),
        ]
