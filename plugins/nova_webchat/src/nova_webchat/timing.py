"""Waiting for a page."""

import time
from collections.abc import Callable
from typing import TypeVar

Seen = TypeVar("Seen")

POLL_SECONDS = 0.08
APPEAR_SECONDS = 20.0
"""How long a loaded page may take to draw its message box or its history."""
CONTROL_SECONDS = 5.0
"""How long a control may take to appear once the page is ready."""


def now() -> float:
    return time.monotonic()


def pause() -> None:
    time.sleep(POLL_SECONDS)


def poll(
    look: Callable[[], Seen],
    until: Callable[[Seen], bool],
    seconds: float,
    clock: Callable[[], float] = now,
) -> Seen:
    """Return the first look that suits, or one that began after the time was up."""
    deadline = clock() + seconds
    while True:
        late = clock() >= deadline
        seen = look()
        if until(seen) or late:
            return seen
        pause()
