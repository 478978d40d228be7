"""A file's definitions: by its grammar if there is one, and otherwise by its indentation."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from nova_code.finding.comments import Comments
from nova_code.finding.lines import indent
from nova_code.finding.python_blocks import python_rows
from nova_code.finding.roles import family, is_test, module_name
from nova_code.languages import DATA, language_of
from nova_code.parsing import Row
from nova_code.worker import Worker

KEYWORDS = (
    "class|def|defp|defmodule|enum|fn|fun|func|function|interface|module|object|proc|procedure"
    "|macro_rules!|protocol|extension|struct|sub|trait|type"
)
_OPENING = re.compile(
    rf"[ \t]*(?:[a-z()]+ )*?({KEYWORDS}) +(?:self\.)?(\w[\w.?!-]*)"
    r"|[ \t]*(?:[\w<>?\[\]]+ )*(?!(?:if|for|while|switch|catch|when|return)\b)(\w+) ?\([^;]*\{\s*$",
    re.IGNORECASE,
)
# Jest, Mocha, RSpec and their like make a test by a call, which a grammar takes for no definition.
_TEST_CALL = re.compile(
    r"[ \t]*(?:RSpec\.|test\.|s?t\.|Deno\.)?[fx]?(?:(describe|context|suite)|it|test|specify)"
    r"""(?:\.(?:only|skip|each|concurrent|serial))*[( ](?=['"`\[A-Z]|do\b|$)(.*)"""
)
SUITE, CASE = "suite", "test"
_WORDS_OF_A_TITLE = 8
_CLOSING = re.compile(r"\s*([})\]]|end\b|End\b)")
_CONTINUING = re.compile(r"\s*([{]|[)\]].*[{:=]\s*$|(begin|rescue|ensure|else)\b)")
_LEADING = re.compile(
    r"\s*(#(?!include|if|endif|else|define)|//|/\*|\*|@|--|\[\w.*\]\s*$"
    r"|[A-Z]++_[A-Z\d_]++(\(.*\))?$)"
)


@dataclass(frozen=True)
class Definition:
    first: int
    last: int
    kind: str
    name: str
    """With the names of those that hold it, as in `Basket.total`."""


def outline(worker: Worker, path: str, text: str) -> list[Definition]:
    language = language_of(path)
    if language in DATA:
        return []
    if language == "python":
        rows = python_rows(text)
    else:
        rows = worker.ask("outline", language, text) if language else []
    found: list[Definition] = []
    holders: list[Definition] = []
    lines = text.split("\n")
    rows = rows or _by_indentation(_outside_comments(path, text), _definition)
    if is_test(path) and family(path) in ("javascript", ".rb", ".lua", ".dart", ".exs"):
        cases = _by_indentation(_outside_comments(path, text), _test)
        rows = sorted([*cases, *rows], key=lambda x: (x[0], -x[1]))
    for first, last, kind, name in rows:
        last = _closed_at(lines, first, last) if language in ("c", "cpp") else last
        while holders and last > holders[-1].last:
            holders.pop()
        if holders and (first, last) == (holders[-1].first, holders[-1].last):
            continue
        if not holders and name in ("exports", "default") and family(path) == "javascript":
            module = _export_name(path)
            name = name if any(row[3] == module for row in rows) else module
        found.append(
            Definition(first, last, kind, f"{holders[-1].name}.{name}" if holders else name)
        )
        holders.append(found[-1])
    return found


def _outside_comments(path: str, text: str) -> list[str]:
    """The lines, but none that only goes on with a comment or a string: an example, perhaps."""
    within = Comments(path, text, lines := text.split("\n")).continuing
    return ["" if n in within else line for n, line in enumerate(lines, 1)]


def with_comments(lines: list[str], first: int, floor: int = 1) -> int:
    """The line at which the comments and attributes just above line `first` begin."""
    is_after_blank = first > floor + 1 and not lines[first - 2].strip()
    if is_after_blank and _ends_a_doc(lines[floor - 1 : first - 2]):
        first -= 1
    while first > floor and _LEADING.match(lines[first - 2]):
        first -= 1
    return first


def _ends_a_doc(lines: list[str]) -> bool:
    """A `/** */` comment belongs to what follows it, even across a blank line."""
    opening = next((x for x in reversed(lines) if not x.lstrip().startswith("*")), "")
    return lines[-1].rstrip().endswith("*/") and bool(re.match(r"\s*/\*\*(?!\*)", opening))


def _export_name(path: str) -> str:
    """What its users call a module's one export."""
    return re.sub(r"[\W_]+(\w)", lambda match: match[1].upper(), module_name(path))


def _closed_at(lines: list[str], first: int, last: int) -> int:
    """Macros can make the parser run on, past the brace that closes a definition."""
    line = lines[first - 1]
    closing = line[: indent(line)] + "}"
    ends = (n for n in range(first, last) if lines[n - 1].rstrip() in (closing, f"{closing};"))
    return next(ends, last)


def name_opened_by(lines: list[str]) -> str:
    """The name that the first of these lines of code seem to define, if any."""
    start = [line for line in lines if line.strip() and not _LEADING.match(line)][:1]
    match = _OPENING.match(start[0][:300]) if start else None
    return (match[2] or match[3]) if match else ""


def _definition(line: str) -> tuple[str, str] | None:
    match = _OPENING.match(line)
    return ((match[1] or "function").lower(), match[2] or match[3]) if match else None


def _test(line: str) -> tuple[str, str] | None:
    """It is named by the plain words of its title."""
    if not (match := _TEST_CALL.match(line)):
        return None
    title = re.split(r""", *(?:async|function|\()| do\b""", match[2])[0]
    name = "_".join(re.findall(r"\b[^\W\d_]{1,30}\b", title)[:_WORDS_OF_A_TITLE])
    return SUITE if match[1] else CASE, name or CASE


def _by_indentation(lines: list[str], opens: Callable[[str], tuple[str, str] | None]) -> list[Row]:
    """`opens` gives the kind and the name of what a line begins."""
    rows: list[Row] = []
    opened: list[tuple[int, int, str, str]] = []
    filled = 0
    for number, line in enumerate([*lines, "."], 1):
        if not line.strip():
            continue
        depth = indent(line)
        while opened and depth <= opened[-1][0]:
            is_level = depth == opened[-1][0]
            if is_level and _CONTINUING.match(line):
                break
            _, first, kind, name = opened.pop()
            rows.append(
                (first, number if is_level and _CLOSING.match(line) else filled, kind, name)
            )
        if len(line) < 300 and (begun := opens(line)):
            opened.append((depth, number, *begun))
        filled = number
    return sorted(rows)
