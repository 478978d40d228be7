"""What came with a patch besides its changes. It has a file of its own, beside the stored diff."""

from nova_core.state.stored import Stored


class Remarks(Stored):
    prose: str = ""
    """All that the reply said outside the patch, without its secrets."""
    last_command: str = ""
    """What the model wants run once the patch is applied, with any secret masked."""
    carried: list[str] = []
    """The files that come from an earlier reply, which was refused for other files."""
