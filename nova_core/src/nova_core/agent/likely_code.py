"""Putting the code that a task probably needs into its first message, with consent."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from nova_core.agent.first_message import FirstMessage
from nova_core.chat.finders import NO_FINDER, Finders
from nova_core.chat.items import FileLines, Storage
from nova_core.chat.packing import room_in
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.finding import Excerpt
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import SendLikelyCode
from nova_core.errors import NovaError
from nova_core.masking.secrets import DetectorFailed
from nova_core.protocol import prompts
from nova_core.protocol.segments import MAX_BYTES, Segment, cut, joined_ranges, split_lines
from nova_core.tools.base import Job

SETTING = "autoContext"
_JOINED_GAP = 3  # lines between two ranges that cost less than a second heading
_FENCE = 16
_MOST_MISSES = 40  # excerpts in a row that don't fit, after which the message counts as full

Ranges = list[tuple[int, int]]


@dataclass
class _File:
    text: str
    ranges: Ranges = field(default_factory=list)
    cost: int = 0


@dataclass
class Choice:
    """The excerpts that fit one message."""

    excerpts: list[Excerpt] = field(default_factory=list)
    files: dict[str, _File] = field(default_factory=dict)

    @property
    def characters(self) -> int:
        return sum(each.cost for each in self.files.values())

    def items(self) -> list[FileLines]:
        return [
            FileLines(path=path, first=first, last=last, guessed=True)
            for path, file in self.files.items()
            for first, last in file.ranges
        ]

    def as_event(self) -> events.LikelyCodeChosen:
        shown = {
            path: [] if file.ranges == [(1, len(split_lines(file.text)))] else file.ranges
            for path, file in self.files.items()
        }
        return events.LikelyCodeChosen(shown, self.characters)


@dataclass
class LikelyCode:
    finders: Finders
    first_message: FirstMessage
    storage: Storage
    settings: LayeredSettings
    ui: FrontEnd
    _turned_on: bool = False

    def turn_on(self) -> None:
        """For this run, whatever the person's own settings say."""
        if self.settings.team_forbids(SETTING):
            self.ui.report(
                events.Trouble(f"nova.toml sets {SETTING} to false, so no code is guessed.")
            )
        elif not self.finders.present:
            raise NovaError(NO_FINDER)
        else:
            self._turned_on = True

    def attach(self, job: Job, limit: int, *, may_ask: bool = True) -> None:
        """Call it before each packing: a first message that proved too long is filled anew."""
        if job.thread.chat.started:
            job.wording, job.likely = "", []
        if job.wording:
            job.likely = self._agreed(job, limit, may_ask and self.ui.interactive)
            job.wording = ""
        if job.likely:
            owed = job.outbox.items
            owed[:] = [each for each in owed if not (isinstance(each, FileLines) and each.guessed)]
            job.outbox.add(*self._fitted(job, job.likely, limit).items())

    def choose(self, job: Job, limit: int) -> Choice:
        room = self._room(job, limit)
        return self._fitted(job, self.finders.likely(job.wording, room) if room else (), limit)

    def _agreed(self, job: Job, limit: int, may_ask: bool) -> list[Excerpt]:
        wanted = self._turned_on or self.settings.config.auto_context
        if wanted and not self.finders.present:
            self.ui.report(events.Trouble(f"{SETTING} has no effect. {NO_FINDER}"))
        if wanted is False or not (wanted or may_ask):
            return []
        choice = self.choose(job, limit)
        if wanted or not choice.excerpts:
            return choice.excerpts
        self.ui.report(choice.as_event())
        answer = self.ui.ask(SendLikelyCode(job.thread.provider))
        if answer in ("always", "never"):
            self.settings.choose(SETTING, answer == "always")
        return choice.excerpts if answer in ("yes", "always") else []

    def _room(self, job: Job, limit: int) -> int:
        room = room_in(min(limit, self.settings.config.protocol.max_context_chars))
        owed = job.sender.weigh(job.outbox.items, limit)
        protocol = self.first_message.protocol(job) + prompts.LIKELY_CODE
        return max(room - owed - self.first_message.least(job.gate, protocol, room), 0)

    def _fitted(self, job: Job, excerpts: Iterable[Excerpt], limit: int) -> Choice:
        choice, room, misses = Choice(), self._room(job, limit), 0
        most = self.settings.config.protocol.segments_per_message or limit
        texts: dict[str, str | None] = {}
        for excerpt in excerpts:
            path = excerpt.path
            if path not in texts:
                texts[path] = self._text(job, path)
            if not (text := texts[path]):
                continue
            old = choice.files.get(path, _File(text))
            new = _extended(old, excerpt, min(MAX_BYTES, limit // 2))
            if new.cost - old.cost <= room - choice.characters and len(choice.items()) < most:
                choice.files[path], misses = new, 0
                choice.excerpts.append(excerpt)
            elif (misses := misses + 1) == _MOST_MISSES:
                break
        return choice

    def _text(self, job: Job, path: str) -> str | None:
        """A file's masked text, unless the person has withheld or attached it."""
        gate, files = job.gate, self.storage.files
        if any(each.path == path and each.span == (1, None) for each in job.outbox.files):
            return None
        try:
            if path not in files.paths() or (data := self.storage.read(path)) is None:
                return None
            if cleared := gate.file_to_quote(path, data):
                return cleared.text
        except DetectorFailed:
            raise
        except NovaError:  # too large, or not text
            pass
        return None


def _extended(file: _File, excerpt: Excerpt, segment_size: int) -> _File:
    """The file with one more range, and the room that all its ranges then take."""
    lines = len(split_lines(file.text))
    added = [(excerpt.first, min(excerpt.last, lines))] if excerpt.first <= lines else []
    ranges = joined_ranges([*file.ranges, *added], _JOINED_GAP)
    widest = Segment(0, 0, lines, lines)
    frame = len(prompts.segment_heading(f"FILE {excerpt.path}", widest, 9, 9, lines)) + _FENCE
    segments = [each for span in ranges for each in cut(file.text, *span, segment_size)]
    return _File(file.text, ranges, sum(each.end - each.start + frame for each in segments))
