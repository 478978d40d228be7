"""What the model is still to be told."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from nova_core.chat.items import AnyItem, EarlierAnswer, FileLines, Note, Output, Storage
from nova_core.chat.recap import files_in_hand, recap
from nova_core.chat.thread import ChatState, Thread
from nova_core.errors import NovaError
from nova_core.project.resources import LABEL_END


@dataclass
class Outbox:
    thread: Thread
    storage: Storage

    @property
    def items(self) -> list[AnyItem]:
        return self.thread.chat.outbox

    @property
    def transferring(self) -> bool:
        return any(item.is_transfer for item in self.items)

    @property
    def files(self) -> list[FileLines]:
        return [item for item in self.items if isinstance(item, FileLines)]

    def add(self, *items: AnyItem) -> None:
        for item in items:
            item.put_away(self.storage)
            self.items.append(item)
            if item.lasting and not item.is_transfer:
                self.thread.story.append(item.model_copy())

    def remember_answer(self, text: str) -> None:
        """Keep what the model has said to the person, for a later chat."""
        if text.strip():
            read = [path for path in self.thread.chat.known if LABEL_END not in path]
            answer = EarlierAnswer(unredacted=self.storage.secrets.redact(text.strip()), read=read)
            answer.put_away(self.storage)
            self.thread.story.append(answer)

    def take_back(self, items: Iterable[AnyItem]) -> None:
        """Forget items that the model has never had, so that no later chat gets them either."""
        keys = {item.key for item in items}
        for queue in (self.items, self.thread.story):
            queue[:] = [item for item in queue if item.key not in keys]

    def hold_files(self) -> None:
        """A file is read when it is sent, which would be after the command that is about to run."""
        for item in (each for each in self.files if each.as_asked is None):
            with suppress(NovaError):
                item.as_asked = self.storage.read(item.path, item.folder, item.lent)

    def release_files(self) -> list[str]:
        """Go on holding only the files that have changed, and name them."""
        for item in (each for each in self.files if each.as_asked is not None):
            with suppress(NovaError):
                if item.as_asked == self.storage.read(item.path, item.folder, item.lent):
                    item.as_asked = None
        return [*dict.fromkeys(item.path for item in self.files if item.as_asked is not None)]

    def put_words_first(self) -> None:
        """An instruction must not wait behind a long file, nor a file behind a search's hits."""
        self.items.sort(key=lambda item: item.is_transfer)
        hits = [x for x in self.items if isinstance(x, Output) and x.source == "search"]
        if hits and self.files and (last := self.items.index(self.files[-1])):
            early = [each for each in self.items[:last] if each in hits]
            rest = [each for each in self.items[: last + 1] if each not in early]
            self.items[: last + 1] = [*rest, *early]

    def drop_transfers(self) -> None:
        self.items[:] = [item for item in self.items if not item.is_transfer]

    def stop_transfer(self, name: str = "") -> None:
        """Drop what is left of the file or output `name`, or else of the transfer under way."""
        named = [item for item in self.items if name and item.heading in (name, f"FILE {name}")]
        for item in named or [each for each in self.items if each.done] or self.items[:]:
            self.items.remove(item)

    def start_new_chat(self, limit: int) -> None:
        thread = self.thread
        for item in self.files:
            item.as_asked = None
        owed = [item for item in self.items if item.is_transfer and item.lasting]
        story = recap(thread, self.storage, limit)
        coming = {item.path for item in owed if isinstance(item, FileLines)}
        room = 0 if coming else limit // 2 - sum(len(x.unredacted or "") for x in (*story, *owed))
        owed += (again := files_in_hand(thread, self.storage, min(room, limit // 3)))
        coming |= {item.path for item in again}
        if read := [path for path in thread.chat.known if path not in coming]:
            story.append(Note(text=f"Files read so far: {', '.join(read[:100])}"))
        outbox = [item.model_copy(update={"done": 0}) for item in (*story, *owed)]
        thread.chat, thread.needs_new_chat = ChatState(outbox=outbox), False
