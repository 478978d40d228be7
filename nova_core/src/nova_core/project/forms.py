"""How a project file's bytes become text, and how edited text becomes its bytes again.

There are two layers: the file's encoding, and for a notebook its JSON. Whatever shows, searches or
patches a file goes through here, so all agree on its lines.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from nova_core.errors import NovaError, PatchRefused
from nova_core.project.encodings import StatedEncodings, WrongEncoding
from nova_core.project.notebook import showing
from nova_core.project.notebook.editing import Edited, edit
from nova_core.project.notebook.images import images_in, with_images, without_images
from nova_core.project.notebook.parsing import NotCells, parse
from nova_core.system.text import Decoded, NotText, decode
from nova_core.visibility.paths import is_notebook

_JSON = re.compile(r'\A\s*[{\[]|"(?:nbformat|cell_type)"\s*:')


class Form(Enum):
    """What a notebook is taken as. Any other file is the same text in all three."""

    CELLS = auto()
    CODE_ONLY = auto()
    JSON = auto()


@dataclass(frozen=True)
class Original:
    """The file that an edited text started from. A new one has no bytes."""

    path: str
    data: bytes


@dataclass
class Forms:
    encodings: StatedEncodings

    def decoded(self, path: str, data: bytes) -> Decoded:
        # A colon marks a plugin's file, of whose encoding the project's settings say nothing.
        stated = None if ":" in path else self.encodings.of(path)
        return stated.read(path, data) if stated else decode(data)

    def source_text(self, path: str, data: bytes) -> str:
        """The file as an editor of plain text shows it, with LF."""
        return _with_lf(self.decoded(path, data).text)

    def text(self, path: str, data: bytes) -> str:
        """What a model reads. A notebook that can't be taken apart is its JSON, less its images."""
        text = self.source_text(path, data)
        return _shown(path, text, Form.CELLS) if is_notebook(path) else text

    def to_scan(self, path: str, data: bytes) -> str:
        """All of the file's own lines, even if its stated encoding is wrong. Binary has none."""
        with suppress(NotText):
            try:
                text = self.source_text(path, data)
            except WrongEncoding:
                text = _with_lf(decode(data).text)
            return without_images(text) if is_notebook(path) else text
        return ""

    def quotable(self, path: str, data: bytes) -> list[tuple[str, str]]:
        """Each text of the file whose lines a diff or a refusal may hold, with the path."""
        texts = [self.to_scan(path, data)]
        with suppress(NovaError):
            texts += [self.text(path, data)] if is_notebook(path) else []
        return [(path, text) for text in texts if text]

    def to_edit(self, path: str, data: bytes, form: Form) -> bytes:
        """The text as UTF-8, where the bytes alone would not tell the lander how to read it."""
        with suppress(NovaError):
            if is_notebook(path) and form is not Form.JSON:
                return _shown(path, self.decoded(path, data).text, form).encode()
            if stated := self.encodings.of(path):
                return stated.read(path, data).text.encode()
        return data

    def code(self, path: str, data: bytes) -> str | None:
        """The text with LF, or a notebook's cells without their outputs. None if it is binary."""
        try:
            return _with_lf(decode(self.to_edit(path, data, Form.CODE_ONLY)).text)
        except NotText:
            return None

    def to_save(self, path: str, edited: bytes, original: Original) -> tuple[bytes, list[str]]:
        """The reverse of `to_edit`: the bytes for `path`, and notes for the person."""
        stated = self.encodings.of(path)
        if not (stated or self.encodings.of(original.path) or is_notebook(path)):
            return edited, []
        try:
            source, new = self.decoded(original.path, original.data), decode(edited)
        except NovaError as error:
            raise PatchRefused(f"{path} can't be edited: {error}") from error
        text, notes = new.text, list[str]()
        if is_notebook(path):
            text, notes = _as_notebook(path, text, source.text)
        if stated and stated != self.encodings.of(original.path):
            source = stated.read(path, b"")
        try:
            return source.encode(text), notes
        except UnicodeEncodeError as error:
            raise PatchRefused(
                f"{path} is saved as {source.encoding}, which can't hold the character"
                f" U+{ord(text[error.start]):04X} in the new text. Use an escape or another"
                " character."
            ) from error

    def why_not_cells(self, path: str, data: bytes) -> str | None:
        try:
            parse(self.decoded(path, data).text)
        except (NotCells, NovaError) as error:
            return str(error).rstrip(".")
        return None

    def cell_edit(self, path: str, after: bytes, original: Original) -> Edited | None:
        """The change as an edit of cells, if that accounts for every byte of it."""
        with suppress(NovaError, NotCells, UnicodeError):
            if is_notebook(path) and is_notebook(original.path):
                source = self.decoded(original.path, original.data)
                cells = showing.code_only(parse(self.decoded(path, after).text))
                edited = edit(parse(source.text), cells)
                return edited if source.encode(edited.text) == after else None
        return None


@lru_cache(maxsize=4)
def _shown(path: str, text: str, form: Form) -> str:
    try:
        notebook = parse(text)
    except NotCells:
        return without_images(text)
    if form is Form.CELLS:
        return showing.with_outputs(notebook, path)
    return showing.code_only(notebook)


def _as_notebook(path: str, text: str, old_text: str) -> tuple[str, list[str]]:
    """The JSON for a notebook's new text, which is cells or is JSON already."""
    try:
        old = parse(old_text)
    except NotCells:
        old = None
    first = text.lstrip().partition("\n")[0].rstrip()
    marked = showing.HEADING.fullmatch(first) or showing.MARKER.fullmatch(first)
    try:
        if not marked and (old is None or _JSON.search(text)):
            if old is not None:  # one that is damaged already may be mended step by step
                parse(text)
            return with_images(text, images_in(old_text)), []
        edited = edit(old or parse(""), text)
    except NotCells as error:
        raise PatchRefused(f"{path} would not be a valid notebook: {error}.") from error
    ignored = f"{path}: changes to its outputs were left out. Only running a cell changes those."
    return edited.text, [ignored] if edited.outputs_ignored else []


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
