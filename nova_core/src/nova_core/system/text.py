"""Bytes to text and back, without losing one."""

import codecs
import re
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


# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_WIDE = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# What editors really save, commonest first. A detector left to itself picks museum pieces.
_LEGACY = (
    *("cp1252", "cp1251", "cp1250", "cp932", "gb18030", "cp949", "big5", "euc_jp", "cp1253"),
    *("cp1254", "cp1255", "cp1256", "cp1257", "cp874", "koi8_r", "cp866", "iso8859_2", "cp850"),
)
_SAMPLE = 65_536
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_DECLARED = re.compile(rb"(?:coding[:=]|charset[= ])\s*[\"']?([-\w]{3,20})")
# Other scripts, read as cp1252, give long runs of accents, or symbols in the middle of words.
_NOT_WESTERN = re.compile(
    r"[\xc0-\xff]{4}|(?=[^\x00-\x7f]{0,3}[\xc0-\xff])[^\x00-\x7f\xa0\xab\xbb]{4}"
    r"|[\u0192\u201a\u02c6\u2021\xa4\xa6\xa8\xac\xaf\xb8][^\x00-\x40]"
    r"|[a-z][\xa3\xa5\xb1\xb3\xb6\xb9\xbc\xbe\xbf][a-z]"
)


def decode(data: bytes) -> Decoded:
    """Read a file's bytes in its own encoding."""
    for bom, encoding in _WIDE:
        if data.startswith(bom):
            found = _read(data, encoding, bom)
            if found and "\0" not in found.text:
                return found
            raise NotText(f"it is binary, or damaged {encoding[:6].upper()} text")
    if b"\0" in data:
        return _unmarked_wide(data)
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    try:
        return Decoded(data[len(bom) :].decode(), "utf-8", bom)
    except UnicodeDecodeError:
        return _legacy(data, bom)


def decode_text(data: bytes) -> str:
    """Read text as people save it, in any encoding, and give it LF line ends."""
    return decode(data).text.replace("\r\n", "\n").replace("\r", "\n")


def _read(data: bytes, encoding: str, bom: bytes = b"") -> Decoded | None:
    """The text, if this encoding gives the same bytes back."""
    try:
        found = Decoded(data[len(bom) :].decode(encoding), encoding, bom)
        return found if found.encode(found.text) == data else None
    except (ValueError, LookupError):
        return None


def _unmarked_wide(data: bytes) -> Decoded:
    """UTF-16 or UTF-32 with no BOM, told from binary data by its ASCII characters."""
    readings = []
    for _, encoding in _WIDE:
        found = _read(data, encoding)
        if not found or _CONTROL.search(found.text) or len(found.text) < 2:
            continue
        sample = found.text[:_SAMPLE]
        share = len(sample.encode("ascii", "ignore")) / len(sample)
        lines = "\n" in sample and len(sample) > 4 and "".join(sample.split()).isprintable()
        if share > 0.7 or lines:
            readings.append((share, found))
    if not readings:
        raise NotText("it is a binary file")
    return max(readings, key=lambda reading: reading[0])[1]


def _legacy(data: bytes, bom: bytes) -> Decoded:
    sample = data[:_SAMPLE].decode("latin-1")
    if len(_CONTROL.findall(sample)) > len(sample) / 30:
        raise NotText("it is a binary file")
    western = _read(data, "cp1252", bom)
    found = _declared(data, bom)
    if not found and (not western or _NOT_WESTERN.search(western.text)):
        found = _detected(data, bom)
    return found or western or Decoded(data[len(bom) :].decode("latin-1"), "latin-1", bom)


def _declared(data: bytes, bom: bytes) -> Decoded | None:
    """The encoding that a Python, XML, HTML or CSS file names for itself."""
    match = _DECLARED.search(data[:512])
    if not match:
        return None
    try:
        name = codecs.lookup(match[1].decode()).name
    except LookupError:
        return None
    # Files that say Latin-1 hold cp1252's quotes and dashes as often as not.
    found = _read(data, "cp1252" if name == "iso8859-1" else name, bom)
    return found if found and match[0].decode() in found.text else None


def _detected(data: bytes, bom: bytes) -> Decoded | None:
    from charset_normalizer import from_bytes

    # Source code is mostly ASCII, which would drown the few lines that tell.
    telling = b"\n".join([line for line in data.splitlines() if not line.isascii()][:500])
    matches = from_bytes(telling, cp_isolation=list(_LEGACY), preemptive_behaviour=False)
    for match in matches:
        for encoding in _LEGACY:
            if encoding in match.could_be_from_charset and (found := _read(data, encoding, bom)):
                return found
    return None
