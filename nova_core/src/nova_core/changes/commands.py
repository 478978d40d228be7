"""Running a command in the project, and learning the secrets that it might print."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nova_core.config.settings import LayeredSettings
from nova_core.contracts.running import CommandResult
from nova_core.project.files import ProjectFiles
from nova_core.project.secrets import Secrets
from nova_core.system.nesting import running_command
from nova_core.system.shell import Shell

_PATH_WORD = re.compile(r"[\w./\\@+-]+")
_MOST_FILES = 5000
_SECONDS = 3


@dataclass
class Commands:
    files: ProjectFiles
    secrets: Secrets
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

    def learn_secrets(self, command: str, output: str) -> None:
        """A program may print a file's secret without the words by which a detector knows it.

        The files that are named come first, then the rest for as long as the time allows.
        """
        words = _PATH_WORD.findall(f"{command}\n{output}")
        names = {word.replace("\\", "/").rstrip(".").rpartition("/")[2] for word in words}
        paths = sorted(self.files.paths(), key=lambda path: path.rpartition("/")[2] not in names)
        deadline = time.process_time() + _SECONDS
        limit = self.settings.config.protocol.max_file_size_bytes
        for path, text in self.files.texts(paths[:_MOST_FILES], limit):
            self.secrets.learn(text, path)
            if time.process_time() > deadline:
                break
