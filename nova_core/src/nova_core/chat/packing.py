"""Packing the next message from the items that wait."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import cast

from nova_core.changes.known import Known
from nova_core.chat.items import AnyItem, FileEdits, FileLines, Output, Said, Storage
from nova_core.chat.thread import ChatState
from nova_core.masking.secrets import PLACEHOLDER
from nova_core.outbound.gate import Cleared, Gate
from nova_core.protocol import prompts
from nova_core.protocol.segments import MAX_BYTES, Segment, cut, missing_ranges
from nova_core.system.records import sha256

_LAST_WORDS = len(prompts.MASKED) + 40
_CLOSING_WORDS = len(prompts.MORE_FOLLOWS) + prompts.LONGEST_LIST + 60 + _LAST_WORDS
LONG_MESSAGE = 16_000
"""From this size on, a message has the protocol in full, and ends with the task again."""
_LONGEST_REMINDER = 800
_FINE = 8


@dataclass(frozen=True)
class Framing:
    """All in which a task's messages differ from those of a plugin's conversation."""

    more_follows: str
    """Closes a message that could not hold everything."""
    opening: Callable[[int], list[Cleared]] = lambda budget: []
    """Starts a chat, in about this many characters."""
    most_segments: int | None = None


@dataclass(frozen=True)
class Piece:
    """One block of a message. Those with a `segment` count against `most_segments`."""

    part: Cleared
    segment: Segment | None = None
    lines: int = 0
    since: Callable[[Segment], Cleared] | None = None
    """Gives one block for all from an earlier segment to its own, if they may be joined."""


def room_in(limit: int) -> int:
    return limit - _CLOSING_WORDS


def room_in_last(limit: int) -> int:
    """A message that holds all that waits need not say what follows."""
    return limit - _LAST_WORDS


def reminder_size(task: int, limit: int) -> int:
    """The room for repeating a task of this length."""
    return (
        min(task, _LONGEST_REMINDER) + len(prompts.TASK_AGAIN) + 10 if limit > LONG_MESSAGE else 0
    )


def messages_for(characters: int, limit: int) -> int:
    """About how many messages so much text takes."""
    return -(-characters // room_in(limit))


def weight(parts: list[Cleared]) -> int:
    return sum(len(part.text) + 2 for part in parts)


@dataclass
class Packer:
    storage: Storage
    gate: Gate
    _cuts: dict[tuple[str, str], list[Piece]] = field(default_factory=dict)

    def pack(
        self, chat: ChatState, limit: int, framing: Framing
    ) -> tuple[list[Cleared], ChatState]:
        """One message, and the state that the chat will be in once it has arrived."""
        queued = {item.key: item.model_copy() for item in chat.outbox}
        update = {"outbox": [*queued.values()], "limit": limit}
        after = chat.model_copy(update=update)
        after.known, after.first_read = dict(chat.known), dict(chat.first_read)
        self._cuts = {key: each for key, each in self._cuts.items() if key[0] in queued}
        queue = list(self._with_pieces(after.outbox, limit))
        parts = [] if chat.started else framing.opening(self._opening_budget(queue, limit))
        allowed = framing.most_segments or limit
        waiting = [part for item, pieces in queue for part in _blocks(pieces[item.done :])]
        is_last = weight([*parts, *waiting]) <= room_in_last(limit)
        for item, pieces in queue:
            before, start = parts, item.done
            for piece in pieces[start:]:
                more = [*before, *_blocks(pieces[start : item.done + 1])]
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
        queue = self._with_pieces([item.model_copy() for item in items], limit)
        return weight([part for _, pieces in queue for part in _blocks(pieces)])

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
        names = [f"the rest of {item.path}" if item.done else item.path for item in files]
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
        sizes = [(item, weight(_blocks(pieces))) for item, pieces in queue]
        words = sum(size for item, size in sizes if not item.is_transfer)
        most, room = self.storage.settings.config.protocol.max_context_chars, room_in(limit)
        if any(_guessed_path(item) for item, _ in sizes):
            # Likely code was fitted so that nothing is left over.
            most = min(most, limit)
            return room_in_last(most) - sum(size for _, size in sizes) - reminder_size(words, most)
        # Attached files save a message, so the opening yields up to three quarters of the room.
        owed = min(sum(size for _, size in sizes), room * 3 // 4)
        return min(room_in(most) - words, room - owed)

    def _with_pieces(
        self, items: list[AnyItem], limit: int
    ) -> Iterator[tuple[AnyItem, list[Piece]]]:
        for path, group in groupby(items, _guessed_path):
            if path:
                yield from self._likely_parts(cast(list[FileLines], list(group)), limit)
                continue
            for item in group:
                cleared = item.content(self.storage, self.gate)
                yield item, self._pieces(item, cleared, limit)

    def _likely_parts(
        self, parts: list[FileLines], limit: int
    ) -> Iterator[tuple[AnyItem, list[Piece]]]:
        """Those of one file. They were fitted to one message, so only the first names it."""
        cleared = parts[0].content(self.storage, self.gate)
        for part in parts:
            if isinstance(cleared, str):
                yield part, [Piece(self.gate.words(cleared))] if part is parts[0] else []
                continue
            lines, pieces = cleared.text.count("\n", 0, -1) + 1, []
            for segment in cut(cleared.text, *part.span, room_in_last(limit), lines):
                named = part.path if part is parts[0] else ""
                heading = self.gate.words(prompts.part_heading(named, segment, lines, part.remark))
                pieces.append(
                    Piece(cleared.excerpt(segment).below(heading, fence=True), segment, lines)
                )
            yield part, pieces

    def _is_joined(self, item: AnyItem, cleared: Cleared, limit: int) -> bool:
        """A small box is filled with fine pieces, and those that meet in it go as one block."""
        are_counted = self.storage.settings.config.protocol.segments_per_message
        if are_counted or limit > LONG_MESSAGE or not item.is_transfer:
            return False
        return max(map(len, cleared.text.encode(errors="replace").split(b"\n"))) < limit // _FINE

    def _pieces(self, item: AnyItem, cleared: Cleared | str, limit: int) -> list[Piece]:
        if isinstance(cleared, str):
            item.done = 0
            return [Piece(self.gate.words(cleared))]
        size = min(MAX_BYTES, limit // 2)
        if is_joined := self._is_joined(item, cleared, limit):
            size = limit // _FINE
        source = cleared.source.sha256 if cleared.source else ""
        cut_from = f"{source}/{sha256(cleared.text.encode(errors='replace'))[:12]}/{size}"
        if item.cut_from != cut_from:
            item.cut_from, item.done = cut_from, 0
        if not (item.heading or item.done) and len(cleared.text) < room_in(limit):
            return [Piece(cleared)]
        if (item.key, cut_from) not in self._cuts:
            self._cuts[item.key, cut_from] = self._cut(item, cleared, size, is_joined)
        return self._cuts[item.key, cut_from]

    def _cut(self, item: AnyItem, cleared: Cleared, size: int, is_joined: bool) -> list[Piece]:
        title, words = item.heading, self.gate.words
        segments = cut(cleared.text, *item.span, size)
        if not title:
            return [Piece(cleared.excerpt(segment)) for segment in segments]
        if not segments:
            return [Piece(cleared.excerpt(Segment(0, 0, 0, 0)).below(words(f"{title}: empty.")))]
        if len(segments) == 1 and not isinstance(item, FileLines):
            return [Piece(cleared.below(words(f"{title}:"), fence=not item.is_prose))]
        lines = cleared.text.count("\n", 0, -1) + 1

        def block(last: Segment, first: Segment, index: int = 1, count: int = 1) -> Cleared:
            both = replace(last, start=first.start, first=first.first)
            heading = words(prompts.segment_heading(title, both, index, count, lines))
            return cleared.excerpt(both).below(heading, fence=True)

        if is_joined:
            return [Piece(block(x, x), x, lines, partial(block, x)) for x in segments]
        numbered = enumerate(segments, 1)
        return [Piece(block(x, x, index, len(segments)), x, lines) for index, x in numbered]


def _blocks(pieces: list[Piece]) -> list[Cleared]:
    """Pieces of one item that follow each other in a message."""
    if len(pieces) > 1 and pieces[0].segment and pieces[-1].since:
        return [pieces[-1].since(pieces[0].segment)]
    return [piece.part for piece in pieces]


def _guessed_path(item: AnyItem) -> str:
    return item.path if isinstance(item, FileLines) and item.guessed else ""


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
