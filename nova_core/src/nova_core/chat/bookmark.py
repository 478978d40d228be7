"""Where a later process finds a plugin's chat, while a question waits for its answer."""

from dataclasses import dataclass
from pathlib import Path

from nova_core.chat.items import Said
from nova_core.chat.thread import ChatState, InFlight, Thread
from nova_core.state.folder import StateFolder
from nova_core.system.records import read_record, write_record


@dataclass
class Bookmark:
    """It never holds the question, which may quote source, and which the plugin will ask again."""

    state: StateFolder
    name: str

    def save(self, thread: Thread) -> None:
        flight = thread.in_flight
        record: dict[str, object] = {"saved": thread.saved, "messages": thread.messages}
        if not thread.saved or _holds_question(flight.once_delivered if flight else thread.chat):
            return
        if not _holds_question(thread.chat):
            record["chat"] = thread.chat.to_record()
        if flight:
            record["messageId"] = flight.message_id
            record["onceDelivered"] = flight.once_delivered.to_record()
        write_record(self._path, self.state.signer.sign(record))

    def restore(self, thread: Thread) -> bool:
        record = read_record(self._path)
        if record is None or not self.state.signer.vouches_for(record):
            return False
        chat, after = (
            ChatState.from_record(record.get(key, {"started": True}), self._path)
            for key in ("chat", "onceDelivered")
        )
        thread.saved.update(record["saved"])
        thread.chat, thread.messages = chat, record.get("messages", 1)
        if "messageId" in record:
            thread.in_flight = InFlight(message_id=record["messageId"], once_delivered=after)
        return True

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)

    @property
    def _path(self) -> Path:
        return self.state.path("sessions", f"{self.name}.chat")


def _holds_question(chat: ChatState) -> bool:
    return any(isinstance(item, Said) for item in chat.outbox)
