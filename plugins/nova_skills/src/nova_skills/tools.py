"""From a page's `allowed-tools` to what a model may reply. A page can only narrow that."""

import re
from dataclasses import dataclass
from typing import Any

from nova_skills.frontmatter import plain_key
from nova_skills.page import TOOL_KEYS, Page

READ, SEARCH, EDIT, COMMAND = "read", "search", "edit", "command"
_STATES = {READ: "NEED_FILES", SEARCH: "SEARCH", EDIT: "PATCH_READY", COMMAND: "RUN_COMMAND"}
_SPELLINGS = {
    READ: "read readfile readfiles readmanyfiles view needfiles",
    SEARCH: "search grep grepsearch searchfilecontent",
    EDIT: "edit write multiedit writefile editfile replace patch applypatch patchready",
    COMMAND: "command bash shell powershell run runcommand runshellcommand",
}
_POWERS = {word: power for power, words in _SPELLINGS.items() for word in words.split()}
_NEED_NO_POWER = {"none", "glob", "ls", "askuserquestion", "needinfo", "done"}
_TOOL = re.compile(r"""[^\s,;()\[\]"']+(?:\s*\((?:[^()]|\([^()]*\))*\)?)?""")
_UNSCOPED = {"", "*", "**", "*:*"}
_NO_TOOL = "none"


@dataclass(frozen=True)
class Rights:
    powers: frozenset[str]
    commands: tuple[str, ...] | None
    """The patterns that a command must match, if the page limits them."""
    unavailable: tuple[str, ...]
    """Tools that the page names and a run goes without."""

    @property
    def states(self) -> list[str]:
        """The replies that a model may give. Every skill may ask a question, and answer."""
        return [*(_STATES[power] for power in sorted(self.powers)), "NEED_INFO", "DONE"]

    @property
    def names(self) -> list[str]:
        """The powers in words. They are also stored, to show what a later edit has added."""
        plain = [power for power in _STATES if power in self.powers]
        if self.commands and COMMAND in plain:
            return [*plain[:-1], *(f"{COMMAND} `{pattern}`" for pattern in self.commands)]
        return plain


def allowed_tools(page: Page) -> list[str]:
    """The tools as the page spells them. An empty list narrows nothing."""
    value = page.value(*TOOL_KEYS)
    return _tools(value) or ([_NO_TOOL] if value else [])


def rights(page: Page) -> Rights:
    """A tool that Nova lacks, or can't hold to its pattern, gives nothing."""
    listed = allowed_tools(page)
    powers = set(_STATES) if not listed or "*" in listed else set()
    patterns, unavailable = [], []
    for tool in listed:
        name, scope = _parts(tool)
        if name in _POWERS and scope in _UNSCOPED:
            powers.add(_POWERS[name])
        elif _POWERS.get(name) == COMMAND:
            patterns += [re.sub(r":\*$", " *", each.strip()) for each in scope.split(",")]
        elif name not in _NEED_NO_POWER and name != "*":
            unavailable.append(tool)
    commands = tuple(patterns) if patterns and COMMAND not in powers else None
    powers |= {COMMAND} if patterns else set()
    denied = {_POWERS.get(_parts(tool)[0], "") for tool in _tools(page.value("disallowed-tools"))}
    return Rights(frozenset(powers - denied), commands, tuple(unavailable))


def _tools(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [name for name, on in value.items() if on in ("true", "True", "yes")]
    if isinstance(value, list):
        value = ", ".join(each for each in value if isinstance(each, str))
    # An open bracket is closed, or it would swallow the next tools in an exported list.
    found = (tool for tool in _TOOL.findall(value or "") if tool != "-")
    return [tool + ")" * (tool.count("(") - tool.count(")")) for tool in found]


def _parts(tool: str) -> tuple[str, str]:
    name, bracket, scope = tool.partition("(")
    return plain_key(name.strip()), scope.removesuffix(")").strip() if bracket else ""
