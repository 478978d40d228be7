"""Reading the keyboard. The terminal's own line editor would cut a long pasted line."""

import asyncio
import os
import re
import sys
import time
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.input import Input, create_input
from prompt_toolkit.input.typeahead import clear_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import ColorDepth, create_output

PROMPT = "\u203a "
_QUIET_SECONDS = 0.15


def new_session(**options: Any) -> PromptSession[str]:
    output = create_output(sys.stderr)
    # Asking for the cursor's position stalls for seconds on terminals that don't answer.
    output.enable_cpr = False  # type: ignore[attr-defined]
    depth = ColorDepth.MONOCHROME if os.environ.get("NO_COLOR") else None
    return PromptSession(output=output, color_depth=depth, **options)


def prompt(session: PromptSession[str], message: Any) -> str | None:
    """None at the end of input."""
    try:
        return session.prompt(message, in_thread=_inside_event_loop())
    except EOFError:
        return None


def read_line() -> str | None:
    return prompt(new_session(), PROMPT)


def read_pasted(terminator: str) -> str | None:
    """Enter ends the text only where it can't be part of a paste."""
    keys = KeyBindings()
    pasted_at: float | None = None

    @keys.add("<bracketed-paste>")
    def paste(event: KeyPressEvent) -> None:
        nonlocal pasted_at
        event.current_buffer.insert_text(event.data.replace("\r\n", "\n").replace("\r", "\n"))
        pasted_at = time.monotonic()

    @keys.add("enter")
    def enter(event: KeyPressEvent) -> None:
        text = event.current_buffer.text
        # A Windows console doesn't mark a paste's end, so an Enter right after may belong to it.
        settling = 0.5 if sys.platform == "win32" else 0
        after_paste = pasted_at is not None and time.monotonic() - pasted_at >= settling
        # A bare Enter, or a word such as /quota, is whole unless more keys are right behind it.
        alone = re.fullmatch(r"(/[a-z]+|/steer .*)?", text) and not event.key_processor.input_queue
        if alone or after_paste or text.rpartition("\n")[2] == terminator:
            event.current_buffer.validate_and_handle()
        else:
            event.current_buffer.insert_text("\n")

    @keys.add("tab")
    def tab(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\t")

    @keys.add("c-d")
    def end(event: KeyPressEvent) -> None:
        if event.current_buffer.text:
            event.current_buffer.validate_and_handle()
        else:
            event.app.exit(exception=EOFError)

    session = new_session(multiline=True, key_bindings=keys, erase_when_done=True)
    text = prompt(session, PROMPT)
    _discard_pending(create_input())
    return text and re.sub(rf"(^|\n){terminator}\Z", r"\1", text)


def _discard_pending(keyboard: Input) -> None:
    """What is left of a paste is a model's text, and must never answer the next question."""
    clear_typeahead(keyboard)
    with keyboard.raw_mode():
        time.sleep(_QUIET_SECONDS)
        while keyboard.read_keys() and not keyboard.closed:
            time.sleep(_QUIET_SECONDS)


def _inside_event_loop() -> bool:
    """A provider's library may leave one running in this thread."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
