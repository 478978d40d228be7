"""Commands that the person runs from the shell. They cost no message."""

from dataclasses import dataclass, field

from nova_core.agent.task import Task
from nova_core.changes import suite
from nova_core.changes.background import Background
from nova_core.changes.commands import Commands, title_of
from nova_core.changes.suite import Suite
from nova_core.config.approvals import Approvals
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import SendOutputs
from nova_core.errors import Cancelled, NovaError, UsageError
from nova_core.tools.outputs import program_output

_MOST_OFFERED = 5
_ROOM = 36_000  # so that the outputs and the task fit one message


@dataclass
class OwnCommands:
    commands: Commands
    background: Background
    suite: Suite
    approvals: Approvals
    settings: LayeredSettings
    ui: FrontEnd
    _outputs: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The title and text of each command's latest output, until the next message."""

    def run(self, command: str, *, in_terminal: bool = False) -> None:
        """One that ends with a single `&` goes on in the background."""
        if command.endswith("&") and not command.endswith(("&&", "\\&", "^&")):
            self.background.start(command[:-1].strip(), by_model=False)
            return
        try:
            if in_terminal:
                title, result = self.commands.run_in_terminal(command)
            else:
                limit = self.settings.config.commands.test_timeout_ms
                title, result = self.commands.run(command, limit)
        except (KeyboardInterrupt, Cancelled):
            self._keep_stopped(command)
            raise
        self._keep(command, title, result.output)

    def test(self, arguments: str = "") -> None:
        """The arguments go to the first of the configured commands, which then runs alone."""
        self.suite.offer_command(again=True)
        if not (jobs := self.suite.jobs()):
            raise NovaError("No tests are configured. Set `tests` in nova.toml, or type !COMMAND.")
        for job in [self.suite.with_arguments(jobs[0], arguments)] if arguments else jobs:
            try:
                (result,) = self.suite.run([job])
            except (KeyboardInterrupt, Cancelled):
                self._keep_stopped(job.command)
                raise
            self._keep(job.command, title_of(job.command, result.status), suite.details(result))

    def show_output(self, number: str = "") -> None:
        """All that the latest tests have printed, or the program with this number."""
        if number or (self.background.programs and not self.suite.latest_output):
            (program := self.background.find(number)[-1]).gather()
            self.ui.report(events.WholeOutput(program.output))
        elif self.suite.latest_output:
            self.ui.report(events.WholeOutput(self.suite.latest_output))
        else:
            raise UsageError("No tests have run yet, and nothing runs in the background.")

    def offer_outputs(self, task: Task) -> None:
        """Each output is offered once, for the message that follows it."""
        if task.session.phase != "send":
            return
        for program in self.background.programs:
            if (text := program.take_unsent()).strip():
                self._keep(program.command, program.title, text)
        if not self._outputs:
            return
        chosen = self.ui.ask(SendOutputs(list(self._outputs)))
        if chosen is None:
            chosen = list(self._outputs) if self.approvals.has("read") else []
        for command in (each for each in self._outputs if each in chosen):
            title, text = self._outputs[command]
            text, room = (
                self.commands.output_check.cleared(command, text),
                _ROOM // max(len(chosen), 3),
            )
            task.outbox.add(
                program_output(task.sender.gate, f"{title}, run by the user", text, room)
            )
        self.forget()

    def forget(self) -> None:
        self._outputs.clear()

    def _keep_stopped(self, command: str) -> None:
        if printed := self.commands.printed_so_far():
            self._keep(command, title_of(command, "until the user stopped it"), printed)

    def _keep(self, command: str, title: str, text: str) -> None:
        self._outputs.pop(command, None)
        self._outputs[command] = title, text
        self._outputs = dict(list(self._outputs.items())[-_MOST_OFFERED:])
