"""The files that belong with a page: finding them, and choosing those to send."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from pydantic import Field

from nova_core.api import NovaError, Workspace, read_text
from nova_skills import folders, records
from nova_skills.page import is_skill_file
from nova_skills.skill import Skill

_MAX_BYTES_PER_CHARACTER = 4
_HEADER_CHARACTERS = 100
_NAMED_IN_A_NOTICE = 10
_PRIVATE = re.compile(
    r"(?i)(^|/)(\.|id_|_netrc|ssh_host_)"
    r"|\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfstate\.backup)$"
)
"""Names that never go unasked."""


class Options(records.Model):
    file_budget: int = Field(default=24_000, ge=0)
    """The characters of a skill's files that go with its page. The model can ask for the rest."""


@dataclass(frozen=True)
class Bundled:
    name: str
    """Its path in an exported folder."""
    path: Path
    shareable: bool


@dataclass
class Bundle:
    files: list[Bundled] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    """Patterns that match no file within reach."""


@dataclass
class Attachments:
    paths: list[str] = field(default_factory=list)
    """Files that the core reads and gates one by one. Those in `folder` are absolute."""
    texts: dict[str, str] = field(default_factory=dict)
    """Other files from outside the project, which pass the gate as part of the prompt."""
    left_out: list[str] = field(default_factory=list)
    """Files that the model is told of here, since they don't lie in `folder`."""
    folder: Path | None = None
    """The skill's own folder, if the model may need to read or run something in it."""


def find(workspace: Workspace, skill: Skill) -> Bundle:
    """A project's page reaches what a model may see. Any other reaches its own folder only."""
    page, owns_folder = skill.page, is_skill_file(skill.path.name)
    if not (page.files or owns_folder):
        return Bundle()
    if skill.in_project:
        top, reach, folder = workspace.root, workspace.files(), posixpath.dirname(skill.key)
    else:
        top, reach, folder = skill.path.parent, sorted(folders.files(skill.path.parent)), ""
    matches = {pattern: _matching(reach, folder, pattern) for pattern in page.files}
    shared = {path for pattern in page.shareable for path in matches[pattern]}
    paths = [path for found in matches.values() for path in found]
    if owns_folder and (folder or not skill.in_project):
        paths += _under(reach, folder)
    files = [
        Bundled(_exported_name(path, folder), top / path, path in shared)
        for path in dict.fromkeys(paths)
        if top / path != skill.path
    ]
    return Bundle(files, [pattern for pattern, found in matches.items() if not found])


def attachments(workspace: Workspace, skill: Skill, *, is_task: bool) -> Attachments:
    """Whole text files, as far as the budget goes. Those that the page mentions come first."""
    bundle, own = find(workspace, skill), skill.folder
    texts = _within_budget(workspace, skill, bundle.files)
    inside = {file for file in bundle.files if own in file.path.parents}
    unsent = sorted(f.name for f in inside - texts.keys() if not _PRIVATE.search(f.name))
    # A run on text can't use scripts, and is offered a tool only if there is more to read.
    chosen = Attachments(folder=own if unsent or (is_task and inside) else None)
    for file in dict.fromkeys([*texts, *bundle.files]):
        name = file.path.relative_to(workspace.root).as_posix() if skill.in_project else file.name
        if chosen.folder and file in inside:
            chosen.paths += [str(file.path)] * (file in texts)
        elif file not in texts:
            chosen.left_out.append(name)
        elif skill.in_project:
            chosen.paths.append(name)
        else:
            chosen.texts[name] = texts[file]
    _tell(workspace, bundle.missing, chosen.left_out, unsent)
    return chosen


def _within_budget(workspace: Workspace, skill: Skill, files: list[Bundled]) -> dict[Bundled, str]:
    texts, room = {}, workspace.settings.parse("plugins.skills", Options).file_budget
    body = skill.page.body.casefold()
    for file in sorted(files, key=lambda each: each.path.name.casefold() not in body):
        # The project's own rules have already chosen among its files.
        private = _PRIVATE.search(file.name) and not skill.in_project
        text = None if private else _text(file.path, room)
        if text is not None and len(text) + _HEADER_CHARACTERS <= room:
            room -= len(text) + _HEADER_CHARACTERS
            texts[file] = text
    return texts


def _tell(workspace: Workspace, missing: list[str], left_out: list[str], unsent: list[str]) -> None:
    person = workspace.person
    if missing:
        person.warn(f"Not sent, being missing or hidden: {name_list(missing)}")
    if left_out:
        person.warn(
            "Not sent, being binary, private or beyond plugins.skills.fileBudget:"
            f" {name_list(left_out)}"
        )
    if unsent:
        person.tell(f"Not sent unless the model asks: {name_list(unsent)}")


def name_list(names: list[str]) -> str:
    more = len(names) - _NAMED_IN_A_NOTICE
    return ", ".join(names[:_NAMED_IN_A_NOTICE]) + (f" and {more} more" if more > 0 else "")


def _text(path: Path, room: int) -> str | None:
    try:
        return read_text(path, room * _MAX_BYTES_PER_CHARACTER)
    except NovaError:
        return None


def _matching(reach: list[str], folder: str, pattern: str) -> list[str]:
    """Beside the page if anything matches there, else from the top."""
    pattern = pattern.replace("\\", "/")
    for start in (folder, ""):
        wanted = posixpath.normpath(posixpath.join(start, pattern)).lstrip("/")
        if wanted in reach:
            return [wanted]
        globs = {wanted, wanted.replace("**/", "")}
        globbed = (path for path in reach if any(_fits(path, each) for each in globs))
        if found := _under(reach, wanted) or list(globbed):
            return found
    return []


def _fits(path: str, glob: str) -> bool:
    """A single `*` stays within one folder."""
    return ("**" in glob or path.count("/") == glob.count("/")) and fnmatchcase(path, glob)


def _under(reach: Iterable[str], folder: str) -> list[str]:
    return [path for path in reach if not folder or path.startswith(f"{folder}/")]


def _exported_name(path: str, folder: str) -> str:
    beside = not folder or path.startswith(f"{folder}/")
    name = path[len(folder) :].lstrip("/") if beside else f"references/{path}"
    return f"references/{name}" if is_skill_file(name) else name
