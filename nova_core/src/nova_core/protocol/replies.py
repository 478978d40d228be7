"""What every request has, and those that any task takes. Each tool adds a schema of its own."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from nova_core.errors import NovaError

VERSION = "nova-agent/1"
ECHO = "acknowledgedMessageId"
Fields = dict[str, Any]


class BadReply(NovaError):
    """The model erred. The message says how, in words meant for the model."""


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
Flag = Annotated[bool, BeforeValidator(lambda value: value or False)]
Required = Annotated[Text, Field(pattern=r"\S")]


class Request(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)

    statuses: ClassVar[tuple[str, ...]]
    asked_by: ClassVar[tuple[str, ...]] = ()
    """The keys that make this request, in an object of any status."""
    synonyms: ClassVar[Mapping[str, str]] = {}
    """Names that models give to its fields."""
    only_looks: ClassVar[bool] = False
    acts: ClassVar[bool] = False
    """It writes or runs something, so `completed` must account for every unknown key."""
    ends_task: ClassVar[bool] = False
    """So the model needs nothing more of what is queued for it."""

    status: str
    reason: Text = ""

    @classmethod
    def own_keys(cls) -> set[str]:
        return {each.alias or name for name, each in cls.model_fields.items()} | {*cls.asked_by}

    @classmethod
    def is_in(cls, fields: Fields) -> bool:
        """Whether an object makes this request, whatever its status."""
        return any(fields.get(key) for key in cls.asked_by)

    @classmethod
    def is_bare_in(cls, prose: str) -> bool:
        """Whether a reply makes this request without any object."""
        return False

    @classmethod
    def beside(cls, prose: str) -> str:
        """For one that ends the task: what of a reply's prose is not its own, such as a diff is."""
        return ""

    @classmethod
    def described_by(cls, fields: Fields, prose: str) -> Collection[str]:
        """The keys that are about this request, although elsewhere they make another."""
        return ()

    @classmethod
    def each_in(cls, fields: Fields) -> list[Fields]:
        """For an object that lists several requests of this kind."""
        return [fields]

    @classmethod
    def completed(cls, fields: Fields, prose: str) -> Fields:
        """The fields, with what the model put outside the object."""
        return fields

    @property
    def name(self) -> str:
        """For a sentence that says what became of it."""
        return self.status

    def identity(self) -> object:
        """Equal for two requests that ask the same. None where a repeat is harmless."""
        return None


class Unusable(Request):
    """A part of a reply that is not acted on, for this `reason`. Its status may be empty."""

    statuses = ()

    quoted: bool = False


class Receipt(Request):
    statuses = ("FILE_RECEIVED", "TRANSFER_STOP")

    received_file: Text = ""


class Done(Request):
    statuses = ("DONE",)
    ends_task = True

    summary: Text = ""

    @classmethod
    def completed(cls, fields: Fields, prose: str) -> Fields:
        if fields.get("lastCommand"):
            raise BadReply('"lastCommand" goes only with a patch; use RUN_COMMAND with "last"')
        said = [fields.get(name) for name in ("summary", "answer", "explanation", "message")]
        summary = "\n\n".join(each for each in said if each and isinstance(each, str))
        summary, prose = summary or fields.get("summary", ""), prose.strip()
        # Prose that is short and holds no code is only a courtesy.
        if isinstance(summary, str) and (len(prose) > len(summary) or "```" in prose):
            summary = f"{summary}\n\n{prose}".strip()
        return fields | {"summary": summary}
