"""A plugin's own chat with a model: gated, counted and recorded like any other."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar, overload

from pydantic import BaseModel

from nova_core.agent.briefing import weight
from nova_core.agent.exchange import awaiting
from nova_core.agent.outbox import room_in, segment_size
from nova_core.agent.progress import Progress
from nova_core.agent.runtime import Runtime
from nova_core.contracts.providers import Provider, Reply
from nova_core.errors import ChatLost, NovaError
from nova_core.outbound.channel import Channel, new_message_id
from nova_core.outbound.gate import Cleared
from nova_core.outbound.secrets import PLACEHOLDER
from nova_core.protocol import prompts
from nova_core.protocol.parsing import BadReply, is_answer, parse_as, readable_text
from nova_core.protocol.segments import cut, split_lines, split_range
from nova_core.system.records import fingerprint, read_record, write_record

Schema = TypeVar("Schema", bound=BaseModel)
Parse = Callable[[str, str], object]


class Conversation:
    """Made by `Workspace.chat`. `provider` is the provider's name, `messages` the number sent."""

    provider: str
    messages: int

    def __init__(self, runtime: Runtime, provider: Provider, label: str, model: str | None) -> None:
        self.provider = provider.name
        self.messages = 0
        self._runtime = runtime
        self._gate = runtime.gate(provider.name)
        self._label = label
        self._saved: dict[str, str] = {}
        self._unanswered: tuple[Path, str] | None = None
        self._new_channel = partial(
            runtime.channel, provider, label, self._saved, self._save, model
        )
        self._channel: Channel | None = None

    @overload
    def ask(self, text: str, *, files: Sequence[str] = (), quoting: Sequence[str] = ()) -> str: ...

    @overload
    def ask(
        self,
        text: str,
        *,
        schema: type[Schema],
        files: Sequence[str] = (),
        quoting: Sequence[str] = (),
    ) -> Schema: ...

    def ask(
        self,
        text: str,
        *,
        schema: type[BaseModel] | None = None,
        files: Sequence[str] = (),
        quoting: Sequence[str] = (),
    ) -> object:
        """Send `text` and return the reply, with masked values put back.

        `files` (`path` or `path:A-B`) go along. `quoting` names the files that `text` takes lines
        from, so that each is checked whole. With a `schema` the reply is validated, and corrected
        three times at most. Asking the same again after a pause or a kill collects the reply
        rather than spend another message, where the provider can.
        """
        self._runtime.open()
        parse: Parse = partial(parse_as, schema=schema) if schema else _plain
        name = fingerprint([self._label, self.provider, text, files])[:24]
        note = self._runtime.state.path("sessions", f"{name}.chat")
        answer, progress = self._collect(note, parse), Progress()
        if answer is None:
            answer = self._send(list(self._parts(text, files, quoting, schema)), note, parse)
        while True:
            note.unlink(missing_ok=True)
            reply, message_id = answer
            try:
                raw = readable_text(reply, self._runtime.config.protocol.max_response_bytes)
                return self._restored(parse(raw, message_id))
            except BadReply as error:
                self._runtime.ui.warn(f"The reply can't be used: {error}.")
                progress.unreadable(str(error))
                words = prompts.correction(str(error), as_json=schema is not None)
                answer = self._send([self._gate.words(words)], note, parse)

    def close(self) -> None:
        if self._channel:
            self._channel.close()

    def __enter__(self) -> "Conversation":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def _open_channel(self) -> Channel:
        self._channel = self._channel or self._new_channel()
        return self._channel

    def _parts(
        self,
        text: str,
        files: Sequence[str],
        quoting: Sequence[str],
        schema: type[BaseModel] | None,
    ) -> Iterator[Cleared]:
        runtime, gate = self._runtime, self._gate
        if quoting:
            text = gate.output("prompt", text, runtime.texts(quoting)).text
        if (prompt := gate.writing("prompt", text)) is None:
            raise NovaError("Nothing was sent, since the prompt is withheld.")
        limit = self._open_channel.limit
        fits = len(prompt.text) < room_in(limit)
        size = segment_size(limit)
        yield from [prompt] if fits else map(prompt.excerpt, cut(prompt.text, size=size))
        for name in files:
            yield from self._file(name, size)
        if schema:
            yield gate.words(prompts.schema_request(schema.model_json_schema()))

    def _file(self, name: str, size: int) -> Iterator[Cleared]:
        runtime, gate = self._runtime, self._gate
        raw, first, last = split_range(name)
        path = runtime.files.resolve(raw)
        data = runtime.files.read(path, runtime.config.protocol.max_file_size_bytes)
        if data is None:
            raise NovaError(f"{path} does not exist. Nothing was sent.")
        if (cleared := gate.file(path, data)) is None:
            yield gate.words(prompts.withheld(path))
            return
        runtime.ui.event("read", name)
        segments, lines = cut(cleared.text, first, last, size), len(split_lines(cleared.text))
        for index, segment in enumerate(segments, 1):
            heading = prompts.segment_heading(f"FILE {path}", segment, index, len(segments), lines)
            yield cleared.excerpt(segment).below(gate.words(heading), fence=True)

    def _send(self, parts: list[Cleared], note: Path, parse: Parse) -> tuple[Reply, str]:
        if any(PLACEHOLDER.search(part.text) for part in parts):
            parts.append(self._gate.words(prompts.MASKED))
        batch: list[Cleared] = []
        for part in parts:
            if batch and weight([*batch, part]) > room_in(self._open_channel.limit):
                self._deliver([*batch, self._gate.words(prompts.MORE_OF_MESSAGE)], None, _plain)
                batch = []
            batch.append(part)
        return self._deliver(batch, note, parse)

    def _deliver(self, parts: list[Cleared], note: Path | None, parse: Parse) -> tuple[Reply, str]:
        runtime, channel, message_id = self._runtime, self._open_channel, new_message_id()
        runtime.budget.check()
        self._unanswered = (note, message_id) if note else None
        self._save(self._saved)
        with awaiting(runtime, channel.provider, runtime.budget.used + 1):
            reply = channel.send(parts, message_id, _answered_by(message_id, parse))
        self._unanswered = None
        self.messages += 1
        return reply, message_id

    def _collect(self, note: Path, parse: Parse) -> tuple[Reply, str] | None:
        record = None if self._channel else read_record(note)
        if record is None or not self._runtime.state.signer.vouches_for(record):
            return None
        self._saved.update(record["saved"])
        message_id = record["messageId"]
        try:
            reply = self._open_channel.collect(message_id, _answered_by(message_id, parse))
        except ChatLost:
            reply = None
        if reply is None:
            self.close()
            self._saved.clear()
            self._channel = None
            return None
        return reply, message_id

    def _save(self, state: Mapping[str, str]) -> None:
        latest = dict(state)
        self._saved.clear()
        self._saved.update(latest)
        if self._unanswered and latest:
            note, message_id = self._unanswered
            record = {"saved": latest, "messageId": message_id}
            write_record(note, self._runtime.state.signer.sign(record))

    def _restored(self, value: object) -> object:
        restore = self._restored
        match value:
            case str():
                return self._runtime.secrets.restore(value) if PLACEHOLDER.search(value) else value
            case BaseModel():
                return value.model_copy(
                    update={k: restore(v) for k, v in value if k in value.model_fields_set}
                )
            case list():
                return [restore(each) for each in value]
            case tuple():
                return tuple(restore(each) for each in value)
            case dict():
                return {key: restore(each) for key, each in value.items()}
        return value


def _plain(text: str, message_id: str) -> str:
    answer = text.rstrip().removesuffix(prompts.footer(message_id)).rstrip()
    if not answer:
        raise BadReply("it is empty")
    return answer if message_id in text else text


def _answered_by(message_id: str, parse: Parse) -> Callable[[str], bool]:
    """Plain text gives no proof of being whole, so the provider must find that itself."""
    return lambda text: parse is not _plain and is_answer(text, message_id, parse)
