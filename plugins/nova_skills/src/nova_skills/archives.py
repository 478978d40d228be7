"""Zips, read and written in memory. No skill is unpacked until all of it has passed."""

import io
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from nova_core.api import NovaError
from nova_skills import folders
from nova_skills.private import Content, Files

MAX_BYTES = 20 * 1024 * 1024
MAX_FILES = 1000
_MAX_PATH = 200
_UNIX = 3
_UTF8_NAME = 0x800
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


@dataclass(frozen=True)
class Member:
    """A file in a zip or a folder, not read yet. A `fault` refuses the skill that holds it."""

    name: str
    size: int
    read: Callable[[], Content]
    fault: str = ""


def escapes(name: str) -> bool:
    return bool(re.match("/|[A-Za-z]:", name)) or ".." in name.split("/")


def check_size(count: int, size: int) -> None:
    if count > MAX_FILES or size > MAX_BYTES:
        raise NovaError(f"a skill may hold {MAX_FILES:,} files and {MAX_BYTES >> 20} MiB at most")


def check_names(names: Collection[str]) -> None:
    taken: set[str] = set()
    for name in names:
        if name.startswith("/") or ".." in name.split("/"):
            raise NovaError(f"{name} would land outside the skill's folder")
        if not folders.is_portable(name) or len(name.encode(errors="replace")) > _MAX_PATH:
            raise NovaError(f"{name} is not a name that every system accepts")
        if (plain := unicodedata.normalize("NFC", name).casefold()) in taken:
            raise NovaError(f"it holds {name} twice")
        taken.add(plain)
    parents = {str(parent) for name in taken for parent in PurePosixPath(name).parents}
    if both := parents & taken:
        raise NovaError(f"it holds {min(both)} as both a file and a folder")


@contextmanager
def opened(path: Path) -> Iterator[list[Member]]:
    with _damage_named():
        archive = zipfile.ZipFile(path)
    with archive:
        members = (_member(archive, each) for each in archive.infolist())
        yield [each for each in members if _is_wanted(each.name)]


def pack(folder: str, files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(f"{folder}/{name}")
            member.create_system = _UNIX
            member.external_attr = (stat.S_IFREG | (0o755 if content.executable else 0o644)) << 16
            archive.writestr(member, content.data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        raise NovaError(f"the zip is damaged or encrypted ({error})") from error


def _is_wanted(name: str) -> bool:
    is_file = bool(name) and not name.endswith("/")
    return escapes(name) or (is_file and not folders.CLUTTER & set(name.split("/")))


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Member:
    name, fault = _name(info), ""
    if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
        fault = f"{name} is a link or a device"
    elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # The other decompressors can't be stopped at a size.
        fault = f"{name} is packed by an unusual method; zip it with the default one"
    return Member(name, info.file_size, partial(_content, archive, info), fault)


def _name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without saying so
        utf8 = name.encode("cp437", "replace").decode(errors="replace")
        name = name if "\ufffd" in utf8 or "?" in utf8 else utf8
    return name.replace("\\", "/").removeprefix("./")


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Content:
    with _damage_named(), archive.open(member) as file:
        # Read to the declared size only: a header may lie, and then the checksum fails.
        return Content(file.read(member.file_size + 1), bool(member.external_attr >> 16 & 0o100))
