"""From a reply's text to a stored, checked operation. Nothing is written to the project here."""

import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nova_core.agent.runtime import MAX_PATCHED_FILE_BYTES, Runtime
from nova_core.agent.sessions import Known
from nova_core.errors import PatchRefused, Problem
from nova_core.history.operations import OperationRecord
from nova_core.history.transaction import current_mode
from nova_core.outbound.secrets import PLACEHOLDER, REDACTED
from nova_core.patching.changes import FileChange
from nova_core.patching.plan import Plan, named_paths, plan_patch
from nova_core.project.files import governs_nova
from nova_core.system.display import one_line
from nova_core.system.records import sha256
from nova_core.system.text import NotText, decode_text


@dataclass
class Landing:
    """`known` is what the model has seen, or None for a patch that a person brings."""

    runtime: Runtime
    known: Mapping[str, Known] | None = None
    only_read_files: bool = False
    opened: dict[str, bytes] = field(default_factory=dict)
    """Every file that was read, and that a refusal may therefore quote."""

    def resolve(self, raw: str) -> str:
        return self.runtime.files.resolve(raw)

    def read(self, path: str) -> bytes | None:
        if (data := self.runtime.files.read(path, MAX_PATCHED_FILE_BYTES)) is not None:
            self.opened[path] = data
        return data

    def paths(self) -> Sequence[str]:
        return self.runtime.files.paths()

    def read_in_full(self, path: str) -> bool:
        return self.known is None or (path in self.known and self.known[path].whole)

    def stale(self) -> list[str]:
        """The files that are no longer as the model saw them."""
        seen = self.known or {}
        return [
            p for p, data in self.opened.items() if p in seen and seen[p].sha256 != sha256(data)
        ]

    def plan(self, text: str) -> Plan:
        limit = self.runtime.config.patches.max_patch_bytes
        try:
            unmasked = self._unmasked(text) if len(text) <= limit else text
            plan = plan_patch(unmasked, self, limit, root=str(self.runtime.files.root))
        except PatchRefused as refusal:
            # A problem may quote the patch, into which the real values have been put.
            conceal = self.runtime.secrets.conceal
            concealed = [
                Problem(conceal(each.reason, text), conceal(each.excerpt, text), each.path)
                for each in refusal.problems
            ]
            raise PatchRefused(*self._staleness(), *concealed) from refusal
        touched = {change.path for change in plan.changes}
        self.opened = {path: data for path, data in self.opened.items() if path in touched}
        problems = [*self._staleness(), *stray_placeholders(plan.changes)]
        if self.only_read_files:
            problems += [f"{path}: read it before you patch it." for path in self._unread()]
        if problems:
            raise PatchRefused(*problems)
        return plan

    def prepare(self, text: str, summary: str, **details: Any) -> OperationRecord:
        plan = self.plan(text)
        warnings = [f"The model never read {path}." for path in self._unread()]
        repairs = [
            self.runtime.redact(self.runtime.secrets.conceal(repair, text))
            for repair in plan.repairs
        ]
        alarms = self._moved_secrets(text, plan.changes)
        if self.known is not None:
            alarms += self._uncovered_secrets(plan.changes) + _written_redactions(plan.changes)
        return store(
            self.runtime, plan.changes, summary, warnings, alarms, repairs=repairs, **details
        )

    def _staleness(self) -> list[str]:
        return [f"{path} has changed on disk since you read it." for path in self.stale()]

    def _unread(self) -> list[str]:
        return [path for path in self.opened if self.known is not None and path not in self.known]

    def _unmasked(self, text: str) -> str:
        if not PLACEHOLDER.search(text):
            return text
        secrets = self.runtime.secrets
        # Placeholders are stable, so masking these files again recalls their values.
        names = [*named_paths(text), *(self.known or ())]
        for path, content in self.runtime.texts(names):
            secrets.mask(content, path)
        return secrets.restore(text)

    def _moved_secrets(self, text: str, changes: Sequence[FileChange]) -> list[str]:
        values = {self.runtime.secrets.restore(name) for name in PLACEHOLDER.findall(text)}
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
            return {text[hit.start : hit.end] for hit in self.runtime.secrets.detect(text, path)}

        found = {value for change in changes for value in values(change.before, change.path)}
        return [
            f"A suspected secret in {change.path} would no longer be recognised as one."
            for change in (changes if found else ())
            if any(
                value in _text(change.after) for value in found - values(change.after, change.path)
            )
        ]


def stray_placeholders(changes: Sequence[FileChange]) -> list[str]:
    before = {name for change in changes for name in PLACEHOLDER.findall(_text(change.before))}
    return [
        f"{change.path}: {name} stands for no value that Nova knows, and can't be written."
        for change in changes
        for name in sorted(set(PLACEHOLDER.findall(_text(change.after))) - before)
    ]


def _written_redactions(changes: Sequence[FileChange]) -> list[str]:
    """A resumed task has only this word in place of a value. It may also be honest code."""
    return [
        f"{change.path} gains the word {REDACTED}, which may stand for a value that Nova left out."
        for change in changes
        if not change.renamed_from
        and _text(change.after).count(REDACTED) > _text(change.before).count(REDACTED)
    ]


def store(
    runtime: Runtime,
    changes: Sequence[FileChange],
    summary: str,
    warnings: Sequence[str] = (),
    alarms: Sequence[str] = (),
    **details: Any,
) -> OperationRecord:
    """`alarms` are warnings that a person must answer, whatever the standing approvals."""
    runtime.open([change.path for change in changes])
    governing = [
        f"{change.path} decides what a model may see or do."
        for change in changes
        if governs_nova(change.path)
    ]
    locked = [
        f"{change.path} is marked read-only."
        for change in changes
        if not (current_mode(runtime.files.protected(change.path)) or stat.S_IWUSR) & stat.S_IWUSR
    ]
    title = one_line(runtime.redact(summary), 2000) or "No summary"
    operation = runtime.history.prepare(
        changes,
        summary=title,
        warnings=[*warnings, *locked, *alarms, *governing],
        needs_person=bool(alarms or governing),
        **details,
    )
    runtime.log.write("prepare", operation.id)
    return operation


def _text(data: bytes | None) -> str:
    try:
        return decode_text(data or b"")
    except NotText:
        return ""
