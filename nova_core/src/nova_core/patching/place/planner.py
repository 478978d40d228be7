"""Carrying out a patch's edits in memory: update, create, replace, delete, rename and copy."""

import re
import unicodedata

from nova_core.errors import NovaError, PatchRefused, Problem
from nova_core.patching.changes import FileChange, Plan
from nova_core.patching.document import Document, rewrite
from nova_core.patching.edits import Action, FileEdit, Hunk
from nova_core.patching.place import whole_files
from nova_core.patching.place.apply_hunks import apply_hunks
from nova_core.patching.place.hunk_errors import HunkError
from nova_core.patching.place.indexed_file import nonblank_keys
from nova_core.patching.place.patched_files import Files, PatchedFiles


def plan_edits(edits: list[FileEdit], files: Files, earlier: list[Problem]) -> Plan:
    """What the edits do to the files. Refused for any problem, the `earlier` ones included."""
    planner = _Planner(files)
    planner.run(edits)
    changes = planner.changes()
    if problems := [*earlier, *planner.problems, *map(Problem, _collisions(changes))]:
        raise PatchRefused(*dict.fromkeys(problems))
    if not changes:
        raise PatchRefused("The patch changes nothing: the files already read that way.")
    return Plan(changes, tuple(dict.fromkeys(planner.files.repairs)))


class _Planner:
    def __init__(self, files: Files) -> None:
        self.files = PatchedFiles(files)
        self.problems: list[Problem] = []
        self.waiting: dict[str, list[Hunk]] = {}
        """Hunks are gathered by file, so that all are placed against the same original."""
        self.origins: dict[str, str] = {}
        self.sources: dict[str, str] = {}
        """For a renamed or copied file, the project file whose lines it holds."""
        self.modes: dict[str, bool] = {}
        self.deleted_unseen: set[str] = set()

    def run(self, edits: list[FileEdit]) -> None:
        for edit in edits:
            try:
                path = self._edit(edit)
                if edit.executable is not None:
                    self.modes[path] = edit.executable
            except PatchRefused as refusal:
                self.problems += refusal.problems
            except NovaError as error:
                self.problems.append(Problem(str(error)))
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

    def _apply_waiting(self, path: str) -> None:
        if not (hunks := self.waiting.pop(path, None)):
            return
        try:
            document = Document.read(path, self.files.read(path) or b"")
            document, repairs = apply_hunks(document, hunks, self.sources.get(path, path))
            self.files.edited[path] = document.to_bytes()
            self.files.repairs += repairs
        except PatchRefused as refusal:
            self.problems += refusal.problems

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
        try:
            (self._delete if edit.action is Action.DELETE else self._write)(path, edit)
        except HunkError as error:
            raise PatchRefused(error.problem(path, self.sources.get(path, path))) from None
        return path

    def _creates(self, path: str, edit: FileEdit) -> bool:
        """Whether an update of a missing file is really a new file with the wrong header."""
        if self.files.exists(path) or len(edit.hunks) != 1:
            return False
        hunk = edit.hunks[0]
        if hunk.numbers and hunk.numbers[:2] == (0, 0):
            return True
        placed = hunk.headings or hunk.at_end or (hunk.numbers and hunk.numbers.old_start > 1)
        return not placed and not nonblank_keys(hunk.old) and not self.files.same_ending(path)

    def _move(self, edit: FileEdit) -> str:
        files, resolve = self.files, self.files.project.resolve
        old, new = edit.old_name or "", edit.name
        if old.startswith("a/") and new.startswith("b/") and not files.exists(resolve(old)):
            old, new = old[2:], new[2:]
        source, path = files.existing(resolve(old)), resolve(new)
        if source != path:
            if source.casefold() == path.casefold():
                raise PatchRefused(_differ_by_case(source, path))
            if files.exists(path):
                raise PatchRefused(f"{source} can't become {path}, which already exists.")
            self._check_may_replace(path)
            if edit.action is Action.COPY and files.original[source]:
                # As in Git, the copy is of the file as it was before this patch.
                files.edited[path], self.sources[path] = files.original[source], source
            elif edit.action is Action.COPY:
                files.edited[path] = files.read(source)
                self.sources[path] = self.sources.get(source, source)
            else:
                self._apply_waiting(source)
                files.edited[path], files.edited[source] = files.read(source), None
                self.origins[path] = self.origins.pop(source, source)
                self.sources[path] = self.sources.pop(source, source)
        self.waiting.setdefault(path, []).extend(edit.hunks)
        return path

    def _delete(self, path: str, edit: FileEdit) -> None:
        data = self.files.read(path)
        if data is None:
            raise PatchRefused(f"{path} can't be deleted: it doesn't exist.")
        if any(line.key for hunk in edit.hunks for line in hunk.lines):
            whole_files.check_deleted_lines(path, data, edit)
        else:
            self.deleted_unseen.add(path)
        self.files.edited[path] = None
        self.origins.pop(path, None)
        self.sources.pop(path, None)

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
        text = whole_files.given_text(path, edit)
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
        self.files.edited[path] = whole_files.to_bytes(path, before, text)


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
