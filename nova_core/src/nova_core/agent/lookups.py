"""Letting the model of a plugin's conversation read and search before it answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from nova_core.agent.first_message import FirstMessage, fit
from nova_core.chat.attachments import Attachments
from nova_core.chat.items import AnyItem, Note
from nova_core.chat.packing import room_in
from nova_core.chat.progress import Progress
from nova_core.chat.sender import Sender
from nova_core.outbound.gate import Cleared
from nova_core.protocol import prompts
from nova_core.protocol.parsing import BadReply
from nova_core.protocol.replies import ModelReply
from nova_core.tools.base import Limits, Turn
from nova_core.tools.table import Toolbox, parse_request

_STATES = ("NEED_FILES", "SEARCH")
_MEANT = re.compile(r"status\W+(NEED\W?_FILES|SEARCH)\b")


@dataclass
class Lookups:
    toolbox: Toolbox
    first_message: FirstMessage
    attachments: Attachments
    limits: Limits = field(default_factory=Limits)

    def introducing(
        self, sender: Sender, names: Sequence[str]
    ) -> tuple[list[AnyItem], Sequence[str]]:
        own = self.limits.resources_in(self.attachments.files)
        return self.attachments.introducing(sender.thread, own, names)

    def least_opening(self, sender: Sender) -> int:
        room = room_in(sender.thread.chat.limit)
        return self.first_message.least(sender.gate, self._protocol(), room)

    def opening(self, sender: Sender, budget: int) -> list[Cleared]:
        """The tree takes only room that the question leaves, so that it costs no message."""
        if self.limits.only_resources:
            return [sender.gate.words(self._protocol())]
        limit = sender.limit
        free = room_in(limit) - sender.weigh(sender.outbox.items, limit)
        budget = max(min(budget, free, limit // 3), self.least_opening(sender))
        return fit(self.first_message.sections(sender.gate, self._protocol(), budget), budget)

    def request_in(self, text: str, message_id: str) -> ModelReply | None:
        """None if the reply asks for nothing, and so is meant as the answer."""
        try:
            request = parse_request(text, message_id)
        except BadReply:
            if _MEANT.search(text):
                raise
            return None
        return request if request.status in _STATES else None

    def handle(self, request: ModelReply, sender: Sender, progress: Progress) -> list[AnyItem]:
        progress.readable(request)
        turn = Turn(sender.thread, sender.gate, self.limits, sender.label, sender.label)
        tools = self.toolbox.handlers(request, self._states)
        items = [item for tool in tools for item in tool.handle(request, turn).items]
        progress.answered(with_news=any(item.is_transfer for item in items))
        return [*items, Note(text=prompts.NOW_ANSWER)]

    def _protocol(self) -> str:
        return prompts.opening_to_read(self.toolbox.described(self._states))

    @property
    def _states(self) -> Sequence[str]:
        return ("NEED_FILES",) if self.limits.only_resources else _STATES
