"""From a reply's text to the files' new bytes, with masked values put back. Nothing is stored."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from nova_core.changes.as_text import plan_as_text
from nova_core.changes.choosing import Chooser
from nova_core.changes.known import Known, Versions
from nova_core.changes.refitting import refit
from nova_core.changes.replacing import Replacement, Replacer
from nova_core.config.settings import LayeredSettings
from nova_core.errors import Kept, PatchRefused
from nova_core.history.setup import OWN_GITIGNORE
from nova_core.masking.private_lines import Clock, OutOfTime
from nova_core.masking.secrets import PLACEHOLDER, Secrets
from nova_core.patching.changes import FileChange, Plan
from nova_core.patching.choices import NO_CHOICES, Choices
from nova_core.patching.kept import failing
from nova_core.patching.plan import named_paths, plan_patch
from nova_core.project.files import ProjectFiles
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
    may_be_empty: bool = False
    """Replacements come with the patch, so it need hold no hunk."""
    choices: Choices = NO_CHOICES
    in_own_encodings: bool = False
    """The patch came as each file's own bytes, which land as they are whatever the encoding."""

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
class Planner:
    files: ProjectFiles
    secrets: Secrets
    versions: Versions
    settings: LayeredSettings
    chooser: Chooser

    def plan(
        self, text: str, target: PatchTarget, replacements: Sequence[Replacement] = ()
    ) -> Plan:
        def attempt(choices: Choices) -> Plan:
            own = replace(target, opened={}) if choices.preview else target
            own.choices = choices
            return self._with_replacements(text, own, replacements)

        return self.chooser.settled(attempt)

    def _with_replacements(
        self, text: str, target: PatchTarget, replacements: Sequence[Replacement]
    ) -> Plan:
        target.may_be_empty = bool(replacements)
        if not replacements:
            return self._plan_diff(text, target)
        room = self.settings.config.patches.max_patch_bytes
        self._recall("\n".join(each.find for each in replacements), target)
        try:
            plan = self._plan_diff(text, target)
            plan = Replacer(target.files, self.secrets, replacements, room, target.choices).after(
                plan
            )
        except PatchRefused as refusal:
            # No file is good by itself, since the replacements may belong in any of them.
            raise PatchRefused(*refusal.problems) from refusal
        problems = [why for _, why in stray_placeholders(plan.changes)]
        if target.only_read_files:
            read = target.known or ()
            unread = [c.path for c in plan.changes if c.before is not None and c.path not in read]
            problems += [f"{path}: read it before you patch it." for path in unread]
        if problems:
            raise PatchRefused(*problems)
        return plan

    def _plan_diff(self, text: str, target: PatchTarget) -> Plan:
        """Where a file is not as the patch's writer took it to be, settle that if possible."""
        try:
            return self._plan(text, target)
        except PatchRefused:
            for as_if in self._other_readings(target):
                with suppress(PatchRefused):
                    other = replace(target, opened={}, as_if=as_if)
                    plan = self._plan(text, other)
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

    def _plan(self, text: str, target: PatchTarget) -> Plan:
        plan = self._plan_unmasked(text, target)
        touched = {change.path for change in plan.changes}
        target.opened = {path: data for path, data in target.opened.items() if path in touched}
        problems = [*_staleness(target), *stray_placeholders(plan.changes)]
        if target.only_read_files:
            problems += [(p, f"{p}: read it before you patch it.") for p in target.unread()]
        if problems:
            kept = failing(plan.kept, dict(problems), plan.changes)
            raise PatchRefused(*(why for _, why in problems), kept=kept)
        return plan

    def _plan_unmasked(self, text: str, target: PatchTarget) -> Plan:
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
            may_be_empty=target.may_be_empty,
            choices=target.choices,
        )
        try:
            on_a_guess = target.in_own_encodings or target.choices.preview
            plan = plan_as_text(self.files.forms, target, real[text], land, on_a_guess)
        except PatchRefused as refusal:
            stale = dict(_staleness(target))
            concealed = [
                replace(each, reason=conceal(each.reason), excerpt=conceal(each.excerpt))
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

    def _unmasked(self, text: str, target: PatchTarget) -> str:
        self._recall(text, target)
        return self.secrets.restore(text)

    def _recall(self, text: str, target: PatchTarget) -> None:
        """Placeholders are stable, so masking files again finds values from before a restart."""
        if not (names := " ".join(set(PLACEHOLDER.findall(text)))):
            return
        likely = [*named_paths(text), *(target.known or ())]
        for path, content in self.files.texts(likely):
            self.secrets.mask(content, path)
        with suppress(OutOfTime):  # the model may have seen it in a search or an output
            for path, content in Clock().timed(self.files.texts(self.files.paths())):
                if not PLACEHOLDER.search(self.secrets.restore(names)):
                    return
                self.secrets.mask(content, path)


def _swapped(kept: Sequence[Kept], replies: Mapping[str, str]) -> tuple[Kept, ...]:
    return tuple(replace(each, reply=replies[each.reply]) for each in kept)


def _staleness(target: PatchTarget) -> list[tuple[str, str]]:
    return [(path, f"{path} has changed on disk since you read it.") for path in target.stale()]


def stray_placeholders(changes: Sequence[FileChange]) -> list[tuple[str, str]]:
    before = {name for change in changes for name in PLACEHOLDER.findall(text_of(change.before))}
    return [
        (c.path, f"{c.path}: {name} stands for no value that Nova knows, and can't be written.")
        for c in changes
        for name in sorted(set(PLACEHOLDER.findall(text_of(c.after))) - before)
    ]


def text_of(data: bytes | None) -> str:
    try:
        return decode_text(data or b"")
    except NotText:
        return ""
