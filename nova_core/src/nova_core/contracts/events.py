"""What the core reports to a front end. `terminal/events.py` has the words for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nova_core.contracts.notice import Notice


class Event(Notice):
    """Each subclass is a dataclass."""


class Trouble(Event):
    """An error that Nova carries on from. With `once`, a repeat is not worth showing."""

    message: str
    once: bool = True


class Activity(Event):
    verb: Literal["search", "write", "run"]
    subject: str


class AboutToUse(Event):
    """These files are to be sent or written, as the disk has them. It has no words.

    An editor can have them saved before it returns, or raise `NovaError` to prevent it.
    """

    paths: Sequence[str]
    writing: bool


class FileRead(Event):
    """These ranges of lines have reached the model. With `whole`, they are the whole file."""

    path: str
    ranges: Sequence[tuple[int, int]]
    whole: bool


class LikelyCodeChosen(Event):
    """Each file's ranges of lines, or none for a whole file. Nothing has been sent yet."""

    files: Mapping[str, Sequence[tuple[int, int]]]
    characters: int


class NotSent(Event):
    """A file that was asked for stays here, for the reason that the model is given too."""

    reason: str


class LeftOut(Event):
    """Files for which a message has no room."""

    kind: Literal["instructions", "request", "mentioned"]
    paths: Sequence[str]


class ApprovalForbidden(Event):
    kind: str


class TestsRunUnreviewed(Event):
    """Patches are approved in advance, and the tests will run their code."""


class SecretsFound(Event):
    """`hits` are lines and kinds, in the file `path` or else in a text of this `kind`."""

    kind: str
    path: str | None
    hits: Sequence[tuple[int, str]]
    rejected_before: bool


class SecretsHandled(Event):
    """What the gate did with the secrets just found, without an answer from the person."""

    how: Literal["approve", "mask", "rejected", "still rejected"]


class OutputMasked(Event):
    kind: str


class PrivateLinesMasked(Event):
    """A program has printed lines of a private file."""


class ReplyStreamed(Event):
    """The next piece of a reply, as the model writes it, protocol and patch included.

    It is only to be watched, since the reply may yet be cut. It comes during `waiting`, on the
    provider's thread.
    """

    message_id: str
    text: str


class RouteChosen(Event):
    """Tasks now go to `provider`. `proposals` describes each route for that chat, best first."""

    provider: str
    proposals: Sequence[str]


class Waiting(Event):
    """A message is on its way. With `resumed`, it went out before an interruption.

    It holds texts of these `kinds`, as the ledger names them, and parts of these `files`.
    """

    provider: str
    number: int
    left: int | None
    resumed: bool
    by_hand: bool
    characters: int
    kinds: Sequence[str]
    files: Sequence[str]


class ChatReplaced(Event):
    cause: str


class MessagesShrunk(Event):
    cause: str
    limit: int


class ReplyUnusable(Event):
    problem: str
    prose: str = ""


class ModelAsked(Event):
    question: str


class ModelAnswered(Event):
    answer: str


class ModelRemarked(Event):
    """What the model wrote beside its requests."""

    prose: str


class ChatLong(Event):
    """A model may forget the start of a chat of this many characters."""

    characters: int


class Noted(Event):
    """What a person's command has done, at no message."""

    what: Literal["planning", "plan ended", "remembered", "compacted", "prose kept", "no reply"]


class TaskEnded(Event):
    messages: int


class CommandProposed(Event):
    """It would run in `folder`, which is empty for the project's own."""

    command: str
    reason: str
    project_programs: Sequence[str]
    folder: str = ""
    background: bool = False
    sandbox: Literal["off", "inside", "outside"] = "off"
    wrapper: str = ""


class CommandSkipped(Event):
    command: str
    why: Literal[
        "not allowed", "placeholder", "declined", "unattended", "follows skipped", "no sandbox"
    ]


class CommandOutput(Event):
    """The lines that have `ended` since the last such event, and the one that is still growing."""

    ended: str
    growing: str


class CommandEnded(Event):
    """`status` is None if it was stopped after `seconds`."""

    status: int | None
    seconds: float


class PatchShown(Event):
    id: str
    status: str
    summary: str
    diff: str
    report: Path | None
    repairs: Sequence[str]
    suggested_tests: Sequence[str]
    warnings: Sequence[str]
    prose: str
    carried: Sequence[str]
    last_command: str


class PatchUpdate(Event):
    id: str
    state: Literal[
        "needs person",
        "to mend",
        "predates instruction",
        "kept",
        "planned",
        "still waits",
        "replaced",
        "rejected",
        "applied",
        "not undone",
        "gone",
    ]


class PatchSentBack(Event):
    reasons: Sequence[str]
    kept: Sequence[str]


class PatchOutdated(Event):
    paths: Sequence[str]
    refitted: bool


class UndoProposed(Event):
    """`files` are paths, each with whether it is restored rather than removed."""

    id: str
    summary: str
    files: Sequence[tuple[str, bool]]


class TestsEnded(Event):
    status: str


class TestFailureShown(Event):
    details: str


class FailedBefore(Event):
    """These tests fail in the same way without the patch, so the model doesn't hear of them."""

    tests: Sequence[str]
    others_too: bool


class TestsSkipped(Event):
    """The patch changes only prose."""


class WholeOutput(Event):
    text: str


class InBackground(Event):
    number: int
    command: str
    state: str


class IgnoreFilesChanged(Event):
    """Nova has made, or added a line to, these files in the project."""

    paths: Sequence[str]


class TrustNeeded(Event):
    settings: Sequence[str]


class TrustDeclined(Event):
    of_plugins: bool


HowChanged = Literal["added", "deleted", "modified", "mode changed"]


@dataclass(frozen=True)
class ChangedFiles:
    """`files` names them all. The diff can't show every kind of change, nor a very great one."""

    files: Mapping[str, HowChanged]
    diff: str
    visible: Sequence[str]
    """The files whose names a model may hear."""


@dataclass(frozen=True)
class StepNamed:
    id: str
    kind: str
    summary: str
    interrupted: bool


class StepEvent(Event):
    """Their words are in `terminal/steps.py`. `uncovered` changed, but can't be taken back."""


class StepRecorded(StepEvent):
    """A command has ended. If nothing that is covered changed, no step was stored."""

    id: str
    changed: ChangedFiles
    uncovered: Sequence[str]


class StepShown(StepEvent):
    id: str
    summary: str
    changed: ChangedFiles
    uncovered: Sequence[str]


class ChangesSummed(StepEvent):
    """All that a task or the day has changed, but for the `pruned` steps."""

    span: Literal["task", "today"]
    changed: ChangedFiles
    uncovered: Sequence[str]
    pruned: int


class CommitDrafted(StepEvent):
    """`command` would commit `paths`, of which the `mixed` ones hold the person's edits too."""

    message: str
    command: str
    paths: Sequence[str]
    mixed: Sequence[str]
    left_out: Sequence[str]


class StepRecovered(StepEvent):
    id: str
    summary: str
    files: int


class StepsPruned(StepEvent):
    bytes_freed: int


class TakeBackProposed(StepEvent):
    """The preview of a rewind or a redo. `changes/way_back.py` explains the lists of files."""

    steps: Sequence[StepNamed]
    changed: ChangedFiles
    merged: Sequence[str]
    overlapping: Sequence[str]
    only_copies: Sequence[str]
    set_aside: bool
    blocked: Sequence[str]
    uncovered: Sequence[str]


class TakenBack(StepEvent):
    """`copies` is the folder of the files that were set aside."""

    redo: bool
    steps: int
    left: Sequence[str]
    copies: str | None
    lacking: Mapping[str, Sequence[str]]
    """For a file whose content is back, what else of it is not."""


class PatchUndone(StepEvent):
    """`copies` and `lacking` are as in `TakenBack`."""

    id: str
    copies: str | None
    lacking: Mapping[str, Sequence[str]]


class CopiedOut(StepEvent):
    """Each of these folders has the files as they were before one step."""

    folders: Sequence[str]


class FilesWritten(StepEvent):
    """The progress of a very large step."""

    done: int
    total: int


class WaitingForNova(StepEvent):
    """Another Nova is changing the project's files."""


class WillNotCover(StepEvent):
    """A rewind could not bring these back, should the coming command harm them."""

    paths: Sequence[str]


class OldStepsPruned(StepEvent):
    """The store was full. The newest of the steps that can no longer be taken back is named."""

    steps: int
    id: str
    summary: str


class NotTakenBack(StepEvent):
    """The person said no."""


class Formatted(StepEvent):
    paths: Sequence[str]


class FormatterFailed(StepEvent):
    command: str
    why: str


class FormattingPutBack(StepEvent):
    """These files are as the patch wrote them again, and what they held is in `copies`."""

    paths: Sequence[str]
    copies: str | None
