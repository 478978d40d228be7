"""Writing a new skill with the model: its questions, its draft, the person's review."""

import itertools
import re

from nova_core.api import Conversation, NovaError, Paused, Workspace, find_envelope
from nova_skills import importing, private, prompts, replies
from nova_skills.page import MAX_NAME, SKILL_FILE, Page
from nova_skills.skill import Skill

_FRONT_MATTER = re.compile(r"(?m)^---[ \t]*\n(?=\s*[\w-]+:)")
_OPEN_FENCE = re.compile(r"(?<![`~])(`{3,}+|~{3,}+)\w*\s*\Z")
_HEADING = re.compile(r"#+ +(.+)")
_ITEM = re.compile(r"\s*(?:\d+[.)]|[-*])\s+(.+)")
_MOST_REPLIES_WITHOUT_A_DRAFT = 7
_MOST_CORRECTIONS = 2
_WORDS_IN_A_NAME = 4


def draft(workspace: Workspace, idea: str, name: str | None, *, yes: bool) -> None:
    person = workspace.person
    if name is not None:
        name = importing.valid_name(name)
    idea = idea or person.ask("What should the skill do?") or ""
    opening = f"{prompts.DRAFTING}\n\nWhat I have in mind: {idea or 'ask me.'}"
    with workspace.chat("new skill") as chat:
        page = _until_drafted(workspace, chat, opening, idea)
        while True:
            person.show(importing.as_files(page, {}, name)[1][SKILL_FILE].data.decode())
            verdict = "save" if yes else person.choose("Keep it?", ("save", "change", "discard"))
            if verdict != "change":
                break
            if change := (person.ask("What should change?") or "").strip():
                page = _until_drafted(workspace, chat, f"{change}\n\n{prompts.DRAFT_NOW}", idea)
    if verdict == "discard":
        person.tell("Discarded.")
        return
    skill = _store(workspace, page, name, enabled=verdict == "save")
    then = f"Run it with `nova skill run {skill.name}`"
    if not skill.enabled:
        then = f"Read it, then turn it on with `nova skill enable {skill.name}`"
    person.show(f"Saved {skill.name} as {skill.path}. {then}.")


def _until_drafted(workspace: Workspace, chat: Conversation, message: str, idea: str) -> Page:
    corrections = 0
    for _ in range(_MOST_REPLIES_WITHOUT_A_DRAFT):
        try:
            found = _read(chat.ask(message), idea)
        except replies.Unusable as error:
            workspace.person.warn(f"The reply can't be used: {error}.")
            if (corrections := corrections + 1) > _MOST_CORRECTIONS:
                break
            message = prompts.correction(str(error), prompts.DRAFT_NOW)
            continue
        if isinstance(found, Page):
            return found
        message = f"{_answers(workspace, found)}\n\n{prompts.DRAFT_NOW}"
    raise NovaError("The model wrote no page. Describe the skill more fully, and try again.")


def _read(reply: str, idea: str) -> Page | list[str]:
    """The draft, or the questions."""
    found = find_envelope(reply)
    if found and found[0].get("status") == "NEED_INFO":
        question = str(found[0].get("question") or "What else should the model know?")
        return _questions(question) or [question]
    text = replies.answer(reply)
    if (source := _page_text(text)) is None:
        if questions := _questions(text):
            return questions
        raise replies.Unusable("it holds neither questions nor a page")
    heading = _HEADING.match(source)
    default_name = heading[1] if heading else " ".join(idea.split()[:_WORDS_IN_A_NAME])
    try:
        page = Page.parse(source, default_name)
    except NovaError as error:
        raise replies.Unusable(str(error)) from error
    if not page.body:
        raise replies.Unusable("the page holds no instructions")
    return page


def _page_text(text: str) -> str | None:
    if start := _FRONT_MATTER.search(text):
        opening = _OPEN_FENCE.search(text[: start.start()])
        if not opening:
            return text[start.start() :]
        page, closed, _ = text[start.start() :].rpartition(f"\n{opening[1]}")
        if not closed:
            raise replies.Unusable("a code block in it never ends")
        return page
    if _HEADING.match(text):
        return None if text.endswith("?") else text
    return replies.replacement(text, "") if "```" in text and not _questions(text) else None


def _questions(text: str) -> list[str]:
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if not any(mark in text for mark in "?\uff1f"):
        return []
    items = [found[1] for found in map(_ITEM.fullmatch, lines) if found]
    return items or [line for line in lines if "?" in line] or lines


def _answers(workspace: Workspace, questions: list[str]) -> str:
    person = workspace.person
    if person.interactive:
        person.tell("The model asks. Enter leaves a point to it.")
        answers = [(question, person.ask(question)) for question in questions]
        return "\n\n".join(f"{asked}\n{answer or 'You choose.'}" for asked, answer in answers)
    piped = person.read_text("The model asks:\n" + "\n".join(questions))
    if piped is None:
        raise Paused(
            "The questions need answers. Run `nova skill new` in a terminal, pipe the answers in,"
            " or put them in the description."
        )
    return piped


def _store(workspace: Workspace, page: Page, name: str | None, *, enabled: bool) -> Skill:
    """A draft cost messages, so a taken name gets a number rather than an error."""
    stem, numbers = name or page.name, itertools.count(2)
    while True:
        try:
            return private.store(workspace, *importing.as_files(page, {}, name), enabled=enabled)
        except private.NameTaken:
            name = f"{stem[: MAX_NAME - 4]}-{next(numbers)}"
