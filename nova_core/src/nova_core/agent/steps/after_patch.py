"""What follows an applied patch: the model's last command, the tests, and their repair."""

from dataclasses import dataclass

from nova_core.agent.task import Task
from nova_core.changes import suite
from nova_core.changes.applying import Applier
from nova_core.changes.steps import Steps
from nova_core.changes.suite import Suite
from nova_core.changes.undoing import Undoer
from nova_core.chat.items import Output
from nova_core.config.approvals import Approvals
from nova_core.config.settings import LayeredSettings
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import AfterFailedTests, RunSuggestedTests
from nova_core.contracts.running import TestResult
from nova_core.history.operations import OperationRecord, Operations
from nova_core.protocol import prompts
from nova_core.system.display import shortened
from nova_core.tools.base import Turn
from nova_core.tools.run import RunRequest
from nova_core.tools.table import Toolbox


@dataclass
class AfterPatch:
    operations: Operations
    applier: Applier
    suite: Suite
    undoer: Undoer
    steps: Steps
    toolbox: Toolbox
    approvals: Approvals
    settings: LayeredSettings
    ui: FrontEnd

    def needs_model(self, task: Task, operation: OperationRecord, *, just_applied: bool) -> bool:
        """Whether something failed that goes back to the model. A resumed task only tests."""
        last = self.operations.remarks(operation).last_command if just_applied else ""
        if last and not self._ran_well(task, last):
            task.session.repair_rounds += 1
            return task.session.repair_rounds <= self.settings.config.repair_rounds
        may_ask = (
            just_applied and task.session.rules.standalone and not self.approvals.covers_writes()
        )
        if may_ask and not last:
            self.suite.offer_command()
        results = self.applier.tested(operation).tests
        if may_ask and not suite.failed(results):
            results = self._suggested(operation, last) or results
        return self._repair(task, operation, suite.failed(results))

    def _ran_well(self, task: Task, command: str) -> bool:
        session, reason = task.session, "its last step, now that the patch is applied"
        request = RunRequest(status="RUN_COMMAND", command=command, reason=reason, last=True)
        turn = Turn(session, task.sender.gate, session.rules, session.id, session.title)
        results = [
            tool.handle(request, turn)
            for tool in self.toolbox.handlers(request, session.rules.states)
        ]
        task.outbox.add(*(item for result in results for item in result.items))
        return all(result.outcome == "finished" for result in results)

    def _suggested(self, operation: OperationRecord, last: str) -> list[TestResult]:
        """No standing approval covers these: a suggestion runs only on the person's own yes."""
        have_run = [*self.suite.configured(), *(part.strip() for part in last.split("&&"))]
        commands = [each for each in operation.suggested_tests if each.strip() not in have_run]
        if not commands or not self.ui.ask(RunSuggestedTests(commands)):
            return []
        with self.steps.recording(", ".join(commands)):
            results = self.suite.run(self.suite.files.root, commands)
        return self.applier.with_results(operation, results).tests

    def _repair(self, task: Task, operation: OperationRecord, failures: list[TestResult]) -> bool:
        if not failures:
            return False
        may_send = task.session.repair_rounds < self.settings.config.repair_rounds
        answer = self.ui.ask(AfterFailedTests(may_send)) or ("send" if may_send else "keep")
        if answer == "undo":
            self.undoer.undo(self.operations.get(operation.id), confirmed=True)
        if answer != "send":
            return False
        task.session.repair_rounds += 1
        gate = task.sender.gate
        for result in failures:
            masked = gate.output("test output", suite.details(result))
            title = prompts.test_failure(result.command, result.status)
            task.outbox.add(Output.of(title, gate.output("test output", shortened(masked.text))))
        return True
