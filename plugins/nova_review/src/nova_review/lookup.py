"""Which run a command means."""

import re

from nova_core.api import NovaError, Operation, UsageError, Workspace
from nova_review import store
from nova_review.case import Case, is_pending
from nova_review.records import Run, new_id
from nova_review.stages import writing

NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,63}")
_PART_OF_AN_ID = re.compile(r"(?=.*\d)[0-9a-f-]{4,}")


def existing(workspace: Workspace, name: str | None, *, adopt: bool = False) -> Case:
    """The run with this id or this patch, by default the latest.

    With `adopt`, a prepared patch that is in no run gets one.
    """
    if case := _find(workspace, name, adopt=adopt):
        return case
    if name:
        raise NovaError(f"There is no run {name!r}. `nova reviews` lists them.")
    raise NovaError(
        "There is no run yet. Start one: nova run TASK. To have your own changes reviewed:"
        " nova review --uncommitted"
    )


def for_task(workspace: Workspace, text: str | None, name: str | None, *, fresh: bool) -> Case:
    """The run to go on with, or a new one. `text` is a task, or the id of a run or a patch."""
    if text is None:
        return existing(workspace, name, adopt=True)
    if not text.strip():
        raise UsageError("The task is empty. Describe what you want done.")
    if name is None and not fresh and (case := _find(workspace, text, adopt=True)):
        return case
    task = workspace.redact(text.strip())
    if task != text.strip():
        workspace.person.warn("A suspected secret in the task is left out.")
    if name is not None:
        return _named(workspace, task, name, fresh=fresh)
    for run in reversed([] if fresh else store.all_runs(workspace)):
        if run.task == task and (not run.rounds or is_pending(Case(workspace, run).patch())):
            return Case(workspace, run)
    return Case(workspace, Run(id=new_id("r"), task=task))


def _named(workspace: Workspace, task: str, name: str, *, fresh: bool) -> Case:
    if not NAME.fullmatch(name := name.lower()):
        raise UsageError(f"{name!r} can't name a run. Use up to 64 letters, digits, - and _.")
    if (run := store.load(workspace, Run, name)) is None:
        return Case(workspace, Run(id=name, task=task))
    if fresh:
        raise UsageError(f"There is a run {name} already. Choose another name, or drop --new.")
    case = Case(workspace, run)
    repeats_last = task in (run.task, *run.follow_ups[-1:])
    if not repeats_last or (run.rounds and run.request is None and case.is_stale):
        run.follow_ups.append(task)
        if run.requests or run.rounds:
            case.request(task)
    return case


def _find(workspace: Workspace, name: str | None, *, adopt: bool) -> Case | None:
    if name and NAME.fullmatch(name.lower()) and (run := store.load(workspace, Run, name.lower())):
        return Case(workspace, run)
    if name and not _PART_OF_AN_ID.fullmatch(name):
        return None
    runs = store.all_runs(workspace, workspace.person.warn)
    owners = {each.patch: run for run in runs for each in run.rounds}
    if name and (close := [run for run in runs if run.id.endswith(name)]):
        return Case(workspace, close[-1])
    patch = workspace.operation(name) if name else _newer_patch(workspace, runs)
    if patch and patch.id in owners:
        return Case(workspace, owners[patch.id])
    if patch and adopt:
        return _adopted(workspace, patch)
    return Case(workspace, runs[-1]) if runs and not name else None


def _newer_patch(workspace: Workspace, runs: list[Run]) -> Operation | None:
    """A patch prepared since the last work on a run, unless that run is waiting for one."""
    if runs and runs[-1].request is not None:
        return None
    waiting = [each for each in workspace.operations() if is_pending(each)]
    newer = [each for each in waiting if not runs or each.created_at > runs[-1].updated]
    return newer[-1] if newer else None


def _adopted(workspace: Workspace, patch: Operation) -> Case:
    if not is_pending(patch):
        raise NovaError(f"The patch {patch.id} is {patch.status}. Name a prepared one.")
    run = Run(id=new_id("r"), task=patch.summary, verifying=True)
    writing.take(case := Case(workspace, run), patch)
    return case
