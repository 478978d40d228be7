"""A prompt as one line of the shell, in which what is attached has become `@` mentions.

A file is then read from the disk, behind the exclusions and the gate, whatever the editor sent.
"""

import binascii
import os
import re
from base64 import b64decode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from acp import schema as s

from nova_core.api import NovaError, fenced, read_text, visible

Block = (
    s.TextContentBlock
    | s.ImageContentBlock
    | s.AudioContentBlock
    | s.ResourceContentBlock
    | s.EmbeddedResourceContentBlock
)

_LINES = re.compile(r"L?(\d{1,9})(?:C\d+)?(?:[-:]L?(\d{1,9})(?:C\d+)?)?")
_IMAGES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/webp": "webp"}


def typed_words(blocks: Sequence[Block]) -> str:
    return _joined([each.text for each in blocks if isinstance(each, s.TextContentBlock)])


@dataclass
class Attached:
    root: Path
    images: Path
    """A private folder for pasted pictures, which goes with the session."""
    note_attached: Callable[[str, str | None], None]

    def line(self, blocks: Sequence[Block]) -> str:
        # A command must come first, though an editor may put the open file before it.
        if typed_words(blocks).startswith("/"):
            blocks = sorted(blocks, key=lambda each: not isinstance(each, s.TextContentBlock))
        return _joined([self._words(each) for each in blocks])

    def _words(self, block: Block) -> str:
        match block:
            case s.TextContentBlock(text=text):
                return text
            case s.ImageContentBlock(uri=uri, data=data, mime_type=kind):
                return self._picture(uri or "", data, kind)
            case s.ResourceContentBlock(uri=uri):
                return self._file(uri) or uri
            case s.EmbeddedResourceContentBlock(resource=s.TextResourceContents() as given):
                quote = f"\n\nFrom {unquote(given.uri)}:\n{fenced(given.text)}\n\n"
                return self._file(given.uri, given.text) or quote
            case s.EmbeddedResourceContentBlock(resource=s.BlobResourceContents() as blob):
                return self._picture(blob.uri, blob.blob, blob.mime_type or "")
        raise NovaError("Nova can't take sound, so nothing was sent. Leave it out.")

    def _file(self, uri: str, text: str | None = None) -> str | None:
        if (path := _path_of(uri)) is None:
            return None
        if not os.path.exists(path):
            raise NovaError(
                f"{visible(str(path))} is not on the disk, so nothing was sent. Save it."
            )
        named = _LINES.fullmatch(urlsplit(uri).fragment)
        lines = f":{named[1]}-{named[2] or named[1]}" if named else ""
        if text and text.strip() and path.is_file():
            lines = self._lines_of(path, text.replace("\r\n", "\n").lstrip("\ufeff"), lines)
        return self._mention(path, "/" if path.is_dir() else lines)

    def _lines_of(self, path: Path, text: str, named: str) -> str:
        """Where a selection lies, if the editor doesn't say."""
        try:
            saved = read_text(path)
        except NovaError:  # the mention says what is wrong with the file
            return named
        start = saved.find(text := text.strip("\n"))
        self.note_attached(self._name(path), text if start < 0 else None)
        if named or start < 0 or saved.count(text) > 1 or saved.strip("\n") == text:
            return named
        first = saved.count("\n", 0, start) + 1
        return f":{first}-{first + text.count(chr(10))}"

    def _picture(self, uri: str, data: str, kind: str) -> str:
        if (path := _path_of(uri)) and os.path.isfile(path):
            return self._mention(path)
        if kind not in _IMAGES:
            what = visible(kind or uri)
            raise NovaError(f"Nova can't take {what}. Attach text, or a PNG, JPEG, GIF or WebP.")
        path = self.images / f"image-{len([*self.images.iterdir()]) + 1}.{_IMAGES[kind]}"
        try:
            path.write_bytes(b64decode(data))
        except (binascii.Error, ValueError) as error:
            raise NovaError("The attached image is damaged. Attach it again.") from error
        return self._mention(path)

    def _name(self, path: Path) -> str:
        # The editor may know the project by a link. The guard judges a link inside it.
        top = next((each for each in [path, *path.parents] if each.resolve() == self.root), None)
        return (path.relative_to(top) if top else path).as_posix()

    def _mention(self, path: Path, ending: str = "") -> str:
        name = self._name(path) + ending
        if (quote := "'" if '"' in name else '"') in name or "\n" in name:
            raise NovaError(f"{visible(name)} can't be attached by that name. Rename it.")
        return f"@{quote}{name}{quote}"


def _path_of(uri: str) -> Path | None:
    if not uri.lower().startswith("file:"):
        return None
    try:
        parts = urlsplit(uri)
    except ValueError as error:
        raise NovaError(f"The attachment {visible(uri)} has no valid address: {error}.") from error
    is_drive = re.fullmatch(r"[A-Za-z]:", parts.netloc)
    host = "" if parts.netloc in ("", "localhost") else f"{'/' if is_drive else '//'}{parts.netloc}"
    # VS Code escapes a drive's colon.
    return Path(url2pathname(host + re.sub(r"(?i)^(/[a-z])%3a", r"\1:", parts.path)))


def _joined(pieces: Sequence[str]) -> str:
    line = ""
    for piece in filter(None, pieces):
        line += " " * bool(line[-1:].strip() and piece[0].strip()) + piece
    return line.strip()
