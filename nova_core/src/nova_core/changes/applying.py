"""Showing a prepared patch, taking the person's decision, and carrying it out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from nova_core.changes.faults import Fault, Faults
from nova_core.changes.formatting import Formatter
from nova_core.changes.objections import Objections
from nova_core.changes.patch_tests import PatchTests
from nova_core.changes.preparing import Preparer
from nova_core.changes.refitting import refit
from nova_core.config.approvals import Approvals
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import ApplyPatch, Verdict
from nova_core.contracts.running import TestResult
from nova_core.errors import NovaError, Outdated, Paused
from nova_core.history.history import History
from nova_core.history.shown import as_shown
from nova_core.history.step import Step
from nova_core.patching.changes import FileChange
from nova_core.patching.render import diff_stats, render_diff
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import StateFolder
from nova_core.state.log import RunLog
from nova_core.system.nesting import refuse_inside_command


@dataclass(frozen=True)
class Decision:
    """`operation` is as it stands afterwards. After a choice of files it is a new one."""

    operation: Step
    feedback: str = ""
    tests: list[TestResult] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    """It was rejected so that the model can mend these."""


@dataclass
class Applier:
    history: History
    files: ProjectFiles
    state: StateFolder
    preparer: Preparer
    objections: Objections
    faults: Faults
    formatter: Formatter
    patch_tests: PatchTests
    approvals: Approvals
    ui: FrontEnd
    log: RunLog
    held_back: str | None = None
    """The id of a patch that was approved in advance, and is left prepared for its faults."""

    def show(self, operation: Step, diff: str) -> None:
        report = self.history.views.report_path(operation)
        remarks = self.history.timeline.remarks(operation)
        shown = events.PatchShown(
            operation.id,
            operation.status,
            operation.summary,
            diff,
            report if report.exists() else None,
            operation.repairs,
            operation.suggested_tests,
            operation.warnings,
            remarks.prose,
            remarks.carried,
            remarks.last_command,
        )
        self.ui.report(shown)

    def show_pending(self, operation: Step) -> list[FileChange]:
        """The diff comes from the very bytes that would be written, not from a stored copy."""
        changes = self.history.pending_changes(operation)
        self.show(operation, render_diff(as_shown(self.files.forms, changes)))
        return changes

    def offer(
        self,
        operation: Step,
        *,
        confirmed: bool = False,
        despite_faults: bool = False,
        must_ask: bool = False,
        takes_feedback: bool = False,
        is_shown: bool = False,
        on_faults: Literal["warn", "offer", "mend"] = "warn",
        then_test: bool = True,
    ) -> Decision:
        """Show a patch and apply it if the person says so. With no answer it stays PREPARED.

        A yes that was given in advance covers no fault, unless it is given `despite_faults`.
        Faults can go back to the model if `on_faults` says `offer`, and with `mend` a standing
        approval sends them back unasked.
        """
        changes = (self.history.pending_changes if is_shown else self.show_pending)(operation)
        if is_shown:
            self.ui.report(events.PatchUpdate(operation.id, "still waits"))
        self.objections.refuse_if_blocked(operation)
        faults = self.faults.brought_by(changes)
        if confirmed or (not must_ask and self.approvals.covers_writes()):
            if faults and on_faults == "mend":
                return Decision(self.reject(operation), faults=faults)
            if (confirmed or not operation.needs_person) and (despite_faults or not faults):
                return self._apply(operation, then_test)
            self.ui.report(events.PatchUpdate(operation.id, "needs person"))
            self.held_back = operation.id if faults and not self.ui.interactive else None
        files = {stat.path: stat.old_path for stat in diff_stats(render_diff(changes))}
        question = ApplyPatch(files, takes_feedback, bool(faults) and on_faults != "warn")
        verdict = self.ui.ask(question) or Verdict("later")
        if verdict.action == "reject":
            self.ui.report(events.PatchUpdate(operation.id, "rejected"))
            return Decision(self.reject(operation), verdict.feedback)
        if verdict.action == "mend":
            return Decision(self.reject(operation), faults=faults)
        if verdict.action == "later":
            return Decision(operation, verdict.feedback)
        chosen = [each for each in changes if verdict.paths is None or each.path in verdict.paths]
        part = operation if chosen == changes else self._part_of(operation, chosen)
        return self._apply(part, then_test)

    def offer_as_it_fits(self, operation: Step, *, must_ask: bool = False) -> Decision:
        """Offer a patch, and offer it anew whenever the person has edited its files meanwhile."""
        while True:
            try:
                return self.offer(operation, must_ask=must_ask)
            except Outdated:
                if (fitted := self.refitted(operation)) is None:
                    raise
                operation = fitted

    def pause_if_held_back(self) -> None:
        """A script that approved a patch must not take it for applied."""
        if self.held_back and self.history.timeline.patch(self.held_back).pending:
            raise Paused(f"The patch has faults. To apply it anyway: nova apply {self.held_back}")

    def reopen(self, rejected: Step) -> Step:
        with self.history.editing(rejected.id) as stored:
            stored.status = "PREPARED" if stored.status == "REJECTED" else stored.status
        return stored

    def offer_after_all(self, rejected: Step) -> Decision:
        """Offer a rejected patch. If it can't be offered, it stays rejected."""
        stored = self.reopen(rejected)
        try:
            return self.offer_as_it_fits(stored, must_ask=True)
        except BaseException:
            self.reject(stored)
            raise

    def refitted(self, operation: Step) -> Step | None:
        """Replace an outdated patch by one that fits around the later edits, if there is one."""
        changes, paths = None, self.history.changed_since_prepared(operation)
        with suppress(NovaError):  # an earlier release kept no copy of the files until the apply
            changes = refit(self.history.stored_changes(operation), self.files)
        if changes is None or operation.verdicts:  # a check has judged these very bytes
            return None
        self.ui.report(events.PatchOutdated(paths, refitted=True))
        fitted = self.preparer.store_in_place_of(operation, changes)
        self.reject(operation)
        return fitted

    def reject(self, operation: Step) -> Step:
        with self.history.editing(operation.id) as stored:
            stored.status = "REJECTED" if stored.pending else stored.status
        self.log.write("reject", operation.id)
        return stored

    def tested(self, operation: Step, earlier: Sequence[Step] = (), task: str = "") -> Decision:
        """Run the configured tests on an applied patch, unless their outcome is on record."""
        if operation.tests:
            return Decision(operation, tests=[test.as_result() for test in operation.tests])
        return self.with_results(operation, self.patch_tests.run(operation, earlier, task))

    def with_results(self, operation: Step, results: list[TestResult]) -> Decision:
        """Put the outcome of tests on an applied patch's record."""
        if not results:
            return Decision(operation)
        with self.history.editing(operation.id) as stored:
            stored.tests += [self.patch_tests.suite.record(result) for result in results]
        return Decision(stored, tests=results)

    def _part_of(self, operation: Step, changes: list[FileChange]) -> Step:
        summary = f"Part of {operation.id}: {operation.summary}"
        remarks = self.history.timeline.remarks(operation)
        remarks.carried = [each.path for each in changes if each.path in remarks.carried]
        part = self.preparer.store(
            changes,
            summary,
            session=operation.session,
            provider=operation.provider,
            remarks=remarks,
        )
        self.objections.refuse_if_blocked(part)
        self.reject(operation)
        return part

    def _apply(self, operation: Step, then_test: bool) -> Decision:
        refuse_inside_command("apply")
        self.ui.report(events.AboutToUse(operation.paths, writing=True))
        with self.history.journal.changing(), self.state.lock():
            # Again, since a rule or an objection may have come while the person was reading.
            self.files.refresh()
            self.objections.refuse_if_blocked(self.history.timeline.patch(operation.id))
            operation = self.history.apply(operation.id)
        for path in operation.paths:
            self.ui.report(events.Activity("write", path))
        self.log.write("apply", operation.id)
        self.files.refresh()
        self.ui.report(events.PatchUpdate(operation.id, "applied"))
        self.formatter.format(operation)
        return self.tested(operation) if then_test else Decision(operation)
