"""The files that belong with a page: finding them, and choosing those to send."""

import posixpath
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
_KEY_FILES = (".pem", ".key", ".p12", ".pfx", ".ppk")


class Options(records.Model):
    file_budget: int = Field(default=24_000, ge=0)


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
    """Project files, which the core reads and gates one by one."""
    texts: dict[str, str] = field(default_factory=dict)
    """Files from outside the project, which pass the gate as part of the prompt."""
    left_out: list[str] = field(default_factory=list)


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


def attachments(workspace: Workspace, skill: Skill) -> Attachments:
    """Whole text files, as far as the budget goes. Those that the page mentions come first."""
    bundle, chosen = find(workspace, skill), Attachments()
    budget = room = workspace.settings.parse("plugins.skills", Options).file_budget
    for file in sorted(bundle.files, key=lambda each: each.path.name not in skill.page.body):
        text = _sendable_text(file, room)
        if text is None or len(text) + _HEADER_CHARACTERS > room:
            chosen.left_out.append(file.name)
            continue
        room -= len(text) + _HEADER_CHARACTERS
        if skill.in_project:
            chosen.paths.append(file.path.relative_to(workspace.root).as_posix())
        else:
            chosen.texts[file.name] = text
    if bundle.missing:
        workspace.person.warn(f"Not sent, being missing or hidden: {name_list(bundle.missing)}")
    if chosen.left_out:
        workspace.person.warn(
            f"Not sent, being binary, private or beyond plugins.skills.fileBudget ({budget:,}"
            f" characters): {name_list(chosen.left_out)}"
        )
    return chosen


def name_list(names: list[str]) -> str:
    more = len(names) - _NAMED_IN_A_NOTICE
    return ", ".join(names[:_NAMED_IN_A_NOTICE]) + (f" and {more} more" if more > 0 else "")


def _sendable_text(file: Bundled, room: int) -> str | None:
    name = file.path.name.lower()
    if name.startswith((".env", "id_")) or name.endswith((*_KEY_FILES, ".env")):
        return None
    try:
        return read_text(file.path, room * _MAX_BYTES_PER_CHARACTER)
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
