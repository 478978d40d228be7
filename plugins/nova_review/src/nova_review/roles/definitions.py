"""Roles: Markdown files with front matter, Nova's own and the team's."""

import re
from importlib.resources import files
from typing import Annotated, Literal

import yaml
from pydantic import BeforeValidator, Field, ValidationError

from nova_core.api import ConfigError, Workspace, split_front_matter
from nova_review.stored import Stored

TEAM_FOLDER = ".nova/roles"
WRITER = "executor"
REVIEWER, CHALLENGER = "codex-reviewer", "codex-challenger"
"""The lasting ids of two roles. Settings may still use them, but people see the names below."""
_NAMES = {REVIEWER: "reviewer", CHALLENGER: "challenger"}
_PLAIN_DESCRIPTION = re.compile(r"^(description:[ \t]*)([^\s\"'>|].*: .*)$", re.MULTILINE)
_MOST_CHARACTERS = 32 * 1024


def _names(value: object) -> object:
    return re.findall(r"[^\s,]+", value) if isinstance(value, str) else value or []


class Role(Stored):
    name: Annotated[str, Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$", max_length=64)]
    description: Annotated[str, Field(min_length=1)]
    provider: str = "auto"
    model: str = "auto"
    level: Literal[0, 1, 2, 3] = 1
    disallowed_tools: Annotated[list[str], BeforeValidator(_names)] = []
    brief: str
    shipped: bool

    @property
    def id(self) -> str:
        """Unlike the name, it is the same in every release and every project."""
        name = self.name.removeprefix("independent-")
        return next((k for k, v in _NAMES.items() if self.shipped and v == name), self.name)

    def may(self, tool: str) -> bool:
        """Whatever its file says, no role but the executor writes or runs anything."""
        if tool in ("Write", "Edit", "Bash") and self.name != WRITER:
            return False
        return tool.lower() not in map(str.lower, self.disallowed_tools)

    @property
    def states(self) -> list[str]:
        """The replies that the core accepts from it, beside DONE."""
        needs = {"NEED_FILES": "Read", "SEARCH": "Read", "RUN_COMMAND": "Bash"}
        needs |= {"PATCH_READY": "Write", "NEED_INFO": "Write"}
        return [state for state, tool in needs.items() if self.may(tool)]


def with_current_names(text: str) -> str:
    """Stored text, with each role called by its name rather than its id."""
    return re.sub("|".join(_NAMES), lambda match: _NAMES[match[0]], text)


def catalog(workspace: Workspace) -> dict[str, Role]:
    shipped = sorted(files(__package__).joinpath("catalog").iterdir(), key=lambda each: each.name)
    roles = [_read(each.name, each.read_text("utf-8"), shipped=True) for each in shipped]
    for file in sorted((workspace.root / TEAM_FOLDER).glob("*.md")):
        path = f"{TEAM_FOLDER}/{file.name}"
        if file.stem.lower() == "readme":
            continue
        role = _read(path, workspace.read(path) or "", shipped=False)
        for each in roles:
            # A team could use this name before Nova did, so Nova's role makes way.
            if each.name == role.name and each.name in _NAMES.values() and each.shipped:
                each.name = f"independent-{each.name}"
        # Otherwise a clone, or a patch, could swap the reviewer for one that always approves.
        if any(role.name in (each.name, each.id) for each in roles):
            raise ConfigError(f"{path}: there is a role {role.name} already. Give it a new name.")
        roles.append(role)
    return {role.name: role for role in roles}


def _read(path: str, text: str, *, shipped: bool) -> Role:
    if len(text) > _MOST_CHARACTERS:
        raise ConfigError(f"{path} is longer than {_MOST_CHARACTERS:,} characters. Shorten it.")
    head, brief = split_front_matter(text) or ("", None)
    if brief is None:
        raise ConfigError(f"{path} has no front matter. Begin it with fields between --- lines.")
    try:
        # People leave a description with a colon unquoted, which YAML forbids.
        fields = yaml.safe_load(_PLAIN_DESCRIPTION.sub(r"\1>-\n  \2", head))
        stem = path.rpartition("/")[2].removesuffix(".md")
        body = {"brief": brief.strip(), "shipped": shipped}
        return Role.model_validate({"name": stem, **fields, **body})
    except ValidationError as error:
        problem = error.errors()[0]
        raise ConfigError(f"{path}: {problem['loc'][0]}: {problem['msg']}. Correct it.") from error
    except (yaml.YAMLError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise ConfigError(f"{path}: its front matter is no YAML table. Correct it.") from error
