"""Changes as the person reads them: in each file's stated encoding, and notebooks as cells."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from nova_core.errors import NovaError
from nova_core.patching.changes import FileChange
from nova_core.project.forms import Form, Forms, Original
from nova_core.project.notebook.editing import Edited
from nova_core.system.display import counted
from nova_core.visibility.paths import is_notebook

_UNSEEN = ("outputs", "attachments", "metadata")


def as_shown(forms: Forms, changes: Sequence[FileChange]) -> list[FileChange]:
    """What to make a diff of. A notebook stays JSON if its cells don't tell the whole change."""
    chosen = {change.path: Form.CODE_ONLY for change in changes if change.after is None}
    for change, edited in _notebooks(forms, changes):
        for path in filter(None, (change.path, change.renamed_from)):
            chosen[path] = Form.CODE_ONLY if edited else Form.JSON
    for change in changes:
        if change.renamed_from and not is_notebook(change.path):
            chosen[change.renamed_from] = Form.JSON

    def text(path: str, data: bytes | None) -> bytes | None:
        return data and forms.to_edit(path, data, chosen.get(path, Form.JSON))

    return [
        replace(each, before=text(each.path, each.before), after=text(each.path, each.after))
        for each in changes
    ]


def unseen_losses(forms: Forms, changes: Sequence[FileChange]) -> Iterator[str]:
    """A warning for what goes with a removed cell, since the diff has only its source."""
    for change, edited in _notebooks(forms, changes):
        removed = edited.removed if edited else []
        lost = [name for name in _UNSEEN if any(cell.fields.get(name) for cell in removed)]
        if lost:
            cells = counted(len(removed), "cell")
            yield f"{change.path} loses {cells}, with {' and '.join(lost)} not shown here."


def guessed_encodings(forms: Forms, changes: Sequence[FileChange]) -> Iterator[str]:
    """A warning for new non-ASCII text in a file whose encoding is detected, and not stated."""
    before = {change.path: change.before for change in changes}
    for change in changes:
        old, new = before.get(change.renamed_from or change.path), change.after
        if not old or not new or old.isascii() or forms.encodings.of(change.path):
            continue
        with suppress(NovaError):
            found = forms.decoded(change.path, old)
            added = set(new.splitlines()) - set(old.splitlines()) if found.guessed else ()
            if not all(line.isascii() for line in added):
                yield (
                    f"{change.path}: new non-ASCII text is written as {found.encoding}. That"
                    " encoding is a guess from the file's bytes, so check the text in your editor."
                    " The `encodings` setting can state it."
                )


def _notebooks(
    forms: Forms, changes: Sequence[FileChange]
) -> Iterator[tuple[FileChange, Edited | None]]:
    before = {change.path: change.before for change in changes}
    for change in changes:
        if change.after is not None and is_notebook(change.path):
            source = change.renamed_from or change.path
            original = Original(source, before.get(source) or b"")
            yield change, forms.cell_edit(change.path, change.after, original)
