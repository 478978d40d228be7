"""Showing a long text a screen at a time."""

import os
from typing import TextIO

import click
from rich.cells import cell_len
from rich.console import ConsoleDimensions
from rich.text import Text

from nova_core.system.display import counted

_PROMPT = " {} more. Space: next page, a: all, q: skip them "


def page(text: str, stream: TextIO, screen: ConsoleDimensions) -> None:
    """Through $PAGER if it is set. The `more` of Windows would garble all but ASCII."""
    if os.environ.get("PAGER"):
        click.echo_via_pager(text)
        return
    lines, used = text.removesuffix("\n").split("\n"), 0
    for number, line in enumerate(lines):
        rows = max(-(-cell_len(Text.from_ansi(line).plain.expandtabs()) // screen.width), 1)
        if used and used + rows > screen.height - 2:
            used, key = 0, _next_key(len(lines) - number, stream)
            if key in ("a", "q"):
                rest = "\n".join(lines[number:])
                skipped = f"[{counted(len(lines) - number, 'line')} not shown]"
                click.echo(rest if key == "a" else skipped, stream, color=True)
                return
        click.echo(line, stream, color=True)
        used += rows


def _next_key(left: int, stream: TextIO) -> str:
    prompt = click.style(_PROMPT.format(counted(left, "line")), reverse=True)
    click.echo(prompt, stream, nl=False, color=True)
    try:
        return click.getchar().lower()
    except EOFError:
        return "q"
    finally:
        click.echo("\r\x1b[K", stream, nl=False, color=True)
