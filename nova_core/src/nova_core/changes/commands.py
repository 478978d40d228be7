"""Running a command in the project."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nova_core.config.settings import LayeredSettings
from nova_core.contracts.running import CommandResult
from nova_core.project.files import ProjectFiles
from nova_core.system.nesting import running_command
from nova_core.system.shell import Shell


@dataclass
class Commands:
    files: ProjectFiles
    settings: LayeredSettings

    @property
    def shell(self) -> Shell:
        return Shell(self.settings.config.commands.shell)

    def execute(self, command: str | Sequence[str], folder: Path, ms: int) -> CommandResult:
        with running_command():
            done = self.shell.run(
                command,
                folder,
                timeout=ms / 1000,
                max_bytes=self.settings.config.commands.max_output_bytes,
                environment_of=self.files.root,
            )
        self.files.refresh()
        return CommandResult(done.status, done.stdout)
