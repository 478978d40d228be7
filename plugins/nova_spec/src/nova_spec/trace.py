"""From each requirement down to the patch, following the entries' `Covers` lines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from nova_core.api import Operation
from nova_spec.contracts import REQUIREMENTS
from nova_spec.registry.registry import Registry
from nova_spec.registry.rows import Implementation
from nova_spec.registry.states import State
from nova_spec.registry.store import sha256

LEVELS = {
    "spec.functional": "functional specification",
    "spec.technical": "technical specification",
    "architecture.overview": "architecture",
}
"""A requirement that reaches no entry of one of these has a gap."""


class Node(NamedTuple):
    id: str
    artifact: str
    title: str
    priority: str
    covers: str


@dataclass(frozen=True)
class Delivery:
    """One patch of an implementation, or the task alone while it has none."""

    operation: Operation | None
    finished: bool
    outdated: bool


@dataclass(frozen=True)
class Row:
    requirement: Node
    state: State
    """Of the least advanced document in its chain."""
    specifications: list[str]
    architecture: list[str]
    gaps: list[str]
    deliveries: list[Delivery]


class Trace:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        rows = registry.db.query(f"SELECT {', '.join(Node._fields)} FROM entries ORDER BY rowid")
        if not all(isinstance(value, str) for row in rows for value in row):
            raise registry.db.damaged("a wrong value in entries")
        self.nodes = {row[0]: Node._make(row) for row in rows}
        self._states = {each.id: each.state for each in registry.among(registry.contracts.kinds)}
        self._rank = {name: rank for rank, name in enumerate(registry.contracts.kinds)}
        self._children: dict[str, list[str]] = defaultdict(list)
        for node in self.nodes.values():
            for parent in node.covers.split():
                self._children[parent].append(node.id)

    def below(self, entry: str) -> list[Node]:
        """The specification and architecture entries that serve this one, however indirectly."""
        reached, queue = {entry}, [entry]
        while queue:
            for child in self._children.get(queue.pop(), ()):
                if child not in reached:
                    reached.add(child)
                    queue.append(child)
        nodes = (self.nodes[each] for each in reached if each != entry)
        return sorted(nodes, key=lambda n: (self._rank.get(n.artifact, 0), len(n.id), n.id))

    def chain(self, requirement: str) -> list[Node]:
        design = (n for n in self.below(requirement) if not n.artifact.startswith("framing."))
        return [self.nodes[requirement], *design]

    def chain_text(self, requirement: str) -> str:
        return "\n\n".join(self._texts[node.id] for node in self.chain(requirement)) + "\n"

    def chain_digest(self, requirement: str) -> str:
        return sha256(re.sub(r"\s+", " ", self.chain_text(requirement)))

    def rows(self, *, with_patches: bool = True) -> Iterator[Row]:
        for node in self.nodes.values():
            if node.artifact == REQUIREMENTS:
                yield self.row(node.id, with_patches=with_patches)

    def row(self, requirement: str, *, with_patches: bool = True) -> Row:
        chain = self.chain(requirement)
        reached = {node.artifact for node in chain}
        state = _least(self._states.get(each, State.DRAFT) for each in reached)
        return Row(
            requirement=chain[0],
            state=state,
            specifications=[n.id for n in chain if n.artifact.startswith("spec.")],
            architecture=[n.id for n in chain if n.artifact.startswith("architecture.")],
            gaps=[name for level, name in LEVELS.items() if level not in reached],
            deliveries=self.deliveries(requirement) if with_patches else [],
        )

    def dropped(self) -> list[str]:
        """Requirements that were implemented, and have since been removed."""
        return [each for each in self.implementations if each not in self.nodes]

    def deliveries(self, requirement: str) -> list[Delivery]:
        found = []
        for task in self.implementations.get(requirement, ()):
            outdated = requirement not in self.nodes or task.chain != self.chain_digest(requirement)
            patches: list[Operation | None] = [*self.operations(task)]
            found += [Delivery(each, bool(task.session), outdated) for each in patches or [None]]
        return found

    def operations(self, task: Implementation) -> list[Operation]:
        return [each for each in self._operations if task.session and each.session == task.session]

    @cached_property
    def implementations(self) -> dict[str, list[Implementation]]:
        found: dict[str, list[Implementation]] = {}
        for each in self._registry.db.select(Implementation):
            found.setdefault(each.requirement, []).append(each)
        return found

    @cached_property
    def _operations(self) -> list[Operation]:
        return self._registry.workspace.operations()

    @cached_property
    def _texts(self) -> dict[str, str]:
        documents = self._registry.documents(self._registry.contracts.outputs)
        return {entry.id: entry.text for document in documents for entry in document.entries}


def _least(states: Iterable[State]) -> State:
    order = (State.REJECTED, State.DRAFT, State.IN_REVIEW, State.VALIDATED)
    return min(states, key=order.index)
