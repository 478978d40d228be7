"""Lending Nova's terminal to a program that the person has started, and keeping what it prints."""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

from nova_core.system.output import Capture, decode_output
from nova_core.system.process import Completed, start
from nova_core.system.process_tree import ProcessTree, unwinding_on_termination

_PATIENCE = 1.0


def run_in_terminal(
    command: str | list[str], folder: Path, env: Mapping[str, str], max_bytes: int
) -> Completed:
    """It has no time limit, and Ctrl+C is the program's to answer."""
    with unwinding_on_termination():
        status, capture = _run(command, folder, env, max_bytes)
    return Completed(status, capture.text(_PATIENCE), "")


def _echo(chunk: bytes) -> None:
    sys.stderr.buffer.write(chunk)
    sys.stderr.buffer.flush()


if sys.platform == "win32":

    def _run(
        command: str | list[str], folder: Path, env: Mapping[str, str], max_bytes: int
    ) -> tuple[int, Capture]:
        """It shares the console and its keyboard. Its output takes a pipe, so as to be kept."""
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with closing(start(command, folder, env, in_terminal=True, **streams)) as tree:
            assert tree.root.stdout
            capture = Capture(tree.root.stdout, max_bytes, on_screen=True, copy_to=_echo_text)
            try:
                while tree.root.poll() is None:
                    with suppress(subprocess.TimeoutExpired):
                        tree.root.wait(0.1)
            except KeyboardInterrupt:
                tree.kill()
            return tree.root.wait(), capture

    def _echo_text(chunk: bytes) -> None:
        _echo(decode_output(chunk).replace("\n", "\r\n").encode())

else:
    import fcntl
    import select
    import termios
    import tty

    def _run(
        command: str | list[str], folder: Path, env: Mapping[str, str], max_bytes: int
    ) -> tuple[int, Capture]:
        """It gets a terminal of its own, whose keys and screen are passed on as they come."""
        keyboard, (ours, theirs) = sys.stdin.fileno(), os.openpty()
        modes = termios.tcgetattr(keyboard)
        with open(ours, "r+b", buffering=0) as line:
            with open(theirs, "r+b", buffering=0):
                termios.tcsetattr(theirs, termios.TCSANOW, modes)
                termios.tcsetwinsize(ours, termios.tcgetwinsize(keyboard))
                streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
                tree = start(command, folder, env, preexec_fn=_take_terminal, **streams)
            screen = open(os.dup(ours), "rb", buffering=0)  # noqa: SIM115 - the capture closes it
            capture = Capture(screen, max_bytes, on_screen=True, copy_to=_echo)
            try:
                tty.setraw(keyboard, termios.TCSADRAIN)
                _pass_keys(keyboard, line.fileno(), tree)
                capture.text(_PATIENCE)
            finally:
                termios.tcsetattr(keyboard, termios.TCSADRAIN, modes)
                if tree.root.poll() is None:
                    tree.kill()
        return tree.root.wait(), capture

    def _take_terminal() -> None:
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    def _pass_keys(keyboard: int, line: int, tree: ProcessTree) -> None:
        while tree.root.poll() is None:
            with suppress(OSError, termios.error):  # the program is closing its terminal
                if (size := termios.tcgetwinsize(keyboard)) != termios.tcgetwinsize(line):
                    termios.tcsetwinsize(line, size)
                if select.select([keyboard], [], [], 0.02)[0] and tree.root.poll() is None:
                    if not (keys := os.read(keyboard, 1024)):
                        return
                    os.write(line, keys)
