"""Turning the names of files, ranges and folders into items, within the limits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from nova_core.chat.items import AnyItem, Context, FileLines, Note, Output
from nova_core.chat.lending import Lending
from nova_core.chat.room import messages_for
from nova_core.chat.thread import Thread
from nova_core.config.approvals import Approvals
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import SendLargeRequest
from nova_core.errors import NovaError
from nova_core.masking.secrets import DetectorFailed
from nova_core.outbound.door import Outbound
from nova_core.project.files import ProjectFiles
from nova_core.project.loans import LentFiles
from nova_core.project.nearby import near_matches
from nova_core.project.places import files_in
from nova_core.project.resources import PROJECT, Resources, served
from nova_core.project.tree import render_tree
from nova_core.protocol import prompts
from nova_core.protocol.segments import (
    MAX_BYTES,
    joined_ranges,
    missing_ranges,
    names_by_file,
    split_lines,
    split_range,
)
from nova_core.system.display import counted, one_line
from nova_core.system.records import sha256
from nova_core.system.text import NotText

MAX_UNASKED_MESSAGES = 3
_WORTH_REPEATING = 15  # lines that the model has, but that would leave a hole in what it asks for
_SHORT_FILE = 8000  # characters
_RESOURCES_LISTED = 3000  # characters


@dataclass
class _Wanted:
    path: str
    ranges: list[tuple[int, int]]
    lines: int
    characters: int
    folder: str | None
    lent: bool
    repeated: int = 0
    """What it would add to send the file as one, where the model has only fragments of it."""


@dataclass
class _Request:
    thread: Thread
    resources: Resources | None = None
    loans: Sequence[Resources] = ()
    wanted: list[_Wanted] = field(default_factory=list)
    listings: list[Output] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    size: int = 0

    @property
    def messages(self) -> int:
        return messages_for(sum(each.characters for each in self.wanted), self.thread.chat.limit)


@dataclass
class Attachments:
    files: ProjectFiles
    lending: Lending
    outbound: Outbound
    settings: LayeredSettings
    approvals: Approvals
    ui: FrontEnd

    def for_person(
        self, thread: Thread, required: Sequence[str], optional: Sequence[str]
    ) -> list[AnyItem]:
        """A mistake in a `required` name is raised, and one in an `optional` name is a warning."""
        request = _Request(thread, loans=self.lending.folders(thread))
        for name in required:
            self._consider(name, request)
        for name in optional:
            if problem := self._try(name, request):
                self.ui.report(events.Trouble(problem, once=False))
        return self._items(request)

    def for_model(
        self, thread: Thread, names: Sequence[str], resources: Resources | None = None
    ) -> list[AnyItem]:
        """What the model asked for, and a note on each thing that it won't get."""
        told: list[AnyItem] = []
        names = self.borrowed(thread, names, resources, told)
        request = _Request(thread, resources, self.lending.folders(thread))
        most = self.settings.config.protocol.max_files_per_request
        files = names_by_file(each for name in names for each in self._meant(name, request))
        for name in chain(*files[:most]):
            if problem := self._try(name, request):
                self.ui.report(events.NotSent(problem))
                request.notes.append(problem)
        if listed := one_line(", ".join(chain(*files[most:])), 1000):
            request.notes.append(f"Not sent, being over the limit of {most} files: {listed}")
        return [*told, *self._items(request)]

    def borrowed(
        self, thread: Thread, names: Sequence[str], own: Resources | None, told: list[AnyItem]
    ) -> list[str]:
        """A model's names, with those in packages lent, or else left out with a note in `told`."""
        if own and own.hides_project:
            return list(names)
        found, problems = [], dict[str, None]()
        for name in names:
            try:
                found.append(self.lending.for_model(thread, name, told))
            except NovaError as error:
                problems[f"Not sent: {error}"] = None
        for problem in problems:
            self.ui.report(events.NotSent(problem))
            told.append(Note(text=problem))
        return found

    def introducing(
        self, thread: Thread, own: Resources | None, names: Sequence[str]
    ) -> tuple[list[AnyItem], Sequence[str]]:
        """A plugin's folder: those of `names` that lie in it, and a list of its other files.

        Also gives the remaining names, which are the project's.
        """
        if own is None:
            return [], names
        request, paths = _Request(thread, own), {name: own.by_real_path(name) for name in names}
        for path in filter(None, paths.values()):
            if problem := self._try(own.full_name(path), request):
                self.ui.report(events.Trouble(problem, once=False))
        items = self._items(request)
        sent = {each.path for each in request.wanted}
        unsent = [path for path in own.paths if own.full_name(path) not in sent]
        text = prompts.resources(own.label, PROJECT, hides_project=own.hides_project)
        if unsent:
            text += "\nNot sent, so ask for those that you need:\n"
            text += render_tree(unsent, _RESOURCES_LISTED)
        listing = self.outbound.gate(thread.provider).output("listing", text)
        others = [name for name, path in paths.items() if not path]
        return [Context.of(f"The folder {own.label}", listing), *items], others

    def _meant(self, name: str, request: _Request) -> list[str]:
        own = next((x for x in request.loans if name.startswith(x.label)), request.resources)
        if own is None:
            return self._expanded(name, request.notes)
        raw = split_range(name := name.strip())[0]
        try:
            found = [each + name[len(raw) :] for each in own.meant_by(raw)]
        except NovaError as error:
            self.ui.report(events.NotSent(problem := f"Not sent: {error}"))
            request.notes.append(problem)
            return []
        labelled = [each for each in found if each.startswith(own.label)]
        others = (each for each in found if each not in labelled)
        return labelled + [path for each in others for path in self._expanded(each, request.notes)]

    def _expanded(self, name: str, notes: list[str]) -> list[str]:
        """The files that a glob stands for. Brackets and braces occur in real names too."""
        is_real = "*" not in name and split_range(name)[0] in self.files.paths()
        is_glob = not is_real and re.search(r"[*?]|\{.*,.*\}", name)
        return files_in(self.files, [name], notes) if is_glob else [name]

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
        limits, own = self.settings.config.protocol, request.resources
        files, label, inner = served(name, self.files, *request.loans, own)
        gate = self.outbound.gate(request.thread.provider)
        if files.is_folder(inner):
            folder = "" if inner.strip("./\\") == "" else files.resolve(inner)
            listing = gate.output("listing", render_tree(files.paths(), MAX_BYTES, folder))
            title = f"FOLDER {label}{folder}".removesuffix("/") + "/"
            request.listings.append(Output.of(title, listing))
            return
        raw, first, last = split_range(inner.strip())
        path, data = _read(files, raw, limits.max_file_size_bytes)
        path = label + path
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
        new = joined_ranges(missing_ranges(first, end, covered), _WORTH_REPEATING)
        ranges = [span for each in new for span in missing_ranges(*each, asked)]
        text = "".join(line for start, stop in ranges for line in lines[start - 1 : stop])
        if not ranges:
            if not new:  # or else it comes with this request
                request.notes.append(f"{name} is unchanged, and you already have it.")
        elif request.size + len(text.encode()) > limits.max_total_file_bytes:
            total = f"{limits.max_total_file_bytes:,} bytes"
            raise NovaError(f"{name} would take this request over its limit of {total}.")
        else:
            request.size += len(text.encode())
            home = str(files.root) if label else None
            wanted = _Wanted(
                path, ranges, len(lines), len(text), home, isinstance(files, LentFiles)
            )
            is_coming = asked or any(
                isinstance(item, FileLines) and item.path == path
                for item in request.thread.chat.outbox
            )
            is_the_rest = ranges == [(ranges[0][0], end)] and len(text) < len(cleared.text) / 2
            if (first, end) == (1, len(lines)) and not (is_coming or is_the_rest):
                wanted.repeated = len(cleared.text) - len(text)
            request.wanted.append(wanted)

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
        _make_whole(request)
        items: list[AnyItem] = [Note(text="\n".join(request.notes))] if request.notes else []
        items += request.listings
        if request.messages > 1:
            # A model names first what it needs most, but nothing should wait behind a long file.
            request.wanted.sort(key=lambda each: max(each.characters, _SHORT_FILE))
        for each in request.wanted:
            for first, last in each.ranges:
                end = None if last >= each.lines else last
                items.append(
                    FileLines(
                        path=each.path, first=first, last=end, folder=each.folder, lent=each.lent
                    )
                )
        return items


def _make_whole(request: _Request) -> None:
    """A file reads better as one than as the gaps between its fragments, if no message is lost."""
    messages = request.messages
    for each in request.wanted:
        each.characters += each.repeated
        if each.repeated and request.messages == messages:
            each.ranges = [(1, each.lines)]
        else:
            each.characters -= each.repeated


def _read(files: ProjectFiles, raw: str, limit: int) -> tuple[str, bytes]:
    path = files.resolve(raw)
    data = files.read(path, limit)
    if data is not None and path not in files.paths():
        files.refresh()
    if data is None or path not in files.paths():  # a scanner may leave out what no rule hides
        close = ", ".join(near_matches(files.paths(), path))
        raise NovaError(f"{path} does not exist.{close and ' Near matches: '}{close}")
    return path, data
