"""The shell's commands for a front end that reads the lines itself."""

from contextlib import suppress

import click

from nova_core.app.parts import App
from nova_core.cli.shell import ShellCommands
from nova_core.contracts.workspace import Workspace
from nova_core.errors import NovaError, Paused
from nova_core.terminal.hosted import HostedTerminal


class GuestShell:
    """`contracts/shell.py` describes each method."""

    def __init__(self, app: App, terminal: HostedTerminal) -> None:
        self._app, self._terminal = app, terminal
        self._shell = ShellCommands(app, can_leave=False)

    @property
    def workspace(self) -> Workspace:
        return self._app.workspace

    @property
    def task(self) -> str | None:
        task = self._shell.desk.task
        return task.id if task and task.id in self._app.sessions.ids() else None

    @property
    def provider(self) -> str | None:
        if task := self._shell.desk.task:
            return task.session.provider
        with suppress(NovaError):  # the next task says what is wrong
            return chosen.name if (chosen := self._app.providers.active()) else None
        return None

    def commands(self) -> dict[str, str]:
        return {name: each.help for name, each in self._shell.commands().items()}

    def enter(self, line: str) -> None:
        terminal = self._terminal
        # The plugins' commands are click's, and look for the command that they run under.
        with click.Context(click.Command("nova"), info_name="nova", obj=terminal):
            while line:
                try:
                    self._shell.obey(line.strip(), self._shell.commands())
                except (NovaError, OSError) as error:
                    if not (terminal.for_shell and isinstance(error, Paused)):
                        terminal.report_error(error)
                finally:
                    line, terminal.for_shell = terminal.for_shell, ""

    def steer(self, text: str) -> None:
        self._terminal.steer(text)

    def take_up(self, task: str) -> None:
        app = self._app
        self._shell.desk.task = app.tasks.resume(app.sessions.load(task), app.providers.asked_for())
