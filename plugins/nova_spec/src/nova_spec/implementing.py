"""From validated requirements to code: one ordinary task for each."""

import os
from collections.abc import Iterator, Sequence

from nova_core.api import NovaError, Paused, UsageError
from nova_spec import decisions, handing_on, questions
from nova_spec.contracts import REQUEST, REQUIREMENTS
from nova_spec.exports import news
from nova_spec.registry.registry import Registry
from nova_spec.registry.rows import Implementation
from nova_spec.registry.states import State
from nova_spec.tasks import Progress, Task, progress, task_list
from nova_spec.trace import Delivery, Trace

NEXT, ALL = "next", "all"
ALL_RECORD = "implement-all"
"""Kept while `implement all` has tasks left, so that `nova resume` goes on with them."""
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
_AFRESH = (Progress.TO_DO, Progress.OUTDATED, Progress.GONE, Progress.CHANGED, Progress.NO_PATCH)


def implement(registry: Registry, name: str, *, apply: bool) -> None:
    """`name` is a requirement, `next` or `all`."""
    decisions.settle_edits(registry)
    news.warn_of_edits(registry)
    if name.lower() in (NEXT, ALL):
        tasks = _tasks(registry)
        _mention_doubtful(registry, tasks)
        left = [each.requirement.id for each in tasks if not each.progress.is_built]
    else:
        left = [_requirement(registry, name)]
    if left and name.lower() == ALL:
        _implement_all(registry, left, apply=apply)
        return
    registry.place.drop(ALL_RECORD)
    if left:
        _implement_one(registry, left[0], apply=apply)
    else:
        registry.workspace.person.show(f"No task of {registry.name} is left.")


def _tasks(registry: Registry) -> list[Task]:
    if not (tasks := task_list(registry, Trace(registry))):
        raise NovaError("There is no requirement yet. `nova spec run` goes on towards them.")
    return tasks


def _mention_doubtful(registry: Registry, tasks: list[Task]) -> None:
    for state in (Progress.CHANGED, Progress.TESTS_FAILED):
        if names := [each.requirement.id for each in tasks if each.progress is state]:
            registry.workspace.person.warn(f"Left as it is ({state}): {', '.join(names)}.")


def _implement_all(registry: Registry, left: list[str], *, apply: bool) -> None:
    """Each task builds on those before it, so one that does not land ends the run."""
    _require_validated(Trace(registry), left[0])
    provider = registry.workspace.provider(registry.provider).name
    registry.place.save(ALL_RECORD, {"apply": apply, "provider": provider})
    for number, requirement in enumerate(left, 1):
        registry.workspace.person.tell(f"Task {number} of {len(left)}: {requirement}.")
        rest = f"Not started: {', '.join(left[number:]) or 'nothing'}."
        status = _implement_one(registry, requirement, apply=apply)
        if status == "PREPARED" and left[number:]:
            raise Paused(
                f"The patch for {requirement} waits for `nova apply`. {rest}"
                " `nova spec implement all` goes on, and with `--approve write` applies each patch."
            )
        if status not in ("", "APPLIED", "PREPARED"):
            registry.place.drop(ALL_RECORD)
            raise NovaError(
                f"Stopped, since the patch for {requirement} is {status}. {rest}"
                " `nova spec implement all` tries it afresh."
            )
    registry.place.drop(ALL_RECORD)
    registry.workspace.person.tell(
        registry.aimed("That was the last task. See `nova spec matrix`.")
    )


def _implement_one(registry: Registry, requirement: str, *, apply: bool) -> str:
    """Returns the status of the task's last patch, or nothing if it has none."""
    workspace = registry.workspace
    with registry.store.change():
        trace = Trace(registry)
        _require_validated(trace, requirement)
        task = _task_for(trace, requirement)
        if task not in trace.implementations.get(requirement, ()):
            registry.db.put(task)
    if task.is_shared:
        workspace.person.show(f"{requirement} is implemented: it came with an export.")
        return ""
    text = _TASK.format(id=requirement, title=trace.nodes[requirement].title)
    context = _context(registry, trace, requirement)
    written = (path for *_, paths in _standing(trace) for path in paths)
    result = workspace.run_task(
        text,
        key=task.key,
        context=context,
        files=handing_on.for_task(registry, written),
        provider=registry.provider,
        apply=apply,
    )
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
        registry.place.drop(ALL_RECORD)
        raise NovaError(
            f"The patch for {requirement} is applied, but the tests don't pass."
            " `nova undo` takes it back."
        )
    return operations[-1].status if operations else ""


def _requirement(registry: Registry, name: str) -> str:
    artifact, entry = registry.resolve(name)
    if artifact != REQUIREMENTS or not entry:
        raise UsageError(f"{name} is not a requirement. `nova spec tasks` lists them.")
    tasks = {each.requirement.id: each for each in _tasks(registry)}
    if early := [each for each in tasks[entry].after if not tasks[each].progress.is_built]:
        registry.workspace.person.warn(f"{entry} depends on {', '.join(early)}, not yet built.")
    return entry


def _require_validated(trace: Trace, requirement: str) -> None:
    row = trace.row(requirement, with_patches=False)
    if row.gaps or row.state is not State.VALIDATED:
        cause = f"has no {row.gaps[0]}" if row.gaps else f"has a chain that is {row.state.label}"
        raise NovaError(
            f"{requirement} {cause}. `nova spec run` takes the documents to their checkpoint."
        )


def _task_for(trace: Trace, requirement: str) -> Implementation:
    """The last task, while it is under way or its patch counts. Otherwise a new one."""
    if progress(trace, requirement) not in _AFRESH:
        return trace.implementations[requirement][-1]
    # Random, so that a registry started afresh doesn't resume the old one's tasks.
    key = f"spec/{requirement}/{os.urandom(8).hex()}"
    return Implementation(key=key, requirement=requirement, chain=trace.chain_digest(requirement))


def _context(registry: Registry, trace: Trace, requirement: str) -> str:
    title = registry.document(REQUEST).title
    parts = [f"## The validated chain of {requirement} ({title})"]
    parts.append(trace.chain_text(requirement).strip())
    for artifact in registry.among(_SHARED_SECTIONS, State.VALIDATED):
        for name in _SHARED_SECTIONS[artifact.id]:
            if text := registry.document(artifact.id).section(name):
                parts += [f"## {name}", text]
    if said := questions.said_so_far(registry):
        parts += ["## What the sponsor has said", said]
    if built := _built_so_far(trace):
        parts += ["## Code written for this feature so far", built]
    return "\n\n".join(parts)


def _standing(trace: Trace) -> Iterator[tuple[str, Delivery, Sequence[str]]]:
    """Each patch of the feature whose code is still there, with its requirement and its files."""
    for name in (each for each in trace.implementations if each in trace.nodes):
        for each in trace.deliveries(name):
            if each.patch and each.patch.status == "APPLIED" and each.drift.verdict != "gone":
                yield name, each, each.patch.paths


def _built_so_far(trace: Trace) -> str:
    """So that a task looks in the right files, and adds to them rather than start again."""
    return "\n".join(
        f"- {name}: {', '.join(paths)}{', changed since' if delivery.drift.paths else ''}"
        for name, delivery, paths in _standing(trace)
    )
