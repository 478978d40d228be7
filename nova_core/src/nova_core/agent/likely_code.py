"""Putting the code that a task probably needs into its message, with consent."""

from collections.abc import Iterable
from dataclasses import dataclass

from nova_core.agent.first_message import FirstMessage
from nova_core.agent.selection import SelectedLines, Selection
from nova_core.chat.finders import NO_FINDER, Finders
from nova_core.chat.items import Storage
from nova_core.chat.packing import reminder_size
from nova_core.chat.room import room_in_last
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.finding import Excerpt
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import SendLikelyCode
from nova_core.errors import NovaError
from nova_core.masking.secrets import DetectorFailed
from nova_core.protocol.segments import missing_ranges
from nova_core.system.records import sha256
from nova_core.tools.base import Job

SETTING = "autoContext"
_MOST_MISSES = 40  # excerpts in a row that don't fit, after which the message counts as full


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
        else:
            self.finders.require()
            self._turned_on = True

    def attach(self, job: Job, limit: int, *, may_ask: bool = True) -> None:
        """Call it before each packing: a message that proved too long is filled anew."""
        if not (waiting := [each for each in job.outbox.files if each.guessed]):
            job.likely = []
        job.outbox.take_back(waiting)
        if job.wording:
            choice = self._agreed(job, limit, may_ask and self.ui.interactive)
            job.wording, job.likely = "", choice.excerpts
            job.outbox.add(*choice.items())
        elif job.likely:
            job.outbox.add(*self._fitted(job, job.likely, self._room(job, limit)).items())

    def choose(self, job: Job, limit: int) -> Selection:
        room = self._room(job, limit)
        self.storage.secrets.remember_findings()  # Each part of a file is judged by the whole.
        excerpts = list(self.finders.likely(job.wording, room)) if room else []
        # A follow-up whose best match the model has is about the same code as before.
        if excerpts and job.thread.chat.started and self._is_known(job, excerpts[0]):
            return Selection()
        return self._fitted(job, excerpts, room)

    def _agreed(self, job: Job, limit: int, may_ask: bool) -> Selection:
        wanted = self._turned_on or self.settings.config.auto_context
        if wanted and not self.finders.present:
            self.ui.report(events.Trouble(f"{SETTING} has no effect. {NO_FINDER}"))
        if wanted is False or not (wanted or (may_ask and not job.declined_likely)):
            return Selection()
        choice = self.choose(job, limit)
        if wanted or not choice.excerpts:
            return choice
        self.ui.report(choice.as_event())
        answer = self.ui.ask(SendLikelyCode(job.thread.provider))
        if answer in ("always", "never"):
            self.settings.choose(SETTING, answer == "always")
        job.declined_likely = answer not in ("yes", "always")
        return Selection() if job.declined_likely else choice

    def _room(self, job: Job, limit: int) -> int:
        most = min(limit, self.settings.config.protocol.max_context_chars)
        owed = job.sender.weigh(job.outbox.items, limit)
        opening = 0 if job.thread.chat.started else self.first_message.beside_code(job, most)
        return max(room_in_last(most) - owed - reminder_size(owed, most) - opening, 0)

    def _fitted(self, job: Job, excerpts: Iterable[Excerpt], room: int) -> Selection:
        choice, misses = Selection(), 0
        most = self.settings.config.protocol.segments_per_message
        files: dict[str, SelectedLines | None] = {}
        for excerpt in excerpts:
            if (path := excerpt.path) not in files:
                text = self._text(job, path)
                files[path] = SelectedLines(path, text) if text else None
            if not (file := files[path]) or self._is_known(job, excerpt):
                continue
            if most and len(choice.items()) >= most:
                break
            misses = 0 if choice.add(file, excerpt, room) else misses + 1
            if misses and choice.excerpts and not file.excerpts:
                # Without its best part, a file's imports and the like are noise.
                files[path] = None
            if misses == _MOST_MISSES:
                break
        return choice

    def _is_known(self, job: Job, excerpt: Excerpt) -> bool:
        """Whether the model has these lines, or they are on their way to it."""
        path, first = excerpt.path, excerpt.first
        if path not in job.thread.chat.known and all(x.path != path for x in job.outbox.files):
            return False
        try:
            covered = job.thread.lines_covered(path, sha256(self.storage.read(path) or b""))
        except NovaError:
            return False
        return not missing_ranges(first, excerpt.last, [*covered, *excerpt.folds])

    def _text(self, job: Job, path: str) -> str | None:
        """A file's masked text, unless the person has withheld it."""
        gate, files = job.gate, self.storage.files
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
