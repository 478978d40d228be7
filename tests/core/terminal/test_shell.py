import json
import re
import subprocess
import sys

import pytest

from tests.core.driver import edit, need, patch, reply, token

FIX = edit("app.py", "    return 41", "    return 42")
MOCK = ("--provider", "mock")
CTRL_C, CTRL_D, UP = "\x03", "\x04", "\x1b[A"


@pytest.mark.posix
@pytest.mark.parametrize("columns", [40, 120])
def test_a_fix_a_follow_up_an_undo_and_a_new_chat(nova, terminal, columns):
    answer = reply("DONE", summary="It is **bold** in List<String> [red]&#x202e;.")
    shell = terminal(*MOCK, replies=[need("app.py"), patch(FIX), answer], columns=columns)
    shell.wait("Nova 0.").wait("Provider mock").enter("Make it 42")
    shell.wait("read app.py").wait("+    return 42").wait("app.py +1 -1").wait("Apply it?")
    assert re.search(r"\x1b\]8;[^;]*;file://\S+/diff/\S+\.md", shell.raw)
    shell.enter("approve").wait("write app.py").wait("2 messages used")
    shell.enter("Explain @app.py").wait("It is bold in List<String>").wait("\\u202e")
    shell.enter("/undo").wait("Undo it?").enter("approve").wait("Undone")
    shell.enter("/history").wait("UNDONE").enter("/new").enter("Another").wait("1 message used")
    assert shell.type(CTRL_D).end() == 0
    follow_up, fresh = shell.sent[2:]
    assert ("was applied" in follow_up, "FILE app.py" in follow_up) == (True, False)
    assert ("nova-agent/1" in follow_up, "nova-agent/1" in fresh) == (False, True)


@pytest.mark.posix
def test_completion_pasting_and_history(nova, terminal, private_home):
    nova.write({"src/widgets.py": "WIDGET = 1\n"})
    shell = terminal(*MOCK)
    shell.type("/hist").wait("/history").type("\t").enter("").wait("No patches yet")
    shell.type(f"\x1b[200~first line\r\nsecond {token()}\x1b[201~ @widg").wait("src/widgets.py")
    shell.type("\t").enter("").wait("Send it to mock?").enter("mask").wait("1 message used")
    assert "first line\nsecond NOVA_SECRET_" in shell.sent[0]
    assert "WIDGET = 1" in shell.sent[0]
    assert shell.enter("/exit").end() == 0
    assert token() not in (private_home / "shell-history.json").read_text()
    terminal(*MOCK).wait("nova \u203a").type(UP).wait("/exit")


@pytest.mark.posix
def test_steering_and_ctrl_c_while_the_model_thinks(nova, terminal):
    shell = terminal(*MOCK, replies=[need("app.py")])
    shell.hold.touch()
    shell.enter("Fix it").wait("thinking").wait("message 1 to mock")
    shell.enter("/steer Keep the name").wait("Noted").wait("thinking")
    shell.type(CTRL_C).wait("The task is kept")
    shell.hold.unlink()
    shell.enter("/resume").wait("2 messages used")
    assert ["Keep the name" in each for each in shell.sent] == [False, True]
    assert shell.type(CTRL_C).wait("again leaves").type(CTRL_C).end() == 0


@pytest.mark.posix
def test_a_line_begun_while_waiting_does_not_answer_the_next_question(nova, terminal):
    shell = terminal("fix", "Fix it", *MOCK, replies=[patch(FIX)])
    shell.hold.touch()
    shell.wait("thinking").type("/steer do not ").wait("do not")
    shell.hold.unlink()
    shell.wait("reply ready").enter("approve").wait("predates").wait("Apply it?")
    assert shell.type(CTRL_C).end() == 130
    assert nova.statuses() == ["PREPARED"]


@pytest.mark.posix
def test_standing_approvals_and_a_move_to_another_provider(nova, terminal):
    shell = terminal(*MOCK, replies=[patch(FIX)], env={"NO_COLOR": "1"})
    shell.enter("/approve-all").wait("read, command, write").enter("Fix it").wait("write app.py")
    shell.enter("/approve-none").wait("nothing").enter("/nope").wait("no command /nope")
    shell.enter("/model paste").enter("Now document it").wait("a NEW chat")
    (message,) = (nova.state / "output").glob("*-message.txt")
    assert all(text in message.read_text() for text in ("Fix it", "was applied", "Now document"))
    assert not re.search(r"\x1b\[(\d+;)*(3[0-8]|9[0-7])[;m]", shell.raw)


def test_through_pipes_the_shell_reads_lines_and_approves_nothing(nova, monkeypatch, tmp_path):
    (tmp_path / "s.json").write_text(json.dumps([patch(FIX)]))
    monkeypatch.setenv("NOVA_MOCK_SCENARIO", str(tmp_path / "s.json"))
    argv = [sys.executable, "-m", "nova_core", *MOCK]
    done = subprocess.run(argv, input=b"/help\nFix it\napprove\n", capture_output=True)
    assert (done.returncode, b"/approve-none" in done.stdout) == (0, True)
    assert b"\x1b" not in done.stdout + done.stderr
    assert nova.statuses() == ["PREPARED"]
