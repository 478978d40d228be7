"""`plugins`."""

import click

from nova_core.api.options import pass_project
from nova_core.app.project import Project
from nova_core.cli.reporting import json_option, show_json, show_table
from nova_core.cli.scaffold import new


@click.group(commands=[new])
def plugins() -> None:
    pass


@plugins.command("list")
@json_option
@pass_project
def list_(app: Project, as_json: bool) -> None:
    """List the installed plugins, broken ones included."""
    app.plugins.try_all()
    installed = app.plugins.installed
    if as_json:
        fields = ("name", "distribution", "version", "hooks", "disabled")
        rows = [
            {name: getattr(each, name) for name in fields}
            | ({"error": each.error} if each.error else {})
            for each in installed
        ]
        show_json(app.person, rows)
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
    show_table(app.person, table)
