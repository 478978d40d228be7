"""Cutting an item into the pieces that messages are packed from."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import cast

from nova_core.chat.items import AnyItem, FileLines, Storage
from nova_core.chat.room import LONG_MESSAGE, room_in, room_in_last
from nova_core.outbound.gate import Cleared, Gate
from nova_core.protocol import prompts
from nova_core.protocol.segments import MAX_BYTES, Segment, cut
from nova_core.system.records import sha256

_FINE = 8
"""So many joined pieces fill a small box."""


@dataclass(frozen=True)
class Piece:
    """One block of a message. Those with a `segment` count against `most_segments`."""

    part: Cleared
    segment: Segment | None = None
    lines: int = 0
    since: Callable[[Segment], Cleared] | None = None
    """Gives one block for all from an earlier segment to its own, if they may be joined."""


@dataclass
class Cutter:
    storage: Storage
    gate: Gate
    _cuts: dict[tuple[str, str], list[Piece]] = field(default_factory=dict)

    def keep_only(self, keys: Container[str]) -> None:
        self._cuts = {key: each for key, each in self._cuts.items() if key[0] in keys}

    def with_pieces(
        self, items: list[AnyItem], limit: int
    ) -> Iterator[tuple[AnyItem, list[Piece]]]:
        for path, group in groupby(items, guessed_path):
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
        if isinstance(cleared, str):
            yield parts[0], [Piece(self.gate.words(cleared))]
            yield from ((part, []) for part in parts[1:])
            return
        lines = cleared.text.count("\n", 0, -1) + 1
        for part in parts:
            named, pieces = part.path if part is parts[0] else "", []
            for segment in cut(cleared.text, *part.span, room_in_last(limit), lines):
                heading = self.gate.words(prompts.part_heading(named, segment, lines, part.remark))
                block = cleared.excerpt(segment).below(heading, fence=True)
                pieces.append(Piece(block, segment, lines))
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
        lines, is_file = cleared.text.count("\n", 0, -1) + 1, isinstance(item, FileLines)

        def block(first: Segment, last: Segment, index: int = 1, count: int = 1) -> Cleared:
            if (first, last) == (segments[0], segments[-1]) and not is_file:
                return cleared.below(words(f"{title}:"), fence=not item.is_prose)
            both = replace(last, start=first.start, first=first.first)
            heading = words(prompts.segment_heading(title, both, index, count, lines))
            return cleared.excerpt(both).below(heading, fence=True)

        if len(segments) == 1 and not is_file:
            return [Piece(block(segments[0], segments[0]))]
        if is_joined:
            return [Piece(block(x, x), x, lines, partial(block, last=x)) for x in segments]
        numbered = enumerate(segments, 1)
        return [Piece(block(x, x, index, len(segments)), x, lines) for index, x in numbered]


def blocks(pieces: list[Piece]) -> list[Cleared]:
    """Pieces of one item that follow each other in a message."""
    if len(pieces) > 1 and pieces[0].segment and pieces[-1].since:
        return [pieces[-1].since(pieces[0].segment)]
    return [piece.part for piece in pieces]


def guessed_path(item: AnyItem) -> str:
    return item.path if isinstance(item, FileLines) and item.guessed else ""
