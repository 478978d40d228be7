"""The front end that leads from a server to `nova mcp watch`.

A watch listens on a local socket or named pipe, and leaves its address and a key in Nova's home.
Each call connects anew. Both ends prove that they have the key before any message, which is JSON.
"""

import json
import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from nova_core.api import (
    NovaError,
    answer_from_json,
    events,
    nova_home,
    questions,
    read_text,
    to_json,
)

FORMAT = 2
POLL_SECONDS = 0.1
LOST = (OSError, EOFError, AuthenticationError, NovaError)
_CONNECT_SECONDS = 5


def notices() -> Path:
    return nova_home() / "mcp" / "watches"


@dataclass(frozen=True)
class _Address:
    notice: Path
    address: str
    key: bytes


def _addresses(root: Path) -> list[_Address]:
    """The watches that may answer for a project: those opened in it first, then the newest."""
    found = []
    for path in notices().glob("*.json"):
        with suppress(OSError, NovaError, ValueError, LookupError, TypeError):
            notice = json.loads(read_text(path))
            own = Path(notice["project"]) == root
            if notice["version"] == FORMAT and (own or notice["all"]):
                address = _Address(path, notice["address"], bytes.fromhex(notice["key"]))
                found.append(((own, path.stat().st_mtime_ns), address))
    return [address for _, address in sorted(found, key=lambda each: each[0], reverse=True)]


class Relay:
    """One call's front end. A thread does the talking, so that a stuck watch holds nothing up."""

    def __init__(self, root: Path, closing: threading.Event) -> None:
        self._root, self._closing = root, closing
        self._watches = _addresses(root)
        self._outgoing = SimpleQueue[events.Event | questions.Question[Any] | None]()
        self._answers = SimpleQueue[Any]()
        self._attached, self._tried = False, threading.Event()
        if self._watches:
            threading.Thread(target=self._talk, daemon=True).start()
        else:
            self._tried.set()

    def __eq__(self, other: object) -> bool:
        """An approval that was given in a watch thus ends with that watch."""
        return isinstance(other, Relay) and self._watches[:1] == other._watches[:1]

    @property
    def interactive(self) -> bool:
        if not self._tried.wait(_CONNECT_SECONDS):
            self._tried.set()
        return self._attached

    def report(self, event: events.Event) -> None:
        if self._attached or not self._tried.is_set():
            self._outgoing.put(event)

    def ask(self, question: questions.Question[Any]) -> Any:
        self._outgoing.put(question if self.interactive else None)
        while self._attached and not self._closing.is_set():
            with suppress(Empty):
                return self._answers.get(timeout=POLL_SECONDS)
        return None

    def waiting(
        self, event: object, steer: Callable[[str], None] | None
    ) -> AbstractContextManager[None]:
        return nullcontext()

    def close(self) -> None:
        self._outgoing.put(None)

    def _talk(self) -> None:
        try:
            with suppress(*LOST), self._connect() as connection:
                connection.send_bytes(os.fsencode(self._root))
                self._attached = not self._tried.is_set()  # too late, once the call has gone on
                self._tried.set()
                while (message := self._outgoing.get()) is not None:
                    connection.send_bytes(to_json(message).encode())
                    if isinstance(message, questions.Question):
                        self._answers.put(answer_from_json(message, self._answer_from(connection)))
        finally:
            self._attached = False
            self._tried.set()

    def _answer_from(self, connection: Any) -> Any:
        while not connection.poll(POLL_SECONDS):
            if self._closing.is_set():
                raise EOFError
        return connection.recv_bytes()

    def _connect(self) -> Any:
        for watch in self._watches:
            try:
                return Client(watch.address, authkey=watch.key)
            except (FileNotFoundError, ConnectionRefusedError):  # it was killed
                watch.notice.unlink(missing_ok=True)
            except LOST:
                continue
        raise EOFError
