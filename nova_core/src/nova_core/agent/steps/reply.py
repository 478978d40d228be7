"""The phase `reply`: reading what the model said, and having its requests answered."""

from contextlib import suppress
from dataclasses import dataclass

from nova_core.agent.sessions import Outcome, Sessions
from nova_core.agent.task import Task
from nova_core.agent.updates import Updates
from nova_core.chat.items import Note
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.masking.secrets import Secrets
from nova_core.protocol import prompts
from nova_core.protocol.parsing import NoObject, readable_text
from nova_core.protocol.replies import BadReply, Done, Request, Unusable
from nova_core.state.log import RunLog
from nova_core.tools.ask import AskRequest, is_plain_question
from nova_core.tools.dispatch import Dispatcher
from nova_core.tools.kept_files import KeptFiles
from nova_core.tools.run import RunRequest
from nova_core.tools.table import parse_requests


@dataclass
class ReplyStep:
    dispatcher: Dispatcher
    sessions: Sessions
    updates: Updates
    kept_files: KeptFiles
    secrets: Secrets
    settings: LayeredSettings
    ui: FrontEnd
    log: RunLog

    def act(self, task: Task) -> Outcome:
        if not (requests := self._read(task)):
            return "more to say"
        latest, final = self.dispatcher.dispatch(requests, task), requests[-1]
        if latest == "prepared":
            return "prepared"
        if latest == "finished" and not task.session.cursor.owes_answer:
            if isinstance(final, Done):
                return self._finish(task, final.summary or final.reason)
            if not task.is_steered():
                task.outbox.drop_transfers()
                return self._finish(task, final.reason, quietly=not final.reason)
        if any(isinstance(each, RunRequest) for each in requests):
            self.updates.tell_of_edits(task)
        return "more to say"

    def kept_requests(self, task: Task) -> list[Request]:
        """Those of the reply whose patch is being decided."""
        with suppress(BadReply):
            if received := self.sessions.kept_reply(task.session):
                return parse_requests(received.reply.text, received.message_id)
        return []

    def _read(self, task: Task) -> list[Request]:
        allows, text = task.rules.allows, ""
        try:
            if (received := self.sessions.kept_reply(task.session)) is None:
                raise BadReply("it was lost on the user's computer")
            text = readable_text(received.reply, self.settings.config.protocol.max_response_bytes)
            requests = parse_requests(text, received.message_id)
            usable = [each.status for each in requests if not isinstance(each, Unusable)]
            if usable and not any(map(allows, usable)):
                raise BadReply(f"{', '.join(dict.fromkeys(usable))} is not allowed in this task")
        except BadReply as error:
            prose = text.strip() if isinstance(error, NoObject) else ""
            # Where no patch is wanted, prose is an answer and not worth a correction.
            if prose and not allows("PATCH_READY"):
                return [Done(status="DONE", summary=text)]
            if allows("NEED_INFO") and is_plain_question(prose):
                return [AskRequest(status="NEED_INFO", question=prose)]
            self.ui.report(events.ReplyUnusable(str(error), prose))
            self.log.write("unreadable", self.secrets.redact(str(error)))
            task.outbox.add(Note(text=prompts.correction(str(error))))
            task.progress.unreadable(str(error))
            return []
        return requests

    def _finish(self, task: Task, answer: str, quietly: bool = False) -> Outcome:
        task.answer = answer
        self.kept_files.drop(task.id)
        self.sessions.keep_answer(task.session, answer)
        if task.rules.standalone and not quietly:
            self.ui.report(events.ModelAnswered(answer))
        return "more to say" if task.is_steered() else "finished"
