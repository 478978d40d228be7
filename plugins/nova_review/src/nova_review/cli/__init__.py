"""The commands, and the options that they share."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from typing import Any

import click

from nova_core.api import UsageError, Workspace
from nova_review.own.selection import Selection, is_range

Function = Callable[..., Any]


def together(*decorators: Function) -> Function:
    """Several decorators as one, for options that commands share."""

    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def flag(name: str, summary: str) -> Function:
    return click.option(name, is_flag=True, help=summary)


selection_options = together(
    flag("--uncommitted", "Your changes since the last commit, new files included."),
    flag("--staged", "Your staged changes."),
    click.option(
        "--base",
        metavar="REF",
        help="Your changes since the branch left REF, or the commits of a range: main..feature.",
    ),
)


def selected(flags: dict[str, Any], argument: str | None) -> Selection | None:
    """The person's own changes that the flags name, or the argument if it is a range."""
    bases = [flags["base"], argument if argument and is_range(argument) else None]
    bases = [each.strip() for each in bases if each is not None]
    if flags["uncommitted"] + flags["staged"] + len(bases) > 1:
        raise UsageError("Give only one of --uncommitted, --staged, --base REF and a range.")
    if bases == [""]:
        raise UsageError("--base is empty. Name a branch or a commit, such as main.")
    if bases or flags["staged"] or flags["uncommitted"]:
        return Selection(staged=flags["staged"], base=bases[0] if bases else None)
    return None


def given(option: str) -> Any:
    """One of the core's common options, which may also stand before the command."""
    context = click.get_current_context()
    value = context.params.get(option)
    return context.find_root().params.get(option) if value is None else value


def given_provider(workspace: Workspace) -> str | None:
    return workspace.provider().name if given("provider") else None


def quiet(as_json: bool) -> AbstractContextManager[object]:
    """The core shows each patch on stdout, where only the JSON may be."""
    return redirect_stdout(sys.stderr) if as_json else nullcontext()
