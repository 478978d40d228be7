"""The `Tools` that plugins are given. `contracts/serving.py` describes each method.

Each call is a short job that is never saved. Its result leaves through the same sender, gate and
ledger as a chat's message, to a provider that only hands the text back.
"""

import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial

from nova_core.agent.updates import Updates
from nova_core.app.serving.answers import Answers
from nova_core.app.switchboard import Switchboard
from nova_core.changes.known import Known
from nova_core.chat.items import Note
from nova_core.chat.packing import Framing
from nova_core.chat.sender import NewSender
from nova_core.chat.thread import Thread
from nova_core.config.approvals import Approvals
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.providers import Chat, ChatContext, Message, Provider, Reply
from nova_core.contracts.serving import ToolResult, Tools
from nova_core.errors import NovaError
from nova_core.history.journal import Journal
from nova_core.history.setup import Setup
from nova_core.outbound.gate import Cleared
from nova_core.outbound.providers import Providers
from nova_core.plugins import describe
from nova_core.project.files import ProjectFiles
from nova_core.protocol.replies import BadReply
from nova_core.system.records import new_id
from nova_core.tools.base import Job, Rules
from nova_core.tools.table import requests_from

STATES = ("NEED_FILES", "SEARCH", "PATCH_READY", "RUN_COMMAND")
_FOLLOWED_PATCHES = 50
_UNCHECKED = "Nova can send nothing now. Tell the user: `nova doctor` in the project says why."


@dataclass
class _Route(Provider, Chat):
    name: str

    def open(self, context: ChatContext) -> Chat:
        return self

    def send(self, message: Message) -> Reply:
        return Reply(message.text)


class _Forbidden(NovaError):
    """Its words hold nothing of the project, and nothing may be sent or recorded."""


@dataclass
class _Result:
    tools: "ServedTools"
    job: Job
    opening: list[Cleared] = field(default_factory=list)
    failed: bool = False
    has_more: bool = True

    def take(self, front_end: FrontEnd, more_follows: str) -> str:
        return self.tools.hand_over(self, front_end, more_follows)


def _refuse(error: BadReply, result: _Result) -> None:
    raise error


@dataclass
class ServedTools(Tools):
    name: str
    switchboard: Switchboard
    answers: Answers
    refresh: Callable[[], None]
    files: ProjectFiles
    setup: Setup
    journal: Journal
    updates: Updates
    providers: Providers
    approvals: Approvals
    new_sender: NewSender

    def __post_init__(self) -> None:
        self._route, self._id = _Route(self.name), f"{self.name}-{new_id()}"
        self._known: dict[str, Known] = {}
        """The version of each file that any chat was last given."""
        self._patches: dict[str, str] = {}
        """The status that the model last heard of, for each recent patch."""
        self._changing, self._closed = threading.Lock(), threading.Event()
        self._in_advance = self.approvals.standing()
        self._approved_at: FrontEnd | None = None

    def overview(self, task: str, front_end: FrontEnd) -> ToolResult:
        def work(result: _Result) -> None:
            result.opening = self.answers.overview(result.job, task)

        return self._serve(work, front_end)

    def call(self, request: Mapping[str, object], front_end: FrontEnd) -> ToolResult:
        try:
            if request.get("status") not in STATES:
                raise BadReply(f'"status" must be one of {", ".join(STATES)}')
            requests = requests_from(request)
        except BadReply as error:
            return self._serve(partial(_refuse, error), front_end)
        looks = not any(each.acts for each in requests)

        def work(result: _Result) -> None:
            chat = result.job.thread.chat
            if looks:  # this chat may have none of it, and a long result costs no message
                chat.known, chat.limit = {}, sys.maxsize
            result.failed = not self.answers.handle(result.job, requests)

        # A patch that landed while a command ran would be recorded as the command's work.
        with nullcontext() if looks else self._changing:
            return self._serve(work, front_end)

    def close(self) -> None:
        self._closed.set()

    def hand_over(self, result: _Result, front_end: FrontEnd, more_follows: str) -> str:
        with self.switchboard.serving(front_end, self._closed):
            try:
                self._check_policy()
                return self._send(result, Framing(more_follows, lambda _: result.opening))
            except (NovaError, OSError) as error:
                result.failed, result.has_more = True, False
                self.switchboard.report(events.Trouble(str(error), once=False))
                return str(error) if isinstance(error, _Forbidden) else _UNCHECKED

    def _serve(self, work: Callable[[_Result], None], front_end: FrontEnd) -> _Result:
        thread = Thread(title=f"A patch through {self.name}", provider=self.name)
        thread.chat.known = self._known
        sender = self.new_sender(thread, self._route, self._id, lambda: None)
        result = _Result(self, Job(sender=sender, rules=Rules(states=[*STATES]), served=True))
        with self.switchboard.serving(front_end, self._closed) as happened:
            told = []
            try:
                self._catch_up(result.job, front_end)
                work(result)
            except Exception as error:
                words = str(error) if isinstance(error, NovaError) else describe(error)
                told, result.failed = [words], True
                self.switchboard.report(events.Trouble(words, once=False))
            with suppress(NovaError, OSError):  # such a fault has stopped the work too
                told += self.answers.remarks(result.job, happened)
            self._remember(result, told, front_end)
        return result

    def _catch_up(self, job: Job, front_end: FrontEnd) -> None:
        """Take up all that the person, or another Nova, has done since the last call."""
        self._check_policy()
        self.setup.ensure()
        self.journal.recover()
        self.files.refresh_what_changed()
        if self._approved_at and not (self._approved_at == front_end and front_end.interactive):
            self.approvals.keep_only(self._in_advance)
            self._approved_at = None
        job.thread.operations = self._patches
        try:
            self.updates.tell_of_patches(job)
        finally:
            job.thread.operations = {}

    def _remember(self, result: _Result, told: list[str], front_end: FrontEnd) -> None:
        job, patches = result.job, self._patches | result.job.thread.operations
        self._patches = dict(list(patches.items())[-_FOLLOWED_PATCHES:])
        if not self._approved_at and set(self.approvals.standing()) - set(self._in_advance):
            self._approved_at = front_end
        if told:
            job.outbox.items.append(Note(text="\n".join(dict.fromkeys(told))))
        job.outbox.put_words_first()

    def _check_policy(self) -> None:
        self.refresh()
        if not self.providers.is_allowed(self._route):
            raise _Forbidden(
                f"policy.allowedProviders forbids {self.name} in this project, so Nova sends"
                " nothing. Tell the user: `nova status` in the project shows the policy."
            )

    def _send(self, result: _Result, framing: Framing) -> str:
        thread, sender = result.job.thread, result.job.sender
        thread.chat.known = before = dict(self._known)
        try:
            sender.pack(framing)
            received = sender.receive(lambda text, message_id: True)
        finally:
            sender.close()
        known = thread.chat.known.items()
        self._known.update({path: new for path, new in known if new is not before.get(path)})
        result.has_more = bool(thread.chat.outbox)
        return received.reply.text if received else ""
