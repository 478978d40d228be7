"""Turning a request, from a command or the shell, into a job. Bad input is refused here."""

import os
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from nova_core.api import NovaError, UsageError, Workspace
from nova_skills import tools
from nova_skills.runlog import Surface
from nova_skills.selection import Passage, Selection
from nova_skills.skill import Skill

Output = Literal["replace", "insert", "print", "task"]
_OUTPUTS: tuple[Output, ...] = ("replace", "insert", "print", "task")
_MENTION = re.compile(r'(?<!\S)@(?:"([^"]+)"(\S*)|(\S+))')
_RANGE = re.compile(r":\d+(-\d*)?$")
_LIKE_A_FILE = re.compile(r"\S+\.\w{1,8}(:[\d-]+)?")


@dataclass(frozen=True)
class Request:
    name: str
    surface: Surface
    words: str = ""
    on: str | None = None
    text: str | None = None
    """A filter's input."""
    output: Output | None = None
    """The person's own choice, in place of the page's."""


@dataclass(frozen=True)
class Job:
    skill: Skill
    rights: tools.Rights
    output: Output
    words: str
    selection: Selection | None
    given: str
    """The text to work on, if any."""

    @cached_property
    def passage(self) -> Passage:
        return Passage.of(self.given)


def plan(workspace: Workspace, skill: Skill, request: Request) -> Job:
    rights = tools.rights(skill.page)
    # Pages also use this key to describe their output in words, which sets nothing.
    declared = next((each for each in _OUTPUTS if each == skill.page.text("output").lower()), None)
    is_task = _needs_task(workspace.root, request, rights, declared)
    if not is_task and request.on is None and request.text is None:
        if not request.words and declared in ("replace", "insert"):
            raise UsageError(f"{skill.name} needs some text: give it, or `--on FILE[:A-B]`.")
        request = _words_as_input(workspace.root, request)
    selection = None if request.on is None else Selection.read(workspace, request.on)
    given = selection.selected if selection else request.text
    if given is not None and not given.strip():
        place = selection.label if selection else "The input"
        raise NovaError(f"{place} is empty, so nothing was sent. Give the skill some text.")
    output = "task" if is_task else request.output or _text_output(request, rights, declared)
    return Job(skill, rights, output, request.words, selection, given or "")


def _needs_task(
    root: Path, request: Request, rights: tools.Rights, declared: Output | None
) -> bool:
    if request.text is not None or request.output:
        return False
    if request.on is not None or declared == "task":
        return declared == "task"
    looks_around = bool(rights.powers - {tools.EDIT})
    edits_freely = tools.EDIT in rights.powers and declared is None
    return looks_around or edits_freely or len(_mentions(root, request.words)) > 1


def _text_output(request: Request, rights: tools.Rights, declared: Output | None) -> Output:
    may_edit = tools.EDIT in rights.powers
    wanted = declared or ("replace" if may_edit else "print")
    if request.on is not None:
        return wanted if may_edit else "print"
    return "replace" if wanted == "replace" and request.text is not None else "print"


def _words_as_input(root: Path, request: Request) -> Request:
    """A skill that can't look round the project takes the words as its text, or as a file."""
    words = request.words
    if mentions := _mentions(root, words):
        mention, name = mentions[0]
        return replace(request, on=name, words=words.replace(mention, "", 1).strip())
    if _is_file(root, words):
        return replace(request, on=words, words="")
    return replace(request, text=words or None, words="")


def _mentions(root: Path, words: str) -> list[tuple[str, str]]:
    """An opening `@typo.md` counts too, so that it gives an error rather than cost a message."""
    found = []
    for each in _MENTION.finditer(words):
        name = each[1] + each[2] if each[1] else each[3].rstrip(".,;!?")
        if _is_file(root, name) or (each.start() == 0 and _LIKE_A_FILE.fullmatch(name)):
            found.append((each[0], name))
    return found


def _is_file(root: Path, name: str) -> bool:
    return os.path.isfile(root / _RANGE.sub("", name).replace("\\", "/"))
