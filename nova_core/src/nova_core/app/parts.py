"""The one place where a project's parts are built. Each receives only those that it uses."""

from dataclasses import MISSING, fields
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from nova_core.agent.first_message import FirstMessage
from nova_core.agent.likely_code import LikelyCode
from nova_core.agent.lookups import Lookups
from nova_core.agent.loop import Loop
from nova_core.agent.own_commands import OwnCommands
from nova_core.agent.sessions import Sessions
from nova_core.agent.steps.after_patch import AfterPatch
from nova_core.agent.steps.patch import PatchStep
from nova_core.agent.steps.reply import ReplyStep
from nova_core.agent.steps.send import SendStep
from nova_core.agent.tasks import Tasks
from nova_core.agent.updates import Updates
from nova_core.app.trusting import Trusting
from nova_core.app.unfinished import Unfinished
from nova_core.app.workspace import ProjectWorkspace
from nova_core.changes.applying import Applier
from nova_core.changes.commands import Commands
from nova_core.changes.faults import Faults
from nova_core.changes.formatting import Formatter
from nova_core.changes.known import Versions
from nova_core.changes.objections import Objections
from nova_core.changes.planning import Planner
from nova_core.changes.preparing import Preparer
from nova_core.changes.rewinding import Rewinder
from nova_core.changes.steps import Steps
from nova_core.changes.suite import Suite
from nova_core.changes.undoing import Undoer
from nova_core.chat.asking import Asking
from nova_core.chat.attachments import Attachments
from nova_core.chat.diffs import WideDiff
from nova_core.chat.finders import Finders
from nova_core.chat.items import Storage
from nova_core.chat.mentions import Mentions
from nova_core.chat.own_diff import OwnDiff
from nova_core.chat.pictures import Pictures
from nova_core.chat.sender import Sender
from nova_core.config.approvals import Approvals
from nova_core.config.settings import LayeredSettings
from nova_core.contracts.events import Trouble
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.host import Person
from nova_core.contracts.inspection import Scanner
from nova_core.contracts.serving import Tools
from nova_core.errors import NovaError
from nova_core.history.history import History
from nova_core.history.setup import Setup
from nova_core.masking.printable_secrets import PrintableSecrets
from nova_core.masking.secrets import Secrets
from nova_core.outbound.door import Outbound
from nova_core.outbound.providers import Providers
from nova_core.plugins import Plugins
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import NAME, StateFolder
from nova_core.state.log import RunLog
from nova_core.system.files import make_private
from nova_core.tools.kept_files import KeptFiles
from nova_core.tools.table import Toolbox

Part = TypeVar("Part")


def project_root(folder: Path) -> Path:
    root = folder.expanduser().resolve()
    if not root.is_dir():
        problem = "is not a folder" if root.exists() else "does not exist"
        raise NovaError(f"The project {folder} {problem}. Name an existing folder.")
    if NAME in root.parts:
        raise NovaError(f"{root} is inside Nova's own {NAME}. Run Nova from the project's folder.")
    return root


class App:
    """For front ends only: no part is given this object. Building it creates no file.

    `ui` takes the core's typed events and questions. `person` is lent to plugins, which speak
    in their own words.
    """

    def __init__(self, folder: Path, ui: FrontEnd, person: Person) -> None:
        self.root, self.ui, self.person = project_root(folder), ui, person
        self._build_project()
        self._build_changes()
        self._build_agent()
        self.trusting = self._part(Trusting, on_granted=self._take_up_settings)
        self.workspace: ProjectWorkspace = self._part(
            ProjectWorkspace, front_end=ui, _open_tools=self._open_tools
        )
        self.unfinished = self._part(Unfinished)
        self._take_up_settings()
        make_private(self.state.path())
        self.steps.recover()

    def refresh(self) -> None:
        """Take up changes to the settings and the files, so that a new policy binds at once."""
        self.settings.reload()
        self._take_up_settings()
        self.outbound.forget_refusals()

    def _build_project(self) -> None:
        root = self.root
        self.state, self.settings = StateFolder(root), LayeredSettings(root)
        self.log, self.plugins = RunLog(self.state), Plugins(self._warn)
        self.approvals = Approvals(self.settings, self.ui)
        self.files = ProjectFiles(root, scanner=self._scanner, warn=self._warn)
        self.secrets = Secrets(root, self.settings, self.plugins, self.state.signer)
        self.history = History(self.state, self.files, self.secrets, self.settings, self._warn)
        self.operations = self.history.operations
        self.versions = Versions()
        self.setup = self._part(Setup)

    def _build_changes(self) -> None:
        self.printable_secrets = self._part(PrintableSecrets, warn=self._warn)
        self.faults = self._part(Faults)
        self.commands = self._part(Commands)
        self.steps = self._part(Steps)
        self.rewinder = self._part(Rewinder)
        self.formatter = self._part(Formatter)
        self.suite = self._part(Suite)
        self.planner = self._part(Planner)
        self.preparer = self._part(Preparer)
        self.objections = self._part(Objections, workspace=lambda: self.workspace)
        self.applier = self._part(Applier)
        self.undoer = self._part(Undoer)

    def _build_agent(self) -> None:
        self.providers = self._part(Providers)
        self.outbound = self._part(Outbound)
        self.storage = self._part(Storage)
        self.new_sender = partial(Sender, self.storage, self.outbound, self.ui, self.log)
        self.attachments = self._part(Attachments)
        self.mentions = self._part(
            Mentions, own_diff=self._part(OwnDiff), pictures=self._part(Pictures)
        )
        self.finders = self._part(Finders, workspace=lambda: self.workspace)
        self.kept_files = self._part(KeptFiles)
        self.toolbox = Toolbox(self._part)
        self.sessions = self._part(Sessions)
        self.updates = self._part(Updates)
        self.first_message = self._part(FirstMessage)
        self.lookups = self._part(Lookups)
        self.asking = self._part(Asking, wide_diff=self._part(WideDiff))
        self.likely_code = self._part(LikelyCode)
        self.after_patch = self._part(AfterPatch)
        self.own_commands = self._part(OwnCommands)
        self.patch_step = patch = self._part(PatchStep)
        send, reply = self._part(SendStep), self._part(ReplyStep)
        self.loop = Loop(
            self.sessions,
            {"send": send.pack, "wait": send.wait, "reply": reply.act, "patch": patch.decide},
        )
        self.tasks = self._part(Tasks)

    def _open_tools(self, route: str, to_attend: str) -> Tools:
        """With parts of their own, since each call brings its own front end."""
        from nova_core.app.serving.answers import Answers
        from nova_core.app.serving.tools import ServedTools
        from nova_core.app.serving.turns import Turns

        app = App(self.root, turns := Turns(), self.person)
        app.commands.waiting = turns.waiting_for_program
        app.secrets.remember_findings()
        app.approvals.grant(self.approvals.standing())
        answers = app._part(Answers, to_attend=to_attend)
        return app._part(ServedTools, name=route, turns=turns, answers=answers, refresh=app.refresh)

    def _part(self, dataclass: type[Part], **given: Any) -> Part:
        """Build a dataclass. Each field without a default gets the part of the same name."""
        for each in fields(dataclass):  # type: ignore[arg-type]
            if each.name not in given and each.default is each.default_factory is MISSING:
                given[each.name] = getattr(self, each.name.lstrip("_"))
        return dataclass(**given)

    def _take_up_settings(self) -> None:
        self.files.exclude = self.settings.exclusions()
        self.files.encodings = self.settings.config.encodings
        self.files.refresh()
        if not self.outbound.channels:  # an open chat keeps its provider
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
        self.ui.report(Trouble(message))
