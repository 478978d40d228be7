"""`nova review` on a person's own changes."""

import io
import json
import re

import pytest

from nova_core.api import QuotaReached
from tests.core.driver import create, edit, need, patch, token
from tests.review.script import APPROVE, commit, git, issue, stage, unfinished, verdict

pytestmark = pytest.mark.git

STEPS = "".join(f"    step_{n} = {n}\n" for n in range(12))
BEFORE = f"def total(prices):\n{STEPS}    return sum(prices)\n"
AFTER = BEFORE.replace("sum(prices)", "sum(prices[1:])")
FLAW = issue("high", "skips a price") | {"file": "shop.py", "line": 9, "quote": "sum(prices[1:])"}
FIX = edit("shop.py", "    return sum(prices[1:])", "    return sum(prices[0:])")
BLOCK = verdict("block", FLAW)


@pytest.fixture
def nova(nova, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    commit(nova, {"shop.py": BEFORE, "AGENTS.md": "Prices are in cents.\n"})
    nova.write({"shop.py": AFTER})
    return nova


def review(nova, *replies, flags=(), which="--uncommitted", answers=None):
    return stage(nova, "review", which, *flags, replies=replies, answers=answers)


def test_one_message_finds_the_flaw_at_its_true_line_and_prepares_the_fix(nova):
    nova.finders = None
    result = review(nova, BLOCK | {"patch": FIX}, flags=["--json"])
    (message,), facts = result.sent, result.json()
    assert "Prices are in cents." in message
    assert "def total(prices):" in message
    assert [(x["file"], x["line"]) for x in facts["findings"]] == [("shop.py", 14)]
    assert (result.status, facts["verdict"], nova.read("shop.py")) == (1, "block", AFTER)
    assert nova.run("reviews", facts["id"], "--json").json() == facts
    assert nova.run("apply", "--yes").status == 0
    assert "prices[0:]" in nova.read("shop.py")
    assert (nova.run("undo", "--yes").status, nova.read("shop.py")) == (0, AFTER)
    assert unfinished(nova) == []


def test_a_fix_in_a_code_block_beside_the_object_costs_no_message(nova):
    result = review(nova, f"```json\n{json.dumps(BLOCK)}\n```\nThe fix:\n```diff\n{FIX}```")
    assert (len(result.sent), nova.statuses()) == (1, ["PREPARED"])


def test_the_reviewer_may_read_before_it_approves(nova):
    result = review(nova, need("app.py"), APPROVE)
    assert "return 41" in result.sent[1]
    assert (result.status, result.out.splitlines()[-1]) == (0, "Verdict: approve")


def test_a_fix_that_does_not_fit_loses_no_finding_and_another_can_be_asked_for(nova):
    result = review(nova, BLOCK | {"patch": edit("shop.py", "absent", "x")})
    assert (result.status, len(result.sent), nova.history()) == (1, 1, [])
    assert "[high] shop.py:14: skips a price" in result.out
    name = re.search(r"nova review (\S+) --fix", result.err)[1]
    paused = review(nova, QuotaReached("None left.", delivered=False), which=name, flags=["--fix"])
    assert (paused.status, len(unfinished(nova))) == (3, 1)
    mended = nova.run("resume", "--approve", "write", replies=[patch(FIX)])
    assert "skips a price" in mended.sent[0]
    assert (len(mended.sent), nova.statuses(), unfinished(nova)) == (1, ["APPLIED"], [])


def test_a_person_is_offered_a_fix_when_the_reply_has_none(nova):
    review(nova, BLOCK, patch(FIX), answers=["yes", "approve"])
    assert nova.statuses() == ["APPLIED"]


def test_a_person_is_asked_before_a_change_takes_many_messages(nova):
    nova.write({"big.py": "".join(f"value_{n} = {n}\n" for n in range(20_000))})
    declined = review(nova, answers=["no"])
    assert (declined.status, declined.sent) == (1, [])
    assert "Nothing was sent" in declined.err
    assert len(review(nova, *[APPROVE] * 12, answers=["yes"]).sent) > 3


def test_a_risky_fix_is_not_applied_by_a_standing_approval(nova):
    risky = BLOCK | {"patch": create("m.sql", "DROP TABLE users;")}
    review(nova, risky, flags=["--approve", "write"])
    assert nova.statuses() == ["PREPARED"]


def test_local_findings_are_folded_in_and_what_was_not_sent_is_named(nova):
    lock = "".join(f'name = "package-{n}"\n' for n in range(5000))
    nova.write({".env": f"KEY={token()}\n", "logo.png": b"\x89PNG\0\0", "poetry.lock": lock})
    git(nova, "add", "-A")
    result = review(nova, APPROVE, which="--staged", flags=["--json"])
    facts = result.json()
    assert (result.status, facts["verdict"], len(result.sent)) == (1, "block", 1)
    assert [facts["findings"][0][key] for key in ("source", "file", "line")] == ["check", ".env", 1]
    assert {x["file"] for x in facts["notReviewed"]} == {".env", "logo.png", "poetry.lock"}
    assert token() not in result.text + result.all_sent + nova.stored_text()


def test_what_needs_a_person_exits_with_3(nova):
    nova.write({"m.sql": "DROP TABLE users;\n"})
    assert review(nova, APPROVE).status == 3


def test_nothing_to_review_sends_and_creates_nothing(nova):
    result = review(nova, which="--staged")
    assert (result.status, result.sent, nova.state.exists()) == (0, [], False)
    assert "There are no staged changes" in result.out
    assert "not staged): shop.py" in result.out


def test_a_range_is_reviewed_from_another_branch_which_its_fix_leaves_alone(nova):
    git(nova, "switch", "-c", "feature")
    commit(nova, {"shop.py": "import os\n" + AFTER})
    git(nova, "switch", "main")
    early = issue("low") | {"file": "shop.py", "line": 1, "quote": "step_5 = 5"}
    fix = edit("shop.py", "    step_5 = 5", "    step_5 = 6")
    result = review(nova, verdict("block", FLAW, early, patch=fix), which="main..feature")
    assert "+    return sum(prices[1:])" in result.sent[0]
    assert re.findall(r"shop.py:(\d+)", result.out) == ["15", "8"]
    assert "Check that branch out" in result.err
    assert (len(result.sent), nova.history()) == (1, [])


def test_a_mistake_is_named_and_never_built(nova):
    for arguments, status, words in [
        (["review", "main..nope"], 1, "'nope' is no branch"),
        (["review", "main"], 2, "--base main"),
        (["review", "shop.py"], 2, "not a task"),
        (["run", "main..feature"], 2, "nova review main..feature"),
        (["review", "--staged", "--uncommitted"], 2, "only one"),
        (["review", "--base", ""], 2, "empty"),
        (["review", "--staged", "--apply"], 2, "--approve write"),
    ]:
        result = stage(nova, *arguments)
        assert (result.status, words in result.err, result.sent) == (status, True, []), arguments
    assert not nova.state.exists()


def test_secure_adds_a_challenge_and_a_pause_before_it_repeats_nothing(nova):
    assert review(nova, APPROVE, flags=["--secure", "--max-messages", 1]).status == 3
    result = nova.run("resume", replies=[BLOCK])
    assert (result.status, len(result.sent)) == (1, 1)
    assert "adversarial" in result.sent[0]


def test_an_unmet_criterion_fails_an_approved_review(nova):
    unmet = verdict("approve", criteria=[{"id": 1, "met": False, "evidence": "it skips one"}])
    result = review(nova, unmet, flags=["Speed it up", "--criterion", "Every price counts"])
    assert "Speed it up" in result.sent[0]
    assert (result.status, "(Every price counts) is not met" in result.out) == (1, True)


def paste(nova):
    paused = nova.run("review", "--uncommitted", "--provider", "paste")
    assert (paused.status, [x["kind"] for x in unfinished(nova)]) == (3, ["review"])
    return nova.root / re.search(r"Save it as (.*), then", paused.err)[1]


def test_a_pasted_review_is_finished_by_resume_though_a_file_has_appeared(nova):
    nova.write({".gitignore": "*.log\n"})
    paste(nova).write_text(json.dumps(BLOCK))
    nova.write({"later.txt": "notes\n"})
    result = nova.run("resume")
    assert (result.status, "shop.py:14" in result.out) == (1, True)
    assert "(changed after the review was sent): later.txt" in result.out
    assert (nova.run("usage", "--json").json()["messages"], unfinished(nova)) == (1, [])


def test_an_answer_about_an_older_version_approves_nothing(nova):
    paste(nova).write_text(json.dumps(APPROVE))
    nova.write({"shop.py": AFTER + "total(None)\n"})
    result = nova.run("resume")
    assert (result.status, "have changed since" in result.err) == (3, True)


def test_after_an_interruption_the_same_command_goes_on_with_the_same_review(nova):
    assert review(nova, KeyboardInterrupt()).status == 130
    (listed,) = unfinished(nova)
    assert review(nova, APPROVE, flags=["--json"]).json()["id"] == listed["id"]


def test_the_shell_reviews_what_is_uncommitted(nova):
    assert "shop.py:14" in nova.shell("/review", replies=[BLOCK]).out


def test_an_option_does_not_change_what_the_shell_reviews(nova):
    assert "shop.py:14" in nova.shell("/review --no-fix", replies=[BLOCK]).out


def test_a_commits_id_is_not_taken_for_a_patchs(nova):
    name = (nova.root / ".git/refs/heads/main").read_text()[:20]
    result = stage(nova, "review", name)
    assert (result.status, f"--base {name}" in result.err) == (2, True)
    assert "--base REF" in nova.run("check", name).err


@pytest.mark.parametrize(
    "keys",
    [
        ("Issues", "Severity", "File", "Line", "Summary", "Suggested Fix"),
        ("findings", "severity", "filePath", "lineNumber", "message", "suggestedFix"),
        ("issues", "severity", "path", "lines", "problem", "fix"),
    ],
)
def test_a_finding_is_kept_whatever_its_keys_are_called(nova, keys):
    found = dict(zip(keys[1:], ["high", "shop.py", 14, "skips a price", "Sum all"], strict=True))
    result = review(nova, {keys[0]: [found], "verdict": "Approve"})
    assert "[high] shop.py:14: skips a price\n    Fix: Sum all" in result.out
    assert (result.status, len(result.sent)) == (1, 1)
