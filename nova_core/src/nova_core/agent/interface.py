"""All that the agent needs of a terminal."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal, Protocol

from nova_core.contracts.host import Person

Verb = Literal["read", "search", "write", "run"]


class Interface(Person, Protocol):
    def notice(self, text: str) -> None:
        """Warn, but only once however often it comes up."""

    def event(self, verb: Verb, text: str) -> None:
        """Report one thing that Nova does in the project."""

    def preview(self, diff: str, report: Path | None) -> None:
        """Show a diff, and a line for each file that links to the report."""

    def waiting(
        self, status: str | None, steer: Callable[[str], None] | None
    ) -> AbstractContextManager[None]:
        """Await a reply, showing `status` if any. `steer` takes an instruction typed meanwhile."""
