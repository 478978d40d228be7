"""What the model is still to be told, and packing it into the next message."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from nova_core.agent.briefing import brief, weight
from nova_core.agent.runtime import Runtime
from nova_core.agent.sessions import ChatState, Item, Known, Session
from nova_core.errors import NovaError
from nova_core.outbound.gate import Cleared, Gate
from nova_core.outbound.secrets import PLACEHOLDER, without_placeholders
from nova_core.protocol import prompts
from nova_core.protocol.segments import MAX_BYTES, Segment, cut, missing_ranges, split_lines
from nova_core.system.files import read_text, write_atomic
from nova_core.system.records import sha256

_CLOSING_WORDS = len(prompts.MORE_FOLLOWS) + len(prompts.MASKED) + 60
_KEPT_OUTPUTS = 200
_TRANSFERS = ("file", "output")


@dataclass(frozen=True)
class Piece:
    """One block of a message. A segment counts against `segmentsPerMessage`."""

    part: Cleared
    segment: Segment | None = None
    lines: int = 0


@dataclass(frozen=True)
class Packed:
    parts: list[Cleared]
    once_delivered: ChatState


def segment_size(limit: int) -> int:
    return min(MAX_BYTES, limit // 2)


def room_in(limit: int) -> int:
    return limit - _CLOSING_WORDS


class Outbox:
    def __init__(self, runtime: Runtime, session: Session) -> None:
        self._runtime = runtime
        self._session = session
        self._unredacted: dict[str, str] = {}
        self._pieces: dict[tuple[str, str, int], list[Piece]] = {}

    @property
    def gate(self) -> Gate:
        return self._runtime.gate(self._session.provider)

    @property
    def items(self) -> list[Item]:
        return self._session.chat.outbox

    def note(self, text: str, *, lasting: bool = False) -> None:
        """Queue Nova's own words. A lasting note is told again to a new chat."""
        self._add(Item(kind="note", text=self._runtime.redact(text), lasting=lasting), text)

    def say(self, kind: str, title: str, text: str) -> bool:
        """Queue the person's words. False if they withhold them at the gate."""
        if self.gate.writing(kind, text) is None:
            return False
        redact = self._runtime.redact
        self._add(Item(kind="said", path=kind, title=redact(title), text=redact(text)), text)
        return True

    def brief(self, title: str, text: str) -> None:
        """Queue a plugin's context, which a new chat needs too."""
        if (cleared := self.gate.writing("context", text)) is None:
            raise NovaError("Nothing was sent, since the task's context is withheld.")
        item = self._stored(title, self.gate.output("context", cleared.text), prefix="context")
        self._session.story.append(item.model_copy())

    def output(self, title: str, cleared: Cleared, *, lasting: bool = True) -> None:
        """Queue generated text. It may quote source, so it is kept in output/."""
        self._stored(title, cleared, prefix="output").lasting = lasting
        self._runtime.state.prune("output", "output-*.txt", _KEPT_OUTPUTS)

    @property
    def transferring(self) -> bool:
        return any(item.kind in _TRANSFERS for item in self.items)

    def drop_transfers(self) -> None:
        self.items[:] = [item for item in self.items if item.kind not in _TRANSFERS]

    def _stored(self, title: str, cleared: Cleared, prefix: Literal["output", "context"]) -> Item:
        kind = cleared.source.kind if cleared.source else "output"
        item = Item(kind=prefix, title=self._runtime.redact(title), text=kind)
        item.path = f"{prefix}-{self._session.id}-{item.key}.txt"
        stored = self._runtime.state.path("output", item.path)
        write_atomic(stored, without_placeholders(cleared.text))
        self._add(item, cleared.text)
        return item

    def file(self, path: str, first: int, last: int | None) -> None:
        self.items.append(Item(kind="file", path=path, first=first, last=last))

    def stop_transfer(self, path: str = "") -> None:
        """Drop what is left of `path`, or else of the transfer that is under way."""
        named = [item for item in self.items if path and path in (item.path, item.title)]
        for item in named or [each for each in self.items if each.done] or self.items[:]:
            self.items.remove(item)

    def start_new_chat(self) -> None:
        session = self._session
        owed = [item for item in self.items if item.kind in _TRANSFERS and item.lasting]
        story = [*session.story]
        if session.messages:
            story.insert(0, Item(kind="note", text=prompts.RESTART))
        if read := [path for path in session.chat.known if all(o.path != path for o in owed)]:
            story.append(Item(kind="note", text=f"Files read so far: {', '.join(read[:100])}"))
        outbox = [item.model_copy(update={"done": 0}) for item in (*story, *owed)]
        session.chat = ChatState(outbox=outbox)

    def pack(self, limit: int) -> Packed:
        """Fill one message. The session is unchanged until the message is known to have arrived."""
        chat = self._session.chat
        queued = [item.model_copy() for item in chat.outbox]
        after = chat.model_copy(update={"outbox": queued, "known": dict(chat.known)})
        after.limit = limit
        # Instructions go ahead of a transfer that is under way.
        after.outbox.sort(key=lambda item: item.kind in _TRANSFERS)
        queue = [(item, self._pieces_of(item, segment_size(limit))) for item in after.outbox]
        parts = [] if after.started else self._opening(queue, room_in(limit))
        allowed = self._runtime.config.protocol.segments_per_message or limit
        for item, pieces in queue:
            for piece in pieces[item.done :]:
                full = weight([*parts, piece.part]) > room_in(limit)
                if parts and (full or (piece.segment and not allowed)):
                    return self._closed([*parts, self.gate.words(prompts.MORE_FOLLOWS)], after)
                parts.append(piece.part)
                allowed -= piece.segment is not None
                item.done += 1
                _learn(after, item, pieces)
            after.outbox.remove(item)
        return self._closed(parts or [self.gate.words(prompts.CONTINUE)], after)

    def _closed(self, parts: list[Cleared], after: ChatState) -> Packed:
        if not after.told_of_masks and any(PLACEHOLDER.search(part.text) for part in parts):
            parts.append(self.gate.words(prompts.MASKED))
            after.told_of_masks = True
        after.started = True
        return Packed(parts, after)

    def _opening(self, queue: list[tuple[Item, list[Piece]]], room: int) -> list[Cleared]:
        words = takewhile(lambda entry: entry[0].kind not in _TRANSFERS, queue)
        spoken = weight([piece.part for _, pieces in words for piece in pieces])
        owed = weight([piece.part for _, pieces in queue for piece in pieces])
        # Attached files save a message, so the tree yields up to three quarters of the room.
        budget = min(
            self._runtime.config.protocol.max_context_chars - spoken - _CLOSING_WORDS,
            room - min(owed, room * 3 // 4),
        )
        return brief(self._runtime, self.gate, self._session.rules.states, budget)

    def _add(self, item: Item, unredacted: str) -> None:
        self._unredacted[item.key] = unredacted
        self.items.append(item)
        if item.lasting and item.kind in ("note", "said"):
            self._session.story.append(item.model_copy())

    def _pieces_of(self, item: Item, size: int) -> list[Piece]:
        cleared = self._content(item)
        if isinstance(cleared, str):
            item.done = 0
            return [Piece(self.gate.words(cleared))]
        source = cleared.source.sha256 if cleared.source else ""
        cut_from = f"{source}/{sha256(cleared.text.encode(errors='replace'))[:12]}/{size}"
        if item.cut_from != cut_from:
            item.cut_from, item.done = cut_from, 0
        key = (item.key, cut_from, size)
        if key not in self._pieces:
            queued = {each.key for each in self.items}
            self._pieces = {old: each for old, each in self._pieces.items() if old[0] in queued}
            self._pieces[key] = self._cut(item, cleared, size)
        return self._pieces[key]

    def _cut(self, item: Item, cleared: Cleared, size: int) -> list[Piece]:
        title = f"FILE {item.path}" if item.kind == "file" else item.title or "Note"
        segments = cut(cleared.text, item.first, item.last, size)
        if item.kind == "note" and len(segments) <= 1:
            return [Piece(cleared)]
        if not segments:
            return [
                Piece(
                    cleared.excerpt(Segment(0, 0, 0, 0)).below(self.gate.words(f"{title}: empty."))
                )
            ]
        if item.kind != "file" and len(segments) == 1:
            return [
                Piece(
                    cleared.below(
                        self.gate.words(f"{title}:"), fence=item.kind not in ("said", "context")
                    )
                )
            ]
        lines = len(split_lines(cleared.text))
        pieces = []
        for index, segment in enumerate(segments, 1):
            heading = prompts.segment_heading(title, segment, index, len(segments), lines)
            part = cleared.excerpt(segment).below(self.gate.words(heading), fence=True)
            pieces.append(Piece(part, segment, lines))
        return pieces

    def _content(self, item: Item) -> Cleared | str:
        """The item's text as it passes the gate now, or a sentence on why there is none."""
        text = self._unredacted.get(item.key)
        match item.kind:
            case "note":
                return self.gate.words(text or item.text)
            case "said":
                withheld = f"{item.title}: the user withheld this."
                return self.gate.writing(item.path, text or item.text) or withheld
            case "file":
                return self._file(item.path)
            case "patch":
                return self._patch(item)
            case "output" | "context":
                stored = self._runtime.state.path("output", item.path)
                if text is None and not stored.is_file():
                    return f"{item.title}: no longer available."
                return self.gate.output(item.text, read_text(stored) if text is None else text)

    def _file(self, path: str) -> Cleared | str:
        try:
            data = self._runtime.files.read(path, self._runtime.config.protocol.max_file_size_bytes)
        except NovaError as error:
            return f"Not sent: {error}"
        if data is None:
            return f"{path} no longer exists."
        return self.gate.file(path, data) or prompts.withheld(path)

    def _patch(self, item: Item) -> Cleared | str:
        operations = self._runtime.history.operations
        operation = operations.get(item.path)
        diff = operations.diff(operation)
        if len(diff) > MAX_BYTES:
            return f"{item.title}: too long to repeat."
        return self.gate.output("patch", diff, self._runtime.texts(operation.paths))


def _learn(chat: ChatState, item: Item, pieces: list[Piece]) -> None:
    """Note that the model will have seen the piece that was just packed."""
    piece = pieces[item.done - 1]
    if item.kind != "file" or not piece.part.source:
        return
    version = piece.part.source.sha256
    earlier = chat.known.get(item.path)
    same = earlier and earlier.sha256 == version
    known = earlier.model_copy(deep=True) if earlier and same else Known(sha256=version)
    chat.known[item.path] = known
    following = pieces[item.done].segment if item.done < len(pieces) else None
    if piece.segment and not (following and following.first == piece.segment.last):
        known.ranges.append((piece.segment.first, piece.segment.last))
    known.whole = known.whole or not missing_ranges(1, piece.lines, known.ranges)
