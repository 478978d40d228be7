"""The patches that implement a feature, here or in a teammate's clone, and what became of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from nova_core.api import NovaError, Operation
from nova_spec.exports.contents import Patch
from nova_spec.footprints import FileNow, Footprint, Verdict, footprints_of
from nova_spec.registry.place import places
from nova_spec.registry.registry import Registry
from nova_spec.registry.rows import Implementation


@dataclass(frozen=True)
class Drift:
    """What has become of an applied patch's code, and the files in which it differs."""

    verdict: Verdict = "intact"
    paths: tuple[str, ...] = ()


def overall(verdicts: Sequence[Verdict]) -> Verdict:
    kinds = set(verdicts) or {"intact"}
    return kinds.pop() if len(kinds) == 1 else "changed"


class Patches:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._workspace = registry.workspace
        self._by_task: dict[str, list[Patch]] = {}
        self._files: dict[str, FileNow | None] = {}

    def of(self, task: Implementation) -> list[Patch]:
        """Oldest first."""
        if task.key not in self._by_task:
            self._by_task[task.key] = self._find(task)
        return self._by_task[task.key]

    def drift(self, patch: Patch, later: Sequence[Patch]) -> Drift:
        """`later` are the same requirement's later patches, which may rework this one's lines."""
        reworks = [each for other in later for each in other.footprints]
        found: dict[str, list[Verdict]] = {}
        for each in patch.footprints:
            same_file = [other for other in reworks if other.path == each.path]
            found[each.path] = self._verdicts(each, same_file, ())
            # Only now is it worth reading what all other requirements have added.
            if overall(found[each.path]) != "intact":
                found[each.path] = self._verdicts(each, same_file, self._added_beside(each))
        paths = tuple(path for path, verdicts in found.items() if overall(verdicts) != "intact")
        return Drift(overall([each for verdicts in found.values() for each in verdicts]), paths)

    def _verdicts(
        self, footprint: Footprint, reworks: Sequence[Footprint], extra: Sequence[str]
    ) -> list[Verdict]:
        if any(each.deleted != footprint.deleted for each in reworks):
            return []
        try:
            file = self._file(footprint.path)
        except NovaError:  # hidden since, or no longer text: nothing vouches for the code
            return ["changed"]
        if file is None or footprint.deleted:
            return ["intact" if (file is None) == footprint.deleted else "gone"]
        retired, allowed = {line for each in reworks for line in each.removed}, set(extra)
        return [file.verdict(edit, retired, allowed) for edit in footprint.edits] or ["intact"]

    def _file(self, path: str) -> FileNow | None:
        if path not in self._files:
            text = self._workspace.read(path)
            self._files[path] = None if text is None else FileNow(path, text)
        return self._files[path]

    def _added_beside(self, own: Footprint) -> list[str]:
        others = (e for e in self._all_footprints if e.path == own.path and e is not own)
        return [line for each in others for line in each.added]

    @cached_property
    def _all_footprints(self) -> list[Footprint]:
        others = (each for each in places(self._workspace) if each != self._registry.place)
        features = [self, *(Patches(Registry(self._workspace, each)) for each in others)]
        return [each for feature in features for each in feature._footprints()]

    def _footprints(self) -> Iterator[Footprint]:
        for task in self._registry.db.select(Implementation):
            for patch in self.of(task):
                yield from patch.footprints

    def _find(self, task: Implementation) -> list[Patch]:
        if task.is_shared:
            return [Patch.model_validate(each) for each in self._registry.shared.get(task.key, ())]
        if not task.session:  # it was paused, and `nova resume` may have taken it further
            return [self._patch(each) for each in self._workspace.operations(task.key)]
        return [self._patch(each) for each in self._operations if each.session == task.session]

    @cached_property
    def _operations(self) -> list[Operation]:
        return self._workspace.operations()

    def _patch(self, operation: Operation) -> Patch:
        statuses: list[str] = [test.status for test in operation.tests] or ["not run"]
        return Patch(
            id=operation.id,
            status=operation.status,
            paths=list(operation.paths),
            tests=next((each for each in statuses if each != "passed"), "passed"),
            footprints=self._left_by(operation) if operation.status == "APPLIED" else [],
        )

    def _left_by(self, operation: Operation) -> list[Footprint]:
        try:
            return footprints_of(self._workspace.diff(operation.id))
        except NovaError as error:
            self._workspace.person.warn(f"The code of {operation.id} can't be checked: {error}")
            return []
