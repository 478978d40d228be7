"""The things that a model can be told. To add a kind, add a class here and list it in `AnyItem`.

An item is saved with its session, so it holds neither source text nor secrets. Its content is
fetched, and passes the gate, each time that a message is packed.
"""

import os
from abc import abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from nova_core.changes.known import Versions
from nova_core.chat.diffs import masked_diff
from nova_core.config.settings import LayeredSettings
from nova_core.errors import NovaError
from nova_core.history.timeline import Timeline
from nova_core.masking.secrets import Secrets, without_placeholders
from nova_core.outbound.gate import Cleared, Gate
from nova_core.patching.changes import FileChange
from nova_core.project.encodings import WrongEncoding
from nova_core.project.files import ProjectFiles
from nova_core.project.loans import LentFiles
from nova_core.project.resources import LABEL_END
from nova_core.protocol import prompts
from nova_core.protocol.segments import MAX_BYTES
from nova_core.state.folder import StateFolder
from nova_core.state.stored import Id, Stored
from nova_core.system.files import read_text, write_atomic
from nova_core.system.records import sha256

_KEPT_OUTPUTS = 200


@dataclass
class Storage:
    """Where the items' contents lie."""

    files: ProjectFiles
    timeline: Timeline
    state: StateFolder
    secrets: Secrets
    settings: LayeredSettings
    versions: Versions

    def read(self, path: str, folder: str | None = None, lent: bool = False) -> bytes | None:
        """`folder` holds a file whose `path` has a label. It is a plugin's, unless `lent`."""
        limit = self.settings.config.protocol.max_file_size_bytes
        if folder and lent:
            return LentFiles(self.files, Path(folder), None).read(
                path.partition(LABEL_END)[2], limit
            )
        if folder:
            files = self.files.seen_from(Path(folder)).with_vendored()
            return files.read(path.partition(LABEL_END)[2], limit)
        data = self.files.read(path, limit)
        self.versions.keep(data)
        return data


class Item(Stored):
    is_transfer: ClassVar[bool] = False
    """It is material, which the model may stop, rather than words to heed."""
    is_prose: ClassVar[bool] = False
    """It goes without a fence."""

    key: Id = Field(default_factory=lambda: os.urandom(6).hex())
    title: str = ""
    lasting: bool = True
    """Whether it would make sense in another chat."""
    done: int = 0
    """How many of its pieces have been delivered."""
    cut_from: str = ""
    """Identifies the text and the piece size that `done` counts in."""
    unredacted: str | None = Field(default=None, exclude=True)
    """Its text as this process knows it, which is never saved."""

    @property
    def heading(self) -> str:
        return self.title

    @property
    def span(self) -> tuple[int, int | None]:
        """The first and last line to send."""
        return 1, None

    def put_away(self, storage: Storage) -> None:
        """Make it fit to be saved."""
        self.title = self.title and storage.secrets.redact(self.title)

    @abstractmethod
    def content(self, storage: Storage, gate: Gate) -> Cleared | str:
        """Its text as it passes the gate now, or a sentence on why there is none."""


class _Words(Item):
    text: str = ""
    is_prose = True

    def put_away(self, storage: Storage) -> None:
        super().put_away(storage)
        self.unredacted, self.text = self.text, storage.secrets.redact(self.text)


class Note(_Words):
    """Nova's own words."""

    kind: Literal["note"] = "note"
    lasting: bool = False

    def content(self, storage: Storage, gate: Gate) -> Cleared:
        return gate.words(self.unredacted or self.text)


class Picture(Note):
    """An image that the person has agreed to send to one provider.

    The image is never saved: in a later process, or with another provider, only the note is left.
    """

    lasting: bool = True
    cleared: Cleared = Field(exclude=True)
    provider: str = Field(exclude=True)

    def content(self, storage: Storage, gate: Gate) -> Cleared:
        return self.cleared if gate.provider == self.provider else super().content(storage, gate)


class Said(_Words):
    """The words of a person or a plugin. `source` names them in the ledger: task, answer, ..."""

    kind: Literal["said"] = "said"
    source: str = Field(validation_alias="path", serialization_alias="path")

    @classmethod
    def unless_withheld(cls, gate: Gate, source: str, title: str, text: str) -> Self | None:
        return cls(source=source, title=title, text=text) if gate.writing(source, text) else None

    def content(self, storage: Storage, gate: Gate) -> Cleared | str:
        withheld = f"{self.title}: the user withheld this."
        return gate.writing(self.source, self.unredacted or self.text) or withheld


class FileLines(Item):
    """A file, from line `first` to `last`, or to its end."""

    kind: Literal["file"] = "file"
    path: str
    first: int = 1
    last: int | None = None
    folder: str | None = None
    """The folder that holds it, if it is not the project's."""
    lent: bool = False
    """That folder is the person's loan, rather than a plugin's."""
    guessed: bool = Field(default=False, exclude=True)
    """Nobody asked for it: it is likely code, cut to fit one message."""
    remark: str = Field(default="", exclude=True)
    """For its heading: where in the file it begins."""
    as_asked: bytes | None = Field(default=None, exclude=True)
    """Its bytes from before a command that the model asked for along with it."""
    is_transfer = True

    @property
    def heading(self) -> str:
        return f"FILE {self.path}"

    @property
    def span(self) -> tuple[int, int | None]:
        return self.first, self.last

    def content(self, storage: Storage, gate: Gate) -> Cleared | str:
        try:
            data = storage.read(self.path, self.folder, self.lent)
        except NovaError as error:
            return f"Not sent: {error}"
        if (data := data if self.as_asked is None else self.as_asked) is None:
            return f"{self.path} no longer exists."
        try:
            clear = gate.file_to_quote if self.guessed else gate.file
            return clear(self.path, data) or prompts.withheld(self.path)
        except WrongEncoding as error:
            return f"Not sent: {error}"


class FileEdits(Item):
    """How a file differs from the version `since`, which the model has read."""

    kind: Literal["edits"] = "edits"
    lasting: bool = False
    path: str
    since: str
    now: str | None = Field(default=None, exclude=True)
    """The hash of the version that the latest `content` led to. None if it gave no diff."""

    @property
    def heading(self) -> str:
        return f"{self.path} has changed since you read it. Patch it as it is after this diff"

    def content(self, storage: Storage, gate: Gate) -> Cleared | str:
        self.now, before = None, storage.versions.get(self.since)
        data = None
        with suppress(NovaError):
            data = storage.read(self.path)
        if not (data and before and data != before and gate.may_quote(self.path, data)):
            return prompts.read_again([self.path])
        diff = masked_diff(storage.files.forms, gate, [FileChange(self.path, before, data)])
        self.now = sha256(data)
        return gate.output("diff", diff)


class _Generated(Item):
    """It may quote source, so its text is kept in a file of its own in output/."""

    kind: str = ""
    source: str = Field(validation_alias="text", serialization_alias="text")
    file: str = Field(default="", validation_alias="path", serialization_alias="path")

    @classmethod
    def of(cls, title: str, cleared: Cleared, *, lasting: bool = True) -> Self:
        source = cleared.source.kind if cleared.source else "output"
        return cls(title=title, source=source, unredacted=cleared.text, lasting=lasting)

    def put_away(self, storage: Storage) -> None:
        super().put_away(storage)
        self.file = f"{self.kind}-{self.key}.txt"
        if storage.state.path().is_dir():  # a dry run sets no project up
            text = without_placeholders(self.unredacted or "")
            write_atomic(storage.state.path("output", self.file), text, mode=0o600)
            storage.state.prune("output", "output-*.txt", _KEPT_OUTPUTS)

    def content(self, storage: Storage, gate: Gate) -> Cleared | str:
        if self.unredacted is not None:
            return gate.output(self.source, self.unredacted)
        if (stored := storage.state.path("output", self.file)).is_file():
            return gate.output(self.source, read_text(stored))
        return f"{self.title}: no longer available."


class Output(_Generated):
    """What a command, a search, a listing or the lander produced."""

    kind: Literal["output"] = "output"
    is_transfer = True


class Context(_Generated):
    """What a plugin wants the model to know throughout a task."""

    kind: Literal["context"] = "context"
    is_prose = True


class EarlierAnswer(_Generated):
    """What the model said to the person. Only a new chat is told it."""

    kind: Literal["answer"] = "answer"
    title: str = "You answered"
    source: str = Field(
        default="earlier answer", validation_alias="text", serialization_alias="text"
    )

    read: list[str] = []
    """The project's files that it may quote."""

    def put_away(self, storage: Storage) -> None:
        super().put_away(storage)
        storage.state.prune("output", "answer-*.txt", _KEPT_OUTPUTS)

    def content(self, storage: Storage, gate: Gate) -> Cleared | str:
        if any(storage.files.is_private(path) or not gate.may_quote(path) for path in self.read):
            return f"{self.title}: not repeated, since it may quote a withheld file."
        return super().content(storage, gate)

    def text(self, storage: Storage) -> str:
        stored = storage.state.path("output", self.file)
        return self.unredacted or (read_text(stored) if stored.is_file() else "")


class EarlierPatch(Item):
    kind: Literal["patch"] = "patch"
    title: str = "An earlier patch"
    operation: str = Field(validation_alias="path", serialization_alias="path")

    def content(self, storage: Storage, gate: Gate) -> Cleared | str:
        operation = storage.timeline.patch(self.operation)
        diff = storage.timeline.diff(operation)
        if any(storage.files.is_private(x) or not gate.may_quote(x) for x in operation.paths):
            return f"{self.title}: not repeated, since it touches a withheld file."
        if len(diff) > MAX_BYTES:
            return f"{self.title}: too long to repeat."
        quoted = [*storage.files.texts(operation.paths)]
        for file in operation.files:
            with suppress(NovaError):  # an earlier release kept these only for an applied patch
                before = storage.timeline.content(file, "before")
                quoted += storage.files.forms.quotable(file.path, before or b"")
        return gate.output("patch", diff, quoted)


AnyItem = Annotated[
    Note | Said | FileLines | FileEdits | Output | Context | EarlierAnswer | EarlierPatch,
    Field(discriminator="kind"),
]
