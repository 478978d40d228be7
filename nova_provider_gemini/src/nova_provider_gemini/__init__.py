"""Gemini for Nova, in a real browser."""

from pathlib import Path
from typing import TYPE_CHECKING

from nova_core.api import hookimpl
from nova_webchat import site_provider

if TYPE_CHECKING:
    from nova_core.api import Provider

NOVA_API = 1


@hookimpl
def nova_providers() -> list["Provider"]:
    return [site_provider(Path(__file__).with_name("gemini-web.toml"))]
