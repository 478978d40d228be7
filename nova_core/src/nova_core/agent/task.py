"""The loop: send, read the reply, act on it, save, until the task is done."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from nova_core.agent import news, providers
from nova_core.agent.commands import answer_command
from nova_core.agent.exchange import Exchange
from nova_core.agent.lookups import Lookups
from nova_core.agent.outbox import Outbox
from nova_core.agent.outputs import shortened
from nova_core.agent.patch_step import PatchStep
from nova_core.agent.progress import Progress, Stuck
from nova_core.agent.runtime import Runtime
from nova_core.agent.sessions import Rules, Session
from nova_core.contracts.providers import Provider
from nova_core.errors import NovaError, Paused, ProviderError, UsageError
from nova_core.outbound.channel import assemble, new_message_id
from nova_core.protocol import prompts, replies
from nova_core.protocol.parsing import BadReply, NoObject, parse_reply, readable_text
from nova_core.system.display import counted, one_line
from nova_core.system.files import read_text, write_atomic
from nova_core.system.records import fingerprint

_ALWAYS_ALLOWED = ("FILE_RECEIVED", "TRANSFER_STOP", "DONE")


class Task:
    def __init__(self, runtime: Runtime, session: Session, provider: Provider) -> None:
        self.session = session
        self._runtime = runtime
        self._answer: str | None = None
        self._outbox = Outbox(runtime, session)
        self._lookups = Lookups(runtime, session, self._outbox)
        self._patches = PatchStep(runtime, session, self._outbox, self._lookups)
        self._progress = Progress()
        self.exchange = Exchange(runtime, session, self._outbox, provider)

    @classmethod
    def start(
        cls,
        runtime: Runtime,
        provider: Provider,
        text: str,
        files: Sequence[str] = (),
        *,
        rules: Rules | None = None,
        context: str = "",
        model: str | None = None,
    ) -> "Task":
        """Nothing is stored or sent until `run`."""
        title = one_line(runtime.redact(text), 200)
        session = Session(title=title, provider=provider.name, rules=rules or Rules(), model=model)
        task = cls(runtime, session, provider)
        if session.rules.commands and "RUN_COMMAND" in session.rules.states:
            task._outbox.note(prompts.only_commands(session.rules.commands), lasting=True)
        if context:
            task._outbox.brief("Context for the task", context)
        task._instruct("TASK", text, files)
        return task

    @classmethod
    def resume(cls, runtime: Runtime, session: Session, other: Provider | None = None) -> "Task":
        provider = other or providers.named(runtime, session.provider)
        task = cls(runtime, session, provider)
        cannot_return = not session.saved and (session.chat.started or session.phase == "wait")
        if provider.name != session.provider or cannot_return:
            task.exchange.move_to(provider)
        return task

    @property
    def answer(self) -> str:
        """What the model last said with DONE. It may quote source, so it is kept in output/."""
        if self._answer is not None:
            return self._runtime.secrets.restore(self._answer)
        return read_text(self._answer_path) if self._answer_path.is_file() else ""

    @property
    def _answer_path(self) -> Path:
        return self._runtime.state.path("output", f"output-{self.session.id}-answer.txt")

    def follow_up(self, text: str, files: Sequence[str] = ()) -> None:
        """A further instruction, in the same chat."""
        session = self.session
        if session.phase in ("wait", "reply"):
            self._runtime.sessions.steer(session.id, self._runtime.redact(text))
            return
        self._catch_up()
        self._instruct("The user now says", text, files)
        session.phase, session.repair_rounds, self._answer = "send", 0, None
        self._answer_path.unlink(missing_ok=True)

    def first_message(self, limit: int) -> str:
        return assemble(self._outbox.pack(limit).parts, new_message_id())

    def run(self) -> None:
        runtime, session = self._runtime, self.session
        runtime.open()
        runtime.history.operations.all()  # a damaged index must not be found only at the patch
        self._progress = Progress()
        if session.phase == "failed":
            session.phase = "send"
        with runtime.sessions.holding(session):
            runtime.sessions.refuse_if_outdated(session)
            runtime.sessions.save(session)
            runtime.sessions.make_current(session)
            try:
                while session.phase != "done":
                    self._step()
                    runtime.sessions.save(session)
                    if session.phase != "reply":
                        self.exchange.discard_reply()
            except (Paused, ProviderError, Stuck) as error:
                runtime.sessions.save(session)
                error.saved_task = session.id
                raise
        runtime.ui.tell(f"{counted(session.messages, 'message')} used in this task.")

    def _step(self) -> None:
        session = self.session
        if session.phase == "reply":
            queued = list(self._outbox.items)
            try:
                self._act_on_reply()
            except Stuck:
                session.phase = "failed"
                raise
            except BaseException:
                self._outbox.items[:] = queued  # the reply will be acted on anew
                raise
        elif session.phase == "patch":
            more = self._patches.decide(steered=self._steered())
            session.phase = "send" if more else "done"
            self._progress = Progress()
        else:
            self.exchange.advance()

    def _act_on_reply(self) -> None:
        session, outbox = self.session, self._outbox
        match reply := self._read_reply():
            case replies.Lookup():
                self._look_up(reply)
            case replies.Receipt():
                self._acknowledged(reply)
            case replies.Question():
                self._ask(reply.question)
            case replies.RunCommand():
                answer_command(self._runtime, session, outbox, reply)
                news.tell_of_edits(self._runtime, session, outbox)
            case replies.PatchReady():
                if self._patches.prepare(reply):
                    session.phase = "patch"
                    return
                self._progress.refused()
            case replies.Done():
                outbox.drop_transfers()
                self._answer = reply.summary or reply.reason
                write_atomic(self._answer_path, self._runtime.redact(self._answer))
                if session.rules.standalone:
                    self._runtime.ui.show(self._answer or "Done: nothing to change.", markdown=True)
                if not self._steered():
                    session.phase = "done"
                    return
        session.phase = "send"

    def _read_reply(self) -> replies.ModelReply | None:
        stored, allowed = self.session.reply, [*self.session.rules.states, *_ALWAYS_ALLOWED]
        try:
            if not stored or not (raw := self.exchange.stored_reply()):
                raise BadReply("it was lost on the user's computer")
            limit = self._runtime.config.protocol.max_response_bytes
            text = readable_text(raw, limit)
            reply = parse_reply(text, stored.message_id)
            if reply.status not in allowed:
                raise BadReply(f"{reply.status} is not allowed in this task")
        except BadReply as error:
            # Where no patch is wanted, prose is an answer and not worth a correction.
            if isinstance(error, NoObject) and "PATCH_READY" not in allowed and text.strip():
                return replies.Done(status="DONE", summary=text)
            if isinstance(error, NoObject) and text.strip():
                self._runtime.ui.tell(f"The model wrote: {shortened(text.strip(), 2000)}")
            self._runtime.ui.warn(f"The reply can't be used: {error}.")
            self._runtime.log.write("unreadable", self._runtime.redact(str(error)))
            self._outbox.note(prompts.correction(str(error)))
            self._progress.unreadable(str(error))
            return None
        self._progress.readable(reply)
        return reply

    def _look_up(self, request: replies.Lookup) -> None:
        states = self.session.rules.states
        if request.patterns and "SEARCH" in states:
            self._lookups.search(request.patterns, request.paths)
        if request.files and "NEED_FILES" in states:
            self._lookups.answer(request.files)
        self._progress.answered(with_news=self._outbox.transferring)

    def _acknowledged(self, receipt: replies.Receipt) -> None:
        pending = bool(self._outbox.items)
        if receipt.status == "TRANSFER_STOP":
            self._outbox.stop_transfer(receipt.received_file)
        if not self._outbox.items:
            self._outbox.note("The rest is skipped. Go on." if pending else prompts.NOTHING_PENDING)
        self._progress.answered(with_news=pending)

    def _ask(self, question: str) -> None:
        ui, title = self._runtime.ui, f'Answer to your question "{one_line(question, 300)}"'
        ui.show(f"The model asks: {question}", markdown=True)
        if self._steered():
            # What the person has sent meanwhile, with `nova steer`, is their answer.
            self._outbox.note(f"You asked: {one_line(question, 300)}", lasting=True)
            return
        while (answer := ui.ask("Your answer:")) is not None:
            answer = answer.strip().removeprefix("/steer ")
            if re.fullmatch(r"/[a-z-]+", answer) and not self._meant_as_answer(answer):
                continue
            if answer and self._outbox.say("answer", title, answer):
                self._lookups.attach((), answer)
                return
        raise Paused("The question needs an answer, in a terminal or with `nova steer TEXT`.")

    def _meant_as_answer(self, word: str) -> bool:
        """It may be a route or a folder, or a shell command typed out of habit."""
        question = f"Shell commands don't work here (Ctrl+C stops). Send {word} as your answer?"
        return self._runtime.ui.choose(question, ("yes", "no")) == "yes"

    def _instruct(self, title: str, text: str, files: Sequence[str]) -> None:
        if not text.strip():
            raise UsageError("The task is empty. Describe what you want done.")
        self._lookups.attach(files, text)
        if not self._outbox.say("task", title, text):
            raise NovaError("Nothing was sent. Word the task without the secret, or choose `mask`.")

    def _catch_up(self) -> None:
        news.tell_of_patches(self._runtime, self.session, self._outbox)
        news.tell_of_edits(self._runtime, self.session, self._outbox)

    def _steered(self) -> bool:
        return any(self._runtime.sessions.steering(self.session))


def named_session(key: str) -> str:
    return f"task-{fingerprint(key)[:12]}"


def named_task(
    runtime: Runtime,
    key: str,
    text: str,
    files: Sequence[str],
    start: Callable[[], Task],
    other: Provider | None,
) -> Task:
    """The task that a plugin knows by `key`: started, resumed, or followed up with `text`."""
    session_id = named_session(key)
    instruction = runtime.state.signer.digest(text)
    task = runtime.tasks.get(session_id)
    if session_id not in runtime.sessions.ids():
        task = start()
        task.session.id = session_id
    else:
        stored = runtime.sessions.load(session_id)
        if task is None or task.session.updated_at != stored.updated_at:
            task = Task.resume(runtime, stored, other)
        if task.session.instruction != instruction:
            task.follow_up(text, files)
    task.session.instruction = instruction
    runtime.tasks[session_id] = task
    return task
