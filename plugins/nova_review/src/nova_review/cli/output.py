"""What the commands share in showing a result."""

import json
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from nova_core.api import Workspace

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def show_json(workspace: "Workspace", value: object) -> None:
    workspace.person.show(json.dumps(value, indent=2))


def finish(status: int) -> None:
    if status:
        raise click.exceptions.Exit(status)
