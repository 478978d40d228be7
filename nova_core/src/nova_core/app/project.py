"""A project as far as reading it needs: its settings, its files and its history."""

import threading
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from nova_core.app.switchboard import Switchboard
from nova_core.config.settings import LayeredSettings
from nova_core.contracts.host import Person
from nova_core.contracts.inspection import Scanner
from nova_core.errors import NovaError
from nova_core.masking.secrets import Secrets
from nova_core.plugins import Plugins
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import NAME, StateFolder
from nova_core.state.log import RunLog
from nova_core.system.files import make_private

if TYPE_CHECKING:
    from nova_core.contracts.front_end import FrontEnd
    from nova_core.history.history import History
    from nova_core.history.journal import Journal
    from nova_core.history.setup import Setup
    from nova_core.history.timeline import Timeline


def project_root(folder: Path) -> Path:
    root = folder.expanduser().resolve()
    if not root.is_dir():
        problem = "is not a folder" if root.exists() else "does not exist"
        raise NovaError(f"The project {folder} {problem}. Name an existing folder.")
    if NAME in root.parts:
        raise NovaError(f"{root} is inside Nova's own {NAME}. Run Nova from the project's folder.")
    return root


class Project:
    """All that a command which only reads has to load. Building it creates no file.

    `front_end` takes the core's typed events and questions. `person` is lent to plugins, which
    speak in their own words. While `cancel` is set, all work stops with `Cancelled`.
    """

    def __init__(
        self,
        folder: Path,
        front_end: "FrontEnd",
        person: Person,
        cancel: threading.Event | None = None,
    ) -> None:
        self.root, self.person = project_root(folder), person
        self.ui = Switchboard(front_end, cancel)
        self._build_project()
        self._take_up_settings()
        make_private(self.state.path())
        if self.state.journals():
            self.journal.recover()

    def _build_project(self) -> None:
        root = self.root
        self.state, self.settings = StateFolder(root), LayeredSettings(root)
        self.log, self.plugins = RunLog(self.state), Plugins(self._warn)
        self.files = ProjectFiles(
            root,
            scanner=self._scanner,
            forms=self.plugins.forms,
            guide=self.plugins.guide,
            warn=self._warn,
        )
        self.files.standing.trusted = self.settings.trust.negations
        self.secrets = Secrets(root, self.settings, self.plugins, self.state.signer)

    @cached_property
    def history(self) -> "History":
        """Loaded on first use, which a command about the files alone never makes."""
        from nova_core.history.history import History
        from nova_core.history.journal import Journal
        from nova_core.history.recorder import Recorder
        from nova_core.history.store import Store
        from nova_core.history.timeline import Timeline
        from nova_core.history.views import Views

        state, files, settings = self.state, self.files, self.settings
        store = Store(state)
        timeline = Timeline(state, store)
        views = Views(state, store, timeline, files, self.secrets, settings, self._warn)
        recorder = Recorder(state, store, files, settings)
        journal = Journal(state, store, timeline, recorder, views, self.ui, self.ui.pause)
        return History(state, files, store, timeline, journal, views)

    @property
    def timeline(self) -> "Timeline":
        return self.history.timeline

    @property
    def journal(self) -> "Journal":
        return self.history.journal

    @cached_property
    def setup(self) -> "Setup":
        from nova_core.history.setup import Setup

        return Setup(self.state, self.files, self.history.views, self.ui)

    def _take_up_settings(self, *, plugins_too: bool = True) -> None:
        self.files.exclude = self.settings.exclusions()
        self.files.encodings = self.settings.config.encodings
        self.files.refresh()
        if plugins_too:
            # A plugin that the team configures is part of its policy.
            disabled, kept = self.settings.config.plugins.disabled, self.settings.team("plugins")
            self.plugins.turn_off(disabled, but=kept)

    def _scanner(self) -> Scanner | None:
        name = self.settings.config.scanner
        scanner = self.plugins.scanners().get(name)
        if scanner is None and self.settings.origin(("scanner",)) != "default":
            raise NovaError(
                f"The scanner {name!r} is missing, off or broken."
                " Install it (see `nova plugins list`), or change the `scanner` setting."
            )
        return scanner

    def _warn(self, message: str) -> None:
        from nova_core.contracts.events import Trouble

        self.ui.report(Trouble(message))
