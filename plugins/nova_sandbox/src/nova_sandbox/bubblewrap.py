"""The sandbox on Linux and WSL2."""

import json
import re
import subprocess
import weakref
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from nova_core.api import CommandLimits, NovaError, find_program
from nova_sandbox.common import SystemSandbox, variables
from nova_sandbox.mounts import mounts, system
from nova_sandbox.seccomp import call_filter

_APART = (
    *("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    *("--cap-drop", "ALL"),
)


class Bubblewrap(SystemSandbox):
    name = "bubblewrap"
    _into_network: Sequence[str] = ()
    """Once there is a server, the words that join the private network that it is in."""

    def obstacle(self) -> str | None:
        if not find_program("bwrap"):
            return "bubblewrap is not installed. On Debian or Ubuntu: sudo apt install bubblewrap"
        complaint = self.complaint_of([*self._start(), *system(), "/bin/sh", "-c", ":"])
        return complaint and (
            f"bubblewrap failed ({complaint}). It needs user namespaces, which WSL1 lacks and"
            " which a container or AppArmor may forbid."
        )

    def confine(
        self, argv: Sequence[str], env: Mapping[str, str], limits: CommandLimits
    ) -> tuple[list[str], dict[str, str]]:
        if limits.background and not self._into_network:
            self._into_network = self._shared_network()
        words = [*self._start(), *mounts(limits, self.temporary, self._empty)]
        # The parent is a thread, which a server may outlive. Nova ends that one by its group.
        words += [] if limits.background else ["--die-with-parent"]
        return [*words, "--chdir", str(limits.folder), "--", *argv], variables(env, "/tmp")

    def never_started(self, output: str) -> bool:
        return bool(re.fullmatch(r"(?:bwrap|nsenter): .*", output.strip()))

    @cached_property
    def _empty(self) -> Path:
        (file := self.own_folder / "empty").touch()
        return file

    @cached_property
    def _filter(self) -> Path:
        (file := self.own_folder / "filter").write_bytes(call_filter())
        return file

    def _start(self) -> list[str]:
        """Nova gives each command a session with no terminal, so `--new-session` adds nothing."""
        with_filter = ["/bin/sh", "-c", 'exec "$@" 9<"$0"', str(self._filter)]
        network = [] if self._into_network else ["--unshare-net"]
        bwrap = [_program("bwrap"), *_APART, *network, "--seccomp", "9"]
        return [*with_filter, *self._into_network, *bwrap]

    def _shared_network(self) -> list[str]:
        """A process holds it open until its input closes, which it does however Nova ends."""
        nsenter = _program("nsenter")
        apart = ["--unshare-user", "--unshare-net", "--ro-bind", "/", "/", "--json-status-fd", "2"]
        holder = subprocess.Popen(
            [_program("bwrap"), *apart, "/bin/sh", "-c", "echo ready; read _"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            text=True,
        )
        weakref.finalize(self, holder.communicate)
        if not (holder.stdout and holder.stderr and holder.stdout.readline()):
            raise NovaError("bubblewrap could not make a network for the server")
        pid = json.loads(holder.stderr.readline())["child-pid"]
        return [nsenter, f"--target={pid}", "--user", "--net", "--preserve-credentials"]


def _program(name: str) -> str:
    if (found := find_program(name)) is None:
        raise NovaError(f"{name} is not on PATH")
    return found
