"""Added lines that a page may have altered as it drew them, where no copy can tell. No I/O.

The lander checks a patch's quoted lines against the file. Nothing checks its added lines, and a
decoded entity or a tab drawn as spaces is ordinary text. So Nova goes by what drew the code and
by the shape that such damage has, and the person decides.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pygments.lexers import get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

from nova_core.api import DiffLine, FileDiff, NovaError, read_patch

_SIGN = re.compile("[&<>]")
_BARE_SIGN = re.compile(r"(?<!&)&(?!&|#?\w+[=;])|<(?![A-Za-z/!?%=<])")
_KEPT_ENTITY = re.compile("&(amp|lt|gt);")
_CLOSING_TAG = re.compile(r"</\w|/>")
_SYNTAX = (Token.Operator, Token.Punctuation, Token.Keyword, Token.Comment.PreprocFile)
_REPLACEMENT = re.compile(r'"with"\s*:\s*"(?:[^"\\]|\\.)*"')
_MARKUP = re.compile(r"\.(\w*html?|xml|svg|xaml|resx|\w+proj|vue|svelte)$", re.IGNORECASE)
_PROSE = re.compile(r"\.(mdx?|markdown|rst|txt)$", re.IGNORECASE)
_NEEDS_TABS = re.compile(r"(^|/)(gnu)?makefile(\.\w+)?$|\.(mk|go)$", re.IGNORECASE)

_DECODED = "turned &amp;, &lt; or &gt; into its character"


@dataclass(frozen=True)
class Doubt:
    damage: str
    """Follows "The page may have"."""
    lines: list[str]


def find_doubts(drawn: str, *, decodes: bool, unchecked: bool) -> list[Doubt]:
    """`decodes`: what drew this code is known to decode entities.

    `unchecked`: Nova doesn't know the page, and it has no Copy button at all.
    """
    try:
        files = read_patch(drawn)
    except NovaError:
        return []  # the lander will say what is wrong
    signs = []
    if decodes:
        signs = [line for file in files for line in _signs_in_text(file)]
        signs += filter(_SIGN.search, _REPLACEMENT.findall(drawn))
    elif unchecked and not _KEPT_ENTITY.search(drawn):
        signs = [line for file in files for line in _bare_signs(file)]
    tabs = [] if "\t" in drawn else [line for file in files for line in _drawn_tabs(file)]
    doubts = [Doubt(_DECODED, signs), Doubt("drawn tabs as spaces", tabs)]
    return [doubt for doubt in doubts if doubt.lines]


def _signs_in_text(file: FileDiff) -> Iterator[str]:
    """Anywhere but in a program's own syntax, an entity may be what the model wrote."""
    for hunk in file.hunks:
        lines = [line for line in hunk if line.mark != "-"]
        for line, text in zip(lines, _without_syntax(file.path, lines), strict=True):
            if line.mark == "+" and _SIGN.search(text):
                yield line.text


def _without_syntax(path: str, lines: list[DiffLine]) -> list[str]:
    """Each line less its operators and brackets. Markup stays whole: a tag may have been text."""
    texts = [line.text for line in lines]
    code = "\n".join(texts) + "\n"
    if not texts or _MARKUP.search(path) or _PROSE.search(path) or _CLOSING_TAG.search(code):
        return texts
    try:
        tokens = get_lexer_for_filename(path).get_tokens_unprocessed(code)
    except ClassNotFound:
        return texts
    rest = list(code)
    for start, kind, text in tokens:
        if kind in Token.Name.Tag:
            return texts
        if any(kind in each for each in _SYNTAX):
            rest[start : start + len(text)] = _SIGN.sub(" ", text)
    return "".join(rest).split("\n")[: len(texts)]


def _bare_signs(file: FileDiff) -> list[str]:
    """Markup has no bare `&` or `<`, unless the quoted lines show that this file does."""
    if not _MARKUP.search(file.path) or any(_BARE_SIGN.search(x.text) for x in file.lines(" -")):
        return []
    return [line.text for line in file.lines("+") if _BARE_SIGN.search(line.text)]


def _drawn_tabs(file: FileDiff) -> list[str]:
    """A diff's mark takes the first column, so tabs show as 3, 7 or 11 spaces.

    From one indented line that is quoted, the lander learns what the file really has.
    """
    if any(_indent(line.text) for line in file.lines(" -")) or _PROSE.search(file.path):
        return []
    indented = [line.text for line in file.lines("+") if _indent(line.text)]
    if _NEEDS_TABS.search(file.path) or all(_indent(text) % 4 == 3 for text in indented):
        return indented
    return []


def _indent(text: str) -> int:
    """One space is a comment's margin or a stray, and never a tab."""
    width = len(text) - len(text.lstrip(" "))
    return width if width > 1 and text.strip() else 0
