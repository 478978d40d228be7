"""`sessions` and `resume`, for tasks and the plugins' work alike."""

from datetime import UTC
from typing import Any

import click

from nova_core.agent.sessions import Session
from nova_core.agent.task import Task
from nova_core.api.options import pass_app
from nova_core.app.parts import App
from nova_core.app.unfinished import tasks_of
from nova_core.cli.reporting import json_option, local_time, show_json, show_table
from nova_core.cli.tasks import run_to_the_end
from nova_core.contracts.offers import Work
from nova_core.system.display import counted, one_line

_SHOWN = {"id", "title", "provider", "messages", "created_at", "updated_at"}


@click.command()
@click.argument("session_id", metavar="[ID]", required=False)
@pass_app(model=True)
def resume(app: App, session_id: str | None) -> None:
    """Go on with unfinished work, by default the latest. `nova sessions` lists it.

    With --provider, a task moves to a new chat there.
    """
    if isinstance(found := resumed(app, session_id), Work):
        found.resume()
    elif found.session.phase == "done":
        app.person.show(f"The task {found.session.id} is done. `nova history` lists its patches.")
    else:
        run_to_the_end(app, found)


def resumed(app: App, wanted: str | None) -> Task | Work:
    found = app.unfinished.find(wanted)
    if isinstance(found, Work):
        app.person.tell(f"Going on with {found.id}: {one_line(found.title, 200)}")
        return found
    task = app.tasks.resume(found, app.providers.asked_for())
    app.person.tell(f"Task {found.id}: {found.title}")
    return task


@click.command()
@json_option
@pass_app()
def sessions(app: App, as_json: bool) -> None:
    show_sessions(app, as_json)


def show_sessions(app: App, as_json: bool = False) -> None:
    tasks, works = app.unfinished.sessions(), app.unfinished.works()
    if as_json:
        rows = [*map(_task_as_json, tasks), *(_work_as_json(*each) for each in works)]
        show_json(app.person, rows)
        return
    parts = tasks_of(work for _, work in works)
    table = [_row("task", each.status, each) for each in tasks if each.id not in parts]
    table += [_row(kind, "OPEN", work) for kind, work in works]
    show_table(app.person, table, "No tasks yet.")


def _row(kind: str, status: str, each: Session | Work) -> tuple[str, ...]:
    title = one_line(each.title, 60)
    if isinstance(each, Work) and each.waits_for:
        title += f" (waits for {each.waits_for})"
    messages = counted(each.messages, "message") if each.provider or each.messages else ""
    return each.id, status, local_time(each.updated_at), kind, each.provider, messages, title


def _task_as_json(task: Session) -> dict[str, Any]:
    facts = task.model_dump(mode="json", by_alias=True, include=_SHOWN)
    return facts | {"status": task.status, "operations": list(task.operations), "kind": "task"}


def _work_as_json(kind: str, work: Work) -> dict[str, Any]:
    """It has every field of a task, for programs that read those."""
    time = work.updated_at.astimezone(UTC).isoformat().replace("+00:00", "Z")
    facts = {name: getattr(work, name) for name in ("id", "title", "provider", "messages")}
    facts |= {"createdAt": time, "updatedAt": time, "status": "OPEN", "operations": []}
    return facts | {"kind": kind, "waitsFor": work.waits_for}
