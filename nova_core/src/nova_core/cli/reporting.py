"""What the reporting commands share."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import click

from nova_core.api.options import json_option as json_option
from nova_core.api.options import show_json as show_json
from nova_core.contracts.host import Person
from nova_core.terminal.console import Terminal

yes_option = click.option("--yes", is_flag=True, help="Confirm without being asked.")


def show_table(person: Person, rows: Iterable[Sequence[object]], empty: str = "") -> None:
    """Aligned columns. The last may be of any width."""
    table = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
    if table or empty:
        person.show("\n".join(lines) or empty)


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def hinted(person: Person, text: str) -> str:
    return person.hinted(text) if isinstance(person, Terminal) else text
