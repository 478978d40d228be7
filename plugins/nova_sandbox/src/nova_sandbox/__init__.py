"""A sandbox for the model's commands: bubblewrap on Linux and WSL2, sandbox-exec on macOS."""

import sys
from typing import TYPE_CHECKING

from nova_core.api import hookimpl

if TYPE_CHECKING:
    from nova_core.api import CommandSandbox

NOVA_API = 1


@hookimpl
def nova_sandboxes() -> list["CommandSandbox"]:
    from nova_sandbox.absent import Absent
    from nova_sandbox.bubblewrap import Bubblewrap
    from nova_sandbox.seatbelt import Seatbelt

    kinds: dict[str, type[CommandSandbox]] = {"linux": Bubblewrap, "darwin": Seatbelt}
    return [kinds.get(sys.platform, Absent)()]
