"""The terminal's words and its reading of answers, on a `Display` in place of the screen."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nova_core.contracts.events import Event, Waiting
from nova_core.contracts.questions import Answer, Question
from nova_core.contracts.shell import Display, Query
from nova_core.system.display import visible
from nova_core.terminal.console import END_OF_TEXT, Terminal
from nova_core.terminal.dialogue import Dialogue
from nova_core.terminal.words import choice_meant


class HostedTerminal(Terminal):
    def __init__(self, display: Display) -> None:
        super().__init__()
        self.display = display
        self.about: Question[Any] | None = None

    @property
    def interactive(self) -> bool:
        return True

    def tell(self, text: str) -> None:
        self.display.say(visible(text), "progress")

    def warn(self, text: str) -> None:
        self.display.say(visible(text), "warning")

    def fail(self, text: str) -> None:
        self.display.say(visible(text), "error")

    def show(self, text: str, *, markdown: bool = False) -> None:
        self.display.say(visible(text), "markdown" if markdown else "result")

    def preview(self, diff: str, report: Path | None) -> None:
        self.display.say(visible(diff), "diff")

    def page(self, text: str) -> None:
        self.display.say(visible(text), "output")

    def activity(self, verb: str, text: str) -> None:
        self.tell(f"{verb} {text}")

    def output(self, ended: str, growing: str) -> None:
        if ended:
            self.page(ended)

    def propose(self, command: str) -> None:
        self.show(f"To run it, send this, changed if you like:\n!{command}")

    def ask(self, question: str) -> str | None:
        return self.ask_openly(question, ())

    def ask_openly(self, question: str, usual: Sequence[str]) -> str | None:
        return self.display.ask(Query(visible(question), usual, True, self.about))

    def choose(
        self, question: str, choices: Sequence[str], unlisted: Sequence[str] = ()
    ) -> str | None:
        answer = self.display.ask(Query(visible(question), choices, False, self.about))
        return None if answer is None else choice_meant(answer, [*choices, *unlisted])

    def read_text(self, instruction: str) -> str | None:
        return self._read(instruction, None)

    def watch(
        self, instruction: str, arrived: Callable[[], str | None], *, call_back: bool
    ) -> str | None:
        return self._read(instruction, arrived)

    def signal(self, *, needed: bool = False) -> None:
        """A display has no bell."""

    @contextmanager
    def waiting(self, status: str | None, steer: Callable[[str], None] | None) -> Iterator[None]:
        with super().waiting(None, steer):
            yield

    def steer(self, text: str) -> None:
        self.tell(self._take_instruction(f"/steer {text}"))

    def _read(self, instruction: str, arrived: Callable[[], str | None] | None) -> str | None:
        while text := self.display.ask(Query(visible(instruction), (), True, None, arrived)):
            if arrived and text is arrived():
                break
            if text.split()[:1] != ["/steer"]:
                return text.removesuffix(END_OF_TEXT) if f"\n{END_OF_TEXT}" in text else text
            self.steer(text.strip().removeprefix("/steer"))
            instruction = ""
        return text


@dataclass
class HostedDialogue(Dialogue):
    terminal: HostedTerminal

    def report(self, event: Event) -> None:
        if not self.terminal.display.notice(event):
            super().report(event)

    def ask(self, question: Question[Answer]) -> Answer | None:
        self.terminal.about = question
        try:
            return super().ask(question)
        finally:
            if self.terminal.about is question:  # a cancelled one may end after the next began
                self.terminal.about = None

    def waiting(
        self, event: Waiting, steer: Callable[[str], None] | None
    ) -> AbstractContextManager[None]:
        if self.terminal.display.notice(event):
            return self.terminal.waiting(None, steer)
        return super().waiting(event, steer)
