"""The `--json` option of a command that reports."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

import click

from nova_core.contracts.host import Person

Function = TypeVar("Function", bound=Callable[..., Any])


def json_option(command: Function) -> Function:
    """Give a command `--json`, which it receives as `as_json`."""
    return click.option("--json", "as_json", is_flag=True, help="Print JSON.")(command)


def show_json(person: Person, value: object) -> None:
    """Show a result as indented JSON. A value that JSON lacks, such as a path, becomes text."""
    person.show(json.dumps(value, indent=2, default=str))
