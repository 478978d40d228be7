"""The default scanner and test runner, registered like any plugin."""

from typing import TYPE_CHECKING

from nova_core.api import hookimpl

if TYPE_CHECKING:
    from nova_core.api import Scanner, TestRunner

NOVA_API = 1


@hookimpl
def nova_scanners() -> list["Scanner"]:
    from nova_core.builtin.scanner import BuiltinScanner

    return [BuiltinScanner()]


@hookimpl(trylast=True)
def nova_test_runners() -> list["TestRunner"]:
    from nova_core.builtin.runner import BuiltinRunner

    return [BuiltinRunner()]
