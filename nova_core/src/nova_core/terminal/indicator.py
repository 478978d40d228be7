"""The "thinking" line, which also takes `/steer` while the main thread waits for a reply."""

import asyncio
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click
from prompt_toolkit import PromptSession
from prompt_toolkit.formatted_text import StyleAndTextTuples
from rich.cells import chop_cells

from nova_core.terminal.keyboard import PROMPT, new_session

_DELAY = 0.3  # a quicker reply needs no indicator
_REPLY_ROWS = 10
_REPLY_CHARACTERS = 4000


class Indicator:
    def __init__(self, status: str, hint: str, take: Callable[[str], str]) -> None:
        self._status = status
        self._hint = hint
        self._take = take
        self._began = time.monotonic()
        self._draft = ""
        self._reply = ""
        self._stop = threading.Event()
        self._arrived = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        self._stop.clear()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def add_to_reply(self, piece: str) -> None:
        self._reply = (self._reply + piece)[-_REPLY_CHARACTERS:]

    def finish(self) -> None:
        """Let the person end a line they have begun, lest its rest answer the next question."""
        self._arrived.set()
        if time.monotonic() - self._began < _DELAY:
            self._stop.set()
        while self._thread and self._thread.is_alive():
            self._thread.join(0.1)

    def stop(self) -> None:
        self._stop.set()
        if thread := self._thread:
            self._thread = None
            thread.join()

    @contextmanager
    def paused(self) -> Iterator[None]:
        running = self._thread not in (None, threading.current_thread())
        if running:
            self.stop()
        try:
            yield
        finally:
            if running:
                self.start()

    def _run(self) -> None:
        if self._stop.wait(_DELAY):
            return
        session = new_session(erase_when_done=True, refresh_interval=0.25)
        while not self._stop.is_set() and (self._draft or not self._arrived.is_set()):
            try:
                line = session.prompt(
                    self._message,
                    default=self._draft,
                    placeholder=[("ansibrightblack", self._hint)],
                    pre_run=lambda: self._watch(session),
                    handle_sigint=False,
                )
            except KeyboardInterrupt:
                _interrupt_main_thread()
                return
            except EOFError:
                return
            if line:
                self._draft = ""
                click.echo(self._take(line), err=True)

    def _watch(self, session: PromptSession[str]) -> None:
        async def leave_when_due() -> None:
            buffer = session.default_buffer
            while not self._stop.is_set() and (buffer.text or not self._arrived.is_set()):
                await asyncio.sleep(0.03)
            if not session.app.is_done:
                self._draft = buffer.text
                session.app.exit(result="")

        self._draft = ""
        session.app.create_background_task(leave_when_due())

    def _message(self) -> StyleAndTextTuples:
        if self._arrived.is_set():
            return [("ansigreen", "reply ready; finish your line "), ("", PROMPT)]
        elapsed = (
            f"{'writing' if self._reply else 'thinking'} {time.monotonic() - self._began:.0f}s"
        )
        status = f" \u00b7 {self._status} {PROMPT}"
        return [("", self._end_of_reply()), ("ansicyan", elapsed), ("", status)]

    def _end_of_reply(self) -> str:
        """The margin keeps the model's words from passing for Nova's."""
        columns, lines = shutil.get_terminal_size()
        width, most = max(columns - 3, 1), max(min(_REPLY_ROWS, lines - 3), 1)
        rows = [
            row
            for line in self._reply.splitlines()[-most:]
            for row in chop_cells(line.expandtabs(4), width) or [""]
        ]
        return "".join(f"\u2502 {row}\n" for row in rows[-most:])


def _interrupt_main_thread() -> None:
    """In raw mode Ctrl+C is only a key, so the signal is raised by hand."""
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
