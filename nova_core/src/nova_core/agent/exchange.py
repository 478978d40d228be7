"""Getting one reply for a session, through whatever befalls the chat. No message goes twice."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import cached_property, partial
from pathlib import Path

from nova_core.agent import providers
from nova_core.agent.lookups import Lookups
from nova_core.agent.outbox import Outbox
from nova_core.agent.runtime import Runtime
from nova_core.agent.sessions import InFlight, Session, StoredReply
from nova_core.contracts.providers import Provider, Reply
from nova_core.errors import (
    ChatLost,
    MessageTooLong,
    ProviderBroken,
    ProviderError,
    QuotaReached,
)
from nova_core.outbound.channel import AnsweredBy, Channel, new_message_id
from nova_core.protocol.parsing import is_answer, parse_reply
from nova_core.system.display import counted
from nova_core.system.files import write_atomic
from nova_core.system.records import sha256

LEAST_LIMIT = 6000
_MOST_LOST_CHATS = 2


def awaiting(
    runtime: Runtime, provider: Provider, number: int, session_id: str | None = None
) -> AbstractContextManager[None]:
    """Announce a message, and show that Nova waits unless the person has the next move."""
    limit = runtime.budget.limit
    left = f", {limit - runtime.budget.used - 1} left" if limit is not None else ""
    status = f"message {number} to {provider.name}{left}"
    runtime.ui.tell(status[0].upper() + status[1:])
    return _waiting(runtime, provider, status, session_id)


def _waiting(
    runtime: Runtime, provider: Provider, status: str, session_id: str | None
) -> AbstractContextManager[None]:
    shown = None if provider.kind == "manual" else status
    return runtime.ui.waiting(shown, partial(steer, runtime, session_id) if session_id else None)


def steer(runtime: Runtime, session_id: str, text: str) -> None:
    runtime.sessions.steer(session_id, runtime.redact(text))


class Exchange:
    def __init__(
        self, runtime: Runtime, session: Session, outbox: Outbox, provider: Provider
    ) -> None:
        self._runtime = runtime
        self._session = session
        self._outbox = outbox
        self._lost_chats = 0
        self.provider = provider

    @property
    def limit(self) -> int:
        return min(self._channel.limit, self._session.message_limit or self._channel.limit)

    def move_to(self, provider: Provider) -> None:
        """Go on in a new chat. A reply that has arrived is still acted on first."""
        session = self._session
        self.close()
        if provider.name != session.provider:
            session.model, session.message_limit = None, None
        self.provider, session.provider = provider, provider.name
        session.saved, session.in_flight, session.needs_new_chat = {}, None, True
        session.phase = "send" if session.phase == "wait" else session.phase

    def advance(self) -> None:
        """Take the session from `send` or `wait` to `reply`, or to a new try."""
        try:
            reply = self._collect() if self._session.phase == "wait" else self._send()
        except MessageTooLong as error:
            self._shrink(error)
        except ChatLost as error:
            self._lost_chats += 1
            if self._lost_chats > _MOST_LOST_CHATS:
                raise
            self._runtime.ui.tell(f"{error} The task moves to a new chat.")
            self.move_to(self.provider)
        except (QuotaReached, ProviderBroken) as error:
            self._offer_another(error)
        else:
            self._receive(reply)

    def stored_reply(self) -> Reply | None:
        stored, path = self._session.reply, self._reply_path
        data = path.read_bytes() if path.is_file() else b""
        return (
            Reply(data.decode(), stored.cut) if stored and sha256(data) == stored.sha256 else None
        )

    def discard_reply(self) -> None:
        self._reply_path.unlink(missing_ok=True)

    def close(self) -> None:
        if channel := self.__dict__.pop("_channel", None):
            channel.close()

    @property
    def _reply_path(self) -> Path:
        return self._runtime.state.path("output", f"{self._session.id}.reply")

    @cached_property
    def _channel(self) -> Channel:
        session = self._session

        def save(state: Mapping[str, str]) -> None:
            # In place, since the provider's context holds this very mapping.
            latest = dict(state)
            session.saved.clear()
            session.saved.update(latest)
            self._runtime.sessions.save(session)

        return self._runtime.channel(self.provider, session.id, session.saved, save, session.model)

    def _send(self) -> Reply:
        runtime, session = self._runtime, self._session
        if session.needs_new_chat:
            self._outbox.start_new_chat()
            session.needs_new_chat = False
        runtime.budget.check()
        limit = self.limit
        for name, text in runtime.sessions.steering(session):
            self._outbox.say("instruction", "The user adds this instruction", text)
            Lookups(runtime, session, self._outbox).attach((), text)
            session.steering_taken.append(name)
        packed, message_id = self._outbox.pack(limit), new_message_id()
        session.in_flight = InFlight(message_id=message_id, once_delivered=packed.once_delivered)
        session.phase, session.messages = "wait", session.messages + 1
        runtime.sessions.save(session)
        runtime.log.write("send", f"{message_id} to {self.provider.name}")
        number = max(session.messages, 0 if session.rules.standalone else runtime.budget.used + 1)
        try:
            with awaiting(runtime, self.provider, number, session.id):
                return self._channel.send(packed.parts, message_id, _answered_by(message_id))
        except ProviderError as error:
            if not error.delivered:
                session.phase, session.in_flight = "send", None
                session.messages -= 1
            raise

    def _collect(self) -> Reply | None:
        assert self._session.in_flight
        message_id = self._session.in_flight.message_id
        status = f"message {self._session.messages} to {self.provider.name}"
        self._runtime.ui.tell(f"Looking for the reply to {status}.")
        with _waiting(self._runtime, self.provider, status, self._session.id):
            return self._channel.collect(message_id, _answered_by(message_id))

    def _receive(self, reply: Reply | None) -> None:
        session = self._session
        sent, session.in_flight = session.in_flight, None
        if reply is None or sent is None:
            session.phase = "send"
            return
        data = reply.text.encode()
        write_atomic(self._reply_path, data, mode=0o600)
        session.reply = StoredReply(message_id=sent.message_id, sha256=sha256(data), cut=reply.cut)
        session.chat, session.phase = sent.once_delivered, "reply"
        # A chat that fills up before any patch would do so again, and again.
        self._lost_chats = 0 if "PATCH_READY" in reply.text else self._lost_chats

    def _shrink(self, error: MessageTooLong) -> None:
        session = self._session
        session.phase, session.in_flight = "send", None
        smaller = min(self.limit, self._channel.last_size or self.limit) // 2
        if smaller < LEAST_LIMIT // 2 or self.limit <= LEAST_LIMIT:
            raise error
        session.message_limit = max(smaller, LEAST_LIMIT)
        size = counted(session.message_limit, "character")
        self._runtime.ui.tell(f"{error} Going on with messages of at most {size}.")

    def _offer_another(self, error: ProviderError) -> None:
        others = [
            each for each in providers.usable(self._runtime) if each.name != self.provider.name
        ]
        if isinstance(error, ProviderBroken):
            others = [each for each in others if each.kind == "manual"] or others
        names = [each.name for each in others]
        if names and self._runtime.ui.interactive:
            self._runtime.ui.warn(str(error))
            answer = self._runtime.ui.choose("Go on with another provider?", [*names, "later"])
            if answer in names:
                self.move_to(others[names.index(answer)])
                return
        if names:
            error.args = (f"{error} `--provider` moves the task to one of: {', '.join(names)}.",)
        raise error


def _answered_by(message_id: str) -> AnsweredBy:
    return lambda text: is_answer(text, message_id, parse_reply)
