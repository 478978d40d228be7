"""A plugin's own chat with a model: gated, counted and recorded like any other."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from nova_core.chat.items import AnyItem, FileLines, Note, Said
from nova_core.chat.packing import Framing
from nova_core.chat.progress import Progress
from nova_core.chat.sender import NewSender, Received
from nova_core.chat.thread import InFlight, Thread
from nova_core.contracts import events
from nova_core.contracts.providers import Provider
from nova_core.contracts.workspace import Conversation
from nova_core.errors import ChatLost, NovaError
from nova_core.history.setup import Setup
from nova_core.protocol import prompts
from nova_core.protocol.parsing import BadReply, is_answer, parse_as, readable_text
from nova_core.protocol.segments import split_range
from nova_core.system.records import fingerprint, read_record, write_record

Parse = Callable[[str, str], object]
_FRAMING = Framing(prompts.MORE_OF_MESSAGE)


class PluginConversation(Conversation):
    def __init__(
        self, new_sender: NewSender, setup: Setup, provider: Provider, label: str, model: str | None
    ) -> None:
        self.provider = provider.name
        self.messages = 0
        self._setup = setup
        self._thread = Thread(provider=provider.name, model=model)
        self._sender = new_sender(self._thread, provider, label, self._save_bookmark)
        self._storage = self._sender.storage
        self._bookmark = Path()
        """Where a later process finds the chat, while a question waits for its reply."""

    def ask(
        self,
        text: str,
        *,
        schema: type[BaseModel] | None = None,
        files: Sequence[str] = (),
        quoting: Sequence[str] = (),
    ) -> Any:
        self._setup.ensure()
        parse: Parse = partial(parse_as, schema=schema) if schema else _plain
        name = fingerprint([self._sender.label, self.provider, text, files])[:24]
        self._bookmark = self._storage.state.path("sessions", f"{name}.chat")
        received = self._collect(parse) or self._send(
            self._items(text, files, quoting, schema), parse
        )
        limit, progress = self._storage.settings.config.protocol.max_response_bytes, Progress()
        while True:
            self._bookmark.unlink(missing_ok=True)
            try:
                answer = parse(readable_text(received.reply, limit), received.message_id)
            except BadReply as error:
                self._sender.ui.report(events.ReplyUnusable(str(error)))
                progress.unreadable(str(error))
                correction = Note(text=prompts.correction(str(error), as_json=bool(schema)))
                received = self._send(iter([correction]), parse)
            else:
                return self._unmasked(answer)

    def close(self) -> None:
        self._sender.close()

    def _items(
        self,
        text: str,
        files: Sequence[str],
        quoting: Sequence[str],
        schema: type[BaseModel] | None,
    ) -> Iterator[AnyItem]:
        gate, project = self._sender.gate, self._storage.files
        for path in filterfalse(gate.may_quote, quoting):
            if not gate.file(path, project.read(path) or b""):
                raise NovaError(
                    f"Nothing was sent, since the prompt quotes {path}, which is withheld."
                )
        if quoting:
            text = gate.output("prompt", text, project.texts(quoting)).text
        if (prompt := Said.unless_withheld(gate, "prompt", "", text)) is None:
            raise NovaError("Nothing was sent, since the prompt is withheld.")
        yield prompt
        for name in files:
            raw, first, last = split_range(name)
            path = project.resolve(raw)
            if (data := self._storage.read(path)) is None:
                raise NovaError(f"{path} does not exist. Nothing was sent.")
            gate.file(path, data)  # any question comes before the chat is opened
            yield FileLines(path=path, first=first, last=last)
        if schema:
            yield Note(text=prompts.schema_request(schema.model_json_schema()))

    def _send(self, items: Iterator[AnyItem], parse: Parse) -> Received:
        self._thread.chat.outbox, self._thread.in_flight = list(items), None
        while True:
            is_last = not self._sender.pack(_FRAMING).once_delivered.outbox
            self._save_bookmark()
            received = self._sender.receive(partial(_is_whole, parse if is_last else _plain))
            self.messages += received is not None
            if received and is_last:
                return received

    def _collect(self, parse: Parse) -> Received | None:
        """The reply to the same question, if an earlier process asked it."""
        thread = self._thread
        record = None if thread.messages or thread.saved else read_record(self._bookmark)
        if record is None or not self._storage.state.signer.vouches_for(record):
            return None
        thread.saved.update(record["saved"])
        thread.in_flight = InFlight(message_id=record["messageId"], once_delivered=thread.chat)
        try:
            received = self._sender.receive(partial(_is_whole, parse))
        except ChatLost:
            received = None
        if received is None:
            self.close()
            thread.saved = {}
        return received

    def _save_bookmark(self) -> None:
        saved, flight = self._thread.saved, self._thread.in_flight
        if saved and flight and not flight.once_delivered.outbox:
            record = {"saved": saved, "messageId": flight.message_id}
            write_record(self._bookmark, self._storage.state.signer.sign(record))
        elif self._sender.was_sent is False:
            self._bookmark.unlink(missing_ok=True)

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


def _is_whole(parse: Parse, text: str, message_id: str) -> bool:
    """Plain text gives no proof of being whole, so the provider must find that itself."""
    return parse is not _plain and is_answer(text, message_id, parse)
