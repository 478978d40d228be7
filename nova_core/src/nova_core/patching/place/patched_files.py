"""The project's files while a patch is planned, and which of them a name in the patch means."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Protocol

from nova_core.errors import PatchRefused
from nova_core.patching.edits import Action, FileEdit

_PREFIX = re.compile(r"[abciwo12][/\\](?=.)")
_SIDES = {("old", "new"), ("before", "after"), ("original", "modified"), ("orig", "new")}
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

    def __init__(self, project: Files) -> None:
        self.project = project
        self.original: dict[str, bytes | None] = {}
        self.edited: dict[str, bytes | None] = {}
        self.repairs: list[str] = []

    def read(self, path: str) -> bytes | None:
        if path not in self.original:
            self.original[path] = self.project.read(path)
        return self.edited.get(path, self.original[path])

    def exists(self, path: str) -> bool:
        return self.read(path) is not None

    @cached_property
    def _paths(self) -> Sequence[str]:
        return self.project.paths()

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
        else:
            raise PatchRefused(
                f"The header names two files, {first} and {second}. To edit a file, name it on "
                "both the `---` and the `+++` line. To rename it, add `diff --git`, "
                "`rename from` and `rename to` lines."
            )
        self.repairs.append(f"{path}: its header also named another file, which was ignored.")
        return path

    def existing(self, path: str) -> str:
        """`path`, or the one file that it names with folders left out or in the wrong case."""
        if self.exists(path):
            return path
        if path in self.edited:
            raise PatchRefused(f"{path} is changed after the patch has deleted or renamed it.")
        same_ending = self.same_ending(path)
        if len(same_ending) == 1 and self.exists(found := self.project.resolve(same_ending[0])):
            self.repairs.append(f"{found}: the patch called it {path}.")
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
