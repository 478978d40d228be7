"""From a notebook's edited text back to its JSON. Only the cells that changed are written anew."""

import json
import re
from dataclasses import dataclass
from hashlib import sha256
from itertools import count, pairwise
from typing import Any

from nova_notebooks import showing
from nova_notebooks.images import images_in, with_images
from nova_notebooks.matching import ShownCell, origins
from nova_notebooks.parsing import Cell, NotCells, Notebook

_KINDS = ("code", "markdown", "raw")
_JSON_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_JSON_LINE = re.compile(r"(?=.)(?:[^\\]++|\\[^n])*+(?:\\n)?")
_ESCAPED_LETTER = re.compile(r"(?<!\\)\\u(?!00[0-7])[0-9a-fA-F]{4}")


@dataclass(frozen=True)
class Edited:
    text: str
    removed: list[Cell]
    outputs_ignored: bool
    """The text changed lines of output, which was not carried out."""


def edit(notebook: Notebook, text: str) -> Edited:
    """The notebook with the cells of `text`, which is in either form that `showing` writes."""
    written = _cells_in(text)
    has_outputs = showing.HEADING.match(text) or any(cell.outputs for cell in written)
    old = [
        ShownCell(
            cell.kind,
            tuple(showing.source_lines(cell)),
            tuple(map(str.rstrip, showing.output_lines(cell))) if has_outputs else (),
        )
        for cell in notebook.cells
    ]
    found = origins([*map(_trimmed, old)], [*map(_trimmed, written)])
    writer, pieces = _Writer(notebook), []
    for index, cell in enumerate(written):
        if (was := found.get(index)) is None:
            pieces.append(writer.new_cell(_trimmed(cell)))
            continue
        # A blank line above the next marker is the writer's spacing, not a change to this cell.
        blanks = min(len(each.lines) - len(_trimmed(each).lines) for each in (cell, old[was]))
        lines = cell.lines[: len(_trimmed(cell).lines) + blanks]
        pieces.append(writer.kept_cell(notebook.cells[was], lines))
    kept = set(found.values())
    removed = [cell for index, cell in enumerate(notebook.cells) if index not in kept]
    staying = sorted(line for index in kept for line in old[index].outputs)
    ignored = staying != sorted(line for cell in written for line in cell.outputs)
    return Edited(writer.with_cells(pieces), removed, ignored)


def _cells_in(text: str) -> list[ShownCell]:
    cells: list[tuple[str, list[str], list[str]]] = []
    for line in (each.rstrip("\r\n") for each in showing.LINE.findall(text)):
        if marker := showing.MARKER.fullmatch(line):
            kind = {None: "code", "md": "markdown"}.get(marker["kind"], marker["kind"])
            cells.append((kind, [f"# {marker['title']}"] if marker["title"] else [], []))
        elif not showing.HEADING.fullmatch(line) and (cells or line.strip()):
            cells = cells or [("code", [], [])]
            _, lines, outputs = cells[-1]
            if line.startswith(showing.OUTPUT):
                outputs.append(line.rstrip())
            else:
                lines.append(line)
    return [ShownCell(kind, tuple(lines), tuple(outputs)) for kind, lines, outputs in cells]


def _trimmed(cell: ShownCell) -> ShownCell:
    end = len(cell.lines)
    while end and not cell.lines[end - 1]:
        end -= 1
    return cell._replace(lines=cell.lines[:end])


class _Writer:
    """Writes JSON in the layout of one notebook. Each editor has its own."""

    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self._text = text = notebook.text
        first_line = re.match(r"\s*\{(\r\n|\n|\r)?([ \t]*)", text)
        self._line_end = first_line[1] or "" if first_line else ""
        self._step = first_line[2] if first_line and self._line_end else ""
        self._ascii_only = text.isascii() and bool(_ESCAPED_LETTER.search(text))
        self._separators = (",", ":")
        if '": ' in text[:200]:
            self._separators = ("," if self._line_end else ", ", ": ")
        self._ids = {str(cell.fields.get("id")) for cell in notebook.cells}
        self._images = images_in("\n".join(cell.source for cell in notebook.cells))

    def with_cells(self, pieces: list[str]) -> str:
        text, cells, (start, end) = self._text, self._notebook.cells, self._notebook.cells_span
        if len(pieces) == len(cells):
            edges = [0, *(edge for cell in cells for edge in cell.span), len(text)]
            between = [text[first:last] for first, last in pairwise(edges)][::2]
            return "".join(map(str.__add__, between, [*pieces, ""]))
        return text[:start] + self._array(pieces, start, end) + text[end:]

    def kept_cell(self, cell: Cell, lines: tuple[str, ...]) -> str:
        text, (start, end) = self._text, cell.source_span
        if list(lines) == showing.source_lines(cell):
            return text[cell.span.start : cell.span.end]
        # A line that stays keeps its own escapes.
        bodies = _JSON_STRING.findall(text, start, end)
        spelt = {json.loads(f'"{raw}"'): raw for each in bodies for raw in _JSON_LINE.findall(each)}
        rows = [spelt.get(row) or self._json(row)[1:-1] for row in self._stored(lines, cell.source)]
        if text[start] == "[":
            source = self._array([f'"{row}"' for row in rows], start, end)
        else:
            source = f'"{"".join(rows)}"'
        return text[cell.span.start : start] + source + text[end : cell.span.end]

    def new_cell(self, cell: ShownCell) -> str:
        if cell.kind not in _KINDS:
            raise NotCells('a new cell must begin with "# %%", "# %% [markdown]" or "# %% [raw]"')
        source = self._stored(cell.lines, "")
        fields: dict[str, Any] = {"cell_type": cell.kind, "metadata": {}, "source": source}
        if cell.kind == "code" and self._notebook.is_old:
            fields |= {"input": fields.pop("source"), "language": "python", "outputs": []}
        elif cell.kind == "code":
            fields |= {"execution_count": None, "outputs": []}
        minor = self._notebook.fields.get("nbformat_minor")
        if not self._notebook.is_old and isinstance(minor, int) and minor >= 5:
            fields["id"] = self._new_id("".join(source))
        margin = self._margin(self._notebook.cells_span.start) + self._step
        return self._json(fields).replace("\n", margin)

    def _stored(self, lines: tuple[str, ...], old_source: str) -> list[str]:
        """The lines as the notebook holds them, with their ends."""
        old: dict[str, tuple[str, str]] = {}
        for row in showing.LINE.findall(old_source):
            content = row.rstrip("\r\n")
            old.setdefault(showing.shown_line(content), (content, row[len(content) :]))
        usual = "\r\n" if "\r\n" in old_source else "\n"
        rows = []
        for number, line in enumerate(lines, 1):
            content, end = old.get(line) or (self._as_stored(line), usual)
            rows.append(content + (end or usual if number < len(lines) else ""))
        return [row for row in rows if row]

    def _as_stored(self, line: str) -> str:
        plain = line.removeprefix("\\") if showing.looks_like_ours(line) else line
        return with_images(plain, self._images)

    def _new_id(self, source: str) -> str:
        """Not random, so that the same patch always gives the same bytes."""
        names = (sha256(f"{number} {source}".encode()).hexdigest()[:8] for number in count())
        self._ids.add(name := next(each for each in names if each not in self._ids))
        return name

    def _array(self, items: list[str], start: int, end: int) -> str:
        """An array to take the place of the one from `start` to `end`, with its spacing."""
        inside = self._text[start + 1 : end - 1]
        if not items:
            return "[]"
        if inside.strip():
            opening, closing = inside[: -len(inside.lstrip())], inside[len(inside.rstrip()) :]
        else:
            opening, closing = self._margin(start) + self._step, self._margin(start)
        comma = f",{opening}" if opening else self._separators[0]
        return f"[{opening}{comma.join(items)}{closing}]"

    def _margin(self, position: int) -> str:
        """A line end, and the indentation of the line that holds `position`."""
        if not self._line_end:
            return ""
        line = self._text[self._text.rfind(self._line_end[-1], 0, position) + 1 : position]
        return self._line_end + line[: len(line) - len(line.lstrip())]

    def _json(self, value: object) -> str:
        return json.dumps(
            value,
            ensure_ascii=self._ascii_only,
            indent=self._step if self._line_end else None,
            separators=self._separators,
            sort_keys=True,
        )
