"""A review of a person's own changes, for them and for a script."""

from typing import get_args

from nova_core.api import Workspace
from nova_review.case import is_pending
from nova_review.own import fixing, unchecked
from nova_review.own.records import OwnReview
from nova_review.replies import Issue, Severity

_SEVERITIES: dict[str, Severity] = {"block": "critical", "needs_human": "high", "warn": "low"}


def state(own: OwnReview) -> str:
    return "unfinished" if own.is_unfinished else own.verdict or "nothing to review"


def findings(own: OwnReview) -> list[tuple[str, Issue]]:
    """The reviewers' and the check's, each with its source, the gravest first."""
    found: list[tuple[str, Issue]] = [
        (stage, issue) for stage, review in own.reviews.items() for issue in review.issues
    ]
    for risk in own.check.findings:
        issue = Issue(
            severity=_SEVERITIES[risk.level],
            category="test" if risk.tag == "tests" else "security",
            file=risk.file,
            line=risk.line,
            summary=risk.message,
            located=True,
        )
        found.append(("check", issue))
    order = get_args(Severity)
    return sorted(found, key=lambda x: (order.index(x[1].severity), x[1].file, x[1].line or 0))


def as_json(workspace: Workspace, own: OwnReview) -> dict[str, object]:
    patch = fixing.patch_of(workspace, own)
    return {
        "id": own.id if own.revision else None,
        "task": own.title,
        "state": state(own),
        "verdict": own.verdict,
        "reviewed": {
            "kind": own.selection.kind,
            "name": own.selection.base,
            "files": list(own.files) if own.reviews else [],
        },
        "notReviewed": unchecked.as_json(own.left_out),
        "findings": [{"source": source, **issue.model_dump()} for source, issue in findings(own)],
        "unmetCriteria": own.unmet,
        "check": own.check.to_json(),
        "reviews": {stage: each.model_dump() for stage, each in own.reviews.items()},
        "patch": own.patch,
        "applied": bool(patch and patch.status == "APPLIED"),
        "messages": sum(own.messages.values()),
    }


def describe(own: OwnReview) -> str:
    blocks = [_heading(own)]
    for source, issue in findings(own):
        blocks.append(issue.in_full() + " (nova check)" * (source == "check"))
    ending = [*own.unmet, *unchecked.described(own.left_out, "reviewed")]
    ending += [f"Verdict: {own.verdict}"] if own.verdict else []
    return "\n\n".join(filter(None, [*blocks, "\n".join(ending)]))


def next_step(workspace: Workspace, own: OwnReview) -> str | None:
    patch = fixing.patch_of(workspace, own)
    if own.is_unfinished:
        return f"Next: nova resume {own.id}"
    if patch and is_pending(patch):
        return f"The fix is prepared, not applied: nova apply {patch.id}"
    if own.fix and fixing.may_request(workspace, own):
        return f"For a patch that mends the findings: nova review {own.id} --fix"
    return None


def _heading(own: OwnReview) -> str:
    if own.reviews:
        return f"Reviewed your {own.selection}: {unchecked.named(list(own.files))}"
    if own.files:
        return f"{own.title}: no answer yet."
    unsent = {unchecked.HIDDEN, unchecked.GENERATED, *unchecked.NEVER_READ}
    which = " that a model can review" if unsent & {*own.left_out.values()} else ""
    return f"There are no {own.selection}{which}, so no message was sent."
