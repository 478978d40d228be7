"""What every tool is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from nova_core.chat.items import AnyItem
from nova_core.chat.thread import Thread
from nova_core.history.operations import OperationRecord
from nova_core.outbound.gate import Gate
from nova_core.project.files import ProjectFiles
from nova_core.project.resources import Resources
from nova_core.protocol.replies import ModelReply
from nova_core.state.stored import Stored

Request = TypeVar("Request", bound=ModelReply)


class Limits(Stored):
    """How a plugin has narrowed the tools."""

    commands: list[str] | None = None
    """Patterns that a command must match."""
    only_read_files: bool = False
    objections: dict[str, str] = {}
    """Each patch starts with these."""
    resources: str | None = None
    """A folder of the plugin's own, lent to the model to read."""
    only_resources: bool = False
    """NEED_FILES reaches that folder, and not the project."""

    def resources_in(self, project: ProjectFiles) -> Resources | None:
        if not self.resources:
            return None
        return Resources(project, self.resources, hides_project=self.only_resources)


@dataclass(frozen=True)
class Turn:
    """The circumstances of one request."""

    thread: Thread
    gate: Gate
    limits: Limits
    task_id: str
    task_title: str
    steered: bool = False
    """An instruction from the person waits for the next message."""
    interrupted: bool = False
    """Nova was stopped after `before_acting`, while it handled this very request."""
    alone: bool = False
    """Earlier requests may have come from other chats, so a patch must be whole and current."""
    before_acting: Callable[[], None] = lambda: None
    """To call before anything that must not be done twice."""


@dataclass(frozen=True)
class Result:
    outcome: Literal["looked up", "asked", "ran", "prepared", "refused", "finished"]
    items: Sequence[AnyItem] = ()
    """What the model is to be told."""
    operation: OperationRecord | None = None


class Tool(ABC, Generic[Request]):
    schema: type[Request]

    @property
    def status(self) -> str:
        return self.schema.statuses[0]

    @abstractmethod
    def prompt(self) -> str:
        """How the first message describes it."""

    @abstractmethod
    def handle(self, request: Request, turn: Turn) -> Result: ...
