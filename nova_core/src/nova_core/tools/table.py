"""The tools. To add one, write its file and list it here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from nova_core.errors import NovaError
from nova_core.protocol import prompts
from nova_core.protocol.parsing import parse_reply
from nova_core.protocol.replies import Done, ModelReply, Receipt
from nova_core.tools.ask import Ask
from nova_core.tools.base import Tool
from nova_core.tools.patch import Patch
from nova_core.tools.read import Read
from nova_core.tools.run import Run
from nova_core.tools.search import Search

TOOLS = (Read, Search, Run, Ask, Patch)
"""In the order in which the model is told of them."""

_SCHEMAS = (*(tool.schema for tool in TOOLS), Receipt, Done)
STATUSES = [status for schema in _SCHEMAS for status in schema.statuses]


def parse_request(text: str, message_id: str | None) -> ModelReply:
    return parse_reply(text, message_id, _SCHEMAS)


def checked_statuses(wanted: Collection[str]) -> list[str]:
    names = {wanted} if isinstance(wanted, str) else set(wanted)
    if unknown := ", ".join(sorted(map(repr, names.difference(STATUSES)))):
        raise NovaError(f"There is no state {unknown}. Choose from: {', '.join(STATUSES)}.")
    return [status for status in STATUSES if status in names]


@dataclass
class Toolbox:
    tools: Sequence[Tool[Any]]

    def protocol(self, statuses: Collection[str]) -> str:
        texts = [tool.prompt() for tool in self.tools if tool.status in statuses]
        return prompts.opening(texts, done="DONE" in statuses)

    def handlers(self, request: ModelReply, statuses: Collection[str]) -> list[Tool[Any]]:
        """A schema that extends another's carries that request too, which is handled first."""
        allowed = {tool.schema: tool for tool in self.tools if tool.status in statuses}
        return [allowed[schema] for schema in type(request).__mro__[::-1] if schema in allowed]
