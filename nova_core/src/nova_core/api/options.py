"""The options that commands share, and opening the project that they name."""

import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from nova_core.errors import NovaError
from nova_core.terminal.console import Terminal

if TYPE_CHECKING:
    from nova_core.app.parts import App
    from nova_core.app.project import Project
    from nova_core.contracts.host import Person

Function = Callable[..., Any]
Decorated = TypeVar("Decorated", bound=Function)
Opened = TypeVar("Opened", bound="Project")

SHELLS_APP = "nova.shell"
"""Where, in click's `meta`, the shell leaves its `App` for the commands that it runs."""
FOLDER_FINDER = "nova.folder"
"""Where the root command leaves the function that finds a project which no option names."""

project_option = click.option(
    "--project",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The project's folder. Default: the working folder.",
)
_COMMON = ("project", "provider", "approve", "max_messages")
_MODEL_OPTIONS = (
    click.option("--provider", metavar="NAME", help="The provider, for this command only."),
    click.option(
        "--approve",
        multiple=True,
        type=click.Choice(["read", "command", "write", "all"]),
        help="Approve in advance: files with suspected secrets, commands, or patches.",
    ),
    click.option(
        "--max-messages",
        type=click.IntRange(min=0),
        metavar="N",
        help="Pause rather than send more than N messages.",
    ),
)


def json_option(command: Decorated) -> Decorated:
    """Give a command `--json`, which it receives as `as_json`."""
    return click.option("--json", "as_json", is_flag=True, help="Print JSON.")(command)


def show_json(person: "Person", value: object) -> None:
    """Show a result as indented JSON. A value that JSON lacks, such as a path, becomes text."""
    person.show(json.dumps(value, indent=2, default=str))


def model_options(function: Function) -> Function:
    """Give a command `--provider`, `--approve` and `--max-messages`, which it receives."""
    for option in reversed(_MODEL_OPTIONS):
        function = option(function)
    return function


def open_app(options: dict[str, Any], *, model: bool) -> "App":
    """Take the common options out of `options`. Those given before the subcommand count too."""
    from nova_core.app.parts import App

    if shells := _shells_app(options):
        return _borrowed(shells, options)
    app = _opened(App, options)
    click.get_current_context().call_on_close(app.outbound.close)
    if model:
        app.trusting.offer()
        app.providers.for_this_run = _take(options, "provider")
        app.outbound.budget.limit = _take(options, "max_messages")
        app.approvals.grant(_take(options, "approve") or ())
    return app


def _shells_app(options: dict[str, Any]) -> "App | None":
    return None if options.get("project") else click.get_current_context().meta.get(SHELLS_APP)


def _opened(kind: type[Opened], options: dict[str, Any]) -> Opened:
    from nova_core.terminal.dialogue import Dialogue

    context = click.get_current_context()
    terminal = context.ensure_object(Terminal)
    folder = _take(options, "project") or context.meta.get(FOLDER_FINDER, Path)()
    return kind(folder, Dialogue(terminal), terminal)


def _take(options: dict[str, Any], name: str) -> Any:
    value, outer = options.pop(name, None), click.get_current_context().find_root().params
    return outer.get(name) if value in (None, ()) else value


def _borrowed(app: "App", options: dict[str, Any]) -> "App":
    """The shell's approvals and open browser serve the command. Its own options end with it."""
    provider, limit = app.providers.for_this_run, app.outbound.budget.limit
    standing = app.approvals.standing()
    given = {name: options.pop(name, None) for name in _COMMON}

    @click.get_current_context().call_on_close
    def restore() -> None:
        app.providers.for_this_run, app.outbound.budget.limit = provider, limit
        if given["approve"]:
            app.approvals.keep_only(standing)

    app.providers.for_this_run = given["provider"] or provider
    app.outbound.budget.limit = limit if given["max_messages"] is None else given["max_messages"]
    app.approvals.grant(given["approve"] or ())
    return app


def pass_app(*, model: bool = False) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        @wraps(function)
        def command(**options: Any) -> Any:
            result = function(app := open_app(options, model=model), **options)
            app.applier.pause_if_held_back()
            return result

        return project_option(model_options(command) if model else command)

    return decorate


def pass_project(function: Function) -> Function:
    """For a command that only reads, and so starts sooner without the rest of the `App`."""

    @wraps(function)
    def command(project: Path | None, **options: Any) -> Any:
        from nova_core.app.project import Project

        named = {"project": project}
        return function(_shells_app(named) or _opened(Project, named), **options)

    return project_option(command)


def pass_workspace(*, model: bool = False) -> Callable[[Function], Function]:
    """Give a click command `--project`, and a `Workspace` as its first argument.

    With `model`, it also gets `--provider`, `--approve` and `--max-messages`, which the workspace
    then obeys.
    """

    def decorate(function: Function) -> Function:
        @wraps(function)
        def with_workspace(app: "App", **options: Any) -> Any:
            package = function.__module__.partition(".")[0]
            for plugin in app.plugins.installed:
                if plugin.disabled and plugin.entry.module == package:
                    raise NovaError(f"The plugin {plugin.name} is turned off by plugins.disabled.")
            return function(app.workspace, **options)

        return pass_app(model=model)(with_workspace)

    return decorate
