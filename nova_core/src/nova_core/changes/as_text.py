"""The lander edits a file's text. This gives it that text, and turns its result into bytes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from nova_core.errors import PatchRefused, Problem
from nova_core.patching.changes import FileChange, Plan
from nova_core.patching.document import rewrite
from nova_core.patching.kept import failing
from nova_core.patching.place.patched_files import Files
from nova_core.patching.reversal import reverse
from nova_core.project import editorconfig
from nova_core.project.forms import Forms, Original, View


def plan_as_text(
    forms: Forms, files: Files, patch: str, land: Callable[[Files], Plan], on_a_guess: bool
) -> Plan:
    """Run `land` on the files' texts. One with a form is taken in the view that the patch fits."""
    texts = _Texts(forms, files, on_a_guess)
    plan = _in_any_view(texts, patch, land)
    with forms.once_written({each.path: each.after for each in plan.changes}) as coming:
        return texts.saved(plan, coming)


def rewrite_as_text(
    forms: Forms,
    path: str,
    before: bytes | None,
    text: str | None,
    *,
    view: View = View.STORED,
    on_a_guess: bool = False,
) -> FileChange:
    """The change that makes a file hold `text`, where None deletes it."""
    if text is None:
        return FileChange(path, before, None)
    old = before and forms.to_edit(path, before, view)
    return _saved(forms, rewrite(path, old, text), before, on_a_guess)


def reverse_as_text(forms: Forms, change: FileChange, current: bytes | None) -> FileChange:
    if current in (change.before, change.after):
        return reverse(change, current)
    before, after, now = (
        data and forms.to_edit(change.path, data, View.STORED)
        for data in (change.before, change.after, current)
    )
    return _saved(
        forms, reverse(FileChange(change.path, before, after), now), current, on_a_guess=True
    )


def _saved(forms: Forms, change: FileChange, before: bytes | None, on_a_guess: bool) -> FileChange:
    if change.after is None or change.after == change.before:
        return replace(change, before=before, after=None if change.after is None else before)
    after, _ = forms.to_save(
        change.path, change.after, Original(change.path, before or b""), on_a_guess
    )
    return replace(change, before=before, after=after)


def _in_any_view(texts: "_Texts", patch: str, land: Callable[[Files], Plan]) -> Plan:
    for following in (View.SOURCE, View.STORED, View.SHOWN):
        try:
            return land(texts)
        except PatchRefused as refusal:
            named = {problem.path for problem in refusal.problems}
            failed = {
                p: form for p in texts.originals if p in named and (form := texts.forms.of(p))
            }
            if not failed:
                raise
            texts.chosen |= dict.fromkeys(failed, following)
    # The refusal should quote the view that the patch was written against.
    texts.chosen |= {p: View.STORED for p, form in failed.items() if form.quotes_stored_text(patch)}
    try:
        return land(texts)
    except PatchRefused as refusal:
        refusal.add(
            filter(None, (texts.forms.why_no_source(p, texts.originals[p]) for p in failed))
        )
        raise


@dataclass
class _Texts:
    """The project as the lander's `Files`, with each file as its text."""

    forms: Forms
    files: Files
    on_a_guess: bool
    chosen: dict[str, View] = field(default_factory=dict)
    originals: dict[str, bytes] = field(default_factory=dict)
    given: dict[str, bytes] = field(default_factory=dict)

    def resolve(self, raw: str) -> str:
        return self.files.resolve(raw)

    def paths(self) -> Sequence[str]:
        return self.files.paths()

    def read_in_full(self, path: str) -> bool:
        return self.files.read_in_full(path)

    def read(self, path: str) -> bytes | None:
        if (data := self.files.read(path)) is None:
            return None
        self.originals[path] = data
        self.given[path] = self.forms.to_edit(path, data, self.chosen.get(path, View.SHOWN))
        return self.given[path]

    def saved(self, plan: Plan, coming: Forms) -> Plan:
        """A new file is saved as `coming` says: the plan itself may state how."""
        changes, notes, problems, failed = [], list[str](), list[Problem](), []
        for change in plan.changes:
            try:
                after = self._bytes(change, notes, coming)
            except PatchRefused as refusal:
                problems += refusal.problems
                failed.append(change.path)
                continue
            before = self.originals.get(change.path)
            if before != after or change.executable is not None:
                changes.append(replace(change, before=before, after=after))
        if problems:
            raise PatchRefused(*problems, kept=failing(plan.kept, failed, plan.changes))
        if plan.changes and not changes:
            raise PatchRefused("The patch changes nothing.", *notes)
        return replace(plan, changes=tuple(changes), repairs=(*plan.repairs, *notes))

    def _bytes(self, change: FileChange, notes: list[str], coming: Forms) -> bytes | None:
        if change.after is None:
            return None
        source = self._source(change, change.after)
        if change.after == self.given.get(source):
            return self.originals[source]
        if self.forms.of(source) not in (None, self.forms.of(change.path)):
            raise PatchRefused(f"{source} can't be edited and given another suffix in one patch.")
        original = Original(source, self.originals.get(source, b""))
        forms = self.forms if original.data or change.path.endswith(editorconfig.NAME) else coming
        after, more = forms.to_save(change.path, change.after, original, self.on_a_guess)
        notes += more
        return after

    def _source(self, change: FileChange, after: bytes) -> str:
        """The file whose text this one holds. A new file may also quote another's form."""
        heading = after.partition(b"\n")[0]
        for path, text in self.given.items():
            shown = self.forms.of(path) and text != self.originals[path]
            if shown and path.encode() in heading and text.startswith(heading + b"\n"):
                return path
        return change.source or change.path
