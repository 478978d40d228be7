"""The state of one exchange of messages, which may move from chat to chat."""

from typing import Literal

from pydantic import Field

from nova_core.changes.known import Known
from nova_core.chat.items import AnyItem, FileLines
from nova_core.project.loans import Loan
from nova_core.state.stored import Id, Stored

_END_OF_FILE = 10**9


class ChatState(Stored):
    """What one chat has been told, and is still to be told."""

    started: bool = False
    told_of_masks: bool = False
    limit: int = 60_000
    """The size that the last message was packed to."""
    characters: int = 0
    """Of all its messages and replies."""
    warned_at: int = 0
    """How many characters it held when the person was last told that it is long."""
    told_to_plan: bool = False
    notes_told: int = Field(default=0, exclude=True)
    """How many of the notes that this process has added it has had."""
    told_outdated: dict[str, str] = {}
    """For each file, the version that the model has been told is no longer the one on disk."""
    outbox: list[AnyItem] = []
    known: dict[str, Known] = {}
    first_read: dict[str, Known] = Field(default={}, exclude=True)
    """The version of each file that was sent first, to which an undo may put it back."""
    could_see: str = ""
    """Where each request repeats the chat: names the list of the files that were ever visible."""
    quoted: list[str] = []
    """There too: the files that have been sent, whole or in part."""


class InFlight(Stored):
    message_id: str
    once_delivered: ChatState


Handled = Literal[
    "looked up", "nothing new", "answered", "prepared", "applied", "refused", "finished"
]
"""How a request ended. A patch is `prepared` and then `applied`, or else `refused`."""


class Cursor(Stored):
    """How far the requests of the latest reply have been dealt with."""

    done: int = 0
    latest: Handled | None = None
    waiting: list[str] = []
    """The names of the requests that are left."""
    owes_answer: bool = False
    """The model must hear of something before the task may end."""
    command_running: bool = False
    """Still set on resuming, it says that the next command was cut short."""
    command_missed: bool = False
    """A command did not run, and later ones may rely on it."""


class Thread(Stored):
    title: str = ""
    provider: str
    model: str | None = None
    messages: int = 0
    story: list[AnyItem] = []
    """What a new chat must be told to take over."""
    chat: ChatState = Field(default_factory=ChatState)
    saved: dict[str, str] = {}
    """What the provider needs to return to the chat."""
    needs_new_chat: bool = False
    message_limit: int | None = None
    """Set once the provider has refused a message for its size."""
    in_flight: InFlight | None = None
    cursor: Cursor = Field(default_factory=Cursor)
    operations: dict[Id, str] = {}
    """Its patches in order, each with the status that the model last heard of."""
    lent: dict[str, Loan] = {}
    """What the person has lent, by the name in its label."""
    discussed: Id | None = None
    """A pending patch that the person has said something about. The next patch replaces it."""
    unmended: Id | None = None
    """The patch whose faults went back to the model, until another follows it."""
    repair_rounds: int = 0

    def lines_covered(self, path: str, version: str) -> list[tuple[int, int]]:
        """The lines of a file that the model has, or that are on their way to it."""
        known, seen = self.chat.known.get(path), []
        if known and known.sha256 == version and not self.needs_new_chat:
            seen = [(1, _END_OF_FILE)] if known.whole else known.ranges
        queued = (item for item in self.chat.outbox if isinstance(item, FileLines))
        current = (each for each in queued if each.path == path and each.as_asked is None)
        return seen + [(each.first, each.last or _END_OF_FILE) for each in current]
