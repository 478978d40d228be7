"""The tools. To add one, write its file and list it here."""

from collections.abc import Collection, Mapping
from typing import Any

from nova_core.errors import NovaError
from nova_core.protocol import prompts
from nova_core.protocol.parsing import BadReply, parse_reply, validated
from nova_core.protocol.replies import Done, ModelReply, Receipt
from nova_core.tools.ask import Ask
from nova_core.tools.base import Tool
from nova_core.tools.patch import Patch
from nova_core.tools.read import Read
from nova_core.tools.run import Run
from nova_core.tools.search import Search

TOOLS = (Read, Search, Run, Ask, Patch)
"""In the order in which the model is told of them."""


def _schemas() -> list[type[ModelReply]]:
    return [*(tool.schema for tool in TOOLS), Receipt, Done]


def parse_request(text: str, message_id: str | None) -> ModelReply:
    return parse_reply(text, message_id, _schemas())


def request_from(fields: Mapping[str, object], states: Collection[str]) -> ModelReply:
    """A request that came as data, and so has no prose round it."""
    for tool in TOOLS:
        if fields.get("status") in set(tool.schema.statuses) & set(states):
            given = {name: value for name, value in fields.items() if value is not None}
            return validated(tool.schema, tool.schema.completed(given, ""))
    raise BadReply(f'"status" must be one of {", ".join(states)}')


def statuses(wanted: Collection[str] | None = None) -> list[str]:
    """Every status that a reply may have, or only the `wanted` ones."""
    known = [status for schema in _schemas() for status in schema.statuses]
    names = set(known if wanted is None else [wanted] if isinstance(wanted, str) else wanted)
    if unknown := ", ".join(sorted(map(repr, names.difference(known)))):
        raise NovaError(f"There is no state {unknown}. Choose from: {', '.join(known)}.")
    return [status for status in known if status in names]


class Toolbox:
    def __init__(self, *tools: Tool[Any]) -> None:
        self.tools = list(tools)

    def described(self, states: Collection[str]) -> list[str]:
        return [tool.prompt() for tool in self.tools if tool.status in states]

    def protocol(self, states: Collection[str]) -> str:
        return prompts.opening(self.described(states), done="DONE" in states)

    def handlers(self, request: ModelReply, states: Collection[str]) -> list[Tool[Any]]:
        """A schema that extends another's carries that request too, which is handled first."""
        allowed = {tool.schema: tool for tool in self.tools if tool.status in states}
        return [allowed[schema] for schema in type(request).__mro__[::-1] if schema in allowed]
