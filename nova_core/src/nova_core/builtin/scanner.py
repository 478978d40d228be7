"""The default scanner."""

from collections.abc import Iterable
from pathlib import Path

from nova_core.api import Scanner
from nova_core.project.files import WholeProject


class BuiltinScanner(Scanner):
    """Offers every file that the ignore rules leave visible, without running Git."""

    name = "builtin"

    def scan(self, root: Path) -> Iterable[str]:
        return WholeProject(root)
