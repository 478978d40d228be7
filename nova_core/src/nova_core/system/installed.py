"""The entry points of what is installed. Reading them all is slow, so it is done once."""

import os
import sys
from functools import lru_cache

from importlib_metadata import EntryPoints, entry_points


def installed(**wanted: str) -> EntryPoints:
    folders = filter(os.path.isdir, sys.path)
    return _all(tuple((each, os.stat(each).st_mtime_ns) for each in folders)).select(**wanted)


@lru_cache(maxsize=1)
def _all(_folders: object) -> EntryPoints:
    return entry_points()
