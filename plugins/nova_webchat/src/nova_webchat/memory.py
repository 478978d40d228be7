"""What Nova has found on a site's page, or been taught, kept in the user's home.

The page's script checks each entry at every use, so a stale one costs nothing.
"""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nova_core.api import NovaError, check_version, nova_home, read_text, write_atomic
from nova_webchat.site import Learned, Site

FORMAT_VERSION = 1


def path_of(name: str) -> Path:
    return nova_home() / "learned" / f"{name}.json"


def recall(site: Site) -> Learned:
    """A damaged file counts as none, since all that it held can be found again."""
    path, nothing = path_of(site.name), Learned(url=site.url)
    try:
        record = json.loads(read_text(path))
    except (NovaError, OSError, ValueError):
        return nothing
    if not isinstance(record, dict):
        return nothing
    check_version(record, path, FORMAT_VERSION)
    try:
        learned = Learned.model_validate(record)
    except ValidationError:
        return nothing
    return learned if learned.url == site.url else nothing


def keep(site: Site, changes: dict[str, Any]) -> None:
    """Replace some entries. None forgets one."""
    before = recall(site)
    after = Learned.model_validate(before.model_dump() | changes)
    if after == Learned(url=site.url):
        path_of(site.name).unlink(missing_ok=True)
    elif after != before:
        write_atomic(path_of(site.name), after.model_dump_json(indent=2, exclude_none=True) + "\n")
