"""What an export holds that its feature's registry has not seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from nova_core.api import Untrusted
from nova_spec.checkpoints import APPROVE
from nova_spec.exports.contents import Built, Export, Exported
from nova_spec.patches import Patches
from nova_spec.registry.registry import Registry
from nova_spec.registry.rows import Decision, Implementation
from nova_spec.registry.states import State
from nova_spec.registry.store import sha256


@dataclass(frozen=True)
class News:
    documents: list[str]
    decisions: list[Decision]
    built: list[Built]

    def __bool__(self) -> bool:
        return bool(self.documents or self.decisions or self.built)


def news(registry: Registry, export: Export) -> News:
    known = registry.db.select(Decision)
    decisions = [each for each in export.decisions if each not in known]
    documents = [
        name
        for name, each in export.documents.items()
        if _is_new(registry, name, each, among_decisions=bool(decisions))
    ]
    return News(documents, decisions, list(_unknown_tasks(registry, export)))


def _is_new(registry: Registry, name: str, document: Exported, *, among_decisions: bool) -> bool:
    if not (own := registry.find(name)) or not own.version:
        return True
    if not (stamp := document.stamp):
        return False
    if not document.approved and registry.has_had(name, sha256(document.text)):
        return False
    rows = registry.db.query(
        "SELECT t.at, sha256 FROM transitions t JOIN versions USING (artifact, version)"
        " WHERE artifact = ? AND t.target = ?",
        name,
        State.VALIDATED,
    )
    approvals = [(datetime.fromisoformat(at), digest) for at, digest in rows]
    if any(digest == stamp.sha256 and at >= stamp.validated_at for at, digest in approvals):
        return False
    # An older commit may be checked out. A teammate's clock may be behind, too.
    return among_decisions or all(at <= stamp.validated_at for at, _ in approvals)


def _unknown_tasks(registry: Registry, export: Export) -> Iterator[Built]:
    tasks, patches = {e.key: e for e in registry.db.select(Implementation)}, Patches(registry)
    for each in export.built:
        if each.task in tasks and not tasks[each.task].is_shared:
            continue
        own = (task for task in tasks.values() if task.requirement == each.requirement)
        known = {patch.id for task in own for patch in patches.of(task)}
        if {patch.id for patch in each.patches} - known or not (each.patches or each.task in tasks):
            yield each


def untaken(registry: Registry) -> list[Export]:
    return [each for each in registry.exports if registry.is_preview or news(registry, each)]


def notice(registry: Registry) -> str:
    """Empty unless an export waits for the person's trust."""
    if not (waiting := untaken(registry)):
        return ""
    return (
        f"{waiting[0].folder} holds work on {registry.name} that was approved or built elsewhere."
        " Look it over: it counts, and Nova goes on from it, only after `nova trust`."
    )


def require_none(registry: Registry) -> None:
    """Going on without it would spend messages on work that is done, or export over it."""
    if text := notice(registry):
        raise Untrusted(text)


def warn_of_edits(registry: Registry) -> None:
    """An edit of an exported file has no effect, and whoever made it should know."""
    for export in registry.exports:
        for name, each in export.documents.items():
            if each.edited and (
                registry.is_preview or not registry.has_had(name, sha256(each.text))
            ):
                advice = f'To take it as an amendment: nova spec amend {name} --file "{each.path}"'
                registry.workspace.person.warn(
                    f"{each.path} was edited after its approval, and that text is not approved."
                    + ("" if registry.is_preview else f" {registry.aimed(advice)}")
                )


def describe(registry: Registry, export: Export) -> str:
    """What trusting the export would do."""
    everything = News(list(export.documents), export.decisions, export.built)
    new = everything if registry.is_preview else news(registry, export)
    taken = {name: export.documents[name] for name in new.documents}
    signers = [each.who for each in new.decisions if each.action == APPROVE]
    signers += [e.stamp.validated_by for e in taken.values() if e.approved and e.stamp]
    lists = {
        f"approved by {', '.join(dict.fromkeys(signers))}": [
            name for name, each in taken.items() if each.approved
        ],
        "edited since, and not approved": [name for name, each in taken.items() if each.edited],
        "replacing your version, which stays in the history": [
            each.id
            for each in registry.among(taken)
            if each.version and each.sha256 != sha256(taken[each.id].text)
        ],
        "implemented": [each.requirement for each in new.built],
        "decisions": [f"{each.action} by {each.who}" for each in new.decisions],
    }
    lines = [f"{title}: {', '.join(dict.fromkeys(v))}" for title, v in lists.items() if v]
    return "\n    ".join([f"{export.folder}: the specification of {registry.name}", *lines])
