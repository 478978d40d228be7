"""The catalog as other tools' files. Only what lies between the marks is Nova's."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nova_core.api import NovaError, Workspace
from nova_review.roles.casting import SIZES
from nova_review.roles.definitions import Role

_START, _END = "nova-roles:start", "nova-roles:end"
_REGION = re.compile(rf"^(?:#|<!--) {_START}\b.*?^(?:#|<!--) {_END}\b[^\n]*", re.M | re.S)
_LEFT_BY_NOVA = re.compile(r"[\s-]*")

Fields = dict[str, object]


def _claude(role: Role) -> Fields:
    fields: Fields = {"model": role.model if role.model in SIZES else "inherit"}
    # A list of denied tools would miss each new one that can write or run, and those of MCP.
    allowed = ["Read", "Grep", "Glob"] * role.may("Read")
    allowed += ["WebFetch", "WebSearch"] * role.may("Network")
    return fields if role.may("Write") else fields | {"tools": ", ".join(allowed) or []}


def _codex(role: Role) -> Fields:
    mode = "workspace-write" if role.may("Write") else "read-only"
    return {"sandbox_mode": mode, "developer_instructions": role.brief}


def _cursor(role: Role) -> Fields:
    return {"model": "inherit", "readonly": not role.may("Write")}


def _gemini(role: Role) -> Fields:
    reading = ["read_file", "list_directory", "glob", "grep_search"] * role.may("Read")
    return {} if role.may("Write") else {"tools": reading}


def _opencode(role: Role) -> Fields:
    tools = {"edit": "Edit", "bash": "Bash", "read": "Read", "webfetch": "Network"}
    denied = {name: "deny" for name, tool in tools.items() if not role.may(tool)}
    return {"mode": "subagent"} | ({"permission": denied} if denied else {})


@dataclass(frozen=True)
class Tool:
    instructions: str
    fields: Callable[[Role], Fields]
    suffix: str = ".md"


TOOLS = {
    "claude": Tool("CLAUDE.md", _claude),
    "codex": Tool("AGENTS.md", _codex, ".toml"),
    "cursor": Tool("AGENTS.md", _cursor),
    "gemini": Tool("GEMINI.md", _gemini),
    "opencode": Tool("AGENTS.md", _opencode),
}


def changes(workspace: Workspace, name: str, roles: Sequence[Role]) -> dict[str, str | None]:
    """The new text of each file that is out of date, or None for one to delete."""
    tool, folder = TOOLS[name], f".{name}/agents"
    wanted = {f"{folder}/{role.name}{tool.suffix}": _agent(tool, role) for role in roles}
    present = [f"{folder}/{x.name}" for x in (workspace.root / folder).glob(f"*{tool.suffix}")]
    found = _renamed(workspace, f"{folder}/{{}}{tool.suffix}", roles, wanted)
    for path in sorted({*wanted, *present} - found.keys()):
        old, new = workspace.read(path), wanted.get(path)
        if old is not None and _START not in old:
            if new:
                workspace.person.warn(f"{path} is your own file, and is left as it is.")
        elif old is None or new:
            found[path] = new if old is None else _refreshed(path, old, new or "")
        elif _LEFT_BY_NOVA.fullmatch(_REGION.sub("", old)):
            found[path] = None
        else:
            workspace.person.warn(f"{path} is of a role that is gone. It holds text of yours.")
    found[tool.instructions] = _instructions(workspace, tool.instructions, roles)
    return {path: text for path, text in found.items() if text != workspace.read(path)}


def _renamed(
    workspace: Workspace, pattern: str, roles: Sequence[Role], wanted: dict[str, str]
) -> dict[str, str | None]:
    """An agent that was exported under a role's id moves to its name, with the person's text."""
    found: dict[str, str | None] = {}
    for role in (each for each in roles if each.id != each.name):
        was, now = pattern.format(role.id), pattern.format(role.name)
        old, occupant = workspace.read(was) or "", workspace.read(now)
        if _START in old and occupant is None:
            found |= {was: None, now: _refreshed(was, old, wanted[now])}
    return found


def _marked(text: str, comment: str) -> str:
    start = comment.format(f"{_START} (written by `nova roles export`; edit outside the marks)")
    return f"{start}\n{text}\n{comment.format(_END)}"


def _agent(tool: Tool, role: Role) -> str:
    if "nova-roles:" in role.brief + role.description:
        raise NovaError(f"The role {role.name} holds an export mark. Take it out of its file.")
    fields = {"name": role.name, "description": role.description} | tool.fields(role)
    # These JSON values are valid YAML and TOML too.
    sign = " =" if tool.suffix == ".toml" else ":"
    lines = [f"{key}{sign} {json.dumps(x, ensure_ascii=False)}" for key, x in fields.items()]
    table = _marked("\n".join(lines), "# {}")
    if tool.suffix == ".toml":
        return f"{table}\n"
    return f"---\n{table}\n---\n{_marked(role.brief, '<!-- {} -->')}\n"


def _instructions(workspace: Workspace, path: str, roles: Sequence[Role]) -> str:
    lines = [
        "## Review roles",
        "",
        "Only the executor changes files. A reviewer gets the diff, the criteria and a handoff",
        "(Decided, Rejected, Risks, Files, Remaining), never the writer's conversation.",
        "",
        *(f"- `{role.name}`: {' '.join(role.description.split())}" for role in roles),
    ]
    region, old = _marked("\n".join(lines), "<!-- {} -->"), workspace.read(path) or ""
    if _START in old or _END in old:
        return _refreshed(path, old, region)
    gap = "" if not old or old.endswith("\n\n") else "\n" if old.endswith("\n") else "\n\n"
    return f"{old}{gap}{region}\n"


def _refreshed(path: str, old: str, new: str) -> str:
    regions = _REGION.findall(new)
    if not len(regions) == len(_REGION.findall(old)) == old.count(_START) == old.count(_END):
        raise NovaError(f"The {_START} and {_END} marks in {path} don't pair up. Mend them.")
    return _REGION.sub(lambda _: regions.pop(0), old)
