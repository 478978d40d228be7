"""The journal of an apply or an undo, and the move of files that it stands for."""

from typing import Literal, Self

from nova_core.history.operations import OperationRecord, Operations, Side
from nova_core.history.transaction import Age, Move, Version, current_mode, folders_of
from nova_core.project.files import ProjectFiles
from nova_core.state.stored import Stored

Direction = Literal["apply", "undo"]


class Journal(Stored):
    direction: Direction
    operation: OperationRecord
    modes: list[int | None]
    """Each file's permission bits when the move began."""
    new_folders: list[str]

    @classmethod
    def begin(cls, files: ProjectFiles, operation: OperationRecord, direction: Direction) -> Self:
        modes = [current_mode(files.protected(path)) for path in operation.paths]
        parents = {folder for path in operation.paths for folder in folders_of(path)}
        missing = sorted(folder for folder in parents if not files.protected(folder).exists())
        if direction == "apply":
            operation.created_folders = missing
            for file, mode in zip(operation.files, modes, strict=True):
                file.mode = mode
        return cls(direction=direction, operation=operation, modes=modes, new_folders=missing)

    def move(self, operations: Operations) -> Move:
        operation, applying = self.operation, self.direction == "apply"
        sides: dict[Age, Side] = (
            {"old": "before", "new": "after"} if applying else {"old": "after", "new": "before"}
        )
        indexes = range(len(operation.files))
        return Move(
            operation.id,
            operation.paths,
            {age: [self._version(i, age, side) for i in indexes] for age, side in sides.items()},
            lambda index, age: operations.copy(operation, index, sides[age]) or b"",
            {
                "old": dict.fromkeys([] if applying else operation.created_folders, 0o777),
                "new": dict.fromkeys(self.new_folders, 0o777),
            },
        )

    def _version(self, index: int, age: Age, side: Side) -> Version | None:
        if (digest := getattr(self.operation.files[index], side)) is None:
            return None
        return Version(digest, self.modes[index] if age == "old" else self._new_mode(index))

    def _new_mode(self, index: int) -> int | None:
        file, found = self.operation.files[index], self.modes[index]
        if self.direction == "undo":
            changed = file.executable is not None or file.restored_mode is not None
            return file.mode if found is None or changed else found
        if file.restored_mode is not None:
            return file.restored_mode
        if file.renamed_from and file.renamed_from in self.operation.paths:
            found = self.modes[self.operation.paths.index(file.renamed_from)]
        if file.executable is None or (found is None and not file.executable):
            return found
        plain = (0o644 if found is None else found) & ~0o111
        return plain | (plain & 0o444) >> 2 if file.executable else plain
