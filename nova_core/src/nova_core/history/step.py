"""The one record of the history: what a patch, a program or a way back does to the files."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import Field

from nova_core.contracts.running import TestResult
from nova_core.state.stored import Id, Stored
from nova_core.system.records import new_id, now, sha256

Kind = Literal["patch", "command", "format", "undo", "rewind", "redo"]
Status = Literal["PREPARED", "APPLIED", "REJECTED", "FAILED", "UNDONE"]
Side = Literal["before", "after"]
SIDES: tuple[Side, Side] = ("before", "after")
EMPTY = sha256(b"")
NOT_KEPT = "not kept"
"""In place of the hash of what a program wrote, if that did not fit the store."""
USUAL_MODE = -1
"""For a folder that gets whatever mode the system gives to a new one."""


class Version(NamedTuple):
    """One state of a file. The content of a symbolic link is its target."""

    sha256: str
    mode: int | None = None
    link: bool = False
    attributes: str | None = None
    """As `system/attributes.py` gives them."""
    inode: int | None = None
    """Only for a file that has other names, which are hard links."""


class FolderModes(NamedTuple):
    """None says that there is no such folder."""

    before: int | None
    after: int | None

    def on(self, side: Side) -> int | None:
        return self.before if side == "before" else self.after


class StepFile(Stored):
    """None says that there is no such file."""

    path: str
    before: Version | None
    after: Version | None
    renamed_from: str | None = None
    executable: bool | None = None
    """None unless a patch states a mode."""
    hidden: bool = False
    """No model could see it, so its content is shown nowhere."""
    origin: Literal["project", "program", "outside"] = "project"
    """Whence a program's new content came: a covered file, its own writing, or an older file."""

    def on(self, side: Side) -> Version | None:
        return self.before if side == "before" else self.after

    def sha256(self, side: Side) -> str | None:
        return version.sha256 if (version := self.on(side)) else None


class Remarks(Stored):
    """What came with a patch besides its changes. It may quote code, so it lies in the store."""

    prose: str = ""
    """All that the reply said outside the patch, without its secrets."""
    last_command: str = ""
    """What the model wants run once the patch is applied, with any secret masked."""
    carried: list[str] = []
    """The files that come from an earlier reply, which was refused for other files."""


class TestRecord(Stored):
    command: str
    status: Literal["passed", "failed", "no_tests", "timeout", "error"]
    details: str = ""
    failed_before: bool = False

    def as_result(self) -> TestResult:
        return TestResult(self.command, self.status, self.details, (), self.failed_before)


class Step(Stored):
    newest_format = 2

    id: Id = Field(default_factory=new_id)
    kind: Kind
    status: Status = "PREPARED"
    summary: str
    created_at: datetime = Field(default_factory=now)
    applied_at: datetime | None = None
    order: int = 0
    """Its place among the steps that have happened, from 1. A clock can be set back."""
    files: list[StepFile] = []
    folders: dict[str, FolderModes] = {}
    takes_back: list[Id] = []
    part_of: Id | None = None
    """The patch whose files a formatter worked on."""

    # What the timeline notes.
    listing: str | None = None
    """Where the store has its files and folders, if it was read without them."""
    file_count: int = 0
    pruned: bool = False

    # Of a program.
    uncovered: list[str] = []
    """What it changed that can't be taken back."""
    sources: dict[str, int] = {}
    """The sizes of the uncovered files that it may have taken content from."""
    interrupted: bool = False
    """Nova was killed meanwhile, so it also holds whatever else changed until Nova next ran."""

    # Of a patch.
    session: Id | None = None
    provider: str | None = None
    reverses: Id | None = None
    """The patch that this one takes back, by `nova undo --merge`."""
    diff_hash: str = ""
    remarks_hash: str | None = None
    repairs: list[str] = []
    warnings: list[str] = []
    needs_person: bool = False
    """No standing approval covers it."""
    suggested_tests: list[str] = []
    verdicts: dict[str, str | None] = {}
    """For each check that has spoken: its objection, or None once it is satisfied."""
    commit: str | None = None
    tests: list[TestRecord] = []
    error: str | None = None

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    @property
    def contents(self) -> set[str]:
        """The hashes of all that it needs from the store."""
        versions = {file.sha256(side) for file in self.files for side in SIDES} - {NOT_KEPT}
        return set(filter(None, (*versions, self.listing, self.diff_hash, self.remarks_hash)))

    @property
    def belongs_to_patch(self) -> bool:
        """Then it is never pruned."""
        return self.kind in ("patch", "format")

    @property
    def pending(self) -> bool:
        """A failed write changed nothing, so it can be tried again."""
        return self.status in ("PREPARED", "FAILED")

    @property
    def presumed_undone(self) -> bool:
        """Nova never took it back: its changes left the files some other way."""
        return self.status == "UNDONE" and self.error is not None

    def set_files(self, versions: Mapping[str, tuple[Version | None, Version | None]]) -> None:
        """Each path's state before and after. Content that only moves counts as renamed."""
        gone = {old.sha256: path for path, (old, new) in versions.items() if old and not new}
        gone.pop(EMPTY, None)  # empty files are all alike
        self.files = [
            StepFile(
                path=path,
                before=old,
                after=new,
                renamed_from=gone.pop(new.sha256, None) if new and not old else None,
            )
            for path, (old, new) in sorted(versions.items())
        ]

    def settle_patch_versions(self, found: Mapping[str, Version | None]) -> None:
        """A patch states contents. All else comes from the files that its apply has `found`."""
        for file in self.files:
            if file.before:  # with the patch's own hash, so that a last edit still stops the write
                file.before = (found[file.path] or file.before)._replace(sha256=file.before.sha256)
            if file.after is None:
                continue
            source = found.get(file.renamed_from or "") or file.before or Version("")
            is_same_file = source is file.before or source.sha256 == file.after.sha256
            file.after = source._replace(
                sha256=file.after.sha256,
                mode=file.after.mode or _with_bit(source.mode, file.executable),
                inode=source.inode if is_same_file else None,
            )


def _with_bit(mode: int | None, executable: bool | None) -> int | None:
    if executable is None or (mode is None and not executable):
        return mode
    plain = (0o644 if mode is None else mode) & ~0o111
    return plain | (plain & 0o444) >> 2 if executable else plain


def matching(steps: Iterable[Step], wanted: str) -> list[Step]:
    """The steps whose id is `wanted`, or else starts or ends with it."""
    close = [step for step in steps if step.id.startswith(wanted) or step.id.endswith(wanted)]
    return [step for step in close if step.id == wanted] or close
