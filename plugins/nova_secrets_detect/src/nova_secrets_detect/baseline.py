"""Reads a team's baseline as data.

Any clone can ship one, so it may excuse only values that its author already knew. Its list of
plugins and filters is never given to the library, which would import the files that it names,
verify secrets over the network, or look for nothing at all.
"""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from detect_secrets.core.potential_secret import PotentialSecret

from nova_core.api import ConfigError, read_text
from nova_secrets_detect.scanning import DEFAULT_LIMITS, Hit, Limits

FILE_NAME = ".secrets.baseline"


@dataclass(frozen=True)
class Baseline:
    limits: Limits = DEFAULT_LIMITS
    accepted: dict[str, dict[str, int | None]] = field(default_factory=dict)
    """For each value's hash, the files that may hold it and the line in each."""
    hashes: frozenset[str] = frozenset()

    def accepts(self, hit: Hit, path: str | None) -> bool:
        value = hit.reported.encode(errors="replace").decode()
        lines = self.accepted.get(PotentialSecret.hash_secret(value), {})
        if len(hit.reported) * 2 < hit.finding.end - hit.finding.start:
            # The hash is of a prefix such as "ghp", which would excuse every token of the kind.
            return path is not None and lines.get(path) == hit.line
        return bool(lines) if path is None else path in lines


def read_baseline(root: Path) -> Baseline:
    file = root / FILE_NAME
    if file.is_symlink() or not file.is_file():
        return Baseline()
    try:
        return _parse(read_text(file))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ConfigError(
            f"Can't use {file}: {cause}. Mend it, or make it anew with `detect-secrets scan`."
        ) from error


@lru_cache(maxsize=1)
def _parse(text: str) -> Baseline:
    document = json.loads(text)
    if int(str(document.get("version", "1")).partition(".")[0]) > 1:
        raise ValueError("it is in a newer format than version 1")
    accepted: dict[str, dict[str, int | None]] = {}
    hashes = set()
    for name, entries in document["results"].items():
        path = name.replace("\\", "/").removeprefix("./")
        for entry in entries:
            hashes.add(entry["hashed_secret"])
            if not entry.get("is_secret"):
                accepted.setdefault(entry["hashed_secret"], {})[path] = entry.get("line_number")
    return Baseline(_limits(document.get("plugins_used", [])), accepted, frozenset(hashes))


def _limits(plugins: list[dict[str, Any]]) -> Limits:
    """The entropy limits, where they are stricter than the library's."""
    given = {plugin["name"]: max(0.0, plugin["limit"]) for plugin in plugins if "limit" in plugin}
    return tuple((name, min(limit, given.get(name, limit))) for name, limit in DEFAULT_LIMITS)
