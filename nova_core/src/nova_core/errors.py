"""Errors meant for the user. Each message names the cause and the way out."""

from collections.abc import Iterable
from dataclasses import dataclass


class NovaError(Exception):
    """Something failed or was refused. Printed without a traceback."""

    exit_status = 1
    saved_task: str | None = None
    """The id of the task that this error interrupted, which `nova resume` goes on with."""
    already_shown = ""
    """The start of the message, if a question has just put it to the person."""

    @property
    def reason(self) -> str:
        """The message without the advice to resume, for a plugin that has its own way on."""
        return super().__str__()

    def __str__(self) -> str:
        advice = f" The task is saved: nova resume {self.saved_task}" if self.saved_task else ""
        return super().__str__() + advice


class UsageError(NovaError):
    """The command was called wrongly."""

    exit_status = 2


class Paused(NovaError):
    """The work is saved and waits for a person."""

    exit_status = 3


class InterruptedAtPrompt(KeyboardInterrupt):
    """Ctrl+C at a prompt. Unlike a closed terminal, it leaves someone there to ask."""


class Cancelled(BaseException):
    """A front end has stopped the work. Like Ctrl+C, it passes every handler of errors."""

    saved_task: str | None = None
    """The id of the task that it interrupted."""


class ConfigError(NovaError):
    """A settings file can't be used."""


class Untrusted(NovaError):
    """A stored record is not this user's, and is acted on only after `nova trust`."""


class PathRefused(NovaError):
    """A path is outside what Nova may read or write."""


class Outdated(NovaError):
    """`paths` have changed since a patch was prepared."""

    def __init__(self, paths: list[str], message: str) -> None:
        super().__init__(message)
        self.paths = paths


@dataclass(frozen=True)
class Doubt:
    """A point where a patch can be read in several ways. Only the person sees it, never a model."""

    words: str
    readings: tuple[str, ...]
    """A few words for each. A single one is the alternative to writing nothing."""
    path: str = ""
    about: str = ""
    """Tells it from another doubt in the same words."""


@dataclass(frozen=True)
class Problem:
    """One fault in a patch. `reason` never holds a line of a project file.

    `excerpt` is the rest of the message. It may quote the patch, and lines of the file `path`.
    """

    reason: str
    excerpt: str = ""
    path: str | None = None
    doubt: Doubt | None = None
    """Set if a person's choice would settle it."""

    def __str__(self) -> str:
        space = " " if self.excerpt[:1].strip() else ""
        return self.reason + space + self.excerpt


@dataclass(frozen=True)
class Kept:
    """A refused reply, the files for which it was `good`, and those that are still `missing`."""

    reply: str
    good: tuple[str, ...]
    missing: tuple[str, ...]


class PatchRefused(NovaError):
    """A patch has no single reading that fits. `problems` holds every fault found.

    `kept` is the part that need not be sent again, oldest reply first.
    """

    def __init__(self, *problems: Problem | str, kept: tuple[Kept, ...] = ()) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = tuple(Problem(p) if isinstance(p, str) else p for p in problems)
        self.kept = kept

    def add(self, reasons: Iterable[str]) -> None:
        self.problems += tuple(map(Problem, reasons))
        self.args = ("\n".join(map(str, self.problems)),)


class ProviderError(NovaError):
    """A provider could not complete an exchange.

    Pass `delivered=False` only when the message certainly never reached the model: Nova then
    leaves it out of the count and may send it again.
    """

    def __init__(self, message: str, *, delivered: bool = True) -> None:
        super().__init__(message)
        self.delivered = delivered


class ProviderPaused(ProviderError, Paused):
    """The provider waits for the person: a sign-in, a challenge, a reply to bring back."""


class QuotaReached(ProviderPaused):
    """The account has no messages left. Put the reset time in the message when it is known."""


class MessageTooLong(ProviderError):
    """This one message was refused for its size. Nova goes on with smaller ones."""


class ChatLost(ProviderError):
    """This chat is full or gone. Nova rebuilds the task in a new one."""


class ProviderBroken(ProviderError):
    """The provider can't work as installed. Nova offers to go on by copy and paste."""
