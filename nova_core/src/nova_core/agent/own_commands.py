"""Commands that the person runs from the shell. They cost no message."""

from dataclasses import dataclass, field

from nova_core.agent.task import Task
from nova_core.changes import suite
from nova_core.changes.commands import Commands
from nova_core.changes.suite import Suite
from nova_core.chat.items import Output
from nova_core.config.approvals import Approvals
from nova_core.config.settings import LayeredSettings
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import SendOutputs
from nova_core.errors import NovaError
from nova_core.system.display import shortened

_MOST_OFFERED = 3
_LONGEST = 12_000  # so that the outputs and the task fit one message


@dataclass
class OwnCommands:
    commands: Commands
    suite: Suite
    approvals: Approvals
    settings: LayeredSettings
    ui: FrontEnd
    _outputs: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The title and text of each command's latest output, until the next message."""

    def run(self, command: str) -> None:
        title, result = self.commands.run(command, self.settings.config.commands.test_timeout_ms)
        self._keep(command, title, result.output)

    def test(self) -> None:
        self.suite.offer_command(again=True)
        if not self.suite.configured():
            raise NovaError("No tests are configured. Set `tests` in nova.toml, or type !COMMAND.")
        for result in self.suite.run(self.commands.files.root):
            title = f"OUTPUT of `{result.command}` ({result.status})"
            self._keep(result.command, title, suite.details(result))

    def offer_outputs(self, task: Task) -> None:
        """Each output is offered once, for the message that follows it."""
        if not self._outputs or task.session.phase != "send":
            return
        agreed = self.ui.ask(SendOutputs(list(self._outputs)))
        if agreed or (agreed is None and self.approvals.has("read")):
            gate = task.sender.gate
            for command, (title, text) in self._outputs.items():
                text = self.commands.output_check.cleared(command, text)
                masked = shortened(gate.output("output", text).text, _LONGEST)
                task.outbox.add(
                    Output.of(f"{title}, run by the user", gate.output("output", masked))
                )
        self.forget()

    def forget(self) -> None:
        self._outputs.clear()

    def _keep(self, command: str, title: str, text: str) -> None:
        self._outputs.pop(command, None)
        self._outputs[command] = title, text
        self._outputs = dict(list(self._outputs.items())[-_MOST_OFFERED:])
