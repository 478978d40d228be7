"""NEED_FILES: files, ranges of lines and folder listings."""

from dataclasses import dataclass
from typing import Self

from pydantic import model_validator

from nova_core.chat.attachments import Attachments
from nova_core.config.settings import LayeredSettings
from nova_core.protocol.replies import Fields, Names, first_given
from nova_core.tools.base import Result, Tool, Turn
from nova_core.tools.search import SearchRequest


class ReadRequest(SearchRequest):
    """A search may ride along, which saves a message."""

    statuses = ("NEED_FILES",)

    files: Names = []

    @classmethod
    def claims(cls, fields: Fields | None, prose: str) -> bool:
        return fields is not None and fields["status"] == "SEARCH" and bool(fields.get("files"))

    @classmethod
    def completed(cls, fields: Fields, prose: str) -> Fields:
        if first_given(fields, "files", "patterns"):
            return fields
        return fields | {"files": first_given(fields, "paths", "file", "path") or []}

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not self.files and not self.patterns:
            raise ValueError('"files" must list at least one entry')
        return self

    def identity(self) -> object:
        return frozenset(self.files), super().identity()


@dataclass
class Read(Tool[ReadRequest]):
    schema = ReadRequest

    attachments: Attachments
    settings: LayeredSettings

    def prompt(self) -> str:
        most = self.settings.config.protocol.max_files_per_request
        return (
            'NEED_FILES: "files": ["a/b.py", "a/big.py:120-180", "a/folder/"] gives files, line'
            f' ranges and folder listings, up to {most} at once. Add "patterns" to search the'
            " whole project too."
        )

    def handle(self, request: ReadRequest, turn: Turn) -> Result:
        return Result("looked up", self.attachments.for_model(turn.thread, request.files))
