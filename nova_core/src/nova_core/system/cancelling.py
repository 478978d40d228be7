"""Waiting for blocking work in such a way that another thread can end the wait."""

import threading
from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Future
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any, TypeVar

from nova_core.errors import Cancelled

Value = TypeVar("Value")
_POLL_SECONDS = 0.05


@dataclass
class Worker:
    """Does one piece of work after another, on a daemon thread, which can't hold up an exit.

    It is always the same thread, as a browser's driver demands. Where nothing can `cancel`, it is
    the caller's own, so that Ctrl+C reaches the work.
    """

    cancel: threading.Event | None
    _queue: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] | None = None
    _unfinished: list[Future[Any]] = field(default_factory=list)

    @property
    def is_cancelled(self) -> bool:
        return self.cancel is not None and self.cancel.is_set()

    def run(self, work: Callable[[], Value]) -> Value:
        return self.wait(self.start(work))

    def start(self, work: Callable[[], Value]) -> Future[Value]:
        future = Future[Value]()
        if self.cancel is None:
            future.set_result(work())
            return future
        if self._queue is None:
            self._queue = SimpleQueue()
            threading.Thread(target=_serve, args=(self._queue,), daemon=True).start()
        self._unfinished = [*(each for each in self._unfinished if not each.done()), future]
        self._queue.put((future, work))
        return future

    def wait(self, future: Future[Value]) -> Value:
        """After `Cancelled`, work that has begun goes on, and can be waited for again."""
        while not futures.wait([future], _POLL_SECONDS).done:
            if self.is_cancelled:
                future.cancel()
                raise Cancelled
        return future.result()

    def clean_up(self, work: Callable[[], object]) -> None:
        """No cancel stops it. Behind work that nobody waits for any more, it is only queued."""
        is_free = all(each.done() for each in self._unfinished)
        future = self.start(work)
        if is_free:
            future.result()

    def close(self) -> None:
        if self._queue:
            self._queue.put(None)
        self._queue = None


def _serve(queue: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]) -> None:
    for future, work in iter(queue.get, None):
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)
