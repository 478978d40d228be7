import sys
from pathlib import Path

import pytest

from nova_core.api import TestJob
from nova_core.testing import RunnerConformance, runner_job
from nova_runner_pytest.runner import PytestRunner

PYTEST = [sys.executable, "-m", "pytest"]
PASSING = {"test_a.py": "def test_a(): pass"}
MIXED = """\
import json, pytest, app

@pytest.fixture
def broken():
    raise OSError("no disk")

class TestSums:
    @pytest.mark.parametrize("n", [1.5, 2])
    def test_two(self, n):
        assert n == 2, "caf\\xe9 \\0"

def test_app():
    app.load()

def test_setup(broken): ...

def test_long():
    raise ValueError("short\\n" + "x" * 5000)

@pytest.mark.xfail
def test_known():
    assert False
"""


@pytest.fixture
def run(tmp_path):
    def run(files, *options, command=PYTEST):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return PytestRunner().run(runner_job([*command, *options], tmp_path))

    return run


class TestConformance(RunnerConformance):
    @pytest.fixture
    def runner(self):
        return PytestRunner()

    @pytest.fixture
    def command(self):
        return PYTEST


@pytest.mark.parametrize(
    ("command", "accepted"),
    [
        ("pytest -q", True),
        (r"C:\app\.venv\Scripts\PyTest.exe", True),
        ("py -3.12 -m pytest", True),
        ("uv run --with pytest pytest", True),
        ("coverage run -m pytest", True),
        ("uv run --with pytest tox", False),
        ("python check.py pytest", False),
        ("docker run app pytest", False),
        ("npm test", False),
    ],
)
def test_it_takes_only_a_local_pytest(command, accepted):
    job = TestJob(command, tuple(command.split()), Path(), None)
    assert PytestRunner().accepts(job) is accepted


def test_each_failure_has_its_test_place_and_reason(run):
    app = "import json\ndef load():\n    json.loads('')\n"
    result = run({"tests/test_a.py": MIXED, "app.py": app}, "--", "tests")
    assert [(each.test, each.file, each.line) for each in result.failures] == [
        ("tests/test_a.py::TestSums::test_two[1.5]", "tests/test_a.py", 10),
        ("tests/test_a.py::test_app", "app.py", 3),
        ("tests/test_a.py::test_setup", "tests/test_a.py", 5),
        ("tests/test_a.py::test_long", "tests/test_a.py", 18),
    ]
    for failure, reason in zip(result.failures, ["café", "JSON", "no disk", "short"], strict=True):
        assert reason in failure.message
    assert "xxx" not in result.failures[-1].message
    assert "report.xml" not in result.output


def test_a_syntax_error_points_at_the_broken_file(run):
    (failure,) = run({"test_a.py": "import app", "app.py": "\ndef broken(:\n"}).failures
    assert (failure.test, failure.file, failure.line) == ("test_a.py", "app.py", 2)
    assert "SyntaxError" in failure.message


@pytest.mark.parametrize(
    ("files", "options", "status"),
    [
        ({"test_a.py": "import pytest\ndef test_a(): pytest.skip()"}, [], "no_tests"),
        ({"test_a.py": "import os\ndef test_a(): os._exit(0)"}, [], "no_tests"),
        ({"test_a.py": "import os\ndef test_a(): os._exit(139)"}, [], "failed"),
        (PASSING, ["--collect-only"], "no_tests"),
        (PASSING, ["--no-such-option"], "error"),
        (PASSING, ["-p", "no:junitxml"], "passed"),
        ({**PASSING, "conftest.py": "import absent"}, [], "failed"),
    ],
)
def test_unusual_endings(run, files, options, status):
    assert run(files, *options).status == status


def test_a_missing_pytest_is_an_error(run):
    assert run(PASSING, command=[sys.executable, "-S", "-m", "pytest"]).status == "error"


def test_the_users_own_report_is_written_and_read_but_never_a_stale_one(run, tmp_path):
    result = run({"test_a.py": "def test_a(): assert 0"}, "--junitxml", "own.xml")
    assert [(each.file, each.line) for each in result.failures] == [("test_a.py", 1)]
    assert (tmp_path / "own.xml").is_file()
    assert run({}, "--junitxml=own.xml", "--no-such-option").failures == ()
