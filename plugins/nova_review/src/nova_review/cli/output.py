"""What the commands share: options, and showing a result."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from nova_core.api import Workspace

Function = Callable[..., Any]

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def together(*decorators: Function) -> Function:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def show_json(workspace: "Workspace", value: object) -> None:
    workspace.person.show(json.dumps(value, indent=2))


def finish(status: int) -> None:
    if status:
        raise click.exceptions.Exit(status)
