"""Carrying out a patch's edits in memory: update, create, replace, delete, rename and copy."""

from collections.abc import Iterator
from contextlib import contextmanager

from nova_core.errors import NovaError, PatchRefused, PathRefused, Problem
from nova_core.patching.changes import FileChange
from nova_core.patching.document import Document, rewrite
from nova_core.patching.edits import Action, FileEdit, Hunk, Naming
from nova_core.patching.outcome import Outcome
from nova_core.patching.place import shown_files, whole_files
from nova_core.patching.place.apply_hunks import apply_hunks
from nova_core.patching.place.chat_damage import CheckedEdit, undo_chat_damage
from nova_core.patching.place.collisions import differ_by_case
from nova_core.patching.place.conflicts import check_conflicts
from nova_core.patching.place.hunk_errors import HunkError, Settle, settler
from nova_core.patching.place.indexed_file import nonblank_keys
from nova_core.patching.place.patched_files import Files, PatchedFiles
from nova_core.patching.place.tabs import needed_tabs
from nova_core.patching.read.line_reader import Reading


class EditPlanner:
    """Prose that only the files can tell from a hunk's lines is added to `reading`."""

    def __init__(self, files: Files, root: str, reading: Reading) -> None:
        self.reading = reading
        self.outcome = Outcome()
        self.files = PatchedFiles(files, root, self.outcome.notes)
        self.used: list[tuple[str, FileEdit]] = []
        """The edits that are part of the patch, each with its path."""
        self.waiting: dict[str, list[Hunk]] = {}
        """Hunks are gathered by file, so that all are placed against the same original."""
        self.origins: dict[str, str] = {}
        self.sources: dict[str, str] = {}
        """For a renamed or copied file, the project file whose lines it holds."""
        self.modes: dict[str, bool] = {}
        self.deleted_unseen: set[str] = set()

    def run(self) -> Outcome:
        edits = []
        for edit in self.reading.edits:
            with self._failing(edit):
                self.files.make_names_plain(edit)
                edits.append(CheckedEdit(edit, self.files.lines_for, self._edits_settler))
        undo_chat_damage(edits, self.reading)
        # A plain block comes last: it may only show what the patch does.
        for shown in (False, True):
            for checked in (each for each in edits if (each.edit.action is Action.SHOW) == shown):
                with self._failing(checked.edit):
                    self._carry_out(checked)
            for path in list(self.waiting):
                self._apply_waiting(path)
        for path in sorted(self.files.edited.keys() - self.outcome.failed):
            self._check_result(path)
        self.outcome.changes = self._changes()
        return self.outcome

    @contextmanager
    def _failing(self, edit: FileEdit) -> Iterator[None]:
        """Record a failure against each file that the edit names."""
        try:
            yield
        except NovaError as error:
            problems = error.problems if isinstance(error, PatchRefused) else [Problem(str(error))]
            paths = self.files.paths_named(edit)
            self.outcome.problems += [(path, each) for each in problems for path in paths]

    def _settler(self, path: str) -> Settle:
        return settler(self.reading.choices, path, self.sources.get(path, path))

    def _edits_settler(self, edit: FileEdit) -> Settle:
        return self._settler(self.files.paths_named(edit)[-1])

    def _carry_out(self, checked: CheckedEdit) -> None:
        edit = self._shown(checked.edit) if checked.edit.action is Action.SHOW else checked.edit
        if not edit:
            return
        if checked.error:
            path = self.files.paths_named(edit)[-1]
            raise PatchRefused(checked.error.problem(path, path))
        path = self._edit(edit)
        self.used.append((path, edit))
        self.outcome.named.add(path)
        self.outcome.notes += [(path, f"{path}: {note}.") for note in checked.notes]
        if edit.executable is not None:
            self.modes[path] = edit.executable

    def _check_result(self, path: str) -> None:
        """What holds for a file's new text, whether it came as hunks or whole."""
        source, after = self.sources.get(path, path), self.files.edited[path]
        if not after or after == (before := self.files.original[source]):
            return
        try:
            old, new = Document.read(path, before or b"").lines, Document.read(path, after)
            check_conflicts(old, new.lines)
            if splices := needed_tabs(path, old, new.lines, self._settler(path)):
                self.files.edited[path] = new.spliced(splices).to_bytes()
                self.outcome.notes.append(
                    (path, f"{path}: spaces became tabs where only tabs work.")
                )
        except HunkError as error:
            self.outcome.problems.append((path, error.problem(path, source)))
        except PatchRefused:
            return  # It is no text, and has only changed places with another file.

    def _changes(self) -> list[FileChange]:
        files = self.files
        changes = []
        for path in files.edited | self.modes:
            before, after = files.original[path], files.read(path)
            origin = self.origins.get(path)
            moved = origin and before is None and files.original[origin] is not None
            origin = origin if origin and moved and not files.exists(origin) else None
            mode = None if after is None else self.modes.get(path)
            if before != after or mode is not None:
                changes.append(
                    FileChange(path, before, after, origin, mode, self.sources.get(path))
                )
        return changes

    def _apply_waiting(self, path: str) -> None:
        if not (hunks := self.waiting.pop(path, None)):
            return
        try:
            document = Document.read(path, self.files.read(path) or b"")
            source = self.sources.get(path, path)
            document, repairs = apply_hunks(
                document, hunks, source, self.reading.prose, self.reading.choices
            )
            self.files.edited[path] = document.to_bytes()
            self.outcome.notes += [(path, repair) for repair in repairs]
        except PatchRefused as refusal:
            self.outcome.problems += [(path, problem) for problem in refusal.problems]

    def _shown(self, edit: FileEdit) -> FileEdit | None:
        """The edit that a plain block under a file's name stands for. None if it is prose."""
        try:
            whole = shown_files.whole_file(edit, self.files, self.outcome, self.reading.choices)
        except PathRefused as refusal:
            if edit.naming is Naming.LABEL:
                self.outcome.notes.append(("", f"{refusal} Its code block is not applied."))
            return None
        if whole:
            self.outcome.notes.append(
                (whole.name, f"{whole.name}: a plain code block is all of it.")
            )
            for row in edit.rows:
                del self.reading.prose[row]
            self.reading.code_rows.difference_update(edit.rows)
        return whole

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
            self.outcome.links += [{source, path}] if edit.action is Action.RENAME else []
            if source.casefold() == path.casefold():
                raise PatchRefused(differ_by_case(source, path))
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
            whole_files.check_deleted_lines(
                path, data, edit, self.reading.prose, self._settler(path)
            )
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
        settle = self._settler(path)
        text = whole_files.given_text(path, edit, self.reading.prose, settle)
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
        self.files.edited[path], notes = whole_files.to_bytes(path, before, text, settle)
        self.outcome.notes += [(path, f"{path}: {note}.") for note in notes]
