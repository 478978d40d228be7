"""What a patch left in the files, and whether it is still there. No I/O.

Lines are kept as short hashes, so a footprint can be exported without a copy of the code. Blank
lines, line ends and spaces at the end of a line don't count, and nor does a formatter's work.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from hashlib import blake2s
from itertools import groupby
from typing import Literal

from pydantic import BaseModel

from nova_core.api import DiffLine, read_patch
from nova_spec.layout import Layout

Verdict = Literal["intact", "changed", "gone"]
_EDGE = "-"
"""Stands for the start and the end of a file."""
_SHORT = 2
"""A block of so few lines may well stand elsewhere in the file too."""
_TOP_LEVEL = re.compile(r"[\w@#]")
_CELL_MARKER = "# %%"


class Edit(BaseModel, defer_build=True):
    """One stretch of changed lines, between two that stayed. Hashes are joined by spaces."""

    above: str
    removed: str
    blocks: list[str]
    """The added lines, cut wherever other code could come between them and change nothing."""
    below: str
    shapes: list[str] = []
    """That of each block, whatever its layout. An export of format 1 has none."""


class Footprint(BaseModel, defer_build=True):
    path: str
    deleted: bool = False
    edits: list[Edit] = []

    @property
    def added(self) -> list[str]:
        return [line for edit in self.edits for block in edit.blocks for line in block.split()]

    @property
    def removed(self) -> list[str]:
        return [line for edit in self.edits for line in edit.removed.split()]


def footprints_of(diff: str) -> list[Footprint]:
    return [
        Footprint(
            path=file.path,
            deleted=file.status == "deleted",
            edits=[edit for hunk in file.hunks for edit in _edits(file.path, hunk)],
        )
        for file in read_patch(diff)
    ]


def _counted(path: str, lines: Sequence[str]) -> list[str]:
    trimmed = (line.lstrip("\ufeff").rstrip() for line in lines)
    return [x for x in trimmed if x and not (_is_notebook(path) and x.startswith(_CELL_MARKER))]


def _hashes(path: str, lines: Sequence[str]) -> list[str]:
    encoded = (line.encode(errors="replace") for line in _counted(path, lines))
    return [blake2s(line, digest_size=4).hexdigest() for line in encoded]


def _is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def _edits(path: str, hunk: Sequence[DiffLine]) -> Iterator[Edit]:
    runs = [list(run) for _, run in groupby(hunk, lambda line: line.mark == " ")]
    standing = [_hashes(path, [line.text for line in run if line.mark != "-"]) for run in runs]
    layout = Layout(path, _counted(path, [line.text for line in hunk if line.mark != "-"]))
    for number, run in enumerate(runs):
        removed = _hashes(path, [line.text for line in run if line.mark == "-"])
        cut = _blocks([line.text for line in run if line.mark == "+"])
        added = [lines for block in cut if (lines := _counted(path, block))]
        blocks = [" ".join(_hashes(path, block)) for block in added]
        above = next((lines[-1] for lines in reversed(standing[:number]) if lines), _EDGE)
        below = next((lines[0] for lines in standing[number + 1 :] if lines), _EDGE)
        if blocks or removed:
            yield Edit(
                above=above,
                removed=" ".join(removed),
                blocks=blocks,
                below=below,
                shapes=[*map(layout.shape, added)],
            )


def _blocks(lines: Sequence[str]) -> Iterator[list[str]]:
    block: list[str] = []
    for line in lines:
        if not line.strip() or _TOP_LEVEL.match(line) or line.startswith(_CELL_MARKER):
            yield block
            block = []
        block.append(line)
    yield block


class FileNow:
    """A file as it is today."""

    def __init__(self, path: str, text: str) -> None:
        cells = _cells(text) if _is_notebook(path) else ""
        self._path, self._texts = path, _counted(path, f"{cells}\n{text}".split("\n"))
        self._lines = [_EDGE, *_hashes(path, self._texts), _EDGE]
        self._places: dict[str, list[int]] = defaultdict(list)
        for number, line in enumerate(self._lines):
            self._places[line].append(number)

    def verdict(self, edit: Edit, retired: Collection[str], extra: Collection[str]) -> Verdict:
        """Lines in `retired` need no longer be there, and those in `extra` may stand between."""
        as_before = self._holds([edit.above, *edit.removed.split(), edit.below], ())
        if not edit.blocks:
            return "gone" if as_before else "intact"
        blocks = [[e for e in block.split() if e not in retired] for block in edit.blocks]
        for number, (block, shape) in enumerate(zip(blocks, edit.shapes, strict=False)):
            if as_before or not block:
                continue
            if not self._holds(block, extra) or self._is_only_elsewhere(edit, block):
                blocks[number] = self._reformatted(edit, shape) or block
        blocks = [block for block in blocks if block]
        missing = [block for block in blocks if not self._holds(block, extra)]
        added = [line for block in blocks for line in block]
        if not missing and not self._is_only_elsewhere(edit, added):
            return "intact"
        left = sum(bool(self._places[line]) for line in added)
        wiped_out = missing == blocks and len(added) > 1 and left <= len(added) // 3
        return "gone" if as_before or wiped_out else "changed"

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self._path, self._texts)

    def _reformatted(self, edit: Edit, shape: str) -> list[str]:
        """The lines that a block has become, if they differ from it only in layout."""
        found = [self._lines[start : end + 2] for start, end in self._layout.find(shape)]
        in_place = [each for each in found if each[0] == edit.above or each[-1] == edit.below]
        return (in_place or found or [[]])[0][1:-1]

    def _is_only_elsewhere(self, edit: Edit, added: list[str]) -> bool:
        """Whether its neighbours still stand together, and a few common lines no longer by them."""
        if not 0 < len(added) <= _SHORT:
            return False
        if self._holds([edit.above, *added], ()) or self._holds([*added, edit.below], ()):
            return False
        reach = max(len(added), len(edit.removed.split())) + 1
        gaps = (self._lines[n + 1 : n + 1 + reach] for n in self._places[edit.above])
        return any(edit.below in gap for gap in gaps)

    def _holds(self, wanted: Sequence[str], extra: Collection[str]) -> bool:
        return any(self._follows(start, wanted, extra) for start in self._places[wanted[0]])

    def _follows(self, start: int, wanted: Sequence[str], extra: Collection[str]) -> bool:
        found = 0
        for number in range(start, len(self._lines)):
            if self._lines[number] == wanted[found]:
                if (found := found + 1) == len(wanted):
                    return True
            elif self._lines[number] not in extra:
                break
        return False


def _cells(notebook: str) -> str:
    """A notebook's diff is made of its cells' text."""
    try:
        return "\n".join("".join(cell["source"]) for cell in json.loads(notebook)["cells"])
    except (ValueError, KeyError, TypeError):
        return ""
