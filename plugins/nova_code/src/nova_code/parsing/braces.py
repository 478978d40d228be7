"""The languages with braces, checked by tree-sitter.

Its grammars carry on after an error, but reject some valid code: macros above all, and the newest
syntax. So an error counts only where the change touched code that the grammar had understood.
Brackets that no longer pair up count anywhere.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from nova_code.parsing import Fault
from nova_code.parsing.dialects import simplified
from nova_code.parsing.grammars import parse

_OPENING = {"(": "(", "[": "[", "{": "{", "${": "{", "#[": "[", "[[": "[[", "{|": "{"}
_CLOSING = {")": "(", "]": "[", "}": "{", "]]": "[[", "|}": "{"}
_MACRO_NAME = (
    r"\b(?:[A-Z][A-Za-z\d]*_\w*|[A-Z]{2,}|_[_A-Z]\w+|va_arg|\w*(?:for_?each|attribute)\w*)"
)
# A macro that is called, or that stands before a word or string, may stand for any syntax at all.
_MACRO_USE = re.compile(rf'{_MACRO_NAME}\b(?<!NULL)(?:\s*[("]|\s+\w|\s*$)')
_WORDS = re.compile(rb"[\w\s]+")


@dataclass(frozen=True)
class _Error:
    first: int
    last: int
    words: str
    is_stray_word: bool


def brace_faults(language: str, before: str, after: str) -> list[Fault]:
    if not parse(language, after).has_error:
        return []
    before, after = simplified(language, before), simplified(language, after)
    new = parse(language, after)
    # A header may be in either C or C++.
    if not new.has_error or (language == "cpp" and not parse("c", after).has_error):
        return []
    old = parse(language, before)
    if (unpaired := _unpaired(new)) and not _unpaired(old):
        return unpaired
    return _new_errors(language, before, after, list(_errors(old)), list(_errors(new)))


def _new_errors(
    language: str, before: str, after: str, old: list[_Error], new: list[_Error]
) -> list[Fault]:
    old_lines, lines = before.split("\n"), after.split("\n")
    if old:
        if len(new) <= len(old):
            return []
        doubted = {row for error in old for row in range(error.first, error.last + 1)}
        lost = Counter(old_lines) - Counter(lines)
        if any(old_lines[row] in lost for row in doubted):
            return []
        known = {old_lines[row] for row in doubted}
        new = [e for e in new if known.isdisjoint(lines[e.first : e.last + 1])]
    if language in ("c", "cpp"):
        if any(map(_MACRO_USE.search, Counter(lines) - Counter(old_lines))):
            return []
        new = [error for error in new if not error.is_stray_word]
    return [(error.first + 1, error.words) for error in new]


def _errors(root: Node) -> Iterator[_Error]:
    stack = [root] if root.has_error else []
    while stack:
        node = stack.pop()
        inner = [child for child in node.children if child.has_error]
        if node.is_error or not inner:
            is_mark = node.is_missing and not node.is_named
            words = f"'{node.type}' is missing" if is_mark else "invalid syntax"
            is_word = bool(_WORDS.fullmatch(node.text or b""))
            yield _Error(node.start_point[0], node.end_point[0], words, is_word)
        else:
            stack += reversed(inner)


def _unpaired(root: Node) -> list[Fault]:
    """The first bracket without a partner. Those in a part that parsed are known to pair up."""
    opened: list[tuple[str, int]] = []
    stack = [root]
    while stack:
        node = stack.pop()
        line = node.start_point[0] + 1
        if node.child_count and node.has_error:
            stack += reversed(node.children)
        elif node.is_missing:
            continue
        elif node.type in _OPENING:
            opened += [(mark, line) for mark in _OPENING[node.type]]
        elif node.type in _CLOSING:
            for mark in _CLOSING[node.type]:
                if not opened:
                    return [(line, f"unmatched '{node.type}'")]
                if opened[-1][0] != mark:
                    return [(line, f"'{node.type}' does not match the '{opened[-1][0]}' before it")]
                opened.pop()
    return [(line, f"'{mark}' was never closed") for mark, line in opened[-1:]]
