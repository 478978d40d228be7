"""Answering a request for files, ranges, folders and searches, all in one go."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from nova_core.agent.outbox import Outbox, room_in
from nova_core.agent.runtime import Runtime
from nova_core.agent.sessions import Session
from nova_core.errors import NovaError
from nova_core.outbound.secrets import DetectorFailed
from nova_core.project.search import FileHits, search
from nova_core.project.tree import near_matches, render_tree
from nova_core.protocol import prompts
from nova_core.protocol.segments import MAX_BYTES, missing_ranges, split_lines, split_range
from nova_core.system.display import counted, one_line
from nova_core.system.records import sha256
from nova_core.system.text import NotText

MAX_UNASKED_MESSAGES = 3
_MENTION = re.compile(r'(?<![^\s(])@(?:"([^"\n]+)"|(\S+))')
_AROUND_A_HIT = 2
_HIT_WIDTH = 300
_SEARCH_CHARACTERS = 2 * MAX_BYTES


class Unanswerable(NovaError):
    """One entry of a request can't be served."""


@dataclass
class _Wanted:
    path: str
    ranges: list[tuple[int, int]]
    lines: int
    characters: int


@dataclass
class _Request:
    wanted: list[_Wanted] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    size: int = 0


class Lookups:
    def __init__(self, runtime: Runtime, session: Session, outbox: Outbox) -> None:
        self._runtime = runtime
        self._session = session
        self._outbox = outbox

    def attach(self, names: Sequence[str], text: str) -> None:
        """Queue the files that the person named, and those that their `text` mentions.

        A mistake in `names` is raised before anything is sent. One in `text` is only a warning.
        """
        request, root = _Request(), self._runtime.root
        for name in names:
            inside = Path(name).is_absolute() and Path(name).is_relative_to(root)
            self._consider(Path(name).relative_to(root).as_posix() if inside else name, request)
        for name in self._mentioned(text):
            if problem := self._try(name, request):
                self._runtime.ui.warn(problem)
        self._queue(request)

    def _mentioned(self, text: str) -> Iterator[str]:
        """The `@` words that are meant as paths. Others, such as decorators, are just words."""
        files = self._runtime.files
        for quoted, bare in _MENTION.findall(text):
            name = quoted or bare.rstrip(".,;:!?)'\"`")
            path = split_range(name)[0].replace("\\", "/")
            if not path or path.startswith("/"):
                continue
            misspelt = PurePosixPath(path).suffix and near_matches(files.paths(), path)
            if misspelt or os.path.lexists(self._runtime.root / path):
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

    def answer(self, names: Sequence[str]) -> None:
        """Queue what the model asked for, and a note on each thing that it won't get."""
        request = _Request()
        most = self._runtime.config.protocol.max_files_per_request
        names = list(dict.fromkeys(names))
        for name in names[:most]:
            if problem := self._try(name, request):
                self._runtime.ui.tell(problem)
                request.notes.append(problem)
        if over := names[most:]:
            listed = one_line(", ".join(over), 1000)
            request.notes.append(f"Not sent, being over the limit of {most} files: {listed}")
        self._queue(request)

    def search(self, patterns: Sequence[str], paths: Sequence[str]) -> None:
        runtime = self._runtime
        title = f"Search for {one_line(', '.join(patterns), 200)}"
        runtime.ui.event("search", one_line(", ".join(patterns)))
        limit = runtime.config.protocol.max_file_size_bytes
        result = search(runtime.files, patterns, paths, max_file_bytes=limit)
        blocks = [self._hits(each, _AROUND_A_HIT) for each in result.files]
        if sum(map(len, blocks)) > _SEARCH_CHARACTERS:
            blocks = [self._hits(each, 0) for each in result.files]
        if result.notes:
            self._outbox.note("\n".join(result.notes))
        if blocks:
            self._outbox.output(title, self._outbox.gate.output("search", "\n\n".join(blocks)))
        elif not result.notes:
            self._outbox.note(f"{title}: no match.")

    def _hits(self, hits: FileHits, around: int) -> str:
        cleared = self._outbox.gate.glimpse(hits.path, hits.data)
        if cleared is None:
            return prompts.withheld(hits.path)
        lines = [line.removesuffix("\n") for line in split_lines(cleared.text)]
        near = {n for hit in hits.lines for n in range(hit - around, hit + around + 1)}
        rows = [f"{hits.path} ({counted(len(lines), 'line')})"]
        for number in sorted(n for n in near if 1 <= n <= len(lines)):
            line = lines[number - 1]
            shown = line if len(line) <= _HIT_WIDTH else f"{line[:_HIT_WIDTH]} [cut]"
            rows.append(f"{number}{':' if number in hits.lines else '-'}{shown}")
        return "\n".join(rows)

    def _consider(self, name: str, request: _Request) -> None:
        files, limits = self._runtime.files, self._runtime.config.protocol
        if files.is_folder(name):
            self._list(name)
            return
        raw, first, last = split_range(name.strip())
        path = files.resolve(raw)
        data = files.read(path, limits.max_file_size_bytes)
        if data is None or not self._listed(path):
            close = ", ".join(near_matches(files.paths(), path))
            raise Unanswerable(
                f"{path} does not exist." + (f" Near matches: {close}" if close else "")
            )
        try:
            cleared = self._outbox.gate.file(path, data)
        except NotText as error:
            raise Unanswerable(f"{path} is not text: {error}.") from error
        if cleared is None:
            request.notes.append(prompts.withheld(path))
            return
        lines = split_lines(cleared.text)
        if first > max(len(lines), 1):
            raise Unanswerable(
                f"{name} is past the end: the file has {counted(len(lines), 'line')}."
            )
        end = max(min(last or len(lines), len(lines)), 1)
        ranges = missing_ranges(first, end, self._covered(path, sha256(data), request))
        text = "".join(line for start, stop in ranges for line in lines[start - 1 : stop])
        if not ranges:
            request.notes.append(f"{name} is unchanged, and you already have it.")
        elif request.size + len(text.encode()) > limits.max_total_file_bytes:
            total = f"{limits.max_total_file_bytes:,} bytes"
            raise Unanswerable(f"{name} would take this request over its limit of {total}.")
        else:
            request.size += len(text.encode())
            request.wanted.append(_Wanted(path, ranges, len(lines), len(text)))

    def _listed(self, path: str) -> bool:
        """A scanner may leave out files that no rule hides."""
        files = self._runtime.files
        if path not in files.paths():
            files.refresh()
        return path in files.paths()

    def _covered(self, path: str, version: str, request: _Request) -> list[tuple[int, int]]:
        """The lines that the model has, or that are on their way to it."""
        everything = 10**9
        known = self._session.chat.known.get(path)
        seen = []
        if known and known.sha256 == version and not self._session.needs_new_chat:
            seen = [(1, everything)] if known.whole else known.ranges
        queued = [item for item in self._outbox.items if item.kind == "file" and item.path == path]
        asked = [span for each in request.wanted if each.path == path for span in each.ranges]
        return [*seen, *asked, *((item.first, item.last or everything) for item in queued)]

    def _list(self, name: str) -> None:
        files = self._runtime.files
        folder = "" if name.strip("./\\") == "" else files.resolve(name)
        self._runtime.ui.event("read", f"{folder}/ (listing)")
        listing = render_tree(files.paths(), MAX_BYTES, folder)
        self._outbox.output(f"FOLDER {folder}/", self._outbox.gate.output("listing", listing))

    def _limit_cost(self, request: _Request) -> None:
        room = room_in(self._session.chat.limit)

        def cost() -> int:
            return -(-sum(each.characters for each in request.wanted) // room)

        if cost() <= MAX_UNASKED_MESSAGES or self._runtime.approvals.has("read"):
            return
        question = f"The files asked for would take about {cost()} messages. Send them all?"
        if self._runtime.ui.choose(question, ("approve", "narrow")) == "approve":
            return
        while cost() > 1:
            large = max(request.wanted, key=lambda each: each.characters)
            request.wanted.remove(large)
            self._runtime.ui.tell(f"Not sent: {large.path}. The model is asked to narrow it.")
            request.notes.append(
                f"Not sent: {large.path} ({counted(large.lines, 'line')}), as the request would"
                " cost too many messages. Narrow it: SEARCH, or ask for a range of lines."
            )

    def _queue(self, request: _Request) -> None:
        self._limit_cost(request)
        if request.notes:
            self._outbox.note("\n".join(request.notes))
        if sum(each.characters for each in request.wanted) > room_in(self._session.chat.limit):
            # With the small files in hand, the model may not need the rest of a large one.
            request.wanted.sort(key=lambda each: each.characters)
        for each in request.wanted:
            for first, last in each.ranges:
                whole = first == 1 and last >= each.lines
                self._outbox.file(each.path, first, None if last >= each.lines else last)
                span = counted(each.lines, "line") if whole else f"lines {first}-{last}"
                self._runtime.ui.event("read", f"{each.path} ({span})")
                self._runtime.log.write("read", self._runtime.redact(f"{each.path} ({span})"))
