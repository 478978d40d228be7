"""The one sender, for tasks and plugins' conversations alike. No message goes twice."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from nova_core.chat.items import AnyItem, Storage
from nova_core.chat.outbox import Outbox
from nova_core.chat.packing import Framing, Packer, weight
from nova_core.chat.repeating import Repeats
from nova_core.chat.thread import Cursor, InFlight, Thread
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.providers import Provider, Reply
from nova_core.contracts.questions import WasSent
from nova_core.errors import InterruptedAtPrompt, MessageTooLong, ProviderError
from nova_core.outbound.channel import Channel, assemble, new_message_id
from nova_core.outbound.door import Outbound
from nova_core.outbound.gate import Cleared, Gate
from nova_core.protocol.replies import ECHO
from nova_core.protocol.segments import joined_ranges
from nova_core.state.log import RunLog

LEAST_LIMIT = 6000
_FULL_MESSAGES_OF_A_LONG_CHAT = 3
_WITHDRAWN = "Withdrawn, and not counted. If it held a task of yours, your next one replaces that."


@dataclass(frozen=True)
class Received:
    reply: Reply
    message_id: str


@dataclass
class Sender:
    """A message takes two calls, so that the thread can be saved between: `pack`, `receive`."""

    storage: Storage
    outbound: Outbound
    ui: FrontEnd
    log: RunLog
    thread: Thread
    provider: Provider
    label: str
    """Names the work in the ledger."""
    save: Callable[[], None]
    """Called when the provider has changed `thread.saved`."""
    was_sent: bool | None = None
    """What the person has said of the latest message, if they carry it and were asked."""
    _unsent: list[Cleared] = field(default_factory=list)

    @property
    def gate(self) -> Gate:
        return self.outbound.gate(self.provider.name)

    @cached_property
    def outbox(self) -> Outbox:
        return Outbox(self.thread, self.storage)

    @property
    def limit(self) -> int:
        return min(self._channel.limit, self.thread.message_limit or self._channel.limit)

    def preview(self, framing: Framing, limit: int) -> str:
        """The next message's text. No chat is opened."""
        return assemble(self._packer.pack(self.thread.chat, limit, framing)[0], new_message_id())

    def weigh(self, items: list[AnyItem], limit: int) -> int:
        return self._packer.weigh(items, limit)

    def get_ready(self) -> None:
        """Open the chat, or fail before the person is asked anything about the next message."""
        if self.thread.needs_new_chat:
            expected = self.provider.expected_limit(self.storage.settings)
            self.outbox.start_new_chat(self.thread.message_limit or expected)
        self.outbound.budget.check()
        self._channel.open()

    def pack(self, framing: Framing) -> InFlight:
        self.get_ready()
        if paths := [each.path for each in self.outbox.files if not each.folder]:
            self.ui.report(events.AboutToUse(paths, writing=False))
        repeats = Repeats(self.storage.files, self.storage.state, self.gate)
        visible = repeats.check(self.thread) if self.provider.resends_history else None
        self._unsent, after = self._packer.pack(self.thread.chat, self.limit, framing)
        if visible is not None:
            repeats.note(after, visible, self._unsent)
        self.thread.in_flight = InFlight(message_id=new_message_id(), once_delivered=after)
        self.thread.messages += 1
        self.was_sent = None
        return self.thread.in_flight

    def receive(
        self, is_whole: Callable[[str, str], bool], steer: Callable[[str], None] | None = None
    ) -> Received | None:
        """Send what was packed, or collect the reply to what went out before an interruption.

        None says that the model has not had the message, which is to be packed anew.
        """
        thread, parts, self._unsent = self.thread, self._unsent, []
        if (flight := thread.in_flight) is None:
            return None
        try:
            with self.ui.waiting(self._waiting(parts, flight.message_id), steer):
                reply = self._exchange(parts, flight.message_id, is_whole)
        except InterruptedAtPrompt:
            self.ask_if_sent()
            raise
        except ProviderError as error:
            if parts and not error.delivered:
                thread.in_flight, thread.messages = None, thread.messages - 1
            if not isinstance(error, MessageTooLong):
                raise
            thread.in_flight = None
            self._shrink(error)
            return None
        thread.in_flight = None
        if reply is None:
            return None
        thread.chat, thread.cursor = flight.once_delivered, Cursor()
        thread.chat.characters += weight(parts) + len(reply.text)
        self._report_reads(parts)
        return Received(reply, flight.message_id)

    def take_reply(self, text: str) -> None:
        """The person has brought a reply. It may be the one that a message was waiting for."""
        thread, flight = self.thread, self.thread.in_flight
        if flight and (flight.message_id in text or ECHO not in text):
            thread.chat = flight.once_delivered
            if self.provider.kind == "manual":
                self._channel.answered(flight.message_id)
        thread.in_flight, thread.cursor = None, Cursor()
        thread.chat.characters += len(text)

    def warn_if_long(self) -> None:
        chat = self.thread.chat
        if chat.characters - chat.warned_at > chat.limit * _FULL_MESSAGES_OF_A_LONG_CHAT:
            chat.warned_at = chat.characters
            self.ui.report(events.ChatLong(chat.characters))

    def ask_if_sent(self) -> None:
        """Only its carrier knows whether a message has gone. One that hasn't is withdrawn."""
        thread = self.thread
        if self.provider.kind != "manual" or (flight := thread.in_flight) is None:
            return
        self.was_sent = self.ui.ask(WasSent())
        if self.was_sent is False:
            thread.in_flight, thread.messages = None, thread.messages - 1
            self.save()
            self._channel.withdraw(flight.message_id)
            self.ui.report(events.NotSent(_WITHDRAWN))

    def copy_again(self) -> None:
        if flight := self.thread.in_flight:
            self._channel.copy_again(flight.message_id)

    def move_to(self, provider: Provider) -> None:
        """Go on in a new chat."""
        thread = self.thread
        self.close()
        if provider.name != thread.provider:
            thread.model, thread.message_limit = None, None
        self.provider, thread.provider = provider, provider.name
        thread.saved, thread.in_flight, thread.needs_new_chat = {}, None, True

    def close(self) -> None:
        self.__dict__.pop("_packer", None)
        if channel := self.__dict__.pop("_channel", None):
            self.outbound.release(channel)

    @cached_property
    def _packer(self) -> Packer:
        return Packer(self.storage, self.gate)

    @cached_property
    def _channel(self) -> Channel:
        thread = self.thread

        def save(state: Mapping[str, str]) -> None:
            # In place, since the provider's context holds this very mapping.
            latest = dict(state)
            thread.saved.clear()
            thread.saved.update(latest)
            if not channel.abandoned:  # by now, another Nova may have gone on with the task
                self.save()

        channel = self.outbound.channel(self.provider, self.label, thread.model, thread.saved, save)
        return channel

    def _exchange(
        self, parts: list[Cleared], message_id: str, is_whole: Callable[[str, str], bool]
    ) -> Reply | None:
        def answered_by(text: str) -> bool:
            return is_whole(text, message_id)

        if not parts:
            return self._channel.collect(message_id, answered_by)
        self.log.write("send", f"{message_id} to {self.provider.name}")
        return self._channel.send(parts, message_id, answered_by)

    def _waiting(self, parts: list[Cleared], message_id: str) -> events.Waiting:
        budget, resumed = self.outbound.budget, not parts
        left = None if resumed or budget.limit is None else budget.limit - budget.used - 1
        number = max(self.thread.messages, budget.used + 1)
        by_hand = self.provider.kind == "manual"
        sources = [part.source for part in parts if part.source]
        return events.Waiting(
            self.provider.name,
            number,
            left,
            resumed,
            by_hand,
            len(assemble(parts, message_id)),
            kinds=[*dict.fromkeys(each.kind for each in sources if not each.path)],
            files=[*dict.fromkeys(each.path for each in sources if each.path)],
        )

    def _report_reads(self, parts: list[Cleared]) -> None:
        sent = defaultdict(list)
        for source in (part.source for part in parts):
            if source and source.kind == "file" and source.path and source.lines:
                sent[source.path].append(source.lines)
        for path, pieces in sent.items():
            ranges, known = joined_ranges(pieces), self.thread.chat.known[path]
            whole = known.whole and joined_ranges(known.ranges) == ranges
            self.ui.report(events.FileRead(path, ranges, whole))
            for first, last in ranges:
                self.log.write(
                    "read", self.storage.secrets.redact(f"{path} (lines {first}-{last})")
                )

    def _shrink(self, error: MessageTooLong) -> None:
        if self.provider.kind == "manual" and self.limit < self._channel.last_size:
            # The chat has learnt a size itself, and the person may yet raise that again.
            self.ui.report(events.MessagesShrunk(str(error), self.limit))
            return
        smaller = min(self.limit, self._channel.last_size or self.limit) // 2
        if smaller < LEAST_LIMIT // 2 or self.limit <= LEAST_LIMIT:
            raise error
        self.thread.message_limit = max(smaller, LEAST_LIMIT)
        self.ui.report(events.MessagesShrunk(str(error), self.thread.message_limit))


NewSender = Callable[[Thread, Provider, str, Callable[[], None]], Sender]
"""Makes a `Sender` from its last four fields."""
