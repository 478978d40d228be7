"""Reads lists of values as programs and SQL write them."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

GAP = r"\s*+(?:(?<=\n)[-+][ \t]*+)?+"
"""Where a formatter may wrap a line, also in a diff."""

LONGEST_ROW = 20_000
_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\]|\\.|'')*+'|`[^`\n]*+`)"""
_INNER = rf"""[(\[{{](?:{_STRING}|[^()\[\]{{}}"'`]|\([^()]*+\))*+[)\]}}]"""
_COMMENT = r"(?:\s*+(?:#|//|-- )[^\n]*+)*+"
_ITEM = re.compile(rf"""{_COMMENT}((?:{_STRING}|{_INNER}|[^,()\[\]{{}}"'`])*+)""")
_ITEM_ON_LINE = re.compile(rf"""[\s\\]*+((?:{_STRING}|{_INNER}|[^,()\[\]{{}}"'`\n;#])*+)""")
_LITERAL = re.compile(
    rf"\s*+(?:[bruENL@]?({_STRING})(?:::\w+|\.\w+\(\))?\s*+(?:(?:#|//|--).*\s*)?"
    rf"|[\w.]*?(?i:md5|sha\d*|crypt|hash|hash_?password|\bpassword|secretstr)\(({_STRING})[,)].*\s*)"
)
_KEY = re.compile(
    rf"""{GAP}(?:(["']?):?(?P<key>[\w.@-]{{1,80}}+)\1 *+(?:=>|:(?!:)|=(?!=)|to ){GAP})?"""
)
_SIDE_BY_SIDE = re.compile(rf"(?:{_STRING}\s*+){{2,}}+")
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


def entries(text: str, start: int, reach: int = 400) -> list[tuple[str, Span]]:
    """The key, if any, and the value of each item from `start` to the end of its list or call."""
    items, _ = _items(text, start, _ITEM, reach)
    keys = (_KEY.match(text, *item) for item in items)
    return [(key["key"] or "", (key.end(), key.endpos)) for key in keys if key]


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


def strings_in(text: str, item: Span, *, bare: bool = False) -> list[Span]:
    """The same, where a shell's array may have several with no comma between."""
    if _SIDE_BY_SIDE.fullmatch(text, *item):
        return [(x.start() + 1, x.end() - 1) for x in re.compile(_STRING).finditer(text, *item)]
    span = string_in(text, item, bare=bare)
    return [span] if span else []


def _items(
    text: str, position: int, pattern: re.Pattern[str], reach: int = LONGEST_ROW
) -> tuple[list[Span], int]:
    items, limit = [], position + reach
    while item := pattern.match(text, position, limit):
        position = item.end()
        if item[1].strip():
            items.append(item.span(1))
        if not text.startswith(",", position, limit) or not item[1].strip():
            break
        position += 1
    return items, position
