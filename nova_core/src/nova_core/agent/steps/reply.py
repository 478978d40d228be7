"""The phase `reply`: reading what the model said, and having its requests answered."""

from contextlib import suppress
from dataclasses import dataclass

from nova_core.agent.sessions import Outcome, Sessions
from nova_core.agent.task import Task
from nova_core.chat.items import Note
from nova_core.chat.thread import Cursor
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import AcceptProse
from nova_core.history.timeline import Timeline
from nova_core.masking.secrets import Secrets
from nova_core.protocol import prompts
from nova_core.protocol.parsing import NoObject, prose_in, readable_text
from nova_core.protocol.plain import spelled_out, wanted_files
from nova_core.protocol.replies import BadReply, Done, Request, Unusable
from nova_core.state.log import RunLog
from nova_core.tools.ask import AskRequest, is_plain_question
from nova_core.tools.dispatch import Dispatcher
from nova_core.tools.kept_files import KeptFiles
from nova_core.tools.patch import PatchRequest
from nova_core.tools.run import RunRequest
from nova_core.tools.table import SCHEMAS, parse_requests, requests_from

_FILLER = 200  # characters


@dataclass
class ReplyStep:
    dispatcher: Dispatcher
    sessions: Sessions
    timeline: Timeline
    kept_files: KeptFiles
    secrets: Secrets
    settings: LayeredSettings
    ui: FrontEnd
    log: RunLog

    def act(self, task: Task) -> Outcome:
        if isinstance(requests := self._read(task), str):
            return self._finish(task, requests, quietly=True)
        if not requests:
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
        return "more to say"

    def kept_requests(self, task: Task) -> list[Request]:
        """Those of the reply whose patch is being decided."""
        with suppress(BadReply):
            if received := self.sessions.kept_reply(task.session):
                requests = parse_requests(received.reply.text, received.message_id)
                return requests if any(isinstance(x, PatchRequest) for x in requests) else []
        return []

    def _read(self, task: Task) -> list[Request] | str:
        """A string is prose that the person has read, and has accepted as the answer."""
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
            prose = error.prose if isinstance(error, NoObject) else ""
            if plain := self._plain_requests(prose, task):
                return plain
            # Where no patch is wanted, prose is an answer and not worth a correction.
            if prose and _takes_prose(task):
                return [Done(status="DONE", summary=prose)]
            if allows("NEED_INFO") and is_plain_question(prose):
                return [AskRequest(status="NEED_INFO", question=prose)]
            if prose and self.ui.interactive and task.rules.standalone:
                self.ui.report(events.ModelAnswered(prose))
                if self.ui.ask(AcceptProse()):
                    return prose
                prose = ""
            self.ui.report(events.ReplyUnusable(str(error), prose))
            self.log.write("unreadable", self.secrets.redact(str(error)))
            task.outbox.add(Note(text=prompts.correction(str(error))))
            task.progress.unreadable(str(error))
            return []
        if task.session.cursor.latest is None:
            self._show_prose(task, text, requests)
        return requests

    def _show_prose(self, task: Task, text: str, requests: list[Request]) -> None:
        """A patch, an answer and a question show their own. A few words on a read are filler."""
        runs = any(isinstance(each, RunRequest) for each in requests)
        lead_in = "".join(each.lead_in for each in requests if isinstance(each, AskRequest))
        if lead_in or any(
            each.ends_task for each in requests if not (runs and isinstance(each, Done))
        ):
            task.outbox.remember_answer(lead_in)
        elif len(prose := prose_in(text, SCHEMAS)) > (0 if runs else _FILLER):
            self.ui.report(events.ModelRemarked(prose))
            task.outbox.remember_answer(prose if len(prose) > _FILLER else "")

    def _plain_requests(self, prose: str, task: Task) -> list[Request]:
        objects = spelled_out(prose)
        # Where no patch is wanted, a list of files may well be the answer.
        if prose and not objects and not _takes_prose(task):
            files = wanted_files(prose, set(task.sender.storage.files.paths()).__contains__)
            objects = [{"status": "NEED_FILES", "files": files}] if files else []
        return [request for fields in objects for request in requests_from(fields)]

    def _finish(self, task: Task, answer: str, quietly: bool = False) -> Outcome:
        task.answer = answer
        self.kept_files.drop(task.id)
        self.sessions.keep_answer(task.session, answer)
        task.outbox.remember_answer(answer)
        waiting = task.thread.discussed
        if not (waiting and self.timeline.patch(waiting).pending):
            waiting = task.thread.unmended
        if (task.rules.standalone or waiting) and not quietly:
            self.ui.report(events.ModelAnswered(answer))
        if task.is_steered():
            return "more to say"
        if not waiting or task.rules.planning:
            return "finished"
        task.thread.operations[waiting] = task.thread.operations.pop(waiting, "")
        task.thread.cursor = Cursor(latest="prepared")
        return "prepared"


def _takes_prose(task: Task) -> bool:
    rules = task.rules
    return bool(rules.planning or task.thread.discussed or not rules.allows("PATCH_READY"))
