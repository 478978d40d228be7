"""Building the parts that change a project or talk to a model. Each gets only those it uses."""

import threading
from functools import partial
from pathlib import Path
from typing import Any

from nova_core.agent.first_message import FirstMessage
from nova_core.agent.likely_code import LikelyCode
from nova_core.agent.lookups import Lookups
from nova_core.agent.loop import Loop
from nova_core.agent.notes import Notes
from nova_core.agent.own_commands import OwnCommands
from nova_core.agent.sessions import Sessions
from nova_core.agent.steps.after_patch import AfterPatch
from nova_core.agent.steps.patch import PatchStep
from nova_core.agent.steps.reply import ReplyStep
from nova_core.agent.steps.send import SendStep
from nova_core.agent.tasks import Tasks
from nova_core.agent.updates import Updates
from nova_core.app.desk import Desk
from nova_core.app.project import Project
from nova_core.app.trusting import Trusting
from nova_core.app.unfinished import Unfinished
from nova_core.app.workspace import ProjectWorkspace
from nova_core.changes.applying import Applier
from nova_core.changes.background import Background
from nova_core.changes.choosing import Chooser
from nova_core.changes.commands import Commands
from nova_core.changes.commit_draft import CommitDrafter
from nova_core.changes.confinement import Confinement
from nova_core.changes.faults import Faults
from nova_core.changes.formatting import Formatter
from nova_core.changes.known import Versions
from nova_core.changes.net_change import NetChange
from nova_core.changes.objections import Objections
from nova_core.changes.patch_tests import PatchTests
from nova_core.changes.planning import Planner
from nova_core.changes.preparing import Preparer
from nova_core.changes.rewinding import Rewinder
from nova_core.changes.sandbox_limits import ProjectLimits
from nova_core.changes.steps import Steps
from nova_core.changes.suite import Suite
from nova_core.changes.undoing import Undoer
from nova_core.chat.asking import Asking
from nova_core.chat.attachments import Attachments
from nova_core.chat.diffs import WideDiff
from nova_core.chat.finders import Finders
from nova_core.chat.items import Storage
from nova_core.chat.lending import Lending
from nova_core.chat.mentions import Mentions
from nova_core.chat.own_diff import OwnDiff
from nova_core.chat.pictures import Pictures
from nova_core.chat.sender import Sender
from nova_core.config.approvals import Approvals
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.host import Person
from nova_core.contracts.serving import Tools
from nova_core.masking.output_check import OutputCheck
from nova_core.outbound.door import Outbound
from nova_core.outbound.ledger import Ledger
from nova_core.outbound.providers import Providers
from nova_core.tools.ask import Ask
from nova_core.tools.base import Tool
from nova_core.tools.dispatch import Dispatcher
from nova_core.tools.done import Finish
from nova_core.tools.kept_files import KeptFiles
from nova_core.tools.patch import Patch
from nova_core.tools.read import Read
from nova_core.tools.receipt import Acknowledge
from nova_core.tools.run import Run
from nova_core.tools.search import Search


class App(Project):
    """For front ends only: no part is given this object."""

    def __init__(
        self,
        folder: Path,
        front_end: FrontEnd,
        person: Person,
        cancel: threading.Event | None = None,
    ) -> None:
        super().__init__(folder, front_end, person, cancel)
        self.approvals, self.versions = Approvals(self.settings, self.ui), Versions()
        self._build_changes()
        self._build_chat(cancel)
        self._build_tools()
        self._build_agent()
        self._build_workspace(front_end)

    def refresh(self) -> None:
        """Take up changes to the settings and the files, so that a new policy binds at once."""
        self.settings.reload()
        self._rebind()
        self.outbound.forget_refusals()

    def open_desk(self) -> Desk:
        """One for each conversation that a front end holds with the person."""
        return Desk(
            self.tasks,
            self.own_commands,
            self.notes,
            self.planner,
            self.applier,
            NetChange(self.history, self.files),
            CommitDrafter(self.timeline, self.files, self.state, self.settings),
            self.timeline,
            Ledger(self.state),
            self.providers,
            self.setup,
            self.settings,
            self.ui,
            self.person,
        )

    def _build_changes(self) -> None:
        files, secrets, settings, ui = self.files, self.secrets, self.settings, self.ui
        log = self.log
        state, history, plugins, approvals = self.state, self.history, self.plugins, self.approvals
        check = OutputCheck(files, secrets, ui)
        self.faults = faults = Faults(files, plugins, ui)
        self.steps = steps = Steps(history, files, secrets, check, self.setup, settings, ui)
        confinement = Confinement(plugins.sandbox, ProjectLimits(files), settings, ui)
        self.commands = commands = Commands(
            steps, files, secrets, check, confinement, settings, ui, log, ui.waiting_for_program
        )
        self.background = Background(commands, ui)
        self.rewinder = rewinder = Rewinder(history, files, ui, log)
        formatter = Formatter(self.journal, steps, rewinder, commands, files, settings, ui)
        self.suite = suite = Suite(commands, files, secrets, plugins, settings, approvals, ui, log)
        self.planner = planner = Planner(
            files, secrets, self.versions, settings, Chooser(files, ui)
        )
        self.preparer = preparer = Preparer(
            files, secrets, planner, history, self.setup, faults, self.versions, log
        )
        self.objections = objections = Objections(
            self.timeline, plugins, settings, lambda: self.workspace
        )
        self.applier = Applier(
            history,
            files,
            state,
            preparer,
            objections,
            faults,
            formatter,
            PatchTests(suite, history, files, ui),
            approvals,
            ui,
            log,
        )
        self.undoer = Undoer(history, rewinder, preparer, self.applier, ui)

    def _build_chat(self, cancel: threading.Event | None) -> None:
        files, secrets, settings, ui = self.files, self.secrets, self.settings, self.ui
        state, approvals = self.state, self.approvals
        self.providers = Providers(self.plugins, settings, self.setup, ui)
        self.outbound = outbound = Outbound(
            files, secrets, state, settings, approvals, ui, self.person, cancel
        )
        self.storage = Storage(files, self.timeline, state, secrets, settings, self.versions)
        self.new_sender = partial(Sender, self.storage, outbound, ui, self.log)
        self.attachments = Attachments(files, Lending(files, ui), outbound, settings, approvals, ui)
        pictures = Pictures(files, self.providers, outbound, ui)
        self.mentions = Mentions(
            self.attachments, OwnDiff(files, outbound, ui), pictures, files, ui
        )
        self.finders = Finders(self.plugins, ui, lambda: self.workspace)
        self.asking = Asking(self.storage, self.history, WideDiff(files, self.finders))

    def _build_tools(self) -> None:
        files, secrets, settings, ui = self.files, self.secrets, self.settings, self.ui
        log = self.log
        attachments, planner, preparer = self.attachments, self.planner, self.preparer
        self.kept_files = kept = KeptFiles(self.state, files)
        tools: list[Tool[Any]] = [
            Read(attachments, self.finders, self.storage, settings),
            Search(files, attachments, settings, ui),
            Run(self.root, self.commands, self.background, settings, self.approvals, ui),
            Ask(self.mentions, ui),
            Patch(planner, preparer, kept, attachments, files, secrets, settings, ui, log),
            Finish(),
            Acknowledge(),
        ]
        self.dispatcher = Dispatcher(tools, ui.stop_if_cancelled)

    def _build_agent(self) -> None:
        files, secrets, settings, ui = self.files, self.secrets, self.settings, self.ui
        history, applier, suite = self.history, self.applier, self.suite
        attachments, mentions, approvals = self.attachments, self.mentions, self.approvals
        dispatcher, kept, providers = self.dispatcher, self.kept_files, self.providers
        self.sessions = sessions = Sessions(self.state, secrets, files)
        self.notes = Notes(self.state, self.setup)
        self.updates = updates = Updates(self.timeline, files, self.versions, self.notes)
        self.first_message = first = FirstMessage(dispatcher, kept, files, self.notes, settings, ui)
        self.lookups = Lookups(dispatcher, first, attachments)
        self.likely_code = likely = LikelyCode(self.finders, first, self.storage, settings, ui)
        self.own_commands = OwnCommands(
            self.commands, self.background, suite, approvals, settings, ui
        )
        after = AfterPatch(
            self.timeline,
            applier,
            suite,
            self.undoer,
            dispatcher,
            attachments,
            approvals,
            settings,
            ui,
        )
        self.patch_step = patch = PatchStep(
            history, applier, after, kept, attachments, mentions, updates, ui
        )
        send = SendStep(sessions, first, likely, mentions, updates, providers, ui)
        reply = ReplyStep(
            dispatcher, sessions, self.timeline, kept, secrets, settings, ui, self.log
        )
        self.loop = Loop(
            sessions,
            {
                "send": send.pack,
                "wait": send.wait,
                "reply": reply.act,
                "patch": lambda task: patch.decide(task, reply.kept_requests(task)),
            },
            ui.stop_if_cancelled,
        )
        self.tasks = Tasks(
            self.loop,
            sessions,
            self.new_sender,
            first,
            likely,
            mentions,
            attachments,
            files,
            updates,
            providers,
            secrets,
            settings,
            self.setup,
            ui,
        )

    def _build_workspace(self, front_end: FrontEnd) -> None:
        settings, state, history, ui = self.settings, self.state, self.history, self.ui
        self.trusting = Trusting(settings, state, history, self.providers, ui, self._rebind)
        self.workspace: ProjectWorkspace = ProjectWorkspace(
            self.root,
            self.person,
            settings,
            front_end,
            self.files,
            self.secrets,
            state,
            self.setup,
            history,
            self.planner,
            self.preparer,
            self.applier,
            self.suite,
            self.trusting,
            self.providers,
            self.new_sender,
            self.asking,
            self.lookups,
            self.tasks,
            self.finders,
            self._open_tools,
            self.refresh,
        )
        self.unfinished = Unfinished(self.sessions, self.plugins, self.workspace, self.person)

    def _open_tools(self, route: str, to_attend: str) -> Tools:
        from nova_core.app.serving.answers import Answers
        from nova_core.app.serving.tools import ServedTools

        self.secrets.remember_findings()
        answers = Answers(
            to_attend,
            self.dispatcher,
            self.patch_step,
            self.first_message,
            self.likely_code,
            self.timeline,
            self.commands,
            self.trusting,
            self.approvals,
            self.settings,
            self.ui,
        )
        return ServedTools(
            route,
            self.ui,
            answers,
            self.refresh,
            self.files,
            self.setup,
            self.journal,
            self.updates,
            self.providers,
            self.approvals,
            self.new_sender,
        )

    def _rebind(self) -> None:
        self._take_up_settings(plugins_too=not self.outbound.channels)  # a chat keeps its provider
