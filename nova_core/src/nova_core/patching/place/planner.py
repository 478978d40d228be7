"""Carrying out a patch's edits in memory: update, create, replace, delete, rename and copy."""

import re
import unicodedata

from nova_core.errors import NovaError, PatchRefused
from nova_core.patching.changes import FileChange, Plan
from nova_core.patching.document import Document, rewrite
from nova_core.patching.edits import Action, FileEdit, Hunk, match_key
from nova_core.patching.place.apply_hunks import apply_hunks
from nova_core.patching.place.indexed_file import nonblank_keys
from nova_core.patching.place.patched_files import Files, PatchedFiles
from nova_core.patching.place.whole_files import (
    check_deleted_lines,
    whole_file_bytes,
    whole_file_text,
)


def plan_edits(edits: list[FileEdit], files: Files) -> tuple[Plan, list[str]]:
    """What the edits do to the files, and the problems. With any problem the plan is void."""
    planner = _Planner(files)
    planner.run(edits)
    plan = Plan(planner.changes(), tuple(dict.fromkeys(planner.files.repairs)))
    return plan, planner.problems + _collisions(plan.changes)


class _Planner:
    def __init__(self, files: Files) -> None:
        self.files = PatchedFiles(files)
        self.problems: list[str] = []
        self.waiting: dict[str, list[Hunk]] = {}
        """Hunks are gathered by file, so that all are placed against the same original."""
        self.origins: dict[str, str] = {}
        self.modes: dict[str, bool] = {}
        self.deleted_unseen: set[str] = set()

    def run(self, edits: list[FileEdit]) -> None:
        for edit in edits:
            try:
                path = self._edit(edit)
                if edit.executable is not None:
                    self.modes[path] = edit.executable
            except NovaError as error:
                self._report(error, edit.name)
        for path in list(self.waiting):
            self._apply_waiting(path)

    def changes(self) -> tuple[FileChange, ...]:
        files = self.files
        changes = []
        for path in files.edited | self.modes:
            before, after = files.original[path], files.read(path)
            origin = self.origins.get(path)
            moved = origin and before is None and files.original[origin] is not None
            origin = origin if origin and moved and not files.exists(origin) else None
            mode = None if after is None else self.modes.get(path)
            if before != after or mode is not None:
                changes.append(FileChange(path, before, after, origin, mode))
        return tuple(changes)

    def _report(self, error: NovaError, name: str) -> None:
        if isinstance(error, PatchRefused):
            self.problems += error.problems
        else:
            named = name.removeprefix("b/").removeprefix("a/") in str(error)
            self.problems.append(str(error) if named else f"{name}: {error}")

    def _apply_waiting(self, path: str) -> None:
        hunks = self.waiting.pop(path, None)
        if not hunks:
            return
        try:
            document, repairs = apply_hunks(
                Document.read(path, self.files.read(path) or b""), hunks
            )
            self.files.edited[path] = document.to_bytes()
            self.files.repairs += repairs
        except NovaError as error:
            self._report(error, path)

    def _edit(self, edit: FileEdit) -> str:
        if edit.action in (Action.RENAME, Action.COPY):
            return self._move(edit)
        path = self.files.target(edit)
        if edit.action is Action.UPDATE and not self._creates(path, edit):
            path = self.files.existing(path)
            if not edit.hunks and edit.executable is None:
                raise PatchRefused(f"{path} is named, but no hunk follows. Send its changes.")
            self.waiting.setdefault(path, []).extend(edit.hunks)
            return path
        self._apply_waiting(path)
        if edit.action is Action.DELETE:
            self._delete(path, edit)
        else:
            self._write(path, edit)
        return path

    def _creates(self, path: str, edit: FileEdit) -> bool:
        """Whether an edit that only adds lines, to no file, is a new file with the wrong header."""
        if self.files.exists(path) or len(edit.hunks) != 1:
            return False
        hunk = edit.hunks[0]
        if hunk.numbers and hunk.numbers[:2] == (0, 0):
            return True
        placed = hunk.headings or hunk.at_end or (hunk.numbers and hunk.numbers.old_start > 1)
        return not placed and not nonblank_keys(hunk.old) and not self.files.same_ending(path)

    def _move(self, edit: FileEdit) -> str:
        files = self.files
        old, new = edit.old_name or "", edit.name
        if (
            old.startswith("a/")
            and new.startswith("b/")
            and not files.exists(files.project.resolve(old))
        ):
            old, new = old[2:], new[2:]
        source, path = files.existing(files.project.resolve(old)), files.project.resolve(new)
        if source != path:
            if source.casefold() == path.casefold():
                raise PatchRefused(_differ_by_case(source, path))
            if files.exists(path):
                raise PatchRefused(f"{source} can't become {path}, which already exists.")
            self._check_may_replace(path)
            if edit.action is Action.COPY:  # as in Git, of the file before this patch
                files.edited[path] = files.original[source] or files.read(source)
            else:
                self._apply_waiting(source)
                files.edited[path], files.edited[source] = files.read(source), None
                self.origins[path] = self.origins.pop(source, source)
        self.waiting.setdefault(path, []).extend(edit.hunks)
        return path

    def _delete(self, path: str, edit: FileEdit) -> None:
        data = self.files.read(path)
        if data is None:
            raise PatchRefused(f"{path} can't be deleted: it doesn't exist.")
        if any(match_key(line.text) for hunk in edit.hunks for line in hunk.lines):
            check_deleted_lines(path, data, edit)
        else:
            self.deleted_unseen.add(path)
        self.files.edited[path] = None
        self.origins.pop(path, None)

    def _check_may_replace(self, path: str) -> None:
        unseen = self.files.exists(path) or path in self.deleted_unseen
        if unseen and self.files.original[path] and not self.files.project.read_in_full(path):
            raise PatchRefused(
                f"{path} can't be replaced whole, because you haven't read all of it. "
                "Ask for the file first, or send a diff."
            )

    def _write(self, path: str, edit: FileEdit) -> None:
        """Create a file, or replace all of one."""
        before = self.files.read(path)
        text = whole_file_text(path, edit)
        if before is not None and edit.action is not Action.REPLACE:
            same = before and rewrite(path, before, text).after == before
            raise PatchRefused(
                f"{path} is already applied: it exists with this content. Leave it out."
                if same
                else f"{path} is given as a new file, but it exists. Send a diff against it, or "
                "`*** Replace File:` if you have read all of it."
            )
        self._check_may_replace(path)
        if before is None and path in self.files.edited and path not in self.origins.values():
            before = self.files.original[path]
        if edit.action is Action.REPLACE and before and not text:
            raise PatchRefused(f"{path}: `*** Replace File:` is followed by no `+` lines.")
        self.files.edited[path] = whole_file_bytes(path, before, text)


def _differ_by_case(first: str, second: str) -> str:
    return (
        f"{first} and {second} differ only by case, so they are one file on Windows and macOS. "
        "Use one spelling, or another name."
    )


def _collisions(changes: tuple[FileChange, ...]) -> list[str]:
    problems = []
    folded: dict[str, str] = {}
    for change in changes:
        other = folded.setdefault(unicodedata.normalize("NFC", change.path).casefold(), change.path)
        if other != change.path:
            problems.append(_differ_by_case(other, change.path))
    for name, path in folded.items():
        folders = (name[: slash.start()] for slash in re.finditer("/", name))
        problems += [
            f"{folded[folder]} can't be both a file and the folder of {path} in one patch."
            for folder in folders
            if folder in folded
        ]
    return problems
