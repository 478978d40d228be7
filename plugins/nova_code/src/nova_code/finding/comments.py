"""Which lines of a file are comments, so that none is cut through and long ones can be folded."""

import re
from collections.abc import Iterator
from itertools import chain
from posixpath import splitext

from nova_code.finding.python_blocks import strings_and_comments
from nova_code.finding.roles import family, is_code
from nova_code.languages import language_of

_C_LIKE = re.compile(
    r"^[ \t]*+(?:/\*(?s:.*?)(?:\*/|(?=\n?\Z))|//.*(?:\n[ \t]*+//.*)*+)", re.MULTILINE
)
_LONG_STRING = r"^(?:[^`\n]*[(,=:] ?[\w.]*+|[ \t]*+)`(?:[^`\\\n]|\\.)*+\n(?:[^`\\]|\\(?s:.))*+`"
_WITH_BACKTICKS = re.compile(f"{_C_LIKE.pattern}|(?P<string>{_LONG_STRING})", re.MULTILINE)
_HASHED = re.compile(r"^[ \t]*+(#|--|//).*(?:\n[ \t]*+\1.*)*+", re.MULTILINE)
_WITH_BLOCKS = (".cu", ".dart", ".groovy", ".kt", ".kts", ".l", ".m", ".scala", ".swift", ".y")
_MARKS = " \t/*#!`\"'{}"
_KEPT_ABOVE, _KEPT_BELOW = 3, 2
_FEWEST_FOLDED, _SHORTEST_FOLD = 4, 300


class Comments:
    def __init__(self, path: str, text: str, lines: list[str]) -> None:
        self.lines: set[int] = set()
        self.continuing: set[int] = set()
        """Lines that go on with a comment or a string from the line above."""
        self.folds: list[tuple[int, int]] = []
        for first, last, is_comment in _spans(path, text, lines) if is_code(path) else ():
            self.continuing.update(range(first + 1, last + 1))
            if is_comment:
                self.lines.update(range(first, last + 1))
                self.folds += _fold(lines, first, last)


def _spans(path: str, text: str, lines: list[str]) -> Iterator[tuple[int, int, bool]]:
    language = language_of(path)
    has_blocks = language or splitext(path)[1] in _WITH_BLOCKS
    pattern, line, at = _C_LIKE if has_blocks else _HASHED, 1, 0
    if family(path) in ("go", "javascript"):
        pattern = _WITH_BACKTICKS
    find = strings_and_comments if language == "python" else pattern.finditer
    for match in find(text.removesuffix("\n")):
        if language == "python" and not match.lastgroup:
            continue
        line, at = line + text.count("\n", at, match.start()), match.start()
        last = line + match[0].count("\n")
        before = text[text.rfind("\n", 0, at) + 1 : at].strip(" \trRuU")
        if match.lastgroup == "long":
            above = lines[line - 2].partition("#")[0].rstrip() if line > 1 else ""
            yield line, last, not before and above[-1:] in ("", ":")
        elif match.lastgroup == "string":
            yield line, last, False
        elif line + bool(before) <= last:
            yield line + bool(before), last, True


def _fold(lines: list[str], first: int, last: int) -> list[tuple[int, int]]:
    """Its start says what the code is for, and its end closes it and often gives the result."""
    worded = [n for n in range(first, last + 1) if len(lines[n - 1].strip(_MARKS)) > 3]
    if len(worded) < _KEPT_ABOVE + _KEPT_BELOW + _FEWEST_FOLDED:
        return []
    after = range(worded[_KEPT_ABOVE - 2] + 1, worded[_KEPT_ABOVE - 1] + _KEPT_ABOVE)
    least = worded[_KEPT_ABOVE - 1] + 1
    breaks = (n for n in after if not lines[n - 1].strip(_MARKS))
    sentences = (n for n in range(least, least + _KEPT_ABOVE) if _begins_a_sentence(lines, n))
    start = next(chain(breaks, sentences), least)
    ends_in_example = lines[last - 1].rstrip().endswith("```")
    tails = (worded[-_KEPT_BELOW - more] for more in (0, 1, 2, -1))
    tail = next((n for n in tails if _begins_a_sentence(lines, n)), worded[-_KEPT_BELOW])
    end = last if ends_in_example else tail - 1
    return [(start, end)] if sum(map(len, lines[start - 1 : end])) >= _SHORTEST_FOLD else []


def _begins_a_sentence(lines: list[str], number: int) -> bool:
    above, line = (lines[n - 1].strip(_MARKS) for n in (number - 1, number))
    return above[-1:] in ("", ".", ":") or line[:1] in "@:-"
