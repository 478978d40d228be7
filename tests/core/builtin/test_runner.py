import sys
from pathlib import Path

import pytest

from nova_core.api import CommandResult, TestJob
from nova_core.builtin.runner import BuiltinRunner
from nova_core.testing import RunnerConformance, runner_job

CARGO_EMPTY = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored\n"
GO_EMPTY = "?   \texample.com/a\t[no test files]\n"


class TestConformance(RunnerConformance):
    @pytest.fixture
    def runner(self):
        return BuiltinRunner()

    @pytest.fixture
    def command(self):
        return [sys.executable, "-m", "unittest"]


def status_of(status, output, command="make test"):
    job = TestJob(command, None, Path(), lambda _: CommandResult(status, output))
    return BuiltinRunner().run(job).status


@pytest.mark.parametrize("status", [0, 1])
@pytest.mark.parametrize(
    "output",
    [
        "===== no tests ran in 0.01s =====",
        "2 skipped, 1 warning in 0.01s",
        "3 tests collected in 0.01s",
        "Ran 0 tests in 0.000s\n\nOK",
        "Ran 2 tests in 0.000s\n\nOK (skipped=2)",
        "No tests found, exiting with code 0",
        "Tests:       3 skipped, 3 total",
        "No test files found, exiting with code 0",
        "Error: no test specified",
        "\n  0 passing (1ms)",
        "# tests 0\n# pass 0\n# fail 0",
        GO_EMPTY + "ok  \texample.com/b\t0.002s [no tests to run]",
        CARGO_EMPTY * 2,
        "[INFO] No tests to run.\n[INFO] BUILD SUCCESS",
        "> Task :app:test NO-SOURCE",
        "No test is available in a.dll.",
        "0 examples, 0 failures",
        "No tests executed!",
        "No tests were found!!!",
    ],
)
def test_an_empty_run_is_never_a_pass(status, output):
    assert status_of(status, output) == "no_tests"


@pytest.mark.parametrize(
    "output",
    [
        "",
        "Ran 10 tests in 0.1s\n\nOK (skipped=1)",
        "  10 passing",
        "1 passed, 2 skipped in 0.01s",
        "test result: ok. 3 passed; 0 failed\n" + CARGO_EMPTY,
        GO_EMPTY + "ok  \texample.com/b\t0.002s",
        "> Task :a:test NO-SOURCE\n> Task :b:test\n",
        "check that no tests ran ... ok",
    ],
)
def test_a_run_that_exits_0_passes(output):
    assert status_of(0, output) == "passed"


def test_an_empty_suite_does_not_hide_a_failure():
    assert status_of(1, GO_EMPTY + "FAIL\texample.com/b [build failed]") == "failed"
    assert status_of(2, "collected 0 items / 1 error") == "failed"


def test_status_5_means_no_tests_only_where_it_does():
    assert (status_of(5, "", "pytest -qq"), status_of(5, "")) == ("no_tests", "failed")


def test_a_missing_program_is_a_result(tmp_path):
    result = BuiltinRunner().run(runner_job("no-such-program", tmp_path))
    assert result.status == "error"
    assert "no-such-program" in result.output
