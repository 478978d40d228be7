"""Starting a task, resuming it, following it up and running it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from nova_core.agent.first_message import FirstMessage
from nova_core.agent.likely_code import LikelyCode
from nova_core.agent.loop import Loop, advance, stop_waiting_in_vain
from nova_core.agent.sessions import Outcome, Session, Sessions
from nova_core.agent.task import Task
from nova_core.agent.updates import Updates
from nova_core.chat.attachments import Attachments
from nova_core.chat.items import Context, Note, Said
from nova_core.chat.mentions import Mentions
from nova_core.chat.progress import Progress
from nova_core.chat.sender import NewSender, Received
from nova_core.chat.thread import Cursor
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.providers import Provider, Reply
from nova_core.errors import NovaError, UsageError
from nova_core.history.setup import Setup
from nova_core.masking.secrets import Secrets
from nova_core.outbound.providers import Providers
from nova_core.project.files import ProjectFiles
from nova_core.protocol import prompts
from nova_core.system.display import one_line
from nova_core.system.records import fingerprint, new_id
from nova_core.tools.base import Rules


def named_session(key: str) -> str:
    return f"task-{fingerprint(key)[:12]}"


def require_words(task: str) -> None:
    if not task.strip():
        raise UsageError("The task is empty. Describe what you want done.")


@dataclass
class Tasks:
    loop: Loop
    sessions: Sessions
    new_sender: NewSender
    first_message: FirstMessage
    likely_code: LikelyCode
    mentions: Mentions
    attachments: Attachments
    files: ProjectFiles
    updates: Updates
    providers: Providers
    secrets: Secrets
    settings: LayeredSettings
    setup: Setup
    ui: FrontEnd
    _named: dict[str, Task] = field(default_factory=dict)
    """Plugins' tasks by key, whose chats stay open for follow-ups."""

    def start(
        self,
        provider: Provider,
        text: str,
        files: Sequence[str] = (),
        *,
        rules: Rules | None = None,
        context: str = "",
        model: str | None = None,
        key: str | None = None,
    ) -> Task:
        """The session is not saved, and nothing is sent, until `run`."""
        if rules is None or rules.standalone:
            self.files.begin_task()
        session = Session(
            id=named_session(key) if key else new_id(),
            title=one_line(self.secrets.redact(text), 200),
            provider=provider.name,
            rules=rules or Rules(),
            model=model,
        )
        session.chat.limit = provider.expected_limit(self.settings)
        task = self._task(session, provider)
        if session.rules.commands and session.rules.offers("RUN_COMMAND"):
            task.outbox.add(Note(text=prompts.only_commands(session.rules.commands), lasting=True))
        if context:
            gate = task.gate
            if (cleared := gate.writing("context", context)) is None:
                raise NovaError("Nothing was sent, since the task's context is withheld.")
            task.outbox.add(
                Context.of("Context for the task", gate.output("context", cleared.text))
            )
        own = session.rules.resources_in(self.files)
        introduction, files = self.attachments.introducing(session, own, files)
        task.outbox.add(*introduction)
        self._instruct(task, "TASK", text, files)
        return task

    def resume(self, session: Session, other: Provider | None = None) -> Task:
        provider = other or self.providers.named(session.provider)
        task = self._task(session, provider)
        cannot_return = not session.saved and (session.chat.started or session.phase == "wait")
        if provider.name != session.provider or cannot_return:
            self.move(task, provider)
        return task

    def named(
        self,
        key: str,
        text: str,
        files: Sequence[str],
        start: Callable[[], Task],
        other: Provider | None,
    ) -> Task:
        """The task that a plugin knows by `key`: started, resumed, or followed up with `text`."""
        instruction, task = self.setup.state.signer.digest(text), self._named.get(key)
        if named_session(key) not in self.sessions.ids():
            require_words(text)
            task = start()
        else:
            stored = self.sessions.load(named_session(key))
            if task is None or task.session.updated_at != stored.updated_at:
                task = self.resume(stored, other)
            if not text:
                instruction = task.session.instruction
            elif task.session.instruction != instruction:
                self.follow_up(task, text, files)
        task.session.instruction, self._named[key] = instruction, task
        return task

    def move(self, task: Task, provider: Provider) -> None:
        """Go on in a new chat. A reply that has arrived is still acted on first."""
        task.sender.move_to(provider)
        stop_waiting_in_vain(task.session)

    def follow_up(self, task: Task, text: str, files: Sequence[str] = ()) -> None:
        """A further instruction, in the same chat."""
        session = task.session
        if task.sender.was_sent is None:
            task.sender.ask_if_sent()
        stop_waiting_in_vain(session)
        if session.phase in ("wait", "reply"):
            self.sessions.steer(session.id, text)
            return
        task.drop_waiting_requests()
        self.updates.tell_of_rewinds(task)
        self.updates.tell_of_patches(task)
        title = "The user now says"
        if task.sender.was_sent is False and task.unheard:
            self._replace_withdrawn(task, text)
            title = title if session.messages else "TASK"
        self._instruct(task, title, text, files)
        self._go_on(task, "more to say")

    def take_reply(self, task: Task, text: str) -> None:
        """Act on a reply that the person got by talking in the chat."""
        session = task.session
        task.drop_waiting_requests()
        self.updates.tell_of_patches(task)
        if pending := self._pending_patch(session):
            session.discussed = pending
        task.sender.take_reply(text)
        task.unheard = []
        self.sessions.keep_reply(session, Received(Reply(text), message_id=""))
        self._go_on(task, "pasted")

    def end_planning(self, task: Task, text: str, files: Sequence[str]) -> None:
        """A patch that came instead of a plan is offered now, which saves asking for it again."""
        session = task.session
        session.rules.planning = False
        is_latest = session.phase == "done" and not self.answer(task)
        if is_latest and not (text or files) and session.discussed and self._pending_patch(session):
            session.cursor, task.shown = Cursor(latest="prepared"), ""
            advance(session, "prepared")
        else:
            self.follow_up(task, text or prompts.GO, files)

    def preview(self, task: Task) -> str:
        """The first message, as it would be sent."""
        limit = task.session.chat.limit
        self.likely_code.attach(task, limit, may_ask=False)
        task.outbox.put_words_first()
        return task.sender.preview(self.first_message.framing(task, limit), limit)

    def run(self, task: Task) -> None:
        session, task.progress = task.session, Progress()
        self.setup.ensure()
        self.setup.views.timeline.all(
            "patch"
        )  # a damaged history must not be found only at the patch
        if session.phase == "failed":
            advance(session, "more to say")
        with self.sessions.holding(session):
            self.loop.run(task)
            if session.rules.standalone:
                task.sender.warn_if_long()
        self.ui.report(events.TaskEnded(session.messages))

    def answer(self, task: Task) -> str:
        if task.answer is None:
            return self.sessions.kept_answer(task.session)
        return self.secrets.restore(task.answer)

    def _go_on(self, task: Task, outcome: Outcome) -> None:
        advance(task.session, outcome)
        task.session.repair_rounds, task.answer = 0, None
        task.faults_sent_back, task.session.unmended = False, None
        self.sessions.discard_answer(task.session)

    def _pending_patch(self, session: Session) -> str | None:
        latest = next(reversed(session.operations), None)
        return latest if latest and self.updates.timeline.patch(latest).pending else None

    def _task(self, session: Session, provider: Provider) -> Task:
        self.sessions.restore_rules(session)
        save = partial(self.sessions.save, session)
        return Task(
            session=session,
            sender=self.new_sender(session, provider, session.id, save),
            rules=session.rules,
            save=save,
            is_steered=partial(self.sessions.is_steered, session),
        )

    def _replace_withdrawn(self, task: Task, text: str) -> None:
        """An instruction that never went out gives way to `text`, with the code chosen for it."""
        session = task.session
        task.outbox.take_back(task.unheard)
        task.outbox.take_back(each for each in task.outbox.files if each.guessed)
        if not session.messages:
            session.title = one_line(self.secrets.redact(text), 200)

    def _instruct(self, task: Task, title: str, text: str, files: Sequence[str]) -> None:
        require_words(text)
        own = task.session.rules.standalone
        attached = self.mentions.items(task.session, text, files, strict=own, may_lend=own)
        if (said := Said.unless_withheld(task.gate, "task", title, text)) is None:
            raise NovaError("Nothing was sent. Word the task without the secret, or choose `mask`.")
        task.wording = text if task.session.rules.standalone else ""
        task.unheard = [*attached, said]
        task.outbox.add(*task.unheard)
