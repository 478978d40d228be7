"""A notebook's cells, and where each lies in its JSON."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_EMPTY = '{\n "cells": [],\n "metadata": {},\n "nbformat": 4,\n "nbformat_minor": 5\n}\n'
_DECODER = json.JSONDecoder()


class NotCells(ValueError):
    """The text is no notebook that Nova can take apart. The message says why."""


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    fields: dict[str, Any]
    span: Span
    source_span: Span


@dataclass(frozen=True)
class Notebook:
    text: str
    fields: dict[str, Any]
    cells: list[Cell]
    cells_span: Span

    @property
    def is_old(self) -> bool:
        """Format 3, which keeps its cells in a worksheet and calls their code `input`."""
        return "cells" not in self.fields


def joined(value: object) -> str:
    """A notebook may store a text as one string, or as a list of lines."""
    parts = value if isinstance(value, list) else [value]
    return "".join(part for part in parts if isinstance(part, str))


@lru_cache(maxsize=4)
def parse(text: str) -> Notebook:
    """An editor's "New file" has no text at all, and counts as a notebook with no cells."""
    text = text if text.strip() else _EMPTY
    try:
        fields = json.loads(text)
        top = _members(text, text.index("{")) if isinstance(fields, dict) else {}
        if "worksheets" in top and "cells" not in top and fields.get("nbformat") == 3:
            sheets = list(_values(text, top["worksheets"].start, "[]"))
            top = _members(text, sheets[0][1].start) if len(sheets) == 1 else {}
        if "cells" not in top:
            raise NotCells("it has no list of cells in format 3 or 4")
        cells = [_cell(text, *each) for each in _values(text, top["cells"].start, "[]")]
    except NotCells:
        raise
    except (ValueError, RecursionError) as error:
        raise NotCells(f"it is not valid JSON ({error})") from error
    return Notebook(text, fields, cells, top["cells"])


def _cell(text: str, fields: Any, span: Span) -> Cell:
    members = _members(text, span.start)
    key = "source" if "source" in members else "input"
    kind, source = fields.get("cell_type"), fields.get(key)
    lines = source if isinstance(source, list) else [source]
    if not isinstance(kind, str) or not re.fullmatch(r"[a-z]+", kind):
        raise NotCells("a cell has no type")
    if not all(isinstance(line, str) for line in lines):
        raise NotCells("a cell has no text")
    if key == "input" and len(lines) > 1 and not lines[0].endswith("\n"):
        raise NotCells("its lines are stored without their ends, as before format 3")
    return Cell(kind, joined(source), fields, span, members[key])


def _members(text: str, start: int) -> dict[str, Span]:
    values = list(_values(text, start, "{}"))
    return {key: span for (key, _), (_, span) in zip(values[::2], values[1::2], strict=True)}


def _values(text: str, start: int, brackets: str) -> Iterator[tuple[Any, Span]]:
    """What a valid array or object holds. An object gives its keys and values in turn."""
    if text[start] != brackets[0]:
        raise NotCells("its cells are not a list of objects")
    end = start + 1
    while (gap := _BETWEEN_VALUES.match(text, end)) and text[gap.end()] != brackets[1]:
        value, end = _DECODER.raw_decode(text, gap.end())
        yield value, Span(gap.end(), end)
