"""NEED_FILES: files, ranges of lines, folder listings, outlines and definitions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pydantic import model_validator

from nova_core.chat.attachments import Attachments
from nova_core.chat.finders import Finders
from nova_core.chat.items import AnyItem, Note, Output, Storage
from nova_core.config.settings import LayeredSettings
from nova_core.errors import NovaError
from nova_core.masking.secrets import DetectorFailed
from nova_core.outbound.gate import Gate
from nova_core.project.loans import LentFiles
from nova_core.project.resources import PROJECT, Resources, served
from nova_core.protocol import prompts
from nova_core.protocol.replies import Names, Request
from nova_core.protocol.segments import split_lines
from nova_core.system.display import counted, one_line
from nova_core.tools.base import Job, Result, Tool
from nova_core.tools.large_files import LargeFiles

_OUTLINE = ":outline"
_MOST_NAMESAKES = 5


class ReadRequest(Request):
    statuses = ("NEED_FILES",)
    asked_by = ("files", "definitions")
    synonyms = dict.fromkeys(("paths", "file", "path"), "files")
    only_looks = True

    files: Names = []
    definitions: Names = []

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.files or self.definitions):
            raise ValueError('"files" must list at least one entry')
        return self

    def identity(self) -> object:
        return frozenset(self.files), frozenset(self.definitions)


@dataclass
class Read(Tool[ReadRequest]):
    schema = ReadRequest

    attachments: Attachments
    finders: Finders
    storage: Storage
    settings: LayeredSettings

    def prompt(self) -> str:
        most = self.settings.config.protocol.max_files_per_request
        by_name = (
            f' "a/big.py{_OUTLINE}" gives a file\'s outline, and "definitions": ["Class.method"]'
            " gives code by its name."
        )
        return (
            'NEED_FILES: "files": ["a/b.py", "a/big.py:120-180", "a/*.css", "a/folder/"] gives'
            f" files, line ranges and folder listings, up to {most} at once."
            f"{by_name if self.finders.present else ''}"
        )

    def short_prompt(self) -> str:
        by_name = ", `DEFINITION Class.method`" if self.finders.present else ""
        return (
            "all that you lack (some 200 lines fit a message), a line each:"
            f" `READ a/b.py:120-180`, `READ a/folder/`{by_name}"
        )

    def handle(self, request: ReadRequest, job: Job) -> Result:
        most = self.settings.config.protocol.max_files_per_request
        outlined = [name for name in request.files if name.endswith(_OUTLINE)][:most]
        own = job.rules.resources_in(self.storage.files)
        items: list[AnyItem] = []
        wanted = [name.removesuffix(_OUTLINE) for name in outlined]
        wanted = self.attachments.borrowed(job.thread, wanted, own, items)
        loans = self.attachments.lending.folders(job.thread)
        items += [self._outline(name, own, loans, job.gate) for name in wanted]
        # Definitions go first, so that the end of a long answer holds what matters less.
        names: list[str] = []
        for name in dict.fromkeys(request.definitions):
            found = [] if own and own.hides_project else self.finders.definitions(name)
            places = [f"{at.path}:{at.first}-{at.last}" for at in found]
            names += [PROJECT * bool(own) + place for place in places[:_MOST_NAMESAKES]]
            if more := one_line(", ".join(places[_MOST_NAMESAKES:]), 1000):
                items.append(Note(text=f"{name} is also defined at: {more}"))
            if not places:
                items.append(Note(text=f"No definition of {name} was found. Try SEARCH."))
        names += [name for name in request.files if name not in outlined]
        names = LargeFiles(self.finders, self.storage).narrowed(names, job, items)
        items += self.attachments.for_model(job.thread, names, own)
        return Result("looked up" if any(x.is_transfer for x in items) else "nothing new", items)

    def _outline(
        self, name: str, own: Resources | None, loans: Sequence[Resources], gate: Gate
    ) -> AnyItem:
        try:
            name = own.meant_by(name)[-1] if own else name
            files, label, inner = served(name, self.storage.files, *loans, own)
            path = label + (inner := files.resolve(inner))
            folder = str(files.root) if label else None
            lent = isinstance(files, LentFiles)
            if (
                inner not in files.paths()
                or (data := self.storage.read(path, folder, lent)) is None
            ):
                return Note(text=f"Not sent: {path} does not exist.")
            if (cleared := gate.file_to_quote(path, data)) is None:
                return Note(text=prompts.withheld(path))
        except DetectorFailed:
            raise
        except NovaError as error:
            return Note(text=f"Not sent: {error}")
        rows = [
            f"{at.first}-{at.last} {at.label}" for at in self.finders.outline(path, cleared.text)
        ]
        size = counted(len(split_lines(cleared.text)), "line")
        if not rows:
            return Note(text=f"{path} ({size}) has no outline. Search it, or ask for a range.")
        return Output.of(f"OUTLINE of {path} ({size})", gate.output("outline", "\n".join(rows)))
