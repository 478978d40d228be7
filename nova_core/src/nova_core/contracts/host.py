"""What Nova lends to a plugin: the person and the settings."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, runtime_checkable

if TYPE_CHECKING:
    from pydantic import BaseModel

Model = TypeVar("Model", bound="BaseModel")


class Person(Protocol):
    """Whoever runs Nova. Text is shown literally, with control characters as escapes."""

    @property
    def interactive(self) -> bool:
        """Whether someone is there to answer."""

    def tell(self, text: str) -> None:
        """Report progress, on stderr."""

    def warn(self, text: str) -> None:
        """Report something that deserves attention, on stderr."""

    def show(self, text: str, *, markdown: bool = False) -> None:
        """Give a result, on stdout."""

    def ask(self, question: str) -> str | None:
        """Get a short answer, or None when nobody is there."""

    def choose(self, question: str, choices: Sequence[str]) -> str | None:
        """Get one of `choices`, or None when nobody is there."""

    def read_text(self, instruction: str) -> str | None:
        """Get text of any length, pasted or piped in: "" for a bare Enter, None at end of input."""


@runtime_checkable
class Courier(Protocol):
    """A `Person` who can stay in another window while Nova waits. Test with `isinstance`."""

    def watch(
        self, instruction: str, arrived: Callable[[], str | None], *, call_back: bool
    ) -> str | None:
        """Like `read_text`, but also ends with a text from `arrived`, which must never block.

        With `call_back`, Nova then signals when it next asks something, or has finished.
        """

    def signal(self, *, needed: bool = False) -> None:
        """Let them know that they can go on or, if `needed`, that they must come and look."""


class Settings(Protocol):
    """The settings in force. `key` is dotted, such as `providers.openai` or `plugins.review`."""

    def section(self, key: str) -> dict[str, Any]:
        """All layers merged. What a project says counts only once the user has trusted it."""

    def parse(self, key: str, model: type[Model]) -> Model:
        """The same, validated. A `ConfigError` names the file and the key."""

    def team(self, key: str) -> dict[str, Any]:
        """What `nova.toml` says, trusted or not. Use it only to be stricter."""

    def user(self, key: str) -> dict[str, Any]:
        """What the user's own file says."""

    def remember(self, key: str, value: object) -> None:
        """Record a choice in the user's own file."""
