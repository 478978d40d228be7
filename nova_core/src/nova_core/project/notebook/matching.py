"""Telling which cell of a notebook became which, so that each keeps its outputs and metadata."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

_ALIKE = 0.6
"""The share of words by which a cell is known again after it was both moved and edited."""


class ShownCell(NamedTuple):
    kind: str
    lines: tuple[str, ...]
    outputs: tuple[str, ...]


def origins(old: Sequence[ShownCell], new: Sequence[ShownCell]) -> dict[int, int]:
    """For each cell of `new` that was in `old`, its index there."""
    found: dict[int, int] = {}
    old_runs: dict[int, range] = {}
    new_runs: dict[int, range] = {}
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        before, after = range(start, end), range(new_start, new_end)
        if tag == "equal":
            found.update(zip(after, before, strict=True))
        else:
            old_runs |= dict.fromkeys(before, after)
            new_runs |= dict.fromkeys(after, before)
    taken = set(found.values())
    for *_, was, now in sorted(_candidates(old, new, old_runs, new_runs), reverse=True):
        if now not in found and was not in taken:
            found[now] = was
            taken.add(was)
    return found


def _candidates(
    old: Sequence[ShownCell],
    new: Sequence[ShownCell],
    old_runs: dict[int, range],
    new_runs: dict[int, range],
) -> Iterator[tuple[bool, bool, float, bool, bool, int, int]]:
    """The possible pairs, each after its evidence, strongest first.

    The runs give, for a changed cell, the cells that stand in its place on the other side.
    """
    old_words = {index: _words(old[index]) for index in old_runs}
    for now, replaced in new_runs.items():
        cell, words = new[now], _words(new[now])
        # A new cell may have been put between this one's source and its outputs.
        below = next((each.outputs for each in new[now:] if each.outputs), ())
        for was, replacing in old_runs.items():
            here, same, outputs = was in replaced, old[was] == cell, old[was].outputs
            shared = len(words & old_words[was]) / max(len(words | old_words[was]), 1)
            agree = here and (outputs == cell.outputs or (outputs == below and shared > 0))
            opposite = here and len(replaced) == len(replacing)
            opposite = opposite and was - replaced.start == now - replacing.start
            likely = same or opposite or (agree and outputs) or shared > (0 if here else _ALIKE)
            if likely and old[was].kind == cell.kind:
                # Cells that were edited in place often resemble their neighbours too.
                likeness = shared + opposite * (1 - _ALIKE)
                yield same, agree, likeness, old[was].lines == cell.lines, here, was, now


def _words(cell: ShownCell) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(cell.lines)))
