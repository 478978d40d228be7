"""Tables as text: separated values, Markdown, a database's output, aligned columns."""

import re
from collections.abc import Iterator
from functools import cache

from nova_core.api import Finding
from nova_secrets_builtin import syntax
from nova_secrets_builtin.brackets import Span
from nova_secrets_builtin.names import Holds, Judge, held_by_any
from nova_secrets_builtin.rules import words
from nova_secrets_builtin.sources import Source
from nova_secrets_builtin.values import is_chosen, is_own_words, is_plain, is_strong, remembered

_LONGEST_HEADER = 4000
_SEPARATORS = ("|", "\t", ";", ",", "  ", " ", ":")
_OPENS_STRING = re.compile("\"{3}|'{3}")
_NO_HEADER = re.compile(r"(?:: |[=\[{]|\w\()")
_FEW_NAMES = re.compile(r"[-+#]? ?\w++(?: \w++){1,5}")
_NO_NAME = re.compile(r"[=@{}<>!#/;~^$&?`]|\d{3}|\S\(|\d[A-Za-z]+\d")
_PREFIX = re.compile(r"(?:[^\s:,;|]{1,200}:\d+: ?)?(?:[-+](?![-+]))?[ ]*+")
_RULE = re.compile(r"[-=+|:~\s\u2500-\u257f]*+")


class Tables:
    """Reads each table of a text once, given the places of its labels in order."""

    def __init__(self, text: str, source: Source, weak: Judge | None) -> None:
        self._text, self._source, self._weak = text, source, weak
        self._line_end = self._table_end = -1

    def under(self, label: int) -> Iterator[Finding]:
        """The secrets in the label's column, or in the cell beside it."""
        text = self._text
        if label <= self._line_end:
            return
        start = text.rfind("\n", 0, label) + 1
        self._line_end = end = self._end_of_line(label)
        if end - start > _LONGEST_HEADER:
            return
        if self._source is Source.CODE and (string := _OPENS_STRING.search(text, start, end)):
            start = string.end()
        line = text[start:end].strip()
        separator = next((each for each in _SEPARATORS if each in line), ",")
        if self._source is not Source.TABLE and separator not in "|\t" and _NO_HEADER.search(line):
            return
        header, _ = self._row(start, separator)
        if beside := list(self._beside(header)) if separator not in (" ", ":") else []:
            yield from beside
        elif start > self._table_end and (columns := self._columns(header)):
            is_plainly_table = self._source is Source.TABLE or separator == "|"
            if is_plainly_table or _is_header(line, separator):
                yield from self._below(start, separator, len(header), columns)

    def _columns(self, header: list[Span]) -> dict[int, Holds]:
        names = [self._text[start:end] for start, end in header]
        return {index: holds for index, name in enumerate(names) if (holds := _held_by_cell(name))}

    def _beside(self, row: list[Span]) -> Iterator[Finding]:
        """A table of names and values has its labels down the side."""
        for index, holds in self._columns(row[:-1]).items():
            value = self._text[slice(*row[index + 1])]
            if _stands_out(value, holds) and not _held_by_cell(value):
                yield Finding(holds.kind, *row[index + 1])

    def _below(
        self, start: int, separator: str, width: int, columns: dict[int, Holds]
    ) -> Iterator[Finding]:
        is_file = self._source is Source.TABLE
        is_sure = is_file and not self._follows_row(start, separator, width)
        position = self._line_end + 1
        is_ruled = separator == "|" and "--" in self._text[position : self._end_of_line(position)]
        while position < len(self._text):
            end = self._end_of_line(position)
            if not _RULE.fullmatch(self._text, position, end):
                row, end = self._row(position, separator)
                if separator.startswith(" ") and len(row) == width + 1 and self._is_number(row[0]):
                    del row[0]  # A data frame numbers its rows in a column that has no name.
                if len(row) != width and not is_sure:
                    return
                self._table_end = end
                yield from self._secrets(row, columns, is_sure, is_ruled)
            elif end == position and not is_file:
                return
            position = end + 1

    def _is_number(self, cell: Span) -> bool:
        return self._text[slice(*cell)].isdigit()

    def _follows_row(self, start: int, separator: str, width: int) -> bool:
        """Whether a full row stands above, so that this one may be data that mentions a label."""
        if not start:
            return False
        row, _ = self._row(self._text.rfind("\n", 0, start - 1) + 1, separator)
        return sum(end > start for start, end in row) >= width

    def _secrets(
        self, row: list[Span], columns: dict[int, Holds], is_sure: bool, is_ruled: bool
    ) -> Iterator[Finding]:
        for index, holds in columns.items():
            value = self._text[slice(*row[index])] if index < len(row) else ""
            is_weak = (
                self._weak
                and value
                and (is_sure or _is_chosen_word(value, is_ruled and holds is Holds.PASSWORD))
                and self._weak(holds, value)
            )
            if is_weak or (_is_entry(value, holds) if is_sure else _stands_out(value, holds)):
                yield Finding(holds.kind, *row[index])

    def _row(self, start: int, separator: str) -> tuple[list[Span], int]:
        """The cells of the row at `start` without their quotes, and the row's end."""
        prefix = _PREFIX.match(self._text, start)
        cells, position = [], prefix.end() if prefix else start
        while cell := _cell(separator).match(self._text, position):
            cells.append(
                self._content(*cell.span("quoted" if cell["quoted"] is not None else "bare"))
            )
            position = cell.end()
            if not cell["more"]:
                break
        return cells, self._end_of_line(position)

    def _content(self, start: int, end: int) -> Span:
        value = self._text[start:end].rstrip()
        for mark in ("**", "`", "'"):
            if len(value) > 2 * len(mark) and value.startswith(mark) and value.endswith(mark):
                start, value = start + len(mark), value[len(mark) : -len(mark)]
        return start, start + len(value)

    def _end_of_line(self, position: int) -> int:
        end = self._text.find("\n", position)
        return len(self._text) if end < 0 else end


@cache
def _cell(separator: str) -> re.Pattern[str]:
    if separator.startswith(" "):
        bare, more = r"\S++(?: \S++)*+" if separator == "  " else r"\S++", r" ++(?=\S)"
    else:
        more = re.escape(separator)
        bare = rf"(?:\\\||[^{more}\n])*+"
    return re.compile(
        rf' *+(?:"(?P<quoted>(?:[^"]|""){{0,2000}}+)"(?= *+(?:{more}|\n|\Z)| )|(?P<bare>{bare}))'
        rf"(?P<more>(?: *+(?=[^ ]))??{more})?"
    )


def _is_header(line: str, separator: str) -> bool:
    """Whether a line that may be prose or a program is only the names of columns."""
    if separator == " ":
        return bool(_FEW_NAMES.fullmatch(line))
    return not line.endswith(separator) and (separator in line or line.isalpha())


@remembered
def _held_by_cell(name: str) -> Holds | None:
    if len(name) > 40 or name.count(" ") > 4 or _NO_NAME.search(name):
        return None
    return held_by_any(re.sub(r" \(.*", "", name))


def _is_chosen_word(value: str, under_header: bool) -> bool:
    """Whether it is no word of a description, where the text may not be a table of data."""
    is_word = (
        not re.search("[ /]", value)
        and not syntax.is_code(value)
        and not syntax.MEMBER.fullmatch(value)
    )
    may_be_chosen = under_header or not is_plain(value) or value in words("samples")
    return is_word and may_be_chosen and len(value) > 3


def _is_entry(value: str, holds: Holds) -> bool:
    """Whether a value in a column that surely holds secrets is one."""
    if holds is not Holds.PASSWORD:
        return holds.fits(value)
    return holds.fits(value) or is_own_words(value) or (" " in value and is_strong(value))


def _stands_out(value: str, holds: Holds) -> bool:
    """Whether a value is a secret, where it might be a word of a description or a program."""
    if syntax.is_code(value) or syntax.names_a_variable(value) or syntax.MEMBER.fullmatch(value):
        return False
    is_passphrase = is_plain(value) and value.count("-") > 2
    return holds.fits(value) and (is_chosen(value) or is_passphrase)
