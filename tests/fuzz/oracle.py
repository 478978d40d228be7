"""What no input may cause: a foreign exception, a hang, or a write outside the project."""

import os
import signal
import sys
import tempfile
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from nova_core.errors import NovaError

CPU_SECONDS = 5
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# For each audit event, the places of its paths and of the descriptor they may be relative to.
_EVENTS = {
    "os.chmod": ((0,), 2),
    "os.link": ((1,), 3),
    "os.mkdir": ((0,), 2),
    "os.remove": ((0,), 1),
    "os.rename": ((0, 1), 3),
    "os.rmdir": ((0,), 1),
    "os.symlink": ((1,), 2),
}
_allowed = []


class Hang(BaseException):
    """Like Escape, it is no Exception, so that nothing under test can swallow it."""


class Escape(BaseException):
    pass


def judge(target, data, folder):
    """Give one input to a target. It may write to `project`, `home` and `temp` in `folder`."""
    with _deadline(), confined(folder), suppress(NovaError):
        target.check(data, folder)


@contextmanager
def confined(folder):
    """Stop a stray write before it happens, so that a faulty guard harms nothing."""
    _start_auditing()
    places = [folder.resolve() / name for name in ("project", "home", "temp")]
    for place in places:
        place.mkdir(exist_ok=True)
    _allowed[:] = places
    usual, tempfile.tempdir = tempfile.tempdir, str(places[-1])
    try:
        yield
    finally:
        _allowed.clear()
        tempfile.tempdir = usual


@cache
def _start_auditing():
    sys.addaudithook(_audit)


def _audit(event, arguments):
    if not _allowed:
        return
    if event == "open" and arguments[2] & _WRITING:
        _check(arguments[0])
    elif event in _EVENTS:
        places, descriptor = _EVENTS[event]
        for place in places if arguments[descriptor] in (-1, None) else ():
            _check(arguments[place])


def _check(name):
    if isinstance(name, int) or os.fsdecode(name) == os.devnull:
        return
    path = Path(os.path.realpath(os.fsdecode(name)).removeprefix("\\\\?\\"))
    harmless = "__pycache__" in path.parts or path in _allowed[0].parents
    inside = any(path.is_relative_to(place) for place in _allowed)
    if path.is_relative_to(_allowed[0] / ".git") or not (inside or harmless):
        raise Escape(path)


@contextmanager
def _deadline():
    """Counted in processor time, so that a busy machine raises no alarm. Windows has no timer."""
    if not hasattr(signal, "setitimer"):
        yield
        return

    def stop(*_):
        raise Hang(f"more than {CPU_SECONDS} s of processor time")

    usual = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, usual)
