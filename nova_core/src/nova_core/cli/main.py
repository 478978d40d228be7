"""The entry point. It imports next to nothing, so that Ctrl+C is clean from the first moment."""

import atexit
import gc
import io
import os
import signal
import sys
from typing import NoReturn

INTERRUPTED = 130


def main() -> NoReturn:
    try:
        _prepare_process()
        from nova_core.cli.app import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        print("\nInterrupted. Nothing is lost: `nova resume` goes on with a task.", file=sys.stderr)
        status = INTERRUPTED
    sys.exit(status)


def _prepare_process() -> None:
    # Imports make many objects and no garbage, so the usual 700 slows every command's start.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # spares the search for garbage in a process that is ending
    # `python -m`, or a stray PYTHONPATH, would let a project's files pose as modules or plugins.
    here = os.path.realpath(os.curdir) if os.path.exists(os.curdir) else ""
    own = os.path.realpath(os.path.join(__file__, "../../.."))
    if here != own and not here.startswith(os.path.realpath(sys.base_prefix) + os.sep):
        sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != here]
    # Python lists a zip file that is seldom there. Looking for plugins in it would load `zipp`.
    sys.path[:] = [entry for entry in sys.path if os.path.exists(entry or os.curdir)]
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller, as with `<&-`
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="backslashreplace")
    # A closed terminal unwinds like Ctrl+C: writes are settled, and the browser is closed.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
