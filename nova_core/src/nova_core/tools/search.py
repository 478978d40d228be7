"""SEARCH: the lines of the project that match."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType
from typing import Self

from pydantic import model_validator

from nova_core.chat.attachments import Attachments
from nova_core.chat.items import AnyItem, Note, Output
from nova_core.chat.room import LONG_MESSAGE, messages_for, room_in
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.outbound.gate import Cleared, Gate
from nova_core.project.excerpts import WIDTH, excerpt
from nova_core.project.files import ProjectFiles
from nova_core.project.resources import Resources
from nova_core.project.search import SearchResult, search
from nova_core.protocol import prompts
from nova_core.protocol.replies import Names, Request
from nova_core.protocol.segments import MAX_BYTES
from nova_core.system.display import counted, one_line
from nova_core.tools.base import Job, Result, Tool

_AROUND_A_HIT = 2
_MATCHES_IN_A_LONG_LINE = 3
_MOST_CHARACTERS = 2 * MAX_BYTES


class SearchRequest(Request):
    statuses = ("SEARCH",)
    asked_by = ("patterns",)
    synonyms = MappingProxyType({"pattern": "patterns", "query": "patterns", "path": "paths"})
    only_looks = True

    patterns: Names = []
    paths: Names = []

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not self.patterns:
            raise ValueError('"patterns" must list at least one entry')
        return self

    def identity(self) -> object:
        return frozenset(self.patterns), frozenset(self.paths)


@dataclass
class Search(Tool[SearchRequest]):
    schema = SearchRequest

    files: ProjectFiles
    attachments: Attachments
    settings: LayeredSettings
    ui: FrontEnd

    def prompt(self) -> str:
        return (
            'SEARCH: "patterns": ["RE2 regex or plain text"], optional "paths". It gives the'
            " matching lines in context. Case counts, unless a pattern starts with (?i)."
        )

    def short_prompt(self) -> str:
        return "`SEARCH regex` (RE2, case-sensitive), a line each"

    def handle(self, request: SearchRequest, job: Job) -> Result:
        listed = ", ".join(request.patterns)
        self.ui.report(events.Activity("search", one_line(listed)))
        items: list[AnyItem] = []
        found = self._search(request, job, items)
        # Every file is masked before any line is cut: one may show what is secret in another.
        masked = [job.gate.file_to_quote(each.path, each.data) for each in found.files]
        blocks = list(_blocks(job.gate, found, masked, _AROUND_A_HIT, _MATCHES_IN_A_LONG_LINE))
        if sum(map(len, blocks)) > _room(job):
            blocks = list(_blocks(job.gate, found, masked, around=0, matches=1))
        title = f"Search for `{one_line('`, `'.join(request.patterns), 200)}`"
        items += [Note(text="\n".join(found.notes))] if found.notes else []
        if blocks:
            items.append(Output.of(title, job.gate.output("search", "\n\n".join(blocks))))
        return Result("looked up", items or [Note(text=f"{title}: no match.")])

    def _search(self, request: SearchRequest, job: Job, told: list[AnyItem]) -> SearchResult:
        """A lent folder is searched only where `paths` name it."""
        limit = self.settings.config.protocol.max_file_size_bytes
        look = partial(search, patterns=request.patterns, max_file_bytes=limit)
        if not request.paths:
            return look(self.files)
        own = job.rules.resources_in(self.files)
        places = self.attachments.borrowed(job.thread, request.paths, own, told)
        lent: list[tuple[Resources, list[str]]] = []
        for loan in self.attachments.lending.folders(job.thread):
            lent.append((loan, [x[len(loan.label) :] for x in places if x.startswith(loan.label)]))
            places = [each for each in places if not each.startswith(loan.label)]
        if own:
            places, inside = own.sorted_places(places)
            lent.append((own, inside))
        found = look(self.files, paths=places) if places else SearchResult([], [])
        for folder, inside in (each for each in lent if each[1]):
            more = look(folder.files, paths=inside)
            hits = [replace(each, path=folder.label + each.path) for each in more.files]
            found = SearchResult(found.files + hits, found.notes + more.notes, more.expressions)
        return found


def _room(job: Job) -> int:
    """In a small box, the lines around the hits are not worth a further message."""
    if (limit := job.thread.chat.limit) > LONG_MESSAGE:
        return _MOST_CHARACTERS
    waiting = job.sender.weigh(job.outbox.items, limit)
    return max(messages_for(waiting, limit), 1) * room_in(limit) - waiting


def _blocks(
    gate: Gate, found: SearchResult, masked: list[Cleared | None], around: int, matches: int
) -> Iterator[str]:
    for hits, cleared in zip(found.files, masked, strict=True):
        if cleared is None:
            yield prompts.withheld(hits.path)
            continue
        lines = cleared.text.removesuffix("\n").split("\n") if cleared.text else []
        near = {n for hit in hits.lines for n in range(hit - around, hit + around + 1)}
        rows = [f"{hits.path} ({counted(len(lines), 'line')})"]
        for number in sorted(n for n in near if 1 <= n <= len(lines)):
            line = lines[number - 1]
            if len(line) > WIDTH:
                line = excerpt(gate.words(line).text, found.expressions, matches)
            rows.append(f"{number}{':' if number in hits.lines else '-'}{line}")
        yield "\n".join(rows)
