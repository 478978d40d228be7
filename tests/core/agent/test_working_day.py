"""What is local costs no message: the person's commands, a last step, tests that are offered."""

import io
import json
import sys
from functools import partial

import pytest

from nova_core.terminal.folding import folded
from nova_core.terminal.words import choice_meant
from tests.core.driver import create, edit, need, patch, reply, token

FIX = edit("app.py", "    return 41", "    return 42")
ALL = ("--approve", "all")
CHECK = 'python -B -c "import app; assert app.answer() == 42"'


def last(line):
    return reply("RUN_COMMAND", command=line, commandReason="to finish", last=True)


def test_a_last_command_that_succeeds_costs_no_message(nova):
    result = nova.fix(last('python -c "print(6 * 7)"'), flags=ALL)
    assert (result.status, len(result.sent)) == (0, 1)
    assert "\u2502 42" in result.err


def test_a_last_command_that_fails_goes_back(nova):
    result = nova.fix(last(CHECK), flags=ALL)
    assert "AssertionError" in result.sent[1]
    assert "AssertionError" in result.err


def test_a_declined_last_command_costs_no_message(nova):
    result = nova.fix(last("python -c \"open('ran', 'w')\""), answers=["n"])
    assert len(result.sent) == 1
    assert not (nova.root / "ran").exists()


def test_a_last_command_runs_after_the_patch_and_before_the_tests(nova):
    nova.configure(tests=["python -c \"open('installed')\""])
    install = f"{CHECK} && python -c \"open('installed', 'w')\""
    result = nova.fix(patch(FIX, lastCommand=install), flags=ALL)
    assert (result.status, len(result.sent)) == (0, 1)
    assert "Tests: passed" in result.err


def test_a_last_command_after_a_patch_reports_its_failure(nova):
    wrong = edit("app.py", "    return 41", "    return 40")
    result = nova.fix(patch(wrong, lastCommand=CHECK), flags=ALL)
    assert all(text in result.sent[1] for text in ("AssertionError", "was applied"))


@pytest.mark.parametrize("answers", [["n"], ["y", "n"], None])
def test_a_last_command_needs_the_patch_and_a_yes_of_its_own(nova, answers):
    flags = ["--approve", "write"] if answers is None else []
    change = patch(FIX, lastCommand="python -c \"open('ran', 'w')\"")
    result = nova.fix(change, flags=flags, answers=answers)
    assert len(result.sent) == 1
    assert "last step" in result.err
    assert not (nova.root / "ran").exists()


def test_output_that_nobody_watches_is_redacted(nova):
    nova.write({"leak.py": f'print("key", "{token()}")\n'})
    result = nova.fix(last("python leak.py"), flags=ALL)
    assert "\u2502 key" in result.err
    assert token() not in result.text


@pytest.mark.parametrize(("key", "runs"), [("y", True), ("", False)])
def test_one_key_runs_a_suggested_test(nova, key, runs):
    result = nova.fix(patch(FIX, tests=[CHECK]), answers=["y", key])
    assert ("Tests: passed" in result.err) == runs
    assert len(result.sent) == 1


def test_no_standing_approval_runs_a_suggested_test(nova):
    assert "Tests:" not in nova.fix(patch(FIX, tests=[CHECK]), flags=ALL, answers=["y"]).err


def test_a_suggested_test_that_fails_can_go_back(nova):
    wrong = edit("app.py", "    return 41", "    return 40")
    result = nova.fix(patch(wrong, tests=[CHECK]), answers=["y", "y", "y"])
    assert "AssertionError" in result.sent[1]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"package.json": '{"scripts": {"test": "vitest"}}', "pnpm-lock.yaml": ""}, "pnpm test"),
        ({"package.json": '{"scripts": {"test": "echo \\"Error: no test\\""}}'}, None),
        ({"go.mod": "module a\n"}, "go test ./..."),
        ({"package.json": '"test": "jest"', "manage.py": "django"}, "python manage.py test"),
        ({"App.sln": ""}, "dotnet test"),
        ({"tests/test_a.py": ""}, "python -m pytest"),
        ({"Makefile": "build:\n\tcc a.c\n"}, None),
    ],
)
def test_the_projects_test_command_is_offered_once(nova, files, expected):
    nova.write(files)
    first = nova.fix(patch(FIX), answers=["y", "n"])
    assert (f"Run `{expected}` after" if expected else "Applied") in first.err
    assert ("No tests are set up" in first.err) == bool(expected)
    assert "No tests" not in nova.fix(patch(create("b.py", "b = 1")), answers=["y", "n"]).err


def test_an_accepted_test_command_runs_from_then_on(nova):
    nova.write({"test_app.py": "import app\ndef test_it():\n    assert app.answer() == 42\n"})
    assert "Tests: passed" in nova.fix(patch(FIX), answers=["y", "y"]).err
    assert "Tests: passed" in nova.land(create("b.py", "b = 1")).err


@pytest.fixture
def shell(nova):
    return partial(nova.shell, answers=())


@pytest.mark.parametrize(("answer", "goes"), [("y", True), ("n", False)])
def test_a_command_costs_no_message_and_its_output_is_offered_once(nova, shell, answer, goes):
    nova.write({"leak.py": f'print(6 * 7000, "{token()}")\n'})
    result = shell("!python leak.py", "Why?", "And now?", answers=[answer, "y"])
    assert "\u2502 42000" in result.err
    assert ["42000" in each for each in result.sent] == [goes, False]
    assert token() not in result.all_sent


def test_a_persons_command_can_be_rewound(nova, shell):
    result = shell("/run python -c \"open('app.py', 'w').write('x')\"", "/rewind", answers=["y"])
    assert (nova.read("app.py"), result.sent) == ("def answer():\n    return 41\n", [])
    assert "+x" in result.out


def test_the_tests_cost_no_message(nova, shell):
    nova.configure(tests=[CHECK])
    result = shell("/test", "Mend it", answers=["y"])
    assert "Tests: failed" in result.err
    assert ["AssertionError" in each for each in result.sent] == [True]


def test_add_and_clear(nova, shell):
    nova.write({"src/a b.py": "one = 1\n", "src/c.ts": "two\n"})
    result = shell('/add "a b.py" nope.py', "First", "/add *.ts", "/clear", "Second")
    assert "No file at 'nope.py'" in result.err
    assert "one = 1" in result.sent[0]
    assert "FILE" not in result.sent[1].partition("TASK")[2]
    assert result.sent[1].startswith("You are working")


def test_looking_changes_no_file(nova, shell):
    result = shell("/help", "/status", "/sessions", "/usage", "/trust", "/history", "/add app.py")
    assert "Error" not in result.err
    assert "No task is under way." in result.out
    assert result.out.index("/rewind") < result.out.index("/model")
    assert [path.name for path in nova.root.iterdir()] == ["app.py"]


def test_the_ignore_files_are_announced_once(nova):
    first = nova.fix().err
    assert all(name in first for name in (".gitignore", ".novaignore"))
    assert ".gitignore" not in nova.fix().err


def test_a_late_y_is_no_message(nova, shell):
    assert shell("y").sent == []


def test_piped_commands_work_too(nova, monkeypatch):
    typed = io.TextIOWrapper(io.BytesIO(b'!python -c "print(6 * 7)"\n'))
    monkeypatch.setattr(sys, "stdin", typed)
    assert "\u2502 42" in nova.run("--provider", "scripted").err


@pytest.mark.parametrize(
    ("typed", "choices", "meant"),
    [
        ("y", ["approve", "reject"], "approve"),
        ("No", ["approve", "mask", "rejected"], "rejected"),
        ("approve", ["yes", "approve command", "no"], "yes"),
        ("app", ["yes", "approve command", "no"], None),
        ("n", ["yes", "no", "always", "never"], "no"),
        ("approve\ncommand", ["yes", "approve command"], None),
        ("", ["yes", "no"], None),
    ],
)
def test_one_vocabulary(typed, choices, meant):
    assert choice_meant(typed, choices) == meant


@pytest.mark.parametrize("word", ["y", "yes", "approve"])
def test_each_word_for_yes_works_at_each_question(nova, word):
    nova.write({"keys.py": f'key = "{token()}"\n'})
    run = reply("RUN_COMMAND", command='python -c "print(6 * 7)"')
    result = nova.fix(need("keys.py"), run, patch(FIX), answers=[word] * 3)
    assert token() in result.sent[1]
    assert "42" in result.sent[2]
    assert nova.run("undo", answers=[word]).status == 0
    assert nova.statuses() == ["UNDONE"]


def test_repeated_warnings_are_folded(nova):
    nova.write({f"m{n}.json": json.dumps(1) + "\n" for n in range(30)})
    result = nova.fix(patch(*(edit(f"m{n}.json", "1", "2") for n in range(30))))
    assert result.err.count("never read") == 1
    assert "and 27 more" in result.err
    assert folded(["a.py: odd", "b.py: even"], ["a.py", "b.py"]) == ["a.py: odd", "b.py: even"]
