"""Bytes to text and back, without losing one."""

import codecs
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from nova_core.errors import NovaError


class NotText(NovaError):
    """The bytes are binary, or no encoding reads them without loss."""


@dataclass(frozen=True)
class Decoded:
    """`text` keeps its line ends and has no BOM. `encode(text)` gives the original bytes."""

    text: str
    encoding: str
    bom: bytes = b""
    stray_lines: Mapping[str, bytes] = field(default_factory=dict)
    """The bytes of each line of a UTF-8 file that holds a byte from another encoding."""

    @property
    def guessed(self) -> bool:
        return bool(self.stray_lines) or not self.encoding.startswith("utf")

    def encode(self, text: str) -> bytes:
        if not self.stray_lines:
            return self.bom + text.encode(self.encoding)
        parts = re.split("([\r\n])", text)
        return self.bom + b"".join(self.stray_lines.get(part) or part.encode() for part in parts)


UTF_16 = ("utf-16", "utf-16-le", "utf-16-be")
# What editors really save. Left to itself, chardet also picks Mac and mainframe code pages.
_CANDIDATES = (
    *(*UTF_16, "utf-32", "utf-32-le", "utf-32-be", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
    *(f"cp{page}" for page in (850, 866, 874, *range(1250, 1258))),
    *("iso8859-2", "iso8859-15", "koi8-r"),
)
# Source code is mostly ASCII, which would outweigh the lines that show or declare the encoding.
_TELLING = re.compile(rb"[\x80-\xff]|^#.*coding[:=]|<\?xml|charset")
_STRAY = re.compile("[\udc80-\udcff]")
_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
_TEXT_CONTROLS = b"\a\b\x1a\x1b"  # in logs and DOS files; chardet takes them for binary data


def decode(data: bytes) -> Decoded:
    """Read a file's bytes in its own encoding."""
    if b"\0" not in data:
        with suppress(UnicodeError):
            return _decoded(data, "utf-8")
        if found := _utf8_with_stray_bytes(data):
            return found
    for encoding in likely_encodings(data, _CANDIDATES, usual="cp1252"):
        with suppress(UnicodeError):
            found = _decoded(data, encoding)
            if "\0" not in found.text and found.encode(found.text) == data:
                return found
    raise NotText("it is a binary file, or damaged text")


def decode_text(data: bytes) -> str:
    """Read text as people save it, in any encoding, and give it LF line ends."""
    return decode(data).text.replace("\r\n", "\n").replace("\r", "\n")


def likely_encodings(data: bytes, candidates: Sequence[str], usual: str | None = None) -> list[str]:
    """The candidates that fit, likeliest first. Binary data has none."""
    import chardet  # slow to load, and most files are UTF-8

    narrow = b"\0" not in data and not data.startswith((codecs.BOM_LE, codecs.BOM_BE))
    if narrow:
        lines = data.translate(None, _TEXT_CONTROLS).splitlines()
        data = b"\n".join([*filter(_TELLING.search, lines), b""])
    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        include_encodings=candidates,
        compat_names=False,
        no_match_encoding=usual,
        empty_input_encoding=None,
    )
    scores = {name: guess["confidence"] for guess in guesses if (name := guess["encoding"])}
    if usual and narrow and scores:
        # One accent fits many code pages, so the usual one wins. Its lead fades as more are seen.
        accents = sum(byte > 127 for byte in set(data))
        scores[usual] = scores.get(usual, 0) + 0.6 / max(1, accents) ** 2
    names = sorted(scores, key=lambda name: -scores[name])
    # Python writes plain "utf-16" and "utf-32" in the machine's byte order, not the file's.
    order = "-le" if data.startswith(codecs.BOM_LE) else "-be"
    return [name + order if name in ("utf-16", "utf-32") else name for name in names]


def _utf8_with_stray_bytes(data: bytes) -> Decoded | None:
    """Read as a code page, such a file would get its new text in that code page."""
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    text = data[len(bom) :].decode(errors="surrogateescape")
    lines = [line for line in re.split("[\r\n]", text) if not line.isascii()]
    strays = sum(len(_STRAY.findall(line)) for line in lines)
    valid = [(line, len(re.findall("[^\0-\x7f]", _STRAY.sub("", line)))) for line in lines]
    # Other encodings form valid UTF-8 by chance, but seldom for a whole line.
    weight = len(bom) + sum(count / 3 if _STRAY.search(line) else count for line, count in valid)
    if weight < strays or (strays > 1 and weight < 2 * strays):
        return None
    stray_lines = {
        line.translate(_AS_LATIN_1): line.encode(errors="surrogateescape")
        for line in filter(_STRAY.search, lines)
    }
    found = Decoded(text.translate(_AS_LATIN_1), "utf-8", bom, stray_lines)
    return found if found.encode(found.text) == data else None


def _decoded(data: bytes, encoding: str) -> Decoded:
    mark = "\ufeff".encode(encoding) if encoding.startswith("utf") else codecs.BOM_UTF8
    bom = mark if data.startswith(mark) else b""
    return Decoded(data[len(bom) :].decode(encoding), encoding, bom)
