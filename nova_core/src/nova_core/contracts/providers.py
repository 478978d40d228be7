"""A provider carries text to a model and back. It never sees the project."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from nova_core.contracts.host import Person, Settings
from nova_core.errors import ChatLost, NovaError

Account = Literal["chatgpt", "free-chatgpt", "claude", "gemini", "copilot", "other"]
"""The chat that a person has. `chatgpt` is a Plus or Pro plan."""


@dataclass(frozen=True)
class Image:
    """A picture that the person has agreed to send. `data` is what `path` held at that moment."""

    path: Path
    media_type: str
    data: bytes


@dataclass(frozen=True)
class Message:
    """Text that has passed the secret check. It ends with `id`."""

    id: str
    text: str
    answered_by: Callable[[str], bool] = lambda reply: False
    """Whether a reply is whole, parses and echoes `id`, so that no further wait is needed."""
    images: tuple[Image, ...] = ()
    """Only ever given to a provider that `accepts_images`."""
    material: tuple[str, ...] = ()
    """The passages of `text` that are files or output, in order, as opposed to instructions."""
    on_text: Callable[[str], None] = lambda piece: None
    """Call it with each new piece of a reply that streams, for the person to watch."""


@dataclass(frozen=True)
class Reply:
    """The model's answer as Markdown, code in fences. Nova never acts on one that was cut."""

    text: str
    cut: bool = False


@dataclass(frozen=True)
class ChatContext:
    """What a provider gets for one chat."""

    person: Person
    settings: Settings
    folder: Path
    """An existing folder for this chat's files."""
    saved: Mapping[str, str]
    """What `save` last received. Empty for a new chat."""
    save: Callable[[Mapping[str, str]], None]
    """Store what a later process needs to return to this chat, never the conversation itself."""
    model: str | None = None
    """The model asked for, where the provider has a choice."""


@dataclass(frozen=True)
class Diagnosis:
    """One line of `nova doctor`. An empty `remedy` means that all is well."""

    subject: str
    detail: str
    remedy: str = ""
    set_up: bool = True
    """False for what waits to be set up, which is a fault only in the provider in use."""


@dataclass(frozen=True)
class Route:
    """What a provider proposes, at the first run, to someone with a certain chat."""

    summary: str
    settings: Mapping[str, object] = field(default_factory=dict)
    """To be remembered in the user's own file, by dotted key, if this route is the one taken."""
    risks_account: bool = False
    """The vendor doesn't allow it, so it is mentioned and never chosen."""


class Chat(ABC):
    """One conversation. The model remembers the earlier messages."""

    message_limit: int = 60_000
    """The most characters that one message may hold."""

    @abstractmethod
    def send(self, message: Message) -> Reply:
        """Send once and wait for the finished reply, or raise a `ProviderError`."""

    def collect(self, message: Message) -> Reply | None:
        """Fetch the reply to a message that may have gone out before an interruption.

        `message.text` is empty here, since Nova stores no source text. Return None only when no
        reply exists or will come, which lets Nova send again. Never send from this method.
        """
        raise ChatLost("This provider can't return to an interrupted exchange.")

    def copy_again(self, message_id: str) -> None:
        """Hand the person an unanswered message once more, for a `manual` provider's `/copy`."""
        raise NovaError("This provider can't copy a message again.")

    def answered(self, message_id: str) -> None:  # noqa: B027 - optional
        """Tells a `manual` provider that the person has brought the reply by another way."""

    def close(self) -> None:  # noqa: B027 - optional
        """Release what this chat holds."""


class Provider(ABC):
    """A way to reach a model. Making one must be cheap and contact nothing."""

    name: str
    description: str = ""
    aliases: tuple[str, ...] = ()
    kind: Literal["automatic", "manual", "scripted"] = "automatic"
    """`manual`: the person carries the text. `scripted`: no real model; never chosen unasked."""
    accepts_images: bool = False
    resends_history: bool = False
    """Each request repeats the earlier ones. Nova then ends a chat once a file has been hidden."""

    @abstractmethod
    def open(self, context: ChatContext) -> Chat:
        """Start a chat, or return to the one in `context.saved` (`ChatLost` if it is gone)."""

    def expected_limit(self, settings: Settings) -> int:
        """A new chat's `message_limit`, as far as is known without opening one."""
        return Chat.message_limit

    def copied_text(self, settings: Settings) -> str | None:
        """What the person has copied, for `/paste`, if this provider can read a clipboard."""
        return None

    def route(self, account: Account) -> Route | None:
        """What to propose to a new user who has this chat, if this provider reaches it."""
        return None

    def is_signed_in(self, settings: Settings) -> bool:
        """Whether `sign_in` has succeeded and still holds, as far as is known without asking."""
        return False

    def sign_in(self, settings: Settings, person: Person) -> None:
        """Have the person sign in, and return once they have. It needs no terminal."""
        raise NovaError(f"{self.name} has no sign-in of its own.")

    def diagnose(self, settings: Settings) -> Iterable[Diagnosis]:
        """Check what this provider needs, without contacting anything."""
        return ()

    def close(self) -> None:  # noqa: B027 - optional
        """Release what the chats shared. Called once, when Nova exits."""
