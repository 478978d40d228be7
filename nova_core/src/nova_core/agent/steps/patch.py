"""The phase `patch`: putting the latest patch to the person, and acting on their decision."""

from collections.abc import Sequence
from dataclasses import dataclass

from nova_core.agent.sessions import Outcome
from nova_core.agent.steps.after_patch import AfterPatch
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
from nova_core.history.step import Step
from nova_core.patching.kept import failing
from nova_core.protocol import prompts
from nova_core.protocol.replies import Request
from nova_core.protocol.segments import split_lines
from nova_core.system.display import shortened
from nova_core.tools.base import Job
from nova_core.tools.kept_files import KeptFiles, what_to_resend


@dataclass
class PatchStep:
    history: History
    applier: Applier
    after_patch: AfterPatch
    kept_files: KeptFiles
    attachments: Attachments
    mentions: Mentions
    updates: Updates
    ui: FrontEnd

    def decide(self, job: Job, requests: Sequence[Request]) -> Outcome:
        """`requests` are those of the reply that held the patch."""
        if (outcome := self._decide(job, requests)) != "prepared":
            job.drop_waiting_requests()
        return outcome

    def _decide(self, job: Job, requests: Sequence[Request]) -> Outcome:
        thread, steered = job.thread, job.is_steered()
        job.progress = Progress()
        operation = self.history.timeline.patch(list(thread.operations)[-1])
        if operation.id == thread.unmended:
            operation = self.applier.reopen(operation)
        job.faults_sent_back |= bool(thread.unmended)  # perhaps by an earlier process
        thread.unmended = None
        self._replace_waiting(job, operation)
        if steered:
            self.ui.report(events.PatchUpdate(operation.id, "predates instruction"))
        try:
            decision = self._put_to_person(job, operation, steered)
        except Outdated as outdated:
            return self._fit_anew(job, operation, outdated.paths)
        if decision.faults:
            return self._send_faults_back(job, decision)
        self.kept_files.drop(job.id)
        if decision.operation.id != operation.id:
            del thread.operations[operation.id]
            thread.operations[decision.operation.id] = ""
        waits, planning = decision.operation.pending, job.rules.planning
        is_discussed = waits and bool(decision.feedback or planning)
        thread.discussed = operation.id if is_discussed else None
        job.shown = thread.discussed or ""
        if waits and not (job.rules.objections or decision.feedback):
            self.ui.report(events.PatchUpdate(operation.id, "planned" if planning else "kept"))
        goes_on = self.after_patch.needs_model(
            job, decision.operation, requests, just_applied=operation.pending
        )
        self.updates.tell_of_patches(job)
        if thread.cursor.owes_answer and job.served:  # a task hears of them with each message
            self.updates.tell_of_edits(job)
        answered = bool(decision.feedback) and self._pass_on(job, decision.feedback)
        return "more to say" if goes_on or answered or steered else "finished"

    def _replace_waiting(self, job: Job, latest: Step) -> None:
        """One that was only put off gives way if the latest changes all its files too."""
        thread, discussed = job.thread, job.thread.discussed
        thread.discussed = discussed if discussed == latest.id else None
        put_off = [each for each, told in thread.operations.items() if told == "PREPARED"]
        for earlier in dict.fromkeys(filter(None, [*put_off, discussed])):
            patch = self.history.timeline.patch(earlier)
            gives_way = earlier == discussed or set(patch.paths) <= set(latest.paths)
            if patch.pending and gives_way and earlier != latest.id:
                self.applier.reject(patch)
                self.ui.report(events.PatchUpdate(earlier, "replaced"))
                if earlier in thread.operations:  # the model knows, having replaced it
                    thread.operations[earlier] = "REJECTED"
                    text = f'The patch "{patch.summary}" was dropped, and the next replaced it.'
                    thread.story.append(Note(text=text, lasting=True))

    def _put_to_person(self, job: Job, operation: Step, steered: bool) -> Decision:
        if operation.pending and job.rules.apply and not job.rules.planning:
            return self.applier.offer(
                operation,
                must_ask=steered or bool(job.thread.discussed),
                is_shown=job.shown == operation.id,
                takes_feedback=True,
                on_faults="offer" if job.faults_sent_back else "mend",
                then_test=False,
            )
        if operation.pending:
            self.applier.show_pending(operation)
        return Decision(operation)

    def _send_faults_back(self, job: Job, decision: Decision) -> Outcome:
        self.ui.report(events.PatchUpdate(decision.operation.id, "to mend"))
        del job.thread.operations[decision.operation.id]
        job.faults_sent_back, job.thread.unmended, gate = True, decision.operation.id, job.gate
        changes = self.history.stored_changes(decision.operation)
        faulty = [fault.path for fault in decision.faults]
        kept = failing(self.kept_files.of(job.id), faulty, changes)
        self.kept_files.keep(job.id, kept)
        written = {each.path: each.after for each in changes}
        blocks = []
        for fault in decision.faults:
            cleared = gate.file_to_quote(fault.path, written[fault.path] or b"")
            lines = split_lines(cleared.text) if cleared else []
            around = shortened("".join(lines[max(fault.line - 3, 0) : fault.line + 2]), 1000)
            blocks.append(f"{fault}\n{around}")
        told = gate.output("refusal", "\n".join(blocks))
        job.outbox.add(Output.of(prompts.FAULTS.format(what_to_resend(kept)), told, lasting=False))
        return "more to say"

    def _fit_anew(self, job: Job, operation: Step, stale: list[str]) -> Outcome:
        fitted = self.applier.refitted(operation)
        del job.thread.operations[operation.id]
        if fitted:
            job.thread.operations[fitted.id] = ""
            job.thread.discussed = job.thread.discussed and fitted.id
            return "prepared"
        self.ui.report(events.PatchOutdated(stale, refitted=False))
        self.applier.reject(operation)
        self.kept_files.drop(job.id)
        note = Note(text="Files changed before your patch was applied. Send it anew, to fit them.")
        job.outbox.add(note, *self.attachments.for_model(job.thread, stale))
        return "more to say"

    def _pass_on(self, job: Job, feedback: str) -> bool:
        title = "The user's feedback, to follow in a whole new patch"
        title = "The user says about that patch" if job.thread.discussed else title
        if said := Said.unless_withheld(job.gate, "feedback", title, feedback):
            job.outbox.add(said, *self.mentions.items(job.thread, feedback))
            if job.thread.discussed:
                job.outbox.add(Note(text=prompts.ABOUT_THE_PATCH))
        return said is not None
