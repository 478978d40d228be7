"""One task as this process holds it."""

from dataclasses import dataclass, field

from nova_core.agent.sessions import Session
from nova_core.chat.items import AnyItem
from nova_core.chat.outbox import Outbox
from nova_core.chat.progress import Progress
from nova_core.chat.sender import Sender
from nova_core.contracts.finding import Excerpt


@dataclass
class Task:
    session: Session
    sender: Sender
    progress: Progress = field(default_factory=Progress)
    wording: str = ""
    """The person's task, until its likely code has been chosen. A plugin's task gets none."""
    likely: list[Excerpt] = field(default_factory=list)
    """The likely code that may go, until the first message has."""
    faults_sent_back: bool = False
    """Unasked, that is done once for each instruction: the check may be wrong."""
    answer: str | None = None
    """What the model said with DONE, placeholders and all. The saved copy is redacted."""
    unheard: list[AnyItem] = field(default_factory=list)
    """The latest instruction and its attachments, until the model has replied."""

    @property
    def outbox(self) -> Outbox:
        return self.sender.outbox
