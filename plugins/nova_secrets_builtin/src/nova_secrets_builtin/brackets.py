"""Reads lists of values as programs and SQL write them."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_LONGEST_ROW = 20_000
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\]|\\.|'')*+'|`[^`\n]*+`)"""
_INNER = rf"""[(\[{{](?:{_STRING}|[^()\[\]{{}}"'`]|\([^()]*+\))*+[)\]}}]"""
_COMMENT = r"(?:\s*+(?:#|//|-- )[^\n]*+)*+"
_ITEM = re.compile(rf"""{_COMMENT}((?:{_STRING}|{_INNER}|[^,()\[\]{{}}"'`])*+)""")
_ITEM_ON_LINE = re.compile(rf"""[\s\\]*+((?:{_STRING}|{_INNER}|[^,()\[\]{{}}"'`\n;#])*+)""")
_LITERAL = re.compile(
    rf"\s*+(?:[bruENL@]?({_STRING})(?:::\w+|\.\w+\(\))?\s*+(?:(?:#|//|--).*\s*)?"
    rf"|[\w.]*?(?i:md5|sha\d*|crypt|hash|hash_?password|\bpassword|secretstr)\(({_STRING})[,)].*\s*)"
)
_BARE = re.compile(r"""\s*+([^\s"'`]++)\s*+""")
_BETWEEN = rf"""[\s,;"']{{0,200}}+{_COMMENT}\s*+"""
_OUTER = r"(?:[\w.]{0,30}+[(\[{]\s*+(?=(?:new )?[\w.]{0,30}+[(\[{])){0,3}+"
_OPENS = r"(?:new ?)?[\w.:@]{0,30}+ ?[(\[{]"
_ROW = re.compile(_BETWEEN + _OPENS)
_INNER_ROW = re.compile(_BETWEEN + _OUTER + _OPENS)


def rows(text: str, start: int, *, nested: bool = False) -> Iterator[tuple[list[Span], int]]:
    """Yield the items and the end of each bracketed list in a run, which may be inside a list."""
    while opening := (_INNER_ROW if nested else _ROW).match(text, start):
        items, start = _items(text, opening.end(), _ITEM)
        if not text.startswith((")", "]", "}"), start):
            return
        start += 1
        yield items, start


def items_on_line(text: str, start: int) -> tuple[list[Span], int]:
    """The items and the end of a list that has no brackets."""
    return _items(text, start, _ITEM_ON_LINE)


def string_in(text: str, item: Span, *, bare: bool = False) -> Span | None:
    """The text of an item that is a string, also one about to be hashed, or else a `bare` word."""
    if literal := _LITERAL.fullmatch(text, *item):
        start, end = literal.span(literal.lastindex or 0)
        return start + 1, end - 1
    word = _BARE.fullmatch(text, *item) if bare else None
    return word.span(1) if word else None


def _items(text: str, position: int, pattern: re.Pattern[str]) -> tuple[list[Span], int]:
    items, limit = [], position + _LONGEST_ROW
    while item := pattern.match(text, position, limit):
        position = item.end()
        if item[1].strip():
            items.append(item.span(1))
        if not text.startswith(",", position, limit) or not item[1].strip():
            break
        position += 1
    return items, position
