"""A program's output: bounded while it is collected, then decoded whatever its code page."""

import codecs
import ctypes
import locale
import os
import re
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from nova_core.system.condensing import folded_repeats
from nova_core.system.screen import as_displayed
from nova_core.system.text import UTF_16, likeliest_encoding

_ARMOUR = re.compile(rb"-----(BEGIN|END) [^\r\n]{0,60}?-----")
_LINE_END = re.compile(rb"\r\n?|\n")
_WIDE_RUN = re.compile(rb"(?:\xff\xfe)?((?:[^\0]\0|.[\x01-\x06]){3,})", re.DOTALL)
_BREAKS = (b" ", b",", b";")
_HUGE_LINE = 40_000
_SHOWN_AT_ONCE = 256 * 1024
_REDRAWN_BYTES = 4 * 1024 * 1024  # a progress bar writes far more than it leaves


class Capture:
    """Drains a pipe in the background, keeping its first and last `limit // 2` bytes.

    With `on_screen`, the text is what a terminal would be left showing, and the limit is on that.
    """

    def __init__(
        self,
        pipe: IO[bytes],
        limit: int,
        *,
        on_screen: bool = False,
        copy_to: Callable[[bytes], None] | None = None,
    ) -> None:
        self._copy_to = copy_to
        self._limit = limit
        self._on_screen = on_screen
        collected = max(limit, _REDRAWN_BYTES) if on_screen else limit
        self._half = collected // 4 * 2  # even, so that UTF-16 stays aligned
        self._kept = bytearray()
        self._dropped = 0
        self._unshown = bytearray()
        self._skipped = False
        self._lock = threading.Lock()
        self._reader = threading.Thread(target=self._drain, args=(pipe,), daemon=True)
        self._reader.start()

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(OSError):  # which is how a terminal says that it has closed
            while chunk := os.read(pipe.fileno(), 65536):
                if self._copy_to:
                    self._copy_to(chunk)
                with self._lock:
                    self._kept += chunk
                    excess = max(0, len(self._kept) - 2 * self._half) // 2 * 2
                    del self._kept[self._half : self._half + excess]
                    self._dropped += excess
                    self._unshown += chunk
                    if (flood := (len(self._unshown) - _SHOWN_AT_ONCE) // 2 * 2) > 0:
                        del self._unshown[:flood]
                        self._skipped = True

    def news(self, *, last: bool = False) -> tuple[str, str]:
        """The lines that have ended since the last call, and the line that is still growing."""
        with self._lock:
            data, skipped = bytes(self._unshown), self._skipped
            end = len(data) if last else data.rfind(b"\n") + 1
            end += data[end : end + 1] == b"\0" and end > 0  # the rest of a line end in UTF-16
            del self._unshown[:end]
            self._skipped = skipped and not end
        ended, growing = (as_displayed(decode_output(part)) for part in (data[:end], data[end:]))
        if skipped and end:
            ended = "[... too fast to show ...]\n" + ended.partition("\n")[2]
        return ended, growing.rpartition("\n")[2]

    def text(self, patience: float) -> str:
        """What has arrived. A background process may hold the pipe open for ever."""
        self._reader.join(patience)
        with self._lock:
            kept, dropped = bytes(self._kept), self._dropped
        head, tail = (kept[: self._half], kept[self._half :]) if dropped else (kept, b"")
        if dropped:
            if wide := _wide_encoding(head):
                head, tail = (part.decode(wide, "replace").encode() for part in (head, tail))
            size = len(head) + len(tail)
            head, tail = _whole_start(head), _whole_end(tail)
            dropped += (size - len(head) - len(tail)) * (2 if wide else 1)
        start, end = decode_output(head), decode_output(tail)
        if self._on_screen:
            start, end = (folded_repeats(as_displayed(part)) for part in (start, end))
            start, end, cut = _shortened(start, end, self._limit)
            dropped += cut
        if not dropped:
            return start
        gap = "\n" if start[-1:] not in "\r\n" else ""
        return f"{start}{gap}[... {dropped:,} bytes left out ...]\n{end}"


def _shortened(start: str, end: str, limit: int) -> tuple[str, str, int]:
    """A text's start and end, if it has one apart, within `limit` bytes; and the bytes cut."""
    first, last = start.encode(), end.encode()
    size, half = len(first) + len(last), limit // 2
    if size <= limit:
        return start, end, 0
    head = _whole_start(first[:half])
    rest = last or first[len(head) :]
    tail = _whole_end(rest[-half - 1 :]) if len(rest) > half else rest
    return head.decode(), tail.decode(), size - len(head) - len(tail)


# Half a secret is still secret, but no detector would know it. So a cut never falls inside a
# line or inside an armoured key. Only a huge line is cut, between its words, and `condensed` later
# drops all that lies near the cut.
def _whole_start(head: bytes) -> bytes:
    whole = _line_start(head, len(head))
    last_break = max(map(head.rfind, _BREAKS))
    head = head[: last_break if last_break - whole > _HUGE_LINE else whole]
    marks = list(_ARMOUR.finditer(head))
    if marks and marks[-1][1] == b"BEGIN":
        return head[: _line_start(head, marks[-1].start())]
    return head


def _whole_end(tail: bytes) -> bytes:
    whole = _after_line(tail, 0)
    rest = tail[min((at for each in _BREAKS if (at := tail.find(each)) >= 0), default=len(tail)) :]
    tail = rest if len(rest) - len(whole) > _HUGE_LINE else whole
    mark = _ARMOUR.search(tail)
    return _after_line(tail, mark.end()) if mark and mark[1] == b"END" else tail


def _line_start(data: bytes, position: int) -> int:
    return max(data.rfind(b"\n", 0, position), data.rfind(b"\r", 0, position)) + 1


def _after_line(data: bytes, position: int) -> bytes:
    end = _LINE_END.search(data, position)
    return data[end.end() :] if end else b""


def decode_output(data: bytes) -> str:
    """Read any bytes as text, with CRLF as LF. The programs of one command may differ in coding."""
    if not (wide := _wide_encoding(data)) and b"\0" in data:
        # A file in UTF-16 among other output. With its NULs, no mask would know its lines.
        data = _WIDE_RUN.sub(lambda run: run[1].decode("utf-16-le").encode(), data)
    try:
        text = data.decode(wide, "replace") if wide else data.decode()
    except UnicodeDecodeError:
        text = _decode_mixed(data)
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _decode_mixed(data: bytes) -> str:
    lines = data.splitlines(keepends=True)
    legacy = dict.fromkeys(line for line in lines if line.decode(errors="ignore").encode() != line)
    pages = _code_pages()
    page = likeliest_encoding(b"".join(legacy), pages) or pages[0]
    return "".join(line.decode(page if line in legacy else "utf-8", "replace") for line in lines)


def _wide_encoding(data: bytes) -> str | None:
    start = data[:400]
    return likeliest_encoding(start, UTF_16) if b"\0" in start else None


def _code_pages() -> list[str]:
    local = locale.getencoding()
    if sys.platform == "win32":
        # Console tools write the OEM code page, Python and Java the ANSI one.
        return [f"cp{ctypes.windll.kernel32.GetOEMCP()}", local]
    return ["cp1252", "cp850"] if codecs.lookup(local).name in ("utf-8", "ascii") else [local]
