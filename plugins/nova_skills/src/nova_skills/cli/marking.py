"""Making pages and folders the team's skills, and back. No page is moved, copied or changed."""

import os
from contextlib import suppress
from pathlib import Path

import click

from nova_core.api import NovaError, Workspace, json_option, pass_workspace
from nova_skills import choices, consent, folders, marks
from nova_skills.catalog import Catalog
from nova_skills.cli import views
from nova_skills.page import SKILL_FILE, is_page
from nova_skills.skill import read_page

_SHARE = f"Commit {marks.FILE} to share this with the team."


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@pass_workspace()
def mark(workspace: Workspace, files: tuple[str, ...]) -> None:
    """Make Markdown pages skills, where they lie."""
    workspace.refuse_inside_command("skill mark")
    keys = list(dict.fromkeys(_markable(workspace, file) for file in files))
    known = {each.key for each in Catalog(workspace.root).skills if each.origin == "team"}
    with marks.editing(workspace.root) as shared:
        shared.pages = sorted({*shared.pages, *(key for key in keys if key not in known)})
    catalog = Catalog(workspace.root)
    skills = [catalog.at(key) for key in keys]
    consent.enable(workspace, skills)
    for skill in skills:
        views.show_enabled(workspace, skill, "Already marked:" if skill.key in known else "Marked")
    if set(keys) - known:
        workspace.person.tell(_SHARE)


@click.command()
@click.argument("file", metavar="FILE|NAME")
@pass_workspace()
def unmark(workspace: Workspace, file: str) -> None:
    """Make a page an ordinary page again, for everyone."""
    workspace.refuse_inside_command("skill unmark")
    catalog = Catalog(workspace.root)
    key = _marked(workspace, catalog, file)
    skill = next((each for each in catalog.skills if each.key == key), None)
    if skill and skill.origin == "team" and skill.base:
        raise NovaError(
            f"{key} is a skill because it lies in the base {skill.base}. Move it out, or run"
            f" `nova skill base remove {skill.base}`, or `nova skill disable {skill.name}`."
        )
    if key not in catalog.marks.pages:
        if skill:
            raise NovaError(f"{skill.place} has no mark. Use `nova skill disable {skill.name}`.")
        workspace.person.show(f"{key} is not marked.")
        return
    with marks.editing(workspace.root) as shared:
        shared.pages = [each for each in shared.pages if each != key]
    _forget(workspace.root, {key})
    workspace.person.show(f"Unmarked {key}. The page is untouched.")


@click.group()
def base() -> None:
    """Make every page in a folder a skill, or undo that."""


@base.command("add")
@click.argument("folder")
@click.option("--description", metavar="KEY", help="The pages' key for their description.")
@click.option("--files", metavar="KEY", help="The pages' key for their bundled files.")
@click.option("--tags", metavar="KEY", help="The pages' key for their tags.")
@click.option("--no-enable", is_flag=True, help="Don't enable its pages for you.")
@pass_workspace()
def add_base(workspace: Workspace, folder: str, no_enable: bool, **keys: str | None) -> None:
    """Make FOLDER a skills base, or change its keys."""
    workspace.refuse_inside_command("skill base add")
    path = _as_on_disk(workspace.root, folders.project_path(workspace.root, folder))
    if folders.through_link(workspace.root, path) or not (workspace.root / path).is_dir():
        raise NovaError(f"{path} is not a folder, or is a link. Create it first.")
    with marks.editing(workspace.root) as shared:
        mapping = shared.bases.setdefault(path, {})
        mapping |= {ours: theirs for ours in marks.KEYS if (theirs := keys[ours])}
    pages = [s for s in views.catalog(workspace).skills if s.origin == "team" and s.base == path]
    if not no_enable:
        consent.enable(workspace, [each for each in pages if each.choice.enabled is None])
    state = "listed by `nova skill discover`" if no_enable else "enabled for you"
    workspace.person.show(f"{path} is a skills base. Its pages ({len(pages)}) are {state}.")
    workspace.person.tell(_SHARE)


@base.command("remove")
@click.argument("folder")
@pass_workspace()
def remove_base(workspace: Workspace, folder: str) -> None:
    """Make FOLDER an ordinary folder again."""
    workspace.refuse_inside_command("skill base remove")
    path = _as_on_disk(workspace.root, folders.project_path(workspace.root, folder))
    pages = {each.key for each in Catalog(workspace.root).skills if each.base == path}
    with marks.editing(workspace.root) as shared:
        if shared.bases.pop(path, None) is None:
            raise NovaError(f"{path} is not a skills base. See `nova skill base list`.")
    _forget(workspace.root, pages)
    workspace.person.show(f"{path} is no longer a skills base. Its pages are untouched.")


@base.command("list")
@json_option
@pass_workspace()
def list_bases(workspace: Workspace, as_json: bool) -> None:
    """List the team's bases."""
    bases = marks.read(workspace.root).bases
    if as_json:
        entries = [{"folder": path, "keys": keys} for path, keys in bases.items()]
        views.show_json_list(workspace, entries)
        return
    rows = [(path, ", ".join(map(": ".join, keys.items()))) for path, keys in bases.items()]
    views.show_table(workspace, "FOLDER,KEYS", rows, "There is no base. See `nova skill base add`.")


def _markable(workspace: Workspace, typed: str) -> str:
    root = workspace.root
    key = folders.project_path(root, typed)
    if (root / key / SKILL_FILE).is_file():
        key = f"{key}/{SKILL_FILE}"
    if (root / key).is_dir():
        raise NovaError(f"{key} is a folder. To mark all its pages: `nova skill base add {key}`.")
    if not is_page(key):
        raise NovaError(f"{key} is not a Markdown page. Name a .md file.")
    if workspace.read(key) is None:
        raise NovaError(f"{key} does not exist. Write the page first.")
    try:
        read_page(root / key)
    except NovaError as error:
        raise NovaError(f"Can't mark {key}: {error}.") from error
    return _as_on_disk(root, key)


def _marked(workspace: Workspace, catalog: Catalog, typed: str) -> str:
    """The key that a path or a name means, even if the page has gone."""
    with suppress(NovaError):
        key = _as_on_disk(workspace.root, folders.project_path(workspace.root, typed))
        if f"{key}/{SKILL_FILE}" in catalog.marks.pages:
            return f"{key}/{SKILL_FILE}"
        if key in catalog.marks.pages or (workspace.root / key).is_file():
            return key
    with suppress(NovaError):
        return catalog.find(f"team:{typed}").key
    former = catalog.former_key(typed)
    return former if former in catalog.marks.pages and former else catalog.find(typed).key


def _as_on_disk(root: Path, path: str) -> str:
    """Windows and macOS accept any letter case, and a teammate's Linux won't."""
    place = root
    for part in path.split("/"):
        names = os.listdir(place) if (place / part).exists() else []
        alike = (name for name in names if name.casefold() == part.casefold())
        place /= part if part in names else next(alike, part)
    return place.relative_to(root).as_posix()


def _forget(root: Path, keys: set[str]) -> None:
    """Drop the defaults and the consent of those pages that are no longer the team's."""
    gone = keys - {each.key for each in Catalog(root).skills if each.origin == "team"}
    with marks.editing(root) as shared:
        shared.defaults = {key: each for key, each in shared.defaults.items() if key not in gone}
    with choices.editing(root) as stored:
        for key in gone & stored.skills.keys():
            stored.of(key).enabled = None


COMMANDS = (mark, unmark, base)
