"""How a project file's bytes become text, and how edited text becomes its bytes again.

There are two layers: the file's encoding, and the form that a plugin may give its kind of file.
Whatever shows, searches or patches a file goes through here, so all agree on its lines.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from nova_core.contracts.forms import FileForm
from nova_core.errors import NovaError, PatchRefused
from nova_core.project import editorconfig, git_attributes
from nova_core.project.checked_form import CheckedForm, FormRefused, without_images
from nova_core.project.encodings import (
    StatedEncodings,
    WrongEncoding,
    check_guess,
    declared_once_edited,
)
from nova_core.project.git_attributes import GitAttributes
from nova_core.system.files import long_path, scratch_folder
from nova_core.system.text import Decoded, NotText, decode
from nova_core.visibility.paths import read_regular

_LINE_END = re.compile(r"\r\n|\r|\n")
_LINE_ENDS = {"lf": "\n", "crlf": "\r\n", "cr": "\r"}
_STATING = (git_attributes.NAME, editorconfig.NAME)
_MOST_STATED_BYTES = 1024 * 1024


class View(Enum):
    """The texts of a file that has a form. Any other file is the same text in all three."""

    SHOWN = auto()
    SOURCE = auto()
    STORED = auto()


@dataclass(frozen=True)
class Original:
    """The file that an edited text started from. A new one has no bytes."""

    path: str
    data: bytes


@dataclass
class Forms:
    encodings: StatedEncodings
    offered: Callable[[], Mapping[str, FileForm]]
    warn: Callable[[str], None]
    attributes: GitAttributes

    @cached_property
    def _by_suffix(self) -> dict[str, CheckedForm]:
        forms = [(each, CheckedForm(each, self.warn)) for each in self.offered().values()]
        return {suffix: checked for each, checked in reversed(forms) for suffix in each.suffixes}

    def of(self, path: str) -> CheckedForm | None:
        return self._by_suffix.get(path[path.rfind(".") :].lower())

    def decoded(self, path: str, data: bytes) -> Decoded:
        # A colon marks a lent file, of whose encoding the project's settings say nothing.
        stated = None if ":" in path else self.encodings.of(path, data)
        return stated.read(path, data) if stated else decode(data)

    def source_text(self, path: str, data: bytes) -> str:
        """The file as an editor of plain text shows it, with LF."""
        return _with_lf(self.decoded(path, data).text)

    def text(self, path: str, data: bytes) -> str:
        """What a model reads."""
        text = self.source_text(path, data)
        return form.show(path, text) if (form := self.of(path)) else text

    def to_scan(self, path: str, data: bytes) -> str:
        """All of the file's own lines, even if its stated encoding is wrong. Binary has none."""
        with suppress(NotText):
            try:
                text = self.source_text(path, data)
            except WrongEncoding:
                text = _with_lf(decode(data).text)
            return without_images(text) if self.of(path) else text
        return ""

    def quotable(self, path: str, data: bytes) -> list[tuple[str, str]]:
        """Each text of the file whose lines a diff or a refusal may hold, with the path."""
        texts = [self.to_scan(path, data)]
        with suppress(NovaError):
            if form := self.of(path):
                texts.append(self.text(path, data))
                texts.append(form.source(self.source_text(path, data)))
        return [(path, text) for text in texts if text]

    def to_edit(self, path: str, data: bytes, view: View) -> bytes:
        """The text as UTF-8, where the bytes alone would not tell the lander how to read it."""
        with suppress(NovaError):
            form = None if view is View.STORED else self.of(path)
            if form and form.fits(stored := self.decoded(path, data).text):
                with suppress(FormRefused):
                    if view is View.SOURCE:
                        return form.source(stored).encode(errors="replace")
                return form.show(path, stored).encode(errors="replace")
            if (found := self.decoded(path, data)).guessed or self.encodings.of(path, data):
                return found.text.encode()
        return data

    def code(self, path: str, data: bytes) -> str | None:
        """The part that can be edited, with LF. None if the file is binary."""
        try:
            return _with_lf(decode(self.to_edit(path, data, View.SOURCE)).text)
        except NotText:
            return None

    def to_save(
        self, path: str, edited: bytes, original: Original, on_a_guess: bool = False
    ) -> tuple[bytes, list[str]]:
        """The reverse of `to_edit`: the bytes for `path`, and notes for the person.

        Only `on_a_guess` is a new character written in an encoding that nobody has confirmed.
        """
        stated, form = self.encodings.of(path, b""), self.of(path)
        known = self.encodings.of(original.path, original.data)
        try:
            source, new = self.decoded(original.path, original.data), decode(edited)
            saved = form.save(new.text, source.text) if form and form.fits(source.text) else None
        except FormRefused as error:
            raise PatchRefused(f"{path} {error}.") from error
        except NovaError as error:
            raise PatchRefused(f"{path} can't be edited: {error}") from error
        text, notes = (saved.stored, saved.notes) if saved else (new.text, ())
        stated = stated or declared_once_edited(path, edited, original.data, known)
        if stated and stated != known:
            source = stated.read(path, b"")
        elif not (known or form or source.guessed):
            source = new
            if original.data.isascii() and _needs_mark(path, new):
                source = Decoded(text, "utf-8", BOM_UTF8)
                notes = ("it gets a byte order mark, or Windows PowerShell would misread it",)
        elif source.guessed and not (known or on_a_guess):
            check_guess(original.path, source, text)
        if not _LINE_END.search(original.data.decode("latin-1")):
            ending = self.line_end(path) if _LINE_END.search(text) else None
            text = _LINE_END.sub(ending, text) if ending else text
        try:
            return source.encode(text), [f"{path}: {note}." for note in notes]
        except UnicodeEncodeError as error:
            raise PatchRefused(
                f"{path} is saved as {source.encoding}, which can't hold the character"
                f" U+{ord(text[error.start]):04X} in the new text. Use an escape or another"
                " character."
            ) from error

    @contextmanager
    def once_written(self, written: Mapping[str, bytes | None]) -> Iterator["Forms"]:
        """What the project will state for these files once they are written. None deletes one."""
        if not any(path.rpartition("/")[2] in _STATING for path in written):
            yield self
            return
        root = self.attributes.root
        coming = {root / path: data or b"" for path, data in written.items()}
        folders = {folder for file in coming for folder in file.parents}
        # Git reads only from the disk, so the files that state anything are laid out elsewhere.
        with scratch_folder() as temporary:
            Path(temporary, editorconfig.NAME).write_bytes(b"root = true\n")
            for file in (folder / name for folder in folders for name in _STATING):
                copy = long_path(Path(temporary, "top", *file.parts[1:]))
                with suppress(NovaError, OSError):
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    data = coming.get(file)
                    data = read_regular(file, _MOST_STATED_BYTES, "") if data is None else data
                    if data is not None:
                        copy.write_bytes(data)
            stand_in = Path(temporary, "top", *root.parts[1:])
            attributes = replace(self.attributes, stand_in=stand_in)
            yield replace(self, encodings=self.encodings.read_at(stand_in), attributes=attributes)

    def line_end(self, path: str) -> str | None:
        """What the project states for a file. Git would convert it at the next checkout anyway."""
        by_git = self.attributes.of([path], "eol").get(path, {}).get("eol", "")
        return _LINE_ENDS.get(by_git) or _LINE_ENDS.get(self.encodings.editorconfig_line_end(path))

    def why_no_source(self, path: str, data: bytes) -> str | None:
        """A sentence on a file that its form can't take apart."""
        try:
            if form := self.of(path):
                form.source(self.decoded(path, data).text)
        except NovaError as error:
            return f"{path} {error}." if isinstance(error, FormRefused) else str(error)
        return None

    def losses(self, path: str, after: bytes, original: Original) -> Sequence[str] | None:
        """What a diff of the sources doesn't show. None if it can't account for every byte."""
        with suppress(NovaError, UnicodeError):
            if (form := self.of(path)) and form is self.of(original.path):
                old, new = self.decoded(original.path, original.data), self.decoded(path, after)
                if form.fits(old.text) and form.fits(new.text) and old.encode(new.text) == after:
                    return form.losses(old.text, new.text)
        return None


def _needs_mark(path: str, new: Decoded) -> bool:
    """Without one, Windows PowerShell reads a script as ANSI, where a dash holds a quote."""
    is_script = path.lower().endswith((".ps1", ".psm1", ".psd1"))
    return is_script and not (new.bom or new.text.isascii() or new.text.startswith("#!"))


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
