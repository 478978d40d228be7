"""From a reply's text to a stored, checked operation. Nothing is written to the project here."""

import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from nova_core.changes.as_text import plan_as_text, rewrite_as_text
from nova_core.changes.faults import Faults
from nova_core.changes.refitting import refit
from nova_core.changes.replacing import Replacement, Replacer
from nova_core.config.settings import LayeredSettings
from nova_core.errors import Kept, PatchRefused, Problem
from nova_core.history.history import History
from nova_core.history.operations import OperationRecord
from nova_core.history.remarks import Remarks
from nova_core.history.setup import OWN_GITIGNORE, Setup
from nova_core.history.shown import as_shown, guessed_encodings, unseen_losses
from nova_core.history.transaction import current_mode
from nova_core.patching.changes import FileChange
from nova_core.patching.kept import failing
from nova_core.patching.plan import Plan, named_paths, plan_patch
from nova_core.project.files import ProjectFiles, governs_nova
from nova_core.project.known import Known, Versions
from nova_core.project.secrets import PLACEHOLDER, REDACTED, Secrets
from nova_core.state.log import RunLog
from nova_core.system.display import one_line
from nova_core.system.records import sha256
from nova_core.system.text import NotText, decode_text


@dataclass
class PatchTarget:
    """The project as the lander reads it for one patch."""

    files: ProjectFiles
    known: Mapping[str, Known] | None = None
    """What the model has seen, or None for a patch that a person brings."""
    only_read_files: bool = False
    opened: dict[str, bytes] = field(default_factory=dict)
    """Every file that was read, and that a refusal may therefore quote."""
    as_if: Mapping[str, bytes | None] = field(default_factory=dict)
    """Content to read in place of what is on the disk."""
    kept: Sequence[Kept] = ()
    """The good files of earlier replies, which join the patch."""
    merges_edits: bool = True
    """Whether a patch may be fitted around the edits made since the model read a file."""

    def resolve(self, raw: str) -> str:
        return self.files.resolve(raw)

    def read(self, path: str) -> bytes | None:
        if (data := self.as_if[path] if path in self.as_if else self.files.read(path)) is not None:
            self.opened[path] = data
        return data

    def paths(self) -> Sequence[str]:
        return self.files.paths()

    def read_in_full(self, path: str) -> bool:
        known = self.known
        return known is None or (known[path].whole if path in known else path in self.as_if)

    def stale(self) -> list[str]:
        """The files that are no longer as the model saw them."""
        seen = self.known or {}
        return [
            p for p, data in self.opened.items() if p in seen and seen[p].sha256 != sha256(data)
        ]

    def unread(self) -> list[str]:
        seen = {*(self.known or ()), *self.as_if}
        return [path for path in self.opened if self.known is not None and path not in seen]


@dataclass
class Preparer:
    files: ProjectFiles
    secrets: Secrets
    history: History
    setup: Setup
    faults: Faults
    versions: Versions
    settings: LayeredSettings
    log: RunLog

    def plan(
        self, text: str, target: PatchTarget, replacements: Sequence[Replacement] = ()
    ) -> Plan:
        if not replacements:
            return self._plan_diff(text, target, may_be_empty=False)
        room = self.settings.config.patches.max_patch_bytes
        try:
            plan = self._plan_diff(text, target, may_be_empty=True)
            plan = Replacer(target.files, self.secrets, replacements, room).after(plan)
        except PatchRefused as refusal:
            # No file is good by itself, since the replacements may belong in any of them.
            raise PatchRefused(*refusal.problems) from refusal
        problems = [why for _, why in _stray_placeholders(plan.changes)]
        if target.only_read_files:
            read = target.known or ()
            unread = [c.path for c in plan.changes if c.before is not None and c.path not in read]
            problems += [f"{path}: read it before you patch it." for path in unread]
        if problems:
            raise PatchRefused(*problems)
        return plan

    def _plan_diff(self, text: str, target: PatchTarget, may_be_empty: bool) -> Plan:
        """Where a file is not as the patch's writer took it to be, settle that if possible."""
        try:
            return self._plan(text, target, may_be_empty)
        except PatchRefused:
            for as_if in self._other_readings(target):
                with suppress(PatchRefused):
                    other = replace(target, opened={}, as_if=as_if)
                    plan = self._plan(text, other, may_be_empty)
                    if changes := self._on_the_real_files(plan.changes):
                        target.opened, target.as_if = other.opened, as_if
                        edited = [c.path for c in changes if as_if.get(c.path)]
                        notes = [
                            f"{path} has changed since the model read it, and those edits are kept."
                            for path in edited
                        ]
                        return replace(
                            plan, changes=tuple(changes), repairs=(*plan.repairs, *notes)
                        )
            raise

    def _other_readings(self, target: PatchTarget) -> Iterator[dict[str, bytes | None]]:
        """The files as the model read them, and without the .gitignore that only Nova wrote."""
        known = target.known or {}
        as_read = {path: self.versions.get(known[path].sha256) for path in target.stale()}
        if None in as_read.values() or (as_read and not target.merges_edits):
            return
        if as_read:
            yield as_read
        if target.opened.get(".gitignore") == OWN_GITIGNORE:
            yield as_read | {".gitignore": None}
            yield as_read | {".gitignore": b""}

    def _on_the_real_files(self, changes: Sequence[FileChange]) -> list[FileChange] | None:
        real = []
        for change in changes:
            ours = change.path == ".gitignore" and self.files.read(change.path) == OWN_GITIGNORE
            if ours and not change.before and change.after is not None:
                own_line = b"" if OWN_GITIGNORE in change.after else OWN_GITIGNORE
                change = replace(change, before=OWN_GITIGNORE, after=own_line + change.after)
            real.append(change)
        return refit(real, self.files)

    def _plan(self, text: str, target: PatchTarget, may_be_empty: bool) -> Plan:
        plan = self._plan_unmasked(text, target, may_be_empty)
        touched = {change.path for change in plan.changes}
        target.opened = {path: data for path, data in target.opened.items() if path in touched}
        problems = [*_staleness(target), *_stray_placeholders(plan.changes)]
        if target.only_read_files:
            problems += [(p, f"{p}: read it before you patch it.") for p in target.unread()]
        if problems:
            kept = failing(plan.kept, dict(problems), plan.changes)
            raise PatchRefused(*(why for _, why in problems), kept=kept)
        return plan

    def _plan_unmasked(self, text: str, target: PatchTarget, may_be_empty: bool) -> Plan:
        """Plan with the real values for the placeholders. Only the changes come back with them."""
        limit, root = self.settings.config.patches.max_patch_bytes, str(self.files.root)
        replies = [*(each.reply for each in target.kept), text]
        real = {x: self._unmasked(x, target) if len(x) <= limit else x for x in replies}
        masked = {unmasked: reply for reply, unmasked in real.items()}
        conceal = partial(self.secrets.conceal, original="\n".join(replies))
        land = partial(
            plan_patch,
            real[text],
            max_bytes=limit,
            root=root,
            kept=_swapped(target.kept, real),
            may_be_empty=may_be_empty,
        )
        try:
            plan = plan_as_text(self.files.forms, target, real[text], land)
        except PatchRefused as refusal:
            stale = dict(_staleness(target))
            concealed = [
                Problem(conceal(each.reason), conceal(each.excerpt), each.path)
                for each in refusal.problems
            ]
            kept = failing(_swapped(refusal.kept, masked), stale, ())
            raise PatchRefused(*stale.values(), *concealed, kept=kept) from refusal
        return replace(
            plan,
            repairs=tuple(map(conceal, plan.repairs)),
            prose=conceal(plan.prose),
            kept=_swapped(plan.kept, masked),
        )

    def prepare(self, text: str, summary: str, **details: Any) -> OperationRecord:
        target = PatchTarget(self.files)
        return self.store_plan(self.plan(text, target), summary, target, **details)

    def store_plan(
        self,
        plan: Plan,
        summary: str,
        target: PatchTarget,
        warnings: Sequence[str] = (),
        last_command: str = "",
        **details: Any,
    ) -> OperationRecord:
        paths = [change.path for change in plan.changes]
        warnings = [*warnings, *(f"The model never read {path}." for path in target.unread())]
        warnings += plan.warnings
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
    ) -> OperationRecord | None:
        """Store the new text of some files, where None deletes. None if nothing changes."""
        changes = []
        for raw, text in texts.items():
            path = self.files.resolve(raw)
            before = self.files.read(path)
            change = rewrite_as_text(self.files.forms, path, before, text)
            changes += [change] if change.before != change.after else []
        if problems := _stray_placeholders(changes):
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
    ) -> OperationRecord:
        """`alarms` are warnings that a person must answer, whatever the standing approvals."""
        self.setup.ensure([change.path for change in changes])
        governing = [
            f"{change.path} decides what a model may see or do."
            for change in changes
            if governs_nova(change.path)
        ]
        forms = self.files.forms
        warnings = [*warnings, *unseen_losses(forms, changes), *guessed_encodings(forms, changes)]
        locked = [
            f"{change.path} is marked read-only."
            for change in changes
            if not (current_mode(self.files.protected(change.path)) or stat.S_IWUSR) & stat.S_IWUSR
        ]
        faults = [self.secrets.redact(str(each)) for each in self.faults.brought_by(changes)]
        for change in changes:
            self.versions.keep(change.after)
        title = one_line(self.secrets.redact(summary), 2000) or "No summary"
        operation = self.history.prepare(
            changes,
            summary=title,
            warnings=list(dict.fromkeys([*warnings, *faults, *locked, *alarms, *governing])),
            needs_person=bool(needs_person or alarms or governing),
            **details,
        )
        self.log.write("prepare", operation.id)
        return operation

    def store_in_place_of(
        self, operation: OperationRecord, changes: Sequence[FileChange]
    ) -> OperationRecord:
        """The same patch for other bytes, with all that was said about it."""
        kept = {"session", "provider", "reverses", "repairs", "suggested_tests", "needs_person"}
        old = set(map(str, self.faults.brought_by(self.history.stored_changes(operation))))
        earlier = [each for each in operation.warnings if each not in old]
        details = operation.model_dump(include=kept)
        remarks = self.history.operations.remarks(operation)
        return self.store(changes, operation.summary, earlier, remarks=remarks, **details)

    def _unmasked(self, text: str, target: PatchTarget) -> str:
        if not PLACEHOLDER.search(text):
            return text
        # Placeholders are stable, so masking these files again recalls their values.
        for path, content in self.files.texts([*named_paths(text), *(target.known or ())]):
            self.secrets.mask(content, path)
        return self.secrets.restore(text)

    def _moved_secrets(self, text: str, changes: Sequence[FileChange]) -> list[str]:
        values = {self.secrets.restore(name) for name in PLACEHOLDER.findall(text)}
        return [
            f"A masked value is copied into {change.path}, which did not hold it."
            for change in changes
            if not change.renamed_from
            and any(v in _text(change.after) and v not in _text(change.before) for v in values)
        ]

    def _uncovered_secrets(self, changes: Sequence[FileChange]) -> list[str]:
        """An allow comment or a new name would let a model read the value next time."""

        def values(data: bytes | None, path: str) -> set[str]:
            text = _text(data)
            return {text[hit.start : hit.end] for hit in self.secrets.detect(text, path)}

        found = {value for change in changes for value in values(change.before, change.path)}
        return [
            f"A suspected secret in {change.path} would no longer be recognised as one."
            for change in (changes if found else ())
            if any(
                value in _text(change.after) for value in found - values(change.after, change.path)
            )
        ]


def _swapped(kept: Sequence[Kept], replies: Mapping[str, str]) -> tuple[Kept, ...]:
    return tuple(replace(each, reply=replies[each.reply]) for each in kept)


def _staleness(target: PatchTarget) -> list[tuple[str, str]]:
    return [(path, f"{path} has changed on disk since you read it.") for path in target.stale()]


def _stray_placeholders(changes: Sequence[FileChange]) -> list[tuple[str, str]]:
    before = {name for change in changes for name in PLACEHOLDER.findall(_text(change.before))}
    return [
        (c.path, f"{c.path}: {name} stands for no value that Nova knows, and can't be written.")
        for c in changes
        for name in sorted(set(PLACEHOLDER.findall(_text(c.after))) - before)
    ]


def _written_redactions(changes: Sequence[FileChange]) -> list[str]:
    """A resumed task has only this word in place of a value. It may also be honest code."""
    return [
        f"{change.path} gains the word {REDACTED}, which may stand for a value that Nova left out."
        for change in changes
        if not change.renamed_from
        and _text(change.after).count(REDACTED) > _text(change.before).count(REDACTED)
    ]


def _text(data: bytes | None) -> str:
    try:
        return decode_text(data or b"")
    except NotText:
        return ""
