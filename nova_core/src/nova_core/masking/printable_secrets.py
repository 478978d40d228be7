"""Learning the secrets that a program might print without the words that give them away."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from nova_core.config.outer import outer_folders
from nova_core.errors import NovaError
from nova_core.masking.secrets import DetectorFailed, Secrets
from nova_core.project.files import MAX_FILE_BYTES, ProjectFiles
from nova_core.system.display import counted
from nova_core.system.files import is_link
from nova_core.visibility import built_in_rules
from nova_core.visibility.paths import read_regular

_SECONDS = 3
_LARGEST_BYTES = 1024 * 1024
_PATH_WORD = re.compile(r"[\w./\\@+-]+")
_SETTINGS = re.compile(
    r"(?i)^\.|env|secret|cred|passw|token|setting|conf|local|^id_|"
    r"\.(json|ya?ml|toml|ini|cfg|xml|properties|tfvars|pem|key)$"
)
_NOT_THE_PROJECTS = [
    *(".git", ".hg", ".svn", ".nova_agents", *built_in_rules.DEPENDENCIES),
    *(rule.removesuffix("/") for rule in built_in_rules.DEFAULTS if rule.endswith("/")),
]


@dataclass
class PrintableSecrets:
    """Hidden files are read here too, for masking alone: nothing of them is stored or sent."""

    files: ProjectFiles
    secrets: Secrets
    warn: Callable[[str], None]
    _learnt: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Each file that has been read, with its size and time, so that it is not read again."""

    def learn(self, command: str, output: str) -> None:
        """The likeliest files come first, then the rest for as long as the time allows."""
        variables = "".join(f"{name}={value}\n" for name, value in os.environ.items())
        self.secrets.learn(variables, ".env")
        words = _PATH_WORD.findall(f"{command}\n{output}")
        named = {word.replace("\\", "/").rstrip(".").rpartition("/")[2] for word in words}
        visible = set(self.files.paths())

        def rank(path: str) -> tuple[bool, bool, bool, int]:
            name = path.rpartition("/")[2]
            likeliest = name in named or ".env" in name
            return not likeliest, not _SETTINGS.search(name), path in visible, path.count("/")

        paths = sorted(visible.union(self._settings_files()), key=rank)
        deadline = time.process_time() + _SECONDS
        for done, path in enumerate(paths):
            if time.process_time() > deadline:
                self.warn(
                    f"{counted(len(paths) - done, 'file')} could not be searched for secrets in"
                    " time. One of theirs that the command printed without its name is not masked."
                )
                return
            self._learn_file(path, hidden=path not in visible)

    def _learn_file(self, path: str, *, hidden: bool) -> None:
        file = self.files.root / path
        try:
            status = file.stat()  # a program follows a link such as .env -> ../shared/.env too
            if self._learnt.get(path) != (stamp := (status.st_size, status.st_mtime_ns)):
                limit = MAX_FILE_BYTES if self.files.forms.of(path) else _LARGEST_BYTES
                data = read_regular(file.resolve() if hidden else file, limit, path)
                self.secrets.learn(self.files.forms.to_scan(path, data or b""), path, hidden=hidden)
                self._learnt[path] = stamp
        except DetectorFailed:
            raise
        except (NovaError, OSError):
            return  # binary, huge or gone

    def _settings_files(self) -> Iterator[str]:
        """Those that look like settings by their names, whether or not a rule hides them."""
        root = self.files.root
        for depth, folder in enumerate(reversed(outer_folders(root)), 1):
            with suppress(OSError):
                yield from ("../" * depth + file.name for file in folder.glob(".env*"))
        for parent, folders, names in os.walk(root):
            inside = Path(parent).relative_to(root)
            if inside.parts and not set(names + folders).isdisjoint(built_in_rules.GENERATED_MARKS):
                folders[:], names = [], []
            folders[:] = [
                name
                for name in folders
                if len(inside.parts) < 100  # os.walk recurses, and a command can nest without end
                and not is_link(Path(parent, name))
                and not any(fnmatch(name, pattern) for pattern in _NOT_THE_PROJECTS)
            ]
            yield from ((inside / name).as_posix() for name in names if _SETTINGS.search(name))
