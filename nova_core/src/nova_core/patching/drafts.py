"""Telling the steps of one change from a draft and its correction, or from alternatives.

Only prose can withdraw a patch or offer another, so a reply in one piece is never in doubt. A
return to the same file after prose is in doubt unless the prose shows that it goes on.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from nova_core.errors import Doubt, Problem
from nova_core.patching import wording
from nova_core.patching.edits import ADDED, REMOVED, FileEdit, Hunk
from nova_core.patching.read.line_reader import Reading
from nova_core.patching.read.prose import says_something

_ADVICE = "Send only the final patch, in one code block with no prose inside it."
_ALTERNATIVES = "The reply seems to offer alternatives, and Nova can't choose."
_WITHDRAWAL = "The reply seems to withdraw a patch that it gives."
_MARKUP = re.compile(r"^[\W_]+|[*_]+")
_CODE_SPAN = re.compile(r"`[^`]*`")
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])\s+|(?<=[。！？])")
_LABEL = re.compile(r"(?:\w+ )??([^\W\d]+?) ?#?([1-9]|(?<![A-Za-zА-я])[A-DАБВ]|[一二三])(?!\w)")
_AFTER_LABEL = re.compile(r"\s*(?:$|[:：(（—–-])")
_CLOSING_TAG = re.compile(r"^</([\w:-]+)>\s*$", re.MULTILINE)
_COMMIT = re.compile(r"(?:From|commit) [0-9a-f]{7,64}\b")
_LONGEST = 1000
_MOST_PARTS = 5
_Change = tuple[str, tuple[str, ...]]


class _Part(NamedTuple):
    """A stretch of patch with no prose in it, and the prose above it."""

    above: list[str]
    hunks: list[tuple[str, Hunk]]

    @property
    def changes(self) -> set[_Change]:
        return {
            (path, tuple(x.mark + x.key for x in hunk.lines if x.mark in (ADDED, REMOVED)))
            for path, hunk in self.hunks
        }


def unmeant_rows(reading: Reading, edits: Sequence[tuple[str, FileEdit]]) -> set[int] | Problem:
    """The rows of the hunks that the person has ruled out, or a problem if they have yet to.

    Each edit is given with its path.
    """
    # In a series of commits, the messages are not about one another.
    if not edits or not reading.prose or any(map(_COMMIT.match, reading.prose.values())):
        return set()
    parts, closing = _parts(reading, edits)
    prose = _sentences([line for part in parts for line in part.above])
    code_follows = max(reading.code_rows, default=0) > parts[-1].hunks[-1][1].row
    doubt = next(_doubts_between(parts), None)
    if len(edits) > 1 or len(parts) > 1:
        only_one = any(map(wording.ONLY_ONE.search, prose + closing))
        doubt = _ALTERNATIVES if only_one or (parts[1:] and _labels_choices(prose)) else doubt
    hesitations = (wording.SECOND_THOUGHT, wording.RECONSIDERS)
    corrects = code_follows and any(each.search(x) for each in hesitations for x in closing[:1])
    if corrects or any(_withdraws(x) and not wording.EARLIER_REPLY.search(x) for x in closing):
        doubt = _WITHDRAWAL
    if not doubt:
        return set()
    ways = _ways_to_read(parts)
    choice = Doubt(doubt, tuple(ways))
    if (chosen := reading.choices.of(choice)) is None:
        return Problem(f"{doubt} {_ADVICE}", doubt=choice)
    return list(ways.values())[chosen]


def _ways_to_read(parts: list[_Part]) -> dict[str, set[int]]:
    """The rows that each reading leaves out, by its words."""
    rows = {n: {hunk.row for _, hunk in part.hunks} for n, part in enumerate(parts, 1)}
    every = set[int]().union(*rows.values())
    ways = {"All of it": set[int]()}
    if 1 < len(parts) <= _MOST_PARTS:
        ways |= {f"Only its patch {number}": every - own for number, own in rows.items()}
    if 2 < len(parts) <= _MOST_PARTS:
        ways |= {f"All but its patch {number}": own for number, own in rows.items()}
    return ways


def starts_afresh(said: Sequence[str]) -> bool:
    """Whether a reply's words drop the replies before it."""
    sentences = _sentences([line[:_LONGEST] for line in said])
    found = filter(None, map(wording.STARTS_AFRESH.search, sentences))
    return any(not wording.DENIES.search(match.string[: match.end()]) for match in found)


def _parts(
    reading: Reading, edits: Sequence[tuple[str, FileEdit]]
) -> tuple[list[_Part], list[str]]:
    """The parts of the patch, and the sentences after the last."""
    prose = sorted(reading.prose.items())
    rows = [row for row, line in prose if row not in reading.code_rows and says_something(line)]
    lines = [reading.prose[row][:_LONGEST] for row in rows]
    hunks = [(p, x) for p, edit in edits for x in edit.hunks or [Hunk([], row=edit.rows.start)]]
    hunks.sort(key=lambda each: each[1].row)
    parts, done = [], 0
    for count, group in groupby(hunks, key=lambda each: bisect_left(rows, each[1].row)):
        parts.append(_Part(lines[done:count], list(group)))
        done = count
    return parts, _sentences(lines[done:])


def _doubts_between(parts: list[_Part]) -> Iterator[str]:
    earlier = parts[0].changes
    for part in parts[1:]:
        sentences, changes = _sentences(part.above), part.changes
        paths = {path for path, _ in changes}
        same_file = {change for change in earlier if change[0] in paths}
        goes_on = _goes_on(sentences)
        hesitates = any(map(wording.SECOND_THOUGHT.search, sentences[:2])) and not goes_on
        hesitates = hesitates or any(map(wording.RECONSIDERS.search, sentences))
        if any(map(wording.OR.search, _sentences(part.above[-1:]) + sentences[:1])):
            yield _ALTERNATIVES
        between = "\n".join(part.above)
        if any(f"<{name}" not in between for name in _CLOSING_TAG.findall(between)):
            yield "One patch is inside a tag and another is not, so the first may be a draft."
        # A part that repeats all that came before gives the same files, whichever was meant.
        if (hesitates or any(map(_withdraws, sentences))) and not earlier <= changes:
            yield _WITHDRAWAL
        if same_file - changes and (same_file & changes or not (goes_on or _describes(part))):
            yield f"{min(same_file)[0]} has two patches with prose between, so one may be a draft."
        earlier |= changes


def _sentences(lines: list[str]) -> list[str]:
    plain = (_MARKUP.sub("", _CODE_SPAN.sub("X", line)) for line in lines)
    return [text.strip() for line in plain for text in _SENTENCE_END.split(line) if text.strip()]


def _goes_on(sentences: list[str]) -> bool:
    if any(map(wording.NEXT_STEP.search, sentences[:1] + sentences[-2:])):
        return True
    also = any(map(wording.ALSO.search, sentences[-1:]))
    return also and not any(map(wording.DOUBTS.search, sentences[:-1]))


def _describes(part: _Part) -> bool:
    """Whether the prose is about the code under it, with none of English's words for a doubt."""
    text = " ".join(_sentences(part.above))
    if not wording.ENGLISH.search(text) or re.search(r"(?![\x00-\x7f])\w", text):
        return False
    code = " ".join(f"{path} {x.text}" for path, hunk in part.hunks for x in hunk.lines).lower()
    said = re.findall(r"[a-z]{4,}", " ".join(part.above).lower())
    names_code = any(word[:5] in code for word in said if not wording.ENGLISH.fullmatch(word))
    return (names_code or "`" in "".join(part.above)) and not wording.DOUBTS.search(text)


def _withdraws(sentence: str) -> bool:
    dismissal, patch = wording.DISMISSES.search(sentence), wording.PATCH_ABOVE.search(sentence)
    if not dismissal or not patch:
        return False
    # "The patch above fixes the wrong total" is no withdrawal: a verb stands between the two.
    first, second = sorted((dismissal.span(), patch.span()))
    between = sentence[first[1] : second[0]].split()
    linking = between and wording.IS.fullmatch(between[0])
    return len(between) <= (4 if dismissal.span() == first else int(bool(linking)) * 2)


def _labels_choices(prose: list[str]) -> bool:
    """Whether lines begin with one word and different labels, as "Option 1" and "Option 2" do.

    A word that is not known to name steps is taken to name choices, if it stands as a heading.
    """
    labels: dict[str, set[str]] = {}
    for match in filter(None, map(_LABEL.match, prose)):
        word, lettered = match[1].casefold(), match[2] in "ABCDАБВ"
        heading = match[2] in "12一二" and _AFTER_LABEL.match(match.string, match.end())
        unknown = (lettered or heading) and not wording.STEP.fullmatch(word)
        if wording.OPTION.fullmatch(word) or unknown:
            labels.setdefault(word, set()).add(match[2])
    return any(len(found) > 1 for found in labels.values())
