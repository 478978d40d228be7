"""The prompt at which a chat's reply is pasted, unless it arrives by another way first."""

import asyncio
import re
import sys
import time
from collections.abc import Callable
from typing import Literal

from prompt_toolkit.input import create_input
from prompt_toolkit.input.typeahead import clear_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from nova_core.errors import InterruptedAtPrompt
from nova_core.terminal.keyboard import PROMPT, new_session, prompt

Ending = Literal["enter", "terminator", "arrived", "stray"]
"""`stray` is a line that the person typed, which shows no sign of being a reply."""

_QUIET_SECONDS = 0.15
_TYPED_SECONDS = 0.7  # no paste pauses for so long
_REPLY_SIGN = re.compile(r"^\s*(\{|```|~~~|diff |--- |@@|\*\*\* |<<<<<)", re.MULTILINE)


class PastePrompt:
    """Enter ends the text only where it can't be part of a paste."""

    def __init__(self, terminator: str, arrived: Callable[[], str | None]) -> None:
        self._terminator = terminator
        self._arrived = arrived
        self._ending: Ending = "enter"
        self._pasted_at: float | None = None
        self._entered_at = 0.0
        self._hint = ""
        keys = KeyBindings()
        keys.add("<bracketed-paste>")(self._paste)
        keys.add("enter")(self._enter)
        keys.add("tab")(lambda event: event.current_buffer.insert_text("\t"))
        keys.add("c-d")(_end_of_input)
        self._session = new_session(
            multiline=True,
            key_bindings=keys,
            erase_when_done=True,
            interrupt_exception=InterruptedAtPrompt,
        )

    def read(self) -> tuple[Ending, str | None]:
        """The text is None at the end of input."""
        self._session.app.pre_run_callables.append(self._start)
        text = prompt(self._session, lambda: self._hint + PROMPT)
        if self._ending != "stray":
            discard_pending()
        if self._ending == "enter" and text and text.rpartition("\n")[2] == self._terminator:
            return "terminator", text.removesuffix(self._terminator)
        return self._ending, text

    def _start(self) -> None:
        self._session.app.create_background_task(self._look_out())

    def _paste(self, event: KeyPressEvent) -> None:
        event.current_buffer.insert_text(event.data.replace("\r\n", "\n").replace("\r", "\n"))
        self._pasted_at = time.monotonic()

    def _enter(self, event: KeyPressEvent) -> None:
        text, self._entered_at = event.current_buffer.text, time.monotonic()
        # A Windows console doesn't mark a paste's end, so an Enter right after may belong to it.
        settling = 0.5 if sys.platform == "win32" else 0
        after_paste = self._pasted_at is not None and self._entered_at - self._pasted_at >= settling
        # A bare Enter, or a word such as /quota, is whole unless more keys are right behind it.
        alone = re.fullmatch(r"(/[a-z]+|/steer .*)?", text) and not event.key_processor.input_queue
        if alone or after_paste or text.rpartition("\n")[2] == self._terminator:
            event.current_buffer.validate_and_handle()
        else:
            event.current_buffer.insert_text("\n")

    async def _look_out(self) -> None:
        app = self._session.app
        while not app.is_done:
            text, arrival = self._session.default_buffer.text, self._arrived()
            paused = text.endswith("\n") and time.monotonic() - self._entered_at > _TYPED_SECONDS
            # A line that is begun gets finished, lest its rest answer the next question.
            if arrival and (not text or paused):
                self._end("arrived", arrival)
            elif paused and self._pasted_at is None and _is_remark(text):
                self._end("stray", text)
            elif arrival or paused:
                ready = "The reply is ready: finish or clear your line.\n"
                self._hint = ready if arrival else f"End the reply with {self._terminator}.\n"
                app.invalidate()
            await asyncio.sleep(0.05)

    def _end(self, how: Ending, text: str) -> None:
        self._ending = how
        self._session.app.exit(result=text)


def _is_remark(text: str) -> bool:
    return "\n" not in text.strip() and not _REPLY_SIGN.search(text)


def _end_of_input(event: KeyPressEvent) -> None:
    if event.current_buffer.text:
        event.current_buffer.validate_and_handle()
    else:
        event.app.exit(exception=EOFError)


def discard_pending() -> None:
    """What is left of a paste is a model's text, and must never answer the next question."""
    keyboard = create_input()
    clear_typeahead(keyboard)
    with keyboard.raw_mode():
        time.sleep(_QUIET_SECONDS)
        while keyboard.read_keys() and not keyboard.closed:
            time.sleep(_QUIET_SECONDS)
