"""Finding a comment that stands where code was, by its structure and in any language.

A real comment describes the code under it, or says why code has gone. One that does neither, in a
place where code is removed, means "and here the old code goes on".
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from nova_core.patching import wording
from nova_core.patching.document import Splice
from nova_core.patching.edits import match_key
from nova_core.patching.place.indentation import indent_of
from nova_core.patching.source_text import is_prose_file, words_in

_LONGEST = 200
_MOST_LINES = 2
_FEW_WORDS = 8
_NEARBY, _JUST_BELOW = 200, 3
_DIRECTIVE = r" *(?:include|define|undef|if|ifn?def|else|elif|endif|pragma|error|warning)\b"
# `#`, `--`, `;` and `%` also begin code, but then an ASCII character follows with no space.
_COMMENT = re.compile(
    r"(?:(?:pass|\.\.\.|;)\s+)?"
    r"""(?:\{?/\*+|\*/|//+|<!--|<#|\(\*(?= )|\{[-#]|<%[#-]|@\*|REM |("{3}|'{3})(?=.+\1$)|"""
    rf"(?:#+(?!{_DIRECTIVE})|--|;+|%+|'(?!.*')|::|\*|!)(?= |[^\x00-\x7f]|$))(?P<text>.*)"
)
_EMPTY_BODY = re.compile(r".*(?:[{(\[]\s*/\*|:\s*pass\s+#)(?P<text>[^*]*)(?:\*/\s*[})\]][;,]?)?")
_NOTE = re.compile(r"[*_]*(?:<!--|[(（\[【](?=[^()\[\]]+[)）\]】][*_]*$)|\.{3}|…)(?P<text>.*)")
_TRAILING = re.compile(r"\s(?:#|//|/\*)([^\"']*)$")
_ASSIGNS = re.compile(r"\s*(?:[\w<>\[\]]+ ){0,2}\$?(\w+)(?:, \w+)* :?= ")
_DOTS = re.compile(r"\.{3}|…")


def find_stand_in(path: str, lines: Sequence[str], splice: Splice) -> str | None:
    """The added comment that stands for code which `splice` removes from `lines`, if any."""
    start, end, added = splice
    if start == end and all(map(str.isascii, added)):
        return None
    change = _Change(path, lines[start:end], added)
    for comment, below in change.comments():
        at = added.index(comment[0])
        before = [*lines[max(start - _NEARBY, 0) : start], *added[:at]]
        after = [*added[at + len(comment) :], *lines[end : end + _JUST_BELOW]]
        if change.hides(comment, below) or change.loses_a_name(comment, before, after):
            return comment[0]
    return change.trailing_stand_in()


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
        if _says_why_gone(text) or not self._is_over_a_gap(comment[0], below):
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

    def loses_a_name(self, comment: list[str], before: list[str], after: list[str]) -> bool:
        """Whether the code under the comment uses a name that only the lost code has set."""
        if not self.shrinks or _says_why_gone(" ".join(comment)):
            return False
        names = {match[1] for match in map(_ASSIGNS.match, self.lost) if match}
        names -= set(re.findall(r"\w+", " ".join(before)))
        for name in names:
            use = next((x for x in after if re.search(rf"(?<![\w.\"']){name}\b", x)), "")
            if use and not re.search(rf"\b{name}\b.*(?:=| in | of |:$)|\bas {name}\b", use):
                return True
        return False

    def trailing_stand_in(self) -> str | None:
        """A line of code with a comment after it that says that the rest stays, which is lost."""
        for line in self.new_code if self.shrinks and len(self.lost) > 1 else ():
            text = "".join(_TRAILING.findall(line[:_LONGEST]))
            brief = len(text.split()) <= _FEW_WORDS
            if brief and wording.STAYS.search(text) and text not in "".join(self.removed):
                return line
        return None

    def _is_over_a_gap(self, comment: str, below: str | None) -> bool:
        if below is None:
            beside = any(len(indent_of(x)) >= len(indent_of(comment)) for x in self.new_code)
            return len(self.lost) >= (2 if beside else 1)
        # The line under it is an old one, a little changed, and the lines above that one are lost.
        like = next((i for i, line in enumerate(self.gone) if _is_like(line, below)), 0)
        return len(set(self.gone[:like]) & set(self.lost)) >= 2


def _says_why_gone(text: str) -> bool:
    """`see the helper` gives a reason, and `see original` does not."""
    refers_back = wording.REFERS_TO_CODE.search(text) or wording.STAYS.search(text)
    hints = wording.MAY_SAY_WHY_GONE.search(text) and not refers_back
    return bool(hints or wording.SAYS_WHY_GONE.search(text))


def _is_like(old: str, new: str) -> bool:
    shared, either = words_in(old) & words_in(new), words_in(old) | words_in(new)
    return 3 * len(shared) >= 2 * len(either)
