"""The cells of an HTML table that stand under a telling heading."""

import re
from collections.abc import Iterator

from nova_core.api import Finding
from nova_secrets_builtin.names import Holds, Judge, held_by_any

_TAG = re.compile(
    r"(?i)<(?P<tag>table|tr|th|td)\b[^<>]{0,200}+>(?:\s*+<(?:code|b|span|kbd)\b[^<>]{0,200}+>)?"
    r"\s*+(?P<content>[^<\n]{0,200}+)"
)


def find_in_html(text: str, fits: Judge) -> Iterator[Finding]:
    columns: dict[int, Holds | None] = {}
    index = 0
    for found in _TAG.finditer(text):
        tag, content = found["tag"].lower(), found["content"].rstrip()
        index = 0 if tag == "tr" else index + 1
        if tag == "table":
            columns.clear()
        elif tag == "th":
            columns[index] = held_by_any(content) if content.count(" ") < 3 else None
        elif tag == "td" and (holds := columns.get(index)) and fits(holds, content):
            yield Finding(holds.kind, start := found.start("content"), start + len(content))
