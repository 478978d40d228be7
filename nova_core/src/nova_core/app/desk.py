"""One person's running conversation: what typed words and the shell's commands do.

It prints nothing, so any front end can offer these commands.
"""

import re
from dataclasses import dataclass, field
from typing import Literal

from nova_core.agent.notes import Notes
from nova_core.agent.own_commands import OwnCommands
from nova_core.agent.task import Task
from nova_core.agent.tasks import Tasks
from nova_core.changes.applying import Applier
from nova_core.changes.commit_draft import CommitDrafter
from nova_core.changes.net_change import NetChange
from nova_core.changes.planning import PatchTarget, Planner
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.host import Person
from nova_core.contracts.questions import IsReply
from nova_core.errors import NovaError, UsageError
from nova_core.history.setup import Setup
from nova_core.history.timeline import Timeline
from nova_core.outbound.ledger import Ledger
from nova_core.outbound.providers import Providers
from nova_core.system.records import sha256
from nova_core.tools import pasted
from nova_core.tools.base import Rules
from nova_core.tools.table import patch_in_reply

_GO = re.compile(r"(?i)(?:(?:ok|okay|yes)\W+)?go(?: ahead| on)?[.!]*")
_PASTE_HERE = "Paste the chat's reply here, then /end on a line of its own. Enter alone goes back."


@dataclass
class Desk:
    tasks: Tasks
    own_commands: OwnCommands
    notes: Notes
    planner: Planner
    applier: Applier
    net_change: NetChange
    commit_drafter: CommitDrafter
    timeline: Timeline
    ledger: Ledger
    providers: Providers
    setup: Setup
    settings: LayeredSettings
    ui: FrontEnd
    person: Person
    task: Task | None = field(default=None, init=False)
    added: list[str] = field(default_factory=list, init=False)
    """The files that go with the next message."""
    _next_rules: Rules = field(default_factory=Rules, init=False)

    @property
    def unfinished(self) -> bool:
        return self.task is not None and self.task.session.phase != "done"

    @property
    def planning(self) -> bool:
        return self._rules.planning

    def enter(self, text: str) -> None:
        """Whatever is no command: a task, a follow-up, a chat's reply, or the word go."""
        likeness = pasted.likeness(text)
        if likeness == "reply" or (likeness == "perhaps" and self.ui.ask(IsReply())):
            self.paste(text)
        elif self.planning and _GO.fullmatch(text.strip()):
            self.go()
        else:
            self.say(text)

    def say(self, text: str) -> None:
        added, self.added = self.added, []
        if self.task is None:
            provider = self.providers.choose()
            self.setup.ensure()
            self.task = self.tasks.start(provider, text, added, rules=self._next_rules)
            self._next_rules = Rules()
        else:
            self.providers.named(self.task.session.provider)
            self.tasks.follow_up(self.task, text, added)
        self._run(self.task)

    def new(self) -> None:
        if self.task:
            self.task.sender.close()
        self.task, self._next_rules = None, Rules()

    def plan(self, text: str = "") -> None:
        self._rules.planning = True
        self._note("planning")
        if text:
            self.say(text)

    def go(self, text: str = "") -> None:
        if not self.planning:
            raise UsageError("There is no plan to go ahead with. /plan TASK discusses one.")
        if self.task:
            self.providers.named(self.task.session.provider)
            added, self.added = self.added, []
            self.tasks.end_planning(self.task, text, added)
            self._run(self.task)
            return
        self._rules.planning = False
        self._note("plan ended")
        if text:
            self.say(text)

    def remember(self, note: str) -> None:
        self.notes.add(note)
        self.ui.report(events.Noted("remembered"))

    def compact(self) -> None:
        if not (self.task and self.task.session.messages):
            raise UsageError("No chat has begun, so the next task starts a fresh one anyway.")
        self.tasks.move(self.task, self.task.sender.provider)
        self._note("compacted")

    def paste(self, text: str = "") -> None:
        """Act on a reply that the person got in the chat. Without `text`, on what they copied."""
        if not (text := text.strip() or self._fetched()):
            self.ui.report(events.Noted("no reply"))
            return
        is_prose = pasted.is_prose(text)
        if not is_prose and (problem := pasted.problem_with(text)):
            raise NovaError(f"That reply can't be used, and nothing was sent: {problem}.")
        if (task := self.task or self._task_answered_by(text)) is None:
            self._offer_patch_in(text)
            return
        self.task = task
        if _has_had(task, text):
            raise NovaError("Nova has already acted on that reply. /apply offers its patch again.")
        if is_prose and task.session.phase != "wait":
            task.outbox.remember_answer(text)
            self._note("prose kept")
            return
        self.providers.named(task.session.provider)
        self.tasks.take_reply(task, text)
        self.tasks.run(task)

    def apply(self, wanted: str = "") -> None:
        """By default the latest patch that waits, or one that has been rejected since."""
        patches = self.timeline.all("patch")
        open_ = [each for each in patches if each.pending]
        if patches and patches[-1].status == "REJECTED":
            open_.append(patches[-1])
        if not (wanted or open_):
            raise NovaError("No patch is prepared. /history lists the others, for /apply ID.")
        patch = self.timeline.patch(wanted or open_[-1].id)
        if patch.status == "REJECTED":
            self.applier.offer_after_all(patch)
        else:
            self.applier.offer_as_it_fits(patch)

    def summed(self, span: Literal["task", "today"]) -> events.ChangesSummed:
        """With no task in hand, `task` means the latest."""
        if span == "today":
            return self.net_change.of_today()
        if self.task:
            return self.net_change.of_task(self.task.id, self.task.session.created_at)
        if current := self.tasks.sessions.current_id():
            return self.net_change.of_task(current, self.tasks.sessions.look_at(current).created_at)
        raise NovaError("There has been no task here yet.")

    def commit(self, subject: str = "") -> None:
        self.ui.report(self.commit_drafter.draft(subject))

    @property
    def _rules(self) -> Rules:
        return self.task.rules if self.task else self._next_rules

    def _run(self, task: Task) -> None:
        self.own_commands.offer_outputs(task)
        self.tasks.run(task)

    def _note(self, what: Literal["planning", "plan ended", "compacted", "prose kept"]) -> None:
        if self.task and self.task.session.messages:
            with self.tasks.sessions.holding(self.task.session):  # which saves it
                pass
        self.ui.report(events.Noted(what))

    def _fetched(self) -> str:
        """The clipboard may hold anything, so it is taken only if it is plainly a new reply."""
        providers = self.providers.installed().values() if self.ui.interactive else ()
        for text in (each.copied_text(self.settings) or "" for each in providers):
            is_reply = pasted.likeness(text) != "words" and not pasted.problem_with(text)
            if is_reply and not (self.task and _has_had(self.task, text)):
                return text.strip()
        return (self.person.read_text(_PASTE_HERE) or "").strip()

    def _task_answered_by(self, text: str) -> Task | None:
        sessions = self.tasks.sessions
        for entry in reversed(self.ledger.entries()):
            if entry.delivered and entry.message_id in text and entry.task in sessions.ids():
                session = sessions.load(entry.task)
                return self.tasks.resume(session) if session.rules.standalone else None
        return None

    def _offer_patch_in(self, text: str) -> None:
        if not pasted.has_patch(text):
            raise NovaError("That reply holds no patch, and belongs to no task here. Try /resume.")
        patch, summary, replacements = patch_in_reply(text)
        plan = self.planner.plan(patch, target := PatchTarget(self.tasks.files), replacements)
        stored = self.applier.preparer.store_plan(plan, summary or "A pasted patch", target)
        self.applier.offer_as_it_fits(stored, must_ask=self.planning)


def _has_had(task: Task, text: str) -> bool:
    stored = task.session.reply
    endings = ("", "\n")  # a chat's Copy button may add one
    return bool(
        stored and any(sha256((text.strip() + x).encode()) == stored.sha256 for x in endings)
    )
