"""The system clipboard, where there is one."""

import pyperclip

_ERRORS = (pyperclip.PyperclipException, OSError, UnicodeError)


def exists() -> bool:
    copy, _ = pyperclip.determine_clipboard()
    return bool(copy)


def read() -> str:
    try:
        return (pyperclip.paste() or "").replace("\r\n", "\n")
    except _ERRORS:
        return ""


def write(text: str) -> bool:
    """Whether the text is really there: the helper programs can fail without a word."""
    try:
        pyperclip.copy(text)
    except _ERRORS:
        return False
    return read().strip() == text.replace("\r\n", "\n").strip()
