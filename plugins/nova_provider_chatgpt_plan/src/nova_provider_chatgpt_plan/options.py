"""The settings. A token goes only to an address that the user's own file names."""

from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from nova_core.api import ConfigError, Settings, nova_home
from nova_provider_openai.options import is_loopback

NAME = "chatgpt-plan"
SECTION = f"providers.{NAME}"
ISSUER = "https://auth.openai.com"
API = "https://api.openai.com/v1"
USAGE_PAGE = "https://chatgpt.com/settings/usage"
OTHER_ROUTE = "`nova model choose` finds another route, and `--provider paste` works with any chat."


class PlanOptions(BaseModel, extra="forbid"):
    issuer: str = ISSUER
    """OpenAI's sign-in address, for tests. Only from your own file; `https` unless on this
    computer."""
    base_url: str = Field(API, alias="baseUrl")
    """The address of OpenAI's models, likewise."""
    model: str | None = None
    """As set by `nova chatgpt use`. Unset, the first that OpenAI lists."""
    effort: str | None = None
    """How hard the model thinks, likewise. Unset, the model's default."""


def read_options(settings: Settings) -> PlanOptions:
    options, own = settings.parse(SECTION, PlanOptions), settings.user(SECTION)
    for key in ("issuer", "baseUrl"):
        if key in own and not is_safe(own[key]):
            raise ConfigError(
                f"{SECTION}.{key} must be an https address, or an http one on this computer."
                f" Correct or remove it in {nova_home() / 'config.json'}."
            )
    options.issuer = own.get("issuer", ISSUER).rstrip("/")
    options.base_url = own.get("baseUrl", API).rstrip("/")
    return options


def is_safe(address: object) -> bool:
    """Whether a token that is sent there stays out of others' sight."""
    try:
        parts = urlsplit(text := str(address))
        is_plain = bool(parts.hostname) and parts.port != 0 and not parts.username
    except ValueError:
        return False
    return is_plain and (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(text)))


def own_folder() -> Path:
    return nova_home() / NAME
