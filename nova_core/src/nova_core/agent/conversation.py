"""A plugin's own chat with a model: gated, counted and recorded like any other."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import BaseModel

from nova_core.agent.lookups import Lookups
from nova_core.chat.asking import Asked, Asking
from nova_core.chat.bookmark import Bookmark
from nova_core.chat.items import AnyItem, Note
from nova_core.chat.packing import Framing
from nova_core.chat.progress import Progress
from nova_core.chat.sender import NewSender, Received
from nova_core.chat.thread import ChatState, Thread
from nova_core.contracts import events
from nova_core.contracts.providers import Provider
from nova_core.contracts.workspace import Conversation, Operation, OwnChanges
from nova_core.errors import ChatLost
from nova_core.history.setup import Setup
from nova_core.protocol import prompts
from nova_core.protocol.parsing import is_answer, parse_as, readable_text
from nova_core.protocol.replies import BadReply, Request
from nova_core.system.records import fingerprint
from nova_core.tools.base import Job

Parse = Callable[[str, str], object]
_LONGEST_RECEIPT = 200  # characters in which a model may say no more than "OK"


class PluginConversation(Conversation):
    def __init__(
        self,
        new_sender: NewSender,
        setup: Setup,
        asking: Asking,
        lookups: Lookups | None,
        provider: Provider,
        label: str,
        model: str | None,
    ) -> None:
        self.provider, self.messages = provider.name, 0
        self._setup, self._asking, self._lookups = setup, asking, lookups
        self._thread = Thread(provider=provider.name, model=model)
        self._sender = new_sender(self._thread, provider, label, self._save)
        self._storage = self._sender.storage
        self._bookmark = Bookmark(self._storage.state, "")
        self._parse: Parse = _plain

    def ask(
        self,
        text: str,
        *,
        schema: type[BaseModel] | None = None,
        files: Sequence[str] = (),
        quoting: Sequence[str] = (),
        change: OwnChanges | Operation | None = None,
    ) -> Any:
        self._setup.ensure()
        asked, progress = Asked(text, schema, files, quoting, change), Progress()
        self._parse = partial(parse_as, schema=schema) if schema else _plain
        self._bookmark.name = fingerprint([self._sender.label, self.provider, *asked.identity])[:24]
        received = self._resumed() or self._send(self._question(asked))
        limit = self._storage.settings.config.protocol.max_response_bytes
        while True:
            self._bookmark.remove()
            try:
                reply = self._read(readable_text(received.reply, limit), received.message_id)
            except BadReply as error:
                self._sender.ui.report(events.ReplyUnusable(str(error)))
                progress.unreadable(str(error))
                correction = prompts.correction(str(error), as_json=bool(schema))
                received = self._send([Note(text=correction)])
                continue
            if not (self._lookups and isinstance(reply, list)):
                return self._unmasked(reply)
            self._look_up(self._lookups, reply, progress)
            received = self._deliver()

    def close(self) -> None:
        self._sender.close()

    def _question(self, asked: Asked) -> list[AnyItem]:
        chat, sender, opening = self._thread.chat, self._sender, 0
        introduction: list[AnyItem] = []
        if not chat.started:
            chat.limit = sender.provider.expected_limit(self._storage.settings)
            if self._lookups:
                opening = self._lookups.least_opening(sender) if asked.change else 0
                introduction, files = self._lookups.introducing(sender, asked.files)
                asked = replace(asked, files=files)
        return [*introduction, *self._asking.items(asked, sender, opening)]

    def _read(self, text: str, message_id: str) -> object:
        """A list of requests, or else the answer."""
        requests = self._lookups and self._lookups.requests_in(text, message_id)
        return requests or self._parse(text, message_id)

    def _look_up(self, lookups: Lookups, requests: list[Request], progress: Progress) -> None:
        """The answers join what is still to be sent."""
        outbox = self._sender.outbox
        has_question = self._is_reading or not outbox.items
        outbox.take_back(outbox.items[-1:] if has_question else ())
        job = Job(sender=self._sender, rules=lookups.rules, progress=progress)
        lookups.dispatcher.dispatch(requests, job)
        if has_question:
            outbox.add(Note(text=prompts.NOW_ANSWER))

    def _send(self, items: list[AnyItem]) -> Received:
        self._thread.chat.outbox, self._thread.in_flight = [], None
        self._sender.outbox.add(*items)
        return self._deliver()

    def _deliver(self) -> Received:
        """Send what is in the outbox, until a reply is the one to read."""
        framing = Framing(prompts.MORE_TO_READ if self._is_reading else prompts.MORE_OF_MESSAGE)
        if self._lookups:
            framing = replace(framing, opening=partial(self._lookups.opening, self._sender))
        while True:
            self._save()  # a pause before sending must not cost the reply that asked for this
            self._sender.pack(framing)
            self._save()
            if received := self._receive():
                return received

    def _resumed(self) -> Received | None:
        """The reply to the same question, if an earlier process asked it."""
        thread, received = self._thread, None
        if thread.messages or thread.saved or not self._bookmark.restore(thread):
            return None
        with suppress(ChatLost):
            received = self._receive() or (self._deliver() if thread.chat.outbox else None)
        if received is None:
            self.close()
            thread.saved, thread.chat, thread.messages = {}, ChatState(), 0
        return received

    def _receive(self) -> Received | None:
        """None if there is no reply, or if it only lets the rest of the outbox follow."""
        if (received := self._sender.receive(self._is_whole)) is None:
            return None
        self.messages += 1
        if not self._thread.chat.outbox:
            return received
        with suppress(BadReply):
            reply = self._read(received.reply.text, received.message_id)
            is_receipt = isinstance(reply, str) and len(reply) <= _LONGEST_RECEIPT
            asks_for_more = isinstance(reply, list) and not received.reply.cut
            if asks_for_more or (self._is_reading and not is_receipt):
                return received
        return None

    @property
    def _is_reading(self) -> bool:
        """Whether all that waits is what the model asked to read, which it may do without."""
        last = self._thread.chat.outbox[-1:]
        return any(isinstance(item, Note) and item.text == prompts.NOW_ANSWER for item in last)

    def _is_whole(self, text: str, message_id: str) -> bool:
        """Plain text gives no proof of being whole, so the provider must find that itself."""
        return is_answer(text, message_id, self._read_object)

    def _read_object(self, text: str, message_id: str) -> object:
        if isinstance(reply := self._read(text, message_id), str):
            raise BadReply("it is plain text")
        return reply

    def _save(self) -> None:
        if self._sender.was_sent is False:
            self._bookmark.remove()
        self._bookmark.save(self._thread)

    def _unmasked(self, value: object) -> object:
        match value:
            case str():
                return self._storage.secrets.restore(value)
            case BaseModel():
                given = {k: self._unmasked(v) for k, v in value if k in value.model_fields_set}
                return value.model_copy(update=given)
            case list():
                return [self._unmasked(each) for each in value]
            case tuple():
                return tuple(self._unmasked(each) for each in value)
            case dict():
                return {key: self._unmasked(each) for key, each in value.items()}
        return value


def _plain(text: str, message_id: str) -> str:
    answer = text.rstrip().removesuffix(prompts.footer(message_id)).rstrip()
    if not answer:
        raise BadReply("it is empty")
    return answer if message_id in text else text
