"""Telling which cell of a notebook became which, so that each keeps its outputs and metadata."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

_ALIKE = 0.6
"""The share of words by which a cell is known again after it was both moved and edited."""
_BETWEEN_ANCHORS = 100
_FEW = 12
"""A changed cell is compared with this many to each side, and those that share a word this rare."""


class ShownCell(NamedTuple):
    kind: str
    lines: tuple[str, ...]
    outputs: tuple[str, ...]


def origins(old: Sequence[ShownCell], new: Sequence[ShownCell]) -> dict[int, int]:
    """For each cell of `new` that was in `old`, its index there."""
    found: dict[int, int] = {}
    old_runs: dict[int, range] = {}
    new_runs: dict[int, range] = {}
    for equal, before, after in _runs(old, new):
        if equal:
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


def _runs(
    old: Sequence[ShownCell], new: Sequence[ShownCell]
) -> Iterator[tuple[bool, range, range]]:
    """The stretches that stand in each other's place, each after whether the two are equal."""
    start = new_start = 0
    # difflib is quadratic when every other cell has changed, so it gets what lies between anchors.
    for end, new_end in [*_anchors(old, new), (len(old), len(new))]:
        matcher = SequenceMatcher(None, old[start:end], new[new_start:new_end], False)
        for tag, first, last, new_first, new_last in matcher.get_opcodes():
            after = range(new_start + new_first, new_start + new_last)
            yield tag == "equal", range(start + first, start + last), after
        start, new_start = end, new_end


def _anchors(old: Sequence[ShownCell], new: Sequence[ShownCell]) -> Iterator[tuple[int, int]]:
    """Now and then, the two places of a cell that has stayed among its neighbours."""
    places: defaultdict[ShownCell, list[int]] = defaultdict(list)
    for index, cell in enumerate(new):
        places[cell].append(index)
    last = shift = 0
    for was, cell in enumerate(old):
        if was - last >= _BETWEEN_ANCHORS and (equal := places.get(cell)):
            in_place = len(old) == len(new) and new[was] == cell
            now = was if in_place else equal[0]
            if (in_place or len(equal) == 1) and abs(now - was - shift) < _BETWEEN_ANCHORS:
                yield was, now
                last, shift = was, now - was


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
    having: defaultdict[object, list[int]] = defaultdict(list)
    for index, words in old_words.items():
        for sign in (old[index], old[index].outputs, *words):
            having[sign].append(index)
    # A new cell may have been put between a cell's source and its outputs.
    next_outputs = [cell.outputs for cell in new]
    for index in reversed(range(len(new) - 1)):
        next_outputs[index] = next_outputs[index] or next_outputs[index + 1]
    for now, replaced in new_runs.items():
        cell, words, below = new[now], _words(new[now]), next_outputs[now]
        place = now - old_runs[replaced.start].start if replaced else 0
        near = replaced[max(place - _FEW, 0) : place + _FEW]
        rare = (having[sign] for sign in (below, *words) if len(having[sign]) <= _FEW)
        for was in set(near).union(having[cell][:_FEW], *rare):
            replacing = old_runs[was]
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
