"""A task's dealings with a patch: preparing or refusing it, the decision, and repair."""

from contextlib import suppress
from dataclasses import dataclass

from nova_core.agent import applying, news, suite
from nova_core.agent.landing import Landing
from nova_core.agent.lookups import Lookups
from nova_core.agent.outbox import Outbox
from nova_core.agent.outputs import shortened
from nova_core.agent.runtime import Runtime
from nova_core.agent.sessions import Session
from nova_core.agent.undoing import undo
from nova_core.errors import NovaError, PatchRefused
from nova_core.protocol import prompts
from nova_core.protocol.replies import PatchReady
from nova_core.system.text import decode_text

_MOST_SUGGESTIONS = 20


@dataclass
class PatchStep:
    runtime: Runtime
    session: Session
    outbox: Outbox
    lookups: Lookups

    def prepare(self, reply: PatchReady) -> bool:
        """Store the patch, or queue every reason why not. Returns whether it was stored."""
        runtime, session = self.runtime, self.session
        landing = Landing(runtime, session.chat.known, session.rules.only_read_files)
        self.outbox.drop_transfers()
        try:
            operation = landing.prepare(
                reply.patch,
                reply.summary or reply.reason or session.title,
                session=session.id,
                provider=session.provider,
                suggested_tests=[runtime.redact(each) for each in reply.tests[:_MOST_SUGGESTIONS]],
                verdicts=session.rules.objections,
            )
        except PatchRefused as refusal:
            self._send_back(refusal, landing)
            return False
        session.operations[operation.id] = ""
        return True

    def decide(self, *, steered: bool) -> bool:
        """Put the latest patch to the person. Returns whether the model has more to do."""
        runtime, session = self.runtime, self.session
        operation = runtime.history.operations.get(list(session.operations)[-1])
        decision = applying.Decision(operation)
        if steered:
            runtime.ui.warn("This patch predates your instruction, which the model has yet to see.")
        if operation.pending and (stale := runtime.history.changed_since(operation, "before")):
            runtime.ui.warn(f"{', '.join(stale)} changed since the patch was prepared.")
            applying.reject(runtime, operation)
            del session.operations[operation.id]
            self.outbox.note(
                "Files changed before your patch was applied. Send it anew, to fit them."
            )
            self.lookups.answer(stale)
            return True
        if operation.pending and session.rules.apply:
            decision = applying.offer(runtime, operation, must_ask=steered, takes_feedback=True)
        elif operation.pending:
            applying.show_pending(runtime, operation)
        elif operation.status == "APPLIED":
            decision = applying.tested(runtime, operation)
        if decision.operation.id != operation.id:
            del session.operations[operation.id]
            session.operations[decision.operation.id] = ""
        if decision.operation.pending and not session.rules.objections:
            runtime.ui.tell(f"Prepared, not applied. To apply it: nova apply {operation.id}")
        repairing = self._repair(decision)
        news.tell_of_patches(runtime, session, self.outbox)
        title = "The user's feedback, to follow in a whole new patch"
        answered = bool(decision.feedback) and self.outbox.say("feedback", title, decision.feedback)
        self.lookups.attach((), decision.feedback if answered else "")
        return repairing or answered or steered

    def _send_back(self, refusal: PatchRefused, landing: Landing) -> None:
        gate = self.outbox.gate
        flagged = [path for path, data in landing.opened.items() if not gate.may_quote(path, data)]
        problems = [
            problem.reason if problem.path in flagged else str(problem)
            for problem in refusal.problems
        ]
        quoted = []
        for path, data in landing.opened.items():
            with suppress(NovaError):
                quoted.append((path, decode_text(data)))
        cleared = gate.output("refusal", "\n\n".join(problems), quoted)
        reasons = "\n  ".join(problem.reason for problem in refusal.problems)
        self.runtime.ui.warn(f"The patch was refused, and nothing was changed:\n  {reasons}")
        self.runtime.log.write("refuse", f"{len(problems)} problem(s)")
        self.outbox.output(prompts.REFUSAL, cleared, lasting=False)
        self.lookups.answer(landing.stale())

    def _repair(self, decision: applying.Decision) -> bool:
        runtime, session = self.runtime, self.session
        if not (failures := suite.failed(decision.tests)):
            return False
        may_send = session.repair_rounds < runtime.config.repair_rounds
        choices = ["send", "undo", "keep"] if may_send else ["undo", "keep"]
        question = "The tests fail. " + (
            "Send the failure to the model, undo the patch, or keep it?"
            if may_send
            else "No repair round is left. Undo the patch, or keep it?"
        )
        answer = runtime.ui.choose(question, choices) or choices[0 if may_send else -1]
        if answer == "undo":
            undo(runtime, decision.operation, confirmed=True)
        if answer != "send":
            return False
        session.repair_rounds += 1
        for result in failures:
            masked = self.outbox.gate.output("test output", suite.details(result))
            title = prompts.test_failure(result.command, result.status)
            self.outbox.output(
                title, self.outbox.gate.output("test output", shortened(masked.text))
            )
        return True
