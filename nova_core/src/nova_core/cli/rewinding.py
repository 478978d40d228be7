"""`rewind` and `redo`."""

import click

from nova_core.api.options import pass_app
from nova_core.app.parts import App
from nova_core.cli.reporting import yes_option
from nova_core.errors import UsageError

set_aside_option = click.option(
    "--set-aside", is_flag=True, help="Where later edits can't be merged, keep a copy and go on."
)


@click.command()
@click.argument("wanted", metavar="[N|ID]", required=False)
@set_aside_option
@click.option("--copy", is_flag=True, help="Only copy out what the step ID displaced.")
@click.option("--prune", is_flag=True, help="Forget all commands and rewinds, to free the disk.")
@yes_option
@pass_app()
def rewind(
    app: App, wanted: str | None, set_aside: bool, copy: bool, prune: bool, yes: bool
) -> None:
    """Go back over the last N steps, or to before the step ID: patches and commands alike."""
    if prune and (wanted or set_aside or copy):
        raise UsageError("--prune rewinds nothing, so it takes no N, ID or other option.")
    if copy and not wanted:
        raise UsageError("--copy needs the ID of a step. `nova history` lists them.")
    if prune:
        app.steps.prune(confirmed=yes)
    elif copy and wanted:
        app.rewinder.copy_out(wanted)
    else:
        app.rewinder.rewind(wanted or "1", confirmed=yes, set_aside=set_aside)


@click.command()
@click.argument("wanted", metavar="[ID]", required=False)
@set_aside_option
@yes_option
@pass_app()
def redo(app: App, wanted: str | None, set_aside: bool, yes: bool) -> None:
    """Take back the last rewind, or the undo or rewind of the step ID."""
    app.rewinder.redo(wanted, confirmed=yes, set_aside=set_aside)


def rewind_in_shell(app: App, text: str) -> None:
    wanted, set_aside = text.replace("--set-aside", "").strip(), "--set-aside" in text
    if wanted == "--prune":
        app.steps.prune(confirmed=False)
    elif "--copy" in text:
        app.rewinder.copy_out(wanted.replace("--copy", "").strip())
    else:
        app.rewinder.rewind(wanted or "1", confirmed=False, set_aside=set_aside)


def redo_in_shell(app: App, text: str) -> None:
    wanted = text.replace("--set-aside", "").strip()
    app.rewinder.redo(wanted, confirmed=False, set_aside="--set-aside" in text)
