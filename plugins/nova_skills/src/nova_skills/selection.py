"""The text that a skill works on, and putting a result in its place."""

import re
import textwrap
from dataclasses import dataclass

from nova_core.api import NovaError, UsageError, Workspace
from nova_skills import folders

_RANGE = re.compile(r"(.+?):(\d{1,9})(?:-(\d{0,9}))?")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass(frozen=True)
class Passage:
    """A model neither sees nor changes the blank lines at the edges, nor the last line end."""

    above: str
    text: str
    below: str

    @classmethod
    def of(cls, whole: str) -> "Passage":
        start = whole.rfind("\n", 0, len(whole) - len(whole.lstrip())) + 1
        end = whole.find("\n", len(whole.rstrip()))
        end = len(whole) if end < 0 else max(end, start)
        return cls(whole[:start], whole[start:end], whole[end:])

    def replaced(self, result: str) -> str:
        return self.above + self._indented(result) + self.below

    def followed_by(self, result: str) -> str:
        return f"{self.above}{self.text}\n\n{self._indented(result)}{self.below}"

    def _indented(self, result: str) -> str:
        """Chats often drop the margin that all the lines share, or just the first line's."""
        margin = _margin(self.text)
        if not margin or result[:1] in " \t":
            return result
        rest = result.partition("\n")[2]
        nested = self.text.partition("\n")[2]
        if rest.strip() and _margin(rest).startswith(_margin(nested) or margin):
            return margin + result
        return textwrap.indent(result, margin)


@dataclass(frozen=True)
class Selection:
    path: str
    label: str
    """`path`, with the range if there is one."""
    before: str
    selected: str
    after: str

    @classmethod
    def read(cls, workspace: Workspace, typed: str) -> "Selection":
        """`typed` is FILE, FILE:A, FILE:A- or FILE:A-B."""
        ranged = _RANGE.fullmatch(typed)
        path = folders.project_path(workspace.root, ranged[1] if ranged else typed)
        if (text := workspace.read(path)) is None:
            raise NovaError(f"{path} does not exist. Name a file, as FILE or FILE:A-B.")
        if not ranged:
            return cls(path, path, "", text, "")
        lines, first = _LINE.findall(text), int(ranged[2])
        last = first if ranged[3] is None else int(ranged[3] or max(len(lines), first))
        if not 1 <= first <= last:
            raise UsageError(f"{typed} is no range. Lines count from 1, as in {path}:3-8.")
        if first > len(lines):
            raise NovaError(f"{path} ends at line {len(lines)}. Choose lines that it has.")
        last = min(last, len(lines))
        before, selected, after = lines[: first - 1], lines[first - 1 : last], lines[last:]
        return cls(path, f"{path}:{first}-{last}", *map("".join, (before, selected, after)))

    def rewritten(self, current: str | None, new: str) -> str | None:
        """The file as it is now, with `new` for the selected lines. None if they can't be found."""
        old = self.before + self.selected + self.after
        if current == old:
            return self.before + new + self.after
        # In a changed file, the selection is found again only if it occurs once, before and now.
        if current is None or len(self._places(old)) != 1:
            return None
        if len(places := self._places(current)) != 1:
            return None
        return current[: places[0]] + new + current[places[0] + len(self.selected) :]

    def _places(self, text: str) -> list[int]:
        end = "" if self.selected.endswith("\n") else "$"
        pattern = f"(?m)^(?={re.escape(self.selected)}{end})"
        return [found.start() for found in re.finditer(pattern, text)]


def _margin(text: str) -> str:
    margins = re.findall(r"(?m)^[ \t]*(?=\S)", text)
    return min(margins, key=len, default="")
