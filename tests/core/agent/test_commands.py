import sys

import pytest

from nova_core.system.shell import Shell
from tests.core.driver import command, create, patch, reply, token

RUN = ("--approve", "command")


def python(code):
    return Shell(None).join([sys.executable, "-c", code])


TOUCH = python("open('ran', 'a').write('x')")


@pytest.mark.parametrize("answers", [None, ["rejected"], []])
def test_a_command_that_is_not_approved_is_declined_and_the_task_goes_on(nova, answers):
    result = nova.fix(command(TOUCH), flags=("--approve", "write"), answers=answers)
    assert result.status == 0
    assert "to look" in result.err
    assert "declined" in result.sent[1]
    assert not (nova.root / "ran").exists()


def test_approve_command_covers_one_command_and_until_exit_the_rest(nova):
    commands = [command(python(f"print({n} * 1111)")) for n in (1, 2, 3)]
    result = nova.fix(*commands, answers=["approve command", "until exit"])
    assert result.err.count("Run it?") == 2
    assert "3333" in result.sent[3]
    assert "exit status 0" in result.sent[3]


def test_always_matches_the_whole_argument_list_and_can_be_revoked(nova):
    nova.write({"touch.py": "open('ran', 'a').write('x')"})
    exact = Shell(None).join([sys.executable, "touch.py"])
    nova.fix(command(exact), answers=["always"])
    others = [command(f"{exact} more"), command(f"{exact} && {exact}")]
    nova.fix(command(exact), *others, answers=["rejected", "rejected"])
    assert nova.read("ran") == "xx"
    assert nova.run("allowed", "list", "--json").json() == [[sys.executable, "touch.py"]]
    assert nova.run("allowed", "revoke", "1").status == 0
    nova.fix(command(exact), answers=["rejected"])
    assert nova.read("ran") == "xx"


def test_the_policy_can_forbid_standing_approvals(nova):
    nova.write({"nova.toml": "[policy]\nallowedApprovals = []\n"})
    result = nova.fix(command(TOUCH), patch(create("b.py", "x")), flags=("--approve", "all"))
    assert "forbids" in result.err
    assert not (nova.root / "ran").exists()
    assert nova.statuses() == ["PREPARED"]


def test_a_command_is_stopped_at_the_time_limit(nova):
    nova.configure(commands={"timeoutMs": 300})
    result = nova.fix(command(python("import time; time.sleep(60)")), flags=RUN)
    assert "timed out" in result.sent[1]


def test_a_missing_program_is_reported_to_the_model(nova):
    assert "could not start" in nova.fix(command("no-such-program-here"), flags=RUN).sent[1]


def test_long_output_is_stored_and_sent_in_segments(nova):
    long = command(python("[print('row', n) for n in range(1000)]"))
    result = nova.fix(long, flags=RUN)
    assert "segment 4/4" in result.sent[1]
    assert "row 999" in nova.stored_text("output")


def test_output_is_masked_even_when_everything_is_approved(nova):
    nova.write({"t.txt": f"{token()} and more\n"})
    result = nova.fix(command(python("print(open('t.txt').read())")), flags=("--approve", "all"))
    assert "and more" in result.sent[1]
    assert token() not in result.all_sent + nova.stored_text()
    assert "NOVA_SECRET_" not in nova.stored_text()


@pytest.mark.parametrize("hide", ["", "os.environ.pop('NOVA_INSIDE_COMMAND'); "])
@pytest.mark.parametrize("action", ["trust", "apply"])
def test_a_command_can_neither_trust_nor_apply(nova, action, hide):
    nova.write({"nova.toml": 'tests = ["whoami"]\n'})
    nova.land(create("b.py", "x"), flags=())
    code = f"import os, sys; {hide}sys.argv[1:] = ['{action}', '--yes']; import nova_core.__main__"
    result = nova.fix(command(python(code)), reply("DONE"), flags=RUN)
    assert "inside a command" in result.sent[1]
    assert nova.statuses() == ["PREPARED"]
    assert nova.run("status", "--json").json()["untrusted"]


@pytest.mark.posix
def test_a_program_that_the_project_ships_is_pointed_out(nova):
    nova.write({".venv/pyvenv.cfg": "", ".venv/bin/git": "#!/bin/sh\n"})
    (nova.root / ".venv/bin/git").chmod(0o755)
    assert "project's own .venv/bin/git" in nova.fix(command("true && git status")).err


def test_control_characters_cannot_hide_part_of_a_command(nova):
    result = nova.fix(command("echo safe\x1b[2K\r\u202erm x"), answers=["rejected"])
    assert "\\x1b[2K\\r\\u202erm x" in result.err
    assert "\x1b" not in result.text


@pytest.mark.parametrize("line", ["vim app.py", "cd src && nano a.py", "notepad.exe app.py"])
def test_an_editor_is_not_started_for_the_model(nova, line):
    told = nova.fix(command(line), flags=("--approve", "command")).sent[1]
    assert "an editor would wait" in told
