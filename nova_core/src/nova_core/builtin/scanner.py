"""The default scanner."""

from nova_core.project.files import CoreScanner


class BuiltinScanner(CoreScanner):
    """Walks the project as Git would, without running Git."""

    name = "builtin"
