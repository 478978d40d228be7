"""A step as the person reads it: a list of files, and a diff."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from nova_core.contracts.events import ChangedFiles, HowChanged
from nova_core.errors import NovaError
from nova_core.history.shown import as_shown
from nova_core.history.step import NOT_KEPT, SIDES, Step, StepFile, Version
from nova_core.patching.changes import FileChange
from nova_core.patching.render import render_diff
from nova_core.project.files import ProjectFiles

_MOST_DIFFED_BYTES = 8 * 1024 * 1024
_MOST_DIFFED_UNASKED = 100


def describe(
    step: Step, content: Callable[[str], bytes | None], files: ProjectFiles, *, whole: bool = False
) -> ChangedFiles:
    """Every file is listed. One that is hidden or too large has no diff, and nor have very many."""
    listed: dict[str, HowChanged] = {
        file.path: _how(file.before, file.after) for file in step.files
    }
    holding = {path[: path.rfind("/") + 1] for path in (*listed, *step.folders)}
    for folder, modes in step.folders.items():
        if f"{folder}/" not in holding or None not in modes:
            listed[f"{folder}/"] = _how(*modes)
    changes, room = [], _MOST_DIFFED_BYTES
    for file in step.files if whole or len(step.files) <= _MOST_DIFFED_UNASKED else ():
        if room > 0 and not file.hidden and files.shows(file.path, is_folder=False):
            changes += (change := _as_change(file, content))
            room -= sum(len(each.before or b"") + len(each.after or b"") for each in change)
    shown = {change.path for change in changes}
    changes = [c if c.renamed_from in shown else replace(c, renamed_from=None) for c in changes]
    with suppress(NovaError):  # a command can leave a file that fits none of its forms
        changes = as_shown(files.forms, changes)
    visible = [file.path for file in step.files if not file.hidden]
    return ChangedFiles(listed, render_diff(changes), visible)


def executable_change(file: StepFile) -> bool | None:
    was, now = (bool(each and (each.mode or 0) & 0o100) for each in (file.before, file.after))
    return now if file.after and was != now else None


def _as_change(file: StepFile, content: Callable[[str], bytes | None]) -> list[FileChange]:
    sides: list[bytes | None] = []
    for version in (file.on(side) for side in SIDES):
        data = content(version.sha256) if version and version.sha256 != NOT_KEPT else None
        if version and (data is None or len(data) > _MOST_DIFFED_BYTES):
            return []
        sides.append(b"(link to %b)\n" % (data or b"") if version and version.link else data)
    return [FileChange(file.path, sides[0], sides[1], file.renamed_from, executable_change(file))]


def _how(before: Version | int | None, after: Version | int | None) -> HowChanged:
    """Of a file, or of a folder by its modes."""
    if before is None or after is None:
        return "deleted" if after is None else "added"
    if isinstance(before, Version) and isinstance(after, Version) and before.sha256 != after.sha256:
        return "modified"
    return "mode changed"
