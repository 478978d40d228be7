"""Letting the model of a plugin's conversation read and search before it answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from nova_core.agent.first_message import FirstMessage, fit
from nova_core.chat.attachments import Attachments
from nova_core.chat.items import AnyItem
from nova_core.chat.room import room_in
from nova_core.chat.sender import Sender
from nova_core.outbound.gate import Cleared
from nova_core.protocol import prompts
from nova_core.protocol.replies import BadReply, Request
from nova_core.tools.base import Rules
from nova_core.tools.dispatch import Dispatcher
from nova_core.tools.table import parse_requests

_ASKS = re.compile(r"status\W+(NEED\W*_?FILES|SEARCH)\b", re.IGNORECASE)


@dataclass
class Lookups:
    dispatcher: Dispatcher
    first_message: FirstMessage
    attachments: Attachments
    rules: Rules = field(default_factory=Rules)

    def introducing(
        self, sender: Sender, names: Sequence[str]
    ) -> tuple[list[AnyItem], Sequence[str]]:
        own = self.rules.resources_in(self.attachments.files)
        return self.attachments.introducing(sender.thread, own, names)

    def least_opening(self, sender: Sender) -> int:
        room = room_in(sender.thread.chat.limit)
        return self.first_message.least(sender.gate, self._protocol(), room)

    def opening(self, sender: Sender, budget: int) -> list[Cleared]:
        """The tree takes only room that the question leaves, so that it costs no message."""
        if self.rules.only_resources:
            return [sender.gate.words(self._protocol())]
        limit = sender.limit
        free = room_in(limit) - sender.weigh(sender.outbox.items, limit)
        budget = max(min(budget, free, limit // 3), self.least_opening(sender))
        return fit(self.first_message.sections(sender.gate, self._protocol(), budget), budget)

    def requests_in(self, text: str, message_id: str) -> list[Request]:
        """Empty if the reply asks for nothing, and so is meant as the answer."""
        try:
            requests = parse_requests(text, message_id)
        except BadReply:
            if _ASKS.search(text):
                raise
            return []
        # An answer in Nova's envelope may well have a field "files".
        return requests if _ASKS.search(text) and any(x.only_looks for x in requests) else []

    def _protocol(self) -> str:
        return prompts.opening_to_read(self.dispatcher.described(self.rules))
