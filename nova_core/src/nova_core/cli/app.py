"""The root command. A subcommand's module is loaded only when that subcommand runs."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

from nova_core import __version__
from nova_core.api.options import FOLDER_FINDER, model_options, open_app, project_option
from nova_core.cli.catalog import BUILT_IN, explained, grouped, loaded
from nova_core.contracts.extensions import Command
from nova_core.errors import NovaError
from nova_core.lazy import load
from nova_core.plugins import Plugins
from nova_core.system.home import nova_home
from nova_core.terminal.console import Terminal


def _disabled_by_user() -> list[str]:
    """Read leniently and without the schema, which is too slow to load for `--help`."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        table = json.loads((nova_home() / "config.json").read_bytes())
        return [str(name) for name in table["plugins"]["disabled"]]
    return []


class _Commands(click.Group):
    def _all(self, context: click.Context) -> dict[str, Command]:
        if "commands" not in context.meta:
            notice = context.ensure_object(Terminal).notice
            plugins = Plugins(notice)
            plugins.turn_off(_disabled_by_user())
            added = plugins.commands()
            for name in added.keys() & BUILT_IN.keys():
                notice(f"Skipped a plugin's command {name!r}: that name is Nova's own.")
            context.meta["commands"] = added | BUILT_IN
        return dict(context.meta["commands"])

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._all(ctx))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        entry = BUILT_IN.get(cmd_name) or self._all(ctx).get(cmd_name)
        return loaded(entry) if entry else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        commands = self._all(ctx)
        width = max(map(len, commands))
        for title, group in grouped(c for c in commands.values() if c.name not in BUILT_IN).items():
            with formatter.section(title):
                formatter.write_dl([(each.name.ljust(width), each.help) for each in group])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The commands come first, since the options are those of the shell."""
        self.format_commands(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)


@click.group(
    "nova",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@project_option
@model_options
@click.version_option(__version__, message="nova %(version)s")
@click.pass_context
def nova(context: click.Context, /, **options: Any) -> None:
    """A local coding agent for a chat account. With no command, it opens the shell."""
    context.meta[FOLDER_FINDER] = lambda: load("nova_core.cli.first_run:project_folder")(context)
    if context.invoked_subcommand is None:
        app = open_app(options, model=True)
        load("nova_core.cli.first_run:ask_before_the_banner")(app)
        load("nova_core.cli.shell:InteractiveShell")(app).run()


def run(arguments: Sequence[str]) -> int:
    """Run one command line. Every error meant for the user is printed here."""
    terminal = Terminal()
    try:
        # Unexpanded: on Windows click would otherwise glob a task that holds `*` or `?`.
        status = nova.main(list(arguments), "nova", standalone_mode=False, obj=terminal)
    except click.Abort as error:
        raise KeyboardInterrupt from error
    except click.exceptions.NoArgsIsHelpError as error:
        terminal.tell(error.format_message())
        return error.exit_code
    except click.ClickException as error:
        terminal.fail(explained(error))
        return error.exit_code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (NovaError, OSError) as error:
        return terminal.report_error(error)
    finally:
        terminal.call_back()
    return status if isinstance(status, int) else 0
