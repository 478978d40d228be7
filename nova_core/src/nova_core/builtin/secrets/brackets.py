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
_LITERAL = re.compile(rf"\s*+[bruENL@]?({_STRING})(?:::\w+|\.\w+\(\))?\s*+(?:(?:#|//).*\s*|:)?")
# Outer brackets are passed over: the row is the innermost list.
_OPENING = re.compile(
    rf"""[\s,;"']{{0,200}}+{_COMMENT}\s*+(?:[\w.]{{0,30}}+[(\[{{]\s*+(?=[\w.]{{0,30}}+[(\[{{])){{0,3}}+"""
    r"(?:new ?)?[\w.]{0,30}+ ?[(\[{]"
)


def rows(text: str, start: int) -> Iterator[tuple[list[Span], int]]:
    """Yield the items and the end of each bracketed list in a run of them."""
    while opening := _OPENING.match(text, start):
        items, start = _items(text, opening.end(), _ITEM)
        if not text.startswith((")", "]", "}"), start):
            return
        start += 1
        yield items, start


def items_on_line(text: str, start: int) -> list[Span]:
    """The items of a list that has no brackets."""
    return _items(text, start, _ITEM_ON_LINE)[0]


def string_in(text: str, item: Span) -> Span | None:
    """What stands between the quotes, if the item is a string and nothing else."""
    literal = _LITERAL.fullmatch(text, *item)
    return (literal.start(1) + 1, literal.end(1) - 1) if literal else None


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
