"""What `.gitattributes` says of some files. Git is asked, even where there is no repository yet."""

import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from nova_core.errors import NovaError
from nova_core.system.git import Git
from nova_core.visibility.repository import find_top

NAME = ".gitattributes"


@dataclass
class GitAttributes:
    root: Path
    warn: Callable[[str], None]
    stand_in: Path | None = None
    """A folder whose files are read in place of those at `root`, as are those above it."""

    def of(self, paths: Sequence[str], *names: str) -> dict[str, dict[str, str]]:
        """By path, each attribute's value, or Git's `set`, `unset` or `unspecified`."""
        top = find_top(self.root)
        start = PurePosixPath(self.root.relative_to(top or self.root).as_posix())
        own = self.stand_in or self.root
        tree = (own, *own.parents)[len(start.parts)]
        asked = {str(start / path): path for path in paths}
        folders = {folder for path in asked for folder in PurePosixPath(path).parents}
        files = [(top or tree) / ".git/info/attributes", *(tree / x / NAME for x in folders)]
        if not any(map(os.path.isfile, files)):
            return {}
        try:
            fields = self._ask(top, tree, "".join(f"{each}\0" for each in asked).encode(), names)
        except NovaError as error:
            self.warn(f"Git can't read .gitattributes, so it is left out of account ({error}).")
            return {}
        found: dict[str, dict[str, str]] = {}
        for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
            found.setdefault(asked.get(path, path), {})[name] = value
        return found

    def binary_among(self, paths: Sequence[str]) -> set[str]:
        """`-text` alone only keeps Git from converting line ends."""
        return {
            path
            for path, said in self.of(paths, "diff", "filter").items()
            if said["diff"] == "unset" or said["filter"] == "lfs"
        }

    def _ask(self, top: Path | None, tree: Path, paths: bytes, names: Sequence[str]) -> list[str]:
        if top:
            return Git(tree, str(top / ".git")).entries(
                "check-attr", "--stdin", *names, stdin=paths
            )
        with tempfile.TemporaryDirectory() as store:
            Git(Path(store)).ask("init", "--bare", "--template=")
            return Git(tree, store).entries("check-attr", "--stdin", *names, stdin=paths)
