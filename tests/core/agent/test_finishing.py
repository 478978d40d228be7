"""One diff of a task or a day, and the draft of a commit."""

import subprocess

import pytest

from tests.core.driver import command, create, edit, patch

FIRST = patch(
    edit("app.py", "    return 41", "    return 43"), summary="Mend the answer. It was low."
)
SECOND = patch(edit("app.py", "    return 43", "    return 42"), summary="Make it 42")


def test_a_task_and_the_day_each_give_one_diff(nova):
    nova.shell("/approve-all", "Old", replies=[patch(create("old.py", "old = 1"))])
    replies = [FIRST, command("echo made> made.txt"), SECOND, patch(create("gone.py", "x"))]
    lines = ("/approve-all", "One", "Two", "Three", "/undo")
    nova.shell(*lines, replies=replies, answers=["y"])
    task, today = (nova.run("diff", span, "--json").json() for span in ("task", "today"))
    assert task["files"] == {"app.py": "modified", "made.txt": "added"}
    assert "-    return 41\n+    return 42" in task["diff"]
    assert today["files"] == task["files"] | {"old.py": "added"}
    assert "+old = 1" in nova.shell("/diff today").out


def test_a_rewound_task_has_changed_nothing_until_it_is_redone(nova):
    nova.fix(FIRST, flags=("--approve", "write"))
    nova.run("rewind", "--yes")
    assert "Nothing has been changed" in nova.run("diff", "task").err
    nova.run("redo", "--yes")
    assert "+    return 43" in nova.run("diff", "task").out


def test_a_file_that_has_become_private_is_only_named(nova):
    nova.fix(patch(create("names.txt", "Ada Byron")), flags=("--approve", "write"))
    nova.write({".novaignore": "names.txt\n"})
    shown = nova.run("diff", "today").text
    assert ("names.txt" in shown, "Byron" in shown) == (True, False)


@pytest.fixture
def git(nova):
    def run(*words):
        return subprocess.run(["git", *words], check=True, capture_output=True, text=True).stdout

    nova.write({"mine.txt": "a\n", "app/i.js": "a\n"})
    nova.run("init")
    run("init", "-q")
    run("config", "user.name", "A")
    run("config", "user.email", "a@example.com")
    run("add", ".")
    run("commit", "-qm", "Start")
    return run


def commit(nova, subject=""):
    drafted = nova.shell(f"/commit {subject}")
    nova.shell(f"!{drafted.out.strip()}")
    return drafted


@pytest.mark.git
def test_the_drafted_command_commits_novas_changes_and_no_others(nova, git):
    new = patch(create("app/[i].js", "b"), summary="Add a page")
    nova.shell("/approve-write", "One", "Two", "Three", replies=[FIRST, SECOND, new])
    nova.write({"mine.txt": "b\n", "app/i.js": "b\n"})
    git("add", "mine.txt")
    nova.shell("/commit")
    assert git("log", "--format=%s") == "Start\n"
    drafted = commit(nova)
    assert (drafted.sent, "not part of it: app/i.js, mine.txt" in drafted.err) == ([], True)
    said = git("log", "-1", "--format=%B").strip().split("\n\n")
    assert said == ["Mend the answer", "It was low.", "Make it 42", "Add a page"]
    assert git("status", "--short") == " M app/i.js\nM  mine.txt\n"
    assert "Nothing that Nova has changed" in nova.shell("/commit").err


@pytest.mark.git
@pytest.mark.parametrize("summary", ['It\'s "$(echo x > ran)" `id` %PATH%', "word " * 300])
def test_a_models_summary_stays_text(nova, git, summary):
    nova.fix(FIRST, flags=("--approve", "write"))
    commit(nova)
    nova.fix(SECOND | {"summary": summary}, flags=("--approve", "write"))
    nova.write({"app.py": nova.read("app.py") + "# mine\n"})
    assert "edits of your own too: app.py" in commit(nova, "My subject").err
    assert git("log", "-1", "--format=%B").strip() == f"My subject\n\n{summary}".strip()
    assert not (nova.root / "ran").exists()


@pytest.mark.git
@pytest.mark.posix
def test_the_command_waits_at_the_prompt(nova, git, terminal):
    nova.fix(SECOND | {"patch": FIRST["patch"]}, flags=("--approve", "write"))
    screen = terminal("--provider", "mock").enter("/commit").wait("!git commit -m 'Make it 42'")
    assert git("log", "--format=%s") == "Start\n"
    screen.enter("").wait("1 file changed").wait("nova \u203a").enter("/exit")
    assert (screen.end(), git("log", "-1", "--format=%s")) == (0, "Make it 42\n")
