"""Bringing validated work into the project: the documents, or a requirement's code."""

import json
import os
from pathlib import Path

from nova_core.api import NovaError, UsageError
from nova_spec import decisions, matrix
from nova_spec.contracts import REQUEST, REQUIREMENTS
from nova_spec.registry.registry import Registry
from nova_spec.registry.repository import relative_path
from nova_spec.registry.rows import Artifact, Implementation
from nova_spec.registry.states import State
from nova_spec.trace import Trace

_SHARED_SECTIONS = {
    REQUIREMENTS: ("Constraints", "Glossary"),
    "spec.functional": ("Business rules",),
    "spec.technical": ("Interfaces", "Quality attributes"),
    "architecture.data-model": ("Relationships",),
}
_TASK = """\
Implement {id} ({title}), with tests for its acceptance criteria. Follow the validated \
specification and architecture in the context. Where an entry also serves other requirements, \
build only what this one needs."""


def export(registry: Registry, folder: Path, *, confirmed: bool) -> None:
    workspace = registry.workspace
    decisions.settle_edits(registry)
    place = _inside(workspace.root, folder)
    documents = registry.among([REQUEST, *registry.contracts.outputs])
    validated = [each for each in documents if each.state is State.VALIDATED]
    if not any(each.id != REQUEST for each in validated):
        raise NovaError("No document is validated yet. Approve a checkpoint first.")
    if others := [each.id for each in documents if each not in validated]:
        workspace.person.warn(f"Not validated, so not exported: {', '.join(others)}.")
    trace = Trace(registry)
    # Excel reads UTF-8 only after a BOM. A file that exists keeps its own.
    mark = "" if (workspace.root / place / "trace/matrix.csv").exists() else "\ufeff"
    texts = {relative_path(each.id): _stamped(registry, each) for each in validated} | {
        "trace/matrix.md": matrix.as_markdown(trace),
        "trace/matrix.csv": mark + matrix.as_csv(trace),
        "trace/matrix.mmd": matrix.as_mermaid(trace),
    }
    files = {(place / name).as_posix(): text for name, text in texts.items()}
    if not (operation := workspace.prepare(files, f"Export the documents to {place.as_posix()}")):
        workspace.person.show(f"{place.as_posix()} is up to date.")
    elif workspace.offer(operation.id, confirmed=confirmed).status == "PREPARED":
        workspace.person.tell(f"Nothing is written yet. To write it: nova apply {operation.id}")


def implement(registry: Registry, name: str, *, apply: bool) -> None:
    workspace = registry.workspace
    decisions.settle_edits(registry)
    with registry.store.change():
        trace = Trace(registry)
        requirement = _ready_requirement(registry, trace, name)
        task = _task_for(trace, requirement)
        registry.db.put(task, replace=True)
    text = _TASK.format(id=requirement, title=trace.nodes[requirement].title)
    context = _context(registry, trace, requirement)
    result = workspace.run_task(text, key=task.key, context=context, apply=apply)
    with registry.store.change():
        registry.db.query(
            "UPDATE implementations SET session = ? WHERE key = ?", result.session, task.key
        )
    operations = list(result.operations)
    if task.session and apply and operations and operations[-1].status == "PREPARED":
        operations[-1] = workspace.offer(operations[-1].id)
    if result.answer:
        workspace.person.show(result.answer, markdown=True)
    for each in operations:
        workspace.person.show(f"{requirement}: {each.id} {each.status}, {', '.join(each.paths)}")
    tests = operations[-1].tests if operations and operations[-1].status == "APPLIED" else ()
    if any(each.status not in ("passed", "no_tests") for each in tests):
        raise NovaError(
            "The patch is applied, but the tests don't pass. `nova undo` takes it back."
        )


def _inside(root: Path, folder: Path) -> Path:
    """`folder` is relative to the project, like every path in a patch."""
    path = Path(os.path.abspath(root / str(folder).replace("\\", "/")))
    for spelling in (path, path.resolve()):
        if spelling.is_relative_to(root):
            return spelling.relative_to(root)
    raise UsageError(f"{folder} is outside the project. Name a folder in it, such as docs/spec.")


def _stamped(registry: Registry, artifact: Artifact) -> str:
    facts = artifact.model_dump(include={"id", "version", "sha256", "validated_at", "validated_by"})
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in facts.items()]
    return "\n".join(["---", *lines, "---", "", registry.document(artifact.id).text])


def _ready_requirement(registry: Registry, trace: Trace, name: str) -> str:
    artifact, entry = registry.resolve(name)
    if artifact != REQUIREMENTS or not entry:
        raise UsageError(f"{name} is not a requirement. `nova spec matrix` lists them.")
    row = trace.row(entry, with_patches=False)
    if row.gaps or row.state is not State.VALIDATED:
        cause = f"has no {row.gaps[0]}" if row.gaps else f"has a chain that is {row.state.label}"
        raise NovaError(f"{entry} {cause}. Take the documents through PC3 with `nova spec run`.")
    return entry


def _task_for(trace: Trace, requirement: str) -> Implementation:
    """The last task, while it is under way or its patch counts. Otherwise a new one."""
    chain, earlier = trace.chain_digest(requirement), trace.implementations.get(requirement, [])
    if earlier and (last := earlier[-1]).chain == chain:
        statuses = {each.status for each in trace.operations(last)}
        if statuses & {"PREPARED", "APPLIED"} or not (last.session or "UNDONE" in statuses):
            return last
    # Random, so that a registry started afresh doesn't resume the old one's tasks.
    key = f"spec/{requirement}/{os.urandom(8).hex()}"
    return Implementation(key=key, requirement=requirement, chain=chain)


def _context(registry: Registry, trace: Trace, requirement: str) -> str:
    parts = [f"## The validated chain of {requirement}", trace.chain_text(requirement).strip()]
    for artifact in registry.among(_SHARED_SECTIONS, State.VALIDATED):
        for name in _SHARED_SECTIONS[artifact.id]:
            if text := registry.document(artifact.id).section(name):
                parts += [f"## {name}", text]
    return "\n\n".join(parts)
