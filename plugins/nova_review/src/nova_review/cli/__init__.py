"""The commands."""

from collections.abc import Callable
from typing import Any

Function = Callable[..., Any]


def together(*decorators: Function) -> Function:
    """Several decorators as one, for options that commands share."""

    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate
