"""`trust` and `allowed`: what the user has granted to a project."""

from collections.abc import Callable, Iterator

import click

from nova_core.api.options import pass_app
from nova_core.app.parts import App
from nova_core.cli.reporting import json_option, show_json, show_table, yes_option
from nova_core.errors import NovaError, Paused, UsageError
from nova_core.lazy import load
from nova_core.plugins import describe
from nova_core.system.nesting import refuse_inside_command


@click.command()
@yes_option
@click.option("--revoke", is_flag=True, help="Withdraw the trust in settings and commands.")
@pass_app()
def trust(app: App, yes: bool, revoke: bool) -> None:
    """Trust the settings and the stored state that came with this project, as they are now."""
    if revoke:
        app.settings.trust.revoke()
        app.person.show("This project's settings and commands are no longer trusted.")
    else:
        ask_for_trust(app, yes)


def ask_for_trust(app: App, yes: bool = False) -> None:
    ui = app.person
    refuse_inside_command("trust")
    waiting = app.trusting.describe_claims(app.settings.untrusted)
    waiting += app.trusting.describe_exceptions() + app.trusting.describe_foreign_state()
    offers = list(_plugins_offers(app))
    if not (waiting := waiting + [description for description, _ in offers]):
        ui.show("Nothing here needs your trust.")
        return
    ui.show("\n  ".join(["These take effect only with your trust:", *waiting]))
    answer = "yes" if yes else ui.choose("Trust them?", ("yes", "no"))
    if answer is None:
        raise Paused("Nothing was trusted. Confirm in a terminal, or with `nova trust --yes`.")
    if answer == "yes":
        app.trusting.grant_all()
        for _, accept in offers:
            accept()
    ui.show("Trusted." if answer == "yes" else "Nothing was trusted.")


def _plugins_offers(app: App) -> Iterator[tuple[str, Callable[[], None]]]:
    for name, command in app.plugins.commands().items():
        try:
            yield from load(command.to_trust)(app.workspace) if command.to_trust else ()
        except Exception as error:
            app.person.warn(f"What waits in `nova {name}` can't be listed: {describe(error)}.")


@click.group()
def allowed() -> None:
    pass


@allowed.command("list")
@json_option
@pass_app()
def list_(app: App, as_json: bool) -> None:
    """List the commands that run here without a question."""
    commands = app.settings.trust.commands()
    if as_json:
        show_json(app.person, commands)
    else:
        rows = enumerate(map(app.commands.shell.join, commands), 1)
        show_table(app.person, rows, "No command is always allowed here.")


@allowed.command()
@click.argument("which", metavar="[NUMBER | COMMAND]", required=False)
@click.option("--all", "everything", is_flag=True, help="Revoke every command.")
@pass_app()
def revoke(app: App, which: str | None, everything: bool) -> None:
    """Ask again before a command runs."""
    if bool(which) == everything:
        raise UsageError("Give a number from `nova allowed list`, a command in quotes, or --all.")
    shell, grants = app.commands.shell, app.settings.trust
    chosen = [
        argv
        for number, argv in enumerate(grants.commands(), 1)
        if not which or which == str(number) or shell.split(which) == argv
    ]
    if which and not chosen:
        raise NovaError(f"{which!r} is not among the allowed commands. See `nova allowed list`.")
    for argv in chosen:
        grants.set_command(argv, allowed=False)
        app.person.show(f"Revoked: {shell.join(argv)}")
