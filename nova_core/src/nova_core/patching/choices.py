"""What a person has chosen where a patch has several readings. The lander itself never asks."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nova_core.errors import Doubt


@dataclass(frozen=True)
class Choices:
    made: Mapping[Doubt, int] = field(default_factory=dict)
    preview: bool = False
    """The plan will only be shown, so a doubt that is still open takes its first reading."""

    def of(self, doubt: Doubt | None) -> int | None:
        """The index of the chosen reading, or None if the patch must be refused."""
        return self.made.get(doubt, 0 if self.preview else None) if doubt else None


NO_CHOICES = Choices()
