"""The phase `patch`: putting the latest patch to the person, and acting on their decision."""

from dataclasses import dataclass

from nova_core.agent.sessions import Outcome, Sessions
from nova_core.agent.steps.after_patch import AfterPatch
from nova_core.agent.task import Task
from nova_core.agent.updates import Updates
from nova_core.changes.applying import Applier, Decision
from nova_core.chat.attachments import Attachments
from nova_core.chat.items import Note, Output, Said
from nova_core.chat.mentions import Mentions
from nova_core.chat.progress import Progress
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.errors import Outdated
from nova_core.history.history import History
from nova_core.history.operations import OperationRecord
from nova_core.patching.kept import failing
from nova_core.protocol import prompts
from nova_core.protocol.segments import split_lines
from nova_core.system.display import shortened
from nova_core.tools.kept_files import KeptFiles, what_to_resend


@dataclass
class PatchStep:
    history: History
    applier: Applier
    after_patch: AfterPatch
    kept_files: KeptFiles
    attachments: Attachments
    mentions: Mentions
    sessions: Sessions
    updates: Updates
    ui: FrontEnd

    def decide(self, task: Task) -> Outcome:
        session, steered = task.session, self.sessions.is_steered(task.session)
        task.progress = Progress()
        operation = self.history.operations.get(list(session.operations)[-1])
        if steered:
            self.ui.report(events.PatchUpdate(operation.id, "predates instruction"))
        try:
            decision = self._put_to_person(task, operation, steered)
        except Outdated as outdated:
            return self._fit_anew(task, operation, outdated.paths)
        if decision.faults:
            return self._send_faults_back(task, decision)
        self.kept_files.drop(session.id)
        if decision.operation.id != operation.id:
            del session.operations[operation.id]
            session.operations[decision.operation.id] = ""
        if decision.operation.pending and not session.rules.objections:
            self.ui.report(events.PatchUpdate(operation.id, "kept"))
        repairing = decision.operation.status == "APPLIED" and self.after_patch.needs_model(
            task, decision.operation, just_applied=operation.pending
        )
        self.updates.tell_of_patches(task)
        answered = bool(decision.feedback) and self._pass_on(task, decision.feedback)
        return "more to say" if repairing or answered or steered else "finished"

    def _put_to_person(self, task: Task, operation: OperationRecord, steered: bool) -> Decision:
        if operation.pending and task.session.rules.apply:
            return self.applier.offer(
                operation,
                must_ask=steered,
                takes_feedback=True,
                on_faults="offer" if task.faults_sent_back else "mend",
                then_test=False,
            )
        if operation.pending:
            self.applier.show_pending(operation)
        return Decision(operation)

    def _send_faults_back(self, task: Task, decision: Decision) -> Outcome:
        self.ui.report(events.PatchUpdate(decision.operation.id, "to mend"))
        del task.session.operations[decision.operation.id]
        task.faults_sent_back, gate = True, task.sender.gate
        changes = self.history.stored_changes(decision.operation)
        faulty = [fault.path for fault in decision.faults]
        kept = failing(self.kept_files.of(task.session.id), faulty, changes)
        self.kept_files.keep(task.session.id, kept)
        written = {each.path: each.after for each in changes}
        blocks = []
        for fault in decision.faults:
            cleared = gate.file_to_quote(fault.path, written[fault.path] or b"")
            lines = split_lines(cleared.text) if cleared else []
            around = shortened("".join(lines[max(fault.line - 3, 0) : fault.line + 2]), 1000)
            blocks.append(f"{fault}\n{around}")
        told = gate.output("refusal", "\n".join(blocks))
        task.outbox.add(Output.of(prompts.FAULTS.format(what_to_resend(kept)), told, lasting=False))
        return "more to say"

    def _fit_anew(self, task: Task, operation: OperationRecord, stale: list[str]) -> Outcome:
        fitted = self.applier.refitted(operation)
        del task.session.operations[operation.id]
        if fitted:
            task.session.operations[fitted.id] = ""
            return "prepared"
        self.ui.report(events.PatchOutdated(stale, refitted=False))
        self.applier.reject(operation)
        self.kept_files.drop(task.session.id)
        note = Note(text="Files changed before your patch was applied. Send it anew, to fit them.")
        task.outbox.add(note, *self.attachments.for_model(task.session, stale))
        return "more to say"

    def _pass_on(self, task: Task, feedback: str) -> bool:
        title = "The user's feedback, to follow in a whole new patch"
        if said := Said.unless_withheld(task.sender.gate, "feedback", title, feedback):
            task.outbox.add(said, *self.mentions.items(task.session, feedback))
        return said is not None
