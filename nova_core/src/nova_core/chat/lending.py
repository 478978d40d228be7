"""Lending what lies outside the project's visible files. Only the person can."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from nova_core.chat.items import AnyItem, Note
from nova_core.chat.thread import Thread
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import Lend
from nova_core.errors import NovaError
from nova_core.project.dependencies import holder_of, package_of, place_of
from nova_core.project.files import ProjectFiles
from nova_core.project.loans import LentFiles, Loan, PersonsFolder
from nova_core.project.resources import LABEL_END, name_for
from nova_core.protocol import prompts
from nova_core.protocol.segments import split_range
from nova_core.visibility.paths import printable


@dataclass
class Lending:
    """Both ways in turn a name into a lent file's full name, and add to `told` what is news."""

    files: ProjectFiles
    ui: FrontEnd
    _agreed: dict[str, dict[str, Loan]] = field(default_factory=lambda: defaultdict(dict))
    """The packages that each provider has been lent on request, until Nova exits."""
    _declined: set[Path] = field(default_factory=set)

    def folders(self, thread: Thread) -> list[PersonsFolder]:
        return [PersonsFolder(self.files, name, loan) for name, loan in thread.lent.items()]

    def could_lend(self, word: str) -> bool:
        place = place_of(_split(word)[0], self.files)
        exists = not self._is_the_projects(place) and os.path.exists(place)
        return exists and not self._is_private(place)

    def for_person(self, thread: Thread, word: str, told: list[AnyItem]) -> str | None:
        """None if the word is not about anything to lend."""
        name, lines = _split(word)
        place = place_of(name, self.files)
        if self._is_the_projects(place) or not os.path.exists(place):
            return None
        real = Path(os.path.realpath(place))
        if real.is_dir() and ("/" not in name or _holds_home(real)):
            return None  # such as the decorator @cache, or the import alias @/
        package = package_of(place) if self._among_packages(real) else None
        if self._is_private(place) or self._is_private(real):
            raise NovaError(f"{printable(name)} is private, and is never lent.")
        if visible := self._visible_name(real):
            return visible + lines if package_of(place) else None
        if not (package or self._is_a_neighbours(place, real)) and not self.ui.ask(
            Lend(str(real), thread.provider, asked_by_model=False)
        ):
            raise NovaError(f"{printable(name)} is not lent. That needs your yes, in a terminal.")
        if real.is_dir():
            return self._lend(thread, real, None, name, told)
        folder = Path(os.path.realpath(package)) if package and package.is_dir() else real.parent
        folder = folder if real.is_relative_to(folder) else real.parent
        path = real.relative_to(folder).as_posix()
        return self._lend(thread, folder, path, name, told) + path + lines

    def for_model(self, thread: Thread, asked: str, told: list[AnyItem]) -> str:
        """A name that is no loan's and no package's comes back as it is."""
        thread.lent = self._agreed[thread.provider] | thread.lent
        name, lines = _split(asked)
        label, labelled, path = name.partition(LABEL_END)
        if labelled:
            loan = thread.lent.get(label)
            if loan is None or loan.covers(path) or ".." in path.split("/"):
                return asked
            place = Path(loan.folder, path.lstrip("/"))
        elif self._is_the_projects(place := place_of(name, self.files)):
            return asked
        package = package_of(place)
        real = Path(os.path.realpath(package), place.relative_to(package)) if package else place
        if lent := _full_name(thread, real):
            return lent + lines
        leaves = not labelled and (name.startswith(("/", "~")) or ".." in name.split("/"))
        if leaves or ":" in path + label or not self._among_packages(place):
            return asked
        if self._is_private(place) or self._is_private(real):
            return asked
        if package is None or not package.exists() or _holds_home(package.resolve()):
            raise NovaError(f"{printable(name)} is in no installed package. Name a single one.")
        if visible := self._visible_name(real):  # a workspace's own package
            return visible + lines
        self._ask_for(thread, package, told)
        return (_full_name(thread, real) or name) + lines

    def _ask_for(self, thread: Thread, package: Path, told: list[AnyItem]) -> None:
        real, holder = Path(os.path.realpath(package)), holder_of(package) or package.parent
        name = package.relative_to(holder.parent).as_posix()
        question = Lend(str(real), thread.provider, asked_by_model=True)
        if real in self._declined or not (answer := self.ui.ask(question)):
            if real not in self._declined and answer is False:
                self._declined.add(real)
            raise NovaError(f"the user has not lent {name}. Go on without it.")
        folder, only = (real, None) if real.is_dir() else (real.parent, real.name)
        label = self._lend(thread, folder, only, name, told).removesuffix(LABEL_END)
        self._agreed[thread.provider][label] = thread.lent[label]

    def _lend(
        self, thread: Thread, folder: Path, path: str | None, name: str, told: list[AnyItem]
    ) -> str:
        """Lend a folder, or one more of its files. Gives its label."""
        base = name_for(folder)
        names = (f"{base}-{number}" if number > 1 else base for number in count(1))
        label = next(
            x for x in names if x not in thread.lent or thread.lent[x].folder == str(folder)
        )
        earlier = thread.lent.get(label, Loan(folder=str(folder), only=[]))
        if earlier.only is not None and not (path and earlier.covers(path)):
            only = [*earlier.only, path] if path else None
            thread.lent[label] = Loan(folder=str(folder), only=only)
            text = prompts.lent(name, label + LABEL_END + (path or ""))
            told.append(Note(text=text, lasting=True))
        return label + LABEL_END

    @property
    def _root(self) -> Path:
        return Path(os.path.realpath(self.files.root))

    def _among_packages(self, place: Path) -> bool:
        """A project that itself lies in some `vendor/` is not made of packages for that."""
        return bool((holder := holder_of(place)) and not self._root.is_relative_to(holder))

    def _is_the_projects(self, place: Path) -> bool:
        inside = place.is_relative_to(self._root)
        return inside and not self.files.why(place.relative_to(self._root).as_posix())

    def _visible_name(self, real: Path) -> str | None:
        return real.relative_to(self._root).as_posix() if self._is_the_projects(real) else None

    def _is_private(self, place: Path) -> bool:
        files = LentFiles(self.files, place.parent, None)
        return files.is_private(f"{place.name}/file" if os.path.isdir(place) else place.name)

    def _is_a_neighbours(self, place: Path, real: Path) -> bool:
        """Anything else is asked about, since a pasted text can hold an `@` word too."""
        root = self._root
        if real != place or real.is_relative_to(root) or root.is_relative_to(real):
            return False
        steps = real.relative_to(root.parent).parts if real.is_relative_to(root.parent) else (".",)
        is_plain = not any(step.startswith(".") for step in steps)
        return is_plain and not LentFiles(self.files, real.parent, None).is_ignored(real.name)


def _holds_home(real: Path) -> bool:
    return Path.home().resolve().is_relative_to(real)


def _split(name: str) -> tuple[str, str]:
    raw = split_range(name := name.strip())[0]
    return raw.replace("\\", "/").removeprefix("./"), name[len(raw) :]


def _full_name(thread: Thread, place: Path) -> str | None:
    for label, loan in thread.lent.items():
        if place.is_relative_to(loan.folder):
            path = "/".join(place.relative_to(loan.folder).parts)
            if loan.covers(path):
                return label + LABEL_END + path
    return None
