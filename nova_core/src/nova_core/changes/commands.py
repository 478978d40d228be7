"""Running a command in the project, with its output shown as it comes."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from nova_core.changes.steps import Steps
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.running import CommandResult
from nova_core.masking.environment import secret_variables
from nova_core.masking.output_check import OutputCheck
from nova_core.masking.secrets import Secrets
from nova_core.project.files import ProjectFiles
from nova_core.state.log import RunLog
from nova_core.system.display import one_line
from nova_core.system.nesting import running_command
from nova_core.system.process import Watch
from nova_core.system.shell import Shell


@dataclass
class Commands:
    steps: Steps
    files: ProjectFiles
    secrets: Secrets
    output_check: OutputCheck
    settings: LayeredSettings
    ui: FrontEnd
    log: RunLog
    waiting: Callable[[Watch], AbstractContextManager[Watch]] = nullcontext
    """Surrounds the wait for a program, and may wrap the function that is given its output."""

    @property
    def shell(self) -> Shell:
        return Shell(self.settings.config.commands.shell)

    def kept_from_model(self) -> list[str]:
        """The environment variables that a model's command goes without."""
        return secret_variables(self.secrets, self.settings.config.commands.pass_env)

    def run(
        self, command: str, ms: int, known_as: str = "", cwd: str = "", without: Sequence[str] = ()
    ) -> tuple[str, CommandResult]:
        """Run a command line from start to finish. Gives its output's title for a model, too."""
        self.ui.report(events.Activity("run", one_line(command)))
        self.log.write("run", self.secrets.redact(command))
        with self.steps.recording(command, cwd):
            result = self.execute(command, self.files.root / cwd, ms, without)
            self.ui.report(events.CommandEnded(result.status, ms / 1000))
        ending = f"exit status {result.status}"
        if result.status is None:
            ending = f"timed out and was stopped after {ms / 1000:g} s"
        return f"OUTPUT of `{one_line(known_as or command, 200)}` ({ending})", result

    def execute(
        self, command: str | Sequence[str], folder: Path, ms: int, without: Sequence[str] = ()
    ) -> CommandResult:
        """Only while a step is being recorded."""
        try:
            with running_command(), self.waiting(self._show) as watch:
                done = self.shell.run(
                    command,
                    folder,
                    timeout=ms / 1000,
                    max_bytes=self.settings.config.commands.max_output_bytes,
                    environment_of=self.files.root,
                    watch=watch,
                    variables=self.steps.variables,
                    without=without,
                )
        finally:
            self._show("", "")
            self.files.refresh()
        return CommandResult(done.status, done.stdout)

    def _show(self, ended: str, growing: str) -> None:
        if self.ui.interactive:
            self.ui.report(events.CommandOutput(ended, growing))
        elif ended:  # with nobody there it goes to a log, which others may read
            self.ui.report(events.CommandOutput(self.secrets.redact(ended), ""))
