"""Storing a plan as an operation, with its warnings. Nothing is written to the project here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from stat import S_IWUSR
from typing import Any

from nova_core.changes.as_text import rewrite_as_text
from nova_core.changes.faults import Faults
from nova_core.changes.known import Versions
from nova_core.changes.planning import PatchTarget, Planner, stray_placeholders, text_of
from nova_core.errors import PatchRefused
from nova_core.history.history import History
from nova_core.history.setup import Setup
from nova_core.history.shown import as_shown, unseen_losses
from nova_core.history.step import Remarks, Step
from nova_core.masking.secrets import PLACEHOLDER, REDACTED, Secrets, is_distinctive
from nova_core.patching.changes import FileChange, Plan
from nova_core.patching.choices import Choices
from nova_core.project.files import ProjectFiles, governs_nova
from nova_core.state.log import RunLog
from nova_core.system.display import one_line


@dataclass
class Preparer:
    files: ProjectFiles
    secrets: Secrets
    planner: Planner
    history: History
    setup: Setup
    faults: Faults
    versions: Versions
    log: RunLog

    def prepare(self, text: str, summary: str, **details: Any) -> Step:
        target = PatchTarget(self.files)
        return self.store_plan(self.planner.plan(text, target), summary, target, **details)

    def store_plan(
        self,
        plan: Plan,
        summary: str,
        target: PatchTarget,
        warnings: Sequence[str] = (),
        last_command: str = "",
        **details: Any,
    ) -> Step:
        paths = [change.path for change in plan.changes]
        warnings = [*warnings, *(f"The model never read {path}." for path in target.unread())]
        warnings += [each.words for each in plan.omissions]
        if target.files is not self.files:
            warnings += [
                f"{p} is vendored code, hidden from models." for p in paths if self.files.why(p)
            ]
        written = "\n".join(each.reply for each in plan.kept)
        alarms = self._moved_secrets(written, as_shown(self.files.forms, plan.changes))
        if target.known is not None:
            alarms += self._uncovered_secrets(plan.changes) + _written_redactions(plan.changes)
        if plan.missing:
            # With nothing carried over, the model has at least sent this very patch as the whole.
            (alarms if plan.carried else warnings).append(
                f"This may be only part of the change: {', '.join(plan.missing)} failed in an"
                " earlier reply, and the model left that out when it sent the patch again."
            )
        prose = plan.prose and self.secrets.redact(plan.prose, target.files.texts(paths))
        details["remarks"] = Remarks(
            prose=prose, carried=list(plan.carried), last_command=last_command
        )
        details["repairs"] = list(map(self.secrets.redact, plan.repairs))
        return self.store(plan.changes, summary, warnings, alarms, **details)

    def prepare_texts(
        self, texts: Mapping[str, str | None], summary: str, **details: Any
    ) -> Step | None:
        """Store the new text of some files, where None deletes. None if nothing changes."""

        def attempt(_: Choices) -> Plan:
            paths = {self.files.resolve(raw): text for raw, text in texts.items()}
            forms, read = self.files.forms, self.files.read
            return Plan(tuple(rewrite_as_text(forms, p, read(p), x) for p, x in paths.items()))

        changes = [x for x in self.planner.chooser.settled(attempt).changes if x.before != x.after]
        if problems := stray_placeholders(changes):
            raise PatchRefused(*(why for _, why in problems))
        return self.store(changes, summary, **details) if changes else None

    def store(
        self,
        changes: Sequence[FileChange],
        summary: str,
        warnings: Sequence[str] = (),
        alarms: Sequence[str] = (),
        needs_person: bool = False,
        **details: Any,
    ) -> Step:
        """`alarms` are warnings that a person must answer, whatever the standing approvals."""
        self.setup.ensure([change.path for change in changes])
        governing = [
            f"{change.path} decides what a model may see or do."
            for change in changes
            if governs_nova(change.path)
        ]
        forms = self.files.forms
        warnings = [*warnings, *unseen_losses(forms, changes)]
        places = {each: self.files.protected(each.path) for each in changes}
        found = {change: place.stat() for change, place in places.items() if place.is_file()}
        locked = [f"{c.path} is marked read-only." for c in found if not found[c].st_mode & S_IWUSR]
        alarms = [*alarms, *_hard_links([c for c in found if found[c].st_nlink > 1], changes)]
        faults = [self.secrets.redact(str(each)) for each in self.faults.brought_by(changes)]
        for change in changes:
            self.versions.keep(change.after)
        title = one_line(self.secrets.redact(summary), 2000) or "No summary"
        operation = self.history.prepare(
            changes,
            summary=title,
            warnings=list(dict.fromkeys([*warnings, *faults, *locked, *alarms, *governing])),
            needs_person=bool(needs_person or alarms or faults or governing),
            **details,
        )
        self.log.write("prepare", operation.id)
        return operation

    def store_in_place_of(self, operation: Step, changes: Sequence[FileChange]) -> Step:
        """The same patch for other bytes, with all that was said about it."""
        kept = {"session", "provider", "reverses", "repairs", "suggested_tests", "needs_person"}
        old = set(map(str, self.faults.brought_by(self.history.stored_changes(operation))))
        earlier = [each for each in operation.warnings if each not in old]
        details = operation.model_dump(include=kept)
        remarks = self.history.timeline.remarks(operation)
        return self.store(changes, operation.summary, earlier, remarks=remarks, **details)

    def _moved_secrets(self, text: str, changes: Sequence[FileChange]) -> list[str]:
        values = {self.secrets.restore(name) for name in PLACEHOLDER.findall(text)}

        def copied_into(change: FileChange) -> bool:
            """A weak password may go where it is masked too, as into a new test."""
            before, after = text_of(change.before), text_of(change.after)
            new = {value for value in values if value in after and value not in before}
            hits = self.secrets.detect(after, change.path, doubtful=True) if new else []
            masked = {after[hit.start : hit.end] for hit in hits}
            return any(value not in masked or not self.secrets.is_weak(value) for value in new)

        return [
            f"A masked value is copied into {change.path}, which did not hold it."
            for change in changes
            if not change.renamed_from and copied_into(change)
        ]

    def _uncovered_secrets(self, changes: Sequence[FileChange]) -> list[str]:
        """An allow comment or a new name would let a model read the value next time."""

        def values(data: bytes | None, path: str) -> set[str]:
            text = text_of(data)
            hits = self.secrets.detect(text, path, doubtful=True, as_trusted=True)
            found = ((text[hit.start : hit.end], hit.is_doubtful) for hit in hits)
            return {value for value, doubtful in found if not doubtful or is_distinctive(value)}

        found = {value for change in changes for value in values(change.before, change.path)}
        return [
            f"A suspected secret in {change.path} would no longer be recognised as one."
            for change in (changes if found else ())
            if any(
                value in text_of(change.after)
                for value in found - values(change.after, change.path)
            )
        ]


def _hard_links(linked: Sequence[FileChange], changes: Sequence[FileChange]) -> Iterator[str]:
    """The file's other names may lie anywhere, outside the project too."""
    moved = {(change.renamed_from, change.after) for change in changes}
    for change in linked:
        if change.after is not None:
            yield f"{change.path} has hard links, so it changes under its other names too."
        elif (change.path, change.before) not in moved:
            yield f"{change.path} has hard links. Undo brings back its content, but not the links."


def _written_redactions(changes: Sequence[FileChange]) -> list[str]:
    """A resumed task has only this word in place of a value. It may also be honest code."""
    return [
        f"{change.path} gains the word {REDACTED}, which may stand for a value that Nova left out."
        for change in changes
        if not change.renamed_from
        and text_of(change.after).count(REDACTED) > text_of(change.before).count(REDACTED)
    ]
