"""After a patch: the related tests first, none for prose, and only new failures for the model."""

import shutil

import pytest

from nova_core.builtin.failures import failures_in
from nova_core.builtin.narrowing import narrowed
from nova_core.changes.related_tests import is_prose
from tests.core.driver import create, edit, patch

WRITE = ("--approve", "write")
FIX, WRONG = (edit("app.py", "    return 41", f"    return {n}") for n in (42, 40))
OTHER = edit("other.py", "x = 1", "x = 2")
TEST_APP = """import app


def test_small():
    assert app.answer() < 100


def test_answer():
    expected = 41  # SOURCE OF THE TEST
    assert app.answer() >= expected


def test_later():
    pass
"""
TEST_OLD = "def test_old_fault(tmp_path):\n    assert object() == tmp_path, 'OLD FAULT'\n"


@pytest.fixture(params=["python -m pytest -q", "python -m pytest -q && echo through a shell"])
def project(request, nova):
    nova.write({"test_app.py": TEST_APP, "test_old.py": TEST_OLD, "other.py": "x = 1\n"})
    nova.configure(tests=[request.param])
    return nova


def test_old_failures_are_named_to_the_person_and_cost_no_message(project):
    result = project.fix(patch(FIX), flags=WRITE)
    assert len(result.sent) == 1
    assert "Failing without the patch too" in result.err
    assert "test_old_fault. Nothing else fails" in result.err


def test_a_new_failure_goes_with_its_values_and_its_source_until_it_is_mended(project):
    mend = edit("app.py", "    return 40", "    return 42")
    _, first, second = project.fix(patch(WRONG), patch(OTHER), patch(mend), flags=WRITE).sent
    assert all(text in first for text in ("assert 40 >= 41", "SOURCE OF THE TEST"))
    assert not any(text in first for text in ("OLD FAULT", "test_small", "test_later"))
    assert ("assert 40 >= 41" in second, "OLD FAULT" in second) == (True, False)


def test_an_old_failure_that_the_task_is_about_goes_to_the_model(project):
    sent = project.fix(patch(FIX), task="Make test_old_fault pass", flags=WRITE).sent
    assert "OLD FAULT" in sent[1]


def test_an_installed_package_does_not_make_a_new_failure_look_old(nova, monkeypatch):
    nova.write({"lib/shop/__init__.py": "total = 1\n"})
    nova.write({"test_it.py": "import shop\ndef test_total():\n    assert shop.total == 1\n"})
    monkeypatch.setenv("PYTHONPATH", str(nova.root / "lib"))
    nova.configure(tests=["python -m pytest -q"])
    broken = patch(edit("lib/shop/__init__.py", "total = 1", "total = 2"))
    assert "assert 2 == 1" in nova.fix(broken, flags=WRITE).sent[1]


def test_related_tests_come_first_and_a_failure_there_spares_the_rest(nova):
    slow = "def test_slow():\n    open('../slow ran', 'w')\n"
    nova.write({"test_app.py": TEST_APP, "test_a_slow_one.py": slow})
    nova.configure(tests=["python -m pytest -q"], repairRounds=0)
    assert nova.land(WRONG).status == 1
    assert not (nova.root.parent / "slow ran").exists()
    assert nova.land(edit("app.py", "    return 40", "    return 42")).status == 0
    assert (nova.root.parent / "slow ran").exists()


def test_a_suggestion_that_the_configured_tests_cover_is_not_asked_about(nova):
    nova.write({"test_app.py": TEST_APP, "test_more.py": "def test_it(): pass\n"})
    nova.configure(tests=["python -m pytest -q"])
    result = nova.fix(patch(FIX, tests=["pytest test_app.py -q"]), answers=["y"])
    assert ("Tests: passed" in result.err, "suggests testing" in result.err) == (True, False)


def test_a_change_to_prose_runs_no_test(nova):
    nova.configure(tests=["python -c \"open('ran', 'w')\""])
    assert "only prose" in nova.land(create("docs/a.md", "Hello"), create("LICENSE", "MIT")).err
    assert not (nova.root / "ran").exists()
    assert not any(map(is_prose, ["requirements.txt", "tests/expected.md", "a.py", "news.py"]))


def test_the_person_sees_the_failure_and_the_rest_on_a_key(nova):
    noisy = "def test_noisy(capsys):\n    with capsys.disabled(): print('NOISE\\nmore')\n"
    nova.write({"test_app.py": noisy + TEST_APP})
    nova.configure(tests=["python -m pytest -q"])
    result = nova.fix(patch(WRONG), answers=["y", "o", "n"])
    assert ("assert 40 >= 41" in result.err, "NOISE" in result.err) == (True, False)
    assert ("NOISE" in result.out, len(result.sent)) == (True, 1)
    assert "NOISE" in nova.shell("/test", "/output", answers=()).out


@pytest.mark.parametrize("arguments", ["-k small", "test_app.py"])
def test_test_passes_its_arguments(nova, arguments):
    nova.write({"test_app.py": TEST_APP, "test_old.py": TEST_OLD})
    nova.configure(tests=["python -m pytest -q ."])
    assert "Tests: passed" in nova.shell(f"/test {arguments}", answers=()).err


def test_the_persons_own_command_holds_until_nova_toml_names_one(nova):
    nova.write({"test_app.py": TEST_APP})
    nova.fix(patch(FIX), answers=["y", "python -c \"open('mine', 'a').write('x')\""])
    nova.write({"nova.toml": "tests = ['python -m pytest -q']\n"})
    nova.land(create("b.py", "b = 1"))
    nova.run("trust", "--yes")
    assert "python -m pytest" in nova.land(create("c.py", "c = 1")).err
    assert nova.read("mine") == "x"


NODE_TESTS = """const { test } = require('node:test'), assert = require('assert');
test('is old', () => assert.equal('OLD' + ' FAULT', ''));
test('adds', () => {
  // SOURCE OF THE TEST
  assert.strictEqual(require('../sum') + require('dependency'), 3);
});
"""


@pytest.mark.skipif(not shutil.which("npm"), reason="needs Node.js")
@pytest.mark.parametrize("reporter", ["tap", "spec"])
def test_the_same_holds_for_a_javascript_project(nova, reporter):
    script = f"node --test --test-reporter={reporter} test/a.test.js test/sum.test.js"
    nova.write({"package.json": f'{{"scripts": {{"test": "{script}"}}}}', "test/a.test.js": ""})
    nova.write({"sum.js": "module.exports = 1\n", "test/sum.test.js": NODE_TESTS})
    nova.write({"node_modules/dependency/index.js": "module.exports = 2\n"})
    nova.configure(tests=["npm test"], repairRounds=1)
    told = nova.fix(patch(edit("sum.js", "module.exports = 1", "module.exports = 5")), flags=WRITE)
    assert all(text in told.sent[1] for text in ("7 !== 3", "SOURCE OF THE TEST"))
    assert ("OLD FAULT" in told.sent[1], "not for the model: is old" in told.err) == (False, True)


OUTPUTS = {
    "sum > deep > adds": (
        "  1) adds\n\n  9 passing\n  1 failing\n\n  1) sum\n       deep\n         adds:\n\n"
        "      AssertionError: 1 == 2\n      at Context.<anonymous> (app.py:2:1)\n"
        "      at process (node:internal/timers:4:2)\n"
    ),
    "sum \u203a adds": (
        "FAIL a.js\n  \u25cf sum \u203a adds\n\n    1 == 2\n\n      at Object.x (app.py:2:8)\n\n"
        "Test Suites: 1 failed\nTests:       1 failed, 9 passed\n"
    ),
    "a.js > adds": " FAIL  a.js > adds\n1 == 2\n \u276f app.py:2:4\n\u23af\u23af[1/1]\n 9 passed\n",
    "TestAdds": "--- FAIL: TestAdds (0.00s)\n    app.py:2: 1 == 2\nFAIL\nok  other 9 passed\n",
    "t::adds": "---- t::adds stdout ----\npanicked at app.py:2:9:\n1 == 2\n\nfailures:\n 9 pass",
    "Shop.Sums.Adds(a: 1)": (
        "  Failed Shop.Sums.Adds(a: 1) [< 1 ms]\n  Error Message:\n   1 == 2\n  Stack Trace:\n"
        "     at Shop.Sums.Adds() in app.py:line 2\n\nFailed!  - Failed:     1, 9 passed\n"
    ),
    "shop.SumTest.adds": (
        "[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 1 s <<< FAILURE!\n"
        "[ERROR] shop.SumTest.adds -- Time elapsed: 0.01 s <<< FAILURE!\n1 == 2\n"
        "\tat shop.SumTest.adds(app.py:2)\n\n[INFO] 9 passed\n"
    ),
    "test_adds (t.T.test_adds)": (
        f"{'=' * 70}\nFAIL: test_adds (t.T.test_adds)\n{'-' * 70}\n"
        f'  File "app.py", line 2\nAssertionError: 1 == 2\n\n{"-" * 70}\nRan 9 tests\n'
    ),
}


@pytest.mark.parametrize("name", OUTPUTS)
def test_failures_are_picked_out_of_the_usual_reports(nova, name):
    (failure,) = failures_in(OUTPUTS[name], nova.root)
    assert (failure.test, failure.file, failure.line) == (name, "app.py", 2)
    assert "1 == 2" in failure.message
    assert not any(text in failure.message for text in ("node:", "9 pass", "Ran 9"))


@pytest.mark.parametrize(
    "output",
    [
        OUTPUTS["sum > deep > adds"].replace("1 failing", "2 failing"),
        OUTPUTS["TestAdds"] + "FAIL\tshop [build failed]\n",
    ],
)
def test_a_list_that_would_be_partial_is_not_given(nova, output):
    assert failures_in(output, nova.root) == ()


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("mocha -r test/env.js test/ test/slow/", "-r test/env.js test/a.js test/slow/b.js"),
        ("mocha", "test/a.js"),
        ("jest --ci", "--ci test/a.js test/slow/b.js test/live/c.js"),
        ("eslint . && mocha", None),
        ("./run-tests", None),
    ],
)
def test_a_narrowed_command_runs_nothing_that_the_whole_would_not(nova, script, expected):
    paths = ["test/a.js", "test/slow/b.js", "test/live/c.js"]
    nova.write(dict.fromkeys([*paths, "test/env.js", "node_modules/.bin/x"], ""))
    nova.write({"package.json": f'{{"scripts": {{"test": "{script}"}}}}'})
    argv = narrowed(["npm", "test"], nova.root, paths)
    assert (argv and " ".join(argv[1:])) == expected


def test_a_last_step_that_is_the_projects_test_command_runs_as_its_tests(project):
    (tests,) = project.app().suite.configured()
    result = project.fix(patch(FIX, lastCommand=tests.split(" && ")[0]), answers=["y", "n"])
    assert ("Run it?" in result.err, len(result.sent)) == ("&&" in tests, 1)
