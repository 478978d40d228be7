"""A file cut into the pieces that are ranked: definitions, and the blocks between them."""

import math
import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from posixpath import dirname

from nova_code.finding.lines import BLOCK, TINY, Lines
from nova_code.finding.literals import setting_names, strings
from nova_code.finding.outlines import CASE, Definition, name_opened_by, with_comments
from nova_code.finding.roles import is_code, is_settings, module_name
from nova_code.finding.words import STANDARD_NAME, WORD, is_compound, words_in
from nova_core.api import Excerpt

_LONGEST_DEFINITION = 3000
_SMALL_CLASS, _FIELDS = 1200, 700
_BRIEF = 350
_IMPORT = re.compile(
    r"(import|from \S+ import|(pub(\(\w+\))? )?use|using|package"
    r"|extern crate|require(_\w+)?|# *include)\b"
    r"|(const|let|var) .*\brequire\(|export (type )?[{*]"
)
# Rust keeps tests beside the code: mostly in a module at the end, but also one by one.
_INLINE_CASE = "#[test]"
_INLINE_TESTS = re.compile(r"#(?<!.#)\[cfg\(test\)\]\s*mod \w+ \{")
_END_OF_A_BRANCH = re.compile(r"# *end(if|region)\b.*")
_CALL_OR_TYPE = re.compile(rf"{STANDARD_NAME}|\b([^\W\d]\w{{2,}}+)(?=[(!<]|::)|\b([A-Z]\w{{2,}}+)")
_BRANCHES = frozenset({"if", "case", "match", "while", "catch", "except"})
_FUNCTIONS = ("function", "method", "def", "defp", "fn", "fun", "func", "sub", "proc", "procedure")
_CONSTRUCTORS = ("__init__", "__new__", "constructor", "__construct", "initialize", "new")
# What stands around a licence is no code.
_PREAMBLE = re.compile(r"\ufeff?\s*(# *(end)?region\b.*|#!/.*|<\?php)?\s*")


@dataclass(eq=False)
class Piece:
    file: "File"
    first: int
    last: int
    name: str
    """Of the definition that it is, or is a part of. Empty at the top level."""
    opens: bool
    """Whether the definition begins here."""
    function: Definition | None = None
    """The function of which it is only a part."""
    beside: list["Piece"] = field(default_factory=list, repr=False)
    """The pieces that it touches."""
    terms: dict[str, int] | None = None
    """How often it has each of the task's terms, once they are counted."""
    evidence: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    name_in_task: str = ""
    """That of the task's names which it defines."""

    def __post_init__(self) -> None:
        file = self.file
        self.own_name = self.name.rpartition(".")[2]
        self.text = "\n".join(file.lines[self.first - 1 : self.last])
        self.code = "\n".join(file.code[self.first - 1 : self.last])
        self.size = file.size(self.first, self.last)
        self.words = words_in(self.code)
        self.is_imports = file.imports is not None and self.last <= file.imports[1]
        self.is_test = self.last >= file.tests_from or _INLINE_CASE in self.code

    @cached_property
    def names(self) -> list[str]:
        """Its words of several parts, which unlike `value` mean one thing throughout a file."""
        return list(filter(is_compound, dict.fromkeys(self.words)))

    @cached_property
    def calls(self) -> list[str]:
        """With the types that it names."""
        return list(dict.fromkeys(a or b for a, b in _CALL_OR_TYPE.findall(self.code) if a or b))

    @cached_property
    def inner(self) -> list[str]:
        """The full names of the definitions within it, such as a short class's methods."""
        if self.function:
            return []
        found = self.file.definitions
        start, end = (bisect(found, n, key=lambda x: x.first) for n in (self.first - 1, self.last))
        if start < end and self.opens and _is_function(found[start]):
            return []
        return [each.name for each in found[start:end] if each.name != self.name]

    @cached_property
    def defines(self) -> list[str]:
        """The bare names that lead to it."""
        names = [self.name] * bool(self.opens or self.function) + self.inner
        return list(dict.fromkeys(name.rpartition(".")[2] for name in names))

    @property
    def subject(self) -> str:
        """The name that its tests would call. In a short class, that is the task's method."""
        return self.name_in_task or self.constructs or self.own_name

    @cached_property
    def constructs(self) -> str:
        """The class whose constructor it is, if any."""
        holder = self.name.rpartition(".")[0].rpartition(".")[2]
        return holder if self.own_name in _CONSTRUCTORS else ""

    @property
    def definitions(self) -> Iterator[Definition]:
        """Those of which it has a line."""
        return (x for x in self.file.definitions if x.first <= self.last and self.first <= x.last)

    @cached_property
    def runs(self) -> bool:
        """Whether it has code of a function, and doesn't only declare."""
        return any(map(_is_function, self.definitions))

    @property
    def is_brief(self) -> bool:
        """So short a function only sets something, or hands over to another."""
        return len(self.code) < _BRIEF

    @cached_property
    def comment_words(self) -> list[str]:
        lines, comments = self.file.lines, self.file.comments.lines
        rows = (lines[n - 1] for n in range(self.first, self.last + 1) if n in comments)
        return words_in("\n".join(rows))

    @cached_property
    def folds(self) -> tuple[tuple[int, int], ...]:
        return tuple(x for x in self.file.comments.folds if self.first <= x[0] <= self.end)

    @property
    def size_of_folds(self) -> int:
        """How much more room it takes with its comments in full."""
        return len(self.text) - self.size

    @cached_property
    def strings(self) -> set[str]:
        return (setting_names if is_settings(self.file.path) else strings)(self.code)

    @cached_property
    def fault_prone(self) -> float:
        """In points, before any task: a fault is likelier in code that is long and branches."""
        prose = len(self.text) - len(self.code) + sum(len(x) for x in self.strings if " " in x)
        length = math.log1p(len(self.words) / 10)
        branches = math.log1p(sum(map(_BRANCHES.__contains__, self.words)))
        return 0.6 * length + 0.25 * branches - 0.8 * prose / len(self.text) + 0.7 * (not self.name)

    @cached_property
    def within(self) -> str:
        """The name of the innermost definition that began above it."""
        around = (x for x in self.file.definitions[::-1] if x.first < self.first <= x.last)
        return next((x.name for x in around), "")

    @cached_property
    def unfinished(self) -> str:
        """The name of the function that goes on below it, or of whatever else it only begins."""
        around = (x for x in self.file.definitions[::-1] if x.first <= self.end < x.last)
        return next((x.name for x in around if _is_function(x) or x.first >= self.first), "")

    @property
    def only_leads_in(self) -> bool:
        """Whether it is a mere comment or opening, which promises the code below it."""
        code = self.code.strip()
        is_bare = not code or (code.endswith(("{", ":")) and len(code) < TINY)
        return is_bare and self is not self.file.pieces[-1]

    @cached_property
    def end(self) -> int:
        """Its last line with the closing brackets after it, which are no piece of their own."""
        lines = self.file.lines
        last = next((x.first - 1 for x in self.beside if x.first > self.last), len(lines))
        while last > self.last and not lines[last - 1].strip():
            last -= 1
        return last

    def excerpt(self, label: str, *, folded: bool) -> Excerpt:
        path, folds = self.file.path, self.folds if folded else ()
        return Excerpt(path, self.first, self.end, label, self.within, self.unfinished, folds)

    def note(self, kind: str, strength: float, reason: str = "") -> None:
        """Keep the strongest evidence of each kind."""
        if strength > self.evidence.get(kind, 0):
            self.evidence[kind], self.reasons[kind] = strength, reason


class File(Lines):
    def __init__(self, path: str, text: str, definitions: list[Definition], is_test: bool) -> None:
        super().__init__(path, text, is_outlined=bool(definitions))
        self.evidence: dict[str, float] = {}
        """What speaks for the whole file."""
        inline = _INLINE_TESTS.search(text)
        start = text.count("\n", 0, inline.start()) + 1 if inline else len(self.lines) + 1
        self.tests_from = 1 if is_test else start
        self.definitions = [x for x in definitions if x.last <= len(self.lines)]
        self.imports = self._imports() if is_code(path) else None
        self.pieces = list(self._cut())
        self.has_tests = any(piece.is_test for piece in self.pieces)
        self.code_pieces = [x for x in self.pieces if not (x.is_imports or x.is_test)]
        for above, below in pairwise(self.pieces):
            above.beside.append(below)
            below.beside.append(above)

    def around(self, piece: Piece, line: int, size: int) -> Piece | None:
        """As much of a piece as has this line and this size, and is cut between statements."""
        span = self.stretch(piece.first, piece.last, line, size)
        if span is None or span == (piece.first, piece.last):
            return span and piece
        first, last = span
        rest = Piece(self, last + 1, piece.last, "", opens=False) if last < piece.last else None
        below = [rest] if rest else [x for x in piece.beside if x.first > last]
        part = Piece(
            self, first, last, piece.name, piece.opens and first == piece.first, beside=below
        )
        return part if part.code.strip() else None

    def as_called(self, name: str) -> str:
        """A function with its module, as in `text.capfirst`. A class is seldom meant so exactly."""
        if not any(x.name == name and _is_function(x) for x in self.definitions):
            return name
        module = module_name(dirname(self.path) if self.path.endswith(".go") else self.path)
        return f"{module}.{name}"

    @cached_property
    def imported(self) -> set[str]:
        """The words of its imports."""
        first, last = self.imports or (1, 0)
        return set(WORD.findall("\n".join(self.lines[first - 1 : last])))

    def _imports(self) -> tuple[int, int] | None:
        """The first and last line of the imports that come before the first definition."""
        end = next((x.first - 1 for x in self.definitions if x.kind != "value"), len(self.lines))
        rows = [n for n, line in enumerate(self.code[:end], 1) if _IMPORT.match(line)]
        if not rows or sum(map(len, self.code[: rows[0] - 1])) > BLOCK:
            return None  # Those far down a script or a list of cases are no header.
        final = next((a for a, b in pairwise(rows) if self.size(a, b) > BLOCK), rows[-1])
        depth = 0
        for last in range(final, end + 1):
            line = self.code[last - 1]
            if (depth := depth + sum(map(line.count, "({")) - sum(map(line.count, ")}"))) <= 0:
                break
        return rows[0], last

    def _cut(self) -> Iterator[Piece]:
        done, holders = 0, list[Definition]()
        if self.imports:
            done = self.imports[1]
            # A licence or a module's long description is left out, but no code.
            is_short = self.size(1, self.imports[0]) < 2 * TINY
            rows = enumerate(self.code, 1)
            first = next(n for n, line in rows if is_short or not _PREAMBLE.fullmatch(line))
            yield Piece(self, first, done, "", opens=False)
        for each in [*self.definitions, Definition(len(self.lines) + 1, 0, "end", "")]:
            size = self.size(each.first, each.last) if each.last else 0
            if each.first <= done or (each.kind == "value" and size < 300):
                continue
            while holders and holders[-1].last < each.first:
                holder = holders.pop()
                yield from self._blocks(done + 1, holder.last, holder)
                done = max(done, holder.last)
            first = with_comments(self.lines, each.first, done + 1)
            while first > done + 1 and first in self.comments.continuing:
                first -= 1
            yield from self._blocks(done + 1, first - 1, holders[-1] if holders else None)
            is_whole = size <= (_LONGEST_DEFINITION if _is_function(each) else _SMALL_CLASS)
            if is_whole and each.last:
                yield Piece(self, first, each.last, each.name, opens=True)
                done = each.last
            else:
                holders.append(each)
                done = first - 1

    def _blocks(self, first: int, last: int, holder: Definition | None) -> Iterator[Piece]:
        function = holder if holder and _is_function(holder) else None
        most = BLOCK if function else _FIELDS if holder else 2 * TINY
        for start, end in self.parted(first, last, most):
            opens = bool(holder and start <= holder.first <= end)
            name = holder.name if holder else ""
            # A parser sees no definitions inside a macro, or past what it can't read.
            if not (function or opens) and (own := name_opened_by(self.code[start - 1 : end])):
                name, opens = f"{name}.{own}".lstrip("."), True
            if WORD.search(_END_OF_A_BRANCH.sub("", "\n".join(self.lines[start - 1 : end]))):
                yield Piece(self, start, end, name, opens, function)


def _is_function(definition: Definition) -> bool:
    return definition.kind in (*_FUNCTIONS, CASE)
