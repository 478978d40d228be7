"""`fix`, `resume`, `sessions` and `steer`."""

from collections.abc import Sequence

import click

from nova_core.agent import exchange, providers
from nova_core.agent.runtime import Runtime
from nova_core.agent.sessions import Rules, Session
from nova_core.agent.task import Task
from nova_core.api.options import pass_runtime
from nova_core.cli.patches import fail_if_tests_do
from nova_core.cli.reporting import json_option, local_time, show_json, show_table
from nova_core.contracts.providers import Chat
from nova_core.errors import NovaError, UsageError
from nova_core.system.display import counted, one_line
from nova_core.system.nesting import refuse_inside_command


@click.command()
@click.argument("task")
@click.option("--file", "files", multiple=True, metavar="PATH", help="Send it with the task.")
@click.option("--no-apply", is_flag=True, help="Prepare the patch, and leave the files alone.")
@click.option("--dry-run", is_flag=True, help="Print the first message, and send nothing.")
@pass_runtime(model=True)
def fix(runtime: Runtime, task: str, files: Sequence[str], no_apply: bool, dry_run: bool) -> None:
    provider = providers.choose(runtime, None)
    if not dry_run:
        runtime.open()
    started = Task.start(runtime, provider, task, files, rules=Rules(apply=not no_apply))
    if dry_run:
        runtime.ui.show(started.first_message(Chat.message_limit))
    else:
        _run(runtime, started)


@click.command()
@click.argument("session_id", metavar="[ID]", required=False)
@pass_runtime(model=True)
def resume(runtime: Runtime, session_id: str | None) -> None:
    """Go on with a saved task, by default the latest unfinished one.

    With --provider, the task moves to a new chat there.
    """
    task = resumed_task(runtime, session_id)
    if task.session.phase == "done":
        runtime.ui.show(f"The task {task.session.id} is done. `nova history` lists its patches.")
    else:
        _run(runtime, task)


def resumed_task(runtime: Runtime, session_id: str | None) -> Task:
    if session_id is None:
        known = sorted(_saved(runtime), key=lambda each: (each.phase != "done", each.updated_at))
        if not known:
            raise NovaError("There is no task to resume. Start one with `nova fix TASK`.")
        session_id = known[-1].id
    other = providers.choose(runtime, None) if runtime.provider_name else None
    task = Task.resume(runtime, runtime.sessions.load(session_id), other)
    runtime.ui.tell(f"Task {task.session.id}: {task.session.title}")
    return task


def _run(runtime: Runtime, task: Task) -> None:
    task.run()
    if last := list(task.session.operations)[-1:]:
        fail_if_tests_do(runtime.history.operations.get(last[0]))


def _saved(runtime: Runtime) -> list[Session]:
    found = []
    for session_id in runtime.sessions.ids():
        try:
            found.append(runtime.sessions.look_at(session_id))
        except NovaError as error:
            runtime.ui.warn(str(error))
    return sorted(found, key=lambda each: each.created_at)


@click.command()
@json_option
@pass_runtime()
def sessions(runtime: Runtime, as_json: bool) -> None:
    found = _saved(runtime)
    if as_json:
        shown = {"id", "title", "provider", "messages", "created_at", "updated_at"}
        rows = [
            each.model_dump(mode="json", by_alias=True, include=shown)
            | {"status": each.status, "operations": list(each.operations)}
            for each in found
        ]
        show_json(runtime.ui, rows)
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
    show_table(runtime.ui, table, "No tasks yet.")


@click.command()
@click.argument("text")
@pass_runtime()
def steer(runtime: Runtime, text: str) -> None:
    refuse_inside_command("steer")
    if not text.strip():
        raise UsageError("The instruction is empty. Say what the model should do differently.")
    unfinished = [each for each in _saved(runtime) if each.phase != "done"]
    if not unfinished:
        raise NovaError("No task is under way here. Start one with `nova fix TASK`.")
    current = runtime.sessions.load(max(unfinished, key=lambda each: each.updated_at).id).id
    exchange.steer(runtime, current, text)
    runtime.ui.show(f"Noted for {current}: it goes with the next message.")
