"""The rules of `rules.toml`, and where each one matches a file's diff."""

import re
import tomllib
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import re2

from nova_core.api import DiffLine, FileDiff

Level = Literal["warn", "needs_human", "block"]
Kind = Literal["docs", "tests", "code", "other"]

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_COMMENT = re.compile(r"\s*(?:#(?![!\[]|if\b)|//|/\*|\*(?:\s|/|$)|--(?:\s|$)|<!--|(?i:rem) )")
_CONTEXT_BYTES = 500
_BETWEEN_HUNKS = DiffLine(" ", 0, "\x01")


@dataclass(frozen=True)
class Rule:
    """Its keys are explained at the top of `rules.toml`."""

    tag: str
    level: Level
    message: str
    paths: str = ""
    words: Sequence[str] = ()
    deleted: bool = False
    added: Sequence[str] = ()
    lost: Sequence[str] = ()
    near: Sequence[str] = ()
    unless: str = ""
    comments: bool = False
    tests: str = "skip"


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("rules.toml").read_text("utf-8"))


@cache
def all_rules() -> list[Rule]:
    return [Rule(**table) for table in _data()["rule"]]


@cache
def compiled(pattern: str) -> Any:
    """RE2 takes linear time, whatever a diff holds."""
    terms = _data()["terms"]
    while (expanded := re.sub(r"<([A-Z_]+)>", lambda m: f"(?:{terms[m[1]]})", pattern)) != pattern:
        pattern = expanded
    return re2.compile(f"(?im){pattern}".encode())


def matches(pattern: str, text: str) -> bool:
    return compiled(pattern).search(text.encode(errors="replace")) is not None


def words_of(text: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(text)}


def kind_of(path: str) -> Kind:
    if matches("<DOCS>", path) and not matches("<MANIFEST>", path):
        return "docs"
    if matches("<TESTS>", path) and not matches("<CI>", path):
        return "tests"
    return "code" if matches("<CODE>", path) else "other"


@lru_cache(maxsize=16)  # a minified line is asked for once for each match in it
def unspaced(text: str) -> str:
    return "".join(text.split())


def _first_code_change(lines: Sequence[DiffLine]) -> list[int]:
    """Nothing, where only comments and blank lines change."""
    code = [line for line in lines if line.text.strip() and not _COMMENT.match(line.text)]
    return [line.number for mark in "+-" for line in code if line.mark == mark][:1]


class Match(NamedTuple):
    lines: list[DiffLine]
    name: bytes | None
    around: bytes
    """The text of its lines, with the mark `HERE` where it starts."""


class Side:
    """Some lines of a diff as one text, so that a pattern can span them."""

    def __init__(self, hunks: Sequence[Sequence[DiffLine]], marks: str, *, comments: bool) -> None:
        self.lines = [
            line if comments or not _COMMENT.match(line.text) else line._replace(text="")
            for hunk in hunks
            for line in (_BETWEEN_HUNKS, *hunk)
            if line.mark in marks
        ]
        rows = [line.text.encode(errors="replace") for line in self.lines]
        self._text = b"\n".join(rows)
        self._starts = list(accumulate((len(row) + 1 for row in rows), initial=0))

    def find(self, patterns: Sequence[str]) -> Iterator[Match]:
        pattern = compiled("|".join(f"(?:{each})" for each in patterns))
        for match in pattern.finditer(self._text):
            first = bisect_right(self._starts, match.start()) - 1
            last = bisect_right(self._starts, max(match.end() - 1, match.start()))
            start, end = match.start(), self._starts[last] - 1
            before = self._text[max(self._starts[first], start - _CONTEXT_BYTES) : start]
            around = before + b"\x02" + self._text[start : min(end, match.end() + _CONTEXT_BYTES)]
            yield Match(self.lines[first:last], next(filter(None, match.groups()), None), around)


class Subject:
    """One file as the rules see it. `kept` holds the lines added to files of its kind."""

    def __init__(self, file: FileDiff, kept: Collection[str]) -> None:
        self.file = file
        self.kind = kind_of(file.path)
        self._kept = kept
        self._sides: dict[tuple[str, bool], Side] = {}

    def level(self, rule: Rule) -> Level | None:
        """How much the rule counts in this file, if it applies at all."""
        if self.kind == "docs" or (rule.paths and not matches(rule.paths, self.file.path)):
            return None
        if self.kind != "tests":
            return None if rule.tests == "only" else rule.level
        if rule.tests == "skip":
            return None
        return "warn" if rule.tests == "warn" else rule.level

    def hits(self, rule: Rule) -> Iterator[int]:
        """The numbers of the lines that break the rule."""
        if rule.added or rule.lost or rule.near:
            yield from self._added(rule)
            yield from self._lost(rule)
            yield from self._near(rule)
        elif rule.deleted:
            yield from [1] if self.file.status == "deleted" and not self._only_moved else []
        elif not rule.words or not words_of(self.file.path).isdisjoint(rule.words):
            yield from self._first_change

    @property
    def _only_moved(self) -> bool:
        """A deleted file whose lines are all added again has only been moved."""
        lines = {unspaced(line.text) for line in self.file.lines("-")} - {""}
        return bool(lines) and all(line in self._kept for line in lines)

    @cached_property
    def _first_change(self) -> list[int]:
        return _first_code_change(self.file.lines("+-")) if self.file.hunks else [1]

    @cached_property
    def _moved(self) -> set[str]:
        """Lines that are removed as often as they are added are only moved or indented."""
        added = Counter(unspaced(line.text) for line in self.file.lines("+"))
        removed = Counter(unspaced(line.text) for line in self.file.lines("-"))
        return {text for text, count in removed.items() if count >= added[text]}

    def _side(self, marks: str, comments: bool = False) -> Side:
        if (marks, comments) not in self._sides:
            self._sides[marks, comments] = Side(self.file.hunks, marks, comments=comments)
        return self._sides[marks, comments]

    def _added(self, rule: Rule) -> Iterator[int]:
        found = list(self._side(" +", rule.comments).find(rule.added)) if rule.added else []
        old_names = {each.name for each in self._side(" -").find(rule.added)} if found else set()
        for lines, name, around in found:
            new = [line for line in lines if line.mark == "+" and line.text.strip()]
            new = [line for line in new if unspaced(line.text) not in self._moved]
            excused = rule.unless and compiled(rule.unless).search(around)
            if new and not excused and not (name and name in old_names):
                yield new[0].number

    def _lost(self, rule: Rule) -> Iterator[int]:
        if not rule.lost or self.file.status == "deleted" or not self._side("-").lines:
            return
        for hunk in self.file.hunks:
            gone, come = (list(Side([hunk], mark, comments=False).find(rule.lost)) for mark in "-+")
            if len(gone) > len(come):
                lines = [each.lines[0] for each in gone]
                yield from [each.number for each in lines if unspaced(each.text) not in self._kept]

    def _near(self, rule: Rule) -> Iterator[int]:
        if not rule.near or not any(self._side(" +-").find(rule.near)):
            return
        for hunk in self.file.hunks:
            if any(Side([hunk], " +-", comments=False).find(rule.near)):
                yield from _first_code_change(hunk)
