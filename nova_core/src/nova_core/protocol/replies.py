"""What every reply has, and the two that no tool handles. Each tool adds a schema of its own."""

from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

VERSION = "nova-agent/1"
Fields = dict[str, Any]


def as_list(value: Any) -> list[Any]:
    items = value if isinstance(value, list) else [value]
    return [
        item.get("path", item.get("command", item)) if isinstance(item, dict) else item
        for item in items
    ]


def _as_text(value: Any) -> Any:
    lines = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return "\n".join(value) if lines else value


Names = Annotated[list[str], BeforeValidator(as_list)]
Text = Annotated[str, BeforeValidator(_as_text)]
Flag = Annotated[bool, BeforeValidator(lambda value: str(value).lower() == "true")]
Required = Annotated[Text, Field(pattern=r"\S")]


def first_given(fields: Fields, *names: str) -> Any:
    return next((fields[name] for name in names if fields.get(name)), "")


class ModelReply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)

    statuses: ClassVar[tuple[str, ...]]
    ends_transfers: ClassVar[bool] = False
    """It shows that the model needs nothing more of what is queued for it."""

    status: str
    reason: Text = ""

    @classmethod
    def claims(cls, fields: Fields | None, prose: str) -> bool:
        """Whether a reply is of this kind despite its status, or without any object."""
        return False

    @classmethod
    def completed(cls, fields: Fields, prose: str) -> Fields:
        """The fields, with what the model put outside the object or under a name of its own."""
        return fields

    def identity(self) -> object:
        """Equal for two replies that ask the same. None where a repeat is harmless."""
        return None


class Receipt(ModelReply):
    statuses = ("FILE_RECEIVED", "TRANSFER_STOP")

    received_file: Text = ""


class Done(ModelReply):
    statuses = ("DONE",)
    ends_transfers = True

    summary: Text = ""

    @classmethod
    def completed(cls, fields: Fields, prose: str) -> Fields:
        said = [fields.get(name) for name in ("summary", "answer", "explanation", "message")]
        summary = "\n\n".join(each for each in said if each and isinstance(each, str))
        summary, prose = summary or fields.get("summary", ""), prose.strip()
        # Prose that is short and holds no code is only a courtesy.
        if isinstance(summary, str) and (len(prose) > len(summary) or "```" in prose):
            summary = f"{summary}\n\n{prose}".strip()
        return fields | {"summary": summary}
