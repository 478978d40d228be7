"""From each requirement down to the patch, following the entries' `Covers` lines."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from nova_spec.contracts import REQUIREMENTS
from nova_spec.exports.contents import Patch
from nova_spec.patches import Drift, Patches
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
_PROGRESS = (State.REJECTED, State.DRAFT, State.IN_REVIEW, State.VALIDATED)


class Node(NamedTuple):
    id: str
    artifact: str
    title: str
    priority: str
    covers: str


@dataclass(frozen=True)
class Delivery:
    """One patch of an implementation, or the task alone while it has none."""

    patch: Patch | None
    finished: bool
    outdated: bool
    drift: Drift
    unsettled: bool = False
    """A document in the chain is no longer validated."""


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
        self.patches = Patches(registry)
        self._states = {each.id: each.state for each in registry.among(registry.contracts.kinds)}
        # A stranger's database may hold anything.
        columns = ", ".join(f"CAST(coalesce({name}, '') AS TEXT)" for name in Node._fields)
        query = f"SELECT {columns} FROM entries WHERE artifact = ? ORDER BY rowid"
        rows = (row for each in self._states for row in registry.db.query(query, each))
        self.nodes = {row[0]: Node._make(row) for row in rows}
        """In the order of the documents."""
        self._place = {name: place for place, name in enumerate(self.nodes)}
        self._children: dict[str, list[str]] = defaultdict(list)
        for node in self.nodes.values():
            for parent in node.covers.split():
                self._children[parent].append(node.id)

    def below(self, entry: str) -> list[Node]:
        """The entries that serve this one, however indirectly."""
        reached, newest = {entry}, {entry}
        while newest := {child for each in newest for child in self._children[each]} - reached:
            reached |= newest
        reached.remove(entry)
        return [self.nodes[each] for each in sorted(reached, key=self._place.__getitem__)]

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
        state = min({self._states[each] for each in reached}, key=_PROGRESS.index)
        unsettled = state is not State.VALIDATED and not self._registry.is_preview
        deliveries = self.deliveries(requirement) if with_patches else []
        return Row(
            requirement=chain[0],
            state=state,
            specifications=[n.id for n in chain if n.artifact.startswith("spec.")],
            architecture=[n.id for n in chain if n.artifact.startswith("architecture.")],
            gaps=[name for level, name in LEVELS.items() if level not in reached],
            deliveries=[replace(each, unsettled=unsettled) for each in deliveries],
        )

    def dropped(self) -> list[str]:
        """Requirements that were implemented, and have since been removed."""
        return [each for each in self.implementations if each not in self.nodes]

    def deliveries(self, requirement: str) -> list[Delivery]:
        tasks, found = self.implementations.get(requirement, ()), []
        later = [each for task in tasks for each in self.patches.of(task)]
        for task in tasks:
            finished, outdated = bool(task.session), self.is_outdated(task)
            if not self.patches.of(task):
                found.append(Delivery(None, finished, outdated, Drift()))
            for each in self.patches.of(task):
                later.pop(0)
                found.append(Delivery(each, finished, outdated, self.patches.drift(each, later)))
        return found

    def is_outdated(self, task: Implementation) -> bool:
        name = task.requirement
        return name not in self.nodes or task.chain != self.chain_digest(name)

    @cached_property
    def implementations(self) -> dict[str, list[Implementation]]:
        found: dict[str, list[Implementation]] = {}
        for each in self._registry.db.select(Implementation):
            found.setdefault(each.requirement, []).append(each)
        return found

    @cached_property
    def _texts(self) -> dict[str, str]:
        documents = self._registry.documents(self._registry.contracts.outputs)
        return {entry.id: entry.text for document in documents for entry in document.entries}
