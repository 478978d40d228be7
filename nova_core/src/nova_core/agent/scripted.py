"""A provider that plays back a script, for the demo and for tests."""

import json
from collections.abc import Iterable

from nova_core.contracts.providers import Chat, ChatContext, Message, Provider, Reply


class ScriptedProvider(Provider, Chat):
    """Plays `replies` in order, then answers DONE. `sent` holds every message's text.

    A string is returned as it is, an exception is raised, and anything else becomes JSON.
    """

    kind = "scripted"

    def __init__(self, replies: Iterable[object] = (), name: str = "scripted") -> None:
        self.name = name
        self.sent: list[str] = []
        self._replies = iter(replies)

    def open(self, context: ChatContext) -> Chat:
        return self

    def send(self, message: Message) -> Reply:
        self.sent.append(message.text)
        reply = next(self._replies, {"protocol": "nova-agent/1", "status": "DONE"})
        if isinstance(reply, BaseException):
            raise reply
        if isinstance(reply, Reply):
            return reply
        return Reply(reply if isinstance(reply, str) else json.dumps(reply))
