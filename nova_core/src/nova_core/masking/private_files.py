"""Reading private files, only so that their lines can be kept out of what programs print."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from nova_core.config.outer import outer_folders
from nova_core.masking.private_lines import lines_of, values_of
from nova_core.project.files import ProjectFiles
from nova_core.state.folder import NAME
from nova_core.system.files import long_path, open_to_read
from nova_core.system.text import NotText, decode_text
from nova_core.visibility.layers import is_secret_file

_LARGEST_KEPT = 1024 * 1024
_MOST_KEPT = 8 * 1024 * 1024
_PART = 4 * 1024 * 1024
_SETTINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties", ".tfvars")


@dataclass
class PrivateText:
    text: str
    is_settings: bool = False
    is_small: bool = True
    """Then parts of its lines are looked for too."""

    @cached_property
    def values(self) -> set[str]:
        return values_of(self.text, is_settings=self.is_settings) if self.is_small else set()

    @cached_property
    def pieces(self) -> list[str]:
        return [*lines_of(self.text), *self.values]


@dataclass
class PrivateFiles:
    """Small files are kept in memory in every version seen, since a program may remove one."""

    files: ProjectFiles
    kept: dict[tuple[Path, int, int], PrivateText] = field(default_factory=dict)
    _size: int = 0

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
        if (key := (file, status.st_size, status.st_mtime_ns)) not in self.kept:
            if status.st_size > min(_LARGEST_KEPT, _MOST_KEPT - self._size):
                return False
            text = "".join(each.text for each in parts_of(file))
            is_settings = is_secret_file(file) or file.suffix.lower() in _SETTINGS
            self.kept[key] = PrivateText(text, is_settings)
            self._size += len(text)
        return True


def parts_of(file: Path, *, binary: bool = False) -> Iterator[PrivateText]:
    """A file's text, some megabytes at a time. With `binary`, also that within a database."""
    if not os.path.isfile(long_path(file)):
        return
    with suppress(OSError), open_to_read(long_path(file), 0) as stream:
        data = stream.read(_PART)
        if b"\0" in data[:8000] and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
            yield from [PrivateText(data.decode(errors="replace"), is_small=False)] * binary
            return
        if len(data) <= _LARGEST_KEPT or b"\0" in data[:8000]:
            yield PrivateText(text_of(data + stream.read(16 * _PART)))
            return
        while data:
            text = (data + stream.readline(_PART)).decode(errors="replace")
            yield PrivateText(text.removeprefix("\ufeff"), is_small=False)
            data = stream.read(_PART)


def text_of(data: bytes) -> str:
    try:
        return decode_text(data).replace("\r", "\n")
    except NotText:
        return data.decode(errors="replace")
