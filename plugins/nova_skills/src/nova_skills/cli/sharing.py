"""Skills that come and go: the gallery, drafts, imports and exports."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from nova_core.api import NovaError, UsageError, Workspace, json_option, pass_workspace
from nova_skills import catalog, consent
from nova_skills.cli import views
from nova_skills.cli.library import skill_or_preset
from nova_skills.page import slug

if TYPE_CHECKING:
    from nova_skills.importing import Reader

_name_option = click.option("--name", help="Keep it under this name.")


@click.command()
@json_option
@pass_workspace()
def gallery(workspace: Workspace, as_json: bool) -> None:
    """List the presets that you can install."""
    presets = list(catalog.gallery())
    if as_json:
        views.show_records(workspace, presets)
        return
    rows = [(each.name, each.page.description) for each in presets]
    views.show_table(workspace, "NAME,DESCRIPTION", rows, "The gallery is empty.")
    workspace.person.tell("`nova skill install NAME` gives you an editable copy.")


@click.command()
@click.argument("names", nargs=-1, metavar="NAME...")
@click.option("--all", "everything", is_flag=True, help="Install every preset.")
@pass_workspace()
def install(workspace: Workspace, names: tuple[str, ...], everything: bool) -> None:
    """Copy presets to your private base, as pages to edit."""
    from nova_skills import importing, private

    workspace.refuse_inside_command("skill install")
    presets = {each.name: each for each in catalog.gallery()}
    if not (names or everything):
        raise UsageError("Name a preset, or give --all. See `nova skill gallery`.")
    if unknown := [name for name in names if slug(name) not in presets]:
        raise NovaError(f"There is no preset {unknown[0]}. See `nova skill gallery`.")
    for name in presets if everything else map(slug, names):
        try:
            skill = private.store(workspace, *importing.as_files(presets[name].page, {}))
        except private.NameTaken as error:
            workspace.person.warn(f"{error} It is kept. Delete it to install the preset afresh.")
        else:
            views.show_enabled(workspace, skill, "Installed")


@click.command()
@click.argument("idea", nargs=-1, metavar="[DESCRIPTION]")
@_name_option
@click.option("--yes", is_flag=True, help="Keep and enable the draft without being asked.")
@pass_workspace(model=True)
def new(workspace: Workspace, idea: tuple[str, ...], name: str | None, yes: bool) -> None:
    """Have the model ask a few questions, and draft a skill.

    Without a terminal it reads the answers from stdin, and saves the draft disabled.
    """
    from nova_skills.drafting import draft

    workspace.refuse_inside_command("skill new")
    draft(workspace, " ".join(idea), name, yes=yes)


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@_name_option
@pass_workspace()
def import_(workspace: Workspace, path: Path, name: str | None) -> None:
    """Take in a SKILL.md, a JSON object, or all the skills in a folder or a zip.

    They are copied to your private base, and enabled. A JSON object has `name`, `description`,
    `prompt` and `tools`. A lone SKILL.md brings only the neighbours that it links to.

    A skill is refused if it holds a link or a path that leaves its folder, or if you have another
    of that name. To take a newer version, delete its folder in your private base first.
    """
    from nova_skills import importing, private

    workspace.refuse_inside_command("skill import")
    path, name = path.expanduser(), name if name is None else importing.valid_name(name)
    with importing.opened(path) as readers:
        if len(readers) > 1:
            if name:
                raise UsageError(f"--name is for one skill, and {path} holds {len(readers)}.")
            _import_collection(workspace, readers)
            return
        with importing.refusing(path):
            name, files = importing.as_files(*readers.popitem()[1](), name)
    base = private.Base(workspace.root)
    if base.holds(name, files):
        _show_unchanged(workspace, name)
        return
    try:
        key = base.store(name, files)
    except private.NameTaken as error:
        raise NovaError(f"{error} Nothing was written. Choose another with --name.") from error
    found = catalog.Catalog(workspace.root)
    views.show_enabled(workspace, found.at(key), "Imported", found)


def _import_collection(workspace: Workspace, readers: "dict[str, Reader]") -> None:
    from nova_skills import importing, private

    base, keys, refused = private.Base(workspace.root), [], 0
    unchanged: set[str] = set()
    for place, read in readers.items():
        try:
            name, files = importing.as_files(*read())
            if base.holds(name, files):
                unchanged.add(name)
            else:
                keys.append(base.store(name, files))
        except (NovaError, OSError) as error:
            taken = isinstance(error, private.NameTaken)
            advice = " Import its folder alone, with --name." if taken else ""
            workspace.person.warn(f"Not imported: {place}: {str(error).rstrip('.')}.{advice}")
            refused += 1
    found, keys = catalog.Catalog(workspace.root), list(dict.fromkeys(keys))
    for key in keys:
        views.show_enabled(workspace, found.at(key), "Imported", found)
    for name in sorted(unchanged):
        _show_unchanged(workspace, name)
    total = f"Imported {len(keys)} of {len(keys) + len(unchanged) + refused} skills."
    total += f" You already had {len(unchanged)}." if unchanged else ""
    if refused:
        raise NovaError(total)
    workspace.person.show(total)


def _show_unchanged(workspace: Workspace, name: str) -> None:
    workspace.person.show(f"Unchanged {name}: you already have it.")


@click.command()
@click.argument("name")
@click.option("--out", type=click.Path(path_type=Path), help="A folder, or a file ending in .zip.")
@click.option(
    "--to",
    "tool",
    type=click.Choice(list(catalog.TARGETS)),
    help="Put it where this tool looks, in the project.",
)
@click.option("--user", is_flag=True, help="With --to: in your home folder instead.")
@click.option("--force", is_flag=True, help="Overwrite files that are not as Nova exported them.")
@pass_workspace()
def export(
    workspace: Workspace, name: str, out: Path | None, tool: str | None, user: bool, force: bool
) -> None:
    """Write a skill as a SKILL.md folder or zip.

    It follows the Agent Skills specification, and other keys travel in `metadata` as nova-KEY.
    Other tools may treat `allowed-tools` as approval in advance.
    """
    from nova_skills import exporting

    if (out is None) == (tool is None) or (user and not tool):
        raise UsageError("Give either --out PATH, or --to TOOL with or without --user.")
    skill = consent.fresh(workspace, skill_or_preset(workspace, name))
    out = out or exporting.tool_folder(workspace.root, str(tool), skill, user=user)
    place = exporting.export(workspace, skill, out, force=force)
    workspace.person.show(f"Exported {skill.name} to {place}")


COMMANDS = (gallery, install, new, import_, export)
