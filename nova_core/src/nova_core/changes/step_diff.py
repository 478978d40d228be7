"""A step as the person reads it: a list of files, and a diff."""

from collections.abc import Callable
from contextlib import suppress

from nova_core.contracts.events import ChangedFiles, HowChanged
from nova_core.errors import NovaError
from nova_core.history.shown import as_shown
from nova_core.history.timeline import Step, StepFile
from nova_core.history.transaction import Version
from nova_core.patching.changes import FileChange
from nova_core.patching.render import render_diff
from nova_core.project.forms import Forms

_MOST_DIFFED_BYTES = 8 * 1024 * 1024


def describe(step: Step, content: Callable[[str], bytes], forms: Forms) -> ChangedFiles:
    """Every file is listed. Switching branches can change too much to make a diff of it all."""

    def read(version: Version | None) -> bytes | None:
        if version is None:
            return None
        data = content(version.sha256)
        return b"(link to %b)\n" % data if version.link else data

    changes, room = [], _MOST_DIFFED_BYTES
    for file in step.files:
        if room < 0:
            break
        before, after = read(file.before), read(file.after)
        room -= len(before or b"") + len(after or b"")
        changes.append(FileChange(file.path, before, after, file.renamed_from, _executable(file)))
    with suppress(NovaError):  # a command can leave a file that fits none of its forms
        changes = as_shown(forms, changes)
    return ChangedFiles({file.path: _how(file) for file in step.files}, render_diff(changes))


def _executable(file: StepFile) -> bool | None:
    was, now = (bool(each and (each.mode or 0) & 0o100) for each in (file.before, file.after))
    return now if file.after and was != now else None


def _how(file: StepFile) -> HowChanged:
    if file.before is None or file.after is None:
        return "added" if file.after else "deleted"
    return "mode changed" if file.before.sha256 == file.after.sha256 else "modified"
