"""Where a run stands, for a person and for a script."""

from nova_review.case import Case, is_pending
from nova_review.judgement import Judgement
from nova_review.stages import shipping


def state(case: Case) -> str:
    if not case.run.rounds:
        return "no patch yet"
    patch, judgement = case.patch(), case.judgement
    if not is_pending(patch):
        return patch.status.lower()
    if judgement.gate in ("open", "blocked"):
        return f"gate {judgement.gate}"
    if judgement.fixes or judgement.missing:
        return "not ready" if case.run.verifying else "not reviewed"
    return "ready" if judgement.ready else "verified"


def exit_status(judgement: Judgement) -> int:
    if judgement.gate == "open" and not judgement.secrets:
        return 3
    return 1 if judgement.obstacles else 0


def as_json(case: Case) -> dict[str, object]:
    run = case.run
    facts: dict[str, object] = {
        "id": run.id,
        "task": run.task,
        "state": state(case),
        "profiles": case.policy.profiles,
        "round": len(run.rounds),
        "folder": str(case.path()),
        "handoffs": {name: each.to_json() for name, each in run.handoffs.items()},
    }
    if not run.rounds:
        return facts | {"criteria": [{"id": n, "text": x} for n, x in enumerate(run.goals, 1)]}
    judgement = case.judgement
    current = judgement.round
    return facts | {
        "patch": current.patch,
        "verdict": judgement.verdict,
        "ready": judgement.ready,
        "applied": case.patch().status == "APPLIED",
        "obstacles": judgement.obstacles,
        "gate": gate_json(case),
        "check": current.check.to_json(),
        "tests": current.to_json()["tests"],
        "reviews": {stage: each.model_dump() for stage, each in current.reviews.items()},
        "criteria": [each._asdict() for each in judgement.criteria],
    }


def gate_json(case: Case) -> dict[str, object]:
    judgement = case.judgement
    return {
        "run": case.run.id,
        "status": judgement.gate,
        "patch": judgement.round.patch,
        "hash": judgement.round.hash,
        "reasons": judgement.gate_reasons,
        "requiredFixes": judgement.fixes,
        "decisions": [each.to_json() for each in case.run.decisions],
    }


def describe(case: Case) -> str:
    """Where the run stands, and what to do next."""
    run = case.run
    if not run.rounds:
        return f"Run {run.id}: no patch yet.\nNext: nova run {run.id}"
    return summary(case) + (f"\nNext: {_next_step(case)}" if is_pending(case.patch()) else "")


def summary(case: Case) -> str:
    """Where a run that has a patch stands."""
    run, judgement = case.run, case.judgement
    patch = judgement.round.patch
    lines = [f"Run {run.id}, round {len(run.rounds)}, patch {patch}: {state(case)}"]
    lists = {
        "Evidence": shipping.evidence(judgement),
        "Required fixes": judgement.fixes,
        "The human gate is open": judgement.gate_reasons if judgement.gate == "open" else [],
    }
    for title, items in lists.items():
        lines += [f"{title}:", *(f"  {each}" for each in items)] if items else []
    if judgement.gate == "blocked":
        lines.append(judgement.obstacles[0])
    if run.shipping:
        folder = case.path().relative_to(case.workspace.root)
        lines.append(f"Pull-request text, changelog entry and each role's notes: {folder}")
    return "\n".join(lines)


def _next_step(case: Case) -> str:
    judgement, run_id = case.judgement, case.run.id
    instruct = f'nova work "WHAT TO CHANGE" --session {run_id}'
    if judgement.gate == "blocked" or (judgement.secrets and not judgement.missing):
        return instruct
    if judgement.is_out_of_rounds:
        more = f"nova run {run_id} --max-rounds {len(case.run.rounds) + 2}"
        return f"it is not green, and has used all its rounds. For more: {more}"
    if judgement.round.sent_back:  # `nova verify` would spend a message on a patch that fails
        return f"nova resume {run_id} to try again, or {instruct}"
    if judgement.missing:
        return f"nova verify {run_id}"
    decide = f'nova gate approve {run_id} --reason "WHY"'
    if judgement.gate == "open":
        return f"read it (nova diff {judgement.round.patch}), then {decide}, or nova gate block"
    if judgement.fixes:
        return f"nova verify {run_id} to try again, or accept it as it is: {decide}"
    return f"nova apply {judgement.round.patch}" if judgement.ready else f"nova ship {run_id}"
