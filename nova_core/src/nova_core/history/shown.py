"""Changes as the person reads them: in each file's stated encoding, and in its form."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nova_core.patching.changes import FileChange
from nova_core.project.forms import Forms, Original, View


def as_shown(forms: Forms, changes: Sequence[FileChange]) -> list[FileChange]:
    """What to make a diff of. A file stays as it is stored unless its source tells the change."""
    chosen = {change.path: View.SOURCE for change in changes if change.after is None}
    for change, losses in _with_losses(forms, changes):
        for path in filter(None, (change.path, change.renamed_from)):
            chosen[path] = View.STORED if losses is None else View.SOURCE

    def text(path: str, data: bytes | None) -> bytes | None:
        return data and forms.to_edit(path, data, chosen[path])

    return [
        replace(each, before=text(each.path, each.before), after=text(each.path, each.after))
        for each in changes
    ]


def unseen_losses(forms: Forms, changes: Sequence[FileChange]) -> Iterator[str]:
    """A warning for what goes with a change, though its diff doesn't show that."""
    for change, losses in _with_losses(forms, changes):
        yield from (f"{change.path} {loss}." for loss in losses or ())


def _with_losses(
    forms: Forms, changes: Sequence[FileChange]
) -> Iterator[tuple[FileChange, Sequence[str] | None]]:
    before = {change.path: change.before for change in changes}
    for change in changes:
        if change.after is not None:
            source = change.renamed_from or change.path
            original = Original(source, before.get(source) or b"")
            yield change, forms.losses(change.path, change.after, original)
