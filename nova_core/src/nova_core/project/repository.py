"""What a Git repository says about ignoring, read from its files so that no program is run."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import re2

from nova_core.errors import NovaError
from nova_core.project.gitindex import tracked_paths
from nova_core.project.globs import BadGlob, translate
from nova_core.project.paths import read_regular

_MAX_CONFIG_BYTES = 1024 * 1024
_MAX_INCLUDES = 20
_SECTION = re.compile(r'\s*\[([\w.-]+)(?:\s+"(.*?)")?\]')
_SETTING = re.compile(r'\s*([\w-]+)\s*(?:=((?:[^"\\#;]|\\.|"(?:[^"\\]|\\.)*")*))?')


class Repository:
    """The repository whose working tree starts at `top`, or the user's settings alone."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._own = _git_folder(top)
        self.folder = self._own and (_pointer(self._own / "commondir", "") or self._own)
        self._includes_left = _MAX_INCLUDES
        files = _user_configs() + ([self.folder / "config"] if self.folder else [])
        self._settings = dict(pair for file in files for pair in self._read_config(file))
        case = self._settings.get("core.ignorecase")
        self.ignore_case = (
            _ignores_case(top) if case is None else case.lower() in ("true", "yes", "on", "1")
        )

    def exclude_files(self) -> dict[str, Path]:
        """The weaker first, under names that tell a model nothing of the user's folders."""
        named = self._settings.get("core.excludesfile", str(_xdg_folder() / "ignore"))
        files = {
            "Git's core.excludesFile": _follow(self._top, named),
            ".git/info/exclude": self.folder and self.folder / "info" / "exclude",
        }
        return {shown: file for shown, file in files.items() if file}

    def tracks(self, path: str) -> bool:
        """Whether the index holds this path or, if it ends with a slash, one beneath it."""
        tracked = self._tracked
        if not tracked:
            return False
        wanted = self._cased(path.encode(errors="replace"))
        at = bisect_left(tracked, wanted)
        found = tracked[at] if at < len(tracked) else b""
        return found.startswith(wanted) if path.endswith("/") else found == wanted

    @cached_property
    def _tracked(self) -> list[bytes]:
        if not self._own:
            return []
        hash_size = 32 if self._settings.get("extensions.objectformat") == "sha256" else 20
        return sorted(map(self._cased, tracked_paths(self._own, hash_size)))

    def _cased(self, path: bytes) -> bytes:
        return path.lower() if self.ignore_case else path

    def _read_config(self, file: Path) -> Iterator[tuple[str, str]]:
        section = condition = ""
        for line in _small_text(file).splitlines():
            if header := _SECTION.match(line):
                section, condition, line = header[1].lower(), header[2], line[header.end() :]
            if not (setting := _SETTING.match(line)):
                continue
            key = f"{section}.{setting[1].lower()}"
            value = "true" if setting[2] is None else re.sub(r'\\(.)|"', r"\1", setting[2].strip())
            if key == "include.path" or (key == "includeif.path" and self._meets(condition or "")):
                self._includes_left -= 1
                if self._includes_left >= 0 and (included := _follow(file.parent, value)):
                    yield from self._read_config(included)
            elif not condition:
                yield key, value

    def _meets(self, condition: str) -> bool:
        kind, _, glob = condition.partition(":")
        if not self._own or kind not in ("gitdir", "gitdir/i"):
            return False
        glob = os.path.expanduser(glob).replace(os.sep, "/") + "**" * glob.endswith("/")
        try:
            expression = translate(glob if os.path.isabs(glob) else f"**/{glob}", kind != "gitdir")
        except BadGlob:
            return False
        folder = os.fsencode(self._own.as_posix()).decode("latin-1")
        return bool(re2.fullmatch(expression, folder))


def find_top(folder: Path) -> Path | None:
    """The nearest folder at or above this one that holds a repository."""
    return next((top for top in (folder, *folder.parents) if _git_folder(top)), None)


def _git_folder(top: Path) -> Path | None:
    entry = top / ".git"
    return entry if os.path.isdir(entry) else _pointer(entry, "gitdir:")


def _pointer(file: Path, label: str) -> Path | None:
    text = _small_text(file)
    return _follow(file.parent, text[len(label) :].strip()) if text.startswith(label) else None


def _follow(start: Path, named: str) -> Path | None:
    if not named or "\0" in named:
        return None
    path = Path(os.path.normpath(start / os.path.expanduser(named)))
    # Merely looking at another machine's share would hand it the user's Windows credentials.
    elsewhere = path.drive.startswith("\\\\") and path.drive not in (start.drive, _home().drive)
    return None if elsewhere else path


def _small_text(file: Path) -> str:
    try:
        data = read_regular(Path(os.path.realpath(file)), _MAX_CONFIG_BYTES, file.name)
    except NovaError:
        return ""
    return (data or b"").decode("utf-8-sig", "replace")


def _home() -> Path:
    return Path(os.environ.get("HOME") or os.path.expanduser("~"))


def _xdg_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or _home() / ".config") / "git"


def _user_configs() -> list[Path]:
    if named := os.environ.get("GIT_CONFIG_GLOBAL"):
        return [Path(named)]
    return [_xdg_folder() / "config", _home() / ".gitconfig"]


def _ignores_case(folder: Path) -> bool:
    try:
        other = str(folder).swapcase()
        return other != str(folder) and os.path.samefile(folder, other)
    except OSError:
        return False
