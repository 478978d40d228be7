"""How often each file uses each term, so that a task need read only the few that matter.

It is kept under the user's Nova home as bare numbers. A file is known by a hash of its path, size
and times, and a term by 24 bits of its hash: too few to tell what the word was.
"""

import hashlib
import os
import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from zlib import crc32

from nova_code.finding.defined import defined_names
from nova_code.finding.literals import (
    as_key,
    declared_options,
    passed_options,
    phrases,
    setting_names,
    strings,
)
from nova_code.finding.places import places
from nova_code.finding.postings import Postings
from nova_code.finding.roles import (
    is_code,
    is_edited_by_hand,
    is_generated,
    is_settings,
    is_test,
    is_worth_reading,
)
from nova_code.finding.words import SPACES, terms_of
from nova_core.api import NovaError, Workspace, nova_home

MAX_CODE_BYTES = 1024 * 1024
MAX_OTHER_BYTES = 50_000
_MAX_OTHER_TEST_BYTES = 200_000
_FEWEST_TO_STORE = 100
_MOST_UNSTORED = 30
"""Reading so many changed files again is quicker than storing the index."""
_FILES_A_REPORT = 1000
_SETTLED_SECONDS = 2
_LONGEST_WORD = 600
# An entry's level says which of these counts is nearest.
_COUNTS = (1, 2, 3, 5, 8, 14, 28, 60)
_LEVELS = [min(range(8), key=lambda level: abs(_COUNTS[level] - n)) for n in range(61)]


GENERATED = "=@generated"
"""The term of the files that say that a program wrote them."""


def defining(name: str) -> str:
    """The term of the files that seem to define `name`."""
    return f"={name}"


def naming(term: str) -> str:
    """The term of the files that seem to define a name of which `term` is a part."""
    return f"~{term}"


def keyed(key: str) -> str:
    """The term of the files that have a string which is this key."""
    return f"'{key}"


def offering(option: str) -> str:
    """The term of the files that declare a long option, and of the tests that pass it."""
    return f"'{option.replace('_', '-')}"


def saying(phrase: str) -> str:
    """The term of the files that have these words in a string."""
    return f'"{phrase}'


def text_of(workspace: Workspace, path: str) -> str:
    """Nothing for what is unreadable, binary or minified."""
    try:
        text = workspace.read(path) or ""
    except NovaError:
        return ""
    return text if len(text) < 2000 + 300 * text.count("\n") else ""


class Index:
    def __init__(self, workspace: Workspace) -> None:
        name = hashlib.sha256(os.fsencode(workspace.root)).hexdigest()[:32]
        place = nova_home() / "cache" / "code" / name
        self._stored = stored = Postings.load(place)
        self._fresh: dict[int, array[int]] = defaultdict(lambda: array("I"))
        statuses = dict(_candidates(workspace))
        self.sizes = {path: status.st_size for path, status in statuses.items()}
        stamps = {path: _stamp(path, status) for path, status in statuses.items()}
        by_stamp = {stamp: path for path, stamp in stamps.items()}
        pairs = zip(stored.paths, stored.stamps, strict=True)
        self._paths = [by_stamp.pop(stamp, "") for stamp in pairs]
        """By the position that entries give. Empty for a file that has changed or gone."""
        changed = list(by_stamp.values())
        self._read(workspace, changed)
        # What has gone may have been hidden, so nothing of it must stay.
        has_lost = not {name for name, _ in stamps.values()}.issuperset(stored.paths)
        if has_lost or len(changed) >= (_MOST_UNSTORED if stored.paths else _FEWEST_TO_STORE):
            # A second edit in the same tick of a coarse clock would go unnoticed.
            now = time.time()
            settled = (x for x in statuses if abs(now - statuses[x].st_mtime) > _SETTLED_SECONDS)
            self._merged({path: stamps[path] for path in settled}).store(place)

    def add_named(self, workspace: Workspace, task: str) -> None:
        """For this task alone, the translations and long texts that it names."""
        left_out = (x for x in workspace.files() if x not in self.sizes and is_edited_by_hand(x))
        for path in dict.fromkeys(place.path for place in places(task, left_out)):
            with suppress(OSError):
                if 0 < (size := (workspace.root / path).lstat().st_size) <= MAX_CODE_BYTES:
                    self.sizes[path] = size
                    self._read(workspace, [path])

    def having(self, term: str) -> dict[str, int]:
        """Roughly how often each file has a term."""
        number, paths = _hash(term), self._paths
        entries = (*self._stored.of(number), *self._fresh.get(number, ()))
        found = {paths[entry >> 3]: _COUNTS[entry & 7] for entry in entries}
        found.pop("", None)
        return found

    def within(self, paths: list[str], size: int) -> list[str]:
        """The files that fit `size` bytes in all. The first always does, and leaves half."""
        found: list[str] = []
        for path in paths:
            if (cost := self.sizes[path] if found else min(self.sizes[path], size // 2)) <= size:
                found.append(path)
                size -= cost
        return found

    def _read(self, workspace: Workspace, paths: list[str]) -> None:
        for done, path in enumerate(paths):
            if done % _FILES_A_REPORT == 0 and len(paths) * 2 >= _FILES_A_REPORT:
                workspace.person.tell(f"Indexing the code, once: {done:,} of {len(paths):,} files")
            position = len(self._paths) << 3
            self._paths.append(path)
            for number, count in _counts(path, text_of(workspace, path)).items():
                self._fresh[number].append(position | (_LEVELS[count] if count < 60 else 7))

    def _merged(self, stamps: dict[str, tuple[int, int]]) -> Postings:
        """The stored entries and the fresh ones, for these files alone."""
        merged, moved = Postings(), list[int]()
        for path in self._paths:
            moved.append(len(merged.paths) << 3 if path in stamps else -1)
            if path in stamps:
                name, state = stamps[path]
                merged.paths.append(name)
                merged.stamps.append(state)
        if not self._stored.paths and -1 not in moved:
            merged.fill(self._fresh)
            return merged
        entries: dict[int, array[int]] = {}
        for term, old in (*self._stored.items(), *self._fresh.items()):
            if kept := [to | entry & 7 for entry in old if (to := moved[entry >> 3]) >= 0]:
                entries.setdefault(term, array("I")).extend(kept)
        merged.fill(entries)
        return merged


def _candidates(workspace: Workspace) -> Iterator[tuple[str, os.stat_result]]:
    root = os.fspath(workspace.root)
    for path in filter(is_worth_reading, workspace.files()):
        try:
            status = os.lstat(f"{root}/{path}")
        except OSError:
            continue
        size = status.st_size
        if 0 < size <= MAX_OTHER_BYTES or 0 < size <= _largest(path):
            yield path, status


def _largest(path: str) -> int:
    return MAX_CODE_BYTES if is_code(path) else _MAX_OTHER_TEST_BYTES * is_test(path)


def _stamp(path: str, status: os.stat_result) -> tuple[int, int]:
    """A hash of the path, and one of the file's state."""
    state = b"%d %d %d" % (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    name = crc32(path.encode(errors="surrogatepass"))
    return name, crc32(state, name)


def _hash(term: str) -> int:
    """Each kind of term has numbers of its own, so that the many words are not taken for others."""
    return crc32(term.encode(errors="replace")) >> 8 | ("='\"~".find(term[:1]) + 1) << 24


@lru_cache(maxsize=100_000)
def _hashes(word: bytes) -> list[int]:
    return [_hash(term) for term in terms_of(word[:_LONGEST_WORD].decode(errors="ignore"))]


@lru_cache(maxsize=20_000)
def _string_hashes(text: str) -> list[int]:
    return (
        [_hash(keyed(key))] if (key := as_key(text)) else [*map(_hash, map(saying, phrases(text)))]
    )


def _counts(path: str, text: str) -> dict[int, int]:
    counts: dict[int, int] = {}
    # This is several times faster than finding the words with a pattern.
    words = text.encode(errors="replace").translate(SPACES).split()
    for word, count in Counter(words).items():
        for number in _hashes(word):
            counts[number] = counts.get(number, 0) + count
    if is_code(path):
        names = defined_names(path, text)
        counts.update((_hash(defining(name)), 1) for name in names)
        counts.update(Counter(_hash(naming(x)) for name in names for x in terms_of(name)))
    if is_generated(text):
        counts[_hash(GENERATED)] = 1
    if is_code(path) or is_test(path):
        counts.update((number, 1) for each in strings(text) for number in _string_hashes(each))
        options = passed_options(text) if is_test(path) else declared_options(text)
        counts.update((_hash(offering(option)), 1) for option in options)
    if is_settings(path):
        counts.update((_hash(keyed(as_key(name))), 1) for name in setting_names(text))
    return counts
