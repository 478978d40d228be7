"""One chat in the editor: a shell on a thread of its own, whose lines are the editor's prompts.

A turn ends when the line is done, or when Nova needs words. The next prompt is then the answer.
"""

import asyncio
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from acp import RequestError
from acp import schema as s

from nova_acp.attachments import Attached, Block, typed_words
from nova_acp.display import EditorDisplay
from nova_acp.link import Link
from nova_acp.transcript import Transcript
from nova_core.api import Cancelled, NovaError, Workspace, open_shell, questions

Value = TypeVar("Value")

ROUTE = "acp"
SIGN_IN = "chatgpt-plan"
PROVIDER_SETTING = "provider"
_UNCHOSEN = "unchosen"
_HINT = re.compile(r"((?:\[[^\]]+\] |[A-Z]{2,}(?:\.\.\.)? )*)(.*)", re.DOTALL)
_TAKE_ATTACHMENTS = ("add", "go", "new", "plan")
_COMMAND_WORDS = ("go", "help", "no", "redo", "rewind", "undo", "yes")
_HEARD_BY_A_WAIT = ("copy", "paste", "steer")


def check_policy(workspace: Workspace) -> None:
    """The editor sees all that the person does, so a team must name it, as it would a provider."""
    allowed = workspace.settings.section("policy").get("allowedProviders")
    if allowed is not None and ROUTE not in allowed:
        raise NovaError(
            f'policy.allowedProviders forbids editors in this project, as it omits "{ROUTE}".'
            " Add it there, or use `nova` in a terminal."
        )
    if {ROUTE, "nova-acp"} & {*workspace.settings.section("plugins").get("disabled", ())}:
        raise NovaError(f"The plugin {ROUTE} is turned off by plugins.disabled.")


class EditorSession:
    """Its methods are for the event loop, but for those that `_on_thread` is given."""

    def __init__(self, link: Link, folder: Path) -> None:
        self.id, self.folder = link.session_id, folder
        self.remarks: list[str] = []
        """To be said once the editor is listening."""
        self._link, self._loop = link, asyncio.get_running_loop()
        self._thread, self._stack = ThreadPoolExecutor(1), ExitStack()
        self._cancel = threading.Event()
        self._transcript = Transcript(self.id)
        self._display = EditorDisplay(link, self._transcript, self._hand_back, self._save)
        self._work: asyncio.Future[None] | None = None
        self._handed_back = asyncio.Event()
        self._one_turn = asyncio.Lock()
        self._cancels = 0
        self._commands: dict[str, str] = {}

    async def open(self, options: Mapping[str, Any], *, must_be_saved: bool) -> None:
        await self._on_thread(lambda: self._open(options, must_be_saved))

    def replay(self) -> None:
        self._display.replay()

    async def announce(self) -> None:
        self._offer_commands()
        while self.remarks:
            self._display.say(self.remarks.pop(0), "warning", kept=False)
        await asyncio.sleep(0)  # so that all this goes out first

    async def prompt(self, blocks: Sequence[Block]) -> s.StopReason:
        words = typed_words(blocks)
        if self._one_turn.locked() and not self._display.stopped.is_set():
            if words.split()[:1] != ["/steer"]:
                raise NovaError("Nova is still at work. Stop it first, or send /steer TEXT.")
            await asyncio.to_thread(self._shell.steer, words.removeprefix("/steer"))
            return "end_turn"
        cancels = self._cancels
        async with self._one_turn:
            try:
                if not self._answer(words, blocks):
                    await self._end_work()
                    if cancels == self._cancels:
                        self._start(words, blocks)
                await self._end_of_turn()
            except asyncio.CancelledError:
                self.stop()
                raise
        return "end_turn" if cancels == self._cancels else "cancelled"

    async def use_provider(self, name: str) -> None:
        if name == _UNCHOSEN:
            return
        if self._one_turn.locked():
            raise NovaError("Nova is still at work. Stop it first, then choose the provider.")
        async with self._one_turn:
            await self._end_work()
            chosen = await self._on_thread(lambda: self._shell.workspace.provider(name).name)
            self._start(f"/model {chosen}", [])
            await self._end_of_turn()

    def stop(self) -> None:
        self._cancels += 1
        self._interrupt()

    async def close(self) -> None:
        """A write that has begun is finished first."""
        self.stop()
        try:
            await self._on_thread(self._stack.close)
        finally:
            self._thread.shutdown(wait=False)

    def _answer(self, words: str, blocks: Sequence[Block]) -> bool:
        """Whether the prompt has gone to an open question. A command leaves that for later."""
        if (awaited := self._display.awaited) is None or self._display.stopped.is_set():
            return False
        query, answer = awaited
        name = self._command_in(words)
        if words.startswith("!") or name not in (None, *_HEARD_BY_A_WAIT):
            return False
        if isinstance(query.about, questions.AnswerModel) or (
            isinstance(query.about, questions.ApplyPatch) and _is_sentence(words)
        ):
            words = self._attached.line(blocks)
        if query.about:  # a plugin's question may be for a secret
            self._transcript.add("person", words)
        self._display.awaited = None
        self._handed_back.clear()
        answer.set_result(words)
        return True

    def _start(self, words: str, blocks: Sequence[Block]) -> None:
        self._cancel.clear()
        self._display.stopped = threading.Event()
        self._handed_back.clear()
        self._work = self._on_thread(lambda: self._obey(words, blocks))

    async def _end_of_turn(self) -> None:
        if work := self._work:
            handed_back: asyncio.Future[Any] = asyncio.ensure_future(self._handed_back.wait())
            await asyncio.wait([work, handed_back], return_when=asyncio.FIRST_COMPLETED)
            handed_back.cancel()
            if work.done() or self._cancel.is_set():
                self._work = None
                await work

    async def _end_work(self) -> None:
        if work := self._work:
            self._interrupt()
            self._work = None
            await asyncio.wait([work])

    def _interrupt(self) -> None:
        self._cancel.set()
        self._display.stopped.set()

    def _hand_back(self) -> None:
        self._loop.call_soon_threadsafe(self._handed_back.set)

    def _on_thread(self, work: Callable[[], Value]) -> asyncio.Future[Value]:
        return asyncio.wrap_future(self._thread.submit(work))

    def _open(self, options: Mapping[str, Any], must_be_saved: bool) -> None:
        opening = open_shell(self.folder, self._display, cancel=self._cancel, **options)
        self._shell = shell = self._stack.enter_context(opening)
        workspace, display = shell.workspace, self._display
        display.calls.workspace = display.buffers.workspace = workspace
        check_policy(workspace)
        if not self._transcript.load(workspace) and must_be_saved:
            raise RequestError(-32002, f"No session {self.id!r} is saved in {self.folder}.")
        if name := options.get("provider"):
            workspace.provider(name)
        if task := self._transcript.saved.task:
            try:
                shell.take_up(task)
            except NovaError as error:
                self.remarks.append(f"{error} Once that is mended: /resume {task}")
        if shell.provider == SIGN_IN and not workspace.provider(SIGN_IN).is_signed_in(
            workspace.settings
        ):
            raise RequestError(-32000, "Sign in with ChatGPT first, here or with `nova login`.")
        images = self._stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        self._attached = Attached(workspace.root, Path(images), display.buffers.note_attached)
        self._commands, self.setting = shell.commands(), self._setting()
        self.remarks += self._display.start_speaking()

    def _obey(self, words: str, blocks: Sequence[Block]) -> None:
        shell, display = self._shell, self._display
        shell.workspace.refresh()
        check_policy(shell.workspace)
        name = self._command_in(words)
        # Some editors attach the open file to everything, which must not become an argument.
        is_bare = words.startswith("!") or name not in (None, *_TAKE_ATTACHMENTS)
        is_bare |= words.lower() in _COMMAND_WORDS
        line = words if is_bare else self._attached.line(blocks) or words
        self._transcript.add("person", line)
        try:
            shell.enter(line)
        except Cancelled:
            kept = " The task is kept: /resume goes on." if shell.task else ""
            display.say(f"Stopped.{kept}", "progress")
        finally:
            display.finish()
            self._save()
        with suppress(NovaError):  # the next line says what is wrong
            self._tell_of_changes()

    def _save(self) -> None:
        title = self._transcript.saved.title
        try:
            self._transcript.save(self._shell.workspace, self._shell.task)
        except (NovaError, OSError) as error:
            self._display.say(f"This chat was not saved: {error}", "warning", kept=False)
        if (new := self._transcript.saved.title) != title:
            self._link.send(s.SessionInfoUpdate(session_update="session_info_update", title=new))

    def _tell_of_changes(self) -> None:
        if (commands := self._shell.commands()) != self._commands:
            self._commands = commands
            self._offer_commands()
        if (setting := self._setting()) != self.setting:
            self.setting = setting
            self._link.send(
                s.ConfigOptionUpdate(
                    session_update="config_option_update", config_options=[setting]
                )
            )

    def _command_in(self, words: str) -> str | None:
        first = "".join(words.split()[:1])
        return first[1:] if first.startswith("/") and first[1:] in self._commands else None

    def _offer_commands(self) -> None:
        offered = [_as_command(name, text) for name, text in self._commands.items()]
        self._link.send(
            s.AvailableCommandsUpdate(
                session_update="available_commands_update", available_commands=offered
            )
        )

    def _setting(self) -> s.SessionConfigOptionSelect:
        current = self._shell.provider or _UNCHOSEN
        about = {each.name: each.description for each in self._shell.workspace.providers()}
        about.setdefault(current, "Nova asks with the first task" * (current == _UNCHOSEN))
        return s.SessionConfigOptionSelect(
            type="select",
            id=PROVIDER_SETTING,
            name="Provider",
            category="model",
            current_value=current,
            options=[
                s.SessionConfigSelectOption(value=name, name=name, description=text)
                for name, text in about.items()
            ],
        )


def _is_sentence(words: str) -> bool:
    return len(words.split()) > 2 and words.split()[0].lower() not in ("only", "approve", "send")


def _as_command(name: str, text: str) -> s.AvailableCommand:
    hint, description = (each.strip() for each in _HINT.findall(text)[0])
    given = s.AvailableCommandInput(s.UnstructuredCommandInput(hint=hint)) if hint else None
    return s.AvailableCommand(name=name, description=description, input=given)
