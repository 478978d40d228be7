"""What an export holds: stamped documents, and `feature.json` with the facts around them."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field, field_validator

from nova_spec.footprints import Footprint
from nova_spec.registry.place import NAME
from nova_spec.registry.rows import Decision

MANIFEST, FORMAT = "feature.json", 2


class Stamp(BaseModel, defer_build=True):
    """The fields above a document. The hash is that of the text that was approved."""

    id: str
    version: int = Field(ge=1, le=10**9)
    sha256: str
    validated_at: AwareDatetime
    validated_by: str

    @field_validator("validated_at")
    @classmethod
    def _in_whole_seconds(cls, moment: datetime) -> datetime:
        return moment.replace(microsecond=0)

    @property
    def at(self) -> str:
        return self.validated_at.isoformat()

    def above(self, text: str) -> str:
        facts = self.model_dump() | {"validated_at": self.at}
        lines = [f"{name}: {json.dumps(each, ensure_ascii=False)}" for name, each in facts.items()]
        return "\n".join(["---", *lines, "---", "", text])


class Patch(BaseModel, defer_build=True):
    id: str
    status: str = "APPLIED"
    paths: list[str]
    tests: str
    footprints: list[Footprint] = []

    @property
    def failed_tests(self) -> bool:
        return self.tests not in ("passed", "no_tests", "not run")


class Built(BaseModel, defer_build=True):
    """A finished task."""

    task: str
    requirement: str
    chain: str
    """Empty if it is not known, and the task is taken to fit the exported documents."""
    patches: list[Patch]


class Manifest(BaseModel, defer_build=True):
    version: int = FORMAT
    name: Annotated[str, Field(pattern=f"^{NAME}$")]
    validated: dict[str, str]
    """The hash of each document that was validated. Any other file is left from an older export."""
    amendments: dict[str, str] = {}
    """What the next version of a document must take in."""
    decisions: list[Decision] = []
    built: list[Built] = []


@dataclass(frozen=True)
class Exported:
    path: str
    text: str
    stamp: Stamp | None
    edited: bool
    """Its text is not the one that was approved."""
    approved: bool


@dataclass(frozen=True)
class Export:
    folder: str
    name: str
    documents: dict[str, Exported]
    """Each after its sources."""
    manifest: Manifest | None
    """None in an older export, which has only the documents and the matrix."""
    built: list[Built]

    @property
    def decisions(self) -> list[Decision]:
        return self.manifest.decisions if self.manifest else []

    @property
    def newest(self) -> float:
        stamps = (each.stamp for each in self.documents.values() if each.stamp)
        return max((each.validated_at.timestamp() for each in stamps), default=0)
