"""The names in Git's index (versions 2 to 4). GitPython's reader needs Git and stops at 3."""

import struct
from pathlib import Path

from nova_core.errors import NovaError
from nova_core.project.paths import read_regular

_MAX_INDEX_BYTES = 512 * 1024 * 1024
_HEADER = struct.Struct(">4sII")
_STAT_SIZE = 40
_EXTENDED = 0x40


def tracked_paths(git_folder: Path, hash_size: int) -> list[bytes]:
    """Every tracked path. None if the index is unreadable, so that ignore rules hide more."""
    try:
        data = read_regular(git_folder / "index", _MAX_INDEX_BYTES, "the index")
        return _names(data, hash_size) if data else []
    except (NovaError, ValueError, IndexError, struct.error):
        return []


def _names(data: bytes, hash_size: int) -> list[bytes]:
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
    return names


def _offset(data: bytes, at: int) -> tuple[int, int]:
    value = -1
    for end, byte in enumerate(data[at : at + 4], at + 1):
        value = (value + 1) << 7 | byte & 0x7F
        if byte < 0x80:
            return value, end
    raise ValueError("damaged index")
