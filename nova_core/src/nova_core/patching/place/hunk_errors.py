"""Saying why a hunk doesn't fit, with the real lines that its author needs to mend it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from nova_core.errors import Doubt, Problem
from nova_core.patching.choices import Choices
from nova_core.patching.edits import ADDED, REMOVED, UNMARKED, Hunk
from nova_core.patching.place.indexed_file import IndexedFile, nonblank_keys

_MARGIN = 3
_MOST_QUOTED = 30
_LONGEST_QUOTED = 1000
_MOST_COMPARED = 100


@dataclass
class HunkError(Exception):
    """A hunk can't be applied. Lines of the file or of the patch go in `excerpt` only."""

    reason: str
    """Completes a sentence whose subject is the hunk or its file: "is already applied"."""
    excerpt: str = ""
    readings: tuple[str, ...] = ()
    """What the hunk may mean, if a person could settle that."""

    def problem(self, subject: str, quoted_path: str) -> Problem:
        # Only the first sentence is for the person. The rest is advice to the model.
        words = f"{subject} {self.reason.partition('. ')[0].rstrip('.:')}."
        doubt = Doubt(words, self.readings, quoted_path, self.excerpt) if self.readings else None
        return Problem(f"{subject} {self.reason}", self.excerpt, quoted_path, doubt)


Settle = Callable[[HunkError], int]
"""Gives the index of the reading that the person has chosen, or else raises the error."""


def settler(choices: Choices, subject: str, quoted_path: str) -> Settle:
    def settle(error: HunkError) -> int:
        if (chosen := choices.of(error.problem(subject, quoted_path).doubt)) is None:
            raise error
        return chosen

    return settle


class HunkNotFound(HunkError):
    """The hunk's old lines are nowhere in the file."""


def quote_lines(lines: Sequence[str]) -> str:
    """A long line is left out, never shortened: half a secret would not be masked."""
    shown = [line if len(line) <= _LONGEST_QUOTED else "(a very long line)" for line in lines]
    return "\n".join(["", "````", *shown[:_MOST_QUOTED], "````"])


def excerpt(file: IndexedFile, start: int, end: int) -> str:
    start = max(start - _MARGIN, 0)
    end = min(end + _MARGIN, len(file.lines), start + _MOST_QUOTED)
    return f"Lines {start + 1}-{end} of the file are:{quote_lines(file.lines[start:end])}"


def not_found(file: IndexedFile, hunk: Hunk) -> HunkNotFound:
    if not file.rows:
        return HunkNotFound("expects lines, but the file is empty.")
    wanted = [line for line in hunk.lines if line.mark != ADDED and line.key]
    keys = nonblank_keys(hunk.old)
    first = _nearest(file, keys, hunk)
    differs = next((i for i in range(len(keys)) if not file.at(keys[i : i + 1], first + i)), 0)
    absent = next((i for i, found in enumerate(keys) if found not in file.known), None)
    culprit = differs if absent is None else absent
    line = wanted[culprit]
    if absent is None:
        fault = "its lines don't follow one another like that in the file, from this one on"
    elif line.mark == UNMARKED:
        fault = "this line has no `+`, `-` or space before it, and is not in the file"
    else:
        fault = f"this {'removed' if line.mark == REMOVED else 'context'} line is not in the file"
    shown = (max(first, first + culprit - _MOST_QUOTED // 3), first + len(keys) - 1)
    start, last = (file.rows[min(max(index, 0), len(file.rows) - 1)] for index in shown)
    return HunkNotFound(
        f"doesn't fit: {fault}:",
        f"{quote_lines([line.text])}\n"
        f"Copy the lines exactly, leaving none out. {excerpt(file, start, last + 1)}",
    )


def _nearest(file: IndexedFile, keys: tuple[str, ...], hunk: Hunk) -> int:
    """The start at which most of the hunk's lines match the file. Rare lines count for more."""
    votes: Counter[int] = Counter()
    for offset, wanted in enumerate(keys[: 2 * _MOST_QUOTED]):
        matches = file.find((wanted,))
        for match in matches:
            votes[match.first - offset] += 1000 * min(len(wanted), 20) // len(matches)
    if votes:
        return votes.most_common(1)[0][0]
    longest = max(keys, key=len)
    ends = longest[:4], longest[-4:]
    alike = sorted(k for k in file.known if k.startswith(ends[0]) or k.endswith(ends[1]))
    by_start = {k[:200]: k for k in (alike or sorted(file.known))[:_MOST_COMPARED]}
    if close := get_close_matches(longest[:200], by_start, 1, 0.5):
        return file.find((by_start[close[0]],))[0].first - keys.index(longest)
    stated = hunk.numbers.old_start - 1 if hunk.numbers else 0
    return sum(row < stated for row in file.rows)
