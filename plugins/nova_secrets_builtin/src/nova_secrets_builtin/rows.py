"""Values that take their names from a list before them: tuples, nested arrays, SQL's rows."""

import re
from collections.abc import Callable, Iterator

from nova_core.api import Finding
from nova_secrets_builtin import brackets
from nova_secrets_builtin.brackets import Span
from nova_secrets_builtin.names import Holds, Judge, held_by_any
from nova_secrets_builtin.rules import compiled
from nova_secrets_builtin.values import is_chosen

_REACH = 600
"""How far a list of names may run to either side of its label."""
# This is also matched backwards, so a subscript may have its brackets either way round.
_NAMES = re.compile(r"""(?:[\w\s$@.,"'`*&-]++|\[["']\w++["']\]|\]["']\w++["']\[)*+""")
_WORD = re.compile(r"\w++")
_ASSIGNS = re.compile(r"[)\]}]?(?: ?: ?[\w\[(][^=\n]{0,60}?)? *+(?::?=(?![=>])|in\b) *+")
_LEADS = re.compile(
    r"""[)\]](?:\s*+,|(?=\n))(?:\s*+["']?(?:rows|data|values)["']? ?[:=])?|(?<=[,\s])(?=\[)"""
)

_STATEMENT = (
    r"(?i)\b(?:create table(?: if not exists)?|(?:insert|replace)(?: \w+){0,2} into|insert|copy) "
)
_TABLE = re.compile(r"""\s*+([\w."`\[\]]{1,200}+)\s*+""")
_VALUES = re.compile(
    r"""(?i)[\s"'+\\]*+(?:values?\b|from stdin;\n(?P<lines>(?:[^\n\t]*+\t.*+\n)*+))"""
)
_CONSTRAINT = re.compile(r"(?i)\s*+(?:constraint|primary|foreign|unique|check|key|index) ")


class Tuples:
    """Reads each list of names in a text once, given the places of its labels in order."""

    def __init__(self, text: str, fits: Judge) -> None:
        self._text, self._fits = text, fits
        self._done = 0

    def after(self, label: int) -> Iterator[Finding]:
        """The secrets at the label's position in the values that follow its list."""
        text = self._text
        if label < self._done:
            return
        ahead = _names_at(text[label : label + _REACH])
        self._done = label + len(ahead)
        ahead = ahead.partition(" in ")[0]
        end = label + len(ahead)
        is_quoted = ahead.rstrip(", \n").endswith(("'", '"'))
        link = (_LEADS if is_quoted else _ASSIGNS).match(text, end)
        if not link:
            return
        behind = _names_at(text[max(0, label - _REACH) : label][::-1])[::-1]
        if not text.startswith((")", "]", "}"), end):
            behind = behind.rpartition("\n")[2]
        names = (behind + ahead).rstrip(", \n").split(",")
        if len(names) > 1 and not any(name.strip().isdigit() for name in names):
            yield from self._values(names, link, is_quoted)

    def _values(self, names: list[str], link: re.Match[str], is_quoted: bool) -> Iterator[Finding]:
        columns, start = _columns(names), link.end()
        if not columns:
            return
        # Strings in brackets may be anything, whereas an assignment says what each value is.
        accepts: Callable[[str], bool] = is_chosen if is_quoted else bool
        if not is_quoted:
            items, self._done = brackets.items_on_line(self._text, start)
            if len(items) == len(names):
                yield from _secrets(self._text, items, columns, self._fits)
                return
        for items, end in brackets.rows(self._text, start, nested=is_quoted or "=" not in link[0]):
            if len(items) != len(names):
                return
            self._done = end
            found = _secrets(self._text, items, columns, self._fits)
            yield from (each for each in found if accepts(self._text[each.start : each.end]))


def find_in_sql(text: str, data: bytes, fits: Judge) -> Iterator[Finding]:
    """A dump often names the columns only where it creates the table."""
    tables: dict[str, dict[int, Holds]] = {}
    done = 0
    for statement in compiled(_STATEMENT).finditer(data):
        table = _TABLE.match(text, statement.end())
        if not table or statement.start() < done:
            continue
        name, done = "".join(_WORD.findall(table[1].lower())[-1:]), table.end()
        columns = tables.get(name, {})
        if text.startswith("(", done):
            items, done = next(brackets.rows(text, done), ([], done))
            declared = [text[start:end] for start, end in items]
            columns = _columns(
                [_first_word(each) for each in declared if not _CONSTRAINT.match(each)]
            )
        if statement[0].lower().startswith(b"create"):
            tables[name] = columns
        elif columns and (values := _VALUES.match(text, done)):
            found, done = _inserted(values, columns, fits)
            yield from found


def _inserted(
    values: re.Match[str], columns: dict[int, Holds], fits: Judge
) -> tuple[list[Finding], int]:
    """The secrets in a statement's rows, and where the rows end."""
    text, done = values.string, values.end()
    if values["lines"]:
        return list(_copied(values, columns, fits)), done
    found: list[Finding] = []
    for items, end in brackets.rows(text, done):
        found += _secrets(text, items, columns, fits)
        done = end
    return found, done


def _copied(values: re.Match[str], columns: dict[int, Holds], fits: Judge) -> Iterator[Finding]:
    position = values.start("lines")
    for line in values["lines"].split("\n"):
        for index, cell in enumerate(line.split("\t")):
            if index in columns and fits(columns[index], cell):
                yield Finding(columns[index].kind, position, position + len(cell))
            position += len(cell) + 1


def _names_at(text: str) -> str:
    names = _NAMES.match(text)
    return names[0] if names else ""


def _first_word(declaration: str) -> str:
    word = _WORD.search(declaration)
    return word[0] if word else ""


def _columns(names: list[str]) -> dict[int, Holds]:
    """A name may have a keyword or a type on either side."""
    found = (
        (index, held_by_any(word))
        for index, name in enumerate(names)
        for word in (
            [name.strip()] if name.strip().endswith(("'", '"')) else _WORD.findall(name)[-2:]
        )
    )
    return {index: holds for index, holds in found if holds}


def _secrets(
    text: str, items: list[Span], columns: dict[int, Holds], fits: Judge
) -> Iterator[Finding]:
    for index, holds in columns.items():
        span = brackets.string_in(text, items[index]) if index < len(items) else None
        if span and fits(holds, text[span[0] : span[1]]):
            yield Finding(holds.kind, *span)
