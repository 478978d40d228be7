"""A vendor's own signed-in program as Nova's model."""

from typing import TYPE_CHECKING

from nova_core.api import hookimpl

if TYPE_CHECKING:
    from nova_core.api import Provider

NOVA_API = 1


@hookimpl
def nova_providers() -> list["Provider"]:
    from nova_provider_cli.provider import CliProvider
    from nova_provider_cli.vendors import Claude, Codex, Gemini

    return [CliProvider(vendor) for vendor in (Claude(), Codex(), Gemini())]
