"""Skills as tables and as JSON."""

import json
import shutil
import sys
from collections.abc import Sequence
from datetime import datetime

from nova_core.api import Workspace
from nova_skills import tools
from nova_skills.catalog import Catalog
from nova_skills.page import shortened
from nova_skills.skill import Skill

_NARROWEST_LAST_COLUMN = 24
_PIPED_WIDTH = 400


def catalog(workspace: Workspace) -> Catalog:
    """For a listing, which says what it had to leave out."""
    found = Catalog(workspace.root)
    for key, cause in found.problems.items():
        workspace.person.warn(f"Skipped {key}: {cause}.")
    return found


def copies(workspace: Workspace, skill: Skill) -> dict[str, bool]:
    if not skill.choice.exports:
        return {}
    from nova_skills import exporting

    return exporting.copies(workspace, skill)


def record(workspace: Workspace, skill: Skill) -> dict[str, object]:
    exported, used = copies(workspace, skill), skill.choice.last_used
    return {
        "name": skill.name,
        "description": skill.page.description,
        "origin": skill.origin,
        "base": skill.base,
        "page": skill.place,
        "enabled": skill.enabled,
        "tags": skill.page.tags,
        "allowedTools": tools.allowed_tools(skill.page),
        "switches": skill.switches,
        "defaults": skill.defaults,
        "overrides": skill.choice.switches,
        "lastUsed": used and used.isoformat(),
        "exports": [{"path": place, "stale": stale} for place, stale in exported.items()],
    }


def show_json_list(workspace: Workspace, items: Sequence[object]) -> None:
    """An array with one item a line."""
    workspace.person.show("[" + ",\n ".join(map(json.dumps, items)) + "]")


def show_records(workspace: Workspace, skills: Sequence[Skill]) -> None:
    show_json_list(workspace, [record(workspace, skill) for skill in skills])


def show_table(workspace: Workspace, head: str, rows: Sequence[Sequence[str]], empty: str) -> None:
    """The last column takes the width that is left."""
    if not rows:
        workspace.person.show(empty)
        return
    table = [head.split(","), *rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)][:-1]
    screen = shutil.get_terminal_size().columns - 1 if sys.stdout.isatty() else _PIPED_WIDTH
    room = max(screen - sum(widths) - 2 * len(widths), _NARROWEST_LAST_COLUMN)
    lines = ("  ".join([*map(str.ljust, row, widths), shortened(row[-1], room)]) for row in table)
    workspace.person.show("\n".join(line.rstrip() for line in lines))


def show_mine(workspace: Workspace, skills: Sequence[Skill]) -> None:
    rows, stale, names = [], [], set()
    for skill in skills:
        behind = [place for place, old in copies(workspace, skill).items() if old]
        stale += [
            f"The copy of {skill.name} at {place} is stale: export it again." for place in behind
        ]
        notes = "[shadowed] " * (skill.name in names) + "[stale copy] " * bool(behind)
        names.add(skill.name)
        on = ",".join(name for name, value in skill.switches.items() if value) or "-"
        used = local_time(skill.choice.last_used)[:10]
        rows.append((skill.name, skill.base or "-", on, used, notes + skill.page.description))
    head = "NAME,BASE,SWITCHES,LAST USE,DESCRIPTION"
    show_table(workspace, head, rows, "No skill is enabled. See `nova skill discover`.")
    for line in stale:
        workspace.person.warn(line)


def local_time(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment else "never"


def show_enabled(
    workspace: Workspace, skill: Skill, verb: str, found: Catalog | None = None
) -> None:
    """Say what the user has agreed to, and whether the name now means this page."""
    may = ", ".join(tools.rights(skill.page).names) or "only answer"
    workspace.person.show(f"{verb} {skill.name} ({skill.place}). Within your policy it may: {may}.")
    for other in (found or Catalog(workspace.root)).mine():
        if other.name == skill.name and other.key != skill.key:
            workspace.person.warn(
                f"{other.place} is also named {skill.name}. A project's page answers before a"
                " private one, and that before a built-in. A page's path always works."
            )
