"""The options that commands share, and opening the project that they name."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nova_core.errors import NovaError
from nova_core.lazy import load
from nova_core.terminal.console import Terminal

if TYPE_CHECKING:
    from nova_core.agent.runtime import Runtime

Function = Callable[..., Any]

project_option = click.option(
    "--project",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The project's folder. Default: the working folder.",
)
_MODEL_OPTIONS = (
    click.option("--provider", metavar="NAME", help="The provider, for this run only."),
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


def model_options(function: Function) -> Function:
    for option in reversed(_MODEL_OPTIONS):
        function = option(function)
    return function


def open_runtime(options: dict[str, Any], *, model: bool) -> "Runtime":
    """Take the common options out of `options`. Those given before the subcommand count too."""
    from nova_core.agent.runtime import Runtime

    context = click.get_current_context()
    outer = context.find_root().params

    def take(name: str) -> Any:
        value = options.pop(name, None)
        return outer.get(name) if value in (None, ()) else value

    workspace = lambda runtime: load("nova_core.api:Workspace")(runtime)  # noqa: E731
    runtime = Runtime(take("project") or Path(), context.ensure_object(Terminal), workspace)
    context.call_on_close(runtime.close)
    if model:
        from nova_core.agent.trusting import offer_trust

        offer_trust(runtime)
        runtime.provider_name = take("provider")
        runtime.budget.limit = take("max_messages")
        runtime.approvals.grant(take("approve") or ())
    return runtime


def pass_runtime(*, model: bool = False) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        @wraps(function)
        def command(**options: Any) -> Any:
            return function(open_runtime(options, model=model), **options)

        return project_option(model_options(command) if model else command)

    return decorate


def pass_workspace(*, model: bool = False) -> Callable[[Function], Function]:
    """Give a click command `--project`, and a `Workspace` as its first argument.

    With `model`, it also gets `--provider`, `--approve` and `--max-messages`, which the workspace
    then obeys.
    """

    def decorate(function: Function) -> Function:
        @wraps(function)
        def with_workspace(runtime: "Runtime", **options: Any) -> Any:
            package = function.__module__.partition(".")[0]
            for plugin in runtime.plugins.installed:
                if plugin.disabled and plugin.entry.module == package:
                    raise NovaError(f"The plugin {plugin.name} is turned off by plugins.disabled.")
            return function(runtime.workspace, **options)

        return pass_runtime(model=model)(with_workspace)

    return decorate
