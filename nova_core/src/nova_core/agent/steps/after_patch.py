"""What follows an applied patch: the model's further requests, the tests, and their repair."""

from collections.abc import Sequence
from dataclasses import dataclass

from nova_core.changes import suite
from nova_core.changes.applying import Applier
from nova_core.changes.related_tests import files_named, is_prose, is_test_file, source_of
from nova_core.changes.suite import Suite
from nova_core.changes.undoing import Undoer
from nova_core.chat.attachments import Attachments
from nova_core.chat.items import Said
from nova_core.config.approvals import Approvals
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import AfterFailedTests, RunSuggestedTests
from nova_core.contracts.running import TestResult
from nova_core.history.step import Step
from nova_core.history.timeline import Timeline
from nova_core.protocol import prompts
from nova_core.protocol.replies import Request
from nova_core.tools.base import Job
from nova_core.tools.dispatch import Dispatcher
from nova_core.tools.outputs import program_output
from nova_core.tools.patch import PatchRequest
from nova_core.tools.run import RunRequest

_TESTS_QUOTED = 5
_UNANSWERED = "The model is not told how its last requests ended, as repairRounds is used up."


@dataclass
class AfterPatch:
    timeline: Timeline
    applier: Applier
    suite: Suite
    undoer: Undoer
    dispatcher: Dispatcher
    attachments: Attachments
    approvals: Approvals
    settings: LayeredSettings
    ui: FrontEnd

    def needs_model(
        self,
        job: Job,
        operation: Step,
        requests: Sequence[Request],
        *,
        just_applied: bool,
    ) -> bool:
        """Whether a failure, or the answer to a request beside the patch, goes to the model."""
        if operation.status == "APPLIED":
            last = self._without_tests(self.timeline.remarks(operation).last_command, job)
            if self._go_on(job, requests, last, just_applied) and self._tests_go_back(
                job, operation, last, just_applied
            ):
                return True
        if operation.status == "REJECTED" or not job.thread.cursor.owes_answer:
            return False
        job.thread.repair_rounds += 1
        if used_up := job.thread.repair_rounds > self.settings.config.repair_rounds:
            self.ui.report(events.Trouble(_UNANSWERED, once=False))
        return not used_up

    def _without_tests(self, last: str, job: Job) -> str:
        """The project's tests follow anyway, quietly and with their old failures sifted out."""
        offered = self.suite.to_offer() if self._may_ask(job) else None
        tests = [*self.suite.configured(), offered]
        *first, final = last.split("&&")
        return "&&".join(first).strip() if final.strip() in tests and "cd " not in last else last

    def _may_ask(self, job: Job) -> bool:
        return job.rules.standalone and not self.approvals.covers_writes()

    def _go_on(self, job: Job, requests: Sequence[Request], last: str, just_applied: bool) -> bool:
        """Answer what was to follow the patch. False if that ended with `last`, which failed."""
        cursor, requests = job.thread.cursor, list(requests)
        at = next((n for n, x in enumerate(requests, 1) if isinstance(x, PatchRequest)), 0)
        if last:
            reason = "its last step, now that the patch is applied"
            requests.insert(
                at, RunRequest(status="RUN_COMMAND", command=last, reason=reason, last=True)
            )
        if just_applied:  # one that the person has applied meanwhile is only tested
            cursor.latest = "applied"
            job.save()
        latest = self.dispatcher.dispatch(requests, job)
        return not (last and latest == "answered" and len(requests) == at + 1)

    def _tests_go_back(self, job: Job, operation: Step, last: str, just_applied: bool) -> bool:
        may_ask = just_applied and self._may_ask(job)
        if may_ask and not last and not all(map(is_prose, operation.paths)):
            self.suite.offer_command()
        standing = self.timeline.standing("patch")
        earlier = [x for x in standing if x.id in job.thread.operations and x.id != operation.id]
        said = "\n".join(item.text for item in job.thread.story if isinstance(item, Said))
        results = self.applier.tested(operation, earlier, said).tests
        if may_ask and not suite.failed(results):
            results = self._suggested(operation, last, results) or results
        return self._repair(job, operation, suite.failed(results))

    def _suggested(self, operation: Step, last: str, results: list[TestResult]) -> list[TestResult]:
        """No standing approval covers these: outside the sandbox, each needs the person's yes."""
        have_run = [*self.suite.configured(), *(part.strip() for part in last.split("&&"))]
        commands = [each for each in operation.suggested_tests if each.strip() not in have_run]
        if any(result.status in ("passed", "failed") for result in results):
            commands = [each for each in commands if not self._is_covered(each)]
        if not (commands and self.ui.interactive):
            return []
        enclosure = self.suite.commands.confinement.enclosure()
        if enclosure != "sandbox" or not self.approvals.permits("command"):
            self.suite.commands.steps.foretell(" ".join(commands))
            if not self.ui.ask(RunSuggestedTests(commands)):
                return []
        results = self.suite.run(self.suite.suggested(commands, enclosure))
        return self.applier.with_results(operation, results).tests

    def _is_covered(self, command: str) -> bool:
        """Whether it only names test files that the configured tests have just run."""
        named = sorted(files_named([command]).intersection(self.suite.files.paths()))
        is_simple = self.suite.commands.shell.split(command) is not None
        jobs = self.suite.jobs() if named and is_simple and all(map(is_test_file, named)) else []
        return any(self.suite.narrowed(job, named) for job in jobs)

    def _repair(self, job: Job, operation: Step, failures: list[TestResult]) -> bool:
        if not failures:
            return False
        may_send = job.thread.repair_rounds < self.settings.config.repair_rounds
        question = AfterFailedTests(may_send, self.suite.latest_output)
        answer = self.ui.ask(question) or ("send" if may_send else "keep")
        if answer == "undo":
            self.undoer.undo(self.timeline.patch(operation.id), confirmed=True)
        if answer != "send":
            return False
        job.thread.repair_rounds += 1
        for result in failures:
            title = prompts.test_failure(result.command, result.status)
            job.outbox.add(
                program_output(job.gate, title, suite.details(result), 8000, "test output")
            )
            places = (source_of(x, self.suite.files) for x in result.failures[:_TESTS_QUOTED])
            job.outbox.add(*self.attachments.for_model(job.thread, [*filter(None, places)]))
        return True
