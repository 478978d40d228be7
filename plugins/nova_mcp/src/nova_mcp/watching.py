"""`nova mcp watch`: showing the servers' events and asking their questions, one at a time."""

import json
import os
import sys
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Listener, answer_challenge, deliver_challenge
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from nova_core.api import (
    Courier,
    Workspace,
    events,
    from_json,
    nova_home,
    questions,
    to_json,
    write_atomic,
)
from nova_mcp.relay import FORMAT, LOST, POLL_SECONDS, notices

_EVENTS_OF_A_QUESTION = 200
_TOO_LATE = (
    "That answer came too late: the server has stopped, so nothing was done. A patch stays"
    " prepared for `nova apply`."
)


@dataclass(eq=False)
class _Caller:
    connection: Any
    project: Path | None = None
    gone: bool = False
    recent: deque[events.Event] = field(default_factory=lambda: deque(maxlen=_EVENTS_OF_A_QUESTION))
    """Its events since its last question."""
    interrupted: bool = False
    """Whether another call's events have been shown since the first of those."""


Inbox = SimpleQueue[tuple[_Caller, events.Event | questions.Question[Any]]]


def watch(workspace: Workspace, only: Path | None) -> None:
    key, inbox = os.urandom(32), Inbox()
    path = notices() / f"{os.urandom(6).hex()}.json"
    nova_home().mkdir(0o700, parents=True, exist_ok=True)
    with Listener(backlog=64) as listener, suppress(KeyboardInterrupt):
        threading.Thread(target=_accept, args=(listener, key, inbox), daemon=True).start()
        notice = {"version": FORMAT, "address": listener.address, "key": key.hex()}
        notice |= {"project": str(workspace.root), "all": only is None}
        try:
            write_atomic(path, json.dumps(notice), mode=0o600)
            workspace.person.tell(
                f"Watching {only or 'every project'}. Nova's MCP server asks its questions here."
                " Ctrl+C stops."
            )
            _Screen(workspace).run(inbox)
        finally:
            path.unlink(missing_ok=True)


def _accept(listener: Listener, key: bytes, inbox: Inbox) -> None:
    def receive(caller: _Caller) -> None:
        # Not in `accept`, where one silent caller would keep all others out.
        with suppress(*LOST), caller.connection as connection:
            deliver_challenge(connection, key)
            answer_challenge(connection, key)
            caller.project = Path(os.fsdecode(connection.recv_bytes()))
            while True:
                inbox.put((caller, from_json(connection.recv_bytes())))
        caller.gone = True

    with suppress(OSError):
        while True:
            threading.Thread(
                target=receive, args=(_Caller(listener.accept()),), daemon=True
            ).start()


@dataclass
class _Screen:
    workspace: Workspace
    _last: _Caller | None = None

    def run(self, inbox: Inbox) -> None:
        while True:
            try:  # Windows delivers Ctrl+C only between waits
                caller, value = inbox.get(timeout=POLL_SECONDS)
            except Empty:
                _drop_typed_keys()
                continue
            self._turn_to(caller)
            if isinstance(value, events.Event):
                caller.recent.append(value)
                self.workspace.front_end.report(value)
            elif not caller.gone:
                self._ask(caller, value)

    def _turn_to(self, caller: _Caller) -> None:
        last, self._last = self._last, caller
        if last and last is not caller:
            last.interrupted = bool(last.recent)
        if not last or last.project != caller.project:
            self.workspace.person.tell(f"In {caller.project}:")

    def _ask(self, caller: _Caller, question: questions.Question[Any]) -> None:
        person, front_end = self.workspace.person, self.workspace.front_end
        if caller.interrupted:  # "Run it?" must stand under its own command
            person.warn("The next question is about this:")
            for event in caller.recent:
                front_end.report(event)
        caller.recent.clear()
        caller.interrupted = False
        if isinstance(person, Courier):
            person.signal()
        answer = front_end.ask(question)
        try:
            caller.connection.send_bytes(to_json(answer).encode())
        except OSError:
            person.warn(_TOO_LATE)


def _drop_typed_keys() -> None:
    """A word typed while nothing was asked must not answer a question hours later."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        with suppress(termios.error):
            termios.tcflush(0, termios.TCIFLUSH)
