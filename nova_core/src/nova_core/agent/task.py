"""One task as this process holds it."""

from dataclasses import dataclass, field

from nova_core.agent.sessions import Session
from nova_core.chat.items import AnyItem
from nova_core.tools.base import Job


@dataclass(kw_only=True)
class Task(Job):
    session: Session
    answer: str | None = None
    """What the model said with DONE, placeholders and all. The saved copy is redacted."""
    unheard: list[AnyItem] = field(default_factory=list)
    """The latest instruction and its attachments, until the model has replied."""
