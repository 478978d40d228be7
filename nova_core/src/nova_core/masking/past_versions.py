"""Private files in the versions that Git has, and that the disk may no longer have."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from unicodedata import normalize

from nova_core.masking import reach
from nova_core.masking.private_files import PrivateFiles, is_binary, parts_in, text_of
from nova_core.masking.private_lines import OutOfTime, PrivateText
from nova_core.project.files import ProjectFiles
from nova_core.system.git import Git, GitFailed
from nova_core.visibility.repository import find_top
from nova_core.visibility.standing import rules_in_git

_SECONDS = 10
_MOST_REVISIONS = 8
_MOST_BYTES = 64 * 1024 * 1024
_MOST_QUOTED, _LARGEST_QUOTED = 200, 1024 * 1024
_SUBMODULE = "160000"
_EVERY_COMMIT = ("--ignore-missing", "--all", "--reflog")  # a broken branch is passed over

Blobs = dict[str, int]
"""Their sizes, by id."""


@dataclass
class PastVersions:
    """Those of one repository."""

    top: Path
    files: ProjectFiles
    private: PrivateFiles
    is_private: Callable[[Path], bool]
    _copied: Blobs = field(default_factory=dict)
    """The large ones that a command may have written into a file. Any output may quote them."""
    _copied_unknown: bool = False

    @property
    def git(self) -> Git:
        return Git(self.top, personal=True, timeout=_SECONDS)

    def before_program(self, command: str, words: Sequence[str]) -> None:
        if reach.redirects(command):
            try:
                self._copied |= self.learn(command, words)
            except GitFailed:
                self._copied_unknown = True

    def learn(self, command: str, words: Sequence[str]) -> Blobs:
        """Keep those that a command may print unlabelled. Gives the ones too large for that."""
        named = _named_commits(git := self.git, words)
        for commit in named[:_MOST_REVISIONS]:  # what is private there is so in the output
            self.files.keep_private(rules_in_git(git, commit))
        if not reach.may_lose_labels(command):
            return {}
        files = self._in_reach(git, named, command)
        large = self.private.keep_versions(git, files, _sizes(git, files))
        binary = set(filter(is_binary, {files[blob] for blob in large}))  # Git prints none of these
        return {blob: size for blob, size in large.items() if files[blob] not in binary}

    def texts(self, large: Blobs) -> Iterator[PrivateText]:
        """Of these, and of those that may have been copied."""
        if self._copied_unknown:
            raise OutOfTime
        yield from _texts(self.git, self._copied | large, binary=False)

    def of(self, files: Iterable[Path]) -> Iterator[PrivateText]:
        """Every version that a commit, a stash or the index has of these files."""
        inside = (file for file in files if file.is_relative_to(self.top))
        if not (paths := [file.relative_to(self.top).as_posix() for file in inside]):
            return
        git, only = self.git, ["--", *(f":(literal){path}" for path in paths)]
        listed = git.ask("rev-list", "--objects", *_EVERY_COMMIT, "--full-history", *only)
        rows = (row.partition(" ") for row in listed.decode(errors="replace").split("\n"))
        ids = {blob for blob, _, path in rows if path in paths}
        ids |= {row.split()[1] for row in git.entries("ls-files", "--stage", *only)}
        yield from _texts(git, _sizes(git, sorted(ids)), binary=True)

    def small_texts(self, paths: Mapping[str, str]) -> list[tuple[str, str]]:
        """The paths and texts of those of these blobs, by short id, that Git has."""
        with suppress(GitFailed):
            sizes = _sizes(self.git, sorted(paths)) if paths else {}
            small = [blob for blob, size in sizes.items() if size <= _LARGEST_QUOTED]
            blobs = self.git.blobs(small[:_MOST_QUOTED]) if small else {}
            by_start = {short[:7]: path for short, path in paths.items()}
            return [(by_start.get(blob[:7], ""), text_of(data)) for blob, data in blobs.items()]
        return []

    def tracked(self, files: Iterable[Path]) -> set[Path]:
        """Those of these files that the index has, or that lie in a submodule."""
        listed = set(map(_in_any_spelling, self.git.entries("ls-files")))
        paths = {x: x.relative_to(self.top) for x in files if x.is_relative_to(self.top)}
        return {
            file
            for file, path in paths.items()
            if any(_in_any_spelling(each.as_posix()) in listed for each in (path, *path.parents))
        }

    def _in_reach(self, git: Git, named: Sequence[str], command: str) -> dict[str, Path]:
        """Unless it roams the history, a command sees what the named commits hold and change."""
        rows = git.entries("diff-files", "--ignore-submodules")
        for commit in named[:_MOST_REVISIONS]:
            rows += git.entries("diff-index", "--ignore-submodules", commit)
        roams = len(named) > _MOST_REVISIONS or reach.roams(command, named)
        if roams or reach.shows_commits(command):
            rows += _changes_of(git, "".join(f"{commit}\n" for commit in named).encode())
        rows += _changes_of(git, git.ask("rev-list", *_EVERY_COMMIT)) if roams else []
        private = {path for path in set(rows[1::2]) if self.is_private(git.folder / path)}
        return {
            blob: git.folder / path
            for change, path in zip(rows[::2], rows[1::2], strict=True)
            if path in private
            for blob in re.findall(r"\w{40,}", change)
        }


def repositories_of(command: str, folders: set[Path]) -> set[Path]:
    """The tops of those that a command may print something of, if it works in these folders."""
    if not reach.shows_content(command):
        return set()
    tops = {top for place in filter(os.path.isdir, folders) if (top := find_top(place))}
    for top in [*tops] if "submodule" in command else ():
        with suppress(GitFailed):  # then the search of that repository fails too
            rows = Git(top, timeout=_SECONDS).entries("ls-files", "--stage")
            inner = (top / row.partition("\t")[2] for row in rows if row.startswith(_SUBMODULE))
            tops |= {find_top(folder) or top for folder in inner}
    return tops


def _in_any_spelling(path: str) -> str:
    """On Windows and macOS, the index and the disk may differ in case or in accents."""
    return normalize("NFC", path).casefold()


def _sizes(git: Git, ids: Iterable[str]) -> Blobs:
    listed = git.ask("cat-file", "--batch-check", stdin="\n".join([*ids, ""]).encode())
    return {blob: int(size) for blob, size in re.findall(r"(\w+) blob (\d+)", listed.decode())}


def _texts(git: Git, blobs: Blobs, *, binary: bool) -> Iterator[PrivateText]:
    if sum(blobs.values()) > _MOST_BYTES:
        raise OutOfTime
    for data in git.blobs([*blobs]).values() if blobs else ():
        yield from parts_in(BytesIO(data), binary=binary)


def _named_commits(git: Git, words: Sequence[str]) -> list[str]:
    """HEAD, and those that a command's words name."""
    names = {end for word in words for end in re.split(r"\.{2,3}", word.partition(":")[0])}
    asked = [f"{name}^{{commit}}\n".encode(errors="replace") for name in ("HEAD", *sorted(names))]
    plain = b"".join(name for name in asked if b"@{" not in name)
    found = git.ask("cat-file", "--batch-check", stdin=plain)
    for name in asked:  # Git gives up at a name such as `@{u}` that stands for nothing
        found += git.run("cat-file", "--batch-check", stdin=name).stdout if b"@{" in name else b""
    return [*dict.fromkeys(re.findall(r"(?m)^(\w+) commit \d+$", found.decode(errors="replace")))]


@lru_cache(maxsize=3)
def _changes_of(git: Git, commits: bytes) -> list[str]:
    """A long history takes seconds to read, and a commit never changes."""
    options = ("--stdin", "--no-commit-id", "--root", "-r", "-c")
    return git.entries("diff-tree", *options, stdin=commits)
