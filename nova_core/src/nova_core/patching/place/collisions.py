"""Paths that can't be in one patch, because some file system would confuse them."""

import re
import unicodedata
from collections.abc import Sequence


def differ_by_case(first: str, second: str) -> str:
    return (
        f"{first} and {second} differ only by case, so they are one file on Windows and macOS. "
        "Use one spelling, or another name."
    )


def collisions(paths: Sequence[str]) -> list[str]:
    problems = []
    folded: dict[str, str] = {}
    for path in paths:
        other = folded.setdefault(unicodedata.normalize("NFC", path).casefold(), path)
        if other != path:
            problems.append(differ_by_case(other, path))
    for name, path in folded.items():
        folders = (name[: slash.start()] for slash in re.finditer("/", name))
        problems += [
            f"{folded[folder]} can't be both a file and the folder of {path} in one patch."
            for folder in folders
            if folder in folded
        ]
    return problems
