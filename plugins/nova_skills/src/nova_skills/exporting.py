"""A skill as the Agent Skills specification wants it, and the copies made of it."""

import os
from contextlib import suppress
from pathlib import Path

from nova_core.api import NovaError, Workspace, decode_text
from nova_skills import archives, bundle, choices, folders, frontmatter, records, tools
from nova_skills.catalog import TARGETS
from nova_skills.page import CARRIED, SKILL_FILE, TOOL_KEYS, Page
from nova_skills.private import Content, Files
from nova_skills.skill import Skill

_LIMITS = {"description": 1024, "license": None, "compatibility": 500}
_NOT_CARRIED = {
    *("name", "metadata", "files", "shareable", *_LIMITS),
    *map(frontmatter.plain_key, TOOL_KEYS),
}


def serialised(page: Page) -> str:
    """Keys that the specification lacks, and values beyond its limits, go in `metadata`."""
    fields: dict[str, object] = {"name": page.name}
    metadata = page.metadata
    if page.text("name") not in ("", page.name):
        metadata[f"{CARRIED}title"] = page.text("name")
    for key, limit in _LIMITS.items():
        if whole := (page.description or page.name) if key == "description" else page.text(key):
            fields[key] = whole[:limit].rstrip()
            if fields[key] != whole:
                metadata[CARRIED + key] = whole
    if allowed := tools.allowed_tools(page):
        fields["allowed-tools"] = " ".join(allowed)
    for key, entry in page.entries.items():
        if key not in _NOT_CARRIED:
            metadata[CARRIED + entry.key] = entry.written_value.lstrip(" ")
    if metadata:
        fields["metadata"] = dict(sorted(metadata.items()))
    return frontmatter.join(fields, page.body)


def contents(workspace: Workspace, skill: Skill) -> dict[str, Content]:
    shared = [file for file in bundle.find(workspace, skill).files if file.shareable]
    try:
        archives.check_names([SKILL_FILE, *(file.name for file in shared)])
        archives.check_size(len(shared) + 1, sum(file.path.stat().st_size for file in shared))
    except NovaError as error:
        raise NovaError(f"Can't export {skill.name}: {error}. Share other files.") from error
    page = Content(serialised(skill.page).encode())
    return {SKILL_FILE: page} | {file.name: Content.of(file.path) for file in shared}


def tool_folder(root: Path, tool: str, skill: Skill, *, user: bool) -> Path:
    folder = (Path.home() if user else root) / TARGETS[tool] / skill.name
    if not user and root not in folder.resolve().parents:
        raise NovaError(f"{folder} leads out of the project, through a link. Use --out instead.")
    return folder


def export(workspace: Workspace, skill: Skill, out: Path, *, force: bool) -> Path:
    """Returns the zip, or the folder, which the specification wants named after the skill."""
    out = Path(os.path.abspath(out.expanduser()))
    zipped = out.suffix.lower() == ".zip"
    place = out if zipped or out.name == skill.name else out / skill.name
    files = contents(workspace, skill)
    written = {"": Content(archives.pack(skill.name, files))} if zipped else files
    before = skill.choice.exports.get(str(place), {})
    _refuse_to_overwrite(skill, place, written, before, force=force)
    for name, content in written.items():
        content.write(place / name)
    for name in before.keys() - files.keys() - {""} if not zipped else ():
        if _hash_on_disk(place / name) == before[name]:
            (place / name).unlink()
    with choices.editing(skill.scope(workspace.root)) as stored:
        stored.of(skill.key).exports[str(place)] = _hashes(files) | _hashes(written)
    _warn_about_copy(workspace, skill, files)
    return place


def copies(workspace: Workspace, skill: Skill) -> dict[str, bool]:
    """Each exported copy that still exists, and whether it is stale."""
    kept = {place: old for place, old in skill.choice.exports.items() if os.path.exists(place)}
    try:
        now = _hashes(contents(workspace, skill)) if kept else {}
    except NovaError:
        now = {}
    return {place: now != {k: v for k, v in old.items() if k} for place, old in kept.items()}


def _refuse_to_overwrite(
    skill: Skill, place: Path, files: Files, before: dict[str, str], *, force: bool
) -> None:
    if (place / SKILL_FILE).resolve() == skill.path.resolve():
        raise NovaError(
            f"{place} is the skill itself, so it is there already. Export it elsewhere."
        )
    for name, content in files.items():
        path = place / name
        if folders.through_link(place, name) or path.is_dir():
            raise NovaError(f"{path} is a link or a folder. Move it away, or export elsewhere.")
        ours = (None, records.digest(content.data), before.get(name))
        if not force and _hash_on_disk(path) not in ours:
            raise NovaError(
                f"{path} exists, and is not as Nova exported it. Nothing was written."
                " Export elsewhere, or overwrite it with --force."
            )


def _warn_about_copy(workspace: Workspace, skill: Skill, files: Files) -> None:
    person, found = workspace.person, bundle.find(workspace, skill)
    if kept := [file.name for file in found.files if not file.shareable]:
        person.warn(
            f"Left out, since the page's `shareable` doesn't list them: {bundle.name_list(kept)}"
        )
    if found.missing:
        person.warn(f"Left out, being missing or hidden: {bundle.name_list(found.missing)}")
    beyond_reading = tools.rights(skill.page).powers - {tools.READ, tools.SEARCH}
    if tools.allowed_tools(skill.page) and beyond_reading:
        person.warn("Other tools may take `allowed-tools` as approval in advance. Check the copy.")
    for name, content in files.items():
        with suppress(NovaError):
            if workspace.find_secrets(decode_text(content.data), name):
                person.warn(f"{name} may hold a secret. Check it before you share the copy.")


def _hashes(files: Files) -> dict[str, str]:
    return {name: records.digest(content.data) for name, content in files.items()}


def _hash_on_disk(path: Path) -> str | None:
    return records.digest(path.read_bytes()) if path.is_file() else None
