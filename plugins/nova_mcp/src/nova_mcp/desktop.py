"""A project's entry in Claude Desktop's settings: writing it, and checking it."""

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from itertools import chain, count
from pathlib import Path
from typing import Any

from nova_core.api import (
    Diagnosis,
    NovaError,
    Paused,
    Workspace,
    find_program,
    nova_home,
    read_text,
    write_atomic,
)

Table = dict[str, Any]

_FILE = "claude_desktop_config.json"
_SERVERS = "mcpServers"
_INSTALL = "`nova mcp install --to claude-desktop`"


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
    """A client starts its servers in a folder of its own, with hardly any environment."""
    flags = [word for kind in dict.fromkeys(approve) for word in ("--approve", kind)]
    arguments = ["-P", "-m", "nova_core", "mcp", "serve", "--project", str(root), *flags]
    entry: Table = {"command": sys.executable, "args": arguments}
    return entry | ({"env": {"NOVA_HOME": str(nova_home())}} if os.environ.get("NOVA_HOME") else {})


def with_entry(settings: Table, root: Path, entry: Table) -> Table:
    """An earlier entry for the project keeps its name, and what the user has added to it."""
    servers = settings.get(_SERVERS) or {}
    base = f"nova-{re.sub(r'[^A-Za-z0-9_]+', '-', root.name)[:24]}".strip("-").replace("--", "-")
    free = (
        name for name in chain([base], (f"{base}-{n}" for n in count(2))) if name not in servers
    )
    name = _name_for(root, servers) or next(free)
    old = servers.get(name, {})
    if isinstance(old.get("env"), dict):
        entry = entry | {"env": old["env"] | entry.get("env", {})}
    return settings | {_SERVERS: servers | {name: old | entry}}


def install(workspace: Workspace, entry: Table, *, confirmed: bool) -> None:
    path, person = Path(os.path.realpath(settings_file())), workspace.person
    before = _bytes(path)
    old = _read(path)
    if (new := with_entry(old, workspace.root, entry)) == old:
        person.show(f"{path} already serves this project.")
        return
    person.show(f"The change to {path}:\n{_change(workspace.root, old, new)}")
    if not confirmed and (answer := person.choose("Write it?", ("yes", "no"))) != "yes":
        if answer is None:
            raise Paused("Nothing was written. Confirm in a terminal, or add --yes.")
        raise NovaError("Nothing was written.")
    if _bytes(path) != before:
        raise NovaError(f"{path} has changed meanwhile, so nothing was written. Run this again.")
    # Other servers' keys are often in this file.
    mode = 0o600 if before is None else path.stat().st_mode & 0o777
    if before is not None:
        names = (path.with_name(f"{path.name}.nova-backup-{n}") for n in count(1))
        write_atomic(backup := next(each for each in names if not each.exists()), before, mode)
        person.tell(f"The file as it was: {backup}")
    write_atomic(path, _as_text(new), mode)
    person.show(
        "Written. Quit Claude Desktop fully and start it again. To be asked about patches and"
        " commands, keep `nova mcp watch` open in a terminal."
    )


def diagnose(workspace: Workspace) -> Iterator[Diagnosis]:
    subject, path = "MCP", settings_file()
    allowed = workspace.settings.section("policy").get("allowedProviders")
    try:
        servers = _read(path).get(_SERVERS) or {}
    except NovaError as error:
        yield Diagnosis(subject, "Claude Desktop's settings can't be read", str(error))
        return
    name = _name_for(workspace.root, servers)
    if allowed is not None and "mcp" not in allowed:
        remedy = 'Add "mcp" there, or remove the entry from Claude Desktop.' if name else ""
        yield Diagnosis(subject, "forbidden here by policy.allowedProviders", remedy)
    elif name is None:
        yield Diagnosis(subject, f"Claude Desktop isn't set up for this project ({_INSTALL})")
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


def _bytes(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _read(path: Path) -> Table:
    text = read_text(path) if path.exists() else ""
    try:
        settings = json.loads((text.strip() and text) or "{}", object_pairs_hook=_without_repeats)
        if not isinstance(settings, dict):
            raise ValueError("it is not a JSON object")
        if not isinstance(settings.get(_SERVERS), dict | None):
            raise ValueError(f"{_SERVERS} is not a JSON object")
    except (ValueError, RecursionError) as error:
        raise NovaError(
            f"{path} is damaged ({error}), and Nova leaves it as it is. Mend it, or move it away."
        ) from error
    return settings


def _without_repeats(pairs: list[tuple[str, Any]]) -> Table:
    """Saving would drop all but the last of a key's values."""
    table: Table = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"it has the key {key!r} twice")
        table[key] = value
    return table


def _as_text(settings: Table) -> str:
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"


def _change(root: Path, old: Table, new: Table) -> str:
    """Only the project's own entry, since the others may hold keys."""
    name = _name_for(root, new[_SERVERS])
    sides = [
        {k: v for k, v in (each.get(_SERVERS) or {}).items() if k == name} for each in (old, new)
    ]
    before, after = (_as_text(side).splitlines()[1:-1] for side in sides)
    return "\n".join([f'   "{_SERVERS}":', *[*unified_diff(before, after, n=99, lineterm="")][3:]])
