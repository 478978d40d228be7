"""Where a feature's files and signed records lie."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nova_core.api import Untrusted, Workspace

PLUGIN = "spec"
NAME = r"[a-z0-9][a-z0-9-]{0,39}"
_PREFIX = "feature-"


@dataclass(frozen=True)
class Place:
    workspace: Workspace
    name: str = ""
    """Empty for the first feature, which lies in `.nova_agents/spec/` itself."""

    def path(self, *names: str) -> Path:
        folder = [_PREFIX + self.name] if self.name else []
        return self.workspace.storage(PLUGIN, *folder, *names)

    def key(self, record: str) -> str:
        """All features keep their records in one folder, since `nova trust` looks only there."""
        return f"{_PREFIX}{self.name}.{record}" if self.name else record

    def record_file(self, record: str) -> Path:
        return self.workspace.storage(PLUGIN, "records", f"{self.key(record)}.json")

    def load(self, record: str) -> dict[str, Any]:
        """A record that another has signed counts as empty."""
        try:
            return self.workspace.load(PLUGIN, self.key(record)) or {}
        except Untrusted:
            return {}

    def save(self, record: str, data: Mapping[str, Any]) -> None:
        self.workspace.save(PLUGIN, self.key(record), data)

    def drop(self, record: str) -> None:
        self.record_file(record).unlink(missing_ok=True)


def places(workspace: Workspace) -> list[Place]:
    """Those that hold a registry, the first feature's first."""
    folders = sorted(workspace.storage(PLUGIN).glob(f"{_PREFIX}*"))
    names = (folder.name.removeprefix(_PREFIX) for folder in folders)
    found = [Place(workspace), *(Place(workspace, n) for n in names if re.fullmatch(NAME, n))]
    return [each for each in found if each.path("registry.db").exists()]
