"""Finding a comment that stands where code was, by its structure and in any language.

A real comment describes the code under it, or says why code has gone. One that does neither, in a
place where code is removed, means "and here the old code goes on".
"""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from nova_core.patching.edits import match_key
from nova_core.patching.place.indentation import indent_of
from nova_core.patching.place.source_text import is_prose_file, words_in
from nova_core.patching.wording import SAYS_WHY_GONE, STAYS

_LONGEST = 200
# `#`, `--`, `;` and `%` also begin code, but then an ASCII character follows with no space.
_COMMENT = re.compile(
    r"(?:(?:pass|\.\.\.|return|;)\s+)?"
    r"(?:\{?/\*+|//+|<!--|<#|\(\*|\{-|\{#|<%[#-]-?|@\*|REM |\"\"\"(?=.+\"\"\")|'''(?=.+''')|"
    r"(?:#+|--|;+|%+|'|::|\*|!)(?= |[^\x00-\x7f]|$)(?! *(?:include|define|if|endif|pragma)\w*\b))(.*)"
)
_NOTE = re.compile(r"<!--(.*)|(?:\.{3}|…+) ?([^\x00-\x7f].*| \w.*)|[*_]*[(（\[【]([^()\[\]]+)[)）\]】][*_]*")
_EMPTY_BODY = re.compile(r".*[{(\[]\s*/\*(.*)\*/\s*[})\]][;,]?|.*:\s*(?:pass|\.\.\.)\s+#(.*)")
_DOTS = re.compile(r"\.{3}|…")


def comment_in(path: str, line: str) -> str | None:
    """The text of a line that holds a comment and does nothing."""
    text = line.strip()[:_LONGEST]
    if is_prose_file(path) or (text[:1] in "（【…." and not text.isascii()):
        match = _NOTE.fullmatch(text)
    else:
        match = _COMMENT.fullmatch(text) or _EMPTY_BODY.fullmatch(text)
    if text == "*/" or not match:
        return "" if text == "*/" else None
    return next(filter(None, match.groups()), "")


def find_stand_in(path: str, removed: Sequence[str], added: Sequence[str]) -> str | None:
    """The added comment that stands for removed code, if there is one."""
    comments = {line: comment_in(path, line) for line in (*removed, *added)}
    if all(comments[line] is None for line in added):
        return None
    old_code, new_code = (
        [line for line in side if comments[line] is None and words_in(line)]
        for side in (removed, added)
    )
    # Code that is written again, even as a comment, has not gone.
    written = {match_key(comments[line] or line) for line in added}
    gone = [line for line in old_code if match_key(line) not in written]
    old_comments = {match_key(line) for line in removed}
    for index, line in enumerate(added):
        follows_comment = index and comments[added[index - 1]] is not None
        if comments[line] is None or follows_comment:
            continue
        block = list(takewhile(lambda x: comments[x] is not None, added[index:]))
        text = " ".join(comments[x] or "" for x in block if match_key(x) not in old_comments)
        says_stays = STAYS.search(text) and len(text.split()) <= 8
        if says_stays and _DOTS.search(text[:4] + text[-8:]) and not text.isascii():
            return line
        if not words_in(text) or not gone:
            continue
        if says_stays and len(gone) > len(new_code) - 1 and len(old_code) > len(new_code):
            return line
        below = _code_under(line, added[index + len(block) :])
        if not SAYS_WHY_GONE.search(text) and _has_no_subject(gone, new_code, below):
            return line
    return None


def _code_under(comment: str, rest: Sequence[str]) -> str | None:
    """The new line that a comment may describe: straight under it, and as deep."""
    line = rest[0] if rest else ""
    return line if words_in(line) and len(indent_of(line)) >= len(indent_of(comment)) else None


def _has_no_subject(gone: list[str], new_code: list[str], below: str | None) -> bool:
    if below is None:
        reused = words_in(" ".join(new_code))
        lost = [line for line in gone if 2 * len(words_in(line) & reused) <= len(words_in(line))]
        return len(lost) >= (2 if new_code else 1)
    # The line under it is an old one, a little changed, and the lines above that one have gone.
    skipped = len(gone) - len(list(dropwhile(lambda line: not _is_like(line, below), gone)))
    unused = [x for x in gone[:skipped] if not any(_is_like(x, line) for line in new_code)]
    return skipped < len(gone) and len(unused) >= 2


def _is_like(old: str, new: str) -> bool:
    shared, either = words_in(old) & words_in(new), words_in(old) | words_in(new)
    return 3 * len(shared) >= 2 * len(either)
