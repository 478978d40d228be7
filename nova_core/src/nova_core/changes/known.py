"""What a model has seen of a file."""

from functools import cached_property
from typing import Any

from pydantic import ConfigDict, model_validator

from nova_core.state.stored import Stored
from nova_core.system.records import sha256

_KEPT_BYTES = 32 * 1024 * 1024


class Known(Stored):
    """The lines that it was sent, of the version with this hash."""

    model_config = ConfigDict(frozen=True)

    sha256: str
    ranges: list[tuple[int, int]] = []
    whole: bool = False

    @cached_property
    def as_text(self) -> str:
        """Made once, since a task saves all that it has read several times for each message."""
        spans = (f"{first}-{last}" for first, last in self.ranges)
        return " ".join([self.sha256, "whole" if self.whole else "part", *spans])

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, stored: Any) -> Any:
        if not isinstance(stored, str):
            return stored
        digest, extent, *spans = stored.split()
        ranges = [span.split("-") for span in spans]
        return {"sha256": digest, "whole": extent == "whole", "ranges": ranges}


class Versions:
    """The bytes of files as they were sent or patched, by hash. Never written to the disk.

    With them a patch can be merged into a file that the person has edited meanwhile.
    """

    def __init__(self) -> None:
        self._kept: dict[str, bytes] = {}

    def keep(self, data: bytes | None) -> None:
        if data is not None:
            digest = sha256(data)
            self._kept[digest] = self._kept.pop(digest, data)
        while sum(map(len, self._kept.values())) > _KEPT_BYTES:
            del self._kept[next(iter(self._kept))]

    def get(self, digest: str) -> bytes | None:
        return self._kept.get(digest)
