"""Taking back what a sandboxed command did where no mount could guard: a new name, or a link."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from nova_core.project.files import ProjectFiles
from nova_core.state.folder import NAME
from nova_core.system.programs import path_entries
from nova_core.visibility.survey import OffLimits

SET_ASIDE = f"{NAME}/set-aside"


def program_folders(root: Path) -> list[Path]:
    """Those of the project in which Nova itself looks for programs, such as Git."""
    return [x for x in map(Path, path_entries(os.environ.get("PATH", ""))) if root in x.parents]


class GuardedNames:
    """Made before a command, and asked after it."""

    def __init__(self, files: ProjectFiles, root: Path, before: OffLimits) -> None:
        self._files, self._root = files, root
        self._before = before
        self._known = {each for each in before.governing if root in each.parents}
        self._links = {each: os.readlink(each) for each in self._known if each.is_symlink()}
        self._programs = {os.path.realpath(x) for x in program_folders(root) if os.path.exists(x)}
        self._mode = root.stat().st_mode
        self._place = root / SET_ASIDE / os.urandom(4).hex()

    def put_right(self) -> list[str]:
        """Gives the paths at fault. Nothing is deleted, as the person may have made one."""
        if not os.access(self._root, os.R_OK | os.W_OK | os.X_OK):
            self._root.chmod(self._mode)
        wrong = [self._set_aside(each) for each in self._new_program_folders()]
        for link, target in self._links.items():
            is_in_place = os.path.realpath(link.parent) == str(link.parent) and link.parent.is_dir()
            if is_in_place and not (link.is_symlink() and os.readlink(link) == target):
                wrong.append(self._set_aside(link))
                link.symlink_to(target)
        if self._before.is_current():
            return sorted(wrong)
        # Again after each round, since a new rule may have hidden another.
        while new := [x for x in self._files.off_limits({}).governing if x not in self._known]:
            wrong += map(self._set_aside, new)
            self._files.refresh()
        return sorted(wrong)

    def _new_program_folders(self) -> Iterator[Path]:
        for folder in program_folders(self._root):
            if os.path.exists(folder) and os.path.realpath(folder) not in self._programs:
                way = [each for each in (folder, *folder.parents) if self._root in each.parents]
                yield next(filter(Path.is_symlink, reversed(way)), folder)

    def _set_aside(self, path: Path) -> str:
        name = path.relative_to(self._root)
        if os.path.lexists(path):
            for each in (path.parent, path):
                if not each.is_symlink() and not os.access(each, os.W_OK):
                    each.chmod(each.stat().st_mode | stat.S_IWUSR)
            # Under another name, so that no editor takes it for a repository or for settings.
            target = self._place / name.with_name(f"{name.name}.{os.urandom(2).hex()}")
            target.parent.mkdir(parents=True, exist_ok=True)
            path.rename(target)
        return name.as_posix()
