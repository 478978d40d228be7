"""Notebooks as a file form: cells for a model and for diffs, JSON on the disk."""

import re
from collections.abc import Iterable, Iterator, Sequence

from nova_core.api import FileForm, NovaError, Saved, StandIn
from nova_notebooks import showing
from nova_notebooks.editing import edit
from nova_notebooks.images import images_in, with_images, without_images
from nova_notebooks.parsing import Cell, NotCells, parse

_JSON = re.compile(r'\A\s*[{\[]|"(?:nbformat|cell_type)"\s*:')
_JSON_LINES = re.compile(r'\\n",\r?$|"(?:cell_type|source|nbformat|outputs)":', re.MULTILINE)
_UNSEEN = ("outputs", "attachments", "metadata")


class NotebookForm(FileForm):
    name = "notebook"
    suffixes = (".ipynb",)

    def source(self, stored: str) -> str:
        try:
            return showing.code_only(parse(stored))
        except NotCells as error:
            raise NovaError(f"can only be patched as JSON, not as cells: {error}") from error

    def show(self, path: str, stored: str) -> Iterable[str | StandIn]:
        try:
            return showing.with_outputs(parse(stored), path)
        except NotCells:
            return [without_images(stored)]

    def save(self, edited: str, stored: str) -> Saved:
        try:
            old = parse(stored)
        except NotCells:
            old = None
        marked = self.is_structure(edited.lstrip().partition("\n")[0].rstrip())
        try:
            if not marked and (old is None or _JSON.search(edited)):
                if old is not None:  # one that is damaged already may be mended step by step
                    parse(edited)
                return Saved(with_images(edited, images_in(stored)))
            result = edit(old or parse(""), edited)
        except NotCells as error:
            raise NovaError(f"would not be a valid notebook: {error}") from error
        ignored = "changes to its outputs were left out. Only running a cell changes those"
        notes = [ignored] if result.outputs_ignored else []
        return Saved(result.text, notes, [*_losses(result.removed)])

    def is_structure(self, line: str) -> bool:
        return bool(showing.HEADING.fullmatch(line) or showing.MARKER.fullmatch(line))

    def quotes_stored_text(self, patch: str) -> bool:
        return bool(_JSON_LINES.search(patch))


def _losses(removed: Sequence[Cell]) -> Iterator[str]:
    if lost := [name for name in _UNSEEN if any(cell.fields.get(name) for cell in removed)]:
        cells = showing.counted(len(removed), "cell")
        yield f"loses {cells}, with {' and '.join(lost)} not shown here"
