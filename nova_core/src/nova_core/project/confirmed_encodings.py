"""The encodings that the person has confirmed. They are in their home, so a clone can't add one."""

import os
from functools import cached_property
from pathlib import Path

from nova_core.system.encodings import codec_named
from nova_core.system.home import nova_home
from nova_core.system.records import damaged, fingerprint, home_locked, read_record, write_record


class ConfirmedEncodings:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._known: tuple[int, dict[str, str]] = (0, {})

    @cached_property
    def _path(self) -> Path:
        return nova_home() / "encodings" / f"{fingerprint(os.path.normcase(self._root))[:24]}.json"

    def read(self) -> dict[str, str]:
        """Each file's codec, by its path."""
        try:
            changed = self._path.stat().st_mtime_ns
        except OSError:
            return {}
        if changed != self._known[0]:
            files = (read_record(self._path) or {}).get("files")
            if not isinstance(files, dict) or not all(map(codec_named, map(str, files.values()))):
                raise damaged(self._path, "it is no list of files and their encodings")
            self._known = changed, files
        return self._known[1]

    def add(self, path: str, codec: str) -> None:
        with home_locked():
            files = self.read() | {path: codec}
            write_record(self._path, {"project": str(self._root), "files": files})
        self._known = (0, {})
