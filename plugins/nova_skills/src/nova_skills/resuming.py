"""Unfinished runs, for `nova sessions` and `nova resume`."""

from collections.abc import Iterator
from functools import partial

from nova_core.api import Work, Workspace
from nova_skills import unfinished


def works(workspace: Workspace) -> Iterator[Work]:
    for pending in unfinished.read(workspace):
        run, is_task = pending.run, pending.output == "task"
        if pending.redacted and not is_task:
            continue  # only the same command, typed again, has what it needs
        where = f" on {run.target}" if run.target else ""
        yield Work(
            run.id,
            f"Skill {run.skill}{where}: {pending.words}".removesuffix(": "),
            pending.updated_at,
            partial(_resume, workspace, pending),
            provider=run.provider,
            messages=run.messages or 0,
            task_keys=[pending.task_key] * is_task,
        )


def _resume(workspace: Workspace, pending: unfinished.Pending) -> None:
    from nova_skills import runner

    runner.resume(workspace, pending)
