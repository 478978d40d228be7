"""Commands as people and models write them. A simple one runs without a shell."""

import re
import shlex
import sys
from collections.abc import Collection, Sequence
from pathlib import Path, PureWindowsPath

from nova_core.errors import ConfigError, NovaError
from nova_core.system.command_environment import command_environment
from nova_core.system.dialects import Cmd, Dialect, Posix, PowerShell, system_cmd
from nova_core.system.process import Completed, execute, missing_program
from nova_core.system.programs import find_program, is_path, path_entries, search

_DIALECTS: dict[str, Dialect] = {"cmd": Cmd(), "powershell": PowerShell(), "pwsh": PowerShell()}
_SYSTEMS = {"win32": "Windows", "darwin": "macOS", "linux": "Linux"}
_DESCRIPTIONS = {
    "cmd": "cmd.exe (one line, double quotes only, %NAME% for variables, no Unix tools)",
    "powershell": "Windows PowerShell 5.1 (no && or ||: use ; and $env:NAME for variables)",
    "pwsh": "PowerShell 7 ($env:NAME for variables)",
    "sh": "POSIX sh (no bash extensions)",
}
_GOES_TO = re.compile(
    r"""(?i)\(?\s*(?:cd(?: /d)?|pushd|Set-Location) +(?:"([^"]+)"|'([^']+)'|([^\s&;]+))\s*(?:&|;)"""
)
_PYTHONS = ("python", "python3", "py")


class Shell:
    """`configured` is the `commands.shell` setting: a name on PATH or a full path."""

    def __init__(self, configured: str | None) -> None:
        self._program = configured or _usual_shell()
        self._name = PureWindowsPath(self._program).stem.lower()
        self._dialect = _DIALECTS.get(self._name, Posix())

    @property
    def is_posix(self) -> bool:
        return isinstance(self._dialect, Posix)

    def describe(self) -> str:
        """One line that tells the model how to write commands."""
        system = _SYSTEMS.get(sys.platform, sys.platform)
        return f"{system}, {_DESCRIPTIONS.get(self._name, self._name)}"

    def split(self, command: str) -> tuple[str, ...] | None:
        """The whole argument list, or None if a shell would do more than remove quotes."""
        return self._dialect.split(command)

    def join(self, argv: Sequence[str]) -> str:
        """The arguments as the user would type them."""
        return self._dialect.join(argv)

    def one_after_another(self, lines: Sequence[str]) -> str:
        """Windows PowerShell has no `&&`."""
        return ("; " if self._name == "powershell" else " && ").join(lines)

    def run(
        self,
        command: str | Sequence[str],
        folder: Path,
        *,
        timeout: float,
        max_bytes: int,
        environment_of: Path | None = None,
    ) -> Completed:
        """Run in `folder` with stdin closed and stderr merged into stdout.

        `environment_of` is the project whose virtual environment a scratch copy borrows.
        """
        start, env = self.prepare(command, folder, environment_of or folder)
        return execute(start, folder, env, timeout=timeout, max_bytes=max_bytes, merge=True)

    def prepare(
        self,
        command: str | Sequence[str],
        folder: Path,
        project: Path,
        without: Collection[str] = (),
        *,
        attended: bool = False,
    ) -> tuple[str | list[str], dict[str, str]]:
        """What to start, and in which environment."""
        line = command.strip() if isinstance(command, str) else self.join(command)
        if not line:
            raise NovaError("The command is empty. Name a program to run.")
        argv = self.split(command) if isinstance(command, str) else command
        inside = working_folder(line, folder)
        env = command_environment(folder, project, without, inside, attended=attended)
        path = path_entries(env["PATH"])
        if argv is None or self._is_builtin(argv[0], path, typed=isinstance(command, str)):
            return self._through_shell(line, path), env
        return [_locate(argv[0], path, folder, project), *argv[1:]], env

    def _is_builtin(self, name: str, path: list[str], *, typed: bool) -> bool:
        # Typed into a shell, `dir` is the shell's own even when Git's dir.exe is on PATH.
        return bool(self._dialect.builtins.fullmatch(name)) and (typed or not search(name, path))

    def _through_shell(self, line: str, path: list[str]) -> str | list[str]:
        shell = find_program(self._program)
        if shell is None:
            raise ConfigError(
                f"The shell {self._program!r} was not found. Set commands.shell to a program on"
                " PATH or to a full path, without arguments."
            )
        lacks_python = "python" in line and not search("python", path)
        if lacks_python and self._name in ("sh", "bash", "dash", "zsh", "ksh"):
            python = _find_python("python", path)
            line = f'python() {{ {shlex.quote(python)} "$@"; }}; {line}' if python else line
        return self._dialect.invocation(shell, line)


def working_folder(line: str, folder: Path) -> Path:
    """Where a command line that starts in `folder` does its work."""
    going = _GOES_TO.match(line)
    return folder / (going[1] or going[2] or going[3]).replace("\\", "/") if going else folder


def _usual_shell() -> str:
    return system_cmd() if sys.platform == "win32" else find_program("bash") or "/bin/sh"


def _locate(name: str, path: list[str], folder: Path, project: Path) -> str:
    if is_path(name):
        # A scratch copy lacks ignored folders such as .venv and node_modules.
        places = (search(str(base.absolute() / name), ()) for base in (folder, project))
        program = next(filter(None, places), None)
    elif name in ("python", "python3"):
        program = _find_python(name, path)
    else:
        program = search(name, path)
    if program is None:
        raise missing_program(name, folder)
    return program


def _find_python(name: str, path: list[str]) -> str | None:
    names = (name, *_PYTHONS)
    # A Windows virtual environment has no python3, and must still win over the system's.
    own = [each for each in path[:1] if (Path(each).parent / "pyvenv.cfg").is_file()]
    # The python.exe in WindowsApps is often only an advertisement for the Store.
    real = [each for each in path if Path(each).name.lower() != "windowsapps"]
    found = (search(each, folders) for folders in (own, real, path) for each in names)
    return next(filter(None, found), None)
