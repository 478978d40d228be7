"""A project's entry in Claude Desktop's settings: writing it, and checking it."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from nova_core.api import (
    Diagnosis,
    NovaError,
    OtherSettings,
    Workspace,
    entry_for_nova,
    find_program,
)

Table = dict[str, Any]

_FILE = "claude_desktop_config.json"
_SERVERS = "mcpServers"
_INSTALL = "`nova mcp install --to claude-desktop`"
_QUIT_FIRST = (
    "Quit Claude Desktop first, from its menu or its tray icon: while it runs, it may drop a new"
    " entry. Closing its window is not enough."
)


def settings_file(platform: str = sys.platform) -> Path:
    def folder(variable: str, default: str) -> Path:
        return Path(os.environ.get(variable) or Path.home() / default)

    if platform == "darwin":
        return Path.home() / "Library/Application Support/Claude" / _FILE
    if platform != "win32":
        return folder("XDG_CONFIG_HOME", ".config") / "Claude" / _FILE
    usual = folder("APPDATA", "AppData/Roaming") / "Claude" / _FILE
    # An MSIX package has a copy of that folder, and sees the usual file only while it lacks one.
    packages = sorted((folder("LOCALAPPDATA", "AppData/Local") / "Packages").glob("*Claude_*/"))
    files = [*(each / "LocalCache/Roaming/Claude" / _FILE for each in packages), usual]
    return next((each for each in files if each.exists()), files[0])


def entry_for(root: Path, approve: Sequence[str]) -> Table:
    flags = [word for kind in dict.fromkeys(approve) for word in ("--approve", kind)]
    return entry_for_nova(["mcp", "serve", "--project", str(root), *flags])


def as_settings(root: Path, entry: Table) -> Table:
    return {_SERVERS: {_free_name(root, {}): entry}}


def install(workspace: Workspace, entry: Table, *, confirmed: bool) -> None:
    """An earlier entry for the project keeps its name."""
    settings, root, person = (
        OtherSettings(settings_file(), _SERVERS),
        workspace.root,
        workspace.person,
    )
    servers = settings.entries()
    name = _name_for(root, servers) or _free_name(root, servers)
    if servers.get(name) != entry:
        person.tell(_QUIT_FIRST)
    if not settings.put(person, name, entry, confirmed=confirmed):
        person.show(f"{settings.path} already serves this project.")
        return
    person.show(
        "Written. Now start Claude Desktop. To be asked about patches and commands, keep"
        " `nova mcp watch` open in a terminal."
    )
    if {"command", "write", "all"}.isdisjoint(entry["args"]):
        person.show(
            'When Claude Desktop asks about a tool, choose "Always allow": Nova still asks you'
            ' itself, and an early "Allow once" can stall the chat for four minutes.'
        )


def diagnose(workspace: Workspace) -> Iterator[Diagnosis]:
    subject, path = "MCP", settings_file()
    allowed = workspace.settings.section("policy").get("allowedProviders")
    try:
        servers = OtherSettings(path, _SERVERS).entries()
    except NovaError as error:
        yield Diagnosis(subject, "Claude Desktop's settings can't be read", str(error))
        return
    name = _name_for(workspace.root, servers)
    if allowed is not None and "mcp" not in allowed:
        remedy = 'Add "mcp" there, or remove the entry from Claude Desktop.' if name else ""
        yield Diagnosis(subject, "forbidden here by policy.allowedProviders", remedy)
    elif name is None:
        yield Diagnosis(
            subject, f"Claude Desktop isn't set up for this project ({_INSTALL})", set_up=False
        )
    for other, entry in servers.items():
        if (project := _project_of(entry)) is None:
            continue
        command = str(entry.get("command"))
        if not (os.path.isfile(command) if os.path.isabs(command) else find_program(command)):
            remedy = f"Run {_INSTALL} in {project} again."
            yield Diagnosis(subject, f"{other} starts {command}, which is missing", remedy)
        elif not project.is_dir():
            remedy = f"Remove it from {path}."
            yield Diagnosis(subject, f"{other} serves {project}, which is missing", remedy)
        elif other == name:
            yield Diagnosis(subject, f"Claude Desktop starts {name} for this project")


def _project_of(entry: object) -> Path | None:
    """The folder that an entry serves, if it is one of Nova's."""
    arguments = entry.get("args") if isinstance(entry, dict) else None
    line = "\0".join(map(str, arguments)) if isinstance(arguments, list) else ""
    if not isinstance(entry, dict) or "nova" not in f"{entry.get('command')} {line}".lower():
        return None
    found = re.search(r"(?:^|\0)mcp\0serve\0(?:.*\0)?--project[\0=]([^\0]+)", line)
    return Path(os.path.realpath(os.path.expanduser(found[1]))) if found else None


def _name_for(root: Path, servers: Table) -> str | None:
    return next((name for name, entry in servers.items() if _project_of(entry) == root), None)


def _free_name(root: Path, servers: Table) -> str:
    base = f"nova-{re.sub(r'[^A-Za-z0-9_]+', '-', root.name)[:24]}".strip("-").replace("--", "-")
    names = chain([base], (f"{base}-{n}" for n in count(2)))
    return next(name for name in names if name not in servers)
