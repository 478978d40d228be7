"""What one reply does, file by file, before it is accepted or refused as a whole."""

from collections.abc import Set
from dataclasses import dataclass, field, replace

from nova_core.errors import Problem
from nova_core.patching.changes import FileChange


@dataclass
class Outcome:
    """Each note and problem comes with the path that it is about, or "" for the whole reply."""

    changes: list[FileChange] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)
    problems: list[tuple[str, Problem]] = field(default_factory=list)
    prose: str = ""
    links: list[set[str]] = field(default_factory=list)
    """Paths that land together or not at all, such as the two names of a rename."""
    named: set[str] = field(default_factory=set)
    """Every path that the reply has an edit for."""

    @property
    def failed(self) -> set[str]:
        return self.with_linked({path for path, _ in self.problems if path})

    @property
    def good(self) -> set[str]:
        return {change.path for change in self.changes} - self.failed

    def with_linked(self, paths: Set[str]) -> set[str]:
        found = set(paths)
        while more := [link for link in self.links if link & found and not link <= found]:
            found = found.union(*more)
        return found

    def only(self, paths: Set[str]) -> "Outcome":
        return replace(
            self,
            changes=[change for change in self.changes if change.path in paths],
            notes=[
                (path, note) for path, note in self.notes if path in paths or (paths and not path)
            ],
            problems=[(path, problem) for path, problem in self.problems if path in paths],
            prose=self.prose if paths else "",
            named=self.named & paths,
        )
