"""Reading the keyboard. The terminal's own line editor would cut a long pasted line."""

import asyncio
import os
import sys
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.output import ColorDepth, create_output

PROMPT = "\u203a "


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


def _inside_event_loop() -> bool:
    """A provider's library may leave one running in this thread."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
