"""Telling a terminal from what only passes for one."""

import os
import sys
from typing import IO, Any


def is_terminal(stream: IO[Any] | None) -> bool:
    if stream is None or not stream.isatty():
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        # NUL calls itself a terminal too, and a question put to it would wait for ever.
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        mode = ctypes.c_ulong()
        return bool(ctypes.WinDLL("kernel32").GetConsoleMode(handle, ctypes.byref(mode)))
    return True


def is_screen(stream: IO[Any] | None) -> bool:
    """A terminal that can show colours and redraw a line."""
    return is_terminal(stream) and os.environ.get("TERM") != "dumb"
