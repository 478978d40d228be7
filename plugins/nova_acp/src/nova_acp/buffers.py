"""Which files have edits in the editor that the disk lacks. Nova itself uses only the disk."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from nova_core.api import NovaError, Workspace, read_text


class Buffers:
    """`read` gives the editor's text of a file, or None if it doesn't tell."""

    workspace: Workspace

    def __init__(self, read: Callable[[Path], str | None]) -> None:
        self._read = read
        self._attached: dict[str, tuple[int, int]] = {}
        """For an editor that can't be asked: the hashes of a saved text and of an unsaved one."""
        self._lately_saved: set[tuple[str, int]] = set()
        self._waived: set[tuple[str, int, bool]] = set()

    def unsaved(self, paths: Iterable[str], *, writing: bool) -> dict[str, int]:
        """Each with the hash of the editor's text."""
        found = {}
        for path in dict.fromkeys(paths):
            text = self._read(self.workspace.root / path) if ":/" not in path else None  # a loan
            is_told = text is not None or path in self._attached
            if not is_told or (saved := self._saved(path)) is None:
                continue
            # An editor takes a while to load what Nova has written.
            self._lately_saved.add((path, saved))
            was_saved, shown = self._attached[path] if text is None else (saved, _hashed(text))
            if was_saved == saved and (path, shown) not in self._lately_saved:
                found[path] = shown
        return {path: x for path, x in found.items() if (path, x, writing) not in self._waived}

    def note_attached(self, path: str, unsaved: str | None) -> None:
        """`unsaved` is what the editor has sent of the file, unless the disk has that too."""
        self._attached.pop(path, None)
        if unsaved and (saved := self._saved(path)) is not None:
            self._attached[path] = saved, _hashed(unsaved)

    def waive(self, unsaved: dict[str, int], *, writing: bool) -> None:
        """Until the editor's text changes again. A yes to reading is none to writing."""
        self._waived |= {(*each, use) for each in unsaved.items() for use in (writing, False)}

    def end_turn(self) -> None:
        self._lately_saved.clear()

    def _saved(self, path: str) -> int | None:
        """None for what is no text."""
        if not os.path.lexists(place := self.workspace.root / path):
            return _hashed("")
        with suppress(NovaError, OSError):
            return _hashed(self.workspace.read(path) or "")
        with suppress(NovaError, OSError):  # a rewind writes hidden files too
            return _hashed(read_text(place))
        return None


def _hashed(text: str) -> int:
    """Editors differ in the line ends, the BOM and the last newline that they give."""
    return hash(text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\n"))
