"""A task's saved state. It names files and outputs, and holds neither source text nor secrets."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from nova_core.chat.sender import Received
from nova_core.chat.thread import ChatState, Thread
from nova_core.contracts.providers import Reply
from nova_core.errors import NovaError
from nova_core.masking.secrets import Secrets
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import StateFolder
from nova_core.state.stored import Id, Stored, foreign
from nova_core.system.files import read_text, write_atomic
from nova_core.system.records import Record, locked, new_id, now, read_record, sha256, write_record
from nova_core.tools.base import Rules

Phase = Literal["send", "wait", "reply", "patch", "done", "failed"]
Outcome = Literal[
    "packed", "replied", "unanswered", "more to say", "prepared", "finished", "stuck", "pasted"
]
"""How a step ends. `loop.TRANSITIONS` has the phase that follows."""


class StoredReply(Stored):
    """A reply that is in output/ until all its requests have been dealt with."""

    message_id: str
    sha256: str
    cut: bool


class Session(Thread):
    newest_format = 3

    id: Id = Field(default_factory=new_id)
    created_at: datetime = Field(default_factory=now)
    updated_at: datetime = Field(default_factory=now)
    rules: Rules = Field(default_factory=Rules)
    phase: Phase = "send"
    reply: StoredReply | None = None
    steering_taken: list[str] = []
    """The instructions, rewinds and redos that have been passed on to the model."""
    instruction: str = ""
    """A digest of a plugin's latest instruction, which tells a repeat from a follow-up."""
    private_rules: list[tuple[str, list[str]]] = []
    """The rules that have made paths private during the task, each list with its folder."""

    @model_validator(mode="before")
    @classmethod
    def _from_first_format(cls, record: Any) -> Any:
        """A reply was then one request, so only its command or its patch can have been begun."""
        if not isinstance(record, dict) or record.get("version") != 1:
            return record
        latest = "prepared" if record.get("phase") == "patch" else None
        running = record.get("commandRunning", False) and record.get("phase") == "reply"
        return record | {"cursor": {"latest": latest, "commandRunning": running}}

    def to_record(self) -> Record:
        apart: dict[str, Any] = {"chat": {"known"}, "in_flight": {"once_delivered": {"known"}}}
        record = self.model_dump(mode="json", by_alias=True, exclude=apart)
        record["chat"]["known"] = _as_texts(self.chat)
        if self.in_flight:
            record["inFlight"]["onceDelivered"]["known"] = _as_texts(self.in_flight.once_delivered)
        return {"version": self.newest_format} | record

    @property
    def status(self) -> str:
        return self.phase.upper() if self.phase in ("done", "failed") else "OPEN"


def _as_texts(chat: ChatState) -> dict[str, str]:
    return {path: known.as_text for path, known in chat.known.items()}


@dataclass
class Sessions:
    state: StateFolder
    secrets: Secrets
    files: ProjectFiles

    def save(self, session: Session) -> None:
        root = self.files.root
        session.private_rules = [
            (os.path.relpath(folder, root), list(rules))
            for folder, rules in self.files.standing.kept
            if folder.is_relative_to(root) or root.is_relative_to(folder)
        ]
        session.updated_at = now()
        write_record(self._path(session.id), self.state.signer.sign(session.to_record()))

    def restore_rules(self, session: Session) -> None:
        root, kept = self.files.root, session.private_rules
        self.files.keep_private([(Path(os.path.normpath(root / at)), rules) for at, rules in kept])

    @contextmanager
    def holding(self, session: Session) -> Iterator[None]:
        """Make it the current session, and keep other Novas off it."""
        busy = f"Another Nova is working on the task {session.id}. Let it finish, or stop it."
        with locked(self.state.path("sessions", f"{session.id}.lock"), busy, wait=0):
            if (
                session.id in self.ids()
                and self.look_at(session.id).updated_at != session.updated_at
            ):
                raise NovaError(f"Another Nova has moved the task {session.id} on. Resume it anew.")
            self.save(session)
            write_record(self.state.path("session.json"), {"id": session.id})
            yield

    def current_id(self) -> str | None:
        current = (read_record(self.state.path("session.json")) or {}).get("id")
        return current if current in self.ids() else None

    def ids(self) -> list[str]:
        return sorted(path.stem for path in self.state.path("sessions").glob("*.json"))

    def look_at(self, session_id: str) -> Session:
        path = self._path(session_id)
        return Session.from_record(read_record(path, Session.newest_format) or {}, path)

    def load(self, wanted: str) -> Session:
        """The session whose id is, starts with or ends with `wanted`, to act on."""
        close = [each for each in self.ids() if each.startswith(wanted) or each.endswith(wanted)]
        if len(close) != 1:
            problem = "Several tasks match" if close else "There is no task"
            raise NovaError(f"{problem} {wanted!r}. `nova sessions` lists them.")
        path = self._path(close[0])
        record = read_record(path, Session.newest_format) or {}
        if not self.state.signer.vouches_for(record):
            raise foreign(f"The task {close[0]}")
        return Session.from_record(record, path)

    def keep_reply(self, session: Session, received: Received) -> None:
        data, cut = received.reply.text.encode(), received.reply.cut
        write_atomic(self._reply_path(session), data, mode=0o600)
        session.reply = StoredReply(message_id=received.message_id, sha256=sha256(data), cut=cut)

    def kept_reply(self, session: Session) -> Received | None:
        stored, path = session.reply, self._reply_path(session)
        data = path.read_bytes() if path.is_file() else b""
        if stored is None or sha256(data) != stored.sha256:
            return None
        return Received(Reply(data.decode(), stored.cut), stored.message_id)

    def discard_reply(self, session: Session) -> None:
        self._reply_path(session).unlink(missing_ok=True)

    def keep_answer(self, session: Session, answer: str) -> None:
        """What the model said with DONE. It may quote source, so it is kept in output/."""
        write_atomic(self._answer_path(session), self.secrets.redact(answer))

    def kept_answer(self, session: Session) -> str:
        return read_text(path) if (path := self._answer_path(session)).is_file() else ""

    def discard_answer(self, session: Session) -> None:
        self._answer_path(session).unlink(missing_ok=True)

    def steer(self, session_id: str, text: str) -> None:
        """Leave an instruction. Each is a file of its own, so that any process can add one."""
        name = f"{session_id}.{time.time_ns()}-{os.urandom(3).hex()}.steer"
        record = self.state.signer.sign({"text": self.secrets.redact(text)})
        write_record(self.state.path("sessions", name), record)

    def steering(self, session: Session) -> Iterator[tuple[str, str]]:
        """The name and text of each instruction that the session has not taken yet."""
        for path in sorted(self.state.path("sessions").glob(f"{session.id}.*.steer")):
            if path.name in session.steering_taken:
                continue
            record = read_record(self.state.path("sessions", path.name)) or {}
            if self.state.signer.vouches_for(record):
                yield path.name, record["text"]

    def is_steered(self, session: Session) -> bool:
        return any(self.steering(session))

    def _reply_path(self, session: Session) -> Path:
        return self.state.path("output", f"{session.id}.reply")

    def _answer_path(self, session: Session) -> Path:
        return self.state.path("output", f"output-{session.id}-answer.txt")

    def _path(self, session_id: str) -> Path:
        return self.state.path("sessions", f"{session_id}.json")
