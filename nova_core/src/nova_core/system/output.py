"""A program's output: bounded while it is collected, then decoded whatever its code page."""

import codecs
import locale
import os
import re
import sys
import threading
import unicodedata
from typing import IO

_ARMOUR = re.compile(rb"-----(BEGIN|END) [^\r\n]{0,60}?-----")
_LINE_END = re.compile(rb"\r\n?|\n")


class Capture:
    """Drains a pipe in the background, keeping its first and last `limit // 2` bytes."""

    def __init__(self, pipe: IO[bytes], limit: int) -> None:
        self._half = limit // 4 * 2  # even, so that UTF-16 stays aligned
        self._kept = bytearray()
        self._dropped = 0
        self._lock = threading.Lock()
        self._reader = threading.Thread(target=self._drain, args=(pipe,), daemon=True)
        self._reader.start()

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 65536):
                with self._lock:
                    self._kept += chunk
                    excess = max(0, len(self._kept) - 2 * self._half) // 2 * 2
                    del self._kept[self._half : self._half + excess]
                    self._dropped += excess

    def text(self, patience: float) -> str:
        """What has arrived. A background process may hold the pipe open for ever."""
        self._reader.join(patience)
        with self._lock:
            kept, dropped = bytes(self._kept), self._dropped
        if not dropped:
            return decode_output(kept)
        head, tail = kept[: self._half], kept[self._half :]
        if wide := _wide_encoding(head):
            head, tail = (part.decode(wide, "replace").encode() for part in (head, tail))
        start, end = _whole_start(head), _whole_end(tail)
        dropped += (len(head) + len(tail) - len(start) - len(end)) * (2 if wide else 1)
        return decode_output(start + f"[... {dropped:,} bytes left out ...]\n".encode() + end)


# Half a secret is still secret, but no detector would know it. So a cut never falls inside a
# line or inside an armoured key.
def _whole_start(head: bytes) -> bytes:
    head = head[: _line_start(head, len(head))]
    marks = list(_ARMOUR.finditer(head))
    if marks and marks[-1][1] == b"BEGIN":
        return head[: _line_start(head, marks[-1].start())]
    return head


def _whole_end(tail: bytes) -> bytes:
    tail = _after_line(tail, 0)
    mark = _ARMOUR.search(tail)
    return _after_line(tail, mark.end()) if mark and mark[1] == b"END" else tail


def _line_start(data: bytes, position: int) -> int:
    return max(data.rfind(b"\n", 0, position), data.rfind(b"\r", 0, position)) + 1


def _after_line(data: bytes, position: int) -> bytes:
    end = _LINE_END.search(data, position)
    return data[end.end() :] if end else b""


def decode_output(data: bytes) -> str:
    """Read any bytes as text, with CRLF as LF. The programs of one command may differ in coding."""
    try:
        text = data.decode(_wide_encoding(data) or "utf-8")
    except UnicodeDecodeError:
        text = _decode_mixed(data)
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _decode_mixed(data: bytes) -> str:
    if wide := _wide_encoding(data):
        return data.decode(wide, "replace")
    lines = data.splitlines(keepends=True)
    legacy = dict.fromkeys(line for line in lines if line.decode(errors="ignore").encode() != line)
    sample = b"".join(legacy)[:20_000]
    page = max(_code_pages(), key=lambda page: _plausibility(sample.decode(page, "replace")))
    return "".join(line.decode(page if line in legacy else "utf-8", "replace") for line in lines)


def _wide_encoding(data: bytes) -> str | None:
    if data.startswith(codecs.BOM_UTF16_BE):
        return "utf-16-be"
    sample = data[:400]
    unmarked = len(sample) > 3 and sample[1::2].count(0) > len(sample) // 4 and 0 not in sample[::2]
    return "utf-16-le" if unmarked or data.startswith(codecs.BOM_UTF16_LE) else None


def _code_pages() -> list[str]:
    if sys.platform == "win32":
        return ["oem", "mbcs"]  # console tools write the first, Python and Java the second
    local = codecs.lookup(locale.getencoding()).name
    return ["cp1252", "cp850"] if local in ("utf-8", "ascii") else [local]


def _plausibility(text: str) -> int:
    """Read in the right code page, the bytes above 127 are mostly small letters."""
    weights = {"Ll": 2, "Lo": 2, "Lu": 1}
    return sum(
        1 if "\u2500" <= char <= "\u259f" else weights.get(unicodedata.category(char), 0)
        for char in text
        if not char.isascii()
    )
