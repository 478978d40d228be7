"""A feature's requirements in the order in which to build them, and how far each has come."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush

from nova_spec.contracts import DEPENDS_ON, ESTIMATE, REQUIREMENTS
from nova_spec.patches import overall
from nova_spec.registry.registry import Registry
from nova_spec.trace import Node, Trace

_PRIORITIES = {"must": 0, "should": 1, "could": 2}


class Progress(StrEnum):
    TO_DO = "to do"
    UNDER_WAY = "under way"
    PREPARED = "prepared"
    OUTDATED = "outdated"
    GONE = "gone"
    DONE = "done"
    NO_PATCH = "no patch"
    CHANGED = "changed"
    TESTS_FAILED = "tests failed"

    @property
    def is_built(self) -> bool:
        """Code that a person changed, or kept although its tests failed, is theirs to redo."""
        return self in (Progress.DONE, Progress.NO_PATCH, Progress.CHANGED, Progress.TESTS_FAILED)


@dataclass(frozen=True)
class Task:
    requirement: Node
    after: list[str]
    progress: Progress


def task_list(registry: Registry, trace: Trace) -> list[Task]:
    """Dependencies first; then by priority, by work package, and as written."""
    if not (documents := registry.documents([REQUIREMENTS])):
        return []
    entries = {each.id: each for each in documents[0].entries}
    needs = {
        name: [each for each in entry.ids_on(DEPENDS_ON) if each in entries and each != name]
        for name, entry in entries.items()
    }
    packages: dict[str, int] = defaultdict(lambda: len(trace.nodes))
    for place, node in enumerate(n for n in trace.nodes.values() if n.artifact == ESTIMATE):
        for name in node.covers.split():
            packages.setdefault(name, place)
    ranks = {
        name: (_PRIORITIES.get(entry.choice("Priority"), 0), packages[name], place)
        for place, (name, entry) in enumerate(entries.items())
    }
    order = list(_in_order(_sorter(registry, needs, ranks), ranks))
    return [Task(trace.nodes[name], needs[name], progress(trace, name)) for name in order]


def _sorter(
    registry: Registry, needs: dict[str, list[str]], ranks: dict[str, tuple[int, int, int]]
) -> "TopologicalSorter[str]":
    """A circle is cut here, and `needs` loses that link, rather than spend a message on it."""
    while True:
        sorter = TopologicalSorter(needs)
        try:
            sorter.prepare()
        except CycleError as error:
            circle = error.args[1][1:]  # each is needed by the next
            first = min(circle, key=ranks.__getitem__)
            needs[first].remove(circle[circle.index(first) - 1])
            registry.workspace.person.warn(
                f"{', '.join(sorted(circle))} depend on one another, so {first} goes first."
            )
        else:
            return sorter


def _in_order(
    sorter: "TopologicalSorter[str]", ranks: dict[str, tuple[int, int, int]]
) -> Iterator[str]:
    ready: list[tuple[tuple[int, int, int], str]] = []
    while sorter.is_active():
        for name in sorter.get_ready():
            heappush(ready, (ranks[name], name))
        yield (name := heappop(ready)[1])
        sorter.done(name)


def progress(trace: Trace, requirement: str) -> Progress:
    """The requirement's latest task decides."""
    if not (tasks := trace.implementations.get(requirement)):
        return Progress.TO_DO
    task = tasks[-1]
    patches = trace.patches.of(task)
    if trace.is_outdated(task):
        return Progress.OUTDATED
    last = patches[-1] if patches else None
    if last and last.status == "PREPARED":
        return Progress.PREPARED
    # Without a session it was paused: before any patch, or before the answer to the last one.
    if not task.session and (not last or last.status == "REJECTED"):
        return Progress.UNDER_WAY
    if not task.session and last and last.status == "APPLIED" and last.failed_tests:
        return Progress.UNDER_WAY
    if not (applied := [each for each in patches if each.status == "APPLIED"]):
        return Progress.TO_DO if patches else Progress.NO_PATCH
    drifts = [each.drift.verdict for each in trace.deliveries(requirement) if each.patch in applied]
    if (verdict := overall(drifts)) != "intact":
        return Progress(verdict)
    return Progress.TESTS_FAILED if applied[-1].failed_tests else Progress.DONE
