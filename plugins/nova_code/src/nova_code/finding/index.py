"""How often each file uses each term, so that a task need read only the few that matter.

It is kept under the user's Nova home as bare numbers. A file is known by a hash of its path, size
and times, and a term by 24 bits of its hash: too few to tell what the word was.
"""

import hashlib
import os
import re
import time
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from zlib import crc32

from nova_code.finding.outlines import KEYWORDS
from nova_code.finding.roles import is_code, is_test, is_worth_reading
from nova_code.finding.words import terms_of
from nova_core.api import NovaError, Workspace, nova_home, write_atomic

MAX_CODE_BYTES = 1024 * 1024
MAX_OTHER_BYTES = 50_000
# Change this with the format or with the making of terms: older files are then built again.
_VERSION = b"nova-code index 1\n"
_FEWEST_TO_STORE = 100
_PROJECTS_KEPT = 20
_SETTLED_SECONDS = 2
_START_OF_A_TEST = 8000
_LONGEST_WORD = 600
_SPACES = bytes(n if n > 127 or chr(n).isalnum() or chr(n) == "_" else 32 for n in range(256))
# Each number holds a term's hash and, in its low bits, which of these counts is nearest.
_COUNTS = (1, 2, 3, 5, 8, 14, 28, 60)
_LEVELS = [min(range(8), key=lambda level: abs(_COUNTS[level] - n)) for n in range(61)]
_DEFINED = re.compile(
    rf"\n[ \t]*+(?:(?:[\w()]++ ){{0,4}}?(?:{KEYWORDS}|const|record) (?:\([^)\n]*+\) )?(\w+)"
    r"|(?:[\w<>\[\],.?*&:]++ ++)*+[*&]?(\w+)\([^;\n]*[{,]\n)"
)


def defining(name: str) -> str:
    """The term of the files that seem to define `name`."""
    return f"={name}"


def text_of(workspace: Workspace, path: str) -> str:
    """Nothing for what is unreadable, binary or minified."""
    try:
        text = workspace.read(path) or ""
    except NovaError:
        return ""
    return text if len(text) < 2000 + 300 * text.count("\n") else ""


class Index:
    def __init__(self, workspace: Workspace) -> None:
        self.sizes: dict[str, int] = {}
        self._numbers: dict[str, array[int]] = {}
        name = hashlib.sha256(os.fsencode(workspace.root)).hexdigest()[:32]
        place = nova_home() / "cache" / "code" / name
        stored, kept = dict(_load(place)), dict[bytes, "array[int]"]()
        for path, status in _candidates(workspace):
            stamp = repr((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            key = hashlib.sha256(stamp.encode()).digest()[:8]
            numbers = stored[key] if key in stored else _numbers(path, text_of(workspace, path))
            # A second edit in the same tick of a coarse clock would go unnoticed.
            if abs(time.time() - status.st_mtime) > _SETTLED_SECONDS:
                kept[key] = numbers
            if numbers:
                self._numbers[path], self.sizes[path] = numbers, status.st_size
        if kept.keys() != stored.keys() and (stored or len(kept) >= _FEWEST_TO_STORE):
            _store(place, kept)

    def counts(self, terms: Iterable[str]) -> dict[str, dict[str, int]]:
        """For each of these terms, roughly how often each file has it."""
        found: dict[str, dict[str, int]] = {term: {} for term in terms}
        meanings = {
            _hash(term) | level: (files, count)
            for term, files in found.items()
            for level, count in enumerate(_COUNTS)
        }
        wanted = set(meanings)
        for path, numbers in self._numbers.items():
            for number in wanted.intersection(numbers):
                files, count = meanings[number]
                files[path] = count
        return found


def _candidates(workspace: Workspace) -> Iterator[tuple[str, os.stat_result]]:
    root = os.fspath(workspace.root)
    for path in filter(is_worth_reading, workspace.files()):
        try:
            status = os.lstat(f"{root}/{path}")
        except OSError:
            continue
        if 0 < status.st_size <= (MAX_CODE_BYTES if is_code(path) else MAX_OTHER_BYTES):
            yield path, status


def _hash(term: str) -> int:
    return crc32(term.encode(errors="replace")) >> 8 << 3


@lru_cache(maxsize=100_000)
def _hashes(word: bytes) -> list[int]:
    return [_hash(term) for term in terms_of(word[:_LONGEST_WORD].decode(errors="ignore"))]


def _numbers(path: str, text: str) -> "array[int]":
    counts: dict[int, int] = {}
    # Tests are often most of a project, and their start says well enough what they are about.
    start = text[:_START_OF_A_TEST] if is_test(path) else text
    # This is several times faster than finding the words with a pattern.
    words = start.encode(errors="replace").translate(_SPACES).split()
    for word, count in Counter(words).items():
        for number in _hashes(word):
            counts[number] = counts.get(number, 0) + count
    if is_code(path):
        counts.update((_hash(defining(a or b)), 1) for a, b in _DEFINED.findall("\n" + text))
    return array("I", [n | (_LEVELS[c] if c < 60 else 7) for n, c in counts.items()])


def _load(place: Path) -> Iterator[tuple[bytes, "array[int]"]]:
    try:
        data = memoryview(place.read_bytes())
    except OSError:
        return
    if data[:4] != _checksum(data[4:]):
        return
    at = 4
    while at < len(data):
        end = at + 12 + int.from_bytes(data[at + 8 : at + 12])
        yield bytes(data[at : at + 8]), array("I", bytes(data[at + 12 : end]))
        at = end


def _store(place: Path, files: dict[bytes, "array[int]"]) -> None:
    data = b"".join(
        key + (len(numbers) * numbers.itemsize).to_bytes(4) + numbers.tobytes()
        for key, numbers in files.items()
    )
    with suppress(OSError, NovaError):
        nova_home().mkdir(0o700, parents=True, exist_ok=True)
        place.parent.mkdir(0o700, parents=True, exist_ok=True)
        write_atomic(place, _checksum(data) + data, 0o600)
        for old in sorted(place.parent.iterdir(), key=os.path.getmtime)[:-_PROJECTS_KEPT]:
            old.unlink()


def _checksum(data: bytes | memoryview) -> bytes:
    return crc32(data, crc32(_VERSION)).to_bytes(4)
