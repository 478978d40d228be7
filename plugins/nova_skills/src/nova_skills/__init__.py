"""Markdown pages as skills for Nova."""

from typing import TYPE_CHECKING

from nova_core.api import Command, hookimpl

if TYPE_CHECKING:
    from nova_core.api import FolderGuide, SlashCommand, Workspace

NOVA_API = 1


@hookimpl
def nova_commands() -> list[Command]:
    skill = Command(
        "skill",
        "Run Markdown pages as skills, and share them.",
        "nova_skills.cli:skill",
        group="Specifications and skills",
        unfinished="nova_skills.resuming:works",
    )
    return [skill]


@hookimpl
def nova_slash_commands(workspace: "Workspace") -> list["SlashCommand"]:
    from nova_skills.shell import slash_commands

    return slash_commands(workspace)


@hookimpl
def nova_folder_guides() -> list["FolderGuide"]:
    from nova_skills.scripts.guide import SkillGuide

    return [SkillGuide()]
