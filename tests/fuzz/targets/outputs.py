"""What a program prints: searched for failed tests and for private lines, and made short."""

from nova_core.builtin.failures import failures_in
from nova_core.history.only_copies import named_sources
from nova_core.masking import git_output, private_lines, reach
from nova_core.system.condensing import condensed
from nova_core.system.output import decode_output
from nova_core.system.screen import as_displayed
from nova_runner_pytest.report import read_report

PRIVATE_LINE = "Ada Example,ada@example.org,0123 456 789"
SEEDS = [
    "  1 failing\n\n  1) app\n       adds:\n     Error: no\n      at f (test/a.js:3:1)\n",
    "  \u25cf app > adds\n\n    expected 1\n\nTests:       1 failed, 2 total\n",
    "not ok 1 - adds\n  ---\n  error: no\n  ...\n# fail 1\n",
    "--- FAIL: TestA (0s)\n  a_test.go:4: no\n",
    "---- a::adds stdout ----\npanicked at src/a.rs:2:5\ntest result: FAILED. 0 passed; 1 failed\n",
    "___ test_a ___\n\nE   assert 1\n\ntest_a.py:2: AssertionError\n=== 1 failed in 0.1s ===\n",
    '<testsuite tests="1"><testcase classname="t" name="a" file="t.py" line="2">'
    '<failure message="no">t.py:3: no</failure></testcase></testsuite>',
    f'diff --git a/x b/x\n--- "a/l\\303\\251.csv"\n+++ b/x\n@@ -1 +1 @@ f\n-{PRIVATE_LINE}\n+y\n',
    f"HEAD:list.csv:3:{PRIVATE_LINE}\nlist.csv-4-other\n\x1b[31m50%\r\x1b[K100%\x1b[0m\n",
    "cd ../a && tar -C '~/b c' -cf x.tar *.txt $HOME",
]
TOKENS = ["\n", "@@ ", "--- ", "+++ ", ":1:", "_ ", "\x1b[", "\r", " failed", "9" * 5000, "&amp;"]


def check(data, folder):
    root, text = folder / "project", as_displayed(decode_output(data))
    failures_in(text, root)
    (report := root / "report.xml").write_bytes(data)
    read_report(report, root)
    named_sources(text[:2000].replace("/", "_"), root, "", lambda _: False)
    git_output.without_labelled_lines(text, lambda path, _: path.endswith(".csv"))
    if reach.may_lose_labels(command := f"git log {text[:2000]}"):
        reach.roams(command, [])
    printed, found = f"{text}\n{PRIVATE_LINE}\n{text}", set()
    theirs = [private_lines.PrivateText(f"{PRIVATE_LINE}\n{text[:500]}", is_settings=True)]
    output, clock = private_lines.Haystack(printed, has_cut_lines=True), private_lines.Clock()
    output.collect(found, theirs, clock)
    output.collect_excerpts(found, theirs, clock)
    masked = condensed(private_lines.folded(private_lines.without(printed, found)))
    assert PRIVATE_LINE not in masked.split("\n")
