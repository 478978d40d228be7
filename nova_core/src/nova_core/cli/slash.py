"""The plugins' commands in the shell."""

import re
from collections.abc import Callable
from functools import partial

import click

from nova_core.api.options import SHELLS_APP
from nova_core.app.parts import App
from nova_core.cli.catalog import explained, loaded
from nova_core.contracts.extensions import Command
from nova_core.contracts.offers import SlashCommand
from nova_core.errors import NovaError, UsageError
from nova_core.plugins import describe

# Not as a POSIX shell splits: a sentence has apostrophes, and a Windows path backslashes.
_WORD = re.compile(r'(?:"[^"]*"|\S)+')


def from_plugins(app: App) -> dict[str, SlashCommand]:
    """A slash command of the same name, such as one of the person's skills, wins."""
    offered = {
        name: SlashCommand(name, each.help, partial(_run_line, app, each))
        for name, each in app.plugins.commands().items()
        if each.in_shell is not None
    }
    return offered | app.plugins.slash_commands(app.workspace)


def run_foreign(name: str, action: Callable[[], None]) -> None:
    """Whatever a plugin's code does, the shell goes on."""
    try:
        action()
    except click.exceptions.Exit:
        return
    except click.ClickException as error:
        raise UsageError(explained(error)) from error
    except (NovaError, OSError, click.Abort):
        raise
    except Exception as error:
        raise NovaError(f"/{name} failed: {describe(error)}.") from error


def _run_line(app: App, command: Command, line: str) -> None:
    words = [re.sub(r'"([^"]*)"', r"\1", x) for x in _WORD.findall(line or command.in_shell or "")]
    shell = click.get_current_context()
    shell.meta[SHELLS_APP] = app
    with loaded(command).make_context(command.name, words, shell) as context:
        context.command.invoke(context)
