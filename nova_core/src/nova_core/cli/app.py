"""The root command. A subcommand's module is loaded only when that subcommand runs."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

from nova_core import __version__
from nova_core.api.options import model_options, open_app, project_option
from nova_core.contracts.extensions import Command
from nova_core.errors import NovaError
from nova_core.lazy import load
from nova_core.plugins import Plugins, describe
from nova_core.system.home import nova_home
from nova_core.terminal.console import Terminal

_BUILT_IN = {
    name: Command(name, help_, f"nova_core.cli.{module}:{name}")
    for module, commands in {
        "tasks": {
            "fix": "Give a model a task, and review its patch.",
            "resume": "Go on with a saved task.",
            "sessions": "List the saved tasks.",
            "steer": "Add an instruction to the task under way.",
        },
        "patches": {
            "diff": "Show a patch.",
            "apply": "Apply a prepared patch, or one from a file.",
            "undo": "Take back the last patch, exactly.",
            "history": "List the patches, and the commands that changed files.",
        },
        "rewinding": {
            "rewind": "Go back over the last steps, patches and commands alike.",
            "redo": "Take back the last rewind.",
        },
        "project": {
            "init": "Set a project up for Nova.",
            "status": "Show the project's state and the policy in force.",
        },
        "context": {"context": "Show what a model can see."},
        "models": {"model": "List or choose providers."},
        "grants": {
            "trust": "Trust what came with this project.",
            "allowed": "List or revoke the commands that are always allowed.",
        },
        "ledger": {
            "sent": "Show what went to which provider.",
            "usage": "Count the messages sent.",
        },
        "secrets": {"secrets": "Look for secrets."},
        "plugins": {"plugins": "List plugins, or start a new one."},
        "doctor": {
            "doctor": "Check the installation.",
            "completion": "Print a shell's completion script.",
        },
        "demo": {"demo": "Watch a whole fix and its undo, with scripted replies."},
    }.items()
    for name, help_ in commands.items()
}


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
            for name in added.keys() & _BUILT_IN.keys():
                notice(f"Skipped a plugin's command {name!r}: that name is Nova's own.")
            context.meta["commands"] = added | _BUILT_IN
        return dict(context.meta["commands"])

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._all(ctx))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if not (entry := _BUILT_IN.get(cmd_name) or self._all(ctx).get(cmd_name)):
            return None
        try:
            command = load(entry.target)
            if not isinstance(command, click.Command):
                raise TypeError(f"{entry.target} is not a click command")
        except Exception as error:
            raise NovaError(
                f"The command {cmd_name} can't be loaded: {describe(error)}. Reinstall its package."
            ) from error
        command.help = command.help or entry.help
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        added = {name: each for name, each in self._all(ctx).items() if name not in _BUILT_IN}
        for title, commands in (("Commands", _BUILT_IN), ("Commands from plugins", added)):
            if commands:
                with formatter.section(title):
                    formatter.write_dl([(name, each.help) for name, each in commands.items()])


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
    if context.invoked_subcommand is None:
        load("nova_core.cli.shell:Shell")(open_app(options, model=True)).run()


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
        context = getattr(error, "ctx", None)
        hint = f" See `{context.command_path} --help`." if context else ""
        terminal.fail(" ".join(error.format_message().split()) + hint)
        return error.exit_code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (NovaError, OSError) as error:
        return terminal.report_error(error)
    finally:
        terminal.call_back()
    return status if isinstance(status, int) else 0
