"""The phase `reply`: reading what the model said, and handing it to its tool."""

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
from nova_core.protocol.parsing import BadReply, NoObject, readable_text
from nova_core.protocol.replies import Done, ModelReply, Receipt
from nova_core.state.log import RunLog
from nova_core.tools.ask import AskRequest, is_plain_question
from nova_core.tools.base import Turn
from nova_core.tools.kept_files import KeptFiles
from nova_core.tools.table import Toolbox, parse_request


@dataclass
class ReplyStep:
    toolbox: Toolbox
    sessions: Sessions
    updates: Updates
    kept_files: KeptFiles
    secrets: Secrets
    settings: LayeredSettings
    ui: FrontEnd
    log: RunLog

    def act(self, task: Task) -> Outcome:
        if (reply := self._read(task)) is None:
            return "more to say"
        task.progress.readable(reply)
        if reply.ends_transfers:
            task.outbox.drop_transfers()
        if isinstance(reply, Done):
            return self._finish(task, reply.summary or reply.reason)
        if isinstance(reply, Receipt):
            return self._acknowledged(task, reply)
        return self._use_tools(task, reply)

    def _read(self, task: Task) -> ModelReply | None:
        allowed, text = [*task.session.rules.states, *Receipt.statuses, *Done.statuses], ""
        try:
            if (received := self.sessions.kept_reply(task.session)) is None:
                raise BadReply("it was lost on the user's computer")
            text = readable_text(received.reply, self.settings.config.protocol.max_response_bytes)
            reply = parse_request(text, received.message_id)
            if reply.status not in allowed:
                raise BadReply(f"{reply.status} is not allowed in this task")
        except BadReply as error:
            prose = text.strip() if isinstance(error, NoObject) else ""
            # Where no patch is wanted, prose is an answer and not worth a correction.
            if prose and "PATCH_READY" not in allowed:
                return Done(status="DONE", summary=text)
            if "NEED_INFO" in allowed and is_plain_question(prose):
                return AskRequest(status="NEED_INFO", question=prose)
            self.ui.report(events.ReplyUnusable(str(error), prose))
            self.log.write("unreadable", self.secrets.redact(str(error)))
            task.outbox.add(Note(text=prompts.correction(str(error))))
            task.progress.unreadable(str(error))
            return None
        return reply

    def _use_tools(self, task: Task, request: ModelReply) -> Outcome:
        session, turn = task.session, self._turn(task)
        tools = self.toolbox.handlers(request, session.rules.states)
        results = [tool.handle(request, turn) for tool in tools]
        task.outbox.add(*(item for result in results for item in result.items))
        session.command_running = False
        if operation := results[-1].operation:
            session.operations[operation.id] = ""
            return "prepared"
        match results[-1].outcome:
            case "looked up":
                task.progress.answered(with_news=task.outbox.transferring)
            case "ran":
                self.updates.tell_of_edits(task)
            case "finished" if not self.sessions.is_steered(session):
                task.outbox.drop_transfers()
                return self._finish(task, request.reason, quietly=not request.reason)
            case "refused":
                task.progress.refused()
        return "more to say"

    def _turn(self, task: Task) -> Turn:
        session = task.session

        def before_acting() -> None:
            session.command_running = True
            self.sessions.save(session)

        return Turn(
            session,
            task.sender.gate,
            session.rules,
            session.id,
            session.title,
            steered=self.sessions.is_steered(session),
            interrupted=session.command_running,
            before_acting=before_acting,
        )

    def _acknowledged(self, task: Task, receipt: Receipt) -> Outcome:
        pending = bool(task.outbox.items)
        if receipt.status == "TRANSFER_STOP":
            task.outbox.stop_transfer(receipt.received_file)
        if not task.outbox.items:
            text = "The rest is skipped. Go on." if pending else prompts.NOTHING_PENDING
            task.outbox.add(Note(text=text))
        task.progress.answered(with_news=pending)
        return "more to say"

    def _finish(self, task: Task, answer: str, quietly: bool = False) -> Outcome:
        task.answer = answer
        self.kept_files.drop(task.session.id)
        self.sessions.keep_answer(task.session, answer)
        if task.session.rules.standalone and not quietly:
            self.ui.report(events.ModelAnswered(answer))
        return "more to say" if self.sessions.is_steered(task.session) else "finished"
