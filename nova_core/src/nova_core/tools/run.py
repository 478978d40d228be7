"""RUN_COMMAND: running what a model asks for, once a person agrees."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from nova_core.changes.commands import Commands
from nova_core.changes.steps import Steps
from nova_core.chat.items import AnyItem, Note, Output
from nova_core.config.approvals import Approvals
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import CommandChoice, RunAgain, RunCommand
from nova_core.errors import NovaError
from nova_core.project.printable_secrets import PrintableSecrets
from nova_core.project.secrets import PLACEHOLDER, Secrets
from nova_core.protocol import prompts
from nova_core.protocol.replies import ModelReply, Text
from nova_core.state.log import RunLog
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

    def identity(self) -> object:
        return self.command.strip()


@dataclass
class Run(Tool[RunRequest]):
    schema = RunRequest

    root: Path
    commands: Commands
    steps: Steps
    secrets: Secrets
    printable_secrets: PrintableSecrets
    settings: LayeredSettings
    approvals: Approvals
    ui: FrontEnd
    log: RunLog

    def prompt(self) -> str:
        return (
            'RUN_COMMAND: "command", "commandReason". It runs in the project folder if the user'
            f" agrees. {self.commands.shell.describe().rstrip('.')}. Don't use it to read, search"
            " or edit files."
        )

    def handle(self, request: RunRequest, turn: Turn) -> Result:
        return Result("ran", [self._answer(request, turn)])

    def _answer(self, request: RunRequest, turn: Turn) -> AnyItem:
        command, patterns = request.command.strip(), turn.limits.commands
        name = f"`{one_line(command, 200)}`"
        if patterns is not None and not _matches(self.commands.shell.split(command), patterns):
            self.ui.report(events.CommandSkipped(command, "not allowed"))
            return Note(text=prompts.only_commands(patterns))
        if PLACEHOLDER.search(command):
            self.ui.report(events.CommandSkipped(command, "placeholder"))
            return Note(
                text="Not run: Nova puts a hidden value back in a patch, never in a command."
            )
        reason = request.command_reason or request.reason
        self.ui.report(events.CommandProposed(command, reason, self._project_programs(command)))
        # No standing approval covers running something twice.
        if turn.interrupted and not self.ui.ask(RunAgain()):
            text = f"The command {name} was interrupted, and may have run in part. No output."
            return Note(text=text, lasting=True)
        if not turn.interrupted and not self._approved(command):
            self.ui.report(
                events.CommandSkipped(command, "declined" if self.ui.interactive else "unattended")
            )
            text = f"The command {name} was declined and did not run. Go on without it."
            return Note(text=text, lasting=True)
        turn.before_acting()
        with self.steps.recording(command):
            return self._run(command, name, turn)

    def _run(self, command: str, name: str, turn: Turn) -> AnyItem:
        self.ui.report(events.Activity("run", one_line(command)))
        self.log.write("run", self.secrets.redact(command))
        limit = self.settings.config.commands.timeout_ms
        try:
            result = self.commands.execute(command, self.root, limit)
        except NovaError as error:
            self.ui.report(events.Trouble(str(error), once=False))
            return Note(text=f"The command {name} could not start: {error}")
        self.ui.report(events.CommandEnded(result.status, limit / 1000))
        self.printable_secrets.learn(command, result.output)
        ending = f"exit status {result.status}"
        if result.status is None:
            ending = f"timed out and was stopped after {limit / 1000:g} s"
        return Output.of(f"OUTPUT of {name} ({ending})", turn.gate.output("output", result.output))

    def _project_programs(self, command: str) -> list[str]:
        """The project's environment leads PATH, and a clone can ship one with any `git`."""
        names = dict.fromkeys(re.findall(r"[\w.+-]+", command)[:_MOST_WORDS])
        found = (Path(path) for name in names if (path := find_program(name, self.root)))
        return [p.relative_to(self.root).as_posix() for p in found if p.is_relative_to(self.root)]

    def _approved(self, command: str) -> bool:
        if self.approvals.has("command") or not self.ui.interactive:
            return self.approvals.has("command")
        argv, trust = self.commands.shell.split(command), self.settings.trust
        lasting: list[CommandChoice] = []
        if self.approvals.permits("command"):
            if argv in trust.commands():
                return True
            lasting = ["until exit", "always"] if argv else ["until exit"]
        answer = self.ui.ask(RunCommand(["once", *lasting, "no"]))
        if answer == "until exit":
            self.approvals.grant(["command"])
        if answer == "always" and argv:
            trust.set_command(argv, allowed=True)
        return answer not in (None, "no")


def _matches(argv: tuple[str, ...] | None, patterns: list[str]) -> bool:
    line = " ".join(argv or ())
    return bool(argv) and any(fnmatchcase(line, p) or f"{line} *" == p for p in patterns)
