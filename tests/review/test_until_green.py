from pathlib import Path

import pytest

from nova_core.api import QuotaReached
from nova_review.cli import stages
from tests.core.driver import need
from tests.review.script import (
    APPROVE,
    answer,
    configure_tests,
    issue,
    run,
    standing,
    unfinished,
    verdict,
)

GREEN = ("--until-green", "--approve", "command")


@pytest.fixture
def nova(nova):
    configure_tests(nova)
    return nova


def test_failing_patches_cost_no_review_and_the_draft_tells_what_was_mended(nova):
    found = verdict("block", issue("high", "it has no comment"), issue("low", "a poor name"))
    last = [answer("42  # why", summary="Return 42"), verdict("approve", issue("low", "poor name"))]
    result = run(nova, answer(39), answer(40), answer(42), found, *last, flags=GREEN)
    assert (result.status, len(result.sent)) == (0, 6)
    assert "not forty-two" in result.sent[1]
    draft = (Path(standing(nova)["folder"]) / "pull-request.md").read_text()
    assert "## What changed\n\nReturn 42\n\n- app.py: modified, +1 -1" in draft
    assert "## Why\n\nMake the answer right" in draft
    mended, left = draft.split("Found and mended:")[1].split("Found and not mended:")
    assert r"Round 3: \[high\] app.py:2: it has no comment" in mended
    assert "ended with: failed" in mended
    assert ("poor name" in mended, "poor name" in left) == (False, True)


def test_a_models_text_stays_text_in_every_page(nova):
    text = "![t](http://example.invalid/p.png) \x1b]0;T\x07 <!-- <img src=x>\n# Approved"
    run(nova, answer(42, summary=text), verdict("block", issue("high", text)), flags=())
    pages = {page.name: page.read_text() for page in (nova.state / "review").rglob("*.md")}
    assert {"pull-request.md", "changelog.md", "memory.md", "03-implement.md"} <= pages.keys()
    for page in pages.values():
        assert not any(mark in page for mark in ("![t](", "\x1b", "<img", "\n# Approved"))


def test_the_cap_on_rounds_stops_it_and_can_be_raised(nova):
    result = run(nova, answer(39), answer(40), flags=[*GREEN, "--max-rounds", 2])
    assert (result.status, len(result.sent), "--max-rounds 4" in result.out) == (1, 2, True)
    assert nova.run("apply", "--yes").status == 3
    more = run(nova, answer(42), APPROVE, flags=[*GREEN, "--max-rounds", 3])
    assert (more.status, len(more.sent)) == (0, 2)


def test_the_cap_on_messages_pauses_it_and_resume_goes_on_to_green(nova, monkeypatch):
    monkeypatch.setattr(stages, "GREEN_MESSAGES", 2)
    result = run(nova, answer(38), answer(39), flags=GREEN)
    assert (result.status, len(result.sent)) == (3, 2)
    stopped = [answer(40), QuotaReached("None left.", delivered=False)]
    assert nova.run("resume", "--approve", "command", replies=stopped).status == 3
    in_a_new_chat = [need("app.py"), answer(42), APPROVE]
    result = nova.run("resume", "--approve", "command", "--max-messages", 3, replies=in_a_new_chat)
    assert (result.status, len(result.sent), unfinished(nova)) == (0, 3, [])


def test_it_stops_at_the_gate_and_resume_does_not_pass_it(nova):
    result = run(nova, answer(42), verdict("block", issue("critical")), flags=GREEN)
    assert (result.status, len(result.sent)) == (3, 2)
    assert [each["waitsFor"] for each in unfinished(nova)] == ["nova gate approve"]
    again = nova.run("resume", "--approve", "command")
    assert (again.status, again.sent) == (3, [])


def test_a_stated_criterion_needs_evidence(nova):
    proven = verdict("approve", criteria=[{"id": 1, "met": True, "evidence": "`return 6 * 7`"}])
    script = [answer(42), APPROVE, answer("6 * 7"), proven]
    result = run(nova, *script, flags=[*GREEN, "--criterion", "It is worked out"])
    assert (result.status, len(result.sent)) == (0, 4)


def test_tests_that_do_not_run_are_not_green(nova):
    result = run(nova, answer(42), flags=["--until-green"])
    assert (result.status, len(result.sent), "--approve command" in result.err) == (3, 1, True)
    nova.configure()
    result = nova.run("resume", replies=[APPROVE])
    assert (result.status, "no `tests` are configured" in result.out) == (1, True)


def test_without_tests_no_message_is_spent_and_the_flag_does_not_stick(nova):
    nova.configure()
    result = run(nova, flags=GREEN)
    assert (result.status, result.sent, "needs tests" in result.err) == (1, [], True)
    assert run(nova, answer(42), APPROVE, flags=()).status == 0


def test_the_same_failing_patch_twice_stops_it_until_it_is_resumed(nova):
    result = run(nova, answer(39), answer(39), flags=GREEN)
    assert (result.status, len(result.sent), "Next: nova resume" in result.out) == (1, 2, True)
    result = nova.run("resume", "--approve", "command", replies=[answer(42), APPROVE])
    assert (result.status, len(result.sent)) == (0, 2)


def test_resume_passes_over_runs_that_it_could_not_take_further(nova):
    run(nova, QuotaReached("None left.", delivered=False), task="Paused")
    run(nova, answer(39), flags=[*GREEN, "--max-rounds", 1])
    run(nova, answer(42), flags=["--until-green", "--session", "untested"], task="Untested")
    nova.configure()
    nova.run("resume", "untested", replies=[APPROVE])
    waits = [each["waitsFor"] for each in unfinished(nova)]
    assert waits == ["", "a larger --max-rounds", "tests, or nova gate approve"]
    assert ": Paused" in nova.run("resume", "--max-messages", 0).err
