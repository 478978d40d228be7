"""One project's parts, each made when it is first needed."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from nova_core.agent.approvals import Approvals
from nova_core.agent.interface import Interface
from nova_core.config.settings import LayeredSettings
from nova_core.errors import NovaError
from nova_core.plugins import Plugins, disabled_by_environment
from nova_core.project.files import ProjectFiles
from nova_core.project.tree import render_tree
from nova_core.state.folder import NAME, StateFolder
from nova_core.state.log import RunLog
from nova_core.system.files import write_atomic
from nova_core.system.text import decode_text

if TYPE_CHECKING:
    from nova_core.agent.sessions import Sessions
    from nova_core.agent.task import Task
    from nova_core.api import Workspace
    from nova_core.config.schema import Config
    from nova_core.contracts.providers import Provider
    from nova_core.history.history import History
    from nova_core.outbound.channel import Budget, Channel
    from nova_core.outbound.gate import Gate
    from nova_core.outbound.secrets import Secrets
    from nova_core.system.shell import Shell

MAX_PATCHED_FILE_BYTES = 32 * 1024 * 1024


def project_root(folder: Path) -> Path:
    root = folder.expanduser().resolve()
    if not root.is_dir():
        problem = "is not a folder" if root.exists() else "does not exist"
        raise NovaError(f"The project {folder} {problem}. Name an existing folder.")
    if NAME in root.parts:
        raise NovaError(f"{root} is inside Nova's own {NAME}. Run Nova from the project's folder.")
    return root


class Runtime:
    """Making one creates nothing in the project. `open` does."""

    def __init__(
        self, folder: Path, ui: Interface, workspace: Callable[["Runtime"], "Workspace"]
    ) -> None:
        self.root = project_root(folder)
        self.ui = ui
        self.state = StateFolder(self.root)
        self.settings = LayeredSettings(self.root)
        self.approvals = Approvals(self.settings, ui)
        self.log = RunLog(self.state)
        self.provider_name: str | None = None
        """The provider chosen for this run, in place of the project's."""
        self.tasks: dict[str, Task] = {}
        """Plugins' named tasks, whose chats stay open for follow-ups."""
        self._make_workspace = workspace
        self.trust_offered = False
        self._gates: dict[str, Gate] = {}
        self._channels: list[Channel] = []
        self._opened = False
        if any(self.state.path().glob("journal-*.json")):
            self.history.recover()

    @property
    def config(self) -> "Config":
        return self.settings.config

    @cached_property
    def workspace(self) -> "Workspace":
        """What plugins are given in place of this object."""
        return self._make_workspace(self)

    @cached_property
    def plugins(self) -> Plugins:
        off = {*self.config.plugins.disabled, *disabled_by_environment()}
        # A plugin that the team configures is part of its policy.
        kept = self.settings.team("plugins").keys()
        return Plugins(off, self.ui.notice, kept=kept)

    @cached_property
    def files(self) -> ProjectFiles:
        scanner = None
        if self.settings.origin(("scanner",)) != "default":
            scanner = self.plugins.scanners().get(self.config.scanner)
            if scanner is None:
                raise NovaError(
                    f"The scanner {self.config.scanner!r} is missing, off or broken."
                    " Install it (see `nova plugins list`), or change the `scanner` setting."
                )
        exclude = self.config.exclude
        return ProjectFiles(self.root, exclude=exclude, scanner=scanner, warn=self.ui.notice)

    @cached_property
    def secrets(self) -> "Secrets":
        from nova_core.outbound.secrets import Secrets

        return Secrets(self.root, self.config.secrets, self.plugins.detectors, self.state.signer)

    @cached_property
    def history(self) -> "History":
        from nova_core.history.history import History

        return History(self.state, self.files, self.config.history, self.ui.notice, self.redact)

    @cached_property
    def sessions(self) -> "Sessions":
        from nova_core.agent.sessions import Sessions

        return Sessions(self.state)

    @cached_property
    def budget(self) -> "Budget":
        from nova_core.outbound.channel import Budget

        return Budget()

    @property
    def shell(self) -> "Shell":
        from nova_core.system.shell import Shell

        return Shell(self.config.commands.shell)

    def open(self, leave_alone: Collection[str] = ()) -> None:
        """Make Nova's files in the project, but for those that a patch is about to write."""
        if self._opened:
            return
        self.state.create(leave_alone)
        self.files.refresh()
        with self.state.lock():
            if self.history.git:
                self.history.git.create()
        if not self.state.path("project-tree.txt").exists():
            self.write_tree()
        self._opened = True

    def write_tree(self) -> str:
        tree = render_tree(self.files.paths())
        write_atomic(self.state.path("project-tree.txt"), tree.removesuffix("\n") + "\n")
        return tree

    def refresh(self) -> None:
        """Take up changes to the settings and the files, so that a new policy binds at once."""
        before = self.config
        self.settings.reload()
        if self.config != before:
            self.rebuild()
        self.files.refresh()
        for gate in self._gates.values():
            gate.forget_refusals()

    def rebuild(self) -> None:
        """Drop the parts that were made from earlier settings."""
        for name in ("files", "history"):
            self.__dict__.pop(name, None)
        if "secrets" in self.__dict__:
            self.secrets.configure(self.config.secrets)
        elif not self._channels:
            self.__dict__.pop("plugins", None)

    def texts(
        self, paths: Sequence[str], limit: int = MAX_PATCHED_FILE_BYTES
    ) -> Iterator[tuple[str, str]]:
        """Each of these files that can be read as text, with its content."""
        for path in paths:
            with suppress(NovaError):
                if (data := self.files.read(path, limit)) is not None:
                    yield path, decode_text(data)

    def redact(self, text: str, quoted_paths: Sequence[str] = ()) -> str:
        return self.secrets.redact(text, self.texts(quoted_paths))

    def gate(self, provider: str) -> "Gate":
        from nova_core.outbound.gate import Gate

        if provider not in self._gates:
            standing = partial(self.approvals.has, "read")
            self._gates[provider] = Gate(self.secrets, self.state, self.ui, provider, standing)
        return self._gates[provider]

    def channel(
        self,
        provider: "Provider",
        task: str,
        saved: Mapping[str, str],
        save: Callable[[Mapping[str, str]], None],
        model: str | None,
    ) -> "Channel":
        from nova_core.contracts.providers import ChatContext
        from nova_core.outbound.channel import Channel
        from nova_core.outbound.ledger import Ledger

        context = ChatContext(self.ui, self.settings, self.state.path("output"), saved, save, model)
        self._channels.append(Channel(provider, context, Ledger(self.state), self.budget, task))
        return self._channels[-1]

    def close(self) -> None:
        for channel in self._channels:
            channel.close()
        for provider in {each.provider.name: each.provider for each in self._channels}.values():
            with suppress(Exception):  # nothing is left to save, and the others must close too
                provider.close()
