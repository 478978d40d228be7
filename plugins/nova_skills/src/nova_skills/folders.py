"""Looking through folders without following a link."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from nova_core.api import NovaError, is_link
from nova_skills.page import is_page, is_skill_file

CLUTTER = frozenset({".git", ".DS_Store", "__MACOSX", "__pycache__", "Thumbs.db", "node_modules"})
_MAX_DEPTH = 12
_UNPORTABLE = re.compile(r'[\x00-\x1f<>:"|?*]|[. ]$|^$|^(con|prn|aux|nul|(com|lpt)\d)(\.|$)', re.I)


def through_link(root: Path, relative: str) -> bool:
    parts = relative.split("/")
    return any(is_link(root.joinpath(*parts[: end + 1])) for end in range(len(parts)))


def is_portable(relative: str) -> bool:
    """Whether this path stays in its folder and names a file on every system."""
    return not any(_UNPORTABLE.search(part) for part in relative.split("/"))


def pages(folder: Path, *, follow_links: bool = False) -> Iterator[str]:
    """The pages in a base, by relative path. A folder that holds a SKILL.md is one skill."""
    pending = [""]
    while pending:
        prefix = pending.pop()
        listed = [
            entry
            for entry in entries(f"{folder}/{prefix}")
            if not entry.name.startswith(".") and (follow_links or not is_link(entry))
        ]
        found = [entry.name for entry in listed if is_page(entry.name) and entry.is_file()]
        if prefix and (own := next(filter(is_skill_file, found), None)):
            yield prefix + own
            continue
        yield from (prefix + name for name in found if not name.lower().startswith("readme."))
        if prefix.count("/") < _MAX_DEPTH:
            pending += [f"{prefix}{entry.name}/" for entry in listed if entry.is_dir()]


def files(folder: Path) -> Iterator[str]:
    """Every regular file under a folder, by relative path."""
    pending = [""]
    while pending:
        prefix = pending.pop()
        for entry in entries(f"{folder}/{prefix}"):
            if is_link(entry):
                continue
            if entry.is_dir():
                pending.append(f"{prefix}{entry.name}/")
            elif entry.is_file():
                yield prefix + entry.name


def project_path(root: Path, typed: str) -> str:
    """A typed path, relative to the working folder or else to the project, as the project's."""
    given = Path(os.path.expanduser(typed.replace("\\", "/")))
    places = [each.parent.resolve() / each.name for each in (Path.cwd() / given, root / given)]
    inside = [each for each in (Path(os.path.normpath(p)) for p in places) if root in each.parents]
    if not inside:
        raise NovaError(f"{typed} is not inside the project, {root}. Name something that is.")
    return next(filter(os.path.lexists, inside), inside[0]).relative_to(root).as_posix()


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as found:
            return sorted((e for e in found if e.name not in CLUTTER), key=lambda e: e.name)
    except (FileNotFoundError, NotADirectoryError):
        return []
