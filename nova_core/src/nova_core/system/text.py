"""Bytes to text and back, without losing one."""

import codecs
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from nova_core.errors import NovaError

UTF_16 = ("utf-16", "utf-16-le", "utf-16-be")
# What editors really save. With DOS's pages or ISO 8859-15 too, fewer files are read rightly.
_CANDIDATES = (
    *(*UTF_16, "utf-32", "utf-32-le", "utf-32-be", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
    *(f"cp{page}" for page in (874, *range(1250, 1258))),
    *("iso8859-2", "koi8-r"),
)
_BINARY = re.compile(r"[\x01-\x08\x0e-\x1a\x1c-\x1f]|\0\0|\0\Z|\A\0")
_LEAST_PER_NUL = 20


class NotText(NovaError):
    """The bytes are binary, or their likeliest encoding would not give them back."""


@dataclass(frozen=True)
class Decoded:
    """`text` keeps its line ends and has no BOM. `encode(text)` gives the original bytes."""

    text: str
    encoding: str
    bom: bytes = b""

    @property
    def guessed(self) -> bool:
        return not self.encoding.startswith("utf")

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.encoding)


def decode(data: bytes) -> Decoded:
    """Read a file's bytes: as UTF-8 if that is what they are, or else as chardet guesses."""
    if found := _decoded(data, "utf-8") or _decoded(data, likeliest_encoding(data, _CANDIDATES)):
        return found
    raise NotText("it is a binary file, or damaged text")


def possible_readings(guess: Decoded) -> list[Decoded]:
    """The guess, and its bytes in each other code page that gives them back."""
    data = guess.encode(guess.text)
    others = (_decoded(data, each) for each in _CANDIDATES if not each.startswith("utf"))
    return list(dict.fromkeys([guess, *filter(None, others)]))


def decode_text(data: bytes) -> str:
    """Read text as people save it, in any encoding, and give it LF line ends."""
    return decode(data).text.replace("\r\n", "\n").replace("\r", "\n")


def likeliest_encoding(data: bytes, candidates: Sequence[str]) -> str | None:
    """None for binary data, and where no candidate fits."""
    import chardet  # slow to load, and most files are UTF-8

    name = chardet.detect(
        data,
        include_encodings=candidates,
        compat_names=False,
        max_bytes=len(data) + 1,
        no_match_encoding="cp1252" if "cp1252" in candidates else None,
        empty_input_encoding=None,
    )["encoding"]
    return name and with_byte_order(name, data)


def with_byte_order(codec: str, data: bytes) -> str:
    """Python writes plain "utf-16" and "utf-32" in the machine's byte order, not the file's."""
    big = data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    return codec + ("-be" if big else "-le") if codec in ("utf-16", "utf-32") else codec


def _decoded(data: bytes, encoding: str | None) -> Decoded | None:
    """None unless the bytes are text in this encoding, and can be written back as they are."""
    if encoding is None:
        return None
    mark = "\ufeff".encode(encoding) if encoding.startswith("utf") else codecs.BOM_UTF8
    bom = mark if data.startswith(mark) else b""
    with suppress(UnicodeError):
        found = Decoded(data[len(bom) :].decode(encoding), encoding, bom)
        if is_text(found.text) and found.encode(found.text) == data:
            return found
    return None


def is_text(text: str) -> bool:
    """Source code may hold a raw NUL in a string. Binary data has many, or other controls too."""
    if not (nuls := text.count("\0")):
        return True
    are_few = nuls <= max(len(text) // _LEAST_PER_NUL, 1)
    return are_few and "\n" in text and not _BINARY.search(text)
