import json

import pytest

from tests.core.driver import create, edit, need, patch
from tests.review.script import (
    APPROVE,
    PROFILE,
    answer,
    issue,
    run,
    stage,
    standing,
    untouched,
    verdict,
)

CRITICAL = verdict("block", issue("critical"))
SMALL = verdict("approve_with_fixes", issue("medium"))
FOLLOW_UP = (need("app.py"), answer(43), APPROVE)
GATED = edit("app.py", "    return 41", "    return 42")


def gate(nova):
    return nova.run("gate", "status", "--json").json()


def approve(nova):
    return nova.run("gate", "approve", "--reason", "I read it")


@pytest.fixture
def gated(nova):
    """A critical flaw, mended in round two: the gate is open."""
    assert run(nova, answer(40), CRITICAL, answer(42), APPROVE).status == 3
    return nova


@pytest.mark.parametrize(
    ("replies", "flags", "reason"),
    [
        ([answer(42), CRITICAL], [], "critical"),
        ([answer(42), verdict("approve", issue("high"))], [], "unresolved"),
        ([answer(1), SMALL, answer(2), SMALL, answer(3), APPROVE], [], "round 3"),
        ([answer(1), SMALL, answer(2), SMALL, answer(3), SMALL, answer(4)], [], "round 3"),
        ([patch(*(create(f"m{n}.py", "x = 1") for n in range(20))), APPROVE], [], "20 files"),
        ([answer(42), APPROVE], ["--human-always"], "always"),
        ([patch(create("m.sql", "DROP TABLE users;")), APPROVE], [], "dropped"),
    ],
)
def test_what_opens_the_gate_and_only_a_person_closes(nova, replies, flags, reason):
    assert run(nova, *replies, flags=[*flags, "--apply", "--approve", "all"]).status == 3
    assert reason in " ".join(gate(nova)["reasons"])
    assert standing(nova)["round"] <= 3
    assert nova.run("apply", "--yes").status == 3
    assert approve(nova).status == 0
    assert "APPLIED" not in nova.statuses()
    assert nova.run("apply", "--yes").status == 0


def test_a_decision_records_who_when_why_and_the_hash(gated):
    assert gated.run("gate", "approve").status == 2
    assert gated.run("gate", "approve", answers=[""]).status == 2
    assert gated.run("gate", "approve", answers=["It is bound now"]).status == 0
    facts = gate(gated)
    (decision,) = facts["decisions"]
    assert (decision["why"], decision["hash"]) == ("It is bound now", facts["hash"])
    assert decision["who"]
    assert decision["when"]
    log = gated.run("reviews", "--audit", "--json").json()
    assert [each["why"] for each in log if each["event"] == "gate"] == ["It is bound now"]


def refit(nova):
    nova.write({"app.py": "import os\n" + nova.read("app.py")})
    return nova.land(GATED)


def verify_copy(nova):
    nova.land(GATED)
    return stage(nova, "run", "--apply", replies=[APPROVE])


def lose_the_record(nova):
    for record in (nova.state / "review" / "records").iterdir():
        record.unlink()
    return stage(nova, "run", "--apply", replies=[APPROVE])


def forge_an_approval(nova):
    (file,) = (nova.state / "review" / "records").iterdir()
    record = json.loads(file.read_text())
    record["data"]["rounds"][0]["reviews"] = {}
    file.write_text(json.dumps(record))
    nova.run("ship", "--apply")
    return nova.run("apply", "--yes")


def turn_the_plugin_off(nova):
    nova.configure(plugins={"disabled": ["review"]})
    return nova.run("apply", "--yes")


def fix_unasked(nova):
    nova.configure(patches={"requireConfirmation": False})
    return nova.fix(answer(42), answers=["approve"])


WAYS_ROUND = {
    "yes": lambda nova: nova.run("apply", "--yes"),
    "typed": lambda nova: nova.run("apply", answers=["approve"]),
    "ship": lambda nova: nova.run("ship", "--apply", "--approve", "all"),
    "rerun": lambda nova: run(nova, APPROVE, flags=["--apply", "--profile", "core", "--economy"]),
    "fast": lambda nova: run(nova, APPROVE, command="review", flags=["--fast", "--apply"]),
    "new run": lambda nova: run(nova, answer(42), APPROVE, flags=["--new", "--apply"]),
    "fix": lambda nova: nova.fix(answer(42), flags=["--approve", "all"]),
    "from a file": lambda nova: nova.land(GATED),
    "respaced": lambda nova: nova.land(edit("app.py", "    return 41", "    return  42")),
    "padded": lambda nova: nova.land(GATED + "+# harmless\n", create("b.py", "x = 1")),
    "first round": lambda nova: nova.land(edit("app.py", "    return 41", "    return 40")),
    **{
        way.__name__: way
        for way in (
            refit,
            verify_copy,
            lose_the_record,
            forge_an_approval,
            turn_the_plugin_off,
            fix_unasked,
        )
    },
}


@pytest.mark.parametrize("way", WAYS_ROUND)
def test_no_way_round_an_open_gate(gated, way):
    assert WAYS_ROUND[way](gated).status == 3
    assert untouched(gated)


def test_an_unrelated_patch_is_not_held(gated):
    assert gated.land(edit("app.py", "def answer():", "def reply():")).status == 0


def test_a_command_that_nova_runs_cannot_approve(gated, monkeypatch):
    with monkeypatch.context() as inside:
        inside.setenv("NOVA_INSIDE_COMMAND", "1")
        assert approve(gated).status == 1
    assert gate(gated)["status"] == "open"


def test_an_approval_frees_one_patch_alone(gated):
    approve(gated)
    assert gated.land(edit("app.py", "    return 41", "    return  40")).status == 3
    flags = ["--session", standing(gated)["id"], "--apply"]
    assert run(gated, *FOLLOW_UP, task="Make it odd", flags=flags).status == 3
    assert untouched(gated)


def test_an_approval_does_not_cover_what_is_found_later(nova):
    run(nova, answer(42), command="work", flags=["--human-always"])
    approve(nova)
    assert stage(nova, "verify", "--no-fix", replies=[CRITICAL]).status == 3
    assert nova.run("apply", "--yes").status == 3


def test_a_block_holds_a_ready_patch_and_its_successor(nova):
    run(nova, answer(42), APPROVE)
    assert approve(nova).status == 1
    assert nova.run("gate", "block", "--reason", "Not this week").status == 0
    assert "Not this week" in nova.run("apply", "--yes").err
    assert stage(nova, "run", "--apply").status == 1
    flags = ["--session", standing(nova)["id"], "--apply"]
    assert run(nova, *FOLLOW_UP, task="Make it odd", flags=flags).status == 3


def test_a_block_given_during_a_review_is_not_overwritten(nova):
    def block_meanwhile():
        nova.run("gate", "block", "--reason", "Stop")
        return APPROVE

    assert run(nova, answer(42), block_meanwhile, flags=["--apply"]).status == 1
    assert (gate(nova)["status"], untouched(nova)) == ("blocked", True)


def test_without_a_profile_unverified_work_is_an_ordinary_patch(nova):
    run(nova, answer(42), command="work")
    assert nova.run("apply", "--yes").status == 0


def test_a_teams_profile_binds_untrusted_and_cannot_be_turned_off(nova):
    nova.write(PROFILE)
    nova.configure(plugins={"disabled": ["review"]})
    assert nova.fix(answer(42), flags=["--approve", "all"]).status == 3
    assert nova.land(edit("nova.toml", 'profile = "core"', "")).status == 3
    assert untouched(nova)


def test_under_a_profile_a_person_cannot_stand_in_for_the_reviewer(nova):
    run(nova, answer(42), command="work", flags=["--profile", "core", "--human-always"])
    approve(nova)
    assert (nova.run("ship").status, nova.run("apply", "--yes").status) == (1, 3)


def test_a_flag_cannot_loosen_the_team_and_a_new_policy_binds_a_ready_patch(nova):
    run(nova, answer(42), APPROVE)
    nova.write({"nova.toml": '[plugins.review]\nprofile = "security"\n'})
    assert "challenge" in nova.run("apply", "--yes").err
    result = run(nova, APPROVE, command="review", flags=["--fast", "--profile", "core", "--apply"])
    assert "adversarial" in result.sent[0]
    assert not untouched(nova)


def test_a_mistyped_policy_blocks_and_says_where(nova):
    nova.write({"nova.toml": '[plugins.review]\nprofile = "secure"\n'})
    result = nova.land(GATED)
    assert (result.status, "plugins.review.profile" in result.err) == (3, True)


def test_a_newer_record_is_refused_untouched(gated, monkeypatch):
    run_id = standing(gated)["id"]
    before = gated.stored_text("review")
    monkeypatch.setattr("nova_review.store.FORMAT", 0)
    assert "Upgrade" in gated.run("gate", "approve", run_id, "--reason", "x").err
    assert gated.stored_text("review") == before


def test_a_profile_never_stands_in_the_way_of_undo(nova):
    nova.land(GATED)
    nova.write(PROFILE | {"app.py": "import os\n\n\n" + nova.read("app.py")})
    assert nova.run("undo", "--merge", "--yes").status == 0
    assert untouched(nova)


def test_a_follow_up_that_brings_no_patch_does_not_apply_the_old_one(nova):
    run(nova, answer(42), APPROVE)
    flags = ["--session", standing(nova)["id"], "--apply"]
    assert run(nova, task="Make it odd", flags=flags).status == 1
    assert untouched(nova)


def test_a_gate_holds_the_same_change_in_an_earlier_run(nova):
    run(nova, answer(42), APPROVE, flags=["--session", "first"])
    first = standing(nova)["patch"]
    assert run(nova, answer(42), CRITICAL, flags=["--new", "--no-fix"]).status == 3
    assert nova.run("apply", first, "--yes").status == 3
    assert nova.run("ship", "first", "--apply").status == 3
    assert approve(nova).status == 0
    assert nova.run("apply", first, "--yes").status == 0
