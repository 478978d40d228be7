"""The plugin's name, its format version, and the base class of its stored records."""

from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

NAME = "review"
"""The plugin, its settings section, its storage folder and its patch check."""
GATE_CHECK = "review-gate"
"""A second objection, by which a gated patch is known even if its run is lost."""
FORMAT = 2
"""Of runs and reviews. It only adds fields to the first, which is read with their defaults."""
NOTES_FORMAT = 1
"""Of handoffs and the audit log."""


class Stored(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, defer_build=True)

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)
