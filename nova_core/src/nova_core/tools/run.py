"""RUN_COMMAND: running what a model asks for, once a person agrees."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from nova_core.changes.commands import Commands
from nova_core.changes.steps import Steps
from nova_core.chat.items import Note, Output
from nova_core.config.approvals import Approvals
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.lending import PlacedCommand
from nova_core.contracts.questions import CommandChoice, RunAgain, RunCommand
from nova_core.errors import NovaError
from nova_core.masking.secrets import PLACEHOLDER
from nova_core.protocol import prompts
from nova_core.protocol.replies import Flag, ModelReply, Text
from nova_core.system.display import one_line
from nova_core.system.process import find_program
from nova_core.tools.base import Result, Tool, Turn

_MOST_WORDS = 200


def _as_command(value: Any) -> Any:
    """A list of arguments has one reading in every shell only if none needs quotes."""
    plain = isinstance(value, list) and all(re.fullmatch(r"[\w./:=+-]+", str(v)) for v in value)
    return " ".join(map(str, value)) if plain else value


class RunRequest(ModelReply):
    statuses = ("RUN_COMMAND",)

    command: Annotated[str, BeforeValidator(_as_command), Field(pattern=r"\S")]
    command_reason: Text = ""
    last: Flag = False
    """If it succeeds, the task is done."""

    def identity(self) -> object:
        return self.command.strip()


@dataclass
class Run(Tool[RunRequest]):
    schema = RunRequest

    root: Path
    commands: Commands
    steps: Steps
    settings: LayeredSettings
    approvals: Approvals
    ui: FrontEnd

    def prompt(self) -> str:
        return (
            'RUN_COMMAND: "command", "commandReason". It runs in the project folder if the user'
            f" agrees. {self.commands.shell.describe().rstrip('.')}. Don't use it to read, search"
            ' or edit files. If it is your last step, add "last": true, and you hear back only if'
            " it fails."
        )

    def handle(self, request: RunRequest, turn: Turn) -> Result:
        command, patterns = request.command.strip(), turn.limits.commands
        files, shell = self.commands.files, self.commands.shell
        placed = PlacedCommand(command)
        if (own := turn.limits.resources_in(files)) and (guide := files.guide()):
            try:
                placed = guide.place(own, command, patterns or (), shell, own.project_root)
            except NovaError as error:
                self.ui.report(events.Trouble(text := f"Not run: {error}", once=False))
                return Result("ran", [Note(text=text)])
        if patterns is not None:
            allowed = [*patterns, *placed.patterns]
            if not any(_matches(shell.split(x), allowed) for x in (command, *placed.spellings)):
                self.ui.report(events.CommandSkipped(command, "not allowed"))
                return Result("ran", [Note(text=prompts.only_commands(patterns))])
        return self._offer(request, placed, turn)

    def _offer(self, request: RunRequest, placed: PlacedCommand, turn: Turn) -> Result:
        """The person sees the command as it is placed. The model hears of it as it wrote it."""
        command, name = placed.command, f"`{one_line(request.command.strip(), 200)}`"
        if PLACEHOLDER.search(command):
            self.ui.report(events.CommandSkipped(command, "placeholder"))
            text = "Not run: Nova puts a hidden value back in a patch, never in a command."
            return Result("ran", [Note(text=text)])
        reason = request.command_reason or request.reason
        programs = self._project_programs(placed.for_model(command))
        self.ui.report(events.CommandProposed(command, reason, programs))
        if placed.notice:
            self.ui.report(events.Trouble(placed.notice))
        # No standing approval covers running something twice.
        if turn.interrupted and not self.ui.ask(RunAgain()):
            text = f"The command {name} was interrupted, and may have run in part. No output."
            return Result("ran", [Note(text=text, lasting=True)])
        if not turn.interrupted and not self._approved(command, placed.version):
            self.ui.report(
                events.CommandSkipped(command, "declined" if self.ui.interactive else "unattended")
            )
            text = f"The command {name} was declined and did not run. Go on without it."
            return Result("finished" if request.last else "ran", [Note(text=text, lasting=True)])
        turn.before_acting()
        with self.steps.recording(command):
            return self._run(request, placed, turn)

    def _run(self, request: RunRequest, placed: PlacedCommand, turn: Turn) -> Result:
        limit, written = self.settings.config.commands.timeout_ms, request.command.strip()
        name, notes = f"`{one_line(written, 200)}`", list[Note]()

        def tell(text: str) -> None:
            self.ui.report(events.Trouble(text, once=False))
            notes.append(Note(text=placed.for_model(text), lasting=True))

        try:
            with placed.running(tell) as command:
                title, result = self.commands.run(command, limit, known_as=written)
        except NovaError as error:
            self.ui.report(events.Trouble(str(error), once=False))
            text = f"The command {name} could not start: {placed.for_model(str(error))}"
            return Result("ran", [Note(text=text)])
        finally:
            self.commands.files.refresh()  # files may have arrived after the program's end
        if request.last and result.status == 0:
            done = Note(text=f"The command {name} succeeded.", lasting=True)
            return Result("finished", [done, *notes])
        output = turn.gate.output("output", placed.for_model(result.output))
        return Result("ran", [Output.of(title, output), *notes])

    def _project_programs(self, command: str) -> list[str]:
        """The project's environment leads PATH, and a clone can ship one with any `git`."""
        names = dict.fromkeys(re.findall(r"[\w.+-]+", command)[:_MOST_WORDS])
        found = (Path(path) for name in names if (path := find_program(name, self.root)))
        return [p.relative_to(self.root).as_posix() for p in found if p.is_relative_to(self.root)]

    def _approved(self, command: str, version: str) -> bool:
        if self.approvals.has("command") or not self.ui.interactive:
            return self.approvals.has("command")
        argv, trust = self.commands.shell.split(command), self.settings.trust
        lasting: list[CommandChoice] = []
        if self.approvals.permits("command"):
            if argv and trust.allows(argv, version):
                return True
            lasting = ["until exit", "always"] if argv else ["until exit"]
        answer = self.ui.ask(RunCommand(["once", *lasting, "no"]))
        if answer == "until exit":
            self.approvals.grant(["command"])
        if answer == "always" and argv:
            trust.set_command(argv, allowed=True, version=version)
        return answer not in (None, "no")


def _matches(argv: tuple[str, ...] | None, patterns: list[str]) -> bool:
    line = " ".join(argv or ())
    return bool(argv) and any(fnmatchcase(line, p) or f"{line} *" == p for p in patterns)
