"""A model's SEARCH: local, linear in time, and bounded in what it reads and returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import Any

import re2

from nova_core.errors import NovaError
from nova_core.project.files import ProjectFiles
from nova_core.project.globs import BadGlob, GlobSet, translate
from nova_core.project.nearby import near_matches
from nova_core.project.paths import printable
from nova_core.system.text import NotText

MAX_PATTERNS = 20
MAX_PLACES = 50
MAX_PATTERN_LENGTH = 1000
MAX_HITS = 200
MAX_HITS_PER_FILE = 20
MAX_FILES_READ = 50_000
MAX_BYTES_READ = 256 * 1024 * 1024
MAX_BYTES_KEPT = 32 * 1024 * 1024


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


@dataclass
class _Query:
    """One pattern and the lines found for it, by file."""

    text: str
    expression: Any
    hits: dict[str, list[int]] = field(default_factory=dict)
    more: bool = False


def search(
    files: ProjectFiles, patterns: Sequence[str], paths: Sequence[str] = (), *, max_file_bytes: int
) -> SearchResult:
    """Find the lines that match any pattern, as an expression or as plain text."""
    notes: list[str] = []
    usable = _first(patterns, MAX_PATTERNS, "patterns", notes)
    queries = [query for pattern in usable if (query := _query(pattern, notes))]
    if not queries:
        return SearchResult([], notes or ["No pattern was given."])
    chosen = _choose(files, _first(paths, MAX_PLACES, "paths", notes), notes)
    contents: dict[str, bytes] = {}
    kept = 0
    for path, data, text in _texts(files, chosen, max_file_bytes, notes):
        if sum(_collect(query, path, text) for query in queries):
            contents[path] = data
            kept += len(data)
        if kept > MAX_BYTES_KEPT:
            notes.append(f"The search stopped at {path}: too much matches. Narrow it.")
            break
    shown = _share(queries)
    notes += filter(None, (_verdict(query, shown) for query in queries))
    return SearchResult([FileHits(p, contents[p], sorted(shown[p])) for p in sorted(shown)], notes)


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
    except re2.error:
        if any(sign in text for sign in ("(?", "\\", ".*")):
            notes.append(
                f"'{printable(text)}' was searched as plain text: it is no RE2 expression"
                " (there is no look-around and no back-reference)."
            )
    # A model writes `foo(|bar(` for two plain texts.
    parts = [part for part in raw.split(b"|") if part.strip()]
    return _Query(text, _compile(b"|".join([literal, *map(re2.escape, parts)])))


def _choose(files: ProjectFiles, places: Sequence[str], notes: list[str]) -> list[str]:
    if not places:
        return files.paths()
    chosen: dict[str, None] = {}
    for place in places:
        found = _files_at(files, place)
        chosen.update(dict.fromkeys(found))
        if found:
            continue
        if "*" not in place and (why := files.why(place)):
            notes.append(why)
        else:
            near = ", ".join(near_matches(files.paths(), place, 3)) if "*" not in place else ""
            notes.append(f"No file at '{printable(place)}'." + (near and f" Near it: {near}."))
    return list(chosen)


def _files_at(files: ProjectFiles, place: str) -> list[str]:
    glob = place.replace("\\", "/").removeprefix("./").rstrip("/")
    if glob in ("", "."):
        return files.paths()
    if not files.why(place):
        # Tried before the glob, since `app/[id]/page.tsx` is a real name.
        inside = files.resolve(place) + "/"
        if found := [path for path in files.paths() if f"{path}/".startswith(inside)]:
            return found
    start = "" if "/" in glob else "**/"
    choices = [start + one for one in islice(_braces(glob[:MAX_PATTERN_LENGTH]), 20)]
    try:
        globs = GlobSet(translate(one + beneath) for one in choices for beneath in ("", "/**"))
    except BadGlob:
        return []
    paths = files.paths()
    return [paths[position] for position in globs.last_matches("", paths)]


def _braces(glob: str) -> Iterator[str]:
    head, _, rest = glob.partition("{")
    choices, closed, tail = rest.partition("}")
    if not closed:
        yield glob
        return
    for ending in _braces(tail):
        yield from (head + choice + ending for choice in choices.split(","))


def _texts(
    files: ProjectFiles, paths: Sequence[str], limit: int, notes: list[str]
) -> Iterator[tuple[str, bytes, bytes]]:
    """Each readable text file, with its bytes and its text as UTF-8."""
    skipped = []
    size = 0
    for count, path in enumerate(paths):
        if size > MAX_BYTES_READ or count >= MAX_FILES_READ:
            left = len(paths) - count
            notes.append(f"{left:,} files from {path} on were not searched. Name fewer paths.")
            break
        try:
            data = files.read(path, limit) or b""
            size += len(data)
            yield path, data, files.forms.text(path, data).encode(errors="replace")
        except NotText:
            if len(paths) == 1:
                notes.append(f"{path} is not a text file.")
        except NovaError:
            skipped.append(path)
    if skipped:
        named = ", ".join(skipped[:5]) + (f" and {len(skipped) - 5:,} more" if skipped[5:] else "")
        notes.append(f"Not searched, being over {limit:,} bytes or unreadable: {named}.")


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
    if not query.hits:
        return f"No match for '{text}'."
    cut = [path for path, lines in query.hits.items() if not shown.get(path, set()) >= set(lines)]
    if not cut and not query.more:
        return None
    where = f" (in {', '.join(cut[:5])}{', ...' if cut[5:] or query.more else ''})" if cut else ""
    return f"'{text}' has more matches than are shown{where}. Narrow the pattern or the paths."
