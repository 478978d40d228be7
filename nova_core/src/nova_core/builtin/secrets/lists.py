"""Finds a label among other names, and has the values at the same position read."""

from collections.abc import Iterator

from nova_core.api import Finding
from nova_core.builtin.secrets.rows import Tuples
from nova_core.builtin.secrets.rules import compiled
from nova_core.builtin.secrets.sources import Source
from nova_core.builtin.secrets.tables import Tables

_LABEL = (
    r"(?:pass(?:words?|wd|phrase|code)?|ps?wd?|psk|secret|token"
    r"|(?:api|access|secret|private|licen[cs]e)[ _-]?key)"
)
# For RE2: a label with a list's punctuation after it, or at the end of a list.
_LISTED = (
    rf"""(?i){_LABEL}(?:[_\d]\w*| \(\w+\))?["'`*]*(?: *[,;|\t\]]|  |</(?:t[hd]|b|strong)>"""
    r"""|\) *(?::?=|in\b)|\) ?: [\w(]| *\n|["']\),)"""
    rf"|, ?(?:\w+ )?[$\w.]*{_LABEL}\w*(?: \w+)?(?: *:?= | in |=[\"'][^\"'\n]*[\"'], ?[\"'])"
)


def find_in_lists(
    text: str, data: bytes, labels: list[tuple[int, int]], source: Source
) -> Iterator[Finding]:
    if source in (Source.LOCK, Source.STYLES, Source.MESSAGES):
        return
    english = [match.span() for match in compiled(_LISTED).finditer(data)]
    tables, tuples = Tables(text, source), Tuples(text)
    for start, _ in sorted(english + labels):
        yield from tables.under(start)
        yield from tuples.after(start)
