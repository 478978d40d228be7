"""Which files the `paths` of a search stand for, and which hidden folders lie among them."""

import os
import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import islice

from nova_core.project.files import ProjectFiles
from nova_core.project.nearby import near_matches
from nova_core.system.display import counted, some_of
from nova_core.visibility.globs import BadGlob, GlobSet, expand_braces, translate
from nova_core.visibility.paths import printable
from nova_core.visibility.repository import is_worktree

_MAX_GLOB_LENGTH = 1000
_MAX_CHOICES = 20
_FOLDERS_NAMED = 5
_NEARLY = 0.85
_NOT = re.compile(r"^(?:!|:[!^]|:\(exclude\))")  # with a colon, as Git spells it
_PLAIN_BRACKETS = re.compile(r"\\\[([^\[\]\\/]+)\\\]|\[\[\]([^\[\]/]+)(?:\[\]\]|\])")
_ROUTE = re.compile(r"\[(?:\[.*\]|\.{3}\w+|[A-Za-z_]{2,}\d*)\]")


def files_in(files: ProjectFiles, places: Sequence[str], notes: list[str]) -> list[str]:
    """The visible files at these places, or all of them. A place that has none gets a note."""
    found = with_other_worktrees(files, places, notes)
    passed = in_other_worktrees(files, found, places)
    if passed:
        notes.append(f"Passed over, as another worktree: {some_of(sorted({*passed.values()}))}.")
    return [path for path in found if path not in passed] if passed else found


def with_other_worktrees(files: ProjectFiles, places: Sequence[str], notes: list[str]) -> list[str]:
    """A place that begins with `!` takes files away, unless a file has that very name."""
    wanted, unwanted = _split(files, places)
    if not places:
        return files.paths()
    chosen = dict.fromkeys(() if wanted else files.paths())
    for place in wanted:
        found = _files_at(files, place)
        chosen.update(dict.fromkeys(found))
        if found:
            continue
        if "*" not in place and (why := files.why(place)):
            notes.append(why)
        else:
            near = ", ".join(near_matches(files.paths(), place, 3)) if "*" not in place else ""
            notes.append(f"No file at '{printable(place)}'." + (near and f" Near it: {near}."))
    # As in an ignore file, a bare name is left out at any depth.
    unwanted += [f"**/{x}" for x in unwanted if not re.search(r"[/\\].", x)]
    left_out = {path for place in unwanted for path in _files_at(files, place)}
    return [path for path in chosen if path not in left_out]


def misspelt_exclusions(files: ProjectFiles, places: Sequence[str], paths: list[str]) -> list[str]:
    """Notes on the `!` places that match nothing, but nearly name a folder of these paths."""
    folders, notes = {name for path in paths for name in path.split("/")[:-1]}, []
    for place in _split(files, places)[1]:
        last = re.findall(r"[\w.-]+", place)[-1:]
        near = get_close_matches("".join(last), folders, 1, _NEARLY)
        is_hidden = _glob(place).strip("*/") + "/" in files.listing().hidden_folders
        if near and not (is_hidden or _files_at(files, place)):
            notes.append(
                f"'!{printable(place)}' leaves no file out. For {near[0]}/, say '!{near[0]}'."
            )
    return notes


def in_other_worktrees(
    files: ProjectFiles, paths: Sequence[str], places: Sequence[str]
) -> dict[str, str]:
    """For each path in a worktree of Git's that no place leads into, that worktree's folder."""
    starts = [_glob(place) + "/" for place in places]
    parents = {path[: path.rfind("/") + 1] for path in paths}
    folders = {x[: slash.end()] for x in parents for slash in re.finditer("/", x)}
    tops = [
        folder
        for folder in sorted(folders, reverse=True)
        if os.path.isfile(f"{files.root}/{folder}.git")
        and is_worktree(files.root / folder)
        and not any(start.startswith(folder) for start in starts)
    ]
    return {path: top for top in tops for path in paths if path.startswith(top)}


def _split(files: ProjectFiles, places: Sequence[str]) -> tuple[list[str], list[str]]:
    def takes_away(place: str) -> bool:
        first = _glob(place).partition("/")[0] + "/"
        named = first[0] == "!" and any(f"{path}/".startswith(first) for path in files.paths())
        return bool(_NOT.match(place)) and not named

    wanted = [place for place in places if not takes_away(place)]
    return wanted, [_NOT.sub("", place) for place in places if takes_away(place)]


def hidden_folders_note(files: ProjectFiles, places: Sequence[str]) -> str | None:
    """Tell the model that "no match" doesn't cover everything."""
    places = _split(files, places)[0]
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
    # `\[id\]` and `[[]id]` are how other tools spell a plain bracket.
    plain = _PLAIN_BRACKETS.sub(lambda match: f"[{match[1] or match[2]}]", place[:_MAX_GLOB_LENGTH])
    return _composed(plain.replace("\\", "/").removeprefix("./").rstrip("/"))


def _composed(name: str) -> str:
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def _files_at(files: ProjectFiles, place: str) -> list[str]:
    glob = _glob(place)
    if glob in ("", "."):
        return files.paths()
    if not files.why(place):
        # Tried before the glob, since `app/[id]/page.tsx` is a real name.
        inside = files.resolve(place) + "/"
        if found := [path for path in files.paths() if f"{path}/".startswith(inside)]:
            return found
    paths = files.paths()
    names = list(map(_composed, paths))
    start = "" if "/" in glob or place.startswith(("./", ".\\")) else "**/"
    plain = _with_plain_brackets(glob.removeprefix("/"), names)
    choices = [start + one for one in islice(expand_braces(plain), _MAX_CHOICES)]
    try:
        globs = GlobSet(translate(one + beneath) for one in choices for beneath in ("", "/**"))
    except BadGlob:
        return []
    return [paths[position] for position in globs.last_matches("", names)]


def _with_plain_brackets(glob: str, paths: Sequence[str]) -> str:
    """Brackets are a choice of characters, unless they are in a name here or look like a route."""

    def plain(match: re.Match[str]) -> str:
        whole_step = f"/{match[0]}/" in f"/{glob}/"
        named = any(match[0] in path for path in paths) or (whole_step and _ROUTE.match(match[0]))
        return match[0].replace("[", "\\[") if named else match[0]

    return re.sub(r"\[+[^\[\]/]*\]+", plain, glob)
