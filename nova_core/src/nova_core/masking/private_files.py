"""Reading private files, only so that their lines can be kept out of what programs print."""

import codecs
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, cast

from nova_core.config.outer import outer_folders
from nova_core.masking.private_lines import PrivateText
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import NAME
from nova_core.system.files import long_path, open_to_read
from nova_core.system.git import Git
from nova_core.system.text import NotText, decode_text
from nova_core.visibility.built_in import is_secret_file

_LARGEST_KEPT = 1024 * 1024
_MOST_KEPT = 8 * 1024 * 1024
_START = 16 * 1024
_PART = 4 * 1024 * 1024
_SETTINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties", ".tfvars")
_TABLES = (".csv", ".tsv", ".psv", ".jsonl", ".ndjson")
_CONTAINER = re.compile(
    r"(?i)\.(?:db3?|sqlite3?|duckdb|mdb|accdb|dbf|pkl|pickle|parquet|xls[xm]?|docx|od[st]|zip|tar"
    r"|t?gz)(?:-wal)?$"
)


@dataclass
class PrivateFiles:
    """Small files are kept in memory in every version seen, since a program may remove one."""

    files: ProjectFiles
    kept: dict[tuple[Path, int, int], PrivateText] = field(default_factory=dict)
    _size: int = 0
    _size_of_versions: int = 0
    _starts: dict[int, dict[tuple[Path, int], int]] = field(default_factory=dict)
    """By size, the hash of how each private file starts. Its copies are known by that."""

    @property
    def exist(self) -> bool:
        return bool(self._starts or self.kept)

    def has_one_like(self, file: Path) -> bool:
        try:
            alike = self._starts.get(long_path(file).stat().st_size, {})
        except OSError:
            return False
        return bool(alike) and _hash_of_start(file) in alike.values()

    def beside_the_project(self) -> Iterator[Path]:
        """The `.env` files above it, and the copies that Nova has set aside."""
        root = self.files.root
        for folder in outer_folders(root):
            with suppress(OSError):
                yield from filter(is_secret_file, folder.glob(".env*"))
        for copy in (backups := root / NAME / "backups").glob("*/**/*.mine"):
            path = "/".join(copy.relative_to(backups).parts[1:]).removesuffix(".mine")
            if self.files.is_private(path):
                yield copy

    def keep(self, file: Path) -> bool:
        """False if it is too large for that."""
        try:
            status = long_path(file).stat()
        except OSError:
            return True
        alike = self._starts.setdefault(status.st_size, {})
        if (file, status.st_mtime_ns) not in alike:
            alike[file, status.st_mtime_ns] = _hash_of_start(file)
        if (key := (file, status.st_size, status.st_mtime_ns)) not in self.kept:
            if status.st_size > min(_LARGEST_KEPT, _MOST_KEPT - self._size):
                return False
            text = "".join(each.text for each in parts_of(file))
            self.kept[key] = PrivateText(text, _is_settings(file))
            self._size += len(text)
        return True

    def keep_versions(
        self, git: Git, files: Mapping[str, Path], sizes: Mapping[str, int]
    ) -> dict[str, int]:
        """The same for blobs. Gives the sizes of those that are too large."""
        keys = {blob: (files[blob], size, hash(blob)) for blob, size in sizes.items()}
        small, large = [], {}
        for blob in (blob for blob in sizes if keys[blob] not in self.kept):
            if sizes[blob] > min(_LARGEST_KEPT, _MOST_KEPT - self._size_of_versions):
                large[blob] = sizes[blob]
            else:
                small.append(blob)
                self._size_of_versions += sizes[blob]
        for blob, data in git.blobs(small).items() if small else ():
            self.kept[keys[blob]] = PrivateText(text_of(data), _is_settings(files[blob]))
        return large


def _is_settings(file: Path) -> bool:
    return is_secret_file(file) or file.suffix.lower() in _SETTINGS


def _hash_of_start(file: Path) -> int:
    if os.path.isfile(long_path(file)):
        with suppress(OSError), open_to_read(file) as stream:
            return hash(stream.read(_START))
    return 0


def is_container(file: Path) -> bool:
    """A database, a spreadsheet or an archive, whose rows a program prints in its own way."""
    return bool(_CONTAINER.search(file.name))


def holds_rows(file: Path) -> bool:
    return is_container(file) or file.suffix.lower() in _TABLES


def is_binary(file: Path) -> bool:
    return is_container(file) or (size_of(file) > 0 and not any(parts_of(file)))


def size_of(file: Path) -> int:
    with suppress(OSError):
        return long_path(file).stat().st_size
    return 0


def parts_of(file: Path, *, binary: bool = False) -> Iterator[PrivateText]:
    """A file's text, some megabytes at a time. With `binary`, also that within a container."""
    if os.path.isfile(long_path(file)):
        with suppress(OSError), open_to_read(long_path(file), 0) as stream:
            for part in _parts_within(stream) if binary else parts_in(stream):
                part.is_settings = _is_settings(file)
                yield part


def _parts_within(stream: IO[bytes]) -> Iterator[PrivateText]:
    """What is damaged can't be printed either. Each method of packing has errors of its own."""
    import gzip
    import zipfile

    start = stream.read(4)
    stream.seek(0)
    with suppress(Exception):
        if start == b"PK\x03\x04":
            for member in (archive := zipfile.ZipFile(stream)).infolist():
                with suppress(Exception):
                    yield from parts_in(archive.open(member), binary=True)
        elif start.startswith(b"\x1f\x8b"):
            yield from parts_in(cast(IO[bytes], gzip.GzipFile(fileobj=stream)), binary=True)
        else:
            yield from parts_in(stream, binary=True)


def parts_in(stream: IO[bytes], *, binary: bool = False) -> Iterator[PrivateText]:
    data = stream.read(_START)
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if (has_nul := b"\0" in data and not is_wide) and not binary:
        return
    if len(data := data + stream.read(_PART)) <= _LARGEST_KEPT and not has_nul:
        yield PrivateText(text_of(data))
        return
    decoder = codecs.getincrementaldecoder("utf-16" if is_wide else "utf-8-sig")("replace")
    while data:
        yield PrivateText(decoder.decode(data + stream.readline(_PART)), is_small=False)
        data = stream.read(_PART)


def text_of(data: bytes) -> str:
    try:
        return decode_text(data).replace("\r", "\n")
    except NotText:
        return data.decode(errors="replace")
