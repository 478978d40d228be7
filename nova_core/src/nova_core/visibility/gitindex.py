"""The names in Git's index (versions 2 to 4). GitPython's reader needs Git and stops at 3."""

import struct
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path

from nova_core.errors import NovaError
from nova_core.visibility.paths import read_regular

_MAX_INDEX_BYTES = 512 * 1024 * 1024
_HEADER = struct.Struct(">4sII")
_EXTENSION = struct.Struct(">4sI")
_STAT_SIZE = 40
_EXTENDED = 0x40


def tracked_paths(git_folder: Path, hash_size: int) -> list[bytes]:
    """Every tracked path. An unreadable index counts as empty, which can only hide more files."""
    try:
        names, link = _read(git_folder / "index", hash_size)
        if not any(link[:hash_size]):
            return names
        # A split index holds the changes to a shared one. A replaced entry has no name here.
        shared, _ = _read(git_folder / f"sharedindex.{link[:hash_size].hex()}", hash_size)
        deleted = _bits(link[hash_size:])
        kept = [name for name in shared if not next(deleted, False)]
        return kept + [name for name in names if name]
    except (NovaError, ValueError, IndexError, struct.error):
        return []


def _read(file: Path, hash_size: int) -> tuple[list[bytes], bytes]:
    """An index's names, and its `link` extension if it has one."""
    data = read_regular(file, _MAX_INDEX_BYTES, "the index") or b""
    names, at = _names(data, hash_size)
    while at < len(data) - hash_size:
        signature, size = _EXTENSION.unpack_from(data, at)
        at += _EXTENSION.size + size
        if signature == b"link":
            return names, data[at - size : at]
    return names, b""


def _names(data: bytes, hash_size: int) -> tuple[list[bytes], int]:
    signature, version, count = _HEADER.unpack_from(data)
    if signature != b"DIRC" or version not in (2, 3, 4):
        raise ValueError("unknown index format")
    names = []
    name = b""
    at = _HEADER.size
    flags = _STAT_SIZE + hash_size
    for _ in range(count):
        start = at + flags + (4 if data[at + flags] & _EXTENDED else 2)
        if version == 4:
            dropped, start = _offset(data, start)
            end = data.index(0, start)
            name = name[: len(name) - dropped][:4096] + data[start:end]
            at = end + 1
        else:
            end = data.index(0, start)
            name = data[start:end]
            at += (end - at + 8) & ~7
        names.append(name)
    return names, at


def _bits(bitmap: bytes) -> Iterator[bool]:
    """An EWAH bitmap: each marker gives a run of equal words, then a count of literal ones."""
    (count,) = struct.unpack_from(">4xI", bitmap)
    words = (word for (word,) in struct.iter_unpack(">Q", bitmap[8 : 8 + 8 * count]))
    for marker in words:
        yield from repeat(bool(marker & 1), (marker >> 1 & 0xFFFFFFFF) * 64)
        for _, word in zip(range(marker >> 33), words, strict=False):
            yield from (bool(word >> bit & 1) for bit in range(64))


def _offset(data: bytes, at: int) -> tuple[int, int]:
    value = -1
    for end, byte in enumerate(data[at : at + 4], at + 1):
        value = (value + 1) << 7 | byte & 0x7F
        if byte < 0x80:
            return value, end
    raise ValueError("damaged index")
