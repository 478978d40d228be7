"""The `--json` option of a command that reports."""

import json

import click

from nova_core.contracts.host import Person

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def show_json(person: Person, value: object) -> None:
    """Show a result as indented JSON. A value that JSON lacks, such as a path, becomes text."""
    person.show(json.dumps(value, indent=2, default=str))
