"""The browser driver that Nova's chat-site providers share.

`site_provider` is all that it offers to other packages.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from nova_core.api import hookimpl

if TYPE_CHECKING:
    from nova_core.api import Command, Provider

__all__ = ["site_provider"]

NOVA_API = 1


def site_provider(description: Path) -> "Provider":
    """Make the provider for the chat site that a TOML file describes."""
    from nova_webchat.provider import WebProvider

    return WebProvider(description)


@hookimpl
def nova_providers() -> list["Provider"]:
    from nova_core.api import nova_home

    return [site_provider(path) for path in sorted(nova_home().glob("sites/[!.]*.toml"))]


@hookimpl
def nova_commands() -> list["Command"]:
    from nova_core.api import Command

    summary = "Sign in to a chat site, add one, or check its page."
    return [Command("browser", summary, "nova_webchat.commands:browser", "Chats and models")]
