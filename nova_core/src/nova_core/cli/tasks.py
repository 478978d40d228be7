"""`fix`, `resume`, `sessions` and `steer`."""

from collections.abc import Sequence

import click

from nova_core.agent.sessions import Rules, Session
from nova_core.agent.task import Task
from nova_core.agent.tasks import require_words
from nova_core.api.options import pass_app
from nova_core.app.parts import App
from nova_core.cli.patches import fail_if_tests_do
from nova_core.cli.reporting import json_option, local_time, show_json, show_table
from nova_core.errors import NovaError, UsageError
from nova_core.system.display import counted, one_line
from nova_core.system.nesting import refuse_inside_command


@click.command()
@click.argument("task")
@click.option("--file", "files", multiple=True, metavar="PATH", help="Send it with the task.")
@click.option("--no-apply", is_flag=True, help="Prepare the patch, and leave the files alone.")
@click.option("--dry-run", is_flag=True, help="Print the first message, and send nothing.")
@click.option(
    "--auto-context", is_flag=True, help="Send the code that the task probably needs, unasked."
)
@pass_app(model=True)
def fix(
    app: App,
    task: str,
    files: Sequence[str],
    no_apply: bool,
    dry_run: bool,
    auto_context: bool,
) -> None:
    require_words(task)
    if auto_context:
        app.likely_code.turn_on()
    provider = app.providers.choose()
    if not dry_run:
        app.setup.ensure()
    started = app.tasks.start(provider, task, files, rules=Rules(apply=not no_apply))
    if dry_run:
        app.person.show(app.tasks.preview(started))
    else:
        _run(app, started)


@click.command()
@click.argument("session_id", metavar="[ID]", required=False)
@pass_app(model=True)
def resume(app: App, session_id: str | None) -> None:
    """Go on with a saved task, by default the latest unfinished one.

    With --provider, the task moves to a new chat there.
    """
    task = resumed_task(app, session_id)
    if task.session.phase == "done":
        app.person.show(f"The task {task.session.id} is done. `nova history` lists its patches.")
    else:
        _run(app, task)


def resumed_task(app: App, session_id: str | None) -> Task:
    if session_id is None:
        known = sorted(_saved(app), key=lambda each: (each.phase != "done", each.updated_at))
        if not known:
            raise NovaError("There is no task to resume. Start one with `nova fix TASK`.")
        session_id = known[-1].id
    task = app.tasks.resume(app.sessions.load(session_id), app.providers.asked_for())
    app.person.tell(f"Task {task.session.id}: {task.session.title}")
    return task


def _run(app: App, task: Task) -> None:
    app.tasks.run(task)
    if last := list(task.session.operations)[-1:]:
        fail_if_tests_do(app.history.operations.get(last[0]))


def _saved(app: App) -> list[Session]:
    found = []
    for session_id in app.sessions.ids():
        try:
            found.append(app.sessions.look_at(session_id))
        except NovaError as error:
            app.person.warn(str(error))
    return sorted(found, key=lambda each: each.created_at)


@click.command()
@json_option
@pass_app()
def sessions(app: App, as_json: bool) -> None:
    show_sessions(app, as_json)


def show_sessions(app: App, as_json: bool = False) -> None:
    found = _saved(app)
    if as_json:
        shown = {"id", "title", "provider", "messages", "created_at", "updated_at"}
        rows = [
            each.model_dump(mode="json", by_alias=True, include=shown)
            | {"status": each.status, "operations": list(each.operations)}
            for each in found
        ]
        show_json(app.person, rows)
        return
    table = (
        (
            s.id,
            s.status,
            local_time(s.updated_at),
            s.provider,
            counted(s.messages, "message"),
            one_line(s.title, 60),
        )
        for s in found
    )
    show_table(app.person, table, "No tasks yet.")


@click.command()
@click.argument("text")
@pass_app()
def steer(app: App, text: str) -> None:
    refuse_inside_command("steer")
    if not text.strip():
        raise UsageError("The instruction is empty. Say what the model should do differently.")
    unfinished = [each for each in _saved(app) if each.phase != "done"]
    if not unfinished:
        raise NovaError("No task is under way here. Start one with `nova fix TASK`.")
    current = app.sessions.load(max(unfinished, key=lambda each: each.updated_at).id).id
    app.sessions.steer(current, text)
    app.person.show(f"Noted for {current}: it goes with the next message.")
