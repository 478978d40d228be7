"""The tools as a client sees them. Nova's own table checks their arguments and does the work."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mcp.types import Tool, ToolAnnotations

Schema = dict[str, Any]

_APPROVALS = (
    "You can't approve anything: pass on to the user, word for word, whatever a result says to tell"
    " them."
)
INSTRUCTIONS = (
    "Nova gives you one software project on the user's computer. Call overview first. Read what you"
    f" need, then change files only with propose_patch. {_APPROVALS}"
)


@dataclass(frozen=True)
class Offer:
    description: str
    arguments: dict[str, Schema]
    required: tuple[str, ...] = ()
    status: str = ""
    """The request of Nova's protocol that it stands for."""
    read_only: bool = True
    unlisted: tuple[str, ...] = ()
    """Arguments that the overview tells of, while they mean something."""

    def unknown_in(self, given: Mapping[str, Any]) -> list[str]:
        known = {*self.arguments, *self.unlisted}
        return [key for key in given if key not in known and given[key] is not None]

    def taken_from(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Any other key could be a field of the protocol that this tool doesn't offer."""
        taken = {key: given[key] for key in self.arguments if given.get(key) is not None}
        for key, value in taken.items():
            if self.arguments[key]["type"] == "array" and isinstance(value, str):
                with suppress(ValueError, RecursionError):  # some clients send a list as JSON text
                    items = json.loads(value)
                    if isinstance(items, list) and all(type(x) in (str, dict) for x in items):
                        taken[key] = items
        return taken | {key: given[key] for key in self.unlisted if key in given}

    def as_tool(self, name: str, project: str) -> Tool:
        """Some clients drop the server's instructions, so a tool says what matters itself."""
        words = [f"For the project {project}.", self.description]
        description = " ".join(words if self.read_only else [*words, _APPROVALS])
        schema = {"type": "object", "properties": self.arguments, "required": [*self.required]}
        hints = ToolAnnotations(
            read_only_hint=self.read_only,
            destructive_hint=not self.read_only,
            open_world_hint=self.status == "RUN_COMMAND",
        )
        return Tool(name=name, description=description, input_schema=schema, annotations=hints)


def _text(description: str) -> Schema:
    return {"type": "string", "description": description}


def _list(description: str) -> Schema:
    return {"type": "array", "items": {"type": "string"}, "description": description}


_REPLACEMENT = {
    "type": "object",
    "properties": {
        "find": _text("Plain text."),
        "with": _text("What takes its place."),
        "paths": _list("Globs. By default, every file."),
        "wholeWord": {"type": "boolean"},
    },
    "required": ["find", "with"],
}

OFFERS = {
    "overview": Offer(
        "Start here: the project's instructions and file tree. If the user has turned it on, also"
        " the code that the task probably needs.",
        {"task": _text("What the user wants, in their words.")},
    ),
    "read_files": Offer(
        "Read files of the project. Ask for all that you may need in one call.",
        {
            "files": _list(
                "Such as a/b.py, a/big.py:120-180, a/big.py:outline, a/*.css, or a/folder/ for its"
                " listing."
            )
        },
        ("files",),
        "NEED_FILES",
    ),
    "search": Offer(
        "Search the project. It gives the matching lines with those around them.",
        {
            "patterns": _list("Regular expressions or plain text."),
            "paths": _list("Files, folders or globs to search in. By default, all."),
        },
        ("patterns",),
        "SEARCH",
    ),
    "propose_patch": Offer(
        "Propose a whole change, as `patch`, `replace` or both. It lands whole or not at all, once"
        " the user agrees, and they can undo it. The result says what became of it.",
        {
            "summary": _text("What the change does, in a sentence."),
            "patch": _text(
                "A unified diff: `--- a/path`, `+++ b/path`, hunks that begin with `@@`, /dev/null"
                " for a new or deleted file, Git's `rename from` and `rename to` lines. Line"
                " numbers are optional. Copy context and removed lines exactly, with enough context"
                " to fit one place only. Never abbreviate code."
            ),
            "replace": {
                "type": "array",
                "items": _REPLACEMENT,
                "description": "For a rename across files, which you need not have read.",
            },
        },
        ("summary",),
        "PATCH_READY",
        read_only=False,
    ),
    "run_command": Offer(
        "Run a command in the project's folder, if the user agrees. The overview names the shell."
        " Don't use it to read, search or edit files.",
        {"command": _text("The command line."), "reason": _text("Why, for the user.")},
        ("command",),
        "RUN_COMMAND",
        read_only=False,
        unlisted=("outside",),
    ),
    "get_result": Offer(
        "Go on with a call that gave you a ticket: wait for the user or a long command, or get the"
        " next part of a long result.",
        {"ticket": _text("As the last result gave it.")},
        ("ticket",),
    ),
}
