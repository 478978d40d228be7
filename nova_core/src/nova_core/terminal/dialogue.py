"""The terminal as a front end of the core."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from nova_core.system.display import counted, some_of
from nova_core.terminal.console import Terminal

if TYPE_CHECKING:
    from nova_core.contracts.events import Event, Waiting
    from nova_core.contracts.questions import Answer, Question

_FILES_NAMED = 3


@dataclass
class Dialogue:
    terminal: Terminal

    @property
    def interactive(self) -> bool:
        return self.terminal.interactive

    def report(self, event: Event) -> None:
        from nova_core.terminal import events

        events.show(self.terminal, event)

    def ask(self, question: Question[Answer]) -> Answer | None:
        from nova_core.terminal import questions

        return cast("Answer | None", questions.ask(self.terminal, question))

    def waiting(
        self, event: Waiting, steer: Callable[[str], None] | None
    ) -> AbstractContextManager[None]:
        left = "" if event.left is None else f", {event.left} left"
        status = f"message {event.number} to {event.provider}{left}"
        if event.resumed:
            self.terminal.tell(f"Looking for the reply to {status}.")
        else:
            contents = some_of([*event.kinds, *event.files], len(event.kinds) + _FILES_NAMED)
            size = counted(event.characters, "character")
            self.terminal.tell(f"M{status[1:]}: {size} ({contents or 'a note from Nova'})")
        return self.terminal.waiting(None if event.by_hand else status, steer)
