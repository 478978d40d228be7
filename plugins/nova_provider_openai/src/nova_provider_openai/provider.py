"""The provider. The endpoint remembers nothing, so the history is kept here, in memory only."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from nova_core.api import (
    Chat,
    ChatContext,
    ChatLost,
    ConfigError,
    Diagnosis,
    Image,
    Message,
    MessageTooLong,
    Provider,
    ProviderError,
    Reply,
    Settings,
)
from nova_provider_openai.options import SECTION, Options, choose_endpoint, read_options
from nova_provider_openai.responses import data_url, request_for, user_turn
from nova_provider_openai.window import (
    IMAGE_TOKENS,
    SMALLEST_CONTEXT,
    Window,
    estimate,
    fewest,
    size_filled_by,
)
from nova_provider_openai.wire import Answer, Refusal

if TYPE_CHECKING:
    from nova_provider_openai.client import Client

_OLLAMA_TOKENS = 4096
_ENLARGE = f"Load the model with a larger context, and give its size in {SECTION}.contextTokens."


class OpenAIProvider(Provider):
    name = "openai"
    description = "An OpenAI-compatible server, such as Ollama, llama.cpp or LM Studio"
    accepts_images = True
    resends_history = True

    def __init__(self) -> None:
        # What an overflow teaches must outlast the chat that it ends.
        self._windows: dict[tuple[str, str | None, int | None], Window] = {}

    def open(self, context: ChatContext) -> Chat:
        # httpx is slow to load, and every task lists the providers, whichever one it uses.
        from nova_provider_openai.client import Client

        options = read_options(context.settings)
        endpoint = choose_endpoint(context.settings, options)
        model = context.model or os.environ.get("NOVA_OPENAI_MODEL") or options.model
        key = (endpoint.url, model, options.context_tokens)
        if key not in self._windows and options.context_tokens is None and endpoint.is_ollama:
            context.person.warn(
                f"Assuming Ollama's smallest default context, {_OLLAMA_TOKENS:,} tokens, until it"
                f" tells the size. {_ENLARGE}"
            )
            self._windows[key] = Window(_OLLAMA_TOKENS)
        window = self._windows.setdefault(key, Window(options.context_tokens))
        patience = context.settings.section("protocol").get("timeoutMs", 120_000) / 1000
        client = Client(endpoint, context.person, patience, options.retries)
        return OpenAIChat(client, options, model, window, endpoint.is_self_hosted)

    def diagnose(self, settings: Settings) -> Iterator[Diagnosis]:
        if not settings.section(SECTION) and not os.environ.get("NOVA_OPENAI_BASE_URL"):
            yield Diagnosis(self.name, f"not set up ({SECTION}.baseUrl)", set_up=False)
            return
        try:
            endpoint = choose_endpoint(settings, read_options(settings))
        except ConfigError as error:
            yield Diagnosis(self.name, "its settings can't be used", str(error))
        else:
            yield Diagnosis(self.name, f"{endpoint.url}, {'with a' if endpoint.key else 'no'} key")


class OpenAIChat(Chat):
    def __init__(
        self, client: "Client", options: Options, model: str | None, window: Window, may_cut: bool
    ) -> None:
        self._client = client
        self._model = model
        self._window = window
        self._stated, self._may_cut = options.context_tokens, may_cut
        self._by_responses = options.api == "responses"
        self._bound = "max_output_tokens" if self._by_responses else "max_tokens"
        tuning = {self._bound: options.max_tokens, "temperature": options.temperature}
        self._tuning = {name: value for name, value in tuning.items() if value is not None}
        self._history: list[dict[str, Any]] = []
        self._used = 0
        self._counted = 0
        self.message_limit = window.message_limit(Chat.message_limit)

    def send(self, message: Message) -> Reply:
        needed = self._used + estimate(message.text) + IMAGE_TOKENS * len(message.images)
        if needed > self._window.room:
            raise self._overflow(message, None, delivered=False)
        turn = user_turn if self._by_responses else _user_turn
        turns = [*self._history, turn(message.text, message.images)]
        answer = self._complete(message, turns)
        counted, text = answer.prompt_tokens or 0, answer.text
        if size := self._outgrown_size(turns, needed, answer):
            raise self._overflow(message, size, delivered=True)
        self._check_usable(answer)
        self._history = [*turns, {"role": "assistant", "content": text}]
        self._counted = counted
        self._used = (counted or needed) + estimate(text)
        return Reply(text, cut=answer.cut)

    def collect(self, message: Message) -> Reply | None:
        """An interrupted request is gone, and has left no mark on the history."""
        return None

    def close(self) -> None:
        self._client.close()

    def _complete(self, message: Message, turns: list[dict[str, Any]]) -> Answer:
        self._model = self._model or self._only_model()
        request: dict[str, Any] = {"model": self._model, "messages": turns}
        if self._by_responses:
            request = request_for(self._model, turns)
        try:
            return self._client.complete(request | self._tuning, message.on_text)
        except Refusal as refusal:
            # Less text would not help a request whose bulk is an image.
            if refusal.is_overflow and not (message.images and refusal.status == 413):
                raise self._overflow(message, refusal.window, delivered=False) from refusal
            raise self._client.explain(refusal, message.images) from refusal

    def _outgrown_size(
        self, turns: list[dict[str, Any]], needed: int, answer: Answer
    ) -> int | None:
        """The context's size, if the model may not have had all of the prompt before it."""
        counted, size = answer.prompt_tokens or 0, None
        if self._may_cut and max(needed, counted) >= SMALLEST_CONTEXT and (size := self._loaded):
            self._window.tokens = min(size, self._stated or size)
            self.message_limit = self._window.message_limit(Chat.message_limit)
            # A server that runs out of room while it replies forgets the prompt's start.
            written = 0 if answer.cut else fewest(answer.text)
            if max(needed, counted + written + 1) >= size:
                return self._window.tokens
        new = turns[-2:] if self._counted else turns
        least = self._counted + fewest("\n".join(map(_words, new)))
        if SMALLEST_CONTEXT <= counted < least:
            return self._window.tokens if size else max(counted, self._counted)
        return size_filled_by(counted) if self._may_cut and not size else None

    @cached_property
    def _loaded(self) -> int | None:
        return self._client.loaded_context(self._model or "")

    def _check_usable(self, answer: Answer) -> None:
        if answer.failed:
            raise ProviderError(
                "The server's answer broke off, and its last part was empty. The model may have"
                " crashed or run out of memory. See the server's log."
            )
        if answer.finish == "loop":
            raise ProviderError(
                "The model kept repeating itself, so Nova stopped it. Use a stronger model, or set"
                f" {SECTION}.maxTokens if the reply is meant to be that repetitive."
            )
        if answer.text.strip():
            return
        if answer.finish == "length" and self._bound in self._tuning:
            raise ProviderError(
                f"The model's reply was empty. Its thinking counts towards {SECTION}.maxTokens,"
                " and may have used it up. Raise it."
            )
        raise ProviderError(
            "The model's reply was empty. The prompt or the model's thinking may have filled"
            f" its context. {_ENLARGE}"
        )

    def _only_model(self) -> str:
        models = self._client.models()
        if len(models) != 1:
            offered = f" The server offers: {', '.join(models[:20])}." if models else ""
            raise ProviderError(
                f"Name a model in {SECTION}.model or NOVA_OPENAI_MODEL.{offered}", delivered=False
            )
        return models[0]

    def _overflow(self, message: Message, tokens: int | None, *, delivered: bool) -> ProviderError:
        self._window.tokens = tokens or self._window.tokens
        self.message_limit = self._window.message_limit(Chat.message_limit)
        size = f" of {self._window.tokens:,} tokens" if self._window.tokens else ""
        if self._history and len(message.text) <= self.message_limit:
            text = f"This chat has filled the model's context{size}. {_ENLARGE}"
            return ChatLost(text, delivered=delivered)
        text = f"The message doesn't fit the model's context{size}. {_ENLARGE}"
        return MessageTooLong(text, delivered=delivered)


def _user_turn(text: str, images: Sequence[Image]) -> dict[str, Any]:
    """Plain text where it will do, since some servers take nothing else."""
    pictures = [{"type": "image_url", "image_url": {"url": data_url(each)}} for each in images]
    content = [*pictures, {"type": "text", "text": text}] if pictures else text
    return {"role": "user", "content": content}


def _words(turn: dict[str, Any]) -> str:
    content = turn["content"]
    return content if isinstance(content, str) else str(content[-1]["text"])
