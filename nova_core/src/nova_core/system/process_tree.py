"""Starting a process so that it can later be killed with everything it started."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import psutil

_MOST_ROUNDS = 20  # a process may start another as it is being ended

if sys.platform == "win32":
    import ctypes
    from ctypes.wintypes import HANDLE

    _CREATE_SUSPENDED, _KILL_ON_JOB_CLOSE, _EXTENDED_LIMITS = 0x4, 0x2000, 9

    class ProcessTree:
        """A job object, which holds every descendant, even one whose parent has gone."""

        def __init__(self, command: str | list[str], env: Mapping[str, str], **options: Any):
            self._kernel = ctypes.WinDLL("kernel32")
            self._kernel.CreateJobObjectW.restype = HANDLE
            # Its console is a hidden one, so that a password prompt can't take over Nova's.
            hidden = 0 if options.pop("in_terminal", False) else subprocess.CREATE_NO_WINDOW
            flags = _CREATE_SUSPENDED | hidden
            self.root = subprocess.Popen(command, env=env, creationflags=flags, **options)
            handle = HANDLE(int(self.root._handle))  # type: ignore[attr-defined]
            self._job = HANDLE(self._kernel.CreateJobObjectW(None, None))
            self._kernel.AssignProcessToJobObject(self._job, handle)
            ctypes.WinDLL("ntdll").NtResumeProcess(handle)

        def kill(self) -> None:
            self._kernel.TerminateJobObject(self._job, 1)
            self.root.kill()

        def end_with_nova(self) -> None:
            """Until `close`. However Nova ends, its handle of the job is closed."""
            self._limit(_KILL_ON_JOB_CLOSE)

        def close(self) -> None:
            self._limit(0)  # a finished command may leave a daemon on purpose, as Gradle does
            self._kernel.CloseHandle(self._job)

        def _limit(self, flags: int) -> None:
            limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
            limits[4] = flags
            size = ctypes.sizeof(limits)
            self._kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, limits, size)

else:

    class ProcessTree:
        """A session, plus a mark in the environment that finds daemons which have left it."""

        def __init__(self, command: str | list[str], env: Mapping[str, str], **options: Any):
            self._mark = f"NOVA_TREE_{os.urandom(8).hex()}"
            self._watchman: subprocess.Popen[bytes] | None = None
            marked = {**env, self._mark: "1"}
            self.root = subprocess.Popen(command, env=marked, start_new_session=True, **options)

        def kill(self) -> None:
            # Stopped processes can't fork, and keep the links to their children intact.
            members = {self.root.pid}
            try:
                _signal(-self.root.pid, signal.SIGSTOP)
                while found := self._more_members(members):
                    members |= found
                    for pid in found:
                        _signal(pid, signal.SIGSTOP)
            finally:
                for pid in (-self.root.pid, *members):
                    _signal(pid, signal.SIGKILL)

        def end_with_nova(self) -> None:
            """Until `close`. However Nova ends, the pipe to a small watchman is closed."""
            self._watchman = subprocess.Popen(
                ["/bin/sh", "-c", f"read _; kill -s KILL -- -{self.root.pid}"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

        def close(self) -> None:
            if self._watchman:
                self._watchman.kill()
                self._watchman.communicate()

        def _more_members(self, known: set[int]) -> set[int]:
            import psutil

            found = set()
            for pid in set(psutil.pids()) - known - {0}:
                with suppress(psutil.Error, OSError):
                    process = psutil.Process(pid)
                    if (
                        os.getsid(pid) == self.root.pid
                        or process.ppid() in known
                        or self._mark in process.environ()
                    ):
                        os.kill(pid, 0)  # one that can't be stopped could fork for ever
                        found.add(pid)
            return found

    def _signal(pid: int, number: int) -> None:
        with suppress(OSError):
            os.kill(pid, number)


def marked(variable: str) -> "list[psutil.Process]":
    """The processes that have this environment variable, whoever their parent is by now."""
    import psutil

    found = psutil.process_iter(["environ"])
    return [each for each in found if variable in (each.info["environ"] or ())]


def end_marked(variable: str) -> None:
    import psutil

    for _ in range(_MOST_ROUNDS):
        for process in (found := [each for each in marked(variable) if each.pid != os.getpid()]):
            with suppress(psutil.Error):
                process.kill()
        if not found:
            return
        psutil.wait_procs(found, timeout=0.1)


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """Let a closed terminal or a `kill` run the clean-up, which they would otherwise skip."""

    def leave(number: int, _frame: object) -> None:
        raise SystemExit(128 + number)

    numbers: list[signal.Signals] = []
    if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
        fatal = (signal.SIGTERM, signal.SIGHUP)
        numbers = [each for each in fatal if signal.getsignal(each) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
