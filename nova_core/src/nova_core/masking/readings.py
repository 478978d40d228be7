"""Other ways to read a text, in which a secret shows that the text itself disguises.

A secret that is cut short, or written with JSON's escapes, no longer looks like one. So the
detectors also get the text uncut or unescaped, and what they find there is traced back.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from nova_core.contracts.inspection import Finding
from nova_core.project.checked_form import Shown

_JSON_OBJECT = re.compile(r'(?:<{7}.*\n)?\s*\{\s*(?:"|<{7})')  # a merge may have left its marks
_QUOTED_JSON = re.compile(r'\\(?:"|n"|u[0-9a-fA-F]{4})')
# The closing quote may be missing, as in a file that was cut off.
_STRING = re.compile(r'"((?:[^"\\\n]++|\\.)*+)"?')
_STRING_PART = re.compile(
    r"(?P<colour>\\u001[bB]\[[0-9;?]*[A-Za-z])"
    r'|(?P<escapes>\\u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])'
    r"|[^\\]+|."
)


class _Link(NamedTuple):
    """The reading from `start` to `end` is the text from `at` to `until`."""

    start: int
    end: int
    at: int
    until: int


@dataclass
class _Reading:
    parts: list[str] = field(default_factory=list)
    links: list[_Link] = field(default_factory=list)
    size: int = 0

    def append(self, part: str, place: tuple[int, int] | None = None) -> None:
        """`place` is where the text has this part, if it does."""
        if place and part:
            self.links.append(_Link(self.size, self.size + len(part), *place))
        self.parts.append(part)
        self.size += len(part)

    def traced_back(self, finding: Finding) -> list[Finding]:
        """Whatever parts of the finding the text has."""
        found: list[Finding] = []
        index = bisect_right(self.links, finding.start, key=lambda link: link.end)
        while index < len(self.links) and (link := self.links[index]).start < finding.end:
            start = link.at + max(finding.start - link.start, 0)
            end = link.until - max(link.end - finding.end, 0)
            start = found.pop().start if found and found[-1].end == start else start
            found.append(replace(finding, start=start, end=end))
            index += 1
        return found


def in_every_reading(
    text: str, path: str | None, find: Callable[[str, str | None], list[Finding]]
) -> list[Finding]:
    """What `find` gives for the text and for its other readings, all placed in the text."""
    traced = [
        part
        for reading in _other_readings(text, path)
        for finding in find("".join(reading.parts), path)
        for part in reading.traced_back(finding)
    ]
    return traced + find(str(text), path)


def _other_readings(text: str, path: str | None) -> Iterator[_Reading]:
    if isinstance(text, Shown):
        # These lead nowhere in the text, but make a value known however the form has placed it.
        yield _Reading([text.stored])
        yield from (_Reading(each.parts) for each in _other_readings(text.stored, path))
        yield _uncut(text)
    if _may_hide_in_json(text, path):
        yield _unescaped(text)


def _may_hide_in_json(text: str, path: str | None) -> bool:
    if path is None:  # such as a command's output or a diff
        return bool(_QUOTED_JSON.search(text))
    # JSON under a suffix of its own wraps other text. That holds whether or not it has a form.
    return "\\" in text and ".json" not in path.lower()[-6:] and bool(_JSON_OBJECT.match(text))


def _uncut(text: Shown) -> _Reading:
    reading, at = _Reading(), 0
    for part in text.parts:
        if isinstance(part, str):
            reading.append(part, (at, at := at + len(part)))
        else:
            reading.append(part.left_out)
            at += len(part.words)
    return reading


@lru_cache(maxsize=4)
def _unescaped(text: str) -> _Reading:
    """The contents of the JSON strings, each starting a line."""
    reading = _Reading()
    for string in _STRING.finditer(text):
        for part in _STRING_PART.finditer(text, *string.span(1)):
            if not part["colour"]:
                reading.append(
                    json.loads(f'"{part[0]}"') if part["escapes"] else part[0], part.span()
                )
        if reading.parts[-1:] != ["\n"]:
            reading.append("\n")
    return reading
