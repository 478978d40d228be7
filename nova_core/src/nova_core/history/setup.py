"""Setting a project up: `.nova_agents/`, and the two ignore files beside it."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.errors import NovaError
from nova_core.history.git_guard import add_ignore_line, guard_against_cleaning
from nova_core.history.step import Step
from nova_core.history.views import Views
from nova_core.patching.changes import FileChange
from nova_core.project.files import ProjectFiles
from nova_core.project.tree import render_tree
from nova_core.state.folder import NAME, StateFolder
from nova_core.system.files import read_text, write_atomic
from nova_core.system.git import left_out_of_checkout
from nova_core.system.records import Record, write_record
from nova_core.visibility.built_in_rules import DEFAULT_NOVAIGNORE

CONTEXT = "project-context.md"
CONTEXT_TEMPLATE = """\
# Project context

<!-- Nova sends this page at the start of every task, once you have changed it.
Worth writing down: frameworks, architecture, business rules, conventions, how to run the tests.
Never put a password, key or token here. -->
"""
OWN_GITIGNORE = f"{NAME}/\n".encode()
"""The whole of a .gitignore that Nova has made."""
_FOLDERS = ("sessions", "diff", "backups", "patches", "logs", "output")
_RECORDS: dict[str, Record] = {
    "config": {},
    "operations": {"version": Step.newest_format, "operations": []},
    "session": {"id": None},
}


@dataclass
class Setup:
    state: StateFolder
    files: ProjectFiles
    views: Views
    ui: FrontEnd
    _done: bool = False

    def ensure(self, leave_alone: Collection[str] = ()) -> None:
        """Make whatever is missing, but for the files that a patch is about to write."""
        if self._done and self.state.path(".git").exists():  # it may have been deleted meanwhile
            return
        state = self.state
        if state.path().is_file():
            raise NovaError(f"{state.path()} is a file, and Nova needs that name. Move it away.")
        with state.lock():
            for folder in _FOLDERS:
                state.path(folder).mkdir(exist_ok=True)
            for name, record in _RECORDS.items():
                if not (path := state.path(f"{name}.json")).exists():
                    write_record(path, record)
            _write_new(state.path(CONTEXT), CONTEXT_TEMPLATE)
            # Only the first time: afterwards the user may have edited or removed the ignore files.
            inner = state.path(".gitignore")
            if not inner.is_file() or read_text(inner) != "*\n":
                self.add_ignore_files(leave_alone)
                write_atomic(inner, "*\n")
            guard_against_cleaning(state)
            if self.views.git:
                self.views.git.create()
        self.files.refresh()
        if not state.path("project-tree.txt").exists():
            self.write_tree()
        self._done = True

    def add_ignore_files(self, leave_alone: Collection[str] = ()) -> None:
        root, changed = self.state.root, []
        sparse = [
            x for x in (".gitignore", ".novaignore") if left_out_of_checkout(root / x) is not None
        ]
        leave_alone = [*leave_alone, *sparse]
        if ".gitignore" not in leave_alone and add_ignore_line(root / ".gitignore"):
            changed.append(".gitignore")
        if ".novaignore" not in leave_alone and _write_new(
            root / ".novaignore", DEFAULT_NOVAIGNORE
        ):
            changed.append(".novaignore")
        if changed:
            self.ui.report(events.IgnoreFilesChanged(changed))

    def write_tree(self) -> str:
        tree = render_tree(self.files.paths())
        write_atomic(self.state.path("project-tree.txt"), tree.removesuffix("\n") + "\n")
        return tree


def is_from_setup(change: FileChange) -> bool:
    """Whether it is only what setting the project up did to an ignore file."""
    before, after = ((data or b"").split() for data in (change.before, change.after))
    if change.path == ".novaignore":
        return not before and after == DEFAULT_NOVAIGNORE.encode().split()
    return change.path == ".gitignore" and after == before + OWN_GITIGNORE.split()


def _write_new(path: Path, text: str) -> bool:
    if is_new := not os.path.lexists(path):
        write_atomic(path, text)
    return is_new
