"""The patch check that warns of syntax errors."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from nova_code.languages import language_of
from nova_core.api import PatchCheck

if TYPE_CHECKING:
    from nova_core.api import Operation, Workspace


class SyntaxCheck(PatchCheck):
    name = "syntax"

    def __init__(self) -> None:
        from nova_code.worker import Worker

        self._worker = Worker()

    def objections(self, workspace: "Workspace", operation: "Operation") -> Iterable[str]:
        """None: a parser can be wrong, so it only warns."""
        return ()

    def faults(self, path: str, before: str | None, after: str) -> Iterable[tuple[int, str]]:
        if language_of(path) is None or before == after:
            return []
        return [
            (line, words if "invalid" in words else f"syntax error: {words}")
            for line, words in self._worker.ask("faults", path, before, after)
        ]
