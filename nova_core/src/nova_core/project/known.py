"""What a model has seen of a file."""

from nova_core.state.stored import Stored


class Known(Stored):
    """The lines that it was sent, of the version with this hash."""

    sha256: str
    ranges: list[tuple[int, int]] = []
    whole: bool = False
