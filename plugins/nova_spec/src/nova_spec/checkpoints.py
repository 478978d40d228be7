"""Where a person decides: which checkpoint is open, and whether an earlier approval stands."""

from nova_spec.contracts import ESTIMATE, REQUEST, REQUIREMENTS, Checkpoint
from nova_spec.documents import gist
from nova_spec.registry.registry import Registry, now, user
from nova_spec.registry.rows import Decision
from nova_spec.registry.states import State
from nova_spec.registry.store import sha256

APPROVE, REJECT, AMEND = "approve", "reject", "amend"
ASK, ANSWER = "ask", "answer"


def status(registry: Registry, checkpoint: Checkpoint) -> str:
    """`approved`, `open`, `rejected`, or `pending` while documents are still to be written."""
    ids = registry.contracts.reviewed_at(checkpoint)
    states = [each.state for each in registry.among(ids)]
    if State.REJECTED in states:
        return "rejected"
    if len(states) < len(ids) or State.DRAFT in states:
        return "pending"
    return "open" if State.IN_REVIEW in states else "approved"


def current(registry: Registry) -> Checkpoint | None:
    """The first checkpoint that is not approved."""
    checkpoints = registry.contracts.checkpoints
    return next((each for each in checkpoints if status(registry, each) != "approved"), None)


def last_decision(
    registry: Registry, checkpoint: Checkpoint, action: str | None = None
) -> Decision | None:
    decisions = registry.db.select(Decision, checkpoint=checkpoint.name)
    return next((each for each in reversed(decisions) if action in (None, each.action)), None)


def changed_since(registry: Registry, decision: Decision) -> list[str]:
    """Which of `scope` and `budget` have changed since that decision."""
    return [name for name, value in _baseline(registry).items() if value != getattr(decision, name)]


def valid_approval(registry: Registry, checkpoint: Checkpoint) -> Decision | None:
    last = last_decision(registry, checkpoint)
    stands = last and last.action == APPROVE and not changed_since(registry, last)
    return last if stands else None


def log_decision(
    registry: Registry,
    action: str,
    subject: str,
    checkpoint: Checkpoint | None,
    comment: str,
    *,
    who: str = "",
    at: str = "",
) -> None:
    name = checkpoint.name if checkpoint else None
    facts = {"action": action, "subject": subject, "checkpoint": name, "comment": comment}
    stamp = {"at": at or now(), "who": who or user(), **_baseline(registry)}
    registry.db.put(Decision.model_validate(facts | stamp))


def _baseline(registry: Registry) -> dict[str, str]:
    scope, budget = [], []
    for document in registry.documents([REQUEST, REQUIREMENTS, ESTIMATE]):
        if document.kind.id == ESTIMATE:
            budget.append(gist(document.total))
            continue
        for name in ("Scope", "Out of scope"):
            scope += [name, *sorted(gist(f"- {each}") for each in document.points(name))]
        scope += sorted(f"{e.id} {gist(e.title)} {e.choice('Priority')}" for e in document.entries)
        budget.append(gist(document.section("Budget") or ""))
    return {"scope": sha256("\n".join(scope)), "budget": sha256("\n".join(budget))}
