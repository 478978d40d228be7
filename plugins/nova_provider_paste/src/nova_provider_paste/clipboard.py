"""The system clipboard, where there is one."""

import base64
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import pyperclip

from nova_core.api import find_program

_PATIENCE = 1.5
"""Seconds for which another program may keep the clipboard locked."""
_WSL_READ = (
    "[Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes([string](Get-Clipboard -Raw)))"
)
PRIVATE_FORMATS = (
    "CanIncludeInClipboardHistory",
    "CanUploadToCloudClipboard",
    "ExcludeClipboardContentFromMonitorProcessing",
)
"""A zero in each keeps a text out of Windows' history, its cloud and clipboard managers."""
_WSL_WRITE = (
    "Add-Type -AssemblyName System.Windows.Forms; $data = [Windows.Forms.DataObject]::new();"
    " $bytes = [Convert]::FromBase64String([Console]::In.ReadToEnd());"
    " $data.SetData('UnicodeText', [Text.Encoding]::UTF8.GetString($bytes));"
    + "".join(
        f" $data.SetData('{x}', [IO.MemoryStream]::new([byte[]]::new(4)));" for x in PRIVATE_FORMATS
    )
    + " [Windows.Forms.Clipboard]::SetDataObject($data, $true)"
)


def exists() -> bool:
    return bool(_reader())


def bears_watching() -> bool:
    """On GNOME each `wl-paste` takes the focus for a moment, and Qt serves only one thread."""
    gnome = "GNOME" in os.environ.get("XDG_CURRENT_DESKTOP", "")
    return _reader() != "paste_qt" and not (gnome and _reader() == "paste_wl")


def revision() -> int | None:
    """A number that changes with the content. Windows gives it without locking the clipboard."""
    number = 0
    if sys.platform == "win32":
        import ctypes

        number = ctypes.windll.user32.GetClipboardSequenceNumber()
    return number or None


def read() -> str | None:
    """None if the clipboard can't be read."""
    try:
        text = _on_wsl(_WSL_READ) if _reader() == "paste_wsl" else pyperclip.paste()
    except Exception:  # pyperclip's errors have no narrower type
        return None
    return (text or "").replace("\r\n", "\n")


def write(text: str, is_answer: Callable[[str], bool] = lambda found: False) -> bool:
    """Whether the text got there: the helper programs can fail without a word.

    Finding its answer there instead is proof too, and that must not be overwritten.
    """
    deadline = time.monotonic() + _PATIENCE
    while True:
        with suppress(Exception):
            _copy(text)
            time.sleep(0.05)  # xclip takes the clipboard over only after it has returned
            found = read()
            if found is not None and (_same(found, text) or is_answer(found)):
                return True
        if not exists() or time.monotonic() > deadline:
            return False
        time.sleep(0.1)


def remove(text: str) -> None:
    """Empty the clipboard if it holds `text`. Whatever else the person has copied stays."""
    if text and _same(read() or "", text):
        write("")


def _same(found: str, text: str) -> bool:
    return found.strip() == text.replace("\r\n", "\n").strip()


def _reader() -> str:
    """The name of the function that pyperclip has chosen, or nothing without a clipboard."""
    paste = pyperclip.paste if pyperclip.is_available() else pyperclip.determine_clipboard()[1]
    return getattr(paste, "__name__", "")


def _copy(text: str) -> None:
    if sys.platform == "win32" and _reader() == "paste_windows":
        import win32clipboard

        win32clipboard.OpenClipboard()
        try:
            win32clipboard.EmptyClipboard()
            for name in PRIVATE_FORMATS:
                win32clipboard.SetClipboardData(
                    win32clipboard.RegisterClipboardFormat(name), bytes(4)
                )
            win32clipboard.SetClipboardData(win32clipboard.CF_UNICODETEXT, text)
        finally:
            win32clipboard.CloseClipboard()
    elif _reader() == "paste_wsl":
        _on_wsl(_WSL_WRITE, text)
    else:
        pyperclip.copy(text)


def _on_wsl(script: str, text: str = "") -> str:
    """pyperclip leaves the keyboard to PowerShell, which would swallow what is typed meanwhile."""
    command = [str(find_program("powershell.exe")), "-noprofile", "-command", script]
    given = base64.b64encode(text.encode())
    done = subprocess.run(command, input=given, capture_output=True, check=True, timeout=30)
    return base64.b64decode(done.stdout).decode()
