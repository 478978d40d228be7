"""Changes as the person reads them: in each file's stated encoding, and in its form."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from nova_core.errors import NovaError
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


def _with_losses(
    forms: Forms, changes: Sequence[FileChange]
) -> Iterator[tuple[FileChange, Sequence[str] | None]]:
    before = {change.path: change.before for change in changes}
    for change in changes:
        if change.after is not None:
            source = change.renamed_from or change.path
            original = Original(source, before.get(source) or b"")
            yield change, forms.losses(change.path, change.after, original)
