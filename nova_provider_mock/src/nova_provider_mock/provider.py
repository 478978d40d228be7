"""Plays the replies in `NOVA_MOCK_SCENARIO`, and logs the messages to `NOVA_MOCK_LOG`."""

import json
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from nova_core.api import Chat, ChatContext, Message, NovaError, Provider, Reply, read_text

_DONE = {"protocol": "nova-agent/1", "status": "DONE", "summary": "The mock has nothing to do."}


class MockChat(Chat):
    message_limit = 60_000

    def __init__(self, replies: Iterator[object]) -> None:
        self._replies = replies

    def send(self, message: Message) -> Reply:
        if log := os.environ.get("NOVA_MOCK_LOG"):
            entry: dict[str, object] = {"prompt": message.text}
            if message.images:
                entry["images"] = [image.path.name for image in message.images]
            with open(log, "a", encoding="utf-8") as file:
                file.write(json.dumps(entry) + "\n")
        reply = next(self._replies, _DONE)
        return Reply(reply if isinstance(reply, str) else json.dumps(reply))


class MockProvider(Provider):
    name = "mock"
    description = "Scripted replies, for tests. It repairs nothing."
    kind = "scripted"
    accepts_images = True

    def open(self, context: ChatContext) -> Chat:
        chat = MockChat(self._replies)
        # A script has no memory to lose, so a later process can go on in the "same" chat.
        context.save({"chat": "mock"})
        return chat

    @cached_property
    def _replies(self) -> Iterator[object]:
        """One sequence for all the chats of this process."""
        if not (name := os.environ.get("NOVA_MOCK_SCENARIO")):
            return iter(())
        try:
            scenario = json.loads(read_text(Path(name)))
            if not isinstance(scenario, list):
                raise ValueError("it is not an array")
        except ValueError as error:
            raise NovaError(
                f"NOVA_MOCK_SCENARIO must name a JSON array of replies, but in {name}: {error}."
            ) from error
        return iter(scenario)
