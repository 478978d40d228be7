"""`/name` in the shell."""

import re
from functools import partial

from nova_core.api import SlashCommand, Workspace
from nova_skills.catalog import Catalog, first_by_name

_OPTION = re.compile(r'(?<!\S)--(?:(insert|print)(?!\S)|on[ =]\s*@?(?:"([^"]+)"(\S*)|(\S+)))')


def slash_commands(workspace: Workspace) -> list[SlashCommand]:
    commands = [
        SlashCommand("skill", "[new|NAME] List, draft or run skills", partial(_skill, workspace))
    ]
    for skill in first_by_name(Catalog(workspace.root).mine()):
        if skill.switches["shell"] and skill.name != "skill":
            # By key: if this page goes, another of the same name must not answer for it.
            run = partial(_run, workspace, skill.key)
            commands.append(SlashCommand(skill.name, skill.page.description, run))
    return commands


def _skill(workspace: Workspace, line: str) -> None:
    word, rest = [*line.split(maxsplit=1), "", ""][:2]
    if word in ("", "list"):
        from nova_skills.cli.views import show_mine

        show_mine(workspace, Catalog(workspace.root).mine())
    elif word == "new":
        from nova_skills.drafting import draft

        workspace.refuse_inside_command("skill new")
        draft(workspace, rest, None, yes=False)
    else:
        _run(workspace, word, rest)


def _run(workspace: Workspace, name: str, line: str) -> None:
    from nova_skills.job import Output, Request
    from nova_skills.runner import run

    on, flags = None, set()
    for flag, quoted, lines, bare in _OPTION.findall(line):
        flags.add(flag)
        on = quoted + lines or bare or on
    words = _OPTION.sub("", line).strip()
    output: Output | None = "insert" if "insert" in flags else "print" if "print" in flags else None
    run(workspace, Request(name, "shell", words, on, output=output))
