"""Systems for which Nova has no sandbox."""

import sys
from collections.abc import Mapping, Sequence

from nova_core.api import CommandLimits, CommandSandbox, NovaError


class Absent(CommandSandbox):
    name = "absent"

    def obstacle(self) -> str:
        system = {"win32": "Windows"}.get(sys.platform, sys.platform)
        return (
            f"Nova has no sandbox on {system}. The setting commands.wrapper runs the model's"
            " commands through a program of your choice."
        )

    def confine(
        self, argv: Sequence[str], env: Mapping[str, str], limits: CommandLimits
    ) -> tuple[list[str], dict[str, str]]:
        raise NovaError(self.obstacle())
