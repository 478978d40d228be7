"""Running a program under a time limit and a limit on its output."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from nova_core.errors import NovaError
from nova_core.system.dialects import batch_command_line
from nova_core.system.output import Capture
from nova_core.system.process_tree import ProcessTree, unwinding_on_termination
from nova_core.system.programs import find_program as find_program
from nova_core.system.programs import is_path, path_entries, search

MAX_OUTPUT_BYTES = 16 * 1024 * 1024
_PIPE_PATIENCE = 1.0
_POLL_SECONDS = 0.1  # Windows delivers Ctrl+C only between waits

Watch = Callable[[str, str], None]
"""Takes the lines that have ended since its last call, and the line that is still growing."""


@dataclass(frozen=True)
class Completed:
    """`status` is None after a timeout. The output is decoded, with CRLF as LF."""

    status: int | None
    stdout: str
    stderr: str


def run_program(
    argv: Sequence[str],
    folder: Path,
    *,
    timeout: float,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> Completed:
    """Run a program in `folder`, without a shell. `env` replaces the whole environment.

    After `timeout` seconds, or on Ctrl+C, it is killed with all that it started. A stream longer
    than 16 MiB loses lines from its middle. Raises `NovaError` if the program can't start.

    The result has `stdout` and `stderr` as text, and a `status`, which is None after a timeout.
    """
    if not argv:
        raise NovaError("The command is empty. Name a program to run.")
    env = os.environ if env is None else env
    name = str(folder.absolute() / argv[0]) if is_path(argv[0]) else argv[0]
    program = search(name, path_entries(env.get("PATH", os.defpath)))
    if program is None:
        raise missing_program(argv[0], folder)
    command = [program, *argv[1:]]
    return execute(command, folder, env, timeout=timeout, max_bytes=MAX_OUTPUT_BYTES, stdin=stdin)


def missing_program(name: str, folder: Path) -> NovaError:
    if is_path(name):
        exists = os.path.isfile(folder / name)
        cause = "it is not executable" if exists else "there is no such file"
        remedy = "Make it so, or name its interpreter" if exists else "Check the path"
    elif name and search(str(folder.absolute() / name), ()):
        cause, remedy = "it is not on PATH", f"Write .{os.sep}{name} for the one in this folder"
    else:
        cause, remedy = "it is not on PATH", "Install it, or give its full path"
    return NovaError(f"Can't run {name!r}: {cause}. {remedy}.")


def execute(
    command: str | list[str],
    folder: Path,
    env: Mapping[str, str],
    *,
    timeout: float,
    max_bytes: int,
    stdin: bytes = b"",
    merge: bool = False,
    watch: Watch | None = None,
) -> Completed:
    """Run a program given by absolute path. A string is a finished Windows command line.

    With `merge`, stdout holds both streams as a terminal would leave them. `watch` gets
    stdout as it comes.
    """
    with (
        unwinding_on_termination(),
        closing(Running(command, folder, env, max_bytes, stdin, merge)) as running,
    ):
        status = None
        try:
            status = running.wait(timeout, watch)
        finally:
            if status is None:
                running.kill()
        texts = running.finish(watch)
    return Completed(status, texts[0], "" if merge else texts[1])


class Running:
    """A program that has been started, with its output gathering."""

    def __init__(
        self,
        command: str | list[str],
        folder: Path,
        env: Mapping[str, str],
        max_bytes: int,
        stdin: bytes = b"",
        merge: bool = True,
    ) -> None:
        self.tree = start(
            command,
            folder,
            env,
            stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merge else subprocess.PIPE,
        )
        root = self.tree.root
        pipes = filter(None, (root.stdout, root.stderr))
        self.captures = [Capture(pipe, max_bytes, on_screen=merge) for pipe in pipes]
        if root.stdin:
            threading.Thread(target=_feed, args=(root.stdin, stdin), daemon=True).start()

    def wait(self, timeout: float, watch: Watch | None = None) -> int | None:
        """Its exit status, or None if it is still running."""
        deadline = time.monotonic() + timeout
        while (left := deadline - time.monotonic()) > 0:
            with suppress(subprocess.TimeoutExpired):
                return self.tree.root.wait(min(left, _POLL_SECONDS))
            if watch:
                watch(*self.captures[0].news())
        return self.tree.root.poll()

    def kill(self) -> None:
        self.tree.kill()
        self.wait(5)

    def finish(self, watch: Watch | None) -> list[str]:
        texts = [capture.text(_PIPE_PATIENCE) for capture in self.captures]
        if watch:
            watch(*self.captures[0].news(last=True))
        return texts

    def close(self) -> None:
        self.tree.close()


def start(
    command: str | list[str], folder: Path, env: Mapping[str, str], **options: Any
) -> ProcessTree:
    name = command if isinstance(command, str) else command[0]
    if not os.path.isdir(folder):
        raise NovaError(f"Can't run {name}: the folder {folder} does not exist.")
    if sys.platform == "win32" and isinstance(command, list):
        is_batch = name.lower().endswith((".bat", ".cmd"))
        command = batch_command_line(command) if is_batch else command
    try:
        tree = ProcessTree(command, env, cwd=folder, bufsize=0, **options)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise NovaError(f"Can't run {name}: {cause}. Check that it runs in a terminal.") from error
    tree.end_with_nova()
    return tree


def _feed(pipe: IO[bytes], data: bytes) -> None:
    rest = memoryview(data)
    with suppress(OSError), pipe:  # the program may exit without reading
        while rest:
            rest = rest[os.write(pipe.fileno(), rest[:65536]) :]
