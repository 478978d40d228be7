"""Watching the clipboard in a thread, since one look can take seconds or never end."""

import threading
import time
from collections.abc import Callable

from nova_provider_paste import clipboard

_SHORTEST_PAUSE = 0.2
_LONGEST_PAUSE = 2.0
_LOOKS_FOR_TEXT = 3
"""A clipboard without text may still be being filled. After these, it holds something else."""


class Watcher:
    """`found` holds a copied text that is `wanted`, until it is reset. No other text is kept."""

    def __init__(self, wanted: Callable[[str], bool]) -> None:
        self.found: str | None = None
        self._wanted = wanted
        self._latest: str | None = None
        self._revision: int | None = None
        self._textless: list[int | None] = []
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        """Unless it has been started."""
        if self._thread.ident is None:
            self._thread.start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        pause = 0.0
        while not self._stopped.wait(pause):
            began = time.monotonic()
            if self.found is None:
                self._look()
            # On WSL each look starts PowerShell, which must not keep a core busy.
            pause = min(max(time.monotonic() - began, _SHORTEST_PAUSE), _LONGEST_PAUSE)

    def _look(self) -> None:
        revision = clipboard.revision()
        is_textless = self._textless.count(revision) == _LOOKS_FOR_TEXT
        if revision is not None and (revision == self._revision or is_textless):
            return
        if (text := clipboard.read()) is None:
            return  # locked, perhaps, so this revision gets another look
        if not text:
            self._textless = [*self._textless, revision][-_LOOKS_FOR_TEXT:]
            return
        self._revision = revision
        if not self._wanted(text):
            self._latest = None
        elif text != self._latest:
            self._latest = self.found = text
