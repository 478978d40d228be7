"""One chat with a model. Nothing else in Nova calls a provider's `open`, `send` or `collect`."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial

from nova_core.contracts.events import Event, ReplyStreamed
from nova_core.contracts.providers import Chat, ChatContext, Message, Provider, Reply
from nova_core.errors import Cancelled, NovaError, Paused, ProviderError
from nova_core.outbound.gate import Cleared
from nova_core.outbound.ledger import Ledger, LedgerEntry
from nova_core.plugins import describe
from nova_core.protocol.prompts import footer
from nova_core.system.cancelling import Worker
from nova_core.system.display import counted
from nova_core.system.records import now, sha256

SEPARATOR = "\n\n"
AnsweredBy = Callable[[str], bool]
_INSTRUCTIONS = ("task", "answer", "instruction", "feedback", "prompt", "context", "image")
"""The kinds of source that a model is to heed. All others are material."""


def new_message_id() -> str:
    return f"nova-{os.urandom(5).hex()}"


def assemble(parts: Sequence[Cleared], message_id: str) -> str:
    if not all(isinstance(part, Cleared) for part in parts):
        raise TypeError("only text that has passed the secret check can be sent")
    return _encodable(SEPARATOR.join([*(part.text for part in parts), footer(message_id)]))


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


@dataclass
class Budget:
    """The messages of one run, whichever chats they go to."""

    limit: int | None = None
    used: int = 0

    def check(self) -> None:
        if self.limit is not None and self.used >= self.limit:
            raise Paused(f"Paused: --max-messages allows {counted(self.limit, 'message')}.")


@dataclass
class Channel:
    provider: Provider
    context: ChatContext
    ledger: Ledger
    budget: Budget
    task: str
    worker: Worker
    report: Callable[[Event], None]
    last_size: int = 0
    abandoned: tuple[str, Future[Reply | None]] | None = None
    """The id of a message whose wait was cancelled, and the reply that may still come."""

    @cached_property
    def _chat(self) -> Chat:
        with self._blaming_provider(delivered=False):
            return self.worker.run(partial(self.provider.open, self.context))

    def open(self) -> Chat:
        if self.worker.is_cancelled:
            raise Cancelled
        return self._chat

    @property
    def limit(self) -> int:
        return self._chat.message_limit

    def send(self, parts: Sequence[Cleared], message_id: str, answered_by: AnsweredBy) -> Reply:
        self.budget.check()
        chat, text = self._chat, assemble(parts, message_id)
        self.last_size, images = len(text), tuple(part.image for part in parts if part.image)
        material = (p.text for p in parts if p.source and p.source.kind not in _INSTRUCTIONS)
        on_text = partial(self._pass_on, message_id)
        message = Message(
            message_id, text, answered_by, images, tuple(map(_encodable, material)), on_text
        )
        entry = LedgerEntry(
            time=now(),
            provider=self.provider.name,
            task=self.task,
            message_id=message_id,
            characters=len(text),
            sha256=sha256(text.encode()),
            sources=[part.source for part in parts if part.source],
        )
        # Before sending: a crash may then overstate what left, but never hide it.
        self.ledger.add(entry)
        self.budget.used += 1
        try:
            with self._blaming_provider(delivered=True):
                send = partial(chat.send, message)
                return _checked(self._await(message_id, self.worker.start(send)))
        except ProviderError as error:
            if not error.delivered:
                self.budget.used -= 1
                self.ledger.add(entry.model_copy(update={"delivered": False}))
            raise

    def collect(self, message_id: str, answered_by: AnsweredBy) -> Reply | None:
        collect = partial(self._chat.collect, Message(message_id, "", answered_by))
        earlier, future = self.abandoned or ("", None)
        with self._blaming_provider(delivered=True):
            if not future or earlier != message_id or _came_to_nothing(future):
                future = self.worker.start(collect)
            reply = self._await(message_id, future)
            return None if reply is None else _checked(reply)

    def copy_again(self, message_id: str) -> None:
        with self._blaming_provider(delivered=True):
            self.worker.run(partial(self._chat.copy_again, message_id))

    def answered(self, message_id: str) -> None:
        with self._blaming_provider(delivered=True):
            self.worker.run(partial(self._chat.answered, message_id))

    def withdraw(self, message_id: str) -> None:
        """Record that a message which was handed to the person never went out."""
        self.ledger.withdraw(message_id)
        self.budget.used = max(self.budget.used - 1, 0)

    def close(self) -> None:
        if chat := self.__dict__.pop("_chat", None):
            with suppress(Exception):  # a chat that won't close has nothing more to tell us
                self.worker.clean_up(chat.close)

    def _pass_on(self, message_id: str, piece: str) -> None:
        if piece and not (self.abandoned or self.worker.is_cancelled):
            self.report(ReplyStreamed(message_id, _encodable(piece)))

    def _await(self, message_id: str, future: Future[Reply | None]) -> Reply | None:
        self.abandoned = None
        try:
            return self.worker.wait(future)
        except Cancelled:
            self.abandoned = message_id, future
            raise

    @contextmanager
    def _blaming_provider(self, *, delivered: bool) -> Iterator[None]:
        try:
            yield
        except NovaError:
            raise
        except Exception as error:
            message = f"The provider {self.provider.name} failed: {describe(error)}."
            raise ProviderError(message, delivered=delivered) from error


def _came_to_nothing(future: Future[Reply | None]) -> bool:
    return future.cancelled() or (future.done() and isinstance(future.exception(), Cancelled))


def _checked(reply: object) -> Reply:
    if not isinstance(reply, Reply) or not isinstance(reply.text, str):
        raise TypeError(f"it returned {type(reply).__name__}, not a Reply with text")
    return Reply(_encodable(reply.text), reply.cut)
