"""The project's files while a patch is planned, and which of them a name in the patch means."""

import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from typing import Protocol

from nova_core.errors import NovaError, PatchRefused
from nova_core.patching.document import Document
from nova_core.patching.edits import Action, FileEdit, Naming
from nova_core.patching.place.plain_names import plain_name

_PREFIX = re.compile(r"[abciwo12][/\\](?=.)")
_SIDES = {("old", "new"), ("before", "after"), ("original", "modified"), ("orig", "new")}
_TAG = re.compile(r"[-_.~@ ][^\W_]+(?![^/]*/)")
_COPY_SUFFIX = re.compile(r"(?:\.(?:orig|original|old|bak|new|modified)|~)$")


class Files(Protocol):
    """What planning needs from the project. An error about a path must name that path."""

    def resolve(self, raw: str) -> str:
        """The normal relative POSIX path, whether or not the file exists. Raises PathRefused."""

    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None when it is absent."""

    def paths(self) -> Sequence[str]:
        """Every visible file. Slow: asked only about a name that doesn't exist."""

    def read_in_full(self, path: str) -> bool:
        """Whether the patch's author has seen all of the file, and so may replace it."""


class PatchedFiles:
    """The files as the edits so far have left them. Each is read from the project once."""

    def __init__(self, project: Files, root: str, notes: list[tuple[str, str]]) -> None:
        self.project = project
        self.root = root
        self.notes = notes
        self.original: dict[str, bytes | None] = {}
        self.edited: dict[str, bytes | None] = {}

    def read(self, path: str) -> bytes | None:
        if path not in self.original:
            self.original[path] = self.project.read(path)
        return self.edited.get(path, self.original[path])

    def exists(self, path: str) -> bool:
        return self.read(path) is not None

    @cached_property
    def _paths(self) -> Sequence[str]:
        return self.project.paths()

    def has(self, name: str) -> bool:
        """Whether there is such a file, or such a folder if the name ends in a slash."""
        if name.endswith("/"):
            return any(path.startswith(name) for path in self._paths)
        with suppress(NovaError):
            return self.exists(self.project.resolve(name))
        return False

    def make_names_plain(self, edit: FileEdit) -> None:
        written, in_prose = edit.name, edit.naming is not Naming.HEADER
        edit.name = plain_name(written, self.root, self.has, in_prose=in_prose)
        if edit.old_name:
            edit.old_name = plain_name(edit.old_name, self.root, self.has, in_prose=in_prose)
        if edit.name != written and edit.action is not Action.SHOW:
            path = self.paths_named(edit)[-1]
            self.notes.append((path, f"{path}: its name was written with more around it."))

    def paths_named(self, edit: FileEdit) -> list[str]:
        """The paths that an edit is most likely about, even if it can't be carried out."""
        moves = edit.action in (Action.RENAME, Action.COPY)
        names = [edit.old_name or "", edit.name] if moves else [edit.name]
        paths = [re.sub("^[ab]/", "", name) or "?" for name in names]
        with suppress(NovaError):
            paths = list(map(self.lookup, names)) if moves else [self.target(edit)]
            if edit.action in (Action.UPDATE, Action.SHOW) and not self.exists(paths[0]):
                found = self.same_ending(paths[0])
                paths = found if len(found) == 1 else [re.sub("^[ab]/", "", paths[0])]
        return paths

    def lines_for(self, edit: FileEdit) -> list[str]:
        """The lines that an edit's hunks should quote. None are known if it names no text file."""
        path = self.paths_named(edit)[0]
        with suppress(NovaError):
            return Document.read(path, self.read(path) or b"").lines
        return []

    def target(self, edit: FileEdit) -> str:
        """The path that an edit changes or creates. It may not exist."""
        if edit.action is Action.UPDATE and edit.old_name not in (None, edit.name):
            return self._one_of_two(edit.old_name or "", edit.name)
        if edit.action is Action.CREATE:
            prefixed = edit.prefixed and edit.name.startswith(("b/", "b\\"))
            if edit.prefixed and edit.name.startswith("a/"):
                prefixed = not any(path.startswith("a/") for path in self._paths)
            return self.project.resolve(edit.name[2:] if prefixed else edit.name)
        if edit.prefixed and edit.name.startswith(("a/", "b/")):
            plain = self.project.resolve(edit.name[2:])
            if self.exists(plain):
                return plain
        return self.lookup(edit.name)

    def lookup(self, name: str) -> str:
        """A name as written, or without a diff's prefix if only that exists."""
        path = self.project.resolve(name)
        if _PREFIX.match(name) and not self.exists(path):
            plain = self.project.resolve(name[2:])
            return plain if self.exists(plain) else path
        return path

    def _one_of_two(self, old: str, new: str) -> str:
        (old_top, old_rest), (new_top, new_rest) = (
            re.split(r"[/\\]|$", name, maxsplit=1) for name in (old, new)
        )
        lettered = _PREFIX.match(old) and _PREFIX.match(new)
        sides = (old_top, new_top) in _SIDES and not self.exists(self.project.resolve(old))
        if (old_top, new_top) == ("a", "b") or (old_rest == new_rest != "" and (lettered or sides)):
            old, new = old_rest, new_rest
        first, second = self.lookup(old), self.lookup(new)
        if first == second:
            return first
        if _COPY_SUFFIX.sub("", first) == second or (
            self.exists(second) and not self.exists(first)
        ):
            path = second
        elif _COPY_SUFFIX.sub("", second) == first and not self.exists(second):
            path = first
        elif versioned := self._unversioned(first, second):
            path = versioned
        else:
            raise PatchRefused(
                f"The header names two files, {first} and {second}. To edit a file, name it on "
                "both the `---` and the `+++` line. To rename it, add `diff --git`, "
                "`rename from` and `rename to` lines."
            )
        self.notes.append((path, f"{path}: its header also named another file, which was ignored."))
        return path

    def _unversioned(self, first: str, second: str) -> str | None:
        """The one file of which both names are versions, as `ui.js-v1` and `ui_new.js` are."""
        plain = [{x[: m.start()] + x[m.end() :] for m in _TAG.finditer(x)} for x in (first, second)]
        found = [path for path in plain[0] & plain[1] if self.has(path)]
        unique = len(found) == 1 and not self.exists(first) and not self.exists(second)
        return self.project.resolve(found[0]) if unique else None

    def existing(self, path: str) -> str:
        """`path`, or the one file that it names with folders left out or in the wrong case."""
        if self.exists(path):
            return path
        if path in self.edited:
            raise PatchRefused(f"{path} is changed after the patch has deleted or renamed it.")
        same_ending = self.same_ending(path)
        if len(same_ending) == 1 and self.exists(found := self.project.resolve(same_ending[0])):
            self.notes.append((found, f"{found}: the patch called it {path}."))
            return found
        name = path.rpartition("/")[2]
        close = same_ending or [other for other in self._paths if other.rpartition("/")[2] == name]
        if not close:
            nearby = [other for other in self._paths if name[:3] in other or name[-7:] in other]
            close = get_close_matches(path, nearby[:2000], cutoff=0.7)
        hint = f" Did you mean {' or '.join(close[:5])}?" if close else ""
        raise PatchRefused(
            f"{path} doesn't exist.{hint} Give the path from the project's root, or create the "
            "file with `--- /dev/null`."
        )

    def same_ending(self, path: str) -> list[str]:
        ending = f"/{path.casefold()}"
        return [other for other in self._paths if f"/{other.casefold()}".endswith(ending)]
