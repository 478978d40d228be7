"""A fault at every step of a write. benchmarks/crashes.py does the same with real kills."""

import errno
import os
import pathlib
import shutil

import pytest

from tests.core.driver import create, edit, snapshot
from tests.core.history.faults import Faults, from_the_same_start

FILES = {"a.txt": "a\r\n", "gone.txt": "bye\n", "z/last.txt": "z\n"}
PATCH = (
    edit("a.txt", "a", "A"),
    "--- a/gone.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-bye\n",
    create("new/deep/b.txt", "b"),
    edit("z/last.txt", "z", "Z"),
)


@pytest.fixture
def sides(nova):
    nova.configure(history={"enabled": False})
    nova.write(FILES)
    before = snapshot(nova.root)
    assert nova.land(*PATCH).status == 0
    return before, snapshot(nova.root)


every_fault = pytest.mark.parametrize(
    ("error", "lasting"),
    [
        (KeyboardInterrupt(), True),
        (KeyboardInterrupt(), False),
        (OSError(errno.ENOSPC, "No space left"), True),
        (OSError(errno.EIO, "I/O error"), False),
    ],
    ids=["kill", "ctrl-c", "full-disk", "error"],
)


@pytest.mark.parametrize("direction", ["apply", "undo"])
@every_fault
def test_a_fault_at_any_step_leaves_one_side_whole(
    nova, sides, monkeypatch, direction, error, lasting
):
    before, after = sides
    seen = set()
    if direction == "apply":
        assert nova.run("undo", "--yes").status == 0
        nova.land(*PATCH, flags=())
    for step in from_the_same_start(nova):
        with monkeypatch.context() as patcher:
            faults = Faults(patcher, step, error, lasting)
            nova.run(direction, "--yes")
        was_mixed = snapshot(nova.root) not in sides
        next_command = nova.run("history", "--json")
        applied = next_command.json()[-1]["status"] == "APPLIED"
        assert snapshot(nova.root) == (after if applied else before), step
        assert not was_mixed or "interrupted" in next_command.err
        assert not list(nova.state.glob("journal-*"))
        if not faults.reached:
            break
        seen.add((applied, was_mixed))
    assert {applied for applied, _ in seen} == {True, False}
    assert any(mixed for _, mixed in seen) == lasting


@pytest.mark.parametrize("action", ["rewind", "redo"])
@every_fault
def test_a_fault_at_any_step_of_a_rewind_leaves_one_side_whole(
    nova, sides, monkeypatch, action, error, lasting
):
    with nova.app().steps.recording("a file and a folder change places"):
        shutil.rmtree("z")
        os.remove("a.txt")
        nova.write({"z": "now a file", "a.txt/inner.txt": "now in a folder"})
    before, after = sides[0], snapshot(nova.root)
    commands = {"rewind": ("rewind", "2", "--yes"), "redo": ("redo", "--yes")}
    seen = set()
    if action == "redo":
        assert nova.run(*commands["rewind"]).status == 0
    for step in from_the_same_start(nova):
        with monkeypatch.context() as patcher:
            faults = Faults(patcher, step, error, lasting)
            nova.run(*commands[action])
        was_mixed = snapshot(nova.root) not in (before, after)
        next_command = nova.run("history")
        applied = "APPLIED" in next_command.out
        assert snapshot(nova.root) == (after if applied else before), step
        assert ("RAN" if applied else "REWOUND") in next_command.out
        assert not was_mixed or "interrupted" in next_command.err
        assert not list(nova.state.glob("journal-*"))
        if not faults.reached:
            break
        seen.add((applied, was_mixed))
    assert {applied for applied, _ in seen} == {True, False}
    assert any(mixed for _, mixed in seen) == lasting


def kill_before_replacing(nova, monkeypatch, name):
    nova.write(FILES)
    nova.land(*PATCH, flags=())
    replace = os.replace
    with monkeypatch.context() as patcher:

        def dying(source, target):
            if pathlib.Path(target).name == name:
                Faults(patcher, 0, KeyboardInterrupt(), lasting=True)
                raise KeyboardInterrupt
            replace(source, target)

        patcher.setattr(os, "replace", dying)
        assert nova.run("apply", "--yes").status == 130
    assert nova.read("a.txt") == "A\r\n"


def test_an_edit_on_top_of_the_new_content_is_kept_and_the_patch_completed(nova, monkeypatch):
    kill_before_replacing(nova, monkeypatch, "last.txt")
    nova.write({"a.txt": "A\r\nmine\r\n"})
    result = nova.run("status")
    assert "completed" in result.err
    assert "a.txt" in result.err
    assert (nova.read("a.txt"), nova.read("z/last.txt")) == ("A\r\nmine\r\n", "Z\n")
    assert nova.statuses() == ["APPLIED"]


def test_an_edit_of_the_old_content_is_kept_and_the_patch_taken_back(nova, monkeypatch):
    kill_before_replacing(nova, monkeypatch, "last.txt")
    nova.write({"z/last.txt": "mine\n"})
    assert "taken back" in nova.run("context", "files").err
    assert [nova.read(name) for name in FILES] == ["a\r\n", "bye\n", "mine\n"]
    assert not (nova.root / "new").exists()


def test_a_journal_from_elsewhere_is_acted_on_only_after_trust(nova, monkeypatch, tmp_path):
    kill_before_replacing(nova, monkeypatch, "last.txt")
    monkeypatch.setenv("NOVA_HOME", str(tmp_path / "another user"))
    assert "nova trust" in nova.run("status").err
    assert nova.read("a.txt") == "A\r\n"
    assert nova.run("trust", "--yes").status == 0
    assert nova.read("a.txt") == "a\r\n"


def test_a_file_held_open_for_a_moment_is_waited_for(nova, monkeypatch):
    replace, refusals = os.replace, iter(range(2))

    def held(source, target):
        if pathlib.Path(target).name == "app.py" and next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "in use")
        replace(source, target)

    monkeypatch.setattr(os, "replace", held)
    assert nova.land(edit("app.py", "    return 41", "    return 42")).status == 0
    assert "42" in nova.read("app.py")
