"""Where to send, and which key may go there."""

import os
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from nova_core.api import ConfigError, Settings

SECTION = "providers.openai"
_USUAL = (
    "http://localhost:11434/v1 for Ollama, http://localhost:1234/v1 for LM Studio, or the address"
    " that llama-server prints"
)


class Options(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", hide_input_in_errors=True)

    base_url: str | None = None
    """The server's address. A bare host gets `/v1`. `NOVA_OPENAI_BASE_URL` overrides it."""
    api: Literal["chat", "responses"] = "chat"
    """With `responses`, Nova uses the Responses API, and asks the server to store nothing."""
    model: str | None = None
    """Unset, the server's only model. `NOVA_OPENAI_MODEL` overrides it."""
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    """The variable that holds the key, in place of `NOVA_OPENAI_API_KEY`. Only from your own
    file."""
    context_tokens: int | None = Field(default=None, ge=1024)
    """The context size that the model was loaded with. Nova also asks the server, and until then
    assumes 4,096 on Ollama's port."""
    max_tokens: int | None = Field(default=None, gt=0)
    """The longest reply, thinking included. Unset, Nova stops a model that repeats one passage for
    3,000 characters."""
    temperature: float | None = Field(default=None, ge=0, le=2)
    """Passed on to the server."""
    retries: int = Field(default=2, ge=0, le=10)
    """How many more times to try a busy server. A `Retry-After` over 30 seconds pauses the task."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    key_advice: str
    """What to do when the server asks for a key."""

    @property
    def is_local(self) -> bool:
        return is_loopback(self.url)

    @property
    def is_self_hosted(self) -> bool:
        """A vendor's service refuses a prompt that is too long. One's own server may shorten it."""
        parts = urlsplit(self.url)
        return self.is_local or parts.scheme == "http" or parts.port not in (None, 443)

    @property
    def is_ollama(self) -> bool:
        return urlsplit(self.url).port == 11434


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def read_options(settings: Settings) -> Options:
    if "apiKey" in settings.section(SECTION):
        raise ConfigError(
            f"Remove {SECTION}.apiKey from the settings, and put the key in the environment"
            " variable NOVA_OPENAI_API_KEY."
        )
    return settings.parse(SECTION, Options)


def choose_endpoint(settings: Settings, options: Options) -> Endpoint:
    """A project may name a server, once trusted. Only one that the user named gets their key."""
    user, override = settings.user(SECTION), os.environ.get("NOVA_OPENAI_BASE_URL", "").strip()
    url = _base_url(override or options.base_url)
    if not override and options.base_url != user.get("baseUrl"):
        advice = (
            "No key is sent to an address that a project chose: repeat it as"
            f" {SECTION}.baseUrl in your own settings, or in NOVA_OPENAI_BASE_URL."
        )
        return Endpoint(url, "", advice)
    variable = str(user.get("apiKeyEnv") or "NOVA_OPENAI_API_KEY")
    is_openai = url.startswith("https://api.openai.com/")
    if is_openai and not user.get("apiKeyEnv") and not os.environ.get(variable):
        variable = "OPENAI_API_KEY"
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ConfigError(f"The key in {variable} has characters that no key has. Copy it again.")
    return Endpoint(url, key, f"Put a valid key in the environment variable {variable}.")


def _base_url(given: str | None) -> str:
    remedy = f"Set {SECTION}.baseUrl or NOVA_OPENAI_BASE_URL: {_USUAL}."
    if not given:
        raise ConfigError(f"The openai provider has no server. {remedy}")
    try:
        parts = urlsplit(given.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ConfigError(f"The openai provider's server is not an http or https URL. {remedy}")
    if parts.username or parts.password or parts.query:
        raise ConfigError(
            "The openai provider's URL can't hold a password or a query. Put a key in the"
            " environment variable NOVA_OPENAI_API_KEY."
        )
    path = (
        parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/responses") or "/v1"
    )
    return f"{parts.scheme}://{parts.netloc}{path}"
