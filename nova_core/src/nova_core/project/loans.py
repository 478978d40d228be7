"""What the person lends to a model: a dependency, another repository, or a few files of one."""

import os
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from nova_core.config.settings import LayeredSettings
from nova_core.errors import NovaError
from nova_core.project.dependencies import holder_of
from nova_core.project.files import ProjectFiles
from nova_core.project.resources import LABEL_END, Resources
from nova_core.state.folder import NAME
from nova_core.state.stored import Stored
from nova_core.system.files import is_link
from nova_core.visibility.built_in import protecting_rule
from nova_core.visibility.layers import Hidden
from nova_core.visibility.rules import IgnoreRule
from nova_core.visibility.walk import Listing

_MOST_FILES = 50_000
_PASSED_OVER = ("node_modules", "__pycache__")
_OWN_RULES = (".novaignore", "nova.toml")
_HAS_RULES = (*_OWN_RULES, ".git", NAME)
_PRIVATE = Hidden(IgnoreRule("a rule for private files", "they are never lent"))


class Loan(Stored):
    folder: str
    """Its real path."""
    only: list[str] | None = None
    """The files that are lent, if not all."""

    def covers(self, path: str) -> bool:
        return self.only is None or path in self.only


class LentFiles(ProjectFiles):
    """What is private stays so, by the rules of whichever project holds the folder."""

    def __init__(self, project: ProjectFiles, folder: Path, only: Sequence[str] | None) -> None:
        super().__init__(folder, forms=project._offered_forms, warn=lambda _: None)
        self._project, self._only = project, only

    def is_private(self, path: str) -> bool:
        place = self.root / path
        if place.is_relative_to(self._project._real_root):
            return self._project.is_private(_from(self._project._real_root, place))
        is_protected = protecting_rule(Path(place.anchor), _from(Path(place.anchor), place))
        return bool(is_protected) or self._owner.is_private(_from(self._owner.root, place))

    def is_ignored(self, path: str) -> bool:
        """Whether the project that holds it would not show it to a model."""
        return bool(self._owner.why(_from(self._owner.root, self.root / path)))

    def listing(self) -> Listing:
        if self._walked is None:
            if self._only is not None:
                paths = list(self._only)
            elif holder_of(self.root) or self.is_ignored(""):
                paths = list(islice(self._every_file(), _MOST_FILES))  # its code may be in dist/
            else:
                paths = super().listing().paths
            self._walked = Listing(sorted(x for x in paths if self.shows(x, is_folder=False)), {})
        return self._walked

    @cached_property
    def _owner(self) -> ProjectFiles:
        if self.root.is_relative_to(self._project._real_root):
            return self._project
        return _project_at(_holding(self.root, _HAS_RULES) or (self.root,))

    def _hidden(self, path: str, is_folder: bool) -> Hidden | None:
        return _PRIVATE if self.is_private(f"{path}/file" if is_folder else path) else None

    def _every_file(self) -> Iterator[str]:
        for folder, inner, names in os.walk(self.root):
            here = Path(folder)
            inner[:] = sorted(
                name
                for name in inner
                if name not in _PASSED_OVER
                and not is_link((here / name).lstat())
                and self.shows(_from(self.root, here / name), is_folder=True)
            )
            yield from (_from(self.root, here / x) for x in names if not (here / x).is_symlink())


class PersonsFolder(Resources):
    """A loan, read and searched as a plugin's folder is."""

    def __init__(self, project: ProjectFiles, name: str, loan: Loan) -> None:
        super().__init__(project, loan.folder)
        self._name, self.label = name, name + LABEL_END
        self._in_project, self.is_outside = None, True
        self.files = LentFiles(project, self.folder, loan.only)


class OtherProjects:
    """A command can print a file of any project, whether or not that is lent."""

    def __init__(self) -> None:
        self._project_at = cache(_project_at)

    def hide(self, file: Path) -> bool:
        if not (os.path.isfile(file) and (tops := _holding(file.parent, _OWN_RULES))):
            return False
        try:
            return self._project_at(tops).is_private(_from(tops[-1], file))
        except NovaError:  # its rules can't be read
            return True


def _holding(folder: Path, names: Sequence[str]) -> tuple[Path, ...]:
    chain = (folder, *folder.parents)
    return tuple(x for x in chain if any(os.path.lexists(x / name) for name in names))


def _project_at(tops: tuple[Path, ...]) -> ProjectFiles:
    rules = [each for top in tops for each in LayeredSettings(top).exclusions()]
    return ProjectFiles(tops[-1], exclude=rules, warn=lambda _: None)


def _from(start: Path, place: Path) -> str:
    return place.relative_to(start).as_posix()
