"""Fitting changes to files that have been edited elsewhere since the changes were worked out."""

from collections.abc import Iterable
from dataclasses import replace

from nova_core.changes.as_text import reverse_as_text
from nova_core.errors import PatchRefused
from nova_core.patching.changes import FileChange
from nova_core.project.files import ProjectFiles


def refit(changes: Iterable[FileChange], files: ProjectFiles) -> list[FileChange] | None:
    """The same changes, with every later edit kept. None if any of them overlap."""
    fitted = []
    for change in changes:
        if (current := files.read(change.path)) == change.before:
            fitted.append(change)
        elif current is None or change.before is None or change.after is None:
            return None
        else:
            # To make a change in edited text is to take its opposite back out of that text.
            opposite = FileChange(change.path, change.after, change.before)
            try:
                fitted.append(
                    replace(
                        change,
                        before=current,
                        after=reverse_as_text(files.forms, opposite, current).after,
                    )
                )
            except PatchRefused:
                return None
    return [
        each for each in fitted if each.before != each.after or each.executable is not None
    ] or None
