"""The front end that all the parts are given. It leads to the real one, and notices a cancel."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nova_core.errors import Cancelled

if TYPE_CHECKING:  # a command that reports and asks nothing loads no event and no question
    from nova_core.contracts.events import Event, Waiting
    from nova_core.contracts.front_end import FrontEnd
    from nova_core.contracts.questions import Answer, Question
    from nova_core.system.process import Watch


@dataclass
class _Call:
    front_end: FrontEnd
    closed: threading.Event
    events: list[Event] = field(default_factory=list)


class _ThisThread(threading.local):
    call: _Call | None = None


class Switchboard:
    """A served call brings a front end of its own, from any thread.

    The parts are written for one thread. So one call works at a time, and steps aside while it
    waits for a person or a program.
    """

    def __init__(self, front_end: FrontEnd, cancel: threading.Event | None) -> None:
        self._default, self._cancel = front_end, cancel
        self._lock, self._thread = threading.Lock(), _ThisThread()

    @contextmanager
    def serving(self, front_end: FrontEnd, closed: threading.Event) -> Iterator[list[Event]]:
        """Gives the list in which the call's events gather."""
        with self._lock:
            self._thread.call = call = _Call(front_end, closed)
            try:
                self.stop_if_cancelled()
                yield call.events
            finally:
                self._thread.call = None

    def stop_if_cancelled(self) -> None:
        call = self._thread.call
        if (call and call.closed.is_set()) or (self._cancel and self._cancel.is_set()):
            raise Cancelled

    @property
    def interactive(self) -> bool:
        return self._front_end.interactive

    def report(self, event: Event) -> None:
        from nova_core.contracts.events import CommandOutput

        self._front_end.report(event)
        if (call := self._thread.call) and not isinstance(event, CommandOutput):
            call.events.append(event)

    def ask(self, question: Question[Answer]) -> Answer | None:
        from nova_core.system.cancelling import Worker

        self.stop_if_cancelled()
        front_end = self._front_end
        with self._aside(), closing(Worker(self._cancel)) as worker:
            answer = worker.run(lambda: front_end.ask(question))
        self.stop_if_cancelled()  # so that a question which was withdrawn doesn't count as a no
        return answer

    def waiting(
        self, event: Waiting, steer: Callable[[str], None] | None
    ) -> AbstractContextManager[None]:
        """A served call waits for no reply."""
        return nullcontext() if self._thread.call else self._default.waiting(event, steer)

    @contextmanager
    def waiting_for_program(self, watch: Watch) -> Iterator[Watch]:
        def in_turn(ended: str, growing: str) -> None:
            self.stop_if_cancelled()  # which kills the program, as Ctrl+C would
            if not self._thread.call:
                watch(ended, growing)
            elif ended or growing:
                with self._lock:
                    watch(ended, growing)

        self.stop_if_cancelled()
        with self._aside():
            yield in_turn

    def pause(self, seconds: float) -> None:
        with self._aside():
            time.sleep(seconds)
        self.stop_if_cancelled()

    @property
    def _front_end(self) -> FrontEnd:
        return call.front_end if (call := self._thread.call) else self._default

    @contextmanager
    def _aside(self) -> Iterator[None]:
        if call := self._thread.call:
            self._lock.release()
        try:
            yield
        finally:
            if call:
                self._lock.acquire()
