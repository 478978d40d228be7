"""Loading by name, so that a command pays only for the libraries on its own path."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def load(target: str) -> Any:
    """Import `package.module:attribute`."""
    module, _, attribute = target.partition(":")
    return getattr(import_module(module), attribute)


def exports(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """Make a module's `__getattr__`, which finds each name in its home module on first use."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return load(f"{homes[name]}:{name}")

    return find
