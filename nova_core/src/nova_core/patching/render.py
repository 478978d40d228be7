"""Writing changes as a clean unified diff. This, not the model's text, is shown and stored."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from nova_core.patching.changes import FileChange
from nova_core.patching.line_diff import Difference, differences
from nova_core.patching.quoting import quote, unquote
from nova_core.system.text import NotText, decode_text

_CONTEXT = 3
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SECTION = re.compile(r"^(?=diff --git )", re.MULTILINE)
_RENAME = re.compile(r"^rename from (.*)\nrename to (.*)$", re.MULTILINE)

Context = Callable[[str, str, Difference], tuple[int, int]]
"""From a path, its new text and a difference, to a slice of the new lines that is to be shown."""


@dataclass(frozen=True)
class FileStat:
    path: str
    kind: Literal["modified", "added", "deleted", "renamed"]
    added: int
    removed: int
    old_path: str | None = None


def diff_text(data: bytes) -> str:
    """The text that diffs are made against: decoded, with LF. A binary file is one line."""
    try:
        return decode_text(data)
    except NotText:
        return f"(binary file, {len(data)} bytes, SHA-256 {sha256(data).hexdigest()[:12]})\n"


def render_diff(changes: Sequence[FileChange], more: Context | None = None) -> str:
    """Each difference gets three lines of context, and whatever `more` asks for."""
    deleted = {change.path: change.before for change in changes if change.after is None}
    moved = {change.renamed_from for change in changes}
    parts: list[str] = []
    for change in changes:
        if change.renamed_from is not None and change.renamed_from in deleted:
            parts += _file(change, change.renamed_from, deleted[change.renamed_from], more)
        elif change.after is not None or change.path not in moved:
            parts += _file(change, change.path, change.before, more)
    return "".join(parts)


def _file(
    change: FileChange, old_path: str, before: bytes | None, more: Context | None
) -> list[str]:
    if before is None and change.after is None:
        return []
    old_name, new_name = quote(f"a/{old_path}"), quote(f"b/{change.path}")
    mode, other = ("100755", "100644") if change.executable else ("100644", "100755")
    lines = []
    if before is None:
        lines.append(f"new file mode {mode}\n")
    elif change.after is None:
        lines.append("deleted file mode 100644\n")
    elif change.executable is not None:
        lines.append(f"old mode {other}\nnew mode {mode}\n")
    if old_path != change.path:
        lines.append(f"rename from {quote(old_path)}\nrename to {quote(change.path)}\n")
    old, new = (_LINE.findall(diff_text(data or b"")) for data in (before, change.after))
    if old != new:
        lines.append(_name_line("---", "/dev/null" if before is None else old_name))
        lines.append(_name_line("+++", "/dev/null" if change.after is None else new_name))
        text, groups = "".join(new), []
        for each in differences(old, new):
            start, end = more(change.path, text, each) if more else (len(new), 0)
            start, end = min(start, each.new_start - _CONTEXT), max(end, each.new_end + _CONTEXT)
            groups.append(_Group(max(start, 0), min(end, len(new)), [each]))
        for group in _joined(groups):
            lines += _hunk(old, new, group)
    return [f"diff --git {old_name} {new_name}\n", *lines] if lines else []


def _name_line(mark: str, name: str) -> str:
    return f"{mark} {name}\t\n" if " " in name else f"{mark} {name}\n"


@dataclass
class _Group:
    """The differences of one hunk, which shows `new[start:end]`."""

    start: int
    end: int
    differences: list[Difference]


def _joined(groups: list[_Group]) -> list[_Group]:
    joined: list[_Group] = []
    for group in sorted(groups, key=lambda each: each.start):
        if joined and group.start <= joined[-1].end:
            joined[-1].end = max(joined[-1].end, group.end)
            joined[-1].differences += group.differences
        else:
            joined.append(group)
    return joined


def _hunk(old: list[str], new: list[str], group: _Group) -> Iterator[str]:
    found = sorted(group.differences)
    first, last = found[0], found[-1]
    lead, trail = first.new_start - group.start, group.end - last.new_end
    old_range = _range(first.start - lead, last.end + trail)
    yield f"@@ -{old_range} +{_range(group.start, group.end)} @@\n"
    done = first.start - lead
    for difference in found:
        yield from _marked(" ", old[done : difference.start])
        yield from _marked("-", old[difference.start : difference.end])
        yield from _marked("+", new[difference.new_start : difference.new_end])
        done = difference.end
    yield from _marked(" ", old[done : done + trail])


def _range(start: int, end: int) -> str:
    return f"{start + 1 if end > start else start},{end - start}"


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield mark + line + ("" if line[-1] == "\n" else "\n\\ No newline at end of file\n")


def diff_stats(diff: str) -> list[FileStat]:
    """What each file gains and loses in a diff made by `render_diff`."""
    return [_stat(section) for section in _SECTION.split(diff) if section.strip()]


def _stat(section: str) -> FileStat:
    from unidiff.patch import PatchSet

    # unidiff splits names with spaces wrongly, so it is given the hunks alone.
    header, at, hunks = section.partition("\n@@")
    counts = PatchSet(f"--- a\n+++ b{at}{hunks}" if at else "")
    if rename := _RENAME.search(header):
        old_path, path = map(unquote, rename.groups())
        return FileStat(path, "renamed", counts.added, counts.removed, old_path)
    names = header.partition("\n")[0].removeprefix("diff --git ")
    path = unquote(names[: len(names) // 2])[2:]
    if "\nnew file mode" in header:
        return FileStat(path, "added", counts.added, 0)
    if "\ndeleted file mode" in header:
        return FileStat(path, "deleted", 0, counts.removed)
    return FileStat(path, "modified", counts.added, counts.removed)
