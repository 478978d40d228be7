import json
import subprocess
import sys

import pytest
from pydantic import BaseModel

from nova_core.api import NovaError, Paused, read_patch
from tests.core.driver import command, edit, need, reply, token


class Verdict(BaseModel):
    fine: bool = False


def function(name, lines, result="0"):
    body = "".join(f"    {name}_{n} = {n}\n" for n in range(lines))
    return f"def {name}():\n{body}    return {result}\n\n\n"


@pytest.fixture
def git(nova):
    def run(*arguments):
        who = ("-c", "user.name=T", "-c", "user.email=t@example.org")
        subprocess.run(["git", *who, *arguments], cwd=nova.root, check=True, capture_output=True)

    run("init", "-b", "main")
    return run


def commit(git):
    git("add", "-A")
    git("commit", "-m", "work")


def test_the_model_gets_the_instructions_and_may_read_and_search_first(nova, open_workspace):
    nova.write({"AGENTS.md": "Money is in cents.\n", "keys.py": f"KEY = '{token()}'\n"})
    search = reply("SEARCH", patterns=["KEY"])
    workspace, sent = open_workspace(need("app.py", "keys.py", "../x"), search, {"fine": True})
    chat = workspace.chat("review", may_read=True)
    assert (chat.ask("Is it fine?", schema=Verdict).fine, chat.messages) == (True, 3)
    assert all(each in sent[0] for each in ("in cents", "keys.py", "NEED_FILES"))
    assert "PATCH_READY" not in sent[0]
    assert ("return 41" in sent[1], "keys.py is withheld" in sent[1]) == (True, True)
    assert token() not in "".join(sent)
    assert "app.py" in nova.run("sent", "--json").out


def test_such_a_chat_runs_no_command_and_has_a_broken_request_corrected(open_workspace):
    broken = '{"status": "NEED_FILES", "files": []}'
    workspace, sent = open_workspace(broken, command("touch x"), approve=["all"])
    assert "touch x" in workspace.chat("x", may_read=True).ask("Well?")
    assert '"files" must list' in sent[1]
    assert not (workspace.root / "x").exists()


@pytest.mark.parametrize(("receipts", "messages"), [([], 2), (["OK, go on."], 3)])
def test_the_model_may_answer_before_all_that_it_asked_for_has_come(
    nova, open_workspace, receipts, messages
):
    nova.write({"big.py": function("big", 4500)})
    workspace, sent = open_workspace(need("big.py"), *receipts, {"fine": True})
    assert workspace.chat("x", may_read=True).ask("Well?", schema=Verdict).fine
    assert (len(sent), "answer now" in sent[1]) == (messages, True)


def test_several_requests_share_a_message_and_one_that_is_not_allowed_is_named(open_workspace):
    asked = [command("touch x"), need("app.py"), reply("SEARCH", patterns=["absent"])]
    workspace, sent = open_workspace(asked, {"fine": True}, approve=["all"])
    assert workspace.chat("x", may_read=True).ask("Well?", schema=Verdict).fine
    assert all(x in sent[1] for x in ("return 41", "absent", "RUN_COMMAND is not allowed"))
    assert not (workspace.root / "x").exists()


def test_a_request_is_answered_while_an_earlier_one_is_still_being_sent(nova, open_workspace):
    nova.write({"big.py": function("big", 4500)})
    workspace, sent = open_workspace(need("big.py"), need("app.py"), {"fine": True})
    assert workspace.chat("x", may_read=True).ask("Well?", schema=Verdict).fine
    assert ("return 41" in sent[2], sent[2].count("Now answer")) == (True, 1)


def test_a_model_that_only_ever_asks_is_stopped(open_workspace):
    workspace, sent = open_workspace(*[need("app.py")] * 9)
    with pytest.raises(NovaError, match="keeps"):
        workspace.chat("x", may_read=True).ask("Well?")
    assert len(sent) == 4


def test_reading_goes_on_across_pauses_with_no_message_repeated(nova, open_workspace, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    answered = set()

    def ask(most=None):
        return open_workspace(most=most)[0].chat("x", provider="paste", may_read=True).ask("Well?")

    def answer(text):
        (message,) = set((nova.state / "output").glob("*-message.txt")) - answered
        answered.add(message)
        message.with_name(message.name.replace("message", "reply")).write_text(text)
        return message.read_text()

    with pytest.raises(Paused):
        ask()
    answer(json.dumps(need("app.py")))
    for most in (0, None, None):
        with pytest.raises(Paused):
            ask(most)
    second = answer("It returns 41.")
    assert ("return 41" in second, "Well?" in second, "SEARCH" in second) == (True, False, False)
    assert ask() == "It returns 41."
    assert nova.run("usage", "--json").json()["messages"] == 2
    assert "Well?" not in nova.stored_text("sessions")


@pytest.mark.git
def test_a_change_comes_with_its_whole_definitions(nova, open_workspace, git):
    nova.write({"a.py": function("far", 30) + function("near", 90) + function("after", 30)})
    commit(git)
    nova.write({"a.py": function("far", 30) + function("near", 90, "1") + function("after", 30)})
    workspace, sent = open_workspace("Fine.")
    workspace.chat("x").ask("Review", change=workspace.own_changes())
    assert all(each in sent[0] for each in (" def near():", "near_45", "+    return 1"))
    assert ("far_" in sent[0], "after_9" in sent[0]) == (False, False)
    (hunk,) = read_patch(sent[0].partition("THE CHANGE:")[2])[0].hunks
    assert [line.number for line in hunk if line.mark == "+"] == [126]


@pytest.mark.git
def test_definitions_give_way_before_a_second_message_is_spent(nova, open_workspace, git):
    nova.write({f"m{n}.py": function(f"f{n}", 400) for n in range(12)})
    commit(git)
    nova.write({f"m{n}.py": function(f"f{n}", 400, "1") for n in range(12)})
    workspace, sent = open_workspace("Fine.")
    workspace.chat("x", may_read=True).ask("Review", change=workspace.own_changes())
    assert [each.count("+    return 1") for each in sent] == [12]


@pytest.mark.parametrize(("lines", "whole"), [(100, True), (9000, False)])
@pytest.mark.git
def test_a_deleted_file_is_cut_short_to_save_a_message(nova, open_workspace, git, lines, whole):
    nova.write({"old.py": function("old", lines), "z.py": function("near", 90)})
    commit(git)
    git("rm", "old.py")
    nova.write({"z.py": function("near", 90, "1")})
    workspace, sent = open_workspace("Fine.")
    workspace.chat("x").ask("Review", change=workspace.own_changes())
    (message,) = sent
    assert all(each in message for each in ("-def old():", " def near():", "+    return 1"))
    assert ("old_99 " in message, "lines of this deleted file" in message) == (whole, not whole)


def test_a_key_in_another_case_costs_no_correction(open_workspace):
    workspace, sent = open_workspace('Here it is: {"Fine": true}')
    assert (workspace.chat("x").ask("Well?", schema=Verdict).fine, len(sent)) == (True, 1)


def test_a_prepared_patch_is_a_change_too(nova, open_workspace):
    nova.write({"a.py": function("near", 20)})
    workspace, sent = open_workspace("Fine.")
    operation = workspace.prepare(edit("a.py", "    return 0", "    return 1"), "One")
    workspace.chat("x").ask("Review", change=operation)
    assert " def near():" in sent[0]


@pytest.mark.git
def test_hidden_files_and_secrets_are_checked_but_not_sent(nova, open_workspace, git):
    nova.write({"old.py": f"KEY = '{token('b')}'\nx = 1\n"})
    commit(git)
    nova.write({".env": "COLOUR=mauve\n", "old.py": "x = 2\n", "a.bin": b"\0\1\2" * 9})
    git("add", "-A")
    workspace, sent = open_workspace("Fine.")
    changes = workspace.own_changes(staged=True)
    assert (changes.hidden, changes.unread) == ([".env"], ["a.bin"])
    assert ("mauve" in changes.diff, token("b") in changes.diff) == (True, True)
    workspace.chat("x").ask("Review", change=changes)
    assert ("mauve" in sent[0], token("b") in sent[0]) == (False, False)
    assert "1 hidden file" in sent[0]


@pytest.mark.git
def test_each_choice_of_changes(nova, open_workspace, git):
    commit(git)
    git("switch", "-c", "feature")
    git("mv", "app.py", "moved.py")
    commit(git)
    nova.write({"staged.py": "a = 1\n", "loose.py": "b = 1\n"})
    git("add", "staged.py")
    changes = open_workspace()[0].own_changes
    assert changes().paths == ["loose.py", "staged.py"]
    assert changes(staged=True).paths == ["staged.py"]
    assert changes(base="main").paths == ["moved.py", "staged.py"]
    assert changes(base="main..feature").paths == ["moved.py"]
    assert "rename from app.py" in changes(base="main...feature").diff
    assert changes(base="feature..main").paths == []
    for wrong in ("nope", "main..nope", "--output=x"):
        with pytest.raises(NovaError, match="no branch or commit"):
            changes(base=wrong)
