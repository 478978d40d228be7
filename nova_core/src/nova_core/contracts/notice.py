"""The base of events and questions."""

from dataclasses import dataclass
from typing import dataclass_transform


@dataclass_transform()
class Notice:
    """Each subclass is a dataclass. Generating these methods for each would slow every start."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.__doc__ = cls.__doc__ or " "
        dataclass(cls, repr=False, eq=False)

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __repr__(self) -> str:
        fields = (f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({', '.join(fields)})"
