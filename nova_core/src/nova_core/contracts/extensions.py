"""Plugins that add to what the user can do: commands, slash commands and patch checks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nova_core.contracts.workspace import Operation, Workspace


@dataclass(frozen=True)
class Command:
    """A `nova` subcommand. `target`, a click command as `module:name`, loads only when run."""

    name: str
    help: str
    target: str


@dataclass(frozen=True)
class SlashCommand:
    """`/name` in the shell. `run` gets the rest of the line."""

    name: str
    help: str
    run: Callable[[str], None]


class PatchCheck(ABC):
    """Can object to a patch just before it is written. If it raises, the patch is blocked."""

    name: str

    @abstractmethod
    def objections(self, workspace: "Workspace", operation: "Operation") -> Iterable[str]:
        """Yield each reason not to apply, with its way out."""

    def faults(self, path: str, before: str | None, after: str) -> Iterable[tuple[int, str]]:
        """Yield the line in `after` and a few words for each fault that a patch brings into a file.

        Unlike an objection, a fault only warns, and the person can send it back to the model.
        `before` is None for a new file.
        """
        return ()
