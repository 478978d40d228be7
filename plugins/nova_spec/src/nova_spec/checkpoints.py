"""Where a person decides: which checkpoint is open, and whether an earlier approval stands."""

from nova_spec.contracts import ESTIMATE, REQUEST, REQUIREMENTS, Checkpoint
from nova_spec.documents import Document, gist
from nova_spec.registry.registry import Registry, now, user
from nova_spec.registry.rows import Decision, Transition, Version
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
    """What has changed since that decision: `scope`, `budget`, or the words of requirements."""
    changed = [key for key, value in _baseline(registry).items() if value != getattr(decision, key)]
    reworded = ", ".join(_reworded(registry))
    return changed + [f"the wording of {reworded}"] * bool(reworded)


def valid_approval(registry: Registry, checkpoint: Checkpoint) -> Decision | None:
    """It lapses when an earlier checkpoint is decided anew, since it rested on that one."""
    order = registry.contracts.checkpoints
    names = [each.name for each in order[: order.index(checkpoint) + 1]]
    decided = [each for each in registry.db.select(Decision) if each.checkpoint in names]
    if not decided or (decided[-1].checkpoint, decided[-1].action) != (checkpoint.name, APPROVE):
        return None
    return None if changed_since(registry, decided[-1]) else decided[-1]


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


def _reworded(registry: Registry) -> list[str]:
    """The requirements in which the model has put words that nobody has approved or written."""
    moves = registry.db.select(Transition, artifact=REQUIREMENTS)
    approved = {each.version for each in moves if each.target is State.VALIDATED}
    now, known, last = registry.document(REQUIREMENTS), dict[str, str](), dict[str, str]()
    for version in registry.db.select(Version, artifact=REQUIREMENTS):
        words = {each.id: gist(each.text) for each in Document(now.kind, version.content).entries}
        if version.version in approved:
            known = dict(words)
        elif not version.author.startswith("agent:"):  # they have written only what they changed
            known.update(words.items() - last.items())
        last = words
    return [x.id for x in now.entries if x.id in known and known[x.id] != gist(x.text)]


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
