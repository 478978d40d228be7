"""`nova acp`. The SDK is slow to load, so only serving imports it."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from nova_core.api import (
    OtherSettings,
    UsageError,
    Workspace,
    entry_for_nova,
    model_options,
    pass_workspace,
    show_json,
)

_NAME = "Nova"
_AGENTS = "agent_servers"
_NEXT = {
    "jetbrains": "In the IDE, open AI Chat and choose Nova.",
    "zed": "In Zed's Agent Panel, start a new thread with Nova.",
}


@click.group(invoke_without_command=True)
@model_options
def acp(**_: Any) -> None:
    """Speak the Agent Client Protocol on stdin and stdout, for an editor. Begin with `install`."""
    if click.get_current_context().invoked_subcommand is None:
        from nova_acp.server import serve

        serve(_model_options())


@acp.command()
@click.option("--to", type=click.Choice([*_NEXT]), help="The editor to set up.")
@click.option("--print", "to_print", is_flag=True, help="Only print the entry, for any editor.")
@click.option("--yes", is_flag=True, help="Write the change without asking.")
@model_options
@pass_workspace()
def install(workspace: Workspace, to: str | None, to_print: bool, yes: bool, **_: Any) -> None:
    """Add Nova to an editor's agents, for all projects. The other options go into the entry."""
    workspace.refuse_inside_command("acp install")
    entry = entry_for_nova(["acp", *_as_arguments(_model_options())])
    entry = ({"type": "custom"} if to == "zed" else {}) | entry
    if to_print:
        show_json(workspace.person, {_AGENTS: {_NAME: entry}})
        return
    if not to:
        raise UsageError("Give --to jetbrains or --to zed, or --print for any other editor.")
    settings = OtherSettings(settings_file(to), _AGENTS, comments=True)
    is_new = settings.put(workspace.person, _NAME, entry, confirmed=yes)
    workspace.person.show(f"Written. {_NEXT[to]}" if is_new else f"{settings.path} has it already.")


def settings_file(editor: str, platform: str = sys.platform) -> Path:
    home = Path.home()
    if editor == "jetbrains":
        return home / ".jetbrains/acp.json"
    if platform == "win32":
        return Path(os.environ.get("APPDATA") or home / "AppData/Roaming") / "Zed/settings.json"
    chosen = platform != "darwin" and os.environ.get("XDG_CONFIG_HOME")
    return Path(chosen or home / ".config") / "zed/settings.json"


def _model_options() -> dict[str, Any]:
    """They may stand before the subcommand too."""
    found: dict[str, Any] = {}
    context: click.Context | None = click.get_current_context()
    while context:
        for name in ("provider", "approve", "max_messages"):
            if context.params.get(name) not in (None, ()):
                found.setdefault(name, context.params[name])
        context = context.parent
    return found


def _as_arguments(options: dict[str, Any]) -> list[str]:
    return [
        word
        for name, given in options.items()
        for value in (given if isinstance(given, tuple) else [given])
        for word in (f"--{name.replace('_', '-')}", str(value))
    ]
