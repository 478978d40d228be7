"""What a file has besides its bytes and mode: extended attributes, an owner, an access list.

They travel as one text, which is None for a file that has only what a new one would get.
"""

import json
import os
import struct
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import ctypes

    _ACCESS_LIST = 4  # DACL_SECURITY_INFORMATION
    _security = ctypes.WinDLL("advapi32")

    def attributes_of(path: Path, status: os.stat_result) -> str | None:
        size = ctypes.c_ulong()
        _security.GetFileSecurityW(str(path), _ACCESS_LIST, None, 0, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        if not _security.GetFileSecurityW(
            str(path), _ACCESS_LIST, buffer, size, ctypes.byref(size)
        ):
            return None  # FAT has none
        return buffer.raw.hex() if has_own_access_list(buffer.raw) else None

    def set_attributes(path: Path, attributes: str) -> None:
        """As far as the system allows. Read them again to know."""
        _security.SetFileSecurityW(str(path), _ACCESS_LIST, bytes.fromhex(attributes))

else:
    if sys.platform == "darwin":
        from xattr import getxattr, listxattr, setxattr
    else:
        from os import getxattr, listxattr, setxattr

    def attributes_of(path: Path, status: os.stat_result) -> str | None:
        extended = {}
        with suppress(OSError):  # not every disk has them
            extended = {name: getxattr(path, name).hex() for name in sorted(listxattr(path))}
        owner = status.st_uid, status.st_gid
        is_plain = not extended and owner == (os.geteuid(), os.getegid())
        return None if is_plain else json.dumps([*owner, extended])

    def set_attributes(path: Path, attributes: str) -> None:
        """As far as the system allows. Read them again to know."""
        user, group, extended = json.loads(attributes)
        with suppress(OSError):
            os.chown(path, user, group)
        for name, value in extended.items():
            with suppress(OSError):
                setxattr(path, name, bytes.fromhex(value))


def has_own_access_list(descriptor: bytes) -> bool:
    """Whether a Windows security descriptor says more than the file's folder hands down."""
    control, start = struct.unpack_from("<2xH12xI", descriptor)
    if control & 0x1000 or not start:  # SE_DACL_PROTECTED: inheritance is turned off
        return bool(start)
    position = start + 8
    for _ in range(struct.unpack_from("<4xH", descriptor, start)[0]):
        flags, size = struct.unpack_from("<xBH", descriptor, position)
        if not flags & 0x10:  # INHERITED_ACE
            return True
        position += size
    return False
