"""Structured pytest results for Nova."""

from typing import TYPE_CHECKING

from nova_core.api import hookimpl

if TYPE_CHECKING:
    from nova_core.api import TestRunner

NOVA_API = 1


@hookimpl
def nova_test_runners() -> list["TestRunner"]:
    from nova_runner_pytest.runner import PytestRunner

    return [PytestRunner()]
