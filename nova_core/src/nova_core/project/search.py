"""A model's SEARCH: local, linear in time, and bounded in what it reads and returns."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import Any

import re2

from nova_core.errors import NovaError
from nova_core.project.files import ProjectFiles
from nova_core.project.places import files_in, hidden_folders_note
from nova_core.project.skim import skim
from nova_core.system.text import NotText
from nova_core.visibility.paths import printable

MAX_PATTERNS = 20
MAX_PLACES = 50
MAX_PATTERN_LENGTH = 1000
MAX_HITS = 200
MAX_HITS_PER_FILE = 20
MAX_BYTES_READ = 4 * 1024**3
MAX_BYTES_KEPT = 32 * 1024 * 1024
_CR, _ESCAPE = b"\r\x1b"


@dataclass(frozen=True)
class FileHits:
    """`lines` count from 1 in the text that a model reads."""

    path: str
    data: bytes
    lines: list[int]


@dataclass(frozen=True)
class SearchResult:
    files: list[FileHits]
    notes: list[str]
    expressions: Sequence[Any] = ()


@dataclass
class _Query:
    """One pattern and the lines found for it, by file."""

    text: str
    expression: Any
    hits: dict[str, list[int]] = field(default_factory=dict)
    more: bool = False
    flaw: str = ""
    """Why it is no expression, so that it can only be plain text, such as `total(`."""


def search(
    files: ProjectFiles, patterns: Sequence[str], paths: Sequence[str] = (), *, max_file_bytes: int
) -> SearchResult:
    """Find the lines that match any pattern, as an expression or as plain text."""
    notes: list[str] = []
    usable = _first(patterns, MAX_PATTERNS, "patterns", notes)
    queries = [query for pattern in usable if (query := _query(pattern, notes))]
    if not queries:
        return SearchResult([], notes or ["No pattern was given."])
    places = _first(paths, MAX_PLACES, "paths", notes)
    chosen = files_in(files, places, notes)
    contents: dict[str, bytes] = {}
    kept = 0
    for path, data, text in _texts(files, chosen, queries, max_file_bytes, notes):
        if sum(_collect(query, path, text) for query in queries):
            contents[path] = data
            kept += len(data)
        if kept > MAX_BYTES_KEPT:
            notes.append(f"The search stopped at {path}: too much matches. Narrow it.")
            break
    shown = _share(queries)
    notes += filter(None, (_verdict(query, shown) for query in queries))
    notes += filter(None, [hidden_folders_note(files, places)])
    hits = [FileHits(path, contents[path], sorted(shown[path])) for path in sorted(shown)]
    return SearchResult(hits, notes, [query.expression for query in queries])


def _first(items: Sequence[str], limit: int, kind: str, notes: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(items))
    if len(distinct) > limit:
        notes.append(f"Only the first {limit} of {len(distinct)} {kind} were used.")
    return distinct[:limit]


def _compile(expression: bytes) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_nl = True
    options.never_capture = True
    return re2.compile(b"(?m)" + expression, options)


def _query(pattern: str, notes: list[str]) -> _Query | None:
    text = pattern.strip("\r\n")
    if not text.strip() or len(text) > MAX_PATTERN_LENGTH or "\n" in text:
        notes.append(
            f"Skipped '{printable(pattern)}': a pattern is one line"
            f" of 1 to {MAX_PATTERN_LENGTH} characters."
        )
        return None
    raw = text.encode(errors="replace")
    literal = re2.escape(raw)
    try:
        _compile(raw)
        return _Query(text, _compile(b"%b|%b" % (literal, raw)))
    except re2.error as error:
        cause = error.args[0]
        cause = cause.decode(errors="replace") if isinstance(cause, bytes) else str(cause)
        return _Query(text, _compile(literal), flaw=printable(cause))


def _texts(
    files: ProjectFiles, paths: Sequence[str], queries: list[_Query], limit: int, notes: list[str]
) -> Iterator[tuple[str, bytes, bytes]]:
    """Each text file that may hold a match, with its bytes and its text as UTF-8."""
    skipped = []
    size = 0
    for count, (path, glance) in enumerate(_glances(files, paths, limit)):
        size += len(glance or b"")
        if size > MAX_BYTES_READ:
            left = len(paths) - count
            notes.append(f"{left:,} files from {path} on were not searched. Name fewer paths.")
            break
        try:
            if glance is not None and not _is_wanted(queries, glance):
                continue
            data = files.read(path, limit) or b""
            yield path, data, _as_utf8(files, path, data)
        except NotText:
            if len(paths) == 1:
                notes.append(f"{path} is not a text file.")
        except NovaError:
            skipped.append(path)
    if skipped:
        named = ", ".join(skipped[:5]) + (f" and {len(skipped) - 5:,} more" if skipped[5:] else "")
        notes.append(f"Not searched, being over {limit:,} bytes or unreadable: {named}.")


def _glances(
    files: ProjectFiles, paths: Sequence[str], limit: int
) -> Iterator[tuple[str, bytes | None]]:
    """Each file's text, to pass it over by. None if only a proper reading can tell."""
    began, memory = time.time_ns(), files.memory
    remembered = memory.texts(paths) if memory and len(paths) > 1 else {}
    skimmed = skim(files.root, (path for path in paths if path not in remembered), limit)
    for path in paths:
        text = remembered.get(path)
        if text is None and (data := next(skimmed)[1]) is not None:
            try:
                text = _as_utf8(files, path, data)
            except NovaError as error:
                text = b"" if isinstance(error, NotText) and len(paths) > 1 else None
            if memory and text is not None:
                memory.keep(path, text, began)
        yield path, text


def _as_utf8(files: ProjectFiles, path: str, data: bytes) -> bytes:
    # Most files are ASCII, which needs no decoding. ISO-2022 looks like it, but for its escapes.
    if data.isascii() and 0 not in data and _ESCAPE not in data and not files.forms.of(path):
        return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if _CR in data else data
    return files.forms.text(path, data).encode(errors="replace")


def _is_wanted(queries: list[_Query], text: bytes) -> bool:
    return any(not query.more and query.expression.search(text) for query in queries)


def _collect(query: _Query, path: str, text: bytes) -> bool:
    if len(query.hits) >= MAX_HITS:
        query.more = query.more or bool(query.expression.search(text))
        return False
    lines = list(islice(_matching_lines(query.expression, text), MAX_HITS_PER_FILE + 1))
    if lines:
        query.hits[path] = lines
    return bool(lines)


def _matching_lines(expression: Any, text: bytes) -> Iterator[int]:
    number, start = 1, 0
    end = len(text) - text.endswith(b"\n")
    while text and start <= end and (found := expression.search(text, start, end)):
        number += text.count(b"\n", start, found.start())
        yield number
        number, start = number + 1, text.find(b"\n", found.start()) + 1
        if not start:
            return


def _share(queries: Sequence[_Query]) -> dict[str, set[int]]:
    """Choose the hits to show. Patterns and files take turns, so that none crowds out the rest."""
    turns = [
        sorted(
            (rank, path, line)
            for path, lines in query.hits.items()
            for rank, line in enumerate(lines[:MAX_HITS_PER_FILE])
        )
        for query in queries
    ]
    shown: dict[str, set[int]] = {}
    count = 0
    for _, path, line in (hit for turn in zip_longest(*turns) for hit in turn if hit):
        if count == MAX_HITS:
            break
        lines = shown.setdefault(path, set())
        count += line not in lines
        lines.add(line)
    return shown


def _verdict(query: _Query, shown: dict[str, set[int]]) -> str | None:
    text = printable(query.text)
    if query.flaw and not query.hits:
        return (
            f"Refused '{text}': RE2 can't take it ({query.flaw}), and no file holds that very text."
            " There is no look-around and no back-reference. Give plain texts as separate patterns."
        )
    if not query.hits:
        return f"No match for '{text}'."
    cut = [path for path, lines in query.hits.items() if not shown.get(path, set()) >= set(lines)]
    if not cut and not query.more:
        return None
    where = f" (in {', '.join(cut[:5])}{', ...' if cut[5:] or query.more else ''})" if cut else ""
    return f"'{text}' has more matches than are shown{where}. Narrow the pattern or the paths."
