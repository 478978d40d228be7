"""Keeping a file that has become private out of a chat whose every request repeats it."""

from collections.abc import Iterable
from dataclasses import dataclass

from nova_core.chat.items import EarlierAnswer, Output
from nova_core.chat.thread import ChatState, Thread
from nova_core.errors import ChatLost
from nova_core.outbound.gate import Cleared, Gate
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import StateFolder
from nova_core.system.records import fingerprint, read_record, write_record

_KEPT_LISTS = 50


@dataclass
class Repeats:
    """A search, a diff or a command can quote any visible file, so each of them counts as sent."""

    files: ProjectFiles
    state: StateFolder
    gate: Gate

    def check(self, thread: Thread) -> set[str]:
        """End the chat if it may hold a file that is private now, or give all that it may hold."""
        self.files.refresh()
        chat, visible = thread.chat, set(self.files.paths())
        earlier = self._stored(chat.could_see) if chat.could_see else []
        hidden = (path for path in earlier if path not in visible and self.files.why(path))
        withheld = (path for path in chat.quoted if not self.gate.may_quote(path))
        if path := next(hidden, None) or next(withheld, None):
            for items in (chat.outbox, thread.story):  # which the next chat would be given
                items[:] = [x for x in items if not isinstance(x, Output | EarlierAnswer)]
            raise ChatLost(
                f"{path} is now private, and this chat would send what it holds again.",
                delivered=False,
            )
        return visible.union(earlier)

    def note(self, chat: ChatState, visible: set[str], parts: Iterable[Cleared]) -> None:
        quoted = {part.source.path for part in parts if part.source and part.source.path}
        paths = sorted(visible | {path for path in quoted - visible if not self.files.why(path)})
        chat.quoted, chat.could_see = sorted({*chat.quoted, *quoted}), fingerprint(paths)
        place = self.state.path("output", f"visible-{chat.could_see}.json")
        write_record(place, {"paths": paths}, mode=0o600, indented=False)
        self.state.prune("output", "visible-*.json", _KEPT_LISTS)

    def _stored(self, digest: str) -> list[str]:
        record = read_record(self.state.path("output", f"visible-{digest}.json")) or {}
        paths: list[str] = record.get("paths", [])
        if fingerprint(record.get("paths")) != digest:
            raise ChatLost("Nova no longer knows which files this chat holds.", delivered=False)
        return paths
