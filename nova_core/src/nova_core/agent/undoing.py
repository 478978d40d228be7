"""Taking a patch back: exactly, or as a new patch that keeps later edits."""

from dataclasses import replace

from nova_core.agent.applying import Decision, offer
from nova_core.agent.landing import store
from nova_core.agent.runtime import Runtime
from nova_core.errors import NovaError, PatchRefused, Paused, Problem
from nova_core.history.operations import OperationRecord
from nova_core.history.transaction import current_bytes
from nova_core.patching.changes import FileChange
from nova_core.patching.plan import reverse
from nova_core.system.nesting import refuse_inside_command


def undo(runtime: Runtime, operation: OperationRecord, *, confirmed: bool) -> None:
    refuse_inside_command("undo")
    runtime.history.check_undo(operation)
    ui = runtime.ui
    ui.tell(f"Undo {operation.id}: {operation.summary}")
    for file in operation.files:
        ui.tell(f"  {'restore' if file.before else 'remove '} {file.path}")
    answer = "yes" if confirmed else ui.choose("Undo it?", ("yes", "no"))
    if answer is None:
        raise Paused("Nothing was undone. Confirm in a terminal, or with `nova undo --yes`.")
    if answer == "no":
        ui.tell("Nothing was undone.")
        return
    runtime.history.undo(operation.id)
    runtime.log.write("undo", operation.id)
    runtime.files.refresh()
    ui.show(f"Undone {operation.id}: every file is as it was before.")


def offer_reverse(runtime: Runtime, operation: OperationRecord, *, confirmed: bool) -> Decision:
    if operation.status != "APPLIED":
        raise NovaError(f"The patch {operation.id} is {operation.status}: nothing to undo.")
    applied = {change.path: change for change in runtime.history.applied_changes(operation)}
    renamed = {change.renamed_from for change in applied.values()}
    changes, problems = list[FileChange](), list[Problem]()
    for change in (each for each in applied.values() if each.path not in renamed):
        try:
            changes += _reversed(runtime, change, applied.get(change.renamed_from or ""))
        except PatchRefused as refusal:
            problems += refusal.problems
    if problems:
        where = f"The originals are in .nova_agents/backups/{operation.id}."
        raise PatchRefused(
            "Later edits overlap the patch, so nothing was changed.", *problems, where
        )
    if not (
        changes := [
            change
            for change in changes
            if change.before != change.after or change.executable is not None
        ]
    ):
        with runtime.history.editing(operation.id) as stored:
            stored.status = "UNDONE"
        runtime.ui.tell(
            f"The files no longer hold anything of {operation.id}; it now counts as undone."
        )
        return Decision(stored)
    summary = f"Reverse of {operation.id}: {operation.summary}"
    reversal = store(runtime, changes, summary, reverses=operation.id)
    modes = {f.path: f.mode for f in operation.files if f.after is None or f.executable is not None}
    with runtime.history.editing(reversal.id) as reversal:
        for file in reversal.files:
            file.restored_mode = modes.get(file.path)
    return offer(runtime, reversal, confirmed=confirmed, must_ask=True)


def _reversed(runtime: Runtime, change: FileChange, source: FileChange | None) -> list[FileChange]:
    """`source` is the old name of a renamed file, to which the later edits move along."""
    current = current_bytes(runtime.files.protected(change.path))
    if source is None:
        same = current == change.before or change.before == change.after
        back = FileChange(change.path, current, current) if same else reverse(change, current)
        toggled = (
            change.executable is not None and back.before is not None and back.after is not None
        )
        return [replace(back, executable=not change.executable if toggled else None)]
    if current is None or runtime.files.protected(source.path).exists():
        return [*_reversed(runtime, change, None), *_reversed(runtime, source, None)]
    content = FileChange(change.path, source.before, change.after)
    merged = current if content.before == content.after else reverse(content, current).after
    return [
        FileChange(change.path, current, None),
        FileChange(source.path, None, merged, change.path),
    ]
