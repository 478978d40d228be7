"""Nova's own commands, and the headings under which `nova --help` lists them and the plugins'."""

from collections.abc import Iterable

import click

from nova_core.contracts.extensions import Command
from nova_core.errors import NovaError
from nova_core.lazy import load
from nova_core.plugins import describe

_UNGROUPED = "From other plugins"
_BEFORE_PLUGINS = {
    "Every day": {
        "tasks:fix": "Give a model a task, and review its patch.",
        "patches:diff": "Show a patch, or all that a task or the day has changed.",
        "patches:apply": "Apply a prepared patch, or one from a file.",
        "patches:undo": "Take back the last patch, exactly.",
        "sessions:sessions": "List your tasks, and all other unfinished work.",
        "sessions:resume": "Go on with unfinished work.",
        "tasks:steer": "Add an instruction to the task under way.",
    },
    "Going back": {
        "history:history": "List the patches, and the commands that changed files.",
        "rewinding:rewind": "Go back over the last steps, patches and commands alike.",
        "rewinding:redo": "Take back the last rewind.",
    },
}
_AFTER_PLUGINS = {
    "Chats and models": {
        "models:model": "List or choose providers.",
        "ledger:usage": "Count the messages sent.",
    },
    "What leaves your computer": {
        "context:context": "Show what a model can see.",
        "ledger:sent": "Show what went to which provider.",
        "secrets:secrets": "Look for secrets.",
    },
    "Setting up": {
        "demo:demo": "Watch a whole fix and its undo, with scripted replies.",
        "project:init": "Set a project up for Nova.",
        "project:status": "Show the project's state and the policy in force.",
        "grants:trust": "Trust what came with this project.",
        "grants:allowed": "List or revoke the commands that are always allowed.",
        "doctor:doctor": "Check the installation.",
        "plugins:plugins": "List plugins, or start a new one.",
        "doctor:completion": "Print a shell's completion script.",
    },
}
BUILT_IN = {
    name: Command(name, summary, f"nova_core.cli.{target}", group)
    for group, commands in (_BEFORE_PLUGINS | _AFTER_PLUGINS).items()
    for target, summary in commands.items()
    for name in target.split(":")[1:]
}


def grouped(added: Iterable[Command]) -> dict[str, list[Command]]:
    """A plugin's command joins the group that it names, or starts one in the middle."""
    groups: dict[str, list[Command]] = {}
    for command in (*BUILT_IN.values(), *added):
        groups.setdefault(command.group or _UNGROUPED, []).append(command)
    middle = [each for each in groups if each not in (*_BEFORE_PLUGINS, *_AFTER_PLUGINS)]
    middle.sort(key=lambda each: each == _UNGROUPED)
    return {title: groups[title] for title in (*_BEFORE_PLUGINS, *middle, *_AFTER_PLUGINS)}


def loaded(entry: Command) -> click.Command:
    try:
        command = load(entry.target)
        if not isinstance(command, click.Command):
            raise TypeError(f"{entry.target} is not a click command")
    except Exception as error:
        raise NovaError(
            f"The command {entry.name} can't be loaded: {describe(error)}. Reinstall its package."
        ) from error
    command.help = command.help or entry.help
    return command


def explained(error: click.ClickException) -> str:
    context = getattr(error, "ctx", None)
    hint = f" See `{context.command_path} --help`." if context else ""
    return " ".join(error.format_message().split()) + hint
