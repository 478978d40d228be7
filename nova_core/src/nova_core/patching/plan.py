"""Planning a patch: every new file is worked out in memory, or every fault is reported."""

import re
import unicodedata

from nova_core.errors import NovaError, PatchRefused
from nova_core.patching.changes import FileChange, Plan
from nova_core.patching.document import Document, rewrite
from nova_core.patching.edits import Action, FileEdit, Hunk, key
from nova_core.patching.finder import solid_keys
from nova_core.patching.landing import land
from nova_core.patching.merge import reverse
from nova_core.patching.naming import Files, Tree
from nova_core.patching.reply import read_reply
from nova_core.patching.whole import check_listing, content, whole_file

__all__ = ["FileChange", "Files", "Plan", "named_paths", "plan_patch", "reverse", "rewrite"]


def plan_patch(reply: str, files: Files, max_bytes: int) -> Plan:
    """Work out what a bare patch or a whole chat reply does. Raises PatchRefused."""
    if len(reply) > max_bytes or len(reply.encode(errors="replace")) > max_bytes:
        raise PatchRefused(
            f"The patch is over the limit of {max_bytes:,} bytes (maxPatchBytes). "
            "Send it in smaller parts."
        )
    edits, problems = read_reply(reply)
    if not edits and not problems:
        raise PatchRefused(
            "No patch was found. Send a unified diff, with `--- a/PATH` and `+++ b/PATH` above "
            "each file's hunks, in a fence of four backticks."
        )
    planner = _Planner(files)
    problems += planner.run(edits)
    changes = planner.changes()
    problems += _collisions(changes)
    if problems:
        raise PatchRefused(*dict.fromkeys(problems))
    if not changes:
        raise PatchRefused("The patch changes nothing: the files already read that way.")
    return Plan(changes, tuple(dict.fromkeys(planner.tree.repairs)))


def named_paths(reply: str) -> list[str]:
    """The file names in a reply, unchecked, and without the `a/` and `b/` of a diff."""
    names = (
        re.sub(r"^[ab]/", "", name) if edit.prefixed else name
        for edit in read_reply(reply)[0]
        for name in (edit.old_name, edit.name)
        if name
    )
    return list(dict.fromkeys(filter(None, names)))


class _Planner:
    def __init__(self, files: Files) -> None:
        self.tree = Tree(files)
        self.problems: list[str] = []
        self.waiting: dict[str, list[Hunk]] = {}
        """Hunks are gathered by file, so that all are placed against the same original."""
        self.origins: dict[str, str] = {}
        self.modes: dict[str, bool] = {}
        self.deleted_unseen: set[str] = set()

    def run(self, edits: list[FileEdit]) -> list[str]:
        for edit in edits:
            try:
                path = self._edit(edit)
                if edit.executable is not None:
                    self.modes[path] = edit.executable
            except NovaError as error:
                self._report(error, edit.name)
        for path in list(self.waiting):
            self._flush(path)
        return self.problems

    def changes(self) -> tuple[FileChange, ...]:
        tree = self.tree
        changes = []
        for path in tree.edited | self.modes:
            before, after = tree.original[path], tree.read(path)
            origin = self.origins.get(path)
            moved = origin and before is None and tree.original[origin] is not None
            origin = origin if origin and moved and not tree.exists(origin) else None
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

    def _flush(self, path: str) -> None:
        hunks = self.waiting.pop(path, None)
        if not hunks:
            return
        try:
            document, repairs = land(Document.read(path, self.tree.read(path) or b""), hunks)
            self.tree.edited[path] = document.to_bytes()
            self.tree.repairs += repairs
        except NovaError as error:
            self._report(error, path)

    def _edit(self, edit: FileEdit) -> str:
        if edit.action in (Action.RENAME, Action.COPY):
            return self._move(edit)
        path = self.tree.target(edit)
        if edit.action is Action.UPDATE and not self._creates(path, edit):
            path = self.tree.existing(path)
            if not edit.hunks and edit.executable is None:
                raise PatchRefused(f"{path} is named, but no hunk follows. Send its changes.")
            self.waiting.setdefault(path, []).extend(edit.hunks)
            return path
        self._flush(path)
        if edit.action is Action.DELETE:
            self._delete(path, edit)
        else:
            self._write(path, edit)
        return path

    def _creates(self, path: str, edit: FileEdit) -> bool:
        """Whether an edit that only adds lines, to no file, is a new file with the wrong header."""
        if self.tree.exists(path) or len(edit.hunks) != 1:
            return False
        hunk = edit.hunks[0]
        if hunk.numbers and hunk.numbers[:2] == (0, 0):
            return True
        placed = hunk.anchors or hunk.at_end or (hunk.numbers and hunk.numbers.old_start > 1)
        return not placed and not solid_keys(hunk.old) and not self.tree.alike(path)

    def _move(self, edit: FileEdit) -> str:
        tree = self.tree
        old, new = edit.old_name or "", edit.name
        if (
            old.startswith("a/")
            and new.startswith("b/")
            and not tree.exists(tree.files.resolve(old))
        ):
            old, new = old[2:], new[2:]
        source, path = tree.existing(tree.files.resolve(old)), tree.files.resolve(new)
        if source != path:
            if source.casefold() == path.casefold():
                raise PatchRefused(_differ_by_case(source, path))
            if tree.exists(path):
                raise PatchRefused(f"{source} can't become {path}, which already exists.")
            self._check_may_replace(path)
            if edit.action is Action.COPY:  # as in Git, of the file before this patch
                tree.edited[path] = tree.original[source] or tree.read(source)
            else:
                self._flush(source)
                tree.edited[path], tree.edited[source] = tree.read(source), None
                self.origins[path] = self.origins.pop(source, source)
        self.waiting.setdefault(path, []).extend(edit.hunks)
        return path

    def _delete(self, path: str, edit: FileEdit) -> None:
        data = self.tree.read(path)
        if data is None:
            raise PatchRefused(f"{path} can't be deleted: it doesn't exist.")
        if any(key(line.text) for hunk in edit.hunks for line in hunk.lines):
            check_listing(path, data, edit)
        else:
            self.deleted_unseen.add(path)
        self.tree.edited[path] = None
        self.origins.pop(path, None)

    def _check_may_replace(self, path: str) -> None:
        unseen = self.tree.exists(path) or path in self.deleted_unseen
        if unseen and self.tree.original[path] and not self.tree.files.read_in_full(path):
            raise PatchRefused(
                f"{path} can't be replaced whole, because you haven't read all of it. "
                "Ask for the file first, or send a diff."
            )

    def _write(self, path: str, edit: FileEdit) -> None:
        """Create a file, or replace all of one."""
        before = self.tree.read(path)
        text = content(path, edit)
        if before is not None and edit.action is not Action.REPLACE:
            same = before and rewrite(path, before, text).after == before
            raise PatchRefused(
                f"{path} is already applied: it exists with this content. Leave it out."
                if same
                else f"{path} is given as a new file, but it exists. Send a diff against it, or "
                "`*** Replace File:` if you have read all of it."
            )
        self._check_may_replace(path)
        if before is None and path in self.tree.edited and path not in self.origins.values():
            before = self.tree.original[path]
        if edit.action is Action.REPLACE and before and not text:
            raise PatchRefused(f"{path}: `*** Replace File:` is followed by no `+` lines.")
        self.tree.edited[path] = whole_file(path, before, text)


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
