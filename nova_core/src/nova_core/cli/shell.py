"""The interactive shell."""

import re
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import cast

import click

from nova_core import __version__
from nova_core.agent.task import Task
from nova_core.app.parts import App
from nova_core.chat.pictures import is_image_name
from nova_core.cli import (
    grants,
    history,
    ledger,
    models,
    overview,
    patches,
    project,
    rewinding,
    sessions,
    slash,
)
from nova_core.cli.reporting import show_table
from nova_core.contracts.offers import SlashCommand, Work
from nova_core.errors import NovaError, Paused, UsageError
from nova_core.project.places import files_in
from nova_core.system.console import is_screen, is_terminal
from nova_core.system.home import nova_home
from nova_core.terminal.console import Terminal
from nova_core.terminal.words import NO, YES

_LOGO = ("┏┓╻┏━┓╻ ╻┏━┓", "┃┗┫┃ ┃┃┏┛┣━┫", "╹ ╹┗━┛┗┛ ╹ ╹")
_ANSWERS = (*YES, *NO, "approve all", "approve command", "until exit")
_EVERY_DAY = ("plan", "add", "run", "test", "diff", "undo", "rewind", "redo", "commit", "clear")
_BARE_COMMANDS = ("exit", "quit", "help", "undo", "rewind", "redo")
_APPROVALS = {
    "read": "Send files with suspected secrets, and large transfers, unasked",
    "write": "Apply checked patches unasked",
    "command": "Run the model's commands unasked",
    "all": "All three",
}


class InteractiveShell:
    def __init__(self, app: App) -> None:
        self._app = app
        self._ui = cast(Terminal, app.person)
        self._shell = ShellCommands(app)
        self._desk = self._shell.desk

    def run(self) -> None:
        self._greet()
        read, interrupted = self._reader(), False
        while not self._shell.leaving:
            commands = self._shell.commands()
            try:
                self._ui.call_back()
                passed_on, self._ui.for_shell = self._ui.for_shell, ""
                if (line := passed_on or read(self._completions(commands))) is None:
                    break
                interrupted = False
                self._shell.obey(line.strip(), commands)
            except (KeyboardInterrupt, click.Abort):
                if interrupted:
                    break
                interrupted = True
                kept = (
                    "Stopped. The task is kept: /resume goes on. " if self._desk.unfinished else ""
                )
                self._ui.tell(f"{kept}Ctrl+C again leaves.")
            except (NovaError, OSError) as error:
                if not (self._ui.for_shell and isinstance(error, Paused)):
                    self._ui.report_error(error)
        if self._desk.task and self._desk.unfinished:
            self._ui.tell(f"The task is saved: nova resume {self._desk.task.session.id}")

    def _greet(self) -> None:
        app = self._app
        facts = (
            f"Nova {__version__}",
            f"Project  {_from_home(app.root)}",
            f"Provider {project.provider_label(app)}",
        )
        self._ui.banner(_LOGO, facts)
        self._ui.tell("Describe a task. @name adds a file, !command runs one, /help shows more.")

    def _reader(self) -> Callable[[Mapping[str, str]], str | None]:
        if not self._ui.interactive:
            return lambda _: sys.stdin.buffer.readline().decode("utf-8-sig", "replace") or None
        from nova_core.terminal.prompt import ShellPrompt

        app = self._app
        history = nova_home() / "shell-history.json"
        prompt = ShellPrompt(history, app.secrets.redact, lambda: app.files.paths())

        def read(commands: Mapping[str, str]) -> str | None:
            draft, self._ui.draft = self._ui.draft, ""
            return prompt.read(commands, "plan" if self._desk.planning else "nova", draft)

        return read

    def _completions(self, commands: Mapping[str, SlashCommand]) -> dict[str, str]:
        names = {name: each.description for name, each in self._app.plugins.providers().items()}
        choices = {f"/model {name}": text for name, text in ({"list": ""} | names).items()}
        choices |= {"/diff task": "All that this task has changed", "/diff today": "And the day"}
        return {f"/{name}": command.help for name, command in commands.items()} | choices


class ShellCommands:
    """What a line does, wherever it was typed."""

    def __init__(self, app: App, *, can_leave: bool = True) -> None:
        self._app = app
        self._ui = cast(Terminal, app.person)
        self.desk = app.open_desk()
        self.leaving = False
        own = (each for each in self._own_commands() if can_leave or each.run != self._exit)
        self._own = {command.name: command for command in own}
        self._ui.shell_commands = set(self._own)

    @property
    def _task(self) -> Task | None:
        return self.desk.task

    def obey(self, line: str, commands: Mapping[str, SlashCommand]) -> None:
        if not line or self._ui.has_had(line):
            return
        app = self._app
        app.refresh()
        app.trusting.offer()
        app.outbound.budget.used = 0
        word, *rest = (f"/{line}" if line in _BARE_COMMANDS else line).split(maxsplit=1)
        if line.lower() in _ANSWERS and not self._is_reply_to_model(line):
            self._answer_late()
        elif line.startswith("!"):
            self._run(line[1:])
        elif not word.startswith("/") or "/" in word[1:]:
            self.desk.enter(line)  # a task may well begin with a route, such as /api/login
        elif (command := commands.get(word[1:])) is None:
            raise UsageError(f"There is no command {word}. /help lists them.")
        elif command.name in self._own:
            command.run("".join(rest))
        else:
            slash.run_foreign(command.name, partial(command.run, "".join(rest)))

    def _is_reply_to_model(self, line: str) -> bool:
        """A plain yes or no may follow an answer that ended in an offer."""
        answered = self._task and not self.desk.unfinished and self._task.answer
        return bool(answered) and line.lower() in ("yes", "no")

    def _answer_late(self) -> None:
        """An answer to a question that Ctrl+C dismissed is no message for the model."""
        if not (self._task and self._task.session.phase in ("reply", "patch")):
            raise UsageError("Nothing is asking for that. /apply offers a prepared patch.")
        self._app.tasks.run(self._task)

    def commands(self) -> dict[str, SlashCommand]:
        added = slash.from_plugins(self._app)
        return self._own | {name: each for name, each in added.items() if name not in self._own}

    def _own_commands(self) -> list[SlashCommand]:
        app, desk = self._app, self.desk
        return [
            SlashCommand("plan", "[TASK] Discuss it, and change nothing until /go", desk.plan),
            SlashCommand("go", "[TEXT] Carry out the plan", desk.go),
            SlashCommand("paste", "Take a reply that you got by talking in the chat", desk.paste),
            SlashCommand("remember", "[TEXT] Add to the notes for every chat", self._remember),
            SlashCommand(
                "compact", "Move the conversation to a fresh chat", lambda _: desk.compact()
            ),
            SlashCommand("add", "PATH... Send files with the next message", self._add),
            SlashCommand("run", "COMMAND Run it yourself, as !COMMAND does", self._run),
            SlashCommand("test", "[ARGS] Run the project's tests", app.own_commands.test),
            SlashCommand(
                "output",
                "[N] Show all that the tests or a server printed",
                app.own_commands.show_output,
            ),
            SlashCommand("stop", "[N] End what runs in the background", app.background.stop),
            SlashCommand("clear", "Drop what was added, and start a new chat", self._clear),
            SlashCommand("new", "[TASK] Start a new chat", self._new),
            SlashCommand("model", "[list|choose|NAME] List providers, or move to one", self._model),
            SlashCommand("steer", "TEXT Add an instruction to the next message", self._steer),
            SlashCommand("resume", "[ID] Go on with unfinished work", self._resume),
            SlashCommand("copy", "Copy the waiting message again, and go on", self._copy),
            SlashCommand(
                "diff", "[task|today|ID] Show all that has changed, or one patch", self._diff
            ),
            SlashCommand("commit", "[SUBJECT] Draft a git commit for you to run", desk.commit),
            SlashCommand("apply", "[ID] Apply a prepared patch, or a rejected one", desk.apply),
            SlashCommand("undo", "[ID] [--merge] Take a patch back", self._undo),
            SlashCommand(
                "rewind",
                "[N|ID] Go back over patches and commands",
                partial(rewinding.rewind_in_shell, app),
            ),
            SlashCommand(
                "redo", "Take back the last rewind", partial(rewinding.redo_in_shell, app)
            ),
            SlashCommand("history", "List the steps", lambda _: history.show_history(app)),
            SlashCommand(
                "sessions", "List the unfinished work", lambda _: sessions.show_sessions(app)
            ),
            SlashCommand(
                "usage", "[SINCE] Count the messages sent", partial(ledger.show_usage, app)
            ),
            SlashCommand("status", "Say how things stand", self._status),
            SlashCommand(
                "trust", "Trust what came with this project", lambda _: grants.ask_for_trust(app)
            ),
            *(
                SlashCommand(f"approve-{kind}", text, partial(self._approve, kind))
                for kind, text in _APPROVALS.items()
            ),
            SlashCommand("approve-none", "Ask about everything again", partial(self._approve, "")),
            SlashCommand("help", "List these commands", self._help),
            SlashCommand("exit", "Leave", self._exit),
            SlashCommand("quit", "Leave", self._exit),
        ]

    def _run(self, command: str) -> None:
        if not command.strip():
            raise UsageError("Name the command to run, as in: !git status")
        self._app.own_commands.run(
            command.strip(), in_terminal=is_terminal(sys.stdin) and is_screen(sys.stderr)
        )

    def _add(self, text: str) -> None:
        notes: list[str] = []
        for quoted, bare in re.findall(r'@?(?:"([^"]+)"|(\S+))', text):
            name = quoted or bare
            is_image = is_image_name(name) and Path(name).expanduser().is_file()
            outside = is_image or self._app.attachments.lending.could_lend(name)
            found = files_in(self._app.files, [name], [] if outside else notes)
            texts = [
                each for each in found if len(found) == 1 or any(self._app.files.texts([each]))
            ]
            self.desk.added = [*dict.fromkeys([*self.desk.added, *(texts or [name] * outside)])]
        for note in notes:
            self._ui.warn(note)
        self._ui.tell(overview.what_goes_next(self.desk.added))

    def _clear(self, _: str) -> None:
        self.desk.added = []
        self._app.own_commands.forget()
        self._new("")

    def _new(self, text: str) -> None:
        self.desk.new()
        self._ui.tell("The next task starts a new chat.")
        if text:
            self.desk.say(text)

    def _model(self, name: str) -> None:
        if name in ("", "list"):
            models.show_providers(self._app)
            return
        if name == "choose":
            provider = models.ask_which_chat(self._app)
        else:
            provider = self._app.providers.make_default(name)
            self._ui.tell(f"This project now uses {provider.name}.")
        if self._task and self._task.session.provider != provider.name:
            self._app.tasks.move(self._task, provider)
            self._ui.tell("The task moves there with your next message, or with /resume.")

    def _steer(self, text: str) -> None:
        if not (text and self._task and self.desk.unfinished):
            raise UsageError("/steer TEXT adds to a task. With none under way, just type the task.")
        self._app.sessions.steer(self._task.session.id, text)
        self._ui.tell("Noted: it goes with the next message.")

    def _resume(self, session_id: str) -> None:
        if session_id or not self.desk.unfinished:
            if isinstance(found := sessions.resumed(self._app, session_id or None), Work):
                slash.run_foreign("resume", found.resume)
                return
            self.desk.task = found
        if self._task and self.desk.unfinished:
            self._app.tasks.run(self._task)
        else:
            self._ui.tell("That task is done. What you type next follows it up.")

    def _copy(self, _: str) -> None:
        task = self._task
        if not (task and task.sender.provider.kind == "manual"):
            raise UsageError("/copy needs a task that you carry to a chat. Try /resume.")
        if task.session.phase not in ("send", "wait"):
            raise UsageError("There is nothing to copy: the chat has answered the last message.")
        task.sender.copy_again()
        self._app.tasks.run(task)

    def _remember(self, note: str) -> None:
        if note or not (notes := self._app.notes.text()):
            self.desk.remember(note)
        else:
            self._ui.show(notes.rstrip())

    def _diff(self, wanted: str) -> None:
        if (span := wanted.removeprefix("--")) in ("task", "today"):
            self._app.ui.report(self.desk.summed("task" if span == "task" else "today"))
        else:
            patches.show_diff(self._app, wanted)

    def _undo(self, text: str) -> None:
        named = text.replace("--merge", "").strip()
        patches.take_back(self._app, named, merge="--merge" in text, yes=False)

    def _status(self, _: str) -> None:
        self._ui.show("\n".join(overview.sentences(self._app, self._task, self.desk.added)))

    def _approve(self, kind: str, _: str) -> None:
        approvals = self._app.approvals
        if kind:
            approvals.grant([kind])
        else:
            approvals.keep_only(())
        self._ui.tell(f"Approved in advance: {', '.join(approvals.standing()) or 'nothing'}.")

    def _help(self, _: str) -> None:
        commands = self.commands()
        pointers = [
            ("@name", "In a task: send that file. Also @folder/, @diff, @staged and @shot.png"),
            ("!COMMAND", "Run it yourself, at no message. Its output is offered for the next"),
            ("!COMMAND &", "The same for a server or a watcher, which runs on until /stop"),
        ]
        daily = [(f"/{name}", commands.pop(name).help) for name in _EVERY_DAY]
        rest = [(f"/{name}", each.help) for name, each in commands.items()]
        self._ui.show("Type a task in your own words, and answer questions with y or n.\n")
        show_table(self._ui, [*pointers, *daily, ("", ""), *rest])
        if "exit" in self._own:
            self._ui.show("\nAlt+Enter starts a new line. Ctrl+C interrupts, and keeps the task.")

    def _exit(self, _: str) -> None:
        self.leaving = True


def _from_home(path: Path) -> Path:
    home = Path.home()
    return "~" / path.relative_to(home) if path.is_relative_to(home) else path
