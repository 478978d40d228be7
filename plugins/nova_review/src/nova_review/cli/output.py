"""What the commands share: combining options, and ending with a status."""

from collections.abc import Callable
from typing import Any

import click

Function = Callable[..., Any]


def together(*decorators: Function) -> Function:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def finish(status: int) -> None:
    if status:
        raise click.exceptions.Exit(status)
