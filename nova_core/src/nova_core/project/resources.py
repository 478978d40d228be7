"""A folder that is lent to a model to read, and the names by which a model means its files.

A file outside the project is called `NAME:/path`. The path guard refuses a colon, so no project
file has such a name and no patch can write to one.
"""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from nova_core.contracts.lending import LentFolder
from nova_core.errors import NovaError
from nova_core.project.files import ProjectFiles
from nova_core.project.nearby import near_matches
from nova_core.project.places import files_in
from nova_core.visibility.built_in import protecting_rule
from nova_core.visibility.paths import fold, normalize, printable

LABEL_END = ":/"
PROJECT = f"project{LABEL_END}"
"""Before a name, it means the project's file even where the folder has one of that name."""

_GLOB = re.compile(r"[*?]|^[^{]*\{[^,]*,.*\}")


class Resources(LentFolder):
    """Inside the project the project's rules hide its files, and elsewhere Nova's own do."""

    def __init__(self, project: ProjectFiles, folder: str, *, hides_project: bool = False) -> None:
        self.hides_project = hides_project
        self.project_root = Path(os.path.realpath(project.root))
        self._given, self.folder = Path(folder), Path(os.path.realpath(folder))
        self._name = name_for(Path(folder))
        self.label = self._name + LABEL_END
        self._project = project
        self._in_project = _place_in(self.project_root, self.folder)
        self.is_outside = self._in_project is None
        self.files = project.seen_from(self.folder).with_vendored()
        """Serves the names that start with the label."""

    @cached_property
    def paths(self) -> list[str]:
        """The files that a model may read, from the folder."""
        if (start := self._in_project) is None:
            return self.files.paths()
        return [path[len(start) :] for path in self._project.paths() if path.startswith(start)]

    def full_name(self, path: str) -> str:
        return (self.label if self._in_project is None else self._in_project) + path

    def addressed(self, name: str) -> str | None:
        name = name.replace("\\", "/").removeprefix("./")
        if re.match(rf"{re.escape(self._name)}:(/|$)", name):
            return name.partition(":")[2].lstrip("/")
        guide = self._project.guide()
        return guide.path_meant(self, name) if guide else None

    def guarded(self, path: str) -> str:
        self.files.protected(path)
        return normalize(path)

    def _by_project_path(self, name: str) -> str | None:
        """The path from the folder, if the folder is in the project and `name` leads into it."""
        name, start = name.replace("\\", "/").removeprefix("./"), self._in_project
        return name[len(start) :] if start and f"{name}/".startswith(start) else None

    def by_real_path(self, name: str) -> str | None:
        """The path from the folder, if `name` is absolute and starts as the plugin gave it."""
        path = Path(name)
        return path.relative_to(self._given).as_posix() if self._given in path.parents else None

    def _project_has(self, name: str) -> bool:
        project = self._project
        return not project.why(name) and os.path.lexists(project.root / name.replace("\\", "/"))

    def meant_by(self, name: str) -> list[str]:
        """The full names of what a model asks to read.

        A plain name that both places have gives both, since a wrong guess would cost a message.
        """
        loosely = re.fullmatch(rf"{re.escape(self._name)}[:/\\]([^/\\].*)", name)
        if loosely and self._matching(loosely[1]) and not self._is_taken(name):
            name = self.label + loosely[1]
        if not self.hides_project or self.addressed(name) is not None:
            return self._in_either_place(name)
        inside = self._by_project_path(name)
        return self._required(name if inside is None else inside)

    def sorted_places(self, places: Sequence[str]) -> tuple[list[str], list[str]]:
        """The places to search in the project, and those to search among `files`."""
        names = [name for place in places for name in self._in_either_place(place, strict=False)]
        own = [name.removeprefix(self.label) for name in names if name.startswith(self.label)]
        return [name for name in names if not name.startswith(self.label)], own

    def _in_either_place(self, name: str, *, strict: bool = True) -> list[str]:
        if (path := self.addressed(name)) is not None:
            return self._required(path) if strict else [self.full_name(path)]
        if name.startswith(PROJECT):
            return [name.removeprefix(PROJECT)]
        if not name.strip("./\\") or self._globs(name):
            return [name]
        own = [self.full_name(each) for each in self._matching(name)]
        if self._project_has(name):
            return [*own, name]
        return own or [*map(self.full_name, self._ending_in(name)), name]

    def _globs(self, name: str) -> bool:
        """Whether it is a glob that fits files of the project."""
        return bool(_GLOB.search(name) and files_in(self._project, [name], []))

    def _is_taken(self, name: str) -> bool:
        return self._project_has(name) or self._globs(name) or bool(self._matching(name))

    def _required(self, path: str) -> list[str]:
        if found := self._matching(path) or self._ending_in(path):
            return [self.full_name(each) for each in found]
        close = ", ".join(near_matches(self.paths, path))
        raise NovaError(
            f"{self.label} has no '{printable(path)}'."
            + (close and f" Near matches: {close}.")
            + " The project's files can't be read in this task." * self.hides_project
        )

    def _ending_in(self, name: str) -> list[str]:
        """A page in a subfolder names its neighbours without their folder."""
        end = "/" + name.replace("\\", "/").removeprefix("./")
        found = [path for path in self.paths if path.endswith(end)]
        return found if len(found) == 1 else []

    def _matching(self, name: str) -> list[str]:
        """The file or folder of this name, in any letter case if need be, or a glob's files."""
        if name.replace("\\", "/") in ("", ".", "./"):
            return [""]
        try:
            path = normalize(name)
        except NovaError:
            path = ""
        if path in self.paths:
            return [path]
        depth = path.count("/") + 1
        starts = {"/".join(each.split("/")[:depth]) for each in self.paths}
        if alike := starts & {path} or {each for each in starts if fold(each) == fold(path)}:
            return sorted(alike)
        globbed = files_in(self.files, [name], []) if _GLOB.search(name) else []
        return [each for each in globbed if each in self.paths]


def name_for(folder: Path) -> str:
    name = re.sub(r"[^\w.-]+", "-", folder.name).strip(".-")
    return name if len(name) > 1 and name != "project" else "own"  # C:/ is a drive


def served(
    name: str, project: ProjectFiles, *lent: Resources | None
) -> tuple[ProjectFiles, str, str]:
    """The files among which a full name is found, their label, and the rest of the name."""
    for each in lent:
        if each and each.is_outside and name.startswith(each.label):
            return each.files, each.label, name.removeprefix(each.label)
    return project, "", name


def _place_in(root: Path, folder: Path) -> str | None:
    """How the paths of the folder's files start, if it is an ordinary part of the project."""
    if not folder.is_relative_to(root):
        return None
    start = "".join(f"{step}/" for step in folder.relative_to(root).parts)
    return None if protecting_rule(root, f"{start}file") else start
