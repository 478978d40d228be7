"""Running a command in the project, with its output shown as it comes."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from nova_core.changes.confinement import Confinement, Enclosure
from nova_core.changes.steps import Steps
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.running import CommandResult
from nova_core.errors import NovaError
from nova_core.masking.environment import secret_variables
from nova_core.masking.output_check import OutputCheck
from nova_core.masking.secrets import Secrets
from nova_core.project.files import ProjectFiles
from nova_core.state.log import RunLog
from nova_core.system.display import one_line
from nova_core.system.nesting import running_command
from nova_core.system.process import Running, Watch, execute, find_program
from nova_core.system.shell import Shell

Shown = Literal["all", "progress", "nothing"]
"""Of a program's output. With nobody there, `progress` is all of it too, for the log."""
_LINES_KEPT = 2000


def title_of(command: str, ending: str) -> str:
    return f"OUTPUT of `{one_line(command, 200)}` ({ending})"


@dataclass
class Commands:
    steps: Steps
    files: ProjectFiles
    secrets: Secrets
    output_check: OutputCheck
    confinement: Confinement
    settings: LayeredSettings
    ui: FrontEnd
    log: RunLog
    waiting: Callable[[Watch], AbstractContextManager[Watch]] = nullcontext
    """Surrounds the wait for a program, and may wrap the function that is given its output."""
    _printed: deque[str] = field(default_factory=lambda: deque(maxlen=_LINES_KEPT))
    _shown: Shown = "all"

    @property
    def shell(self) -> Shell:
        return Shell(self.settings.config.commands.shell)

    def describe(self) -> str:
        """How and where a model's commands run, for the model."""
        words, wrapper = self.shell.describe().rstrip("."), self.settings.config.commands.wrapper
        if self.confinement.is_on:
            return (
                f"{words}, unasked, in a sandbox: no network, .git read-only. If it needs more,"
                ' add "outside": true, and the user is asked'
            )
        return (
            f"{words}, but as the last argument of `{self.shell.join(wrapper)}`"
            if wrapper
            else words
        )

    def kept_from_model(self) -> list[str]:
        """The environment variables that a model's command goes without."""
        return secret_variables(self.secrets, self.settings.config.commands.pass_env)

    def announce(self, command: str) -> None:
        self.ui.report(events.Activity("run", one_line(command)))
        self.log.write("run", self.secrets.redact(command))
        self._printed.clear()

    def run(
        self,
        command: str,
        ms: int,
        known_as: str = "",
        cwd: str = "",
        without: Sequence[str] = (),
        enclosure: Enclosure = "none",
    ) -> tuple[str, CommandResult]:
        """Run a command line from start to finish. Gives its output's title for a model, too."""
        self.announce(command)
        with self.steps.recording(command, cwd):
            result = self.execute(command, self.files.root / cwd, ms, without, enclosure=enclosure)
            self.ui.report(events.CommandEnded(result.status, ms / 1000))
        ending = f"exit status {result.status}"
        if result.status is None:
            ending = f"timed out and was stopped after {ms / 1000:g} s"
        return title_of(known_as or command, ending), result

    def run_in_terminal(self, command: str) -> tuple[str, CommandResult]:
        """The same for the person's own, which may ask them things."""
        from nova_core.system.live_terminal import run_in_terminal

        self.announce(command)
        root, most = self.files.root, self.settings.config.commands.max_output_bytes
        with self.steps.recording(command), running_command():
            start, env = self.shell.prepare(command, root, root, attended=True)
            done = run_in_terminal(command, start, root, env | self.steps.variables, most)
            self.ui.report(events.CommandEnded(done.status, 0))
        self.files.refresh()
        return title_of(command, f"exit status {done.status}"), CommandResult(
            done.status, done.stdout
        )

    @contextmanager
    def starting(
        self, command: str, cwd: str, without: Sequence[str], enclosure: Enclosure
    ) -> Iterator[Running]:
        """For one that runs on after the block. Only while a step is being recorded."""
        folder, most = self.files.root / cwd, self.settings.config.commands.max_output_bytes
        with self._prepared(command, folder, without, enclosure, background=True) as (start, env):
            yield Running(start, folder, env, most)

    def execute(
        self,
        command: str | Sequence[str],
        folder: Path,
        ms: int,
        without: Sequence[str] = (),
        *,
        variables: Mapping[str, str] | None = None,
        shown: Shown = "all",
        enclosure: Enclosure = "none",
    ) -> CommandResult:
        """Only while a step is being recorded."""
        self._printed.clear()
        self._shown = shown
        try:
            with (
                running_command(),
                self._prepared(command, folder, without, enclosure) as (start, env),
                self.waiting(self.show) as watch,
            ):
                done = execute(
                    start,
                    folder,
                    {**env, **(variables or {})},
                    timeout=ms / 1000,
                    max_bytes=self.settings.config.commands.max_output_bytes,
                    merge=True,
                    watch=watch,
                )
        finally:
            self._shown = "all"
            self.show("", "")
            self.files.refresh()
        if enclosure == "sandbox":
            self.confinement.check_started(done.status, done.stdout)
        return CommandResult(done.status, done.stdout)

    @contextmanager
    def _prepared(
        self,
        command: str | Sequence[str],
        folder: Path,
        without: Sequence[str],
        enclosure: Enclosure,
        *,
        background: bool = False,
    ) -> Iterator[tuple[str | list[str], dict[str, str]]]:
        if enclosure == "wrapper":  # the line goes whole, as its programs may exist only in there
            line = command if isinstance(command, str) else self.shell.join(command)
            program, *arguments = self.settings.config.commands.wrapper
            if (found := find_program(program)) is None:  # never one of the project's own
                raise NovaError(f"commands.wrapper names {program!r}, which is not on PATH.")
            command = [found, *arguments, line]
        start, env = self.shell.prepare(command, folder, self.files.root, without)
        env |= self.steps.variables
        if enclosure != "sandbox":
            yield start, env
            return
        argv = [start] if isinstance(start, str) else start
        with self.confinement.inside(argv, env, folder, background=background) as confined:
            yield confined

    def printed_so_far(self) -> str:
        """The end of what the latest command printed, for when it was stopped."""
        return "".join(self._printed)

    def show(self, ended: str, growing: str) -> None:
        self._printed.extend(ended.splitlines(keepends=True))
        if self._shown == "nothing":
            return
        if self.ui.interactive and self._shown == "progress":
            latest = (line for line in (growing, *reversed(self._printed)) if line.strip())
            self.ui.report(events.CommandOutput("", next(latest, "").strip()))
        elif self.ui.interactive:
            self.ui.report(events.CommandOutput(ended, growing))
        elif ended:  # with nobody there it goes to a log, which others may read
            self.ui.report(events.CommandOutput(self.secrets.redact(ended), ""))
