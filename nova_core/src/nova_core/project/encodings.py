"""Encodings that are known, not guessed: from the setting, an `.editorconfig` or the person."""

import codecs
import os
import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from pathlib import Path

from nova_core.errors import ConfigError, Doubt, NovaError, PatchRefused, Problem
from nova_core.project.confirmed_encodings import ConfirmedEncodings
from nova_core.project.editorconfig import EditorConfig
from nova_core.system.display import one_line
from nova_core.system.encodings import codec_named, is_wide
from nova_core.system.text import Decoded, decode, is_text, possible_readings, with_byte_order
from nova_core.visibility.globs import BadGlob, GlobSet, translate

_SAMPLE_LENGTH = 60
_SURELY_UTF_8 = 6
"""This many characters beyond ASCII are hardly ever valid UTF-8 by chance."""
_DECLARATIONS = {
    (".py", ".pyw", ".rb"): re.compile(rb"(?:#.*\n)??[ \t]*#.*?coding[:=][ \t]*([\w.-]+)"),
    (".html", ".htm"): re.compile(rb"""(?is).*?<meta[^>]*charset=["']?([\w-]+)"""),
    ("",): re.compile(rb"""<\?xml[^>]*encoding=["']([\w.-]+)"""),
}
_DECLARED_WITHIN = 1024
_ITSELF = "its own declaration"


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


def _declared(path: str, data: bytes) -> Stated | None:
    """What the file says of itself, which is how its interpreter or parser will read it."""
    for suffixes, pattern in _DECLARATIONS.items():
        found = pattern.match(data, 0, _DECLARED_WITHIN)
        if found and path.lower().endswith(suffixes) and (codec := codec_named(found[1].decode())):
            # A browser reads ISO 8859-1 as its superset.
            codec = "cp1252" if codec == "iso8859-1" and ".htm" in suffixes else codec
            return None if is_wide(codec) else Stated(codec, _ITSELF)
    return None


def declared_once_edited(
    path: str, edited: bytes, old: bytes, known: Stated | None
) -> Stated | None:
    """Bytes that obeyed a declaration follow it when it changes, or gives way to the default."""
    if not (known and known.by == _ITSELF):
        return _declared(path, edited) if old.isascii() else None
    has_default = path.lower().endswith((".py", ".pyw", ".rb", ".xml"))
    return _declared(path, edited) or (Stated("utf-8", _ITSELF) if has_default else None)


def _fault(found: Decoded, data: bytes) -> str | None:
    """Many encodings read nearly any bytes, so the lack of an error proves little."""
    text, codec = found.text, found.encoding
    if not is_text(text) or (is_wide(codec) and not (found.bom or "\n" in text or text.isascii())):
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


@dataclass(frozen=True)
class EncodingDoubt(Doubt):
    codecs: tuple[str, ...] = ()
    """That of each reading."""


def check_guess(path: str, old: Decoded, text: str) -> None:
    """A character that the file holds keeps its bytes. Any other is right only if the guess is."""
    gained = Counter(text) - Counter(old.text)
    held = "" if _is_mostly_utf_8(old.encode(old.text)) else old.text
    if all(each.isascii() or each in held for each in gained):
        return
    ways = possible_readings(old)
    words = f"{path} gains a character beyond ASCII, and its encoding is only a guess."
    readings = tuple(f"{each.encoding}: {_sample(each.text)}" for each in ways)
    doubt = EncodingDoubt(
        f"{words} Which reads rightly? Nova remembers your answer.",
        readings,
        path,
        codecs=tuple(each.encoding for each in ways),
    )
    advice = (
        f"It may be {old.encoding}. Use an escape or ASCII, or have the user state it in the"
        " `encodings` setting."
    )
    raise PatchRefused(Problem(f"{words} {advice}", doubt=doubt))


def _is_mostly_utf_8(data: bytes) -> bool:
    """Then a stray byte is no proof of how its character should be written."""
    valid = data.decode(errors="ignore")
    return len(valid) - len(data.decode("ascii", "ignore")) >= len(data) - len(valid.encode())


def _sample(text: str) -> str:
    words = dict.fromkeys(word for word in text.split() if not word.isascii())
    return one_line(" ".join(words), _SAMPLE_LENGTH)


class StatedEncodings:
    def __init__(self, root: Path, setting: Mapping[str, str], warn: Callable[[str], None]) -> None:
        self._root, self._warn = root, warn
        self._editorconfig = EditorConfig(warn)
        self.confirmed = ConfirmedEncodings(root)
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

    def of(self, path: str, data: bytes) -> Stated | None:
        """What the project states; or else the person's answer or the file's own, if that fits."""
        if (stated := self._stated(path)) or data.isascii():
            return stated
        codec = self.confirmed.read().get(path)
        if stated := Stated(codec, "your answer") if codec else _declared(path, data):
            with suppress(NovaError):
                stated.read(path, data)
                return stated
        return None

    def read_at(self, root: Path) -> "StatedEncodings":
        """The same, with the `.editorconfig` files of another folder."""
        other = copy(self)
        other._root, other._editorconfig = root, EditorConfig(self._warn)
        return other

    def editorconfig_line_end(self, path: str) -> str:
        given = self._editorconfig.setting(self._root / path, "end_of_line")
        return given[0] if given else ""

    def _stated(self, path: str) -> Stated | None:
        """The setting wins over `.editorconfig`, where `unset` and unknown names state nothing."""
        if self._globs and (found := self._globs.last_matches("", [path])):
            return Stated(self._codecs[found[0]], "the `encodings` setting")
        if (given := self._editorconfig.setting(self._root / path, "charset")) is None:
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
