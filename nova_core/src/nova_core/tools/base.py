"""What every tool is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from nova_core.chat.items import AnyItem, Note
from nova_core.chat.outbox import Outbox
from nova_core.chat.progress import Progress
from nova_core.chat.sender import Sender
from nova_core.chat.thread import Handled, Thread
from nova_core.contracts import events
from nova_core.contracts.finding import Excerpt
from nova_core.history.step import Step
from nova_core.outbound.gate import Gate
from nova_core.project.files import ProjectFiles
from nova_core.project.resources import Resources
from nova_core.protocol.replies import Done, Receipt, Request
from nova_core.state.stored import Stored

Kind = TypeVar("Kind", bound=Request)


class Rules(Stored):
    """How one job is narrowed."""

    states: list[str] | None = None
    """The statuses that the model is told of, if not all."""
    apply: bool = True
    standalone: bool = True
    """False inside a plugin's work, which shows the answer itself."""
    commands: list[str] | None = None
    """Patterns that a command must match."""
    only_read_files: bool = False
    objections: dict[str, str] = {}
    """Each patch starts with these."""
    resources: str | None = None
    """A folder of the plugin's own, lent to the model to read."""
    only_resources: bool = False
    """NEED_FILES reaches that folder, and not the project."""
    planning: bool = False
    """Until the person says go, no command runs and no patch is offered."""

    def offers(self, status: str) -> bool:
        return self.states is None or status in self.states

    def allows(self, status: str) -> bool:
        if self.planning and status == "RUN_COMMAND":
            return False
        return self.offers(status) or status in (*Receipt.statuses, *Done.statuses)

    def resources_in(self, project: ProjectFiles) -> Resources | None:
        if not self.resources:
            return None
        return Resources(project, self.resources, hides_project=self.only_resources)


@dataclass(kw_only=True)
class Job:
    """Work in which a model makes requests: a task, a plugin's question, or a served call."""

    sender: Sender
    rules: Rules
    save: Callable[[], None] = lambda: None
    """Stores the thread, if a later process can go on with it."""
    is_steered: Callable[[], bool] = lambda: False
    """Whether an instruction from the person waits for the next message."""
    served: bool = False
    """Earlier calls may have come from other chats, so a patch must be whole and current."""
    progress: Progress = field(default_factory=Progress)
    faults_sent_back: bool = False
    """Unasked, that is done once for each instruction: the check may be wrong."""
    shown: str = ""
    """The id of the patch that the person has just read, and is asking about."""
    private_warnings: set[str] = field(default_factory=set)
    """Those of its patches' warnings that no model may hear. A stored patch has only the words."""
    wording: str = ""
    """The person's latest words, until their likely code is chosen. A plugin's task has none."""
    likely: list[Excerpt] = field(default_factory=list)
    """The likely code that may go, until its message has."""
    declined_likely: bool = False
    """The person said no to likely code, so a follow-up doesn't ask again."""

    @property
    def id(self) -> str:
        return self.sender.label

    @property
    def thread(self) -> Thread:
        return self.sender.thread

    @property
    def gate(self) -> Gate:
        return self.sender.gate

    @property
    def outbox(self) -> Outbox:
        return self.sender.outbox

    def drop_waiting_requests(self) -> None:
        """Those that were to follow a patch."""
        cursor = self.thread.cursor
        if names := ", ".join(cursor.waiting):
            text = f"Not done, as it was to follow once the patch was applied: {names}"
            self.sender.ui.report(events.Trouble(text, once=False))
            self.outbox.add(Note(text=text))
        cursor.waiting = []


@dataclass(frozen=True)
class Result:
    how: Handled
    items: Sequence[AnyItem] = ()
    """What the model is to be told."""
    operation: Step | None = None


class Tool(ABC, Generic[Kind]):
    schema: type[Kind]

    @abstractmethod
    def prompt(self) -> str:
        """How the first message describes it, if it does."""

    def short_prompt(self) -> str:
        """The same for a small message, with no JSON where a plain line will do."""
        return self.prompt()

    @abstractmethod
    def handle(self, request: Kind, job: Job) -> Result: ...
