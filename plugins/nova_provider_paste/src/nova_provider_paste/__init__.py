"""Any chat for Nova, by copy and paste."""

from typing import TYPE_CHECKING

from nova_core.api import hookimpl

if TYPE_CHECKING:
    from nova_core.api import Provider

NOVA_API = 1


@hookimpl
def nova_providers() -> list["Provider"]:
    from nova_provider_paste.provider import PasteProvider

    return [PasteProvider()]
