"""What the ignore rules depend on beside the files on the disk now: their past, and trust."""

import tomllib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from nova_core.errors import NovaError
from nova_core.system.git import Git
from nova_core.system.text import decode_text
from nova_core.visibility.exclude_setting import ExcludeLists, RuleList
from nova_core.visibility.paths import read_regular
from nova_core.visibility.rules import lines_of

MAX_IGNORE_BYTES = 1024 * 1024
_UNREADABLE = NovaError, ValueError, RecursionError


@dataclass
class Standing:
    """It outlasts each reading of the rules."""

    trusted: Callable[[], Collection[str]] = frozenset
    """Gives the `!` rules that may lift the person's own rules and those for secret files."""
    untrusted: set[str] = field(default_factory=set)
    """Those that have been passed over for lack of trust."""
    kept: dict[tuple[Path, tuple[str, ...]], None] = field(default_factory=dict)
    """Every list of rules that has made paths private since the task began."""

    def keep(self, lists: Iterable[RuleList]) -> None:
        for folder, lines in lists:
            if rules := _rules_in(lines):
                self.kept[folder, rules] = None

    def earlier(self, exclude: ExcludeLists) -> list[RuleList]:
        """The kept lists that neither a setting nor a `.novaignore` holds any longer."""
        current = {(folder, _rules_in(lines)) for folder, lines in exclude}
        for folder in {folder for folder, _ in self.kept}:
            with suppress(NovaError):
                data = read_regular(folder / ".novaignore", MAX_IGNORE_BYTES, "")
                current.add((folder, _rules_in(lines_of(data or b""))))
        return [each for each in self.kept if each not in current]


def rules_in_git(git: Git, commit: str | None) -> list[RuleList]:
    """What `.novaignore` and `exclude` say in a commit or, with None, in the index."""
    listing = ("ls-tree", "-r", commit) if commit else ("ls-files", "--stage")
    ids = {}
    for line in git.entries(*listing):
        if line.endswith((".novaignore", "nova.toml")) and line.startswith("100"):
            facts, path = line.split("\t", 1)
            ids[PurePosixPath(path)] = facts.split()[2 if commit else 1]
    blobs, lists = git.blobs(list(ids.values())), list[RuleList]()
    for file, blob in ids.items():
        if file.name == ".novaignore":
            lists.append((git.folder / file.parent, lines_of(blobs[blob])))
        elif file.name == "nova.toml":
            lists.append((git.folder / file.parent, _excluded(blobs[blob])))
    return lists


def excluded_by(settings: Path, warn: Callable[[str], None]) -> list[str]:
    """A file that can't be read, and may have such a setting, hides all that it could."""
    data = b"exclude"
    try:
        data = read_regular(settings, MAX_IGNORE_BYTES, settings.name) or b""
        return _exclude_in(data)
    except _UNREADABLE as error:
        if b"exclude" not in data.replace(b"\0", b""):
            return []
        warn(f"can't be read, so its folder stays hidden until it can ({error}).")
        return ["*"]


def _excluded(settings: bytes) -> list[str]:
    with suppress(*_UNREADABLE):  # then it was never in force
        return _exclude_in(settings)
    return []


def _exclude_in(settings: bytes) -> list[str]:
    rules = tomllib.loads(decode_text(settings)).get("exclude", [])
    return list(map(str, rules if isinstance(rules, list) else [rules]))


def _rules_in(lines: Iterable[str]) -> tuple[str, ...]:
    return tuple(line for line in lines if line.strip() and not line.startswith("#"))
