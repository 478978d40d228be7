"""A task's saved state. It names files and outputs, and holds neither source text nor secrets."""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import Field

from nova_core.errors import NovaError
from nova_core.protocol.replies import BY_STATUS
from nova_core.state.folder import StateFolder
from nova_core.state.stored import Id, Stored, foreign
from nova_core.system.records import locked, new_id, now, read_record, write_record

Phase = Literal["send", "wait", "reply", "patch", "done", "failed"]


class Item(Stored):
    """Something for the model to be told.

    `note` and `said` carry their text: Nova's words and the person's. `file` names a project
    file, `output` and `context` a file in output/, and `patch` an operation.
    """

    key: Id = Field(default_factory=lambda: os.urandom(6).hex())
    kind: Literal["note", "said", "file", "output", "context", "patch"]
    title: str = ""
    text: str = ""
    path: str = ""
    first: int = 1
    last: int | None = None
    cut_from: str = ""
    """Identifies the text and the segment size that `done` counts in."""
    done: int = 0
    lasting: bool = True
    """Whether it would make sense in another chat."""


class Known(Stored):
    """What the model has seen of one version of a file."""

    sha256: str
    ranges: list[tuple[int, int]] = []
    whole: bool = False


class ChatState(Stored):
    started: bool = False
    told_of_masks: bool = False
    limit: int = 60_000
    """The size that the last message was packed to."""
    outbox: list[Item] = []
    known: dict[str, Known] = {}


class InFlight(Stored):
    message_id: str
    once_delivered: ChatState


class StoredReply(Stored):
    """A reply that is in output/ until it has been acted on."""

    message_id: str
    sha256: str
    cut: bool


class Rules(Stored):
    """How one task is narrowed."""

    states: list[str] = list(BY_STATUS)
    commands: list[str] | None = None
    """Patterns that a command must match, where a task allows only some."""
    apply: bool = True
    standalone: bool = True
    """False inside a plugin's work: that shows the answer, and messages count for all of it."""
    only_read_files: bool = False
    objections: dict[str, str] = {}


class Session(Stored):
    id: Id = Field(default_factory=new_id)
    created_at: datetime = Field(default_factory=now)
    updated_at: datetime = Field(default_factory=now)
    title: str
    provider: str
    model: str | None = None
    rules: Rules = Field(default_factory=Rules)
    phase: Phase = "send"
    messages: int = 0
    story: list[Item] = []
    """What a new chat must be told to take the task over."""
    chat: ChatState = Field(default_factory=ChatState)
    saved: dict[str, str] = {}
    """What the provider needs to return to the chat."""
    needs_new_chat: bool = False
    message_limit: int | None = None
    in_flight: InFlight | None = None
    reply: StoredReply | None = None
    operations: dict[Id, str] = {}
    """This task's patches in order, each with the status that the model last heard of."""
    steering_taken: list[str] = []
    command_running: bool = False
    """Still set on resuming, it says that the stored reply's command was cut short."""
    repair_rounds: int = 0
    instruction: str = ""
    """A digest of a plugin's latest instruction, which tells a repeat from a follow-up."""

    @property
    def status(self) -> str:
        return self.phase.upper() if self.phase in ("done", "failed") else "OPEN"


class Sessions:
    def __init__(self, state: StateFolder) -> None:
        self._state = state

    def save(self, session: Session) -> None:
        session.updated_at = now()
        write_record(self._path(session.id), self._state.signer.sign(session.to_record()))

    def refuse_if_outdated(self, session: Session) -> None:
        if session.id in self.ids() and self.look_at(session.id).updated_at != session.updated_at:
            raise NovaError(f"Another Nova has moved the session {session.id} on. Resume it anew.")

    def make_current(self, session: Session) -> None:
        write_record(self._state.path("session.json"), {"id": session.id})

    def current_id(self) -> str | None:
        current = (read_record(self._state.path("session.json")) or {}).get("id")
        return current if current in self.ids() else None

    def ids(self) -> list[str]:
        return sorted(path.stem for path in self._state.path("sessions").glob("*.json"))

    def look_at(self, session_id: str) -> Session:
        path = self._path(session_id)
        return Session.from_record(read_record(path) or {}, path)

    def load(self, wanted: str) -> Session:
        """The session whose id is, starts with or ends with `wanted`, to act on."""
        close = [each for each in self.ids() if each.startswith(wanted) or each.endswith(wanted)]
        if len(close) != 1:
            problem = "Several sessions match" if close else "There is no session"
            raise NovaError(f"{problem} {wanted!r}. `nova sessions` lists them.")
        path = self._path(close[0])
        record = read_record(path) or {}
        if not self._state.signer.vouches_for(record):
            raise foreign(f"The session {close[0]}")
        return Session.from_record(record, path)

    def holding(self, session: Session) -> AbstractContextManager[None]:
        busy = f"Another Nova is working on the session {session.id}. Let it finish, or stop it."
        return locked(self._state.path("sessions", f"{session.id}.lock"), busy, wait=0)

    def steer(self, session_id: str, text: str) -> None:
        """Leave an instruction. Each is a file of its own, so that any process can add one."""
        name = f"{session_id}.{time.time_ns()}-{os.urandom(3).hex()}.steer"
        record = self._state.signer.sign({"text": text})
        write_record(self._state.path("sessions", name), record)

    def steering(self, session: Session) -> Iterator[tuple[str, str]]:
        """The name and text of each instruction that the session has not taken yet."""
        for path in sorted(self._state.path("sessions").glob(f"{session.id}.*.steer")):
            if path.name in session.steering_taken:
                continue
            record = read_record(self._state.path("sessions", path.name)) or {}
            if self._state.signer.vouches_for(record):
                yield path.name, record["text"]

    def _path(self, session_id: str) -> Path:
        return self._state.path("sessions", f"{session_id}.json")
