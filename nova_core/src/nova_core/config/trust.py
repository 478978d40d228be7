"""What the user trusts in one project. It is kept in their home, so a clone can't supply it."""

import os
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from nova_core.system.home import nova_home
from nova_core.system.records import damaged, fingerprint, home_locked, read_record, write_record


class _Grants(BaseModel, defer_build=True):
    project: str
    settings: dict[str, list[str]] = {}
    """For each layer, the hash of every trusted key with its value."""
    commands: list[list[str]] = []
    scripts: list[tuple[list[str], str]] = []
    """Those commands that use a plugin's files, each with the version that was allowed."""


class Trust:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._path = nova_home() / "trust" / f"{fingerprint(os.path.normcase(root))[:24]}.json"

    def settings(self, layer: str) -> set[str]:
        return set(self._read().settings.get(layer, ()))

    def set_settings(self, layer: str, hashes: set[str]) -> None:
        with home_locked():
            grants = self._read()
            grants.settings[layer] = sorted(hashes)
            write_record(self._path, grants.model_dump())

    def negations(self) -> set[str]:
        """The `!` rules that may lift the person's own rules and those for secret files."""
        return self.settings("negations")

    def obeys_allow_comments(self) -> bool:
        return bool(self.settings("comments"))

    def grant_exceptions(self, negations: set[str]) -> None:
        """Trust these `!` rules, and the allow comments in the project's files."""
        self.set_settings("negations", self.negations() | negations)
        self.set_settings("comments", {"all"})

    def commands(self) -> list[tuple[str, ...]]:
        return [tuple(argv) for argv in self._read().commands]

    def allows(self, argv: Sequence[str], version: str = "") -> bool:
        grants, command = self._read(), list(argv)
        allowed = next((each for named, each in grants.scripts if named == command), "")
        return command in grants.commands and allowed == version

    def set_command(self, argv: Sequence[str], *, allowed: bool, version: str = "") -> None:
        with home_locked():
            grants = self._read()
            others = [each for each in grants.commands if each != list(argv)]
            grants.commands = [*others, list(argv)] if allowed else others
            grants.scripts = [each for each in grants.scripts if each[0] != list(argv)]
            if allowed and version:
                grants.scripts.append((list(argv), version))
            write_record(self._path, grants.model_dump())

    def revoke(self) -> None:
        self._path.unlink(missing_ok=True)

    def _read(self) -> _Grants:
        if (record := read_record(self._path)) is None:
            return _Grants.model_construct(
                project=str(self._root), settings={}, commands=[], scripts=[]
            )
        try:
            return _Grants.model_validate(record)
        except ValidationError as error:
            raise damaged(self._path, error.errors()[0]["msg"]) from error
