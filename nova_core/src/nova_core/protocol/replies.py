"""The replies that a model may give."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

VERSION = "nova-agent/1"
State = Literal[
    "NEED_FILES",
    "SEARCH",
    "FILE_RECEIVED",
    "TRANSFER_STOP",
    "NEED_INFO",
    "RUN_COMMAND",
    "PATCH_READY",
    "DONE",
]


def _as_list(value: Any) -> list[Any]:
    items = value if isinstance(value, list) else [value]
    return [
        item.get("path", item.get("command", item)) if isinstance(item, dict) else item
        for item in items
    ]


def _as_text(value: Any) -> Any:
    lines = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return "\n".join(value) if lines else value


def _suggestions(value: Any) -> list[str]:
    """They are never run, so a malformed one is not worth a message."""
    return [item for item in _as_list(value) if isinstance(item, str)]


def _as_command(value: Any) -> Any:
    """A list of arguments has one reading in every shell only if none needs quotes."""
    plain = isinstance(value, list) and all(re.fullmatch(r"[\w./:=+-]+", str(v)) for v in value)
    return " ".join(map(str, value)) if plain else value


Names = Annotated[list[str], BeforeValidator(_as_list)]
Text = Annotated[str, BeforeValidator(_as_text)]
Required = Annotated[Text, Field(pattern=r"\S")]


class ModelReply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)

    status: State
    reason: Text = ""


class Lookup(ModelReply):
    """NEED_FILES and SEARCH, which may carry each other's fields."""

    files: Names = []
    patterns: Names = []
    paths: Names = []

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not self.files and not self.patterns:
            field = "files" if self.status == "NEED_FILES" else "patterns"
            raise ValueError(f'"{field}" must list at least one entry')
        return self


class Receipt(ModelReply):
    """FILE_RECEIVED and TRANSFER_STOP."""

    received_file: Text = ""


class Question(ModelReply):
    question: Required


class RunCommand(ModelReply):
    command: Annotated[str, BeforeValidator(_as_command), Field(pattern=r"\S")]
    command_reason: Text = ""


class PatchReady(ModelReply):
    summary: Text = ""
    patch: Required
    tests: Annotated[list[str], BeforeValidator(_suggestions)] = []


class Done(ModelReply):
    summary: Text = ""


BY_STATUS: dict[str, type[ModelReply]] = {
    "NEED_FILES": Lookup,
    "SEARCH": Lookup,
    "FILE_RECEIVED": Receipt,
    "TRANSFER_STOP": Receipt,
    "NEED_INFO": Question,
    "RUN_COMMAND": RunCommand,
    "PATCH_READY": PatchReady,
    "DONE": Done,
}
