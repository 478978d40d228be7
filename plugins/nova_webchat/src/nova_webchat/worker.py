"""Playwright's thread.

On the caller's thread its event loop would break the terminal's prompts, and Ctrl+C would land
in the middle of its work.
"""

import asyncio
import threading
from collections.abc import Awaitable
from concurrent.futures import wait
from functools import cache
from typing import TypeVar

Result = TypeVar("Result")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    # A step abandoned by Ctrl+C may fail later, when nobody wants its result any more.
    loop.set_exception_handler(lambda loop, context: None)
    threading.Thread(target=loop.run_forever, name="browser", daemon=True).start()
    return loop


def run(step: Awaitable[Result], timeout: float) -> Result:
    """Wait for a step, or raise `TimeoutError`. After Ctrl+C the step runs on by itself."""
    future = asyncio.run_coroutine_threadsafe(asyncio.wait_for(step, timeout), _loop())
    while not future.done():
        wait([future], 0.1)  # Windows delivers Ctrl+C only between waits
    return future.result()
