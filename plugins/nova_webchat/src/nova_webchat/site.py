"""What a site description may say, and what a user may override."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    ValidationError,
)
from pydantic.alias_generators import to_camel

from nova_core.api import ConfigError, Settings, check_version, nova_home

FORMAT_VERSION = 1

Insertion = Literal["htmlPaste", "textPaste", "nodes", "insertText", "lineByLine", "literal"]
Model = TypeVar("Model", bound=BaseModel)


def web_address(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("give an address that starts with https:// or http://")
    return text


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from error
    return text


_one_or_more = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Address = Annotated[str, AfterValidator(web_address)]
Pattern = Annotated[str, Field(min_length=1), AfterValidator(_pattern)]
Patterns = Annotated[tuple[Pattern, ...], _one_or_more]
Choices = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], _one_or_more]
Attribute = Annotated[str, Field(pattern=r"^[A-Za-z][\w-]*$")]
MessageLimit = Annotated[int, Field(ge=2_000)]
Milliseconds = Annotated[int, Field(ge=0)]


class Record(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", frozen=True)


class Selectors(Record):
    """For each element, selectors in the order to try them."""

    composer: Choices = ()
    send: Choices = ()
    stop: Choices = ()
    turn: Choices = ()
    user: Choices = ()
    assistant: Choices = ()
    body: Choices = ()
    busy: Choices = ()
    done: Choices = ()
    copy_: Choices = Field(default=(), alias="copy")
    skip: Choices = (".sr-only",)
    card: Choices = ()
    code_block: Choices = ()
    code_text: Choices = ()
    code_label: Choices = ()
    code_copy: Choices = ('button[aria-label*="copy" i]', 'button:text-is("Copy")')
    model: Choices = ()
    notice: Choices = ('[role="alert"]', '[role="alertdialog"]', '[role="dialog"]', "dialog")
    error: Choices = ()
    quota: Choices = ()
    cut: Choices = ()
    choice: Choices = ()
    signed_out: Choices = ()
    challenge: Choices = (
        "#challenge-form",
        "#challenge-running",
        'iframe[src*="challenges.cloudflare.com"]',
        'iframe[src*="arkoselabs"]',
    )
    wrong_mode: Choices = ()
    literal_text: Choices = ()
    attachment: Choices = ()
    upload: Choices = ()
    upload_menu: Choices = ()
    sent_image: Choices = ()
    menu: Choices = ()
    temporary: Choices = ()
    temporary_on: Choices = ()


class Phrases(Record):
    """Regular expressions for the site's own notices, in the order in which they are tried."""

    blocked: Patterns = ("suspicious activity", "unusual activity")
    advisory: Patterns = ("approaching", r"\b[1-9]\d* (free )?messages? (left|remaining)")
    chat_full: Patterns = ("conversation is too long", "maximum (conversation )?length for this")
    too_long: Patterns = ("message.{0,30} too long",)
    quota: Patterns = ("too many requests", "usage limit", "(hit|reached) (the|your) .{0,40}limit")
    cut: Patterns = ("response was interrupted", "you stopped this response")
    error: Patterns = ("something went wrong", "an error occurred", "network error")


class Addresses(Record):
    """Regular expressions for the page's address."""

    chat: Pattern | None = None
    signed_out: Patterns = (r"^https?://[^?#]*/(log-?in|sign-?in)\b",)
    challenge: Patterns = ()


class Description(Record):
    """One site file."""

    version: Literal[1] = 1
    title: str = ""
    aliases: tuple[str, ...] = ()
    url: Address
    temporary_url: str | None = None
    terms: str = "Its terms may restrict automated access; read them first."
    editor: Literal["prosemirror", "quill", "plain"] = "prosemirror"
    insertion: Insertion | None = None
    message_limit: MessageLimit = 30_000
    paste_limit: int = Field(default=8_000, ge=500)
    settle_ms: Milliseconds = 1_500
    turn_keys: tuple[Attribute, ...] = ()
    code_attribute: Attribute | None = None
    model_attribute: Attribute | None = None
    addresses: Addresses = Addresses()
    selectors: Selectors = Selectors()
    phrases: Phrases = Phrases()


class Finding(Record):
    selector: Annotated[str, Field(min_length=1)]
    face: str | None = None
    """What a button said or drew."""
    taught: bool = False


class Learned(Record):
    """What Nova remembers of one site's page. memory.py stores it."""

    version: Literal[1] = 1
    url: str = ""
    composer: Finding | None = None
    send: Finding | None = None
    assistant: Finding | None = None
    guest: bool = False
    """The person chose to chat without the sign-in that the page offers."""


class Site(Description):
    """A description as it applies to this user."""

    name: str
    accepted_terms: bool = False
    learned: Learned = Learned()


class Overrides(Record):
    """`providers.<name>` in the settings."""

    url: Address | None = None
    accepted_terms: StrictBool = False
    selectors: Selectors = Selectors()
    phrases: Phrases = Phrases()
    addresses: Addresses = Addresses()
    insertion: Insertion | None = None
    message_limit: MessageLimit | None = None
    settle_ms: Milliseconds | None = None


_FROM_ANY_LAYER = {"insertion", "message_limit", "settle_ms"}


def load_site(name: str, data: dict[str, Any], path: Path, settings: Settings) -> Site:
    """Validate a site file and lay the user's settings over it."""
    check_version(data, path, FORMAT_VERSION)
    described = _validate(Description, data, str(path))
    key = f"providers.{name}"
    merged = settings.parse(key, Overrides)
    where = f"{nova_home() / 'config.json'}, {key}"
    own = _validate(Overrides, settings.user(key), where)
    fields = described.model_dump(by_alias=True)
    fields.update(name=name, title=described.title or name)
    for layer in (_given(own), _given(merged, _FROM_ANY_LAYER)):
        for field, value in layer.items():
            fields[field] = fields[field] | value if isinstance(value, dict) else value
    return _validate(Site, fields, where)


def _given(layer: Overrides, only: set[str] | None = None) -> dict[str, Any]:
    return layer.model_dump(by_alias=True, include=only, exclude_unset=True, exclude_none=True)


def _validate(model: type[Model], data: object, where: str) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        unknown = fault["type"] == "extra_forbidden"
        reason = "no such key" if unknown else fault["msg"].removeprefix("Value error, ")
        problem = f"{key}: {reason}" if key else reason
        raise ConfigError(f"{where}: {problem}. See docs/chat-sites.md.") from error
