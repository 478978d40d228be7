"""Folding a warning that is repeated for many files into one line."""

import re
from collections.abc import Sequence

from nova_core.system.display import some_of

_FILE = "\0"
_NUMBERED = re.compile(r",? hunks? \d+")


def folded(lines: Sequence[str], paths: Sequence[str]) -> list[str]:
    """Lines that differ only in one of these paths, or in a hunk's number, become one."""
    longest_first = sorted(paths, key=len, reverse=True)
    alike: dict[str, dict[str, str]] = {}
    for line in lines:
        path = next((each for each in longest_first if each in line), "")
        pattern = _NUMBERED.sub("", line.replace(path, _FILE, 1)) if path else line
        alike.setdefault(pattern, {})[line] = path
    return [
        next(iter(group))
        if len(group) == 1
        else pattern.replace(_FILE, some_of([*dict.fromkeys(group.values())], 3))
        for pattern, group in alike.items()
    ]
