"""The faults, such as syntax errors, that plugins find in what a patch would write."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.errors import NovaError
from nova_core.patching.changes import FileChange
from nova_core.plugins import Plugins, describe
from nova_core.project.files import ProjectFiles
from nova_core.system.display import one_line

_MOST_IN_A_FILE = 3


@dataclass(frozen=True)
class Fault:
    path: str
    line: int
    words: str

    def __str__(self) -> str:
        return f"{self.path}, line {self.line} once patched: {self.words}"


@dataclass
class Faults:
    files: ProjectFiles
    plugins: Plugins
    ui: FrontEnd
    _latest: tuple[frozenset[FileChange], list[Fault]] = (frozenset(), [])

    def brought_by(self, changes: Sequence[FileChange]) -> list[Fault]:
        if frozenset(changes) != self._latest[0]:
            before, found = {each.path: each.before for each in changes}, list[Fault]()
            for change in changes:
                with suppress(NovaError):
                    old = before.get(change.renamed_from or change.path)
                    found += self._in_file(change.path, old, change.after)
            self._latest = frozenset(changes), found
        return self._latest[1]

    def _in_file(self, path: str, old: bytes | None, new: bytes | None) -> list[Fault]:
        if new is None or new == old:
            return []
        text = self.files.forms.source_text
        before, after, found = None if old is None else text(path, old), text(path, new), []
        for name, check in self.plugins.checks().items():
            try:
                for line, words in check.faults(path, before, after):
                    found.append(Fault(path, int(line), one_line(words, 200)))
            except Exception as error:
                self.ui.report(
                    events.Trouble(f"The check {name} skipped {path}: {describe(error)}.")
                )
        return found[:_MOST_IN_A_FILE]
