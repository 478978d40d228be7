"""Taking a change back out of a file that has been edited since."""

from bisect import bisect_left
from itertools import accumulate

from nova_core.errors import PatchRefused
from nova_core.patching.changes import FileChange
from nova_core.patching.document import Document, Splice, splices_between


def reverse(change: FileChange, current: bytes | None) -> FileChange:
    """The change that undoes `change` in `current` and keeps every later edit."""
    path = change.path
    if current in (change.after, change.before):
        return FileChange(path, current, change.before)
    if current is None:
        raise PatchRefused(f"{path} has been deleted since, so there is nothing to merge into.")
    if change.after is None:
        raise PatchRefused(f"{path} was deleted, and another file has taken its name since.")
    if change.before is None:
        raise PatchRefused(f"{path} was created and has been edited since: deleting it loses that.")
    before, after, now = (Document.read(path, d) for d in (change.before, change.after, current))
    splices = _carried_over(
        path, splices_between(after.lines, before.lines), splices_between(after.lines, now.lines)
    )
    ending = before.final_newline if now.final_newline == after.final_newline else None
    return FileChange(path, current, now.spliced(splices, ending).to_bytes())


def _carried_over(path: str, undoing: list[Splice], later: list[Splice]) -> list[Splice]:
    """`undoing`, renumbered for the text in which the `later` edits have been made."""
    shifts = [0, *accumulate(len(edit.lines) - (edit.end - edit.start) for edit in later)]
    ends = [edit.end for edit in later]
    carried, problems = [], []
    for splice in undoing:
        first = bisect_left(ends, splice.start)
        near = later[first : first + 2]
        if splice in near:
            continue
        passed = first + sum(edit.end <= splice.start for edit in near)
        start = splice.start + shifts[passed]
        if any(_conflict(splice, edit) for edit in near):
            problems.append(
                f"{path}: the lines to take back near line {max(start, 0) + 1} have been edited "
                "since. Change them by hand."
            )
        carried.append(Splice(start, start + splice.end - splice.start, splice.lines))
    if problems:
        raise PatchRefused(*problems)
    return carried


def _conflict(undoing: Splice, edit: Splice) -> bool:
    if undoing.start == undoing.end and edit.lines:
        # Restored lines would touch newly written ones, and their order is unknown.
        return edit.start <= undoing.start <= edit.end
    return undoing.start < edit.end and edit.start < undoing.end
