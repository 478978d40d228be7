"""Plugins that add to what the user can do: commands and patch checks."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nova_core.contracts.workspace import Operation, Workspace


@dataclass(frozen=True)
class Command:
    """A `nova` subcommand. `target`, a click command as `module:name`, loads only when run."""

    name: str
    help: str
    target: str
    group: str = ""
    """Its heading in `nova --help`."""
    in_shell: str | None = None
    """If set, the shell offers it as `/name`, with these arguments when none are typed."""
    unfinished: str = ""
    """A function, as `module:name`, that takes the `Workspace` and yields `Work`."""
    diagnose: str = ""
    """The same, yielding a `Diagnosis` for each line that it adds to `nova doctor`."""
    to_trust: str = ""
    """The same, yielding for `nova trust` a description and what to call after the person's yes."""
    routes: Mapping[str, str] = field(default_factory=dict, hash=False)
    """If it leads to a model: what the first run proposes, for each `Account` that it serves."""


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
