"""A change as a diff for a model: masked, and with the definitions around it where they fit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from nova_core.chat.finders import Finders
from nova_core.contracts.finding import Excerpt
from nova_core.history.shown import as_shown
from nova_core.outbound.gate import Gate
from nova_core.patching.changes import FileChange, by_file
from nova_core.patching.line_diff import Difference
from nova_core.patching.render import Context, render_diff
from nova_core.project.files import ProjectFiles
from nova_core.project.forms import Forms
from nova_core.system.display import counted

_LONGEST_DEFINITIONS = (2000, 200, 50, 0)  # in lines; each is tried until the diff fits
_SMALL_HOLDER = 60  # lines of a class or function that is shown for a change to one of its parts
_LONG_DELETION = re.compile(
    r"^(?P<start>deleted file mode .*\n---.*\n\+\+\+.*\n@@.*\n(?:-.*\n){40})(?P<rest>(?:-.*\n)+)",
    re.MULTILINE,
)


def masked_diff(
    forms: Forms, gate: Gate, changes: Sequence[FileChange], more: Context | None = None
) -> str:
    """Both versions are checked whole, since a hunk alone may not show that a value is secret."""
    versions = [(each.path, data) for each in changes for data in (each.before, each.after) if data]
    quoted = [text for version in versions for text in forms.quotable(*version)]
    return gate.output("diff", render_diff(as_shown(forms, changes), more), quoted).text


@dataclass
class WideDiff:
    files: ProjectFiles
    finders: Finders

    def text(self, gate: Gate, changes: Sequence[FileChange], room: int) -> str:
        """The bodies of deleted files give way to `room`, then context. No other line does."""
        outline, forms = cache(self.finders.outline), self.files.forms

        def definitions(longest: int, path: str, text: str, at: Difference) -> tuple[int, int]:
            return _around(outline(path, text), at, longest)

        shown = as_shown(forms, changes)
        for longest in _LONGEST_DEFINITIONS:
            whole = render_diff(shown, more := partial(definitions, longest))
            if len(_with_short_deletions(whole)) <= room:
                break
        text = "".join(masked_diff(forms, gate, each, more) for each in by_file(changes).values())
        return text if len(whole) <= room else _with_short_deletions(text)


def _with_short_deletions(diff: str) -> str:
    def shortened(match: re.Match[str]) -> str:
        rest = counted(match["rest"].count("\n"), "more line")
        return f"{match['start']}[not shown: {rest} of this deleted file]\n"

    return _LONG_DELETION.sub(shortened, diff)


def _around(outline: list[Excerpt], at: Difference, longest: int) -> tuple[int, int]:
    """The slice of lines that takes in the definitions in which a difference starts and ends."""
    start, end = at.new_start, at.new_end
    for line in (min(at.new_start + 1, at.new_end), at.new_end):
        holders = [each for each in outline if each.first <= line <= each.last]
        for each in holders:
            most = longest if each is holders[-1] else min(longest, _SMALL_HOLDER)
            if each.last - each.first < most:
                start, end = min(start, each.first - 1), max(end, each.last)
    return start, end
