"""`model`: listing and choosing providers."""

from contextlib import suppress

import click

from nova_core.agent import providers
from nova_core.agent.runtime import Runtime
from nova_core.api.options import pass_runtime
from nova_core.cli.reporting import json_option, show_json, show_table
from nova_core.errors import NovaError
from nova_core.system.nesting import refuse_inside_command


@click.group()
def model() -> None:
    pass


@model.command("list")
@json_option
@pass_runtime()
def list_(runtime: Runtime, as_json: bool) -> None:
    """List the installed providers. A star marks the project's."""
    show_providers(runtime, as_json)


def show_providers(runtime: Runtime, as_json: bool = False) -> None:
    active = None
    with suppress(NovaError):
        active = providers.active(runtime)
    installed = runtime.plugins.providers().values()
    if as_json:
        rows = [
            {
                "name": each.name,
                "aliases": each.aliases,
                "description": each.description,
                "active": each is active,
                "allowed": providers.is_allowed(runtime, each),
            }
            for each in installed
        ]
        show_json(runtime.ui, rows)
        return
    table = (
        (
            "*" if each is active else "",
            each.name + "".join(f" ({alias})" for alias in each.aliases),
            each.description if providers.is_allowed(runtime, each) else "Forbidden by the policy",
        )
        for each in installed
    )
    show_table(runtime.ui, table, providers.NO_PROVIDER)


@model.command()
@click.argument("name")
@pass_runtime()
def use(runtime: Runtime, name: str) -> None:
    """Choose the project's provider."""
    refuse_inside_command("model use")
    runtime.ui.show(f"This project now uses {providers.make_default(runtime, name).name}.")
