"""The base of Nova's stored records, and reading them with care for who wrote them."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from nova_core.errors import Untrusted
from nova_core.system.records import (
    FORMAT,
    Record,
    Signer,
    check_version,
    damaged,
    read_record,
    write_record,
)

Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]
ANY_FORMAT = sys.maxsize
"""For signing, which needs no knowledge of what a record holds."""


class Stored(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, defer_build=True)

    newest_format: ClassVar[int] = FORMAT

    @classmethod
    def from_record(cls, record: Mapping[str, Any], path: Path) -> Self:
        check_version(record, path, cls.newest_format)
        try:
            return cls.model_validate(record)
        except ValidationError as error:
            first = error.errors()[0]
            raise damaged(path, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error

    def to_record(self) -> Record:
        return {"version": self.newest_format} | self.model_dump(mode="json", by_alias=True)


def foreign(what: str) -> Untrusted:
    return Untrusted(
        f"{what} was not written by your Nova: it came with the project, or was edited."
        " Look it over, then run `nova trust` if you want Nova to act on it."
    )


def adopt(path: Path, signer: Signer) -> None:
    """Sign a whole-file record as the user's own."""
    if (record := read_record(path, ANY_FORMAT)) is not None:
        write_record(path, signer.sign(record))
