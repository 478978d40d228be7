"""From a diff to its findings and one verdict."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Literal

from nova_core.api import FileDiff, Finding
from nova_review.check.rules import Kind, Level, Subject, all_rules, kind_of, unspaced
from nova_review.stored import Stored

Verdict = Literal["allow", "warn", "needs_human", "block"]
FindSecrets = Callable[[str, str], Iterable[Finding]]

LARGE = 20
SENSITIVE = frozenset({"auth", "crypto", "payment"})
_ORDER: tuple[Verdict, ...] = ("allow", "warn", "needs_human", "block")
_MOST_PER_RULE = 20
_ALLOW_COMMENT = re.compile(
    r"(?i)(?<=:)(?:allow|ignore)\b|\bggignore\b|(?:allow|white)list(?=[ -])|(?<=secretlint-)disable"
)


class Risk(Stored):
    tag: str
    level: Level
    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class Report(Stored):
    findings: list[Risk] = []

    @property
    def verdict(self) -> Verdict:
        return _ORDER[max((_ORDER.index(each.level) for each in self.findings), default=0)]

    @property
    def tags(self) -> list[str]:
        return sorted({each.tag for each in self.findings})

    def at(self, level: Level) -> list[Risk]:
        return [each for each in self.findings if each.level == level]

    def to_json(self) -> dict[str, object]:
        return {"verdict": self.verdict, "tags": self.tags, **super().to_json()}


def assess(files: Sequence[FileDiff], find_secrets: FindSecrets) -> Report:
    kept: defaultdict[Kind, set[str]] = defaultdict(set)
    for file in files:
        kept[kind_of(file.path)].update(unspaced(line.text) for line in file.lines("+"))
    risks: list[Risk] = []
    for file in files:
        subject = Subject(file, kept[kind_of(file.path)])
        risks += [*_secrets(file, find_secrets), *_by_rules(subject), *_renamed_test(file)]
    if len(files) >= LARGE:
        message = f"the patch changes {len(files)} files"
        risks.append(_risk("size", "needs_human", files[0], 1, message))
    risks.sort(key=lambda each: -_ORDER.index(each.level))
    distinct: dict[tuple[str, str, int], Risk] = {}
    for risk in risks:
        distinct.setdefault((risk.tag, risk.file, risk.line), risk)
    return Report(findings=list(distinct.values()))


def without_secrets(diff: str, files: Sequence[FileDiff], find_secrets: FindSecrets) -> str:
    """Mask the secrets in a diff, file by file, since a detector may go by the file's name."""
    for file in files:
        text = "\n".join(line.text for line in file.lines(" +"))
        for found in find_secrets(text, file.path):
            first = text.rfind("\n", 0, found.start) + 1
            before, value = text[first : found.start], text[found.start : found.end]
            for piece in filter(str.strip, value.split("\n")):
                diff, before = diff.replace(before + piece, f"{before}[secret]"), ""
    return diff


def _risk(tag: str, level: Level, file: FileDiff, line: int, message: str) -> Risk:
    return Risk(tag=tag, level=level, file=file.path, line=max(line, 1), message=message)


def _by_rules(subject: Subject) -> Iterator[Risk]:
    for rule in all_rules():
        if level := subject.level(rule):
            # One finding is enough to say what area a file is in.
            most = 1 if rule.tag in SENSITIVE else _MOST_PER_RULE
            for line in list(dict.fromkeys(subject.hits(rule)))[:most]:
                yield _risk(rule.tag, level, subject.file, line, rule.message)


def _renamed_test(file: FileDiff) -> Iterator[Risk]:
    if file.old_path and kind_of(file.old_path) == "tests":
        was, now = (path.rpartition("/")[2] for path in (file.old_path, file.path))
        lost_test_name = kind_of(was) == "tests" and kind_of(now) != "tests"
        if lost_test_name or kind_of(file.path) != "tests" or now.startswith(f"{was}."):
            yield _risk("tests", "needs_human", file, 1, "a test file is renamed out of the suite")


def _secrets(file: FileDiff, find_secrets: FindSecrets) -> Iterator[Risk]:
    lines = file.lines(" +")
    if not any(line.mark == "+" for line in lines):
        return
    text = "\n".join(line.text for line in lines)
    starts = list(accumulate((len(line.text) + 1 for line in lines), initial=0))
    plain = list(find_secrets(text, file.path))
    # The writer could mark its own secret as allowed, so a person must see every such comment.
    bare = _ALLOW_COMMENT.sub(lambda match: " " * len(match[0]), text)
    for found in plain if bare == text else [*plain, *find_secrets(bare, file.path)]:
        spanned = lines[bisect_right(starts, found.start) - 1 : bisect_right(starts, found.end - 1)]
        if added := [line for line in spanned if line.mark == "+"]:
            message = f"a literal secret ({found.kind})"
            if found in plain:
                yield _risk("secret", "block", file, added[0].number, message)
            else:
                message += " is marked as allowed"
                yield _risk("secret", "needs_human", file, added[0].number, message)
