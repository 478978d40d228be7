"""Turning the names of files, ranges and folders into items, within the limits."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from nova_core.chat.items import AnyItem, FileLines, Note, Output
from nova_core.chat.packing import room_in
from nova_core.chat.thread import Thread
from nova_core.config.approvals import Approvals
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import SendLargeRequest
from nova_core.errors import NovaError
from nova_core.outbound.door import Outbound
from nova_core.project.files import ProjectFiles
from nova_core.project.nearby import near_matches
from nova_core.project.secrets import DetectorFailed, Secrets
from nova_core.project.tree import render_tree
from nova_core.protocol import prompts
from nova_core.protocol.segments import MAX_BYTES, missing_ranges, split_lines, split_range
from nova_core.state.log import RunLog
from nova_core.system.display import counted, one_line
from nova_core.system.records import sha256
from nova_core.system.text import NotText

MAX_UNASKED_MESSAGES = 3
_MENTION = re.compile(r'(?<![^\s(])@(?:"([^"\n]+)"|(\S+))')


@dataclass
class _Wanted:
    path: str
    ranges: list[tuple[int, int]]
    lines: int
    characters: int


@dataclass
class _Request:
    thread: Thread
    wanted: list[_Wanted] = field(default_factory=list)
    listings: list[Output] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    size: int = 0

    @property
    def messages(self) -> int:
        return -(-sum(each.characters for each in self.wanted) // room_in(self.thread.chat.limit))


@dataclass
class Attachments:
    files: ProjectFiles
    secrets: Secrets
    outbound: Outbound
    settings: LayeredSettings
    approvals: Approvals
    ui: FrontEnd
    log: RunLog

    def from_person(self, thread: Thread, text: str, names: Sequence[str] = ()) -> list[AnyItem]:
        """The files that the person named, and those that their `text` mentions.

        A mistake in `names` is raised before anything is sent. One in `text` is only a warning.
        """
        request, root = _Request(thread), self.files.root
        for name in names:
            inside = Path(name).is_absolute() and Path(name).is_relative_to(root)
            self._consider(Path(name).relative_to(root).as_posix() if inside else name, request)
        for name in self._mentioned(text):
            if problem := self._try(name, request):
                self.ui.report(events.Trouble(problem, once=False))
        return self._items(request)

    def for_model(self, thread: Thread, names: Sequence[str]) -> list[AnyItem]:
        """What the model asked for, and a note on each thing that it won't get."""
        request, most = _Request(thread), self.settings.config.protocol.max_files_per_request
        names = list(dict.fromkeys(names))
        for name in names[:most]:
            if problem := self._try(name, request):
                self.ui.report(events.NotSent(problem))
                request.notes.append(problem)
        if over := names[most:]:
            listed = one_line(", ".join(over), 1000)
            request.notes.append(f"Not sent, being over the limit of {most} files: {listed}")
        return self._items(request)

    def _mentioned(self, text: str) -> Iterator[str]:
        """The `@` words that are meant as paths. Others, such as decorators, are just words."""
        for quoted, bare in _MENTION.findall(text):
            name = quoted or bare.rstrip(".,;:!?)'\"`")
            path = split_range(name)[0].replace("\\", "/")
            if not path or path.startswith("/"):
                continue
            misspelt = PurePosixPath(path).suffix and near_matches(self.files.paths(), path)
            if misspelt or os.path.lexists(self.files.root / path):
                yield name

    def _try(self, name: str, request: _Request) -> str | None:
        """Add one entry to the request, or say why not."""
        try:
            self._consider(name, request)
        except DetectorFailed:
            raise
        except NovaError as error:
            return f"Not sent: {error}"
        return None

    def _consider(self, name: str, request: _Request) -> None:
        files, limits = self.files, self.settings.config.protocol
        gate = self.outbound.gate(request.thread.provider)
        if files.is_folder(name):
            folder = "" if name.strip("./\\") == "" else files.resolve(name)
            self.ui.report(events.Activity("list", folder))
            listing = gate.output("listing", render_tree(files.paths(), MAX_BYTES, folder))
            request.listings.append(Output.of(f"FOLDER {folder}/", listing))
            return
        raw, first, last = split_range(name.strip())
        path = files.resolve(raw)
        data = files.read(path, limits.max_file_size_bytes)
        if data is None or not self._listed(path):
            close = ", ".join(near_matches(files.paths(), path))
            raise NovaError(f"{path} does not exist.{close and ' Near matches: '}{close}")
        try:
            cleared = gate.file(path, data)
        except NotText as error:
            raise NovaError(f"{path} is not text: {error}.") from error
        if cleared is None:
            request.notes.append(prompts.withheld(path))
            return
        lines = split_lines(cleared.text)
        if first > max(len(lines), 1):
            raise NovaError(f"{name} is past the end: the file has {counted(len(lines), 'line')}.")
        end = max(min(last or len(lines), len(lines)), 1)
        asked = [span for each in request.wanted if each.path == path for span in each.ranges]
        covered = request.thread.lines_covered(path, sha256(data))
        ranges = missing_ranges(first, end, covered + asked)
        text = "".join(line for start, stop in ranges for line in lines[start - 1 : stop])
        if not ranges:
            request.notes.append(f"{name} is unchanged, and you already have it.")
        elif request.size + len(text.encode()) > limits.max_total_file_bytes:
            total = f"{limits.max_total_file_bytes:,} bytes"
            raise NovaError(f"{name} would take this request over its limit of {total}.")
        else:
            request.size += len(text.encode())
            request.wanted.append(_Wanted(path, ranges, len(lines), len(text)))

    def _listed(self, path: str) -> bool:
        """A scanner may leave out files that no rule hides."""
        if path not in self.files.paths():
            self.files.refresh()
        return path in self.files.paths()

    def _limit_cost(self, request: _Request) -> None:
        cheap = request.messages <= MAX_UNASKED_MESSAGES
        if cheap or self.approvals.has("read") or self.ui.ask(SendLargeRequest(request.messages)):
            return
        while request.messages > 1:
            large = max(request.wanted, key=lambda each: each.characters)
            request.wanted.remove(large)
            self.ui.report(events.LeftOut("request", [large.path]))
            request.notes.append(
                f"Not sent: {large.path} ({counted(large.lines, 'line')}), as the request would"
                " cost too many messages. Narrow it: SEARCH, or ask for a range of lines."
            )

    def _items(self, request: _Request) -> list[AnyItem]:
        self._limit_cost(request)
        items: list[AnyItem] = [Note(text="\n".join(request.notes))] if request.notes else []
        items += request.listings
        if request.messages > 1:
            # With the small files in hand, the model may not need the rest of a large one.
            request.wanted.sort(key=lambda each: each.characters)
        for each in request.wanted:
            for first, last in each.ranges:
                end = None if last >= each.lines else last
                items.append(FileLines(path=each.path, first=first, last=end))
                self.ui.report(events.FileRead(each.path, first, last, each.lines))
                self.log.write("read", self.secrets.redact(f"{each.path} (lines {first}-{last})"))
        return items
