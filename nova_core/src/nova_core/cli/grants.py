"""`trust` and `allowed`: what the user has granted to a project."""

import click

from nova_core.agent import trusting
from nova_core.agent.runtime import Runtime
from nova_core.api.options import pass_runtime
from nova_core.cli.reporting import json_option, show_json, show_table, yes_option
from nova_core.errors import NovaError, Paused, UsageError
from nova_core.system.nesting import refuse_inside_command


@click.command()
@yes_option
@click.option("--revoke", is_flag=True, help="Withdraw the trust in settings and commands.")
@pass_runtime()
def trust(runtime: Runtime, yes: bool, revoke: bool) -> None:
    """Trust the settings and the stored state that came with this project, as they are now."""
    ui = runtime.ui
    if revoke:
        runtime.settings.trust.revoke()
        ui.show("This project's settings and commands are no longer trusted.")
        return
    refuse_inside_command("trust")
    waiting = trusting.describe_claims(runtime, runtime.settings.untrusted)
    if not (waiting := waiting + trusting.describe_foreign_state(runtime)):
        ui.show("Nothing here needs your trust.")
        return
    ui.show("\n  ".join(["These take effect only with your trust:", *waiting]))
    answer = "yes" if yes else ui.choose("Trust them?", ("yes", "no"))
    if answer is None:
        raise Paused("Nothing was trusted. Confirm in a terminal, or with `nova trust --yes`.")
    if answer == "yes":
        trusting.trust_all(runtime)
    ui.show("Trusted." if answer == "yes" else "Nothing was trusted.")


@click.group()
def allowed() -> None:
    pass


@allowed.command("list")
@json_option
@pass_runtime()
def list_(runtime: Runtime, as_json: bool) -> None:
    """List the commands that run here without a question."""
    commands = runtime.settings.trust.commands()
    if as_json:
        show_json(runtime.ui, commands)
    else:
        rows = enumerate(map(runtime.shell.join, commands), 1)
        show_table(runtime.ui, rows, "No command is always allowed here.")


@allowed.command()
@click.argument("which", metavar="[NUMBER | COMMAND]", required=False)
@click.option("--all", "everything", is_flag=True, help="Revoke every command.")
@pass_runtime()
def revoke(runtime: Runtime, which: str | None, everything: bool) -> None:
    """Ask again before a command runs."""
    if bool(which) == everything:
        raise UsageError("Give a number from `nova allowed list`, a command in quotes, or --all.")
    shell, grants = runtime.shell, runtime.settings.trust
    chosen = [
        argv
        for number, argv in enumerate(grants.commands(), 1)
        if not which or which == str(number) or shell.split(which) == argv
    ]
    if which and not chosen:
        raise NovaError(f"{which!r} is not among the allowed commands. See `nova allowed list`.")
    for argv in chosen:
        grants.set_command(argv, allowed=False)
        runtime.ui.show(f"Revoked: {shell.join(argv)}")
