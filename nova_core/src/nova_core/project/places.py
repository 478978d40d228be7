"""Which files the `paths` of a search stand for, and which hidden folders lie among them."""

import re
from collections.abc import Sequence
from itertools import islice

from nova_core.project.files import ProjectFiles
from nova_core.project.nearby import near_matches
from nova_core.system.display import counted
from nova_core.visibility.globs import BadGlob, GlobSet, expand_braces, translate
from nova_core.visibility.paths import printable

_MAX_GLOB_LENGTH = 1000
_MAX_CHOICES = 20
_FOLDERS_NAMED = 5


def files_in(files: ProjectFiles, places: Sequence[str], notes: list[str]) -> list[str]:
    """The visible files at these places, or all of them. A place that has none gets a note."""
    if not places:
        return files.paths()
    chosen: dict[str, None] = {}
    for place in places:
        found = _files_at(files, place)
        chosen.update(dict.fromkeys(found))
        if found:
            continue
        if "*" not in place and (why := files.why(place)):
            notes.append(why)
        else:
            near = ", ".join(near_matches(files.paths(), place, 3)) if "*" not in place else ""
            notes.append(f"No file at '{printable(place)}'." + (near and f" Near it: {near}."))
    return list(chosen)


def hidden_folders_note(files: ProjectFiles, places: Sequence[str]) -> str | None:
    """Tell the model that "no match" doesn't cover everything."""
    starts = [start for place in places for start in _starts(files, place)] if places else [""]
    passed = {
        folder: why
        for folder, why in files.listing().hidden_folders.items()
        if any(folder.startswith(start) or start.startswith(folder) for start in starts)
    }
    if not passed:
        return None
    nameable = (folder for folder, why in passed.items() if why.built_in)
    named = sorted(nameable, key=lambda folder: (folder.count("/"), folder))[:_FOLDERS_NAMED]
    rest = len(passed) - len(named)
    listed = ", ".join(named) + (f" and {rest:,} more" if rest else "")
    return f"Not searched: {counted(len(passed), 'hidden folder')}" + (
        f" ({listed})." if named else "."
    )


def _starts(files: ProjectFiles, place: str) -> list[str]:
    """How the paths at a place begin: with its text up to the first wildcard."""
    glob = _glob(place)
    if glob in ("", "."):
        return [""]
    if not re.search(r"[*?{]", glob) and not files.is_folder(place):
        return []
    return [re.split(r"[*?{]", f"{glob}/")[0] if "/" in glob or files.is_folder(place) else ""]


def _glob(place: str) -> str:
    return place.replace("\\", "/").removeprefix("./").rstrip("/")[:_MAX_GLOB_LENGTH]


def _files_at(files: ProjectFiles, place: str) -> list[str]:
    glob = _glob(place)
    if glob in ("", "."):
        return files.paths()
    if not files.why(place):
        # Tried before the glob, since `app/[id]/page.tsx` is a real name.
        inside = files.resolve(place) + "/"
        if found := [path for path in files.paths() if f"{path}/".startswith(inside)]:
            return found
    start = "" if "/" in glob else "**/"
    choices = [start + one for one in islice(expand_braces(glob), _MAX_CHOICES)]
    try:
        globs = GlobSet(translate(one + beneath) for one in choices for beneath in ("", "/**"))
    except BadGlob:
        return []
    paths = files.paths()
    return [paths[position] for position in globs.last_matches("", paths)]
