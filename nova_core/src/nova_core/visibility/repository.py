"""What a Git repository says about ignoring, read from its files so that no program is run."""

import os
from bisect import bisect_left
from functools import cached_property
from pathlib import Path

from nova_core.visibility.gitconfig import GitSettings, follow, small_text, xdg_folder
from nova_core.visibility.gitindex import tracked_paths


class Repository:
    """The repository whose working tree starts at `top`, or the user's settings alone."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._own = _git_folder(top)
        self.folder = self._own and (_pointer(self._own / "commondir", "") or self._own)
        self._settings = GitSettings(self._own, self.folder)
        stated = self._settings.flag("core.ignorecase")
        self.ignore_case = _ignores_case(top) if stated is None else stated

    def exclude_files(self) -> dict[str, Path]:
        """Git's ignore files, weakest first, by labels that don't reveal the user's folders."""
        named = self._settings.text("core.excludesfile")
        personal = xdg_folder() / "ignore" if named is None else follow(self._top, named)
        files = {
            "Git's core.excludesFile": personal,
            ".git/info/exclude": self.folder and self.folder / "info" / "exclude",
        }
        return {shown: file for shown, file in files.items() if file}

    def own_files(self) -> list[Path]:
        """Those in which a change can hide a path or show it, the ignore files apart."""
        return [self._own / "index", self.folder / "config"] if self._own and self.folder else []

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
        hash_size = 32 if self._settings.text("extensions.objectformat") == "sha256" else 20
        return sorted(map(self._cased, tracked_paths(self._own, hash_size)))

    def _cased(self, path: bytes) -> bytes:
        return path.lower() if self.ignore_case else path


def find_top(folder: Path) -> Path | None:
    """The nearest folder at or above this one that holds a repository."""
    return next((top for top in (folder, *folder.parents) if _git_folder(top)), None)


def _git_folder(top: Path) -> Path | None:
    entry = top / ".git"
    return entry if os.path.isdir(entry) else _pointer(entry, "gitdir:")


def _pointer(file: Path, label: str) -> Path | None:
    text = small_text(file)
    return follow(file.parent, text[len(label) :].strip()) if text.startswith(label) else None


def _ignores_case(folder: Path) -> bool:
    try:
        other = str(folder).swapcase()
        return other != str(folder) and os.path.samefile(folder, other)
    except OSError:
        return False
