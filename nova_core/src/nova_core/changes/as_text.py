"""The lander edits a file's text. This gives it that text, and turns its result into bytes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from nova_core.errors import PatchRefused, Problem
from nova_core.patching.kept import failing
from nova_core.patching.plan import FileChange, Files, Plan, reverse, rewrite
from nova_core.project.forms import Form, Forms, Original
from nova_core.project.notebook.showing import HEADING
from nova_core.visibility.paths import is_notebook

_NOTEBOOK_JSON = re.compile(r'\\n",\r?$|"(?:cell_type|source|nbformat|outputs)":', re.MULTILINE)


def plan_as_text(forms: Forms, files: Files, patch: str, land: Callable[[Files], Plan]) -> Plan:
    """Run `land` on the files' texts. Each notebook is taken in the form that the patch fits."""
    texts = _Texts(forms, files)
    try:
        plan = _in_any_form(texts, land)
    except _NoFormFits as failure:
        # The refusal should quote the form that the patch was written against.
        meant = Form.JSON if _NOTEBOOK_JSON.search(patch) else Form.CELLS
        texts.chosen |= dict.fromkeys(failure.args, meant)
        plan = _naming_damage(texts, failure.args, land)
    return texts.saved(plan)


def rewrite_as_text(
    forms: Forms, path: str, before: bytes | None, text: str | None, *, as_cells: bool = False
) -> FileChange:
    """The change that makes a file hold `text`, where None deletes it."""
    if text is None:
        return FileChange(path, before, None)
    old = before and forms.to_edit(path, before, Form.CODE_ONLY if as_cells else Form.JSON)
    return _saved(forms, rewrite(path, old, text), before)


def reverse_as_text(forms: Forms, change: FileChange, current: bytes | None) -> FileChange:
    if current in (change.before, change.after):
        return reverse(change, current)
    before, after, now = (
        data and forms.to_edit(change.path, data, Form.JSON)
        for data in (change.before, change.after, current)
    )
    return _saved(forms, reverse(FileChange(change.path, before, after), now), current)


def _saved(forms: Forms, change: FileChange, before: bytes | None) -> FileChange:
    if change.after is None or change.after == change.before:
        return replace(change, before=before, after=None if change.after is None else before)
    after, _ = forms.to_save(change.path, change.after, Original(change.path, before or b""))
    return replace(change, before=before, after=after)


class _NoFormFits(Exception):
    """The arguments are the notebooks that the patch fits in no form."""


def _in_any_form(texts: "_Texts", land: Callable[[Files], Plan]) -> Plan:
    for following in (Form.CODE_ONLY, Form.JSON, None):
        try:
            return land(texts)
        except PatchRefused as refusal:
            if not (failed := texts.notebooks_in(refusal.problems)):
                raise
            texts.chosen |= dict.fromkeys(failed, following or Form.CELLS)
    raise _NoFormFits(*failed)


def _naming_damage(texts: "_Texts", paths: Sequence[str], land: Callable[[Files], Plan]) -> Plan:
    try:
        return land(texts)
    except PatchRefused as refusal:
        refusal.add(
            f"{path} can only be patched as JSON, not as cells: {why}."
            for path in paths
            if (why := texts.forms.why_not_cells(path, texts.originals[path]))
        )
        raise


@dataclass
class _Texts:
    """The project as the lander's `Files`, with each file as its text."""

    forms: Forms
    files: Files
    chosen: dict[str, Form] = field(default_factory=dict)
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
        self.given[path] = self.forms.to_edit(path, data, self.chosen.get(path, Form.CELLS))
        return self.given[path]

    def notebooks_in(self, problems: Sequence[Problem]) -> list[str]:
        named = {problem.path for problem in problems}
        return [path for path in self.originals if is_notebook(path) and path in named]

    def saved(self, plan: Plan) -> Plan:
        changes, notes, problems, failed = [], list[str](), list[Problem](), []
        for change in plan.changes:
            try:
                after = self._bytes(change, notes)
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

    def _bytes(self, change: FileChange, notes: list[str]) -> bytes | None:
        if change.after is None:
            return None
        source = self._source(change, change.after)
        if change.after == self.given.get(source):
            return self.originals[source]
        if is_notebook(source) and not is_notebook(change.path):
            raise PatchRefused(f"{source} can't be edited and given another suffix in one patch.")
        original = Original(source, self.originals.get(source, b""))
        after, more = self.forms.to_save(change.path, change.after, original)
        notes += more
        return after

    def _source(self, change: FileChange, after: bytes) -> str:
        """The file whose text this one holds. The lander does not say where a copy came from."""
        heading = HEADING.match(after.partition(b"\n")[0].decode(errors="replace"))
        if heading and is_notebook(heading["path"]) and heading["path"] in self.originals:
            return heading["path"]
        own = change.renamed_from or change.path
        copied = (path for path, text in self.given.items() if text and text == after)
        return own if own in self.originals else next(copied, own)
