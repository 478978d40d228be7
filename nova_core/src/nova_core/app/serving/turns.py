"""Letting several threads share Nova's parts, which are written for one."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from nova_core.contracts.events import CommandOutput, Event, Waiting
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import Answer, Question
from nova_core.errors import Cancelled
from nova_core.system.process import Watch


class _Call(threading.local):
    front_end: FrontEnd | None = None
    events: list[Event]


class Turns:
    """One call works at a time, and steps aside while it waits for a person or a program.

    To the parts it is the front end, and stands for that of the call whose turn it is.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._call = _Call()
        self.closed = False

    @contextmanager
    def turn(self, front_end: FrontEnd) -> Iterator[list[Event]]:
        """Gives the list in which the call's events gather."""
        with self._lock:
            self._stop_if_closed()
            self._call.front_end, self._call.events = front_end, []
            try:
                yield self._call.events
            finally:
                self._call.front_end = None

    @property
    def interactive(self) -> bool:
        return self._call.front_end is not None and self._call.front_end.interactive

    def report(self, event: Event) -> None:
        if self._call.front_end is not None:
            self._call.front_end.report(event)
            self._call.events += [] if isinstance(event, CommandOutput) else [event]

    def ask(self, question: Question[Answer]) -> Answer | None:
        if self._call.front_end is None:
            return None
        with self._aside():
            answer = self._call.front_end.ask(question)
        self._stop_if_closed()
        return answer

    def waiting(
        self, event: Waiting, steer: Callable[[str], None] | None
    ) -> AbstractContextManager[None]:
        """No reply is waited for."""
        return nullcontext()

    @contextmanager
    def waiting_for_program(self, watch: Watch) -> Iterator[Watch]:
        def in_turn(ended: str, growing: str) -> None:
            self._stop_if_closed()  # which kills the program, as Ctrl+C would
            if ended or growing:
                with self._lock:
                    watch(ended, growing)

        self._stop_if_closed()
        with self._aside():
            yield in_turn

    @contextmanager
    def _aside(self) -> Iterator[None]:
        self._lock.release()
        try:
            yield
        finally:
            self._lock.acquire()

    def _stop_if_closed(self) -> None:
        if self.closed:
            raise Cancelled
