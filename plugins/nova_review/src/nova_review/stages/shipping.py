"""Ready or not, the drafts that go with a patch, and applying it. No model is asked."""

from pathlib import PurePosixPath

from nova_core.api import NovaError, Paused, markdown_text, read_patch, write_atomic
from nova_review.case import Case
from nova_review.handoffs import clipped
from nova_review.judgement import Judgement
from nova_review.records import Handoff
from nova_review.stages import pull_request

PULL_REQUEST = "pull-request.md"
CHANGELOG = "changelog.md"
_ALWAYS_CONFIRMED = ("nova.toml", ".novaignore", ".gitignore")


def ship(case: Case) -> None:
    patch, run, judgement = case.pending_patch(), case.run, case.judgement
    case.refuse_if_stale()
    if not judgement.decision:  # another run may have been gated since this patch was taken
        judgement.round.repeats = case.repeats(patch) or judgement.round.repeats
    obstacles = judgement.obstacles
    run.shipping, run.shipped = True, None if obstacles else patch.hash
    changelog = f"- {markdown_text(clipped(judgement.round.summary))}\n"
    files = read_patch(case.workspace.diff(patch.id))
    description = pull_request.draft(judgement, files, evidence(judgement))
    drafts = {PULL_REQUEST: description, CHANGELOG: changelog}
    handoff = Handoff(
        stage="ship",
        decided=["not ready" if obstacles else "ready", *evidence(judgement)],
        rejected=obstacles,
        risks=risks(judgement),
        files=judgement.round.paths,
        remaining=obstacles or [f"nova apply {patch.id}"],
    )
    case.hand_off(
        handoff,
        ready=not obstacles,
        hash=patch.hash,
        pullRequest=drafts[PULL_REQUEST],
        changelog=drafts[CHANGELOG],
    )
    with case.workspace.lock():
        for name, text in drafts.items():
            write_atomic(case.path(name), text)
    case.audit("ship", ready=not obstacles, patch=patch.id, hash=patch.hash, gate=judgement.gate)


def apply(case: Case) -> None:
    """`--apply` is given before the patch is seen, so it has the limits of `--approve write`."""
    workspace, patch = case.workspace, case.pending_patch()
    allowed = "write" in workspace.settings.section("policy").get("allowedApprovals", ["write"])
    must_ask = any(PurePosixPath(path.lower()).name in _ALWAYS_CONFIRMED for path in patch.paths)
    patch = workspace.offer(patch.id, confirmed=allowed and not must_ask)
    if patch.status == "PREPARED":
        raise Paused(f"This patch needs your own answer: nova apply {patch.id}")
    case.audit("apply", patch=patch.id, hash=patch.hash, status=patch.status)
    if any(test.status not in ("passed", "no_tests") for test in patch.tests):
        raise NovaError(
            "The patch is applied, but the tests don't pass. `nova undo` takes it back."
        )


def evidence(judgement: Judgement) -> list[str]:
    current = judgement.round
    lines = [f"nova check: {current.check.verdict}"]
    lines += [f"tests, {test.command}: {test.status}" for test in current.tests or ()]
    lines += [f"{stage}: {review.verdict}" for stage, review in current.reviews.items()]
    if "review" in current.reviews:
        lines += [
            f"criterion {x.id} ({clipped(x.text, 100)}): {x.status}: {clipped(x.evidence)}"
            for x in judgement.criteria
        ]
    if judgement.gate == "approved" and (decision := judgement.decision):
        lines.append(f"approved by {decision.who} on {decision.when:%Y-%m-%d}: {decision.why}")
    return lines


def risks(judgement: Judgement) -> list[str]:
    current = judgement.round
    issues = [issue for review in current.reviews.values() for issue in review.issues]
    return [*map(str, issues), *map(str, current.check.findings)]
