"""`fix` and `steer`."""

from collections.abc import Sequence

import click

from nova_core.agent.task import Task
from nova_core.agent.tasks import require_words
from nova_core.api.options import pass_app
from nova_core.app.parts import App
from nova_core.cli import first_run
from nova_core.cli.patches import fail_if_tests_do
from nova_core.errors import NovaError, UsageError
from nova_core.system.nesting import refuse_inside_command
from nova_core.tools.base import Rules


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
    provider = app.providers.for_preview() if dry_run else app.providers.choose()
    files = first_run.from_root(files)
    if not dry_run:
        app.setup.ensure()
    started = app.tasks.start(provider, task, files, rules=Rules(apply=not no_apply))
    if dry_run:
        app.person.show(app.tasks.preview(started))
    else:
        run_to_the_end(app, started)


def run_to_the_end(app: App, task: Task) -> None:
    app.tasks.run(task)
    if last := list(task.session.operations)[-1:]:
        fail_if_tests_do(app.history.timeline.patch(last[0]))


@click.command()
@click.argument("text")
@pass_app()
def steer(app: App, text: str) -> None:
    """Add an instruction to the task under way.

    It goes with the next message of the latest unfinished task, from any terminal. It also answers
    a question at which a task has paused.
    """
    refuse_inside_command("steer")
    if not text.strip():
        raise UsageError("The instruction is empty. Say what the model should do differently.")
    unfinished = [each for each in app.unfinished.sessions() if each.phase != "done"]
    if not unfinished:
        raise NovaError("No task is under way here. Start one with `nova fix TASK`.")
    current = app.sessions.load(max(unfinished, key=lambda each: each.updated_at).id).id
    app.sessions.steer(current, text)
    app.person.show(f"Noted for {current}: it goes with the next message.")
