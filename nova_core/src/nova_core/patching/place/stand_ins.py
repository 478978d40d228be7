"""Finding a comment that stands where code was, by its structure and in any language.

A real comment describes the code under it, or says why code has gone. One that does neither, in a
place where code is removed, means "and here the old code goes on".
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from nova_core.patching import wording
from nova_core.patching.edits import match_key
from nova_core.patching.place.indentation import indent_of
from nova_core.patching.place.source_text import is_prose_file, words_in

_LONGEST = 200
_MOST_LINES = 2
_FEW_WORDS = 8
_DIRECTIVE = r" *(?:include|define|undef|if|ifn?def|else|elif|endif|pragma|error|warning)\b"
# `#`, `--`, `;` and `%` also begin code, but then an ASCII character follows with no space.
_COMMENT = re.compile(
    r"(?:(?:pass|\.\.\.|;)\s+)?"
    r"""(?:\{?/\*+|\*/|//+|<!--|<#|\(\*(?= )|\{[-#]|<%[#-]|@\*|REM |("{3}|'{3})(?=.+\1$)|"""
    rf"(?:#+(?!{_DIRECTIVE})|--|;+|%+|'(?!.*')|::|\*|!)(?= |[^\x00-\x7f]|$))(?P<text>.*)"
)
_EMPTY_BODY = re.compile(r".*(?:[{(\[]\s*/\*|:\s*pass\s+#)(?P<text>[^*]*)(?:\*/\s*[})\]][;,]?)?")
_NOTE = re.compile(r"[*_]*(?:<!--|[(（\[【](?=[^()\[\]]+[)）\]】][*_]*$)|\.{3}|…)(?P<text>.*)")
_DOTS = re.compile(r"\.{3}|…")


def find_stand_in(path: str, removed: Sequence[str], added: Sequence[str]) -> str | None:
    """The added comment that stands for removed code, if there is one."""
    if not removed and all(map(str.isascii, added)):
        return None
    change = _Change(path, removed, added)
    return next(
        (lines[0] for lines, below in change.comments() if change.hides(lines, below)), None
    )


def _comment_in(path: str, line: str) -> str | None:
    """The text of a line that holds a comment and does nothing."""
    text = line.strip()[:_LONGEST]
    if is_prose_file(path) or (text.startswith(("（", "【", "…", "... ")) and not text.isascii()):
        match = _NOTE.fullmatch(text)
    else:
        match = _COMMENT.fullmatch(text) or _EMPTY_BODY.fullmatch(text)
    return match["text"] if match else None


class _Change:
    def __init__(self, path: str, removed: Sequence[str], added: Sequence[str]) -> None:
        self.removed, self.added = removed, added
        self.texts = {line: _comment_in(path, line) for line in (*removed, *added)}
        old_code, self.new_code = (
            [line for line in side if self.texts[line] is None and words_in(line)]
            for side in (removed, added)
        )
        self.shrinks = len(old_code) > len(self.new_code)
        # Code that is written again, even as a comment, has not gone.
        written = {match_key(self.texts[line] or line) for line in added}
        self.gone = [line for line in old_code if match_key(line) not in written]
        reused = words_in(" ".join(self.new_code))
        self.lost = [x for x in self.gone if 2 * len(words_in(x) & reused) <= len(words_in(x))]
        self.old_lines = {match_key(line) for line in removed}

    def comments(self) -> Iterator[tuple[list[str], str | None]]:
        """Each short new comment, and the new code that it may describe: just under it."""
        runs = [list(run) for _, run in groupby(self.added, lambda x: self.texts[x] is None)]
        for run, following in zip(runs, [*runs[1:], [""]], strict=False):
            lines = [x for x in run if words_in(self.texts[x] or "")]
            goes_on = "/*" in run[0] and "*/" not in run[-1]
            new = [line for line in lines if match_key(line) not in self.old_lines]
            if new and len(lines) <= _MOST_LINES and not goes_on:
                below = following[0]
                as_deep = len(indent_of(below)) >= len(indent_of(new[0]))
                yield new, below if as_deep and words_in(below) else None

    def hides(self, comment: list[str], below: str | None) -> bool:
        text = " ".join(self.texts[line] or "" for line in comment)
        if wording.STAYS.search(text) and len(text.split()) <= _FEW_WORDS:
            dotted = _DOTS.search(comment[0]) and not text.isascii()
            if dotted or (self.lost and (self.shrinks or not below)):
                return True
        if wording.SAYS_WHY_GONE.search(text) or not self._is_over_a_gap(below):
            return False
        if self.shrinks and not below and indent_of(comment[0]) and len(self.lost) > 1:
            return True
        # Real changes often have the weaker signs too, so there the words must not rule it out.
        old_words = words_in(" ".join(self.texts[line] or "" for line in self.removed))
        if 2 * len(words_in(text) & old_words) >= len(words_in(text)):
            return False
        if text.isascii() and (wording.ENGLISH.search(text) or len(words_in(text)) < 2):
            return self.shrinks and bool(wording.REFERS_TO_CODE.search(text))
        return self.shrinks or not below

    def _is_over_a_gap(self, below: str | None) -> bool:
        if below is None:
            return len(self.lost) >= (2 if self.new_code else 1)
        # The line under it is an old one, a little changed, and the lines above that one are lost.
        like = next((i for i, line in enumerate(self.gone) if _is_like(line, below)), 0)
        return len(set(self.gone[:like]) & set(self.lost)) >= 2


def _is_like(old: str, new: str) -> bool:
    shared, either = words_in(old) & words_in(new), words_in(old) | words_in(new)
    return 3 * len(shared) >= 2 * len(either)
