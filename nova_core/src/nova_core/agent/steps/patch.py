"""The phase `patch`: putting the latest patch to the person, and repairing it if tests fail."""

from dataclasses import dataclass

from nova_core.agent.sessions import Outcome, Sessions
from nova_core.agent.task import Task
from nova_core.agent.updates import Updates
from nova_core.changes import suite
from nova_core.changes.applying import Applier, Decision
from nova_core.changes.undoing import Undoer
from nova_core.chat.attachments import Attachments
from nova_core.chat.items import Note, Output, Said
from nova_core.chat.progress import Progress
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import AfterFailedTests
from nova_core.history.history import History
from nova_core.history.operations import OperationRecord
from nova_core.protocol import prompts
from nova_core.system.display import shortened


@dataclass
class PatchStep:
    history: History
    applier: Applier
    undoer: Undoer
    attachments: Attachments
    sessions: Sessions
    updates: Updates
    settings: LayeredSettings
    ui: FrontEnd

    def decide(self, task: Task) -> Outcome:
        session, steered = task.session, self.sessions.is_steered(task.session)
        task.progress = Progress()
        operation = self.history.operations.get(list(session.operations)[-1])
        if steered:
            self.ui.report(events.PatchUpdate(operation.id, "predates instruction"))
        if operation.pending and (stale := self.history.changed_since(operation, "before")):
            return self._ask_anew(task, operation, stale)
        decision = Decision(operation)
        if operation.pending and session.rules.apply:
            decision = self.applier.offer(operation, must_ask=steered, takes_feedback=True)
        elif operation.pending:
            self.applier.show_pending(operation)
        elif operation.status == "APPLIED":
            decision = self.applier.tested(operation)
        if decision.operation.id != operation.id:
            del session.operations[operation.id]
            session.operations[decision.operation.id] = ""
        if decision.operation.pending and not session.rules.objections:
            self.ui.report(events.PatchUpdate(operation.id, "kept"))
        repairing = self._repair(task, decision)
        self.updates.tell_of_patches(task)
        answered = bool(decision.feedback) and self._pass_on(task, decision.feedback)
        return "more to say" if repairing or answered or steered else "finished"

    def _ask_anew(self, task: Task, operation: OperationRecord, stale: list[str]) -> Outcome:
        self.ui.report(events.PatchOutdated(stale))
        self.applier.reject(operation)
        del task.session.operations[operation.id]
        note = Note(text="Files changed before your patch was applied. Send it anew, to fit them.")
        task.outbox.add(note, *self.attachments.for_model(task.session, stale))
        return "more to say"

    def _pass_on(self, task: Task, feedback: str) -> bool:
        title = "The user's feedback, to follow in a whole new patch"
        if said := Said.unless_withheld(task.sender.gate, "feedback", title, feedback):
            task.outbox.add(said, *self.attachments.from_person(task.session, feedback))
        return said is not None

    def _repair(self, task: Task, decision: Decision) -> bool:
        if not (failures := suite.failed(decision.tests)):
            return False
        may_send = task.session.repair_rounds < self.settings.config.repair_rounds
        answer = self.ui.ask(AfterFailedTests(may_send)) or ("send" if may_send else "keep")
        if answer == "undo":
            self.undoer.undo(decision.operation, confirmed=True)
        if answer != "send":
            return False
        task.session.repair_rounds += 1
        gate = task.sender.gate
        for result in failures:
            masked = gate.output("test output", suite.details(result))
            title = prompts.test_failure(result.command, result.status)
            task.outbox.add(Output.of(title, gate.output("test output", shortened(masked.text))))
        return True
