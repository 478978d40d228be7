"""Showing a prepared patch, taking the person's decision, and carrying it out."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field

from nova_core.agent import suite
from nova_core.agent.landing import store
from nova_core.agent.objections import refuse_if_blocked
from nova_core.agent.outputs import shortened
from nova_core.agent.runtime import Runtime
from nova_core.contracts.running import TestResult
from nova_core.history.operations import OperationRecord, TestRecord
from nova_core.patching.changes import FileChange
from nova_core.patching.render import diff_stats, render_diff
from nova_core.system.nesting import refuse_inside_command

_AGREEMENTS = {"yes", "y", "ok", "okay", "sure", "approve", "apply", "go", "do", "looks", "lgtm"}
_COURTESIES = {"it", "this", "that", "all", "the", "patch", "please", "thanks", "ahead", "good"}


@dataclass(frozen=True)
class Decision:
    """`operation` is as it stands afterwards. After a choice of files it is a new one."""

    operation: OperationRecord
    feedback: str = ""
    tests: list[TestResult] = field(default_factory=list)


def show(runtime: Runtime, operation: OperationRecord, diff: str) -> None:
    report = runtime.history.report_path(operation)
    runtime.ui.show(f"Patch {operation.id} ({operation.status}): {operation.summary}")
    runtime.ui.preview(diff, report if report.exists() else None)
    for repair in operation.repairs:
        runtime.ui.tell(f"Repaired: {repair}")
    for command in operation.suggested_tests:
        runtime.ui.tell(f"Suggested test, not run: {command}")
    for warning in operation.warnings:
        runtime.ui.warn(warning)


def show_pending(runtime: Runtime, operation: OperationRecord) -> list[FileChange]:
    """The diff comes from the very bytes that would be written, not from a stored copy."""
    changes = runtime.history.pending_changes(operation)
    show(runtime, operation, render_diff(changes))
    return changes


def offer(
    runtime: Runtime,
    operation: OperationRecord,
    *,
    confirmed: bool = False,
    must_ask: bool = False,
    takes_feedback: bool = False,
) -> Decision:
    """Show a patch and apply it if the person says so. With no answer it stays PREPARED."""
    changes = show_pending(runtime, operation)
    refuse_if_blocked(runtime, operation)
    if confirmed or (not must_ask and _stands_approved(runtime, operation)):
        return _apply(runtime, operation)
    options = ["approve", "reject", "later", *(["only FILE..."] if len(changes) > 1 else [])]
    feedback = ", or `retry`, or a sentence of feedback" if takes_feedback else ""
    while (answer := runtime.ui.ask(f"Apply it? [{' / '.join(options)}]{feedback}")) is not None:
        words = [word.strip(",.!") for word in answer.lower().split()]
        if words in (["approve"], ["approve", "all"]):
            return _apply(runtime, operation)
        if words[:1] in (["reject"], ["rejected"], ["no"], ["n"]) and {*words[1:]} <= _COURTESIES:
            return Decision(reject(runtime, operation))
        if words == ["later"]:
            break
        if words[:1] in (["only"], ["approve"]) and (chosen := _chosen(answer, changes)):
            return _apply(runtime, _narrowed(runtime, operation, chosen))
        if takes_feedback and _is_feedback(words):
            return Decision(reject(runtime, operation), feedback=answer)
        runtime.ui.tell("Type `approve`, `reject`, `later`, or `only` and files of this patch.")
    return Decision(operation)


def reject(runtime: Runtime, operation: OperationRecord) -> OperationRecord:
    with runtime.history.editing(operation.id) as stored:
        stored.status = "REJECTED" if stored.pending else stored.status
    runtime.log.write("reject", operation.id)
    return stored


def _is_feedback(words: list[str]) -> bool:
    """A slip of the keyboard must not cost a message."""
    if len(words) < 2:
        return words == ["retry"]
    agrees = words[0] in _AGREEMENTS and {*words} <= _AGREEMENTS | _COURTESIES
    names_a_file = words[0] in ("only", "approve") and len(words) == 2
    return not (agrees or names_a_file or words[0].startswith("/"))


def _stands_approved(runtime: Runtime, operation: OperationRecord) -> bool:
    if not runtime.approvals.covers_writes():
        return False
    if operation.needs_person:
        runtime.ui.tell("Such a patch always needs your own answer.")
        return False
    return True


def _chosen(answer: str, changes: list[FileChange]) -> list[FileChange]:
    """The changes that the answer names by path, file name or number in the list."""
    stats = diff_stats(render_diff(changes))
    try:
        names = shlex.split(answer.replace("\\", "/").replace(",", " "))[1:]
    except ValueError:
        return []
    paths: set[str | None] = set()
    for name in names:
        found = [
            stat
            for number, stat in enumerate(stats, 1)
            if name in (str(number), stat.path) or stat.path.endswith(f"/{name}")
        ]
        exact = [stat for stat in found if stat.path == name] or found
        if len(exact) != 1:
            return []
        paths |= {exact[0].path, exact[0].old_path}
    return [change for change in changes if change.path in paths]


def _narrowed(
    runtime: Runtime, operation: OperationRecord, changes: Sequence[FileChange]
) -> OperationRecord:
    if len(changes) == len(operation.files):
        return operation
    summary = f"Part of {operation.id}: {operation.summary}"
    part = store(runtime, changes, summary, session=operation.session, provider=operation.provider)
    refuse_if_blocked(runtime, part)
    reject(runtime, operation)
    return part


def _apply(runtime: Runtime, operation: OperationRecord) -> Decision:
    refuse_inside_command("apply")
    with runtime.state.lock():
        # Again, since a rule or an objection may have come while the person was reading.
        runtime.files.refresh()
        refuse_if_blocked(runtime, runtime.history.operations.get(operation.id))
        operation = runtime.history.apply(operation.id)
    for path in operation.paths:
        runtime.ui.event("write", path)
    runtime.log.write("apply", operation.id)
    runtime.files.refresh()
    runtime.ui.tell(f"Applied {operation.id}. `nova undo` takes it back.")
    return tested(runtime, operation)


def tested(runtime: Runtime, operation: OperationRecord) -> Decision:
    """Run the configured tests on an applied patch, unless their outcome is on record."""
    if operation.tests:
        return Decision(operation, tests=[test.as_result() for test in operation.tests])
    if not (results := suite.run_tests(runtime, runtime.root)):
        return Decision(operation)
    with runtime.history.editing(operation.id) as stored:
        stored.tests = [_record(runtime, result) for result in results]
    for test in stored.tests:
        if test.status != "passed":
            runtime.ui.tell(shortened(test.details, 2000))
    return Decision(stored, tests=results)


def _record(runtime: Runtime, result: TestResult) -> TestRecord:
    details = runtime.redact(suite.details(result)) if result.status != "passed" else ""
    command = runtime.redact(result.command)
    return TestRecord(command=command, status=result.status, details=shortened(details))
