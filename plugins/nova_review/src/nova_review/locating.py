"""The true file and line of a finding. Models miscount lines, but they copy them well."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from nova_core.api import FileDiff, NovaError, Workspace
from nova_review.check.rules import unspaced
from nova_review.replies import Issue

Lines = dict[int, str]

_LINE_AFTER_NAME = re.compile(r"(?::|#L)(\d{1,9})(?:[-:]L?\d+)?$")
_MARGIN = re.compile(r"^\s*(?:\d+\s*[:|]\s)?[+-]?")
_SHORTEST_PIECE = 4


def locate(workspace: Workspace, issue: Issue, files: Sequence[FileDiff]) -> None:
    """Correct the issue's file and line, and say in `located` whether its quote bears them out."""
    name = issue.file.strip(" `").replace("\\", "/")
    if numbered := _LINE_AFTER_NAME.search(name):
        name, issue.line = name[: numbered.start()], issue.line or int(numbered[1])
    changed = {each.path: each for each in files}
    path = _meant(name, list(changed)) or _meant(name, workspace.files())
    issue.file = name if name in workspace.files() else path or name
    named = _Source(workspace, issue.file, changed.get(issue.file))
    line = named.find(issue.quote, issue.line)
    if line is None and issue.quote.strip():  # perhaps it is the file that is mistaken
        others = {x: _Source(workspace, x, changed[x]).find(issue.quote, None) for x in changed}
        if len(holders := [x for x in others if others[x]]) == 1:
            issue.file, line = holders[0], others[holders[0]]
    if line is None and not named.could_be_at(issue.line):
        line = named.changed_line_with(f"{issue.summary} {issue.why}".split("`")[1::2])
    doubtful = issue.line and (issue.quote.strip() or not named.could_be_at(issue.line))
    issue.line, issue.located = line or issue.line, True if line else False if doubtful else None


def is_on_disk(workspace: Workspace, file: FileDiff) -> bool:
    """Whether the working folder has the file as the change leaves it."""
    on_disk = _read(workspace, file.path)
    return on_disk is None if file.status == "deleted" else _holds(on_disk, file)


class _Source:
    """A file's lines as the change leaves them, as far as they are known."""

    def __init__(self, workspace: Workspace, path: str, diff: FileDiff | None) -> None:
        on_disk = _read(workspace, path)
        if diff and not _holds(on_disk, diff):  # staged, on another branch, or not yet applied
            on_disk = _patched(on_disk, diff)
        self._is_whole = on_disk is not None or diff is None
        self._lines = on_disk or ({x.number: x.text for x in diff.lines("+ ")} if diff else {})
        self._added = {each.number for each in diff.lines("+")} if diff else set()
        self._removed = list(_gaps(diff)) if diff else []

    def could_be_at(self, line: int | None) -> bool:
        return line is not None and bool(self._lines.get(line, "?" * (not self._is_whole)).strip())

    def find(self, quote: str, claimed: int | None) -> int | None:
        """Of several lines that match: the claimed one, else a changed one, else the nearest."""
        rows = [row.strip().strip("`") for row in quote.splitlines()]
        if not (rows := [row for row in rows if row]):
            return None
        kept, removed = self._matches(rows[0], list(self._lines.items())), self._removed
        found = kept or self._matches(rows[0], removed)
        followed = [x for row in rows[1:2] for x in self._matches(row, list(self._lines.items()))]

        def distance(line: int) -> tuple[bool, bool, bool, int]:
            away = abs(line - (claimed or line))
            return line + 1 not in followed, line != claimed, line not in self._added, away

        return min(found, key=distance, default=None)

    def changed_line_with(self, pieces: Sequence[str]) -> int | None:
        added = [(number, self._lines[number]) for number in self._added]
        found = (self._matches(piece, added) for piece in pieces)
        return next((each[0] for each in found if len(each) == 1), None)

    @staticmethod
    def _matches(quote: str, lines: Sequence[tuple[int, str]]) -> list[int]:
        """The lines that are the quote, with or without a diff's mark, or else that hold it."""
        forms = {unspaced(quote), unspaced(_MARGIN.sub("", quote))} - {""}
        pieces = [x for x in (each.strip(".…") for each in forms) if len(x) >= _SHORTEST_PIECE]
        bare = [(number, unspaced(text)) for number, text in lines]
        whole = [number for number, text in bare if text in forms]
        return whole or [number for number, text in bare if any(x in text for x in pieces)]


def _meant(name: str, paths: Sequence[str]) -> str | None:
    """The one path that a name stands for, with folders missing or added in front."""
    name = f"/{name.removeprefix('./').lower()}"
    longer = [path for path in paths if name.endswith(f"/{path.lower()}")]
    shorter = [path for path in paths if f"/{path.lower()}".endswith(name)]
    return max(longer, key=len) if longer else shorter[0] if len(shorter) == 1 else None


def _read(workspace: Workspace, path: str) -> Lines | None:
    with suppress(NovaError, OSError):
        if (text := workspace.read(path)) is not None:
            return dict(enumerate(text.split("\n"), 1))
    return None


def _holds(lines: Lines | None, diff: FileDiff) -> bool:
    if lines is None or diff.status == "deleted":
        return False
    return all(lines.get(each.number) == each.text for each in diff.lines("+ "))


def _patched(old: Lines | None, diff: FileDiff) -> Lines | None:
    """The file after the change, if `old` is the file before it."""
    if old is None or any(old.get(each.number) != each.text for each in diff.lines("-")):
        return None
    removed = {each.number for each in diff.lines("-")}
    texts = [text for number, text in old.items() if number not in removed]
    for each in diff.lines("+"):
        texts.insert(each.number - 1, each.text)
    return new if _holds(new := dict(enumerate(texts, 1)), diff) else None


def _gaps(diff: FileDiff) -> Iterator[tuple[int, str]]:
    """Each removed line, with the number of the line that now stands in its place."""
    for hunk in diff.hunks:
        remaining = [each.number for each in hunk if each.mark != "-"]
        passed = 0
        for line in hunk:
            if line.mark != "-":
                passed += 1
            else:
                yield (
                    remaining[min(passed, len(remaining) - 1)] if remaining else line.number,
                    line.text,
                )
