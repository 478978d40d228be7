"""The changes that a check or a review has left out, each file with the reason."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from nova_core.api import FileDiff, NovaError, Operation, OwnChanges, Workspace, read_patch
from nova_review.own.selection import Selection

LeftOut = dict[str, str]

UNCOMMITTED = "uncommitted changes"
UNREAD = "binary, too large, a link or filtered by Git"
CLOSED = "hidden from models, and not read"
NEVER_READ = {UNREAD, CLOSED}
HIDDEN = "hidden from models, so only checked locally"
GENERATED = "generated and long, so only checked locally"
_BY_NOVA = "earlier patches of Nova's"
_MOST_NAMED = 10


def unread(change: OwnChanges) -> LeftOut:
    return {path: CLOSED if path in change.hidden else UNREAD for path in change.unread}


def tell_of_other_folders(workspace: Workspace) -> None:
    if not (workspace.root / ".git").exists():
        workspace.person.tell(
            f"Only changes in {workspace.root} were read, not the rest of the repository."
        )


def beside_selection(workspace: Workspace, selection: Selection, change: OwnChanges) -> LeftOut:
    left_out = unread(change)
    if selection.kind == "uncommitted":
        return left_out
    uncommitted = workspace.own_changes()
    if selection.staged:
        staged = {each.path: each for each in read_patch(change.diff)}
        covered = [
            each.path for each in read_patch(uncommitted.diff) if each == staged.get(each.path)
        ]
        # A staged change that was then taken back in the working folder differs too.
        paths = {*uncommitted.paths, *staged} - {*covered, *change.unread}
        return left_out | dict.fromkeys(sorted(paths), "changes that are not staged")
    seen = change.paths if selection.has_working_files else []
    reason = "untracked" if selection.has_working_files else UNCOMMITTED
    return left_out | {path: reason for path in uncommitted.paths if path not in seen}


def beside_patch(workspace: Workspace, checked: Operation | None) -> LeftOut:
    """What is uncommitted, apart from this patch if it is applied."""
    try:
        uncommitted = workspace.own_changes()
    except NovaError:  # no Git, so nothing is known to be uncommitted
        return {}
    applied = _applied(workspace, uncommitted.paths)
    files, left_out = read_patch(uncommitted.diff), LeftOut()
    for path in uncommitted.paths:
        names = _names_of(path, [*files, *(x for each in applied.values() for x in each)])
        makers = _made_by(_net(files, names), names, applied)
        if not checked or makers != [checked.id]:
            left_out[path] = _BY_NOVA if makers else UNCOMMITTED
    return left_out


def described(left_out: Mapping[str, str], verb: str) -> list[str]:
    lines = []
    for reason in dict.fromkeys(left_out.values()):
        paths = [path for path, why in left_out.items() if why == reason]
        lines.append(f"Not {verb} ({reason}): {named(paths)}")
    return lines


def as_json(left_out: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"file": path, "why": why} for path, why in left_out.items()]


def named(paths: Sequence[str]) -> str:
    more = len(paths) - _MOST_NAMED
    return ", ".join(paths[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _applied(workspace: Workspace, paths: Sequence[str]) -> dict[str, list[FileDiff]]:
    """Nova's applied patches that touch these files, the latest first."""
    found, wanted = {}, set(paths)
    for each in reversed(workspace.operations()):
        if each.status == "APPLIED" and not wanted.isdisjoint(each.paths):
            with suppress(NovaError):  # the user has cleared old patches away
                found[each.id] = read_patch(workspace.diff(each.id))
    return found


def _names_of(path: str, files: Iterable[FileDiff]) -> set[str]:
    """Git and Nova may differ on whether a file was renamed, or deleted and added."""
    renames = [{each.path, each.old_path} for each in files if each.old_path]
    return {path}.union(*(names for names in renames if path in names))


def _net(files: Iterable[FileDiff], names: set[str]) -> Counter[str]:
    """How often each line was gained or lost. Unlike a diff, that adds up over patches."""
    net = Counter[str]()
    for file in (each for each in files if each.path in names):
        net.update(line.text for line in file.lines("+"))
        net.subtract(line.text for line in file.lines("-"))
    return net


def _made_by(
    change: Counter[str], names: set[str], applied: Mapping[str, Sequence[FileDiff]]
) -> list[str]:
    """The latest patches, if they add up to the change. Those before them are committed."""
    total, makers = Counter[str](), []
    for patch, files in applied.items():
        if any(each.path in names for each in files):
            total.update(_net(files, names))
            makers.append(patch)
            if total == change:
                return makers
    return []
