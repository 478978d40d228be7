"""Picking each failed test out of what the common test programs print."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from nova_core.api import TestFailure


class _Report(NamedTuple):
    """One program's way. A failure runs from its `heading` to the next one, or to an `end`."""

    heading: str
    end: str
    total: str = r"(?!)()"
    """Where it says how many failed."""
    after: str = ""


_REPORTS = {
    "Mocha": _Report(
        r"^  \d+\) (?P<name>(?:.+\n){0,9}?.+):$",
        r"^\S+ (?:ERR!|error) |^-{9}",
        *[r"^  (\d{1,9}) failing$"] * 2,
    ),
    "Jest": _Report(
        r"^  \u25cf (?!Console$)(?P<name>.+)",
        r"^(?:Test Suites:|PASS |FAIL |Summary of all|-{9})",
        r"^Tests: +(\d{1,9}) failed",
    ),
    "Vitest": _Report(r"^ FAIL  (?P<name>.+)", "^\u23af", r"^ +Tests +(\d{1,9}) failed"),
    "TAP": _Report(
        r"^ *not ok \d+ (?:- )?(?P<name>.+)", r"^ *(?:\.\.\.$|ok \d|# )", r"^# fail +(\d{1,9})"
    ),
    "Node": _Report(
        r"^test at .+\n\u2716 (?P<name>.+?)(?: \([\d.]+ms\))?$", r"\Z", r"^\u2139 fail (\d{1,9})"
    ),
    "Go": _Report(r"^ *--- FAIL: (?P<name>\S+).*", r"^(?:FAIL|ok|PASS|=== | *--- )"),
    "Cargo": _Report(
        r"^---- (?P<name>.+) stdout ----$",
        r"^(?:failures:|stack backtrace:|note: run with)",
        r"^test result: FAILED\. \d+ passed; (\d{1,9}) failed",
    ),
    "unittest": _Report(r"^={70}\n(?:FAIL|ERROR): (?P<name>.+)\n(?:.+\n)??-{70}$", r"^-{70}\nRan "),
    "pytest": _Report(r"^_+ (?P<name>\S.*[^_ ]) _+$", r"^=+ ", r"^[= ]*(\d{1,9}) failed\b.* in \d"),
    ".NET": _Report(
        r"^ *Failed (?P<name>.+) \[[<\d][^]\n]*\]\n *Error Message:$",
        r"^ *(?:(?:Failed|Passed)! |(?:Passed|Skipped) \S|\[xUnit|Test Run |Total tests)",
        r"^Failed! +- Failed: +(\d{1,9})",
    ),
    "Maven": _Report(
        r"^\[ERROR\] (?P<name>(?!Tests run)\S.*?) (?:-- | )Time elapsed: .*<<< (?:FAILURE|ERROR)!$",
        r"^\[(?:INFO|WARNING|ERROR)\]",
        r"^\[ERROR\] Tests run: \d+, Failures: (\d{1,9}), Errors: \d+, Skipped: \d+$",
    ),
}
# Trouble that belongs to no test, which only the whole output would show.
_BESIDE_THE_TESTS = re.compile(
    r"(?m)\[(?:build|setup) failed\]|^error: could not compile|Unhandled (?:Error|Rejection)"
    r"|: error [A-Z]+\d+:|COMPILATION ERROR"
)
_NOISE = re.compile(
    r"(?m)^(?:.*(?:node:\w|node_modules).*:\d+\)?(?: \{)?|.*\(<anonymous>\)| *duration_ms:.*"
    r"|\s+at (?:System\.|org\.junit\.|java\.base/).*)$\n?"
)
_PLACE = re.compile(r"""([^\s"'()]{1,300}\.\w{1,4})(?:", line |:line |:)(\d{1,9})""")
_MOST_LINES = 40


def failures_in(output: str, folder: Path) -> tuple[TestFailure, ...]:
    """None at all unless they are all found, since a partial list would hide the others."""
    found, root = list[TestFailure](), folder.resolve()
    for spelling in (f"{root.as_uri()}/", f"{root}{os.sep}"):
        output = output.replace(spelling, "")
    for report in _REPORTS.values():
        failures = dict.fromkeys(_failures(report, output, folder))
        if len(failures) < sum(map(int, re.findall(report.total, output, re.MULTILINE))):
            return ()
        found += failures
    is_told = any(each.message for each in found) and not _BESIDE_THE_TESTS.search(output)
    return tuple(found) if is_told else ()


def _failures(report: _Report, output: str, folder: Path) -> Iterator[TestFailure]:
    if not (start := re.search(report.after, output, re.MULTILINE)):
        return
    headings = list(re.compile(report.heading, re.MULTILINE).finditer(output, start.end()))
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        block = output[heading.end() : following.start() if following else None]
        body = _NOISE.sub("", re.split(report.end, block, maxsplit=1, flags=re.MULTILINE)[0])
        if "failureType: 'subtestsFailed'" not in body:
            name = " > ".join(line.strip() for line in heading["name"].split("\n"))
            yield TestFailure(name, _shortened(body), *_place(heading[0] + body, folder))


def _shortened(body: str) -> str:
    """A trace in Python ends with the error, and one in JavaScript starts with it."""
    lines = [line.rstrip() for line in dedent(body).split("\n") if line.strip()]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES * 3 // 4 : -_MOST_LINES // 4] = ["[...]"]
    return "\n".join(lines)


def _place(text: str, folder: Path) -> tuple[str | None, int | None]:
    """The first line in a test's file that it names, or else in any file of the project."""
    root, places = folder.resolve(), []
    for name, line in _PLACE.findall(text):
        path = Path(os.path.normpath(root / name))
        if path.is_relative_to(root) and os.path.isfile(path) and "site-packages" not in path.parts:
            places.append((path.relative_to(root).as_posix(), int(line)))
    tests = [each for each in places if re.search(r"(?i)test|spec", each[0])]
    return next(iter(tests or places), (None, None))
