"""What the core asks of the person. `terminal/questions.py` has the words for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from nova_core.contracts.notice import Notice

Answer = TypeVar("Answer")
GateChoice = Literal["approve", "mask", "rejected"]
CommandChoice = Literal["once", "until exit", "always", "sandbox", "no"]
RewindChoice = Literal["yes", "set aside", "no"]


class Question(Notice, Generic[Answer]):
    """Each subclass is a dataclass, and names the type of its answer."""


@dataclass(frozen=True)
class Verdict:
    """On a patch. `paths` narrows an approval to some files, and `feedback` goes to the model.

    With `later` and feedback, the patch is offered again after the answer, unless it is replaced.
    """

    action: Literal["apply", "reject", "later", "mend"]
    paths: frozenset[str] | None = None
    feedback: str = ""


@dataclass(frozen=True)
class PatchReading:
    """One way to read a patch. `diff` holds what sets it apart from the others, if anything."""

    words: str
    diff: str


class SendSecrets(Question[GateChoice]):
    provider: str


class SendLargeRequest(Question[bool]):
    messages: int


class SendLargeChange(Question[bool]):
    messages: int


class WasSent(Question[bool]):
    """Whether the person has sent the message that they were carrying when they stopped Nova."""


class SendLikelyCode(Question[Literal["yes", "no", "always", "never"]]):
    """About the code that `LikelyCodeChosen` has shown."""

    provider: str


class SendImage(Question[bool]):
    path: str
    size: int
    provider: str


class SendUnchecked(Question[Literal["yes", "until exit", "no"]]):
    """The search of its output for private lines ran out of time, or it encodes a private file."""

    command: str


class SendDespiteDoubt(Question[bool]):
    """Git can't say which files it hides, so some of them may be visible."""

    cause: str


class Lend(Question[bool]):
    """Whether the model may read this folder or file, which is no visible part of the project."""

    place: str
    provider: str
    asked_by_model: bool


class AnswerModel(Question[str]):
    """The answer to the question that `ModelAsked` has shown."""


class AcceptProse(Question[bool]):
    """Whether the reply that `ModelAnswered` has shown counts, although it has no JSON object."""


class IsReply(Question[bool]):
    """Whether what the person has entered is a chat's reply, rather than words for the model."""


class RunCommand(Question[CommandChoice]):
    choices: Sequence[CommandChoice]


class RunAgain(Question[bool]):
    """The command was interrupted, and may have run in part."""


class ChooseReading(Question[int]):
    """The answer is an index into `readings`. With None the patch is refused, as it is unclear."""

    doubt: str
    readings: Sequence[PatchReading]


class ApplyPatch(Question[Verdict]):
    """`files` maps each file, in the preview's order, to its old path if it is renamed."""

    files: Mapping[str, str | None]
    takes_feedback: bool
    has_faults: bool
    """Then `mend` sends them back to the model."""


class TestInScratch(Question[bool]):
    commands: Sequence[str]


class UseTestCommand(Question[str]):
    """No tests are configured. The project's files may suggest a command.

    The answer is that one, the person's own, or "" for none.
    """

    command: str | None


class RunSuggestedTests(Question[bool]):
    commands: Sequence[str]


class SendOutputs(Question[list[str]]):
    """Of which of these commands the next message takes the output along."""

    commands: Sequence[str]


class AfterFailedTests(Question[Literal["send", "undo", "keep"]]):
    may_send: bool
    output: str = ""
    """All that the tests printed, for the person to look through first."""


class UndoPatch(Question[bool]):
    """About the patch that `UndoProposed` has shown."""


class TakeBack(Question[RewindChoice]):
    """About the rewind or redo that `TakeBackProposed` has shown."""

    redo: bool
    choices: Sequence[RewindChoice]


class PutBack(Question[bool]):
    """Whether to take back what changed in the patched files while a formatter ran and failed."""


class PruneSteps(Question[bool]):
    stored_bytes: int


class CountAsUndone(Question[bool]):
    """The files hold nothing of this applied patch."""

    id: str


class TrustSettings(Question[bool]):
    """About the settings that `TrustNeeded` has shown."""


class WhichChat(Question[str]):
    """The first run's question. The answer is one of `accounts`, which are values of `Account`."""

    accounts: Sequence[str]


class PickProvider(Question[str]):
    names: Sequence[str]


class MoveTask(Question[str]):
    """The answer is the provider to go on with, or None to stop for now."""

    cause: str
    names: Sequence[str]
