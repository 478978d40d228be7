"""An option's other names, from its table: the code knows `-L` only as `follow`."""

import re
from collections.abc import Callable, Iterator

from nova_code.finding.clues import options_of
from nova_code.finding.entries import entry
from nova_code.finding.index import Index, keyed
from nova_code.finding.literals import as_key
from nova_code.finding.pieces import File
from nova_code.finding.roles import is_main_code

_MOST_OPTIONS, _MOST_TABLES = 4, 2
_NAME = r"([A-Za-z][\w-]++)"
_LONG = re.compile(rf"""["'](?:-\w[, /|]++)?--{_NAME}|\blong\W{{1,4}}"{_NAME}""")
# A field below an attribute, or a name that the table gives for the code's own use.
_INNER = re.compile(
    rf"""[)\]]\n\s*+(?:pub )?{_NAME}:|(?:\bArg::\w++\(|\b(?:dest|id) ?= ?)["']{_NAME}"""
)
_FIRST = re.compile(rf"""["']{_NAME}["']""")


def with_aliases(task: str, index: Index, read: Callable[[str], File]) -> str:
    """They go at the end of the option's line, which may be a message to look for."""
    lines = task.split("\n")
    for option in [x for x in options_of(task) if x.startswith("-")][:_MOST_OPTIONS]:
        tables = [*filter(is_main_code, index.having(keyed(as_key(option))))]
        if len(tables) <= _MOST_TABLES:
            names = {x for path in tables for x in _names(option, read(path))}
            at = next(n for n, line in enumerate(lines) if option in line)
            lines[at] += "".join(f" --{x}" for x in sorted(names) if f"--{x}" not in task)
    return "\n".join(lines)


def _names(option: str, file: File) -> Iterator[str]:
    """An option that is declared several times may mean something else in each command."""
    spellings = dict.fromkeys((option, option.removeprefix("--")))
    pieces = (x for x in file.pieces if option.lstrip("-") in x.code and not x.is_test)
    entries = [entry(x.code, text) for x in pieces for text in spellings if text in x.strings]
    for text in entries if len(entries) <= _MOST_TABLES else ():
        found = [match for pattern in (_LONG, _INNER) if (match := pattern.search(text))]
        if not found and len(option) == 2:
            found = [*_FIRST.finditer(text)][:1]
        yield from (match[match.lastindex or 0] for match in found)
