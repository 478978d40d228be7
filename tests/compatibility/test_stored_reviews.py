"""Unfinished reviews go on from what an earlier release stored.

To record a new format: python -m tests.compatibility.test_stored_reviews fixtures/reviews/FILE
"""

import shutil
import sys
from pathlib import Path

import pytest

from nova_core.api import QuotaReached
from tests.compatibility import recording
from tests.review.script import APPROVE, answer, commit, issue, run, stage, unfinished, verdict

FIXTURES = Path(__file__).with_name("fixtures")
NO_QUOTA = QuotaReached("None left.", delivered=False)
BEFORE, AFTER = ({"app.py": f"def answer():\n    return {value}\n"} for value in (40, 41))


def use_reviews(nova, home, monkeypatch):
    commit(nova, BEFORE)
    nova.write(AFTER)
    run(nova, answer(42), NO_QUOTA, flags=["--until-green", "--session", "green", "--apply"])
    remark = verdict("approve", issue("low", "a stored remark"))
    stage(nova, "review", "--uncommitted", "--secure", replies=[remark, NO_QUOTA])
    shutil.rmtree(nova.root / ".git")


@pytest.fixture(params=sorted(FIXTURES.glob("reviews/*.json")), ids=lambda path: path.stem)
def stored(request, nova, private_home):
    commit(nova, BEFORE)
    recording.unpack(request.param, nova.root, private_home)
    return nova


@pytest.mark.git
def test_the_review_needs_only_its_challenge(stored):
    result = stored.run("resume", replies=[APPROVE])
    assert (result.status, len(result.sent), "a stored remark" in result.out) == (0, 1, True)
    assert [each["id"] for each in unfinished(stored)] == ["green"]


@pytest.mark.git
def test_the_run_still_wants_to_be_green(stored):
    result = stored.run("resume", "green", replies=[APPROVE])
    assert (result.status, len(result.sent)) == (1, 1)
    assert "no `tests` are configured" in result.out


def test_a_run_of_the_first_format_is_listed_and_its_reviewer_is_called_by_its_job(
    nova, private_home
):
    recording.unpack(FIXTURES / "0.2.json", nova.root, private_home)
    (listed,) = [each for each in unfinished(nova) if each["kind"] == "run"]
    assert listed["waitsFor"] == "nova gate approve"
    assert "role: reviewer" in nova.run("reviews", "--audit").out
    result = nova.run("resume", listed["id"])
    assert (result.status, result.sent) == (3, [])


def test_a_gate_of_the_first_format_holds_though_its_run_is_lost(nova, private_home):
    recording.unpack(FIXTURES / "0.2.json", nova.root, private_home)
    for record in nova.state.glob("review/records/*.json"):
        record.unlink()
    result = stage(nova, "run", nova.history()[1]["id"], "--apply", replies=[APPROVE])
    assert (result.status, "an earlier run" in result.out) == (3, True)


if __name__ == "__main__":
    recording.use_everything = use_reviews
    recording.record(Path(__file__).parent / sys.argv[1])
