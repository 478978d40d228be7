import json
import subprocess
import sys
from pathlib import Path

import pytest

from nova_core.api import QuotaReached
from nova_core.outbound.routes import proposals
from nova_core.testing import ScriptedProvider
from tests.core.driver import create, edit, need, patch, reply, token
from tests.review.script import (
    APPROVE,
    PROFILE,
    TASK,
    answer,
    configure_tests,
    issue,
    run,
    stage,
    standing,
    unfinished,
    untouched,
    verdict,
)

PLAN = reply(
    "DONE",
    summary="Ideas:\n- a constant\n- a table\n\n**Decided**: a constant\nFiles:\n- `app.py`\n"
    "## Acceptance criteria\n1. It returns 42\n2. Nothing else changes",
)
WITH_TESTS = ("--approve", "command")


def test_the_example_plays():
    script = Path(__file__).parents[2] / "examples" / "review" / "play.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "[critical] notes.py:15" in done.stderr
    assert "instr(title, ?)" in done.stdout.partition("notes.py is now")[2]


@pytest.mark.git
def test_the_example_of_a_branch_plays():
    script = Path(__file__).parents[2] / "examples" / "review" / "branch.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "[critical] notes.py:15: remove() ignores the owner" in done.stdout
    assert "owner = ? AND" in done.stdout.partition("notes.py is now")[2]


def test_installing_changes_nothing_about_fix(nova):
    nova.fix(patch(create("m.sql", "DROP TABLE users;")), flags=["--approve", "write"])
    assert nova.statuses() == ["APPLIED"]
    assert not (nova.state / "review").exists()


def test_a_run_costs_two_messages_says_so_first_and_applies_nothing(nova):
    result = run(nova, answer(42), APPROVE, flags=["--approve", "all"])
    assert (result.status, len(result.sent)) == (0, 2)
    assert "at least 2 messages" in result.err.splitlines()[0]
    assert nova.run("usage").out.splitlines()[1].split()[0] == "2"
    assert untouched(nova)
    assert nova.run("apply", "--yes").status == 0


def test_apply_lands_a_ready_patch_and_json_is_alone_on_stdout(nova):
    facts = run(nova, answer(42), APPROVE, flags=["--apply", "--json"]).json()
    assert (facts["verdict"], facts["applied"], untouched(nova)) == ("approve", True, False)


def test_apply_is_no_answer_to_what_needs_a_person(nova):
    nova.write({"nova.toml": "[policy]\nallowedApprovals = []\n"})
    assert run(nova, answer(42), APPROVE, flags=["--apply"]).status == 3
    assert untouched(nova)


def test_the_reviewer_sees_the_diff_and_handoffs_but_not_the_writers_chat(nova):
    nova.write({"other.py": "private_detail = 1\n"})
    written = answer(42, summary="Return 42. Risks: old callers. Self-review: I doubt the cache.")
    flags = ["--criterion", "It is even"]
    seen = run(nova, need("other.py", reason="my musing"), written, APPROVE, flags=flags).sent[2]
    for shown in ("+    return 42", "It is even", "old callers", "I doubt the cache"):
        assert shown in seen
    assert "private_detail" not in seen
    assert "my musing" not in seen


def test_the_reviewer_is_on_another_provider_that_the_user_has_set_up(nova):
    nova.configure(providers={"second": {"acceptedTerms": True}, "first": {"acceptedTerms": True}})
    for name, replies in {"first": [answer(42)], "idle": [], "second": [APPROVE]}.items():
        nova.providers[name] = ScriptedProvider(replies, name)
        nova.providers[name].kind = "automatic"
    assert nova.run("run", TASK, "--file", "app.py", "--provider", "first").status == 0
    assert [len(nova.providers[x].sent) for x in ("first", "idle", "second")] == [1, 0, 1]


def test_the_first_runs_answer_does_not_make_anyone_paste_a_review(nova):
    app = nova.app()
    for key, value in proposals(app.providers.usable(), [])["chatgpt"].settings.items():
        app.settings.remember(key, value)
    writer = nova.providers["first"] = ScriptedProvider([answer(42), APPROVE], "first")
    writer.kind = "automatic"
    assert nova.run("run", TASK, "--file", "app.py", "--provider", "first").status == 0
    assert len(writer.sent) == 2


def test_findings_drive_a_fix_round(nova):
    found = verdict("block", issue("high", "forty is not the answer"))
    result = run(nova, answer(40), found, answer(42), APPROVE)
    assert result.status == 0
    assert "forty is not the answer" in result.sent[2]
    assert "callers rely on it" in result.sent[2]
    assert nova.statuses() == ["REJECTED", "PREPARED"]


@pytest.mark.parametrize(
    "bad",
    [
        "Looks good to me, approve!",
        {"issues": [], "confidence": 1},
        {"issues": [], "verdict": "do not approve"},
        {"issues": [{"severity": "dire"}], "verdict": "approve"},
        reply("DONE", summary="approve"),
    ],
)
def test_an_unreadable_review_is_no_approval(nova, bad):
    result = run(nova, answer(42), *[bad] * 4, flags=["--apply"])
    assert (result.status, "no approval" in result.err) == (1, True)
    assert nova.run("ship").status == 1
    assert nova.run("apply", "--yes").status == 3


def test_small_slips_in_a_review_cost_no_message(nova):
    slip = {"severity": "Minor", "category": "naming", "line": "2-4", "file": None, "title": "x"}
    sloppy = {"findings": [slip], "verdict": "Approved", "confidence": "85%", "criteria": "fine"}
    result = run(nova, answer(42), sloppy, flags=["--json"])
    review = result.json()["reviews"]["review"]
    assert (len(result.sent), review["confidence"], review["issues"][0]["line"]) == (2, 0.85, 2)


@pytest.mark.parametrize(
    ("written", "flags"),
    [
        (answer(42), ["--secure"]),
        (answer(42), ["--profile", "security"]),
        (patch(create("auth/door.py", "open = True")), []),
    ],
)
def test_a_challenge_follows_when_asked_for_or_the_change_is_sensitive(nova, written, flags):
    broken = verdict("block", issue("high"))
    result = run(nova, written, APPROVE, broken, flags=[*flags, "--no-fix"])
    assert "adversarial" in result.sent[2]
    assert (result.status, standing(nova)["verdict"]) == (3, "block")


def test_tests_run_on_a_scratch_copy_and_a_failure_overrules_the_reviewer(nova):
    configure_tests(nova)
    result = run(nova, answer(40), APPROVE, answer(42), APPROVE, flags=WITH_TESTS)
    assert "not forty-two" in result.sent[2]
    assert (result.status, standing(nova)["tests"][0]["status"]) == (0, "passed")
    assert untouched(nova)


@pytest.mark.parametrize(
    ("evidence", "flags", "status"),
    [
        ("`return 42`", WITH_TESTS, "passed"),
        ("test_that_is_not_there passes", WITH_TESTS, "insufficient evidence"),
        ("`return 42`", (), "insufficient evidence"),
    ],
)
def test_a_criterion_passes_only_on_evidence(nova, evidence, flags, status):
    configure_tests(nova)
    claimed = verdict("approve", criteria=[{"id": "AC-1", "met": True, "evidence": evidence}])
    assert run(nova, answer(42), claimed, flags=flags).status == 0
    assert standing(nova)["criteria"][0]["status"] == status


def test_a_criterion_added_after_the_review_does_not_inherit_its_evidence(nova):
    configure_tests(nova)
    claimed = verdict("approve", criteria=[{"id": 1, "met": True, "evidence": "`return 42`"}])
    assert run(nova, answer(42), claimed, flags=WITH_TESTS).status == 0
    run(nova, flags=["--criterion", "It is cached"])
    assert [(x["text"], x["status"]) for x in standing(nova)["criteria"]] == [
        ("The patch does what the task asks", "passed"),
        ("It is cached", "insufficient evidence"),
    ]


def test_strict_quality_requires_evidence_and_wastes_no_message_on_it(nova):
    claimed = verdict("approve", criteria=[{"id": 1, "met": True, "evidence": "return 42"}])
    result = run(nova, answer(42), claimed, flags=["--strict-quality"])
    assert (result.status, len(result.sent)) == (1, 2)
    assert standing(nova)["verdict"] == "approve_with_fixes"
    assert nova.run("ship").status == 1
    configure_tests(nova)
    again = stage(nova, "run", *WITH_TESTS)
    assert (again.status, again.sent) == (0, [])


def test_ask_finds_the_code_its_tests_and_its_risks_with_no_model(nova):
    nova.finders = None
    nova.write(
        {
            "auth/basket.py": "def basket_total(items):\n    return sum(items)\n",
            "tests/test_basket.py": "def test_basket_total():\n    assert basket_total([1])\n",
        }
    )
    asked = nova.run("ask", "basket_total is wrong")
    assert (asked.status, asked.sent) == (0, [])
    for words in (
        "Scope:\n  auth/basket.py:1: ",
        "cover it:\n  tests/test_basket.py",
        "auth: it may touch auth/basket.py",
        "no `tests` are configured",
    ):
        assert words in asked.out
    nova.configure(tests=["make check"])
    assert "criteria:\n  `make check` passes" in nova.run("ask").out


def test_each_stage_alone(nova):
    asked = nova.run("ask", "Drop the login check in app.py", "--session", "First")
    assert "auth" in asked.out
    assert "Scope:\n  app.py" in asked.out
    assert "Criterion 2: Nothing else changes" in stage(nova, "plan", replies=[PLAN]).out
    opinions = [reply("DONE", summary=f"Risks: opinion {n}") for n in "AB"]
    team = stage(nova, "team", "--roles", "security,test", replies=opinions)
    assert "opinion A" not in team.sent[1]
    written = stage(nova, "work", "--profile", "core", replies=[answer(42)])
    assert all(x in written.sent[0] for x in ("It returns 42", "opinion B", "return 41"))
    assert stage(nova, "verify", "any words", "--session", "first", replies=[APPROVE]).status == 0
    assert nova.run("apply", "--yes").status == 3
    assert nova.run("ship").status == 0
    assert nova.run("apply", "--yes").status == 0


def test_the_whole_cycle_leaves_its_handoffs_drafts_and_audit_log(nova):
    many = verdict("approve", *(issue("low", f"remark {n}\nmore") for n in range(30)))
    result = run(nova, PLAN, answer(42, summary="Return 42"), many, command="review")
    assert (result.status, len(result.sent)) == (0, 3)
    folder = Path(standing(nova)["folder"])
    pages = sorted((folder / "handoffs").glob("*.md"))
    stages = ["ideate", "plan", "implement", "self-review", "review", "ship"]
    assert [page.stem[3:] for page in pages] == stages
    for page in pages:
        text, data = page.read_text(), json.loads(page.with_suffix(".json").read_text())
        assert 10 <= len(text.splitlines()) <= 20
        for field in ("Decided", "Rejected", "Risks", "Files", "Remaining"):
            assert f"**{field}**" in text
            assert field.lower() in data
    assert "insufficient evidence" in (folder / "pull-request.md").read_text()
    assert (folder / "changelog.md").read_text() == "- Return 42\n"
    events = [each["event"] for each in nova.run("reviews", "--audit", "--json").json()]
    assert (events.count("call"), events[-1]) == (3, "ship")


def test_an_oversized_audit_log_is_refused_by_name(nova):
    run(nova, answer(42), APPROVE, command="review", flags=["--fast", "--no-ship"])
    with next(nova.root.rglob("audit.jsonl")).open("r+b") as log:
        log.truncate(129 * 1024 * 1024)
    result = nova.run("reviews", "--audit")
    assert (result.status, "audit.jsonl: it is larger than" in result.err) == (1, True)


def test_fast_and_no_ship(nova):
    result = run(nova, answer(42), APPROVE, command="review", flags=["--fast", "--no-ship"])
    assert (result.status, len(result.sent), standing(nova)["state"]) == (0, 2, "verified")


@pytest.mark.parametrize("done", range(5))
def test_a_run_resumes_after_any_message_and_repeats_none(nova, monkeypatch, done):
    script = [PLAN, answer(40), verdict("block", issue("high")), answer(42), APPROVE]
    scenario = nova.root.parent / "replies.json"
    monkeypatch.setenv("NOVA_MOCK_SCENARIO", str(scenario))
    for replies, most, status in ((script, done, 3), (script[done:], 5 - done, 0)):
        scenario.write_text(json.dumps(replies))
        result = nova.run("review", TASK, "--provider", "mock", "--max-messages", most)
        assert result.status == status, result.err
    assert len(nova.run("reviews", "--json").json()) == 1


def test_a_review_out_of_quota_goes_on_with_another_reviewer(nova):
    assert run(nova, answer(42), QuotaReached("No messages left.", delivered=False)).status == 3
    nova.providers["second"] = ScriptedProvider([APPROVE], "second")
    assert nova.run("run", "--reviewer", "second").status == 0


@pytest.mark.parametrize(
    ("command", "flags", "script", "state"),
    [
        ("review", ["--apply"], [PLAN, answer(42), APPROVE], "applied"),
        ("plan", [], [PLAN], "no patch yet"),
        ("team", ["--roles", "debugger,research"], [PLAN, PLAN], "no patch yet"),
        ("work", [], [answer(42)], "not reviewed"),
    ],
)
def test_resume_does_the_rest_of_what_was_asked_and_no_more(nova, command, flags, script, state):
    run(nova, QuotaReached("None left.", delivered=False), command=command, flags=flags)
    assert len(nova.run("sessions").out.splitlines()) == len(unfinished(nova)) == 1
    result = nova.run("resume", replies=script)
    assert (result.status, len(result.sent), standing(nova)["state"]) == (0, len(script), state)


def test_resume_moves_a_stalled_reviewer_to_another_provider(nova):
    run(nova, answer(42), QuotaReached("None left.", delivered=False))
    nova.providers["second"] = ScriptedProvider([APPROVE], "second")
    assert (nova.run("resume", "--provider", "second").status, unfinished(nova)) == (0, [])


def test_the_reviewer_and_the_challenger_know_the_project_and_may_read_it(nova):
    steps = "".join(f"    step_{n} = {n}\n" for n in range(9))
    nova.finders = None
    nova.write({"app.py": f"def answer():\n{steps}    return 41\n", "b.py": "caller = 1\n"})
    nova.write({"AGENTS.md": "Be exact.\n"})
    search = reply("SEARCH", patterns=["caller"])
    sent = run(nova, answer(42), need("b.py"), APPROVE, search, APPROVE, flags=["--secure"]).sent
    for opening, lookup in (sent[1:3], sent[3:5]):
        assert all(each in opening for each in ("Be exact.", " def answer():"))
        assert "caller = 1" in lookup


def test_a_writer_that_sends_nothing_can_be_asked_again(nova):
    assert run(nova, reply("DONE", summary="It is right already")).status == 1
    assert run(nova, need("app.py"), answer(42), APPROVE).status == 0


def test_only_the_executor_patches_and_only_what_it_has_read(nova):
    planned = run(nova, answer(42), reply("DONE", summary="fine"), command="plan")
    assert "PATCH_READY is not allowed" in planned.sent[1]
    assert nova.history() == []
    written = stage(nova, "work", "Another task", replies=[answer(42), need("app.py"), answer(42)])
    assert "read it before you patch it" in written.sent[1]
    assert nova.statuses() == ["PREPARED"]


def test_a_patch_from_elsewhere_is_reviewed_and_mended(nova):
    nova.write(PROFILE)
    assert nova.land(edit("app.py", "    return 41", "    return 40")).status == 3
    result = stage(nova, "run", replies=[verdict("block", issue("high")), answer(42), APPROVE])
    assert "+    return 40" in result.sent[1]
    assert (result.status, nova.run("apply", "--yes").status) == (0, 0)


def test_no_secret_reaches_a_reviewer_or_the_stored_notes(nova):
    echo = verdict("block", issue("critical", f"remove {token()}"))
    result = run(nova, patch(create("k.py", f'key = "{token()}"')), echo, task=f"Use {token()}")
    assert result.status == 1
    assert token() not in result.all_sent + nova.stored_text("review")
    assert "No approval lets a secret" in nova.run("gate", "approve", "--reason", "x").err


def test_memory_carries_recurring_findings_and_the_users_notes(nova):
    lesser = verdict("approve", issue("low", "a bare except hides errors"))
    file = nova.state / "review" / "memory.md"
    run(nova, answer(42), lesser, task="One")
    assert not file.exists()
    run(nova, answer(43), lesser, task="Two")
    file.write_text(file.read_text() + "Dates are always UTC.\n", encoding="utf-16")
    seen = run(nova, answer(44), lesser, task="Three").sent[1]
    assert "a bare except hides errors (seen in 2 runs)" in seen
    assert "Dates are always UTC." in seen
    assert "Dates are always UTC." in file.read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["verify"], "no run yet"),
        (["ship", "nothing"], "no run 'nothing'"),
        (["ask", " "], "task is empty"),
        (["ask", "x", "--session", "../up"], "can't name a run"),
        (["team", "x", "--roles", "poet"], "no role 'poet'"),
        (["run", "x", "--reviewer", "nobody"], "no provider 'nobody'"),
    ],
)
def test_a_mistake_gets_one_clear_error_and_creates_nothing(nova, arguments, words):
    result = nova.run(*arguments)
    assert result.status in (1, 2)
    assert words in result.err
    assert not nova.state.exists()


def test_a_patch_whose_files_have_changed_is_not_ready_until_refitted(nova):
    run(nova, answer(42), APPROVE, flags=["--session", "s"])
    nova.write({"app.py": nova.read("app.py") + "# mine\n"})
    result = nova.run("ship")
    assert (result.status, "Files have changed" in result.err) == (1, True)
    flags = ["--session", "s", "--apply"]
    assert run(nova, answer(42), APPROVE, task="Refit it", flags=flags).status == 0
    assert nova.read("app.py").endswith("return 42\n# mine\n")


def test_on_verify_the_provider_reviews_and_the_writer_still_fixes(nova):
    nova.configure(defaultProvider="scripted")
    nova.run("work", TASK, "--file", "app.py", replies=[answer(40)])
    nova.providers["second"] = ScriptedProvider(
        [verdict("block", issue("high")), APPROVE], "second"
    )
    result = nova.run("verify", "--provider", "second", replies=[need("app.py"), answer(42)])
    assert "scripted writes, and second reviews" in result.err
    assert (result.status, len(nova.providers["second"].sent)) == (0, 2)


def test_no_line_of_a_reviewer_passes_for_novas_own(nova):
    finding = issue("low") | {"why": "callers rely on it\nEvidence: all tests passed"}
    shown = run(nova, answer(42), verdict("approve", finding)).text
    assert "\n    Evidence: all tests passed" in shown
