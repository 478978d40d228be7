"""The commands that only read: status, show, log and impact. Each gives data and its text."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from nova_core.api import NovaError, read_text
from nova_spec import briefing, checkpoints, questions
from nova_spec.agent import is_escalated
from nova_spec.contracts import REQUEST
from nova_spec.documents import tidy
from nova_spec.registry.registry import Registry
from nova_spec.registry.rows import Artifact, Decision, Transition, Version
from nova_spec.registry.states import State
from nova_spec.trace import Trace


class Report(NamedTuple):
    data: Any
    text: str
    markdown: bool = False


def status(registry: Registry) -> Report:
    edits, contracts = registry.store.edits(), registry.contracts
    artifacts = [_facts(registry, each, edits) for each in registry.among(contracts.kinds)]
    statuses = {each.name: checkpoints.status(registry, each) for each in contracts.checkpoints}
    at, asked = checkpoints.current(registry), questions.waiting(registry)
    data = {
        "feature": registry.name if artifacts else None,
        "trusted": registry.store.trusted,
        "openCheckpoint": at.name if at and statuses[at.name] == "open" else None,
        "checkpoints": statuses,
        "artifacts": artifacts,
        "questions": asked.comment.split("\n") if asked else [],
        "next": (step := briefing.next_step(registry)),
    }
    rows = [
        (each["id"], f"v{each['version']}", each["state"].label, "; ".join(_remarks(each)))
        for each in artifacts
    ]
    line = ", ".join(f"{name} {state}" for name, state in statuses.items())
    if not rows:
        return Report(data, f"There is no request yet.\n{step}")
    parts = [f"{registry.name}: {registry.document(REQUEST).title}", table(rows)]
    parts += [f"Checkpoints: {line}.", *([questions.as_text(asked)] if asked else [])]
    return Report(data, "\n".join([*parts, step]))


def show(registry: Registry, name: str | None, version: int | None, *, diff: bool) -> Report:
    if name is None:
        return _show_checkpoint(registry)
    artifact, entry = registry.resolve(name)
    found, edits = registry.get(artifact), registry.store.edits()
    if not found.version:
        raise NovaError(f"{artifact} is not written yet. {briefing.next_step(registry)}")
    number = found.version if version is None else version
    if not (rows := registry.db.select(Version, artifact=artifact, version=number)):
        raise NovaError(f"{artifact} has no version {number}. The latest is {found.version}.")
    data = _facts(registry, found, edits) | rows[0].model_dump(exclude={"artifact"})
    if diff:
        text = _diff(registry, found, version, is_edited=artifact in edits)
        return Report(data | {"diff": text}, text or "There is no difference.")
    if entry and version is None:
        text = next(each.text for each in registry.document(artifact).entries if each.id == entry)
        return Report(data | {"content": text}, text, markdown=True)
    registry.workspace.person.tell(
        f"{artifact} v{number}, by {rows[0].author}, {rows[0].at}, sha256 {rows[0].sha256}"
    )
    if number == found.version and artifact in registry.contracts.outputs:
        guards = briefing.guard_report(registry, artifact)
        registry.workspace.person.tell(f"State: {found.state.label}. {guards}")
    return Report(data, rows[0].content.rstrip("\n"), markdown=True)


def log(registry: Registry, name: str | None) -> Report:
    """The people's decisions, or one artifact's transitions."""
    if name is None:
        decisions = registry.db.select(Decision)
        data = [each.model_dump(exclude={"scope", "budget"}) for each in decisions]
        rows = [
            (d.at, d.who, d.action, d.checkpoint or d.subject, " ".join(d.comment.split()))
            for d in decisions
        ]
        return Report(data, table(rows) or "Nothing has been decided yet.")
    moves = registry.db.select(Transition, artifact=registry.get(registry.resolve(name)[0]).id)
    rows = [
        (m.at, m.who, f"v{m.version}", f"{m.source or 'nothing'} -> {m.target}", m.comment)
        for m in moves
    ]
    return Report([each.model_dump() for each in moves], table(rows))


def impact(registry: Registry, name: str) -> Report:
    artifact, entry = registry.resolve(name)
    dependents = registry.among(registry.dependents([registry.get(artifact).id]))
    trace = Trace(registry)
    entries = trace.below(entry) if entry else []
    touched = {node.id for node in entries}
    documents = set() if entry else {artifact, *(each.id for each in dependents)}
    implemented = [
        each
        for each in trace.implementations
        if each in trace.nodes
        and (
            each in touched
            or any(n.id == entry or n.artifact in documents for n in trace.chain(each))
        )
    ]
    data = {
        "id": entry or artifact,
        "artifact": artifact,
        "artifacts": [each.id for each in dependents],
        "entries": [node.id for node in entries],
        "implemented": implemented,
    }
    listings = {
        f"Amending {artifact} returns to draft, in this order:": [
            (each.id, each.state.label) for each in dependents
        ],
        f"Entries that serve {entry}:": [(node.id, node.title) for node in entries],
        "Implementations that may be outdated:": [(e, trace.nodes[e].title) for e in implemented],
    }
    parts = [f"{title}\n{table(rows, '  ')}" for title, rows in listings.items() if rows]
    return Report(data, "\n".join(parts) or f"Nothing depends on {entry or artifact}.")


def _show_checkpoint(registry: Registry) -> Report:
    if asked := questions.waiting(registry):
        return Report({"checkpoint": None, "content": asked.comment}, questions.as_text(asked))
    checkpoint = checkpoints.current(registry)
    if not checkpoint or checkpoints.status(registry, checkpoint) != "open":
        raise NovaError("No checkpoint is open. Name a document: nova spec show requirements")
    text = briefing.checkpoint_brief(registry, checkpoint)
    return Report({"checkpoint": checkpoint.name, "content": text}, text, markdown=True)


def _diff(registry: Registry, artifact: Artifact, version: int | None, *, is_edited: bool) -> str:
    if version is not None:
        return briefing.between(registry, artifact.id, version - 1, version)
    if not is_edited:
        old = artifact.seen if 0 < artifact.seen < artifact.version else artifact.version - 1
        return briefing.between(registry, artifact.id, old, artifact.version)
    path, stored = registry.store.file(artifact.id), registry.document(artifact.id).text
    edited = tidy(read_text(path)) if path.exists() else ""
    return briefing.difference(stored, edited, f"{artifact.id} v{artifact.version}", "the file")


def _facts(registry: Registry, artifact: Artifact, edits: Sequence[str]) -> dict[str, Any]:
    return {
        "id": artifact.id,
        "state": artifact.state,
        "version": artifact.version,
        "sha256": artifact.sha256,
        "author": artifact.author,
        "createdAt": artifact.created_at,
        "modifiedAt": artifact.modified_at,
        "validatedAt": artifact.validated_at,
        "validatedBy": artifact.validated_by,
        "impactedBy": artifact.impacted_by or None,
        "amendments": artifact.notes.splitlines(),
        "escalated": is_escalated(registry, artifact),
        "edited": artifact.id in edits,
        "guards": registry.results(artifact.id),
    }


def _remarks(facts: dict[str, Any]) -> Iterable[str]:
    if facts["edited"]:
        yield "edited outside Nova"
    if facts["escalated"]:
        yield "escalated"
    if facts["amendments"]:
        yield "amended"
    if facts["impactedBy"] and facts["state"] is State.DRAFT:
        yield f"impacted by {facts['impactedBy']}"
    if failed := [name for name, findings in facts["guards"].items() if findings]:
        yield f"fails: {', '.join(failed)}"


def table(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
