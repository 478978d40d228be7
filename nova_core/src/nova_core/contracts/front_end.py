"""All that the core needs of a front end, such as the terminal."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from nova_core.contracts.events import Event, Waiting
from nova_core.contracts.questions import Answer, Question


class FrontEnd(Protocol):
    @property
    def interactive(self) -> bool:
        """Whether someone is there to answer."""

    def report(self, event: Event) -> None:
        """Make known what has happened."""

    def ask(self, question: Question[Answer]) -> Answer | None:
        """Get the person's answer, or None when nobody is there."""

    def waiting(
        self, event: Waiting, steer: Callable[[str], None] | None
    ) -> AbstractContextManager[None]:
        """Surround the wait for a reply. `steer` takes an instruction that is given meanwhile."""
