"""The system clipboard, where there is one."""

import pyperclip


def exists() -> bool:
    copy, _ = pyperclip.determine_clipboard()
    return bool(copy)


def read() -> str | None:
    """None if the clipboard can't be read."""
    try:
        return (pyperclip.paste() or "").replace("\r\n", "\n")
    except Exception:  # pyperclip's errors have no narrower type: on WSL it raises this very one
        return None


def write(text: str) -> bool:
    """Whether the text is really there: the helper programs can fail without a word."""
    try:
        pyperclip.copy(text)
    except Exception:
        return False
    return (read() or "").strip() == text.replace("\r\n", "\n").strip()
