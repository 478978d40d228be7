"""The files that Git ignores and that hold what `replace` seeks. It names them, and no more."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from nova_core.errors import NovaError
from nova_core.patching.changes import Omission
from nova_core.project.files import MAX_FILE_BYTES, ProjectFiles
from nova_core.project.places import files_in
from nova_core.system.display import some_of
from nova_core.system.text import is_text
from nova_core.visibility.paths import read_regular

_SECONDS = 2


class _Ignored(ProjectFiles):
    """A project's hidden files, but for the private ones, dependencies and tools' output."""

    def __init__(self, files: ProjectFiles, deadline: float) -> None:
        super().__init__(files.root, exclude=files.exclude, warn=lambda _: None)
        self.standing = files.standing
        visible, self._paths = set(files.paths()), list[str]()
        for folder, names, private in files.own_files({}):
            if time.monotonic() > deadline:
                break
            self._paths += {folder + name for name in {*names} - {*private}} - visible

    def paths(self) -> list[str]:
        return self._paths


def ignored_matches(
    files: ProjectFiles, sought: Sequence[tuple[set[str], Sequence[str]]]
) -> Iterator[Omission]:
    """`sought` has each replacement's spellings, and its places."""
    deadline, found = time.monotonic() + _SECONDS, set[str]()
    ignored = _Ignored(files, deadline)
    for spellings, places in sought if ignored.paths() else ():
        # A folder of data is likely to be deep, and must not use up the time.
        for path in sorted(files_in(ignored, places, []), key=lambda path: path.count("/")):
            if time.monotonic() > deadline:
                break
            if _holds(files, path, spellings) and files.why(path) and not files.is_private(path):
                found.add(path)
    if found:
        names = some_of(sorted(found), 20)
        yield Omission(f"It is ignored, so nothing is replaced in: {names}.", private=True)
    if time.monotonic() > deadline:
        yield Omission(
            "Nothing is replaced in ignored files, and there are too many to search them all."
        )


def _holds(files: ProjectFiles, path: str, spellings: set[str]) -> bool:
    with suppress(NovaError):
        data = read_regular(files.protected(path), MAX_FILE_BYTES, path) or b""
        if any(each.partition("\n")[0].encode(errors="replace") in data for each in spellings):
            text = data.decode(errors="replace").replace("\r\n", "\n")
            return is_text(text) and any(each in text for each in spellings)
    return False
