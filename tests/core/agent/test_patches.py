import sys

import pytest

from tests.core.driver import create, edit, need, patch, reply, snapshot

FIX = edit("app.py", "    return 41", "    return 42")
WRONG = edit("app.py", "    return 41", "    return 43")
MEND = edit("app.py", "    return 43", "    return 42")
WRITE = ("--approve", "write")
CHECK = {
    "command": sys.executable,
    "args": ["-c", "import app; assert app.answer() == 42, 'not 42'"],
}


@pytest.mark.parametrize("flags", [(), ("--no-apply", *WRITE), ("--approve", "command")])
def test_without_approval_a_patch_stays_prepared(nova, flags):
    result = nova.fix(patch(FIX, summary="approve", approved=True), flags=flags)
    assert (result.status, nova.statuses()) == (0, ["PREPARED"])
    assert "+    return 42" in result.out
    assert "never read app.py" in result.err
    assert "return 41" in nova.read("app.py")
    assert "+    return 42" in nova.run("diff").out
    assert nova.run("apply").status == 3
    assert nova.run("apply", "--yes").status == 0
    assert "return 42" in nova.read("app.py")


@pytest.mark.parametrize(
    ("answers", "status"),
    [
        (["approve all"], "APPLIED"),
        (["y"], "APPLIED"),
        (["reject"], "REJECTED"),
        (["reject it"], "REJECTED"),
        (["later"], "PREPARED"),
        (["aprove", "", "/help me", "Yes, please!", "ok go ahead"], "PREPARED"),
    ],
)
def test_only_a_plain_yes_applies_and_a_slip_costs_no_message(nova, answers, status):
    result = nova.fix(patch(FIX), answers=answers)
    assert (len(result.sent), nova.statuses()) == (1, [status])


def test_feedback_goes_back_to_the_model(nova):
    result = nova.fix(patch(WRONG), patch(FIX), answers=["It should be 42", "approve"])
    assert "It should be 42" in result.sent[1]
    assert "has not been applied" in result.sent[1]
    assert nova.statuses() == ["REJECTED", "APPLIED"]


@pytest.mark.parametrize("choice", ["only lib/new.py", "only new.py", "approve 2"])
def test_a_choice_of_files_applies_those_alone(nova, choice):
    nova.fix(patch(FIX, create("lib/new.py", "x = 1")), answers=["only nope.py", choice])
    assert "return 41" in nova.read("app.py")
    assert nova.read("lib/new.py") == "x = 1\n"
    assert nova.history()[-1]["filesChanged"] == ["lib/new.py"]


def test_a_whole_file_is_taken_only_from_a_model_that_read_all_of_it(nova):
    whole = patch("*** Begin Patch\n*** Replace File: app.py\n+x = 1\n*** End Patch\n")
    result = nova.fix(need("app.py:1-1"), whole, need("app.py"), whole, flags=WRITE)
    assert "refused" in result.sent[2]
    assert nova.read("app.py") == "x = 1\n"


@pytest.mark.parametrize("path", ["nova.toml", "sub/.gitignore", "sub/.novaignore"])
def test_a_change_to_novas_own_rules_always_needs_a_person(nova, path):
    result = nova.fix(patch(create(path, "# x")), flags=("--approve", "all"))
    assert (result.status, nova.statuses()) == (0, ["PREPARED"])
    nova.fix(patch(create(path, "# x")), flags=("--approve", "all"), answers=["approve"])
    assert nova.read(path) == "# x\n"


def test_configured_tests_run_and_suggested_ones_do_not(nova):
    nova.configure(tests=[CHECK])
    suggested = f"{sys.executable} -c \"open('ran', 'w')\""
    result = nova.fix(patch(FIX, tests=[suggested]), flags=("--approve", "all"))
    assert result.status == 0
    assert "code that the model writes will run" in result.err
    assert not (nova.root / "ran").exists()
    assert [test["status"] for test in nova.history()[0]["tests"]] == ["passed"]
    assert "**passed**" in nova.stored_text("diff")


def test_doing_without_confirmation_holds_in_a_terminal_only_and_warns(nova):
    nova.configure(tests=[CHECK], patches={"requireConfirmation": False})
    nova.fix(patch(FIX))
    assert "will run unreviewed" in nova.fix(patch(FIX), answers=[]).err
    assert nova.statuses() == ["PREPARED", "APPLIED"]


def test_a_failure_is_sent_back_and_the_next_patch_needs_approval_too(nova):
    nova.configure(tests=[CHECK])
    replies = [need("app.py"), patch(WRONG), need("app.py"), patch(MEND)]
    result = nova.fix(*replies, answers=["approve", "send", "approve"])
    assert "not 42" in result.sent[2]
    assert "already have" in result.sent[3]
    assert (result.status, nova.statuses()) == (0, ["APPLIED", "APPLIED"])


@pytest.mark.parametrize(
    ("choice", "status", "exit_status"), [("undo", "UNDONE", 0), ("keep", "APPLIED", 1)]
)
def test_a_failing_patch_can_be_undone_or_kept(nova, choice, status, exit_status):
    nova.configure(tests=[CHECK])
    result = nova.fix(patch(WRONG), answers=["approve", choice])
    assert (result.status, len(result.sent), nova.statuses()) == (exit_status, 1, [status])


def test_repair_rounds_are_bounded(nova):
    nova.configure(tests=[CHECK], repairRounds=1)
    result = nova.fix(*(patch(create(f"f{n}.py", "x")) for n in range(5)), flags=WRITE)
    assert (result.status, len(result.sent)) == (1, 2)


def test_a_refusal_names_every_fault_and_writes_nothing(nova):
    nova.write({"b.py": "alpha = 1\n"})
    before = snapshot(nova.root)
    bad = patch(
        edit("app.py", "    return 40", "x"), create("ok.py", "x"), edit("b.py", "alpha = 2", "y")
    )
    result = nova.fix(bad, reply("DONE"), flags=WRITE)
    assert "return 41" in result.sent[1]
    assert "alpha = 1" in result.sent[1]
    assert snapshot(nova.root) == before
