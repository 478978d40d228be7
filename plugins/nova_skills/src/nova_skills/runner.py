"""The one runner. Each surface makes a `Request`, and all else happens here."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, cast

from nova_core.api import Conversation, NovaError, Operation, UsageError, Workspace
from nova_skills import bundle, consent, prompts, replies, runlog, tools
from nova_skills.selection import Passage, Selection
from nova_skills.skill import Skill

Output = Literal["replace", "insert", "print"]
_OUTPUTS = ("replace", "insert", "print", "task")
_MENTION = re.compile(r'(?<!\S)@(?:"([^"]+)"(\S*)|(\S+))')
_RANGE = re.compile(r":\d+(-\d*)?$")
_CORRECTIONS = 2


@dataclass(frozen=True)
class Request:
    name: str
    surface: runlog.Surface
    words: str = ""
    on: str | None = None
    text: str | None = None
    """A filter's input."""
    output: Output | None = None
    """The person's own choice, in place of the page's."""


def run(workspace: Workspace, request: Request, emit: Callable[[str], None] | None = None) -> None:
    """`emit` takes a filter's result. Whatever can be refused is, before a run is logged."""
    skill = consent.load(workspace, request.name)
    runner = _Runner(workspace, skill, request)
    attached = bundle.attachments(workspace, skill)
    if runner.rights.unavailable:
        workspace.person.warn(
            f"This run goes without {', '.join(runner.rights.unavailable)}: Nova has no such tool,"
            " or can't hold it to a pattern."
        )
    with runlog.logging(workspace.root, skill, request.surface, workspace.provider().name) as log:
        log.target = runner.selection.label if runner.selection else None
        # A filter's stdout goes straight into somebody's editor.
        (workspace.person.tell if emit else workspace.person.show)(f"Skill: {skill.name}")
        if runner.is_task:
            runner.do_task(attached, log)
            return
        with workspace.chat(f"skill {skill.name}") as chat:
            try:
                runner.do_text(chat, attached, log, emit)
            finally:
                log.messages = chat.messages


class _Runner:
    def __init__(self, workspace: Workspace, skill: Skill, request: Request) -> None:
        self._workspace, self._skill = workspace, skill
        self._declared = _declared_output(skill)
        self.rights = tools.rights(skill.page)
        self.is_task = self._needs_task(request)
        if not self.is_task:
            request = self._with_input(request)
        self._words = request.words
        self.selection = None if request.on is None else Selection.read(workspace, request.on)
        given = self.selection.selected if self.selection else request.text
        if given is not None and not given.strip():
            place = self.selection.label if self.selection else "The input"
            raise NovaError(f"{place} is empty, so nothing was sent. Give the skill some text.")
        self._passage = Passage.of(given or "")
        self._output = request.output or self._page_output(given is not None)

    def do_task(self, attached: bundle.Attachments, log: runlog.Run) -> None:
        focus = self.selection.label if self.selection else None
        result = self._workspace.run_task(
            prompts.task(self._skill, self._words, focus),
            context=prompts.instructions(self._skill, attached, self._words),
            files=[*attached.paths, *([focus] if focus else [])],
            states=self.rights.states,
            commands=self.rights.commands,
        )
        log.session, log.messages = result.session, result.messages
        for operation in result.operations:
            log.operations.append(operation.id)
            log.outcome = operation.status.lower()
        if result.answer or not result.operations:
            self._show(result.answer or "Done: nothing to change.")

    def do_text(
        self,
        chat: Conversation,
        attached: bundle.Attachments,
        log: runlog.Run,
        emit: Callable[[str], None] | None,
    ) -> None:
        briefing = prompts.instructions(self._skill, attached, self._words)
        selection, text = self.selection, self._passage.text
        label, quoted = (selection.label, [selection.path]) if selection else (None, [])
        prompt = prompts.on_text(briefing, self._words, text, label, self._output)
        result = self._result(chat, chat.ask(prompt, files=attached.paths, quoting=quoted))
        if emit:
            emit(self._placed(result))
        elif self._output == "print":
            self._show(result)
        elif selection:
            self._review(chat, selection, result, log)
        else:
            self._workspace.person.show(result)

    def _review(
        self, chat: Conversation, selection: Selection, result: str, log: runlog.Run
    ) -> None:
        workspace = self._workspace
        while operation := self._prepare(selection, result):
            feedback: list[str] = []
            log.operations.append(operation.id)
            log.outcome = workspace.offer(operation.id, on_feedback=feedback.append).status.lower()
            if log.outcome == "prepared":
                workspace.person.tell(
                    f"Prepared, not applied. To apply it: nova apply {operation.id}"
                )
            if not feedback:
                return
            result = self._result(chat, chat.ask(prompts.retry(feedback[0], self._form)))
        log.outcome = "unchanged"
        workspace.person.show(f"Nothing to change in {selection.label}.")

    def _prepare(self, selection: Selection, result: str) -> Operation | None:
        workspace = self._workspace
        if (placed := self._placed(result)) == selection.selected:
            return None
        if (text := selection.rewritten(workspace.read(selection.path), placed)) is None:
            workspace.person.show(result)
            raise NovaError(
                f"{selection.label} changed while the model answered, so it is left as it is."
                " The result is above: copy what you need, or run the skill again."
            )
        summary = f"Skill {self._skill.name} on {selection.label}"
        return workspace.prepare({selection.path: text}, summary)

    def _show(self, answer: str) -> None:
        bare = replies.bare(answer)
        self._workspace.person.show(bare, markdown=bare == answer)

    def _result(self, chat: Conversation, reply: str) -> str:
        for _ in range(_CORRECTIONS):
            try:
                return self._read(reply)
            except replies.Unusable as error:
                self._workspace.person.warn(f"The reply can't be used: {error}.")
                reply = chat.ask(prompts.correction(str(error), self._form))
        try:
            return self._read(reply)
        except replies.Unusable as error:
            raise NovaError(
                f"The reply still can't be used: {error}. Nothing was changed."
                " Try fewer lines, or another provider."
            ) from error

    def _read(self, reply: str) -> str:
        source = self._passage.text
        text = replies.answer(reply, source)
        if self._output == "replace":
            return replies.replacement(text, source) or source
        if not text:
            raise replies.Unusable("it holds no answer")
        return replies.addition(text, source) if self._output == "insert" else text

    def _placed(self, result: str) -> str:
        if self._output == "print":
            return f"{replies.bare(result)}\n"
        passage = self._passage
        return passage.followed_by(result) if self._output == "insert" else passage.replaced(result)

    @property
    def _form(self) -> str:
        return prompts.form(self._output, self._passage.text)

    def _needs_task(self, request: Request) -> bool:
        if request.text is not None or request.output:
            return False
        if request.on is not None:
            return self._declared == "task"
        looks_around = bool(self.rights.powers - {tools.EDIT})
        edits_freely = bool(self.rights.powers) and self._declared is None
        several_files = len(self._mentions(request.words)) > 1
        return looks_around or edits_freely or several_files or self._declared == "task"

    def _with_input(self, request: Request) -> Request:
        """A skill that can't look round the project takes the words as its text, or as a file."""
        words = request.words
        if request.on is not None or request.text is not None:
            return request
        if mentions := self._mentions(words):
            mention, name = mentions[0]
            return replace(request, on=name, words=words.replace(mention, "", 1).strip())
        if self._is_file(words):
            return replace(request, on=words, words="")
        if not words and self._declared in ("replace", "insert"):
            raise UsageError(f"{self._skill.name} needs some text: give it, or `--on FILE[:A-B]`.")
        return replace(request, text=words or None, words="")

    def _mentions(self, words: str) -> list[tuple[str, str]]:
        found = [
            (each[0], each[1] + each[2] if each[1] else each[3].rstrip(".,;!?"))
            for each in _MENTION.finditer(words)
        ]
        return [(mention, name) for mention, name in found if self._is_file(name)]

    def _is_file(self, name: str) -> bool:
        return os.path.isfile(self._workspace.root / _RANGE.sub("", name).replace("\\", "/"))

    def _page_output(self, has_input: bool) -> Output:
        """Only a skill that may edit gets to propose a change to a file."""
        may_place = tools.EDIT in self.rights.powers
        if self._declared in ("print", "task") or not has_input:
            return "print"
        if self._declared == "insert" and not self.selection:
            return "print"
        if not may_place and (self.selection or self._declared is None):
            return "print"
        return cast(Output, self._declared or "replace")


def _declared_output(skill: Skill) -> str | None:
    """Pages also use this key to describe their output in words, which sets nothing."""
    word = skill.page.text("output").lower()
    return word if word in _OUTPUTS else None
