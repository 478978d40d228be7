"""Making an export part of a registry, so that a teammate goes on from it."""

from collections.abc import Iterable

from nova_spec import checkpoints, matrix
from nova_spec.checkpoints import AMEND, APPROVE, REJECT
from nova_spec.contracts import REQUEST
from nova_spec.exports.contents import Built, Export, Exported
from nova_spec.exports.news import News, news
from nova_spec.registry.registry import NOVA, Registry
from nova_spec.registry.rows import SHARED, Decision, Implementation
from nova_spec.registry.states import State
from nova_spec.registry.store import sha256
from nova_spec.trace import Trace


def owner(export: Export, features: Iterable[Registry]) -> Registry | None:
    """The feature that it is an export of. Two people may well give two features one name."""
    request = export.documents[REQUEST]
    digests = [sha256(request.text), *([request.stamp.sha256] if request.stamp else [])]
    for registry in features:
        if any(registry.has_had(REQUEST, each) for each in digests):
            return registry
        own = registry.db.select(Decision)
        same_past = not export.manifest or any(each in own for each in export.decisions)
        if registry.name == export.name and same_past:
            return registry
    return None


def preview(registry: Registry, export: Export) -> None:
    """Fill an empty registry, in memory only, so that it can be read. Nothing is validated."""
    new = news(registry, export)
    registry.is_preview, registry.store.trusted = True, False
    _take(registry, export, new)


def take_in(registry: Registry, export: Export) -> None:
    with registry.store.change():
        if not (new := news(registry, export)):
            return
        _take(registry, export, new)
        matrix.record(registry)
        if new.built:
            registry.place.save(SHARED, registry.shared)


def _take(registry: Registry, export: Export, new: News) -> None:
    for decision in new.decisions:
        registry.db.put(decision)
    for name in new.documents:
        _take_document(registry, export, name)
    if any(each.action in (AMEND, REJECT) for each in new.decisions):
        _take_amendments(registry, export)
    for each in registry.among(registry.contracts.outputs):
        if each.state is not State.DRAFT and _has_lost_its_ground(registry, each.id):
            registry.reopen([each.id], NOVA, f"Its sources differ in {export.folder}")
    _settle_checkpoints(registry, export, new)
    if new.built:
        trace = Trace(registry)
        for built in new.built:
            is_known = built.requirement in trace.nodes
            current = trace.chain_digest(built.requirement) if is_known else ""
            _take_task(registry, built, built.chain or current)


def _take_document(registry: Registry, export: Export, name: str) -> None:
    document, why = export.documents[name], f"From {export.folder}"
    stamp, author = document.stamp, f"export:{export.folder}"
    registry.create(name, author)
    if (own := registry.get(name)).state is not State.DRAFT:
        registry.update(name, seen=own.version)
        registry.move(name, State.DRAFT, author, why)
    registry.write(name, document.text, author, at_least=stamp.version if stamp else 1)
    registry.update(name, notes="", attempts=0, by_hand=document.edited and name != REQUEST)
    sources = registry.contracts.kinds[name].sources
    # A file left from an older export was written from sources that nobody knows any more.
    is_current = document.approved or document.edited
    digests = {each: _approved_digest(export.documents.get(each)) for each in sources}
    registry.mark_written_from(name, digests if is_current else dict.fromkeys(sources, ""))
    if document.approved or name == REQUEST:
        registry.move(name, State.IN_REVIEW, author, why)
    if document.approved and stamp and (name == REQUEST or not registry.is_preview):
        registry.move(name, State.VALIDATED, stamp.validated_by, why, at=stamp.at)
    elif name == REQUEST:
        registry.move(name, State.VALIDATED, author, why)


def _approved_digest(document: Exported | None) -> str:
    return document.stamp.sha256 if document and document.stamp else ""


def _take_amendments(registry: Registry, export: Export) -> None:
    for name, notes in export.manifest.amendments.items() if export.manifest else ():
        if name in registry.contracts.outputs and (own := registry.find(name)):
            registry.reopen([name], NOVA, f"Amended in {export.folder}")
            merged = dict.fromkeys([*own.notes.splitlines(), *notes.splitlines()])
            registry.update(name, notes="\n".join(merged))


def _has_lost_its_ground(registry: Registry, name: str) -> bool:
    drafts = registry.among(registry.contracts.upstream(name), State.DRAFT)
    return bool(drafts or registry.changed_sources(name))


def _settle_checkpoints(registry: Registry, export: Export, new: News) -> None:
    """No approval stands for an edited text. An older export's approvals are in its stamps."""
    edited = [name for name in new.documents if export.documents[name].edited]
    touched = {*edited, *registry.dependents(edited)}
    for checkpoint in registry.contracts.checkpoints:
        ids = registry.contracts.reviewed_at(checkpoint)
        taken = [export.documents[name] for name in ids if name in new.documents]
        if touched.intersection(ids):
            why = f"Edited in {export.folder} after the approval"
            checkpoints.log_decision(registry, AMEND, ", ".join(edited), checkpoint, why, who=NOVA)
        elif not export.manifest and checkpoints.status(registry, checkpoint) == "approved":
            stamps = [each.stamp for each in taken if each.stamp]
            # Nova's own name is on a document for which an earlier approval stood.
            if signed := [each for each in stamps if each.validated_by != NOVA]:
                subject = ", ".join(f"{each.id} v{each.version}" for each in signed)
                who, at = signed[-1].validated_by, signed[-1].at
                checkpoints.log_decision(registry, APPROVE, subject, checkpoint, "", who=who, at=at)


def _take_task(registry: Registry, built: Built, chain: str) -> None:
    task = Implementation(
        key=built.task, requirement=built.requirement, chain=chain, session=SHARED
    )
    registry.db.put(task, replace=True)
    registry.shared[built.task] = [each.model_dump() for each in built.patches]
