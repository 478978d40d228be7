"""In a small box, a file that takes several messages is answered with its likeliest parts."""

from collections.abc import Iterable
from dataclasses import dataclass

from nova_core.chat.finders import Finders
from nova_core.chat.items import AnyItem, Note, Storage
from nova_core.chat.recap import requests_of
from nova_core.chat.room import LONG_MESSAGE, room_in
from nova_core.contracts.finding import Excerpt
from nova_core.errors import NovaError
from nova_core.protocol import prompts
from nova_core.protocol.segments import SMALL_GAP, joined_ranges, missing_ranges, split_range
from nova_core.system.records import sha256
from nova_core.tools.base import Job

_HEADING = 60
_MOST_PARTS = 6

Spans = list[tuple[int, int]]


@dataclass
class _Asked:
    path: str
    sizes: list[int]
    """Of its lines."""
    known: Spans

    def cost(self, spans: Spans) -> int:
        new = (gap for span in spans for gap in missing_ranges(*span, self.known))
        return sum(sum(self.sizes[a - 1 : b]) + _HEADING + len(self.path) for a, b in new)

    def best(self, excerpts: Iterable[Excerpt], room: int) -> Spans:
        chosen: Spans = []
        for each in (x for x in excerpts if self.cost([(x.first, x.last)])):
            more = joined_ranges([*chosen, (each.first, each.last)], SMALL_GAP)
            if len(more) <= _MOST_PARTS and self.cost(more) <= room:
                chosen = more
        return chosen


@dataclass
class LargeFiles:
    finders: Finders
    storage: Storage

    def narrowed(self, names: list[str], job: Job, told: list[AnyItem]) -> list[str]:
        """Only a chat that works from excerpts already gets parts in place of a whole."""
        chat, said = job.thread.chat, requests_of(job.thread)
        has_excerpts = not all(each.whole for each in chat.known.values())
        if chat.limit > LONG_MESSAGE or job.rules.resources or not (said and has_excerpts):
            return names
        room, costs, large = room_in(chat.limit), {}, {}
        for name in names:
            path, first, last = split_range(name)
            if file := self._asked(path, job):
                costs[name] = file.cost([(first, last or len(file.sizes))])
                if name == path and costs[name] > room:
                    large[name] = file
        others = sum(costs[name] for name in costs.keys() - large.keys())
        if others > room:
            # With several messages in any case, parts save less than asking for the rest costs.
            large = {name: file for name, file in large.items() if costs[name] > 2 * room}
        spare = max(room - others, room // 2)
        parts: dict[str, list[str]] = {}
        for number, (path, file) in enumerate(large.items(), 1):
            excerpts = self.finders.likely_in(f"{said[0].text}\n{said[-1].text}", path)
            # A model names first what it needs most.
            if spans := file.best(excerpts, spare if number == len(large) else spare * 3 // 4):
                spare -= file.cost(spans)
                parts[path] = [f"{path}:{first}-{last}" for first, last in spans]
                told.append(Note(text=prompts.only_parts(path)))
        return [each for name in names for each in parts.get(name, [name])]

    def _asked(self, path: str, job: Job) -> _Asked | None:
        """Nothing for a name that is no file's: the request's own check says why."""
        try:
            data = self.storage.read(path) if path in self.storage.files.paths() else None
        except NovaError:
            return None
        if data is None:
            return None
        sizes = [len(line) + 1 for line in data.removesuffix(b"\n").split(b"\n")]
        return _Asked(path, sizes, job.thread.lines_covered(path, sha256(data)))
