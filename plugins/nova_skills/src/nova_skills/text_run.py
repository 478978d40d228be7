"""A run on a selection, a filter's input or typed text, whose result Nova puts in its place."""

from collections.abc import Callable
from dataclasses import dataclass

from nova_core.api import Conversation, NovaError, Operation, Workspace
from nova_skills import bundle, prompts, replies, runlog
from nova_skills.job import Job
from nova_skills.selection import Selection

Emit = Callable[[str], None]
_CORRECTIONS = 2


def offer(
    workspace: Workspace, operation: Operation, log: runlog.Run, on_feedback: Emit | None = None
) -> None:
    log.outcome = workspace.offer(operation.id, on_feedback=on_feedback).status.lower()
    if log.outcome == "prepared":
        workspace.person.tell(f"Not applied yet. To apply it: nova apply {operation.id}")


def show(workspace: Workspace, answer: str) -> None:
    bare = replies.bare(answer)
    workspace.person.show(bare, markdown=bare == answer)


@dataclass
class TextRun:
    """Text goes out and text comes back. The model may read only the skill's own files."""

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
            show(self.workspace, result)
        elif job.selection:
            self._review(job.selection, result)
        else:
            self.workspace.person.show(result)

    def _review(self, selection: Selection, result: str) -> None:
        workspace, log = self.workspace, self.log
        while operation := self._prepare(selection, result):
            feedback: list[str] = []
            log.operations.append(operation.id)
            offer(workspace, operation, log, feedback.append)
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
