"""Bytes to text and back, without losing one."""

import codecs
from dataclasses import dataclass

from nova_core.errors import NovaError


class NotText(NovaError):
    """The bytes are binary, or no encoding reads them without loss."""


@dataclass(frozen=True)
class Decoded:
    """`text` keeps its line ends and has no BOM. `encode(text)` gives the original bytes."""

    text: str
    encoding: str
    bom: bytes = b""

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.encoding)


_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def decode(data: bytes) -> Decoded:
    """Read a file's bytes in its own encoding."""
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return Decoded(data[len(bom) :].decode(encoding), encoding, bom)
    if b"\0" in data:
        raise NotText("it is a binary file")
    try:
        return Decoded(data.decode(), "utf-8")
    except UnicodeDecodeError:
        return Decoded(data.decode("latin-1"), "latin-1")


def decode_text(data: bytes) -> str:
    """Read text as people save it, in any encoding, and give it LF line ends."""
    return decode(data).text.replace("\r\n", "\n").replace("\r", "\n")
