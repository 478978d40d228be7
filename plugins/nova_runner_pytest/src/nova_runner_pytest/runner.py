"""Runs the project's own pytest, which reports through its built-in JUnit writer."""

import glob
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Literal

from nova_core.api import CommandResult, NovaError, TestJob, TestResult, TestRunner
from nova_runner_pytest.report import Report, read_report

# Only launchers that stay on this machine: a container couldn't write the report.
_LAUNCHER = re.compile(r"python[\d.]*|pypy[\d.]*|py|coverage|uv|poetry|pdm|pipenv|hatch|pixi")
_PYTEST = ("pytest", "py.test", "pytest-3")
_REPORT_OPTION = re.compile(r"--junit-?xml(?:=(.+))?")
_USAGE_ERROR, _NO_TESTS = 4, 5


class PytestRunner(TestRunner):
    name = "pytest"

    def accepts(self, job: TestJob) -> bool:
        return _options_start(job.argv or ()) is not None

    def run(self, job: TestJob) -> TestResult:
        try:
            done, report = _run(job)
        except NovaError as error:
            return TestResult(job.command, "error", str(error))
        failures = report.failures if report else ()
        return TestResult(job.command, _status(done, report), done.output, failures)

    def narrowed(self, job: TestJob, paths: Sequence[str]) -> Sequence[str] | None:
        """By a pattern, since a path as an argument would be run even if the project ignores it."""
        argv = job.argv or ()
        start = _options_start(argv)
        patterns = [glob.escape(path) for path in paths if path.endswith(".py")]
        only = ["-o", f"python_files={shlex.join(patterns)}"]
        return [*argv[:start], *only, *argv[start:]] if patterns else None


def _options_start(argv: Sequence[str]) -> int | None:
    """Where pytest's own arguments begin."""
    names = [PureWindowsPath(word).name.lower() for word in argv]
    names = [re.sub(r"\.(exe|cmd|bat)$", "", name) for name in names]
    if names and names[0] in _PYTEST:
        return 1
    if names and _LAUNCHER.fullmatch(names[0]):
        for index in range(2, len(names)):
            if names[index - 1].endswith(".py"):
                break
            if names[index] in _PYTEST and names[index - 1] not in ("--with", "--group", "--extra"):
                return index + 1
    return None


def _run(job: TestJob) -> tuple[CommandResult, Report | None]:
    argv = job.argv or ()
    start = _options_start(argv)
    with TemporaryDirectory(prefix="nova-pytest-", ignore_cleanup_errors=True) as temporary:
        if named := _own_report(argv):
            path, extra = job.folder / named, []
        else:
            path = Path(temporary, "report.xml")
            extra = [f"--junitxml={path}", "-o", "junit_family=xunit1"]
        before = _stamp(path)
        done = job.execute([*argv[:start], *extra, *argv[start:]])
        if done.status == _USAGE_ERROR and "unrecognized arguments: --junitxml" in done.output:
            done = job.execute(argv)  # the project has turned the JUnit writer off
        report = read_report(path, job.folder) if _stamp(path) != before else None
    output = re.sub(r"(?m)^-+ generated xml file: .*\n", "", done.output)
    return CommandResult(done.status, output), report


def _own_report(argv: Sequence[str]) -> str | None:
    for word, following in zip(argv, [*argv[1:], None], strict=True):
        if option := _REPORT_OPTION.fullmatch(word):
            return option[1] or following
    return None


def _stamp(path: Path) -> int | None:
    return os.stat(path).st_mtime_ns if os.path.isfile(path) else None


def _status(
    done: CommandResult, report: Report | None
) -> Literal["passed", "failed", "no_tests", "timeout", "error"]:
    if done.status is None:
        return "timeout"
    if report and report.failures:
        return "failed"
    if done.status in (0, _NO_TESTS):
        ran = report.passed if report else re.search(r"\b[1-9]\d* passed\b", done.output)
        return "passed" if ran and done.status == 0 else "no_tests"
    # `error` is for what no patch would mend. A conftest.py that can't import the code is not so.
    if "while loading conftest" in done.output:
        return "failed"
    absent = not report and re.search(r"No module named '?pytest'?$", done.output, re.MULTILINE)
    return "error" if absent or done.status in (3, _USAGE_ERROR) else "failed"
