"""A notebook as text: a marker line for each cell, its source, and its outputs cut short."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Any

from nova_core.api import StandIn
from nova_notebooks.images import without_images
from nova_notebooks.parsing import Cell, Notebook, joined

OUTPUT = "#out>"
MARKER = re.compile(r"# %%(?: +\[(?P<kind>[a-z]+)\])?(?:\s+(?P<title>.*))?")
HEADING = re.compile(r"# Notebook (?P<path>.+), shown as cells\. .*")
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")

_HOW_TO_PATCH = (
    'Patch this text, not its JSON. "# %%" starts a code cell, "# %% [markdown]" a text cell.'
    f' "{OUTPUT}" lines are outputs, which a patch can\'t change.'
)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")
_MOST_LINES = 10
_MOST_CHARACTERS = 600
"""Of each end of an output."""
_WIDEST = 300


def with_outputs(notebook: Notebook, path: str) -> Iterator[str | StandIn]:
    """What a model reads."""
    yield StandIn(f"# Notebook {path}, shown as cells. {_HOW_TO_PATCH}\n")
    for cell in notebook.cells:
        yield _source(cell)
        yield from _short_outputs(cell)


def code_only(notebook: Notebook) -> str:
    """What diffs are made of. They are stored and sent on, so they hold no part of an output."""
    return "".join(map(_source, notebook.cells))


def source_lines(cell: Cell) -> list[str]:
    """A source that ends with a line end has an empty last line, as in Jupyter's editor."""
    return [shown_line(line) for line in re.split(r"\r\n|\r|\n", cell.source) if cell.source]


def output_lines(cell: Cell) -> list[str]:
    parts = (each if isinstance(each, str) else each.words for each in _short_outputs(cell))
    return "".join(parts).split("\n")[:-1]


def shown_line(line: str) -> str:
    shown = without_images(_UNWRITABLE.sub("\ufffd", line))
    return f"\\{shown}" if looks_like_ours(shown) else shown


def looks_like_ours(line: str) -> bool:
    """A cell's own line that does is shown after one more backslash."""
    bare = line.lstrip("\\")
    return bare.startswith(OUTPUT) or bool(MARKER.fullmatch(bare) or HEADING.fullmatch(bare))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _source(cell: Cell) -> str:
    marker = "# %%" if cell.kind == "code" else f"# %% [{cell.kind}]"
    return "\n".join([marker, *source_lines(cell), ""])


def _short_outputs(cell: Cell) -> Iterator[str | StandIn]:
    for output in _outputs(cell):
        plain = _UNWRITABLE.sub("\ufffd", _COLOUR.sub("", output)).rstrip()
        # A progress bar draws over its own line, and only the last state is seen.
        lines = [line.rstrip("\r").rpartition("\r")[2] for line in plain.split("\n") if plain]
        head = _how_many_fit(lines)
        tail = _how_many_fit(lines[head:][::-1])
        for line in lines[:head]:
            yield from _short_line(line)
        if middle := lines[head : len(lines) - tail]:
            note = f"{OUTPUT} [{counted(len(middle), 'line')} left out]\n"
            yield StandIn(note, "\n".join([*middle, ""]))
        for line in lines[len(lines) - tail :]:
            yield from _short_line(line)


def _how_many_fit(lines: list[str]) -> int:
    sizes = accumulate(min(len(line), _WIDEST) for line in lines[:_MOST_LINES])
    return sum(size <= _MOST_CHARACTERS for size in sizes)


def _short_line(line: str) -> Iterator[str | StandIn]:
    yield StandIn(f"{OUTPUT} ")
    yield line[:_WIDEST]
    if rest := line[_WIDEST:]:
        yield StandIn(f" [{counted(len(rest), 'character')} left out]", rest)
    yield "\n"


def _outputs(cell: Cell) -> Iterator[str]:
    stored = cell.fields.get("outputs")
    outputs = [each for each in stored if isinstance(each, dict)] if type(stored) is list else []
    for printed, group in groupby(outputs, lambda each: each.get("output_type") == "stream"):
        if printed:  # a loop's prints are stored in many pieces, which may end inside a line
            yield "".join(joined(each.get("text")) for each in group)
        else:
            yield from map(_result, group)


def _result(output: dict[str, Any]) -> str:
    if "ename" in output:
        frames = output.get("traceback")
        lines = [joined(frame) for frame in frames] if isinstance(frames, list) else []
        return "\n".join(lines) or f"{output['ename']}: {output.get('evalue', '')}"
    # Format 3 has no `data`, and names the kinds of content without their `text/` or `image/`.
    data = output["data"] if isinstance(output.get("data"), dict) else output
    words = joined(data.get("text/markdown") or data.get("text/plain") or data.get("text"))
    if any(kind.startswith("image/") or kind in ("png", "jpeg", "svg") for kind in data):
        return f"{words.rstrip()}\n[image left out]".lstrip()
    return words or "[an output that is not text, left out]"
