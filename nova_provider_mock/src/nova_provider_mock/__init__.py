"""Scripted replies for Nova, with no model."""

from typing import TYPE_CHECKING

from nova_core.api import hookimpl

if TYPE_CHECKING:
    from nova_core.api import Provider

NOVA_API = 1


@hookimpl
def nova_providers() -> list["Provider"]:
    from nova_provider_mock.provider import MockProvider

    return [MockProvider()]
