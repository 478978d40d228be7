"""The test runner that takes any command, and goes by its exit status."""

import re
from collections.abc import Sequence
from typing import Literal

from nova_core.api import CommandResult, NovaError, TestJob, TestResult, TestRunner
from nova_core.builtin.failures import failures_in
from nova_core.builtin.narrowing import narrowed

_NONE_RAN = re.compile(
    r"""^[ \t=]*(?:
        no\ tests\ ran\b | collected\ 0\ items$                                 # pytest
      | (?:\d+\ (?:skipped|deselected|warnings?),?\ )+in\ [\d.]+s
      | \d+\ tests?\ collected\ in\b
      | Ran\ 0\ tests\b                                                         # unittest
      | No\ tests?\ (?:files\ |were\ )?found\b | Error:\ No\ test\ files\ found  # Jest, CTest
      | Tests:?\ +(?:\d+\ (?:skipped|todo),?\ )+(?:\d+\ total|\(\d+\))
      | Error:\ no\ test\ specified | npm\ (?:ERR!|error)\ Missing\ script:\ "?test
      | 0\ passing\b | [\#\u2139]\ pass\ 0$ | 1\.\.0\b                          # Mocha, Node, TAP
      | (?:\?|ok)\s+\S+\s.*\[no\ test(?:\ files|s\ to\ run)\]                   # Go
      | test\ result:\ ok\.\ 0\ passed                                          # Cargo
      | (?:\[\w+\]\ )?(?:No\ tests\ to\ run|Tests\ are\ skipped|Tests\ run:\ 0,) # Maven
      | >\ Task\ \S*:test\ (?:NO-SOURCE|SKIPPED)                                # Gradle
      | No\ test\ (?:is\ available|matches\ the\ given)                         # .NET
      | 0\ (?:examples|runs|tests|specs),                                       # Ruby, Elixir
      | No\ tests\ executed                                                     # PHPUnit
    )""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
# One command often runs several suites, and an empty one among them doesn't void the rest.
_SOME_RAN = re.compile(
    r"""\b[1-9]\d*\ (?:passed|passing|failed|failing|failures?|errors?|examples?,|runs,|tests?,)
      | ^Ran\ [1-9] | ^[\#\u2139]\ (?:pass|fail)\ [1-9] | Tests\ run:\ [1-9] | Passed:\ +[1-9]
      | ^ok\s+(?!.*(?:\[no\ tests\ to\ run\]|\#\ SKIP)) | ^(?:---\ )?FAIL\b | ^not\ ok\b
      | ^>\ Task\ \S*:test(?:\ UP-TO-DATE|\ FROM-CACHE|\ FAILED)?$ | ^OK\ \([1-9]
      | ^error(?:\[\w+\])?:\ could\ not\ compile | BUILD\ FAIL""",
    re.MULTILINE | re.VERBOSE,
)
_ALL_SKIPPED = re.compile(r"^Ran (\d+) tests? in \S+\s+OK \(skipped=\1\)", re.MULTILINE)
_EMPTY_IS_5 = re.compile(r"\b(?:pytest|py\.test|unittest)\b")


class BuiltinRunner(TestRunner):
    name = "builtin"

    def accepts(self, job: TestJob) -> bool:
        return True

    def run(self, job: TestJob) -> TestResult:
        try:
            done = job.execute(job.command)
        except NovaError as error:
            return TestResult(job.command, "error", str(error))
        status = _status(job.command, done)
        failures = failures_in(done.output, job.folder) if status == "failed" else ()
        return TestResult(job.command, status, done.output, failures)

    def narrowed(self, job: TestJob, paths: Sequence[str]) -> Sequence[str] | None:
        return narrowed(job.argv or (), job.folder, paths)


def _status(
    command: str, done: CommandResult
) -> Literal["passed", "failed", "no_tests", "timeout"]:
    if done.status is None:
        return "timeout"
    if done.status == 5 and _EMPTY_IS_5.search(command):
        return "no_tests"
    output = _ALL_SKIPPED.sub("Ran 0 tests", done.output)
    if _NONE_RAN.search(output) and not _SOME_RAN.search(output):
        return "no_tests"
    return "passed" if done.status == 0 else "failed"
