"""`plugins`."""

import click

from nova_core.agent.runtime import Runtime
from nova_core.api.options import pass_runtime
from nova_core.cli.reporting import json_option, show_json, show_table
from nova_core.cli.scaffold import new


@click.group(commands=[new])
def plugins() -> None:
    pass


@plugins.command("list")
@json_option
@pass_runtime()
def list_(runtime: Runtime, as_json: bool) -> None:
    """List the installed plugins, broken ones included."""
    runtime.plugins.try_all()
    installed = runtime.plugins.installed
    if as_json:
        fields = ("name", "distribution", "version", "hooks", "disabled")
        rows = [
            {name: getattr(each, name) for name in fields}
            | ({"error": each.error} if each.error else {})
            for each in installed
        ]
        show_json(runtime.ui, rows)
        return
    table = (
        (
            each.name,
            f"{each.distribution} {each.version}",
            f"broken: {each.error}"
            if each.error
            else "off"
            if each.disabled
            else ", ".join(hook.removeprefix("nova_").replace("_", " ") for hook in each.hooks),
        )
        for each in installed
    )
    show_table(runtime.ui, table)
