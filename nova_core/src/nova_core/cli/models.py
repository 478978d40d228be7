"""`model`: listing and choosing providers."""

from contextlib import suppress

import click

from nova_core.api.options import pass_app
from nova_core.app.parts import App
from nova_core.cli.reporting import json_option, show_json, show_table
from nova_core.contracts.providers import Provider
from nova_core.errors import NovaError, UsageError
from nova_core.outbound.providers import NO_PROVIDER
from nova_core.system.nesting import refuse_inside_command


@click.group()
def model() -> None:
    pass


@model.command("list")
@json_option
@pass_app()
def list_(app: App, as_json: bool) -> None:
    """List the installed providers. A star marks the project's."""
    show_providers(app, as_json)


def show_providers(app: App, as_json: bool = False) -> None:
    active = None
    with suppress(NovaError):
        active = app.providers.active()
    installed = app.plugins.providers().values()
    if as_json:
        rows = [
            {
                "name": each.name,
                "aliases": each.aliases,
                "description": each.description,
                "active": each is active,
                "allowed": app.providers.is_allowed(each),
            }
            for each in installed
        ]
        show_json(app.person, rows)
        return
    table = (
        (
            "*" if each is active else "",
            each.name + "".join(f" ({alias})" for alias in each.aliases),
            each.description if app.providers.is_allowed(each) else "Forbidden by the policy",
        )
        for each in installed
    )
    show_table(app.person, table, NO_PROVIDER)


@model.command()
@pass_app()
def choose(app: App) -> None:
    """Say which chat you have, and get its best route for all projects."""
    ask_which_chat(app)


def ask_which_chat(app: App) -> Provider:
    refuse_inside_command("model choose")
    if not app.ui.interactive:
        raise UsageError("This asks a question, so run it in a terminal. Or: nova model use NAME")
    if (chosen := app.providers.ask_which_chat()) is None:
        raise NovaError("No route was chosen. `nova model list` shows the providers.")
    if (own := app.providers.active()) and own is not chosen:
        app.person.warn(f"This project keeps {own.name}, until: nova model use {chosen.name}")
    return own or chosen


@model.command()
@click.argument("name")
@pass_app()
def use(app: App, name: str) -> None:
    """Choose the project's provider."""
    refuse_inside_command("model use")
    app.person.show(f"This project now uses {app.providers.make_default(name).name}.")
