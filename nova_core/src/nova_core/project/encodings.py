"""Encodings that the `encodings` setting or an `.editorconfig` states, rather than detected."""

import codecs
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from nova_core.errors import ConfigError, NovaError
from nova_core.project.editorconfig import EditorConfig
from nova_core.system.encodings import codec_named, is_wide
from nova_core.system.text import Decoded, decode, with_byte_order
from nova_core.visibility.globs import BadGlob, GlobSet, translate

_SURELY_UTF_8 = 6
"""This many characters beyond ASCII are hardly ever valid UTF-8 by chance."""


class WrongEncoding(NovaError):
    """A file's bytes don't fit the encoding that is stated for it."""


@dataclass(frozen=True)
class Stated:
    codec: str
    by: str

    def read(self, path: str, data: bytes) -> Decoded:
        """With no bytes, the result writes a new file."""
        codec = with_byte_order(self.codec.removesuffix("-sig"), data)
        mark = "\ufeff".encode(codec) if codec.startswith("utf") else b""
        new_with_mark = not data and (is_wide(codec) or self.codec.endswith("-sig"))
        bom = mark if new_with_mark or data.startswith(mark) else b""
        try:
            found = Decoded(data[len(bom) :].decode(codec), codec, bom)
            fault = _fault(found, data) if data else None
        except UnicodeDecodeError as error:
            line = error.object[: error.start].decode(codec, "ignore").count("\n") + 1
            fault = f"line {line} is not valid in it"
        if fault is None:
            return found
        decode(data)  # A pattern such as `*` also covers binary files, which get their own error.
        raise WrongEncoding(
            f"{path} is stated to be {self.codec} by {self.by}, but {fault}. Save the file as"
            f" {self.codec}, or state its real encoding in the `encodings` setting."
        )


def _fault(found: Decoded, data: bytes) -> str | None:
    """Many encodings read nearly any bytes, so the lack of an error proves little."""
    text, codec = found.text, found.encoding
    if "\0" in text or (is_wide(codec) and not (found.bom or "\n" in text or text.isascii())):
        return "it is not text in that encoding"
    if not found.bom and data.startswith((codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE)):
        return "it begins with the byte order mark of another"
    if not codec.startswith("utf") and (as_utf_8 := data.decode(errors="ignore")).encode() == data:
        letters = len(as_utf_8) - len(data.decode("ascii", "ignore"))
        is_latin = len(text) == len(data) and "é".encode(codec, "ignore")
        if letters >= (1 if is_latin else _SURELY_UTF_8):
            return "it is UTF-8"
    if found.bom + text.encode(codec, "replace") != data:
        return "writing it back in that encoding would change its bytes"
    return None


class StatedEncodings:
    def __init__(self, root: Path, setting: Mapping[str, str], warn: Callable[[str], None]) -> None:
        self._root = root
        self._editorconfig = EditorConfig(warn)
        self._codecs: list[str] = []
        expressions = []
        for pattern, name in setting.items():
            for glob in _file_and_folder(pattern):
                try:
                    expressions.append(translate(glob))
                except BadGlob as error:
                    raise ConfigError(f"encodings: {pattern!r} can't be used: {error}.") from error
                self._codecs.append(codec_named(name) or name)
        self._globs = GlobSet(expressions) if expressions else None

    def of(self, path: str) -> Stated | None:
        """The setting wins over `.editorconfig`, where `unset` and unknown names state nothing."""
        if self._globs and (found := self._globs.last_matches("", [path])):
            return Stated(self._codecs[found[0]], "the `encodings` setting")
        if (given := self._editorconfig.charset(self._root / path)) is None:
            return None
        codec = codec_named(given[0])
        return Stated(codec, self._name(given[1])) if codec else None

    def _name(self, file: Path) -> str:
        return os.path.relpath(file, self._root).replace(os.sep, "/")


def _file_and_folder(pattern: str) -> tuple[str, str]:
    """As in `.gitignore`: a name matches at any depth, and a folder covers all that it holds."""
    glob = pattern.removeprefix("./").rstrip("/")
    glob = glob.removeprefix("/") if "/" in glob else f"**/{glob}"
    return glob, f"{glob}/**"
