"""The parsers run in a process of their own.

Some inputs make a parser run for hours or overflow its stack, in C code that Python can't
interrupt. Then only that process is lost, and the next file gets a new one.
"""

import json
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from typing import Any

from nova_core.api import NovaError

MAX_CHARACTERS = 2_000_000


class Worker:
    """Starts on first use, and ends with this object or with Nova."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def ask(self, job: str, *texts: str | None) -> list[Any]:
        """The answer of a job in `parsing/__main__.py`. Empty if the texts defeat the parser."""
        if any(len(text or "") > MAX_CHARACTERS for text in texts):
            return []
        with self._lock:
            process, line = self._process or self._start(), b""
            assert process.stdin
            assert process.stdout
            try:
                with suppress(OSError):
                    process.stdin.write(json.dumps([job, *texts]).encode() + b"\n")
                    process.stdin.flush()
                    line = process.stdout.readline()
            finally:
                # After Ctrl+C too, or this answer would be taken for the next file's.
                if not line.endswith(b"\n"):
                    self._process, line = None, b"[]"
                    self._stop()
        answer: list[Any] | str = json.loads(line)
        if isinstance(answer, str):
            raise NovaError(f"A parser can't be loaded: {answer}. Install nova-code again.")
        return answer

    def _start(self) -> "subprocess.Popen[bytes]":
        # -P keeps the project's own modules from being imported in place of ours.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "nova_code.parsing"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._stop = weakref.finalize(self, _end, self._process)
        return self._process


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()
