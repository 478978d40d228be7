"""Telling the steps of one change from a draft and its correction, or from alternatives.

Only prose can withdraw a patch or offer another, so a reply in one piece is never in doubt. A
return to the same file after prose is in doubt unless the prose shows that it goes on.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from nova_core.errors import Problem
from nova_core.patching import wording
from nova_core.patching.edits import ADDED, REMOVED, FileEdit, Hunk
from nova_core.patching.read.line_reader import Reading
from nova_core.patching.read.prose import says_something

_ADVICE = "Send only the final patch, in one code block with no prose inside it."
_MARKUP = re.compile(r"^[\W_]+|[*_]+")
_CODE_SPAN = re.compile(r"`[^`]*`")
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])\s+|(?<=[。！？])")
_LABEL = re.compile(r"(?:\w+ )??([^\W\d]+?) ?#?([1-9]|(?<![A-Za-zА-я])[A-DАБВ]|[一二三])(?!\w)")
_COMMIT = re.compile(r"(?:From|commit) [0-9a-f]{7,64}\b")
_LONGEST = 1000
_Change = tuple[str, tuple[str, ...]]


class _Part(NamedTuple):
    """A stretch of patch with no prose in it, and the prose above it."""

    above: list[str]
    changes: frozenset[_Change]

    @property
    def paths(self) -> set[str]:
        return {path for path, _ in self.changes}


def check_one_answer(reading: Reading, edits: Sequence[tuple[str, FileEdit]]) -> list[Problem]:
    """A problem if some of the edits, each given with its path, may not be meant."""
    if any(map(_COMMIT.match, reading.prose.values())):
        return []  # a series of commits, whose messages are not about one another
    parts, closing = _parts(reading, edits)
    doubt = next(_doubts(parts, closing), None)
    last = max((hunk.row for _, edit in edits for hunk in edit.hunks), default=0)
    corrects = closing and wording.SECOND_THOUGHT.search(closing[0])
    if edits and corrects and max(reading.code_rows, default=0) > last:
        doubt = doubt or "The reply seems to correct its patch in a plain code block."
    return [Problem(f"{doubt} {_ADVICE}")] if doubt else []


def _parts(reading: Reading, edits: Sequence[tuple[str, FileEdit]]) -> tuple[list[_Part], list[str]]:
    """The parts of the patch, and the prose after the last."""
    rows = [
        row
        for row, line in sorted(reading.prose.items())
        if row not in reading.code_rows and says_something(line)
    ]
    lines = [_MARKUP.sub("", _CODE_SPAN.sub("X", reading.prose[row][:_LONGEST])) for row in rows]
    pieces = sorted(
        (bisect_left(rows, hunk.row if hunk else edit.rows.start), (path, _changed_lines(hunk)))
        for path, edit in edits
        for hunk in edit.hunks or [None]
    )
    parts, done = [], 0
    for count, group in groupby(pieces, key=lambda piece: piece[0]):
        parts.append(_Part(lines[done:count], frozenset(change for _, change in group)))
        done = count
    return parts, lines[done:]


def _changed_lines(hunk: Hunk | None) -> tuple[str, ...]:
    lines = hunk.lines if hunk else []
    return tuple(line.mark + line.key for line in lines if line.mark in (ADDED, REMOVED))


def _doubts(parts: list[_Part], closing: list[str]) -> Iterator[str]:
    if parts and any(_withdraws(x) and "previous" not in x for x in _sentences(closing)):
        yield "The reply seems to withdraw its patch."
    if len(parts) < 2:
        return
    prose = [line for part in parts for line in part.above]
    if _labels_choices(prose) or any(map(wording.ONLY_ONE.search, _sentences(prose + closing))):
        yield "The reply seems to offer alternatives, and Nova can't choose."
    earlier = set(parts[0].changes)
    for part in parts[1:]:
        sentences = _sentences(part.above)
        if any(map(wording.OR.search, _sentences(part.above[-1:]) + part.above[:1])):
            yield "The reply seems to offer alternatives, and Nova can't choose."
        # A part that repeats all that came before gives the same files, whichever was meant.
        elif not earlier <= part.changes:
            follows_on = any(map(wording.FOLLOWS_ON.search, sentences))
            hesitates = any(map(wording.SECOND_THOUGHT.search, sentences[:2]))
            again = sorted(part.paths & {path for path, _ in earlier})
            if any(map(_withdraws, sentences)) or (hesitates and not follows_on):
                yield "The reply seems to withdraw a patch and give another."
            elif again and (earlier & part.changes or not (follows_on or _is_plain(sentences))):
                yield f"{again[0]} has two patches with prose between, so one may be a draft."
        earlier |= part.changes


def _sentences(lines: list[str]) -> list[str]:
    return [text.strip() for line in lines for text in _SENTENCE_END.split(line) if text.strip()]


def _withdraws(sentence: str) -> bool:
    dismissal, patch = wording.DISMISSES.search(sentence), wording.PATCH_ABOVE.search(sentence)
    if not dismissal or not patch:
        return False
    # "The patch above fixes the wrong total" is no withdrawal: a verb stands between the two.
    first, second = sorted((dismissal.span(), patch.span()))
    between = sentence[first[1] : second[0]].split()
    linking = between and between[0].lower() in ("is", "was", "ist", "war", "es", "est", "é")
    return len(between) <= (4 if dismissal.span() == first else int(bool(linking)) * 2)


def _is_plain(sentences: list[str]) -> bool:
    """Whether the prose is English, where the words for a doubt are known, and has none."""
    text = " ".join(sentences)
    english = wording.ENGLISH.search(text) and not re.search(r"(?![\x00-\x7f])\w", text)
    return bool(english) and not wording.DOUBTS.search(text)


def _labels_choices(prose: list[str]) -> bool:
    """Whether lines begin with one word and different labels, as "Option 1" and "Option 2" do."""
    labels: dict[str, set[str]] = {}
    for match in filter(None, map(_LABEL.match, prose)):
        word, lettered = match[1].casefold(), match[2] in "ABCDАБВ"
        if wording.OPTION.fullmatch(word) or (lettered and not wording.STEP.fullmatch(word)):
            labels.setdefault(word, set()).add(match[2])
    return any(len(found) > 1 for found in labels.values())
