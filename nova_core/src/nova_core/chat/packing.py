"""Packing the next message from the items that wait."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from nova_core.changes.known import Known
from nova_core.chat.cutting import Cutter, Piece, blocks, guessed_path
from nova_core.chat.items import AnyItem, FileEdits, FileLines, Output, Said, Storage
from nova_core.chat.room import LONG_MESSAGE, room_in, room_in_last
from nova_core.chat.thread import ChatState
from nova_core.masking.secrets import PLACEHOLDER
from nova_core.outbound.gate import Cleared, Gate
from nova_core.protocol import prompts
from nova_core.protocol.segments import missing_ranges

_LONGEST_REMINDER = 800


@dataclass(frozen=True)
class Framing:
    """All in which a task's messages differ from those of a plugin's conversation."""

    more_follows: str
    """Closes a message that could not hold everything."""
    opening: Callable[[int], list[Cleared]] = lambda budget: []
    """Starts a chat, in about this many characters."""
    most_segments: int | None = None


def reminder_size(task: int, limit: int) -> int:
    """The room for repeating a task of this length."""
    return (
        min(task, _LONGEST_REMINDER) + len(prompts.TASK_AGAIN) + 10 if limit > LONG_MESSAGE else 0
    )


def weight(parts: list[Cleared]) -> int:
    return sum(len(part.text) + 2 for part in parts)


@dataclass
class Packer:
    storage: Storage
    gate: Gate

    def __post_init__(self) -> None:
        self._cutter = Cutter(self.storage, self.gate)

    def pack(
        self, chat: ChatState, limit: int, framing: Framing
    ) -> tuple[list[Cleared], ChatState]:
        """One message, and the state that the chat will be in once it has arrived."""
        queued = {item.key: item.model_copy() for item in chat.outbox}
        update = {"outbox": [*queued.values()], "limit": limit}
        after = chat.model_copy(update=update)
        after.known, after.first_read = dict(chat.known), dict(chat.first_read)
        self._cutter.keep_only(queued)
        queue = list(self._cutter.with_pieces(after.outbox, limit))
        parts = [] if chat.started else framing.opening(self._opening_budget(queue, limit))
        allowed = framing.most_segments or limit
        waiting = [part for item, pieces in queue for part in blocks(pieces[item.done :])]
        is_last = weight([*parts, *waiting]) <= room_in_last(limit)
        for item, pieces in queue:
            before, start = parts, item.done
            for piece in pieces[start:]:
                more = [*before, *blocks(pieces[start : item.done + 1])]
                full = not is_last and weight(more) > room_in(limit)
                if parts and (full or (piece.segment and not allowed)):
                    return self._closed([*parts, *self._more_follows(after, framing)], after)
                parts = more
                allowed -= piece.segment is not None
                item.done += 1
                if isinstance(item, FileLines):
                    _mark_as_seen(after, item, pieces)
            if isinstance(item, FileEdits) and item.now and item.path in after.known:
                after.known[item.path] = Known(sha256=item.now, whole=after.known[item.path].whole)
            after.outbox.remove(item)
        parts += self._reminder(queue, parts, limit)
        return self._closed(parts or [self.gate.words(prompts.CONTINUE)], after)

    def weigh(self, items: list[AnyItem], limit: int) -> int:
        """The room that these items would take, in messages of this limit."""
        queue = self._cutter.with_pieces([item.model_copy() for item in items], limit)
        return weight([part for _, pieces in queue for part in blocks(pieces)])

    def _reminder(
        self, queue: list[tuple[AnyItem, list[Piece]]], parts: list[Cleared], limit: int
    ) -> list[Cleared]:
        """A task that lies far up a long message gets less of a model's attention."""
        said = [(item, each) for item, each in queue if isinstance(item, Said)]
        tasks = [each for item, each in said if item.source == "task"]
        # In a new chat's recap the latest request stands first, above older ones.
        tasks += [each for item, each in said if item.title == prompts.LATEST_REQUEST]
        if not tasks or (task := tasks[-1][0].part) not in parts:
            return []
        most = min(limit, self.storage.settings.config.protocol.max_context_chars)
        free = room_in_last(most) - weight(parts) - reminder_size(0, most)
        text, size = task.text.partition("\n")[2], min(free, _LONGEST_REMINDER)
        below = weight(parts[parts.index(task) + 1 :])
        if most <= LONG_MESSAGE or below < LONG_MESSAGE // 2 or size < min(len(text), 200):
            return []
        if len(text) > size:
            text = text[:size].rpartition(" ")[0].partition("```")[0].rstrip() + " [...]"
        return [self.gate.words(f"{prompts.TASK_AGAIN}\n{text}")]

    def _more_follows(self, after: ChatState, framing: Framing) -> list[Cleared]:
        files = [item for item in after.outbox if isinstance(item, FileLines)]
        names = [_as_waiting([*parts]) for _, parts in groupby(files, lambda item: item.path)]
        names += [item.title for item in after.outbox if isinstance(item, Output) and item.title]
        texts = [prompts.still_to_come(names)] if names else []
        return [self.gate.words(text) for text in (*texts, framing.more_follows)]

    def _closed(self, parts: list[Cleared], after: ChatState) -> tuple[list[Cleared], ChatState]:
        if not after.told_of_masks and any(PLACEHOLDER.search(part.text) for part in parts):
            parts.append(self.gate.words(prompts.MASKED))
            after.told_of_masks = True
        after.started = True
        return parts, after

    def _opening_budget(self, queue: list[tuple[AnyItem, list[Piece]]], limit: int) -> int:
        sizes = [(item, weight(blocks(pieces))) for item, pieces in queue]
        words = sum(size for item, size in sizes if not item.is_transfer)
        most, room = self.storage.settings.config.protocol.max_context_chars, room_in(limit)
        if any(guessed_path(item) for item, _ in sizes):
            # Likely code was fitted so that nothing is left over.
            most = min(most, limit)
            return room_in_last(most) - sum(size for _, size in sizes) - reminder_size(words, most)
        # Attached files save a message, so the opening yields up to three quarters of the room.
        owed = min(sum(size for _, size in sizes), room * 3 // 4)
        return min(room_in(most) - words, room - owed)


def _as_waiting(parts: list[FileLines]) -> str:
    """With its ranges, or a model would wait for lines of the file that are not to come."""
    spans = ", ".join(f"{x.first}-{x.last or ''}" for x in parts if x.span != (1, None))
    return f"{'the rest of ' if parts[0].done else ''}{parts[0].path}{spans and ':'}{spans}"


def _mark_as_seen(chat: ChatState, item: FileLines, pieces: list[Piece]) -> None:
    """Note that the model will have seen the piece that was just packed."""
    piece = pieces[item.done - 1]
    if not piece.part.source:
        return
    version = piece.part.source.sha256
    earlier = chat.known.get(item.path)
    if not earlier or earlier.sha256 != version:
        earlier = Known(sha256=version)
    ranges = [*earlier.ranges]
    following = pieces[item.done].segment if item.done < len(pieces) else None
    if piece.segment and not (following and following.first == piece.segment.last):
        ranges.append((piece.segment.first, piece.segment.last))
    whole = earlier.whole or not missing_ranges(1, piece.lines, ranges)
    known = chat.known[item.path] = Known(sha256=version, ranges=ranges, whole=whole)
    if chat.first_read.get(item.path, known).sha256 == version:
        chat.first_read[item.path] = known
