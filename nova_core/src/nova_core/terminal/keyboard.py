"""Reading the keyboard. The terminal's own line editor would cut a long pasted line."""

import asyncio
import os
import sys
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.input import create_input
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import ColorDepth, create_output

PROMPT = "\u203a "


def new_session(**options: Any) -> PromptSession[str]:
    output = create_output(sys.stderr)
    # Asking for the cursor's position stalls for seconds on terminals that don't answer.
    output.enable_cpr = False  # type: ignore[attr-defined]
    depth = ColorDepth.MONOCHROME if os.environ.get("NO_COLOR") else None
    return PromptSession(output=output, color_depth=depth, **options)


def prompt(session: PromptSession[str], message: Any, draft: str = "") -> str | None:
    """None at the end of input."""
    try:
        return session.prompt(message, default=draft, in_thread=_inside_event_loop())
    except EOFError:
        return None


def read_line() -> str | None:
    """A paste stays one text even if the terminal doesn't mark it, so no line of it answers."""
    keys = KeyBindings()

    @keys.add("enter")
    @keys.add("c-j")
    def enter(event: KeyPressEvent) -> None:
        if any(each.data.strip() for each in event.key_processor.input_queue):
            event.current_buffer.insert_text("\n")
        else:
            event.key_processor.empty_queue()
            event.current_buffer.validate_and_handle()

    return prompt(new_session(key_bindings=keys), PROMPT)


def drop_stray_keys() -> None:
    """What came before a question was shown can't be a `y` or `yes` to it.

    One longer line is kept, since people do type `approve` ahead.
    """
    keyboard = create_input()
    with keyboard.raw_mode():
        keys = get_typeahead(keyboard)
        while not keyboard.closed and (more := keyboard.read_keys()):
            keys += more
    text = "".join(each.data for each in keys).strip()
    if "\x03" in text or (len(text) > len("yes") and len(text.splitlines()) == 1):
        store_typeahead(keyboard, keys)


def _inside_event_loop() -> bool:
    """A provider's library may leave one running in this thread."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
