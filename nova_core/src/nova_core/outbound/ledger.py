"""What went to which provider, and when: names, ranges, hashes and sizes, never content."""

import json
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from nova_core.state.folder import StateFolder
from nova_core.state.stored import Stored
from nova_core.system.files import append_line, read_log
from nova_core.system.records import FORMAT, check_version


class TextSource(Stored):
    kind: str
    path: str | None = None
    lines: tuple[int, int] | None = None
    sha256: str
    characters: int


class LedgerEntry(Stored):
    time: datetime
    provider: str
    task: str
    message_id: str
    characters: int
    sha256: str
    sources: list[TextSource]
    delivered: bool = True
    """False if no model had it. A provider that refuses a message has seen it all the same."""


class Ledger:
    """One JSON object a line. A later line on the same message replaces the earlier one."""

    def __init__(self, state: StateFolder) -> None:
        self._state = state

    @property
    def _path(self) -> Path:
        return self._state.path("sent.jsonl")

    def add(self, entry: LedgerEntry) -> None:
        line = json.dumps({"version": FORMAT, **entry.to_record()})
        with self._state.lock():
            append_line(self._path, line)

    def withdraw(self, message_id: str) -> None:
        """Record that nothing of a message left."""
        for entry in (each for each in self.entries() if each.message_id == message_id):
            self.add(entry.model_copy(update={"delivered": False, "characters": 0, "sources": []}))

    def entries(self) -> list[LedgerEntry]:
        """The messages that went out, or may have, oldest first."""
        path = self._path
        entries: dict[str, LedgerEntry] = {}
        for line in read_log(path):
            with suppress(ValueError, AttributeError):  # torn, or zeroed by a power cut
                record = json.loads(line.strip(b"\0\r\n"))
                check_version(record, path)
                entry = LedgerEntry.model_validate(record)
                entries[entry.message_id] = entry
        return [entry for entry in entries.values() if entry.delivered or entry.characters]
