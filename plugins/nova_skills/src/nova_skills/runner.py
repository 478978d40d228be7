"""Running a skill. Commands and the shell only make a `Request`, and all else happens here."""

from collections.abc import Callable
from dataclasses import dataclass

from nova_core.api import Conversation, NovaError, Operation, Workspace
from nova_skills import bundle, consent, prompts, replies, runlog
from nova_skills.job import Job, Request, plan
from nova_skills.selection import Selection

Emit = Callable[[str], None]
_CORRECTIONS = 2


def run(workspace: Workspace, request: Request, emit: Emit | None = None) -> None:
    """`emit` takes a filter's result. Bad input is refused before the run is logged."""
    person, skill = workspace.person, consent.load(workspace, request.name)
    job = plan(workspace, skill, request)
    attached = bundle.attachments(workspace, skill)
    if job.rights.unavailable:
        person.warn(
            f"This run goes without {', '.join(job.rights.unavailable)}: Nova has no such tool,"
            " or can't hold it to a pattern."
        )
    with runlog.logging(workspace.root, skill, request.surface, workspace.provider().name) as log:
        log.target = job.selection.label if job.selection else None
        # A filter's stdout goes into an editor, so it must hold the result alone.
        (person.tell if emit else person.show)(f"Skill: {skill.name}")
        if job.output == "task":
            _run_task(workspace, job, attached, log)
            return
        with workspace.chat(f"skill {skill.name}") as chat:
            try:
                _TextRun(workspace, job, chat, log).run(attached, emit)
            finally:
                log.messages = chat.messages


def _run_task(
    workspace: Workspace, job: Job, attached: bundle.Attachments, log: runlog.Run
) -> None:
    result = workspace.run_task(
        prompts.task(job.skill, job.words, log.target),
        context=prompts.instructions(job.skill, attached, job.words),
        files=[*attached.paths, *([log.target] if log.target else [])],
        states=job.rights.states,
        commands=job.rights.commands,
    )
    log.session, log.messages = result.session, result.messages
    for operation in result.operations:
        log.operations.append(operation.id)
        log.outcome = operation.status.lower()
    if result.answer or not result.operations:
        _show(workspace, result.answer or "Done: nothing to change.")


def _show(workspace: Workspace, answer: str) -> None:
    bare = replies.bare(answer)
    workspace.person.show(bare, markdown=bare == answer)


@dataclass
class _TextRun:
    """Text goes out and text comes back. The model gets no tool, and Nova places the result."""

    workspace: Workspace
    job: Job
    chat: Conversation
    log: runlog.Run

    def run(self, attached: bundle.Attachments, emit: Emit | None) -> None:
        job = self.job
        briefing = prompts.instructions(job.skill, attached, job.words)
        prompt = prompts.on_text(briefing, job.words, job.passage.text, self.log.target, job.output)
        quoted = [job.selection.path] if job.selection else []
        result = self._result(self.chat.ask(prompt, files=attached.paths, quoting=quoted))
        if emit:
            emit(self._placed(result))
        elif job.output == "print":
            _show(self.workspace, result)
        elif job.selection:
            self._review(job.selection, result)
        else:
            self.workspace.person.show(result)

    def _review(self, selection: Selection, result: str) -> None:
        workspace, log = self.workspace, self.log
        while operation := self._prepare(selection, result):
            feedback: list[str] = []
            log.operations.append(operation.id)
            log.outcome = workspace.offer(operation.id, on_feedback=feedback.append).status.lower()
            if log.outcome == "prepared":
                workspace.person.tell(f"Not applied yet. To apply it: nova apply {operation.id}")
            if not feedback:
                return
            result = self._result(self.chat.ask(prompts.retry(feedback[0], self._form)))
        log.outcome = "unchanged"
        workspace.person.show(f"Nothing to change in {selection.label}.")

    def _prepare(self, selection: Selection, result: str) -> Operation | None:
        workspace = self.workspace
        if (placed := self._placed(result)) == selection.selected:
            return None
        try:
            if (text := selection.rewritten(workspace.read(selection.path), placed)) is None:
                raise NovaError(f"{selection.label} changed while the model answered.")
            summary = f"Skill {self.job.skill.name} on {selection.label}"
            return workspace.prepare({selection.path: text}, summary)
        except NovaError as error:
            workspace.person.show(result)  # it cost a message, so it must not be lost
            raise NovaError(
                f"{error} The file is left as it is. Copy what you need from the result above,"
                " or run the skill again."
            ) from error

    def _result(self, reply: str) -> str:
        corrections = 0
        while True:
            try:
                return self._read(reply)
            except replies.Unusable as error:
                if (corrections := corrections + 1) > _CORRECTIONS:
                    raise NovaError(
                        f"The reply still can't be used: {error}. Nothing was changed."
                        " Try fewer lines, or another provider."
                    ) from error
                self.workspace.person.warn(f"The reply can't be used: {error}.")
                reply = self.chat.ask(prompts.correction(str(error), self._form))

    def _read(self, reply: str) -> str:
        source = self.job.passage.text
        text = replies.answer(reply, source)
        if self.job.output == "replace":
            return replies.replacement(text, source) or source
        if not text:
            raise replies.Unusable("it holds no answer")
        return replies.addition(text, source) if self.job.output == "insert" else text

    def _placed(self, result: str) -> str:
        output, passage = self.job.output, self.job.passage
        if output == "print":
            return f"{replies.bare(result)}\n"
        return passage.followed_by(result) if output == "insert" else passage.replaced(result)

    @property
    def _form(self) -> str:
        return prompts.form(self.job.output, self.job.passage.text)
