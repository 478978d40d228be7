"""A history in format 1 opens whole, with a write under way, and through a kill at any moment.

Each fixture in `under-way/` was stored by the last release of that format. It has a patch of four
files, perhaps a command after it, and the interruption that it is named for.
"""

import json
from pathlib import Path

import pytest

from tests.compatibility.recording import unpack
from tests.core.driver import snapshot
from tests.core.history.faults import Faults, from_the_same_start

FIXTURES = Path(__file__).with_name("fixtures")
BEFORE = {"a.txt": b"one\n", "gone.txt": b"bye\n", "z": None, "z/last.txt": b"z\n"}
PATCHED = {"a.txt": b"two\n", "z": None, "z/last.txt": b"Z\n", "new/deep/b.txt": b"b\n"}
PATCHED |= {"new": None, "new/deep": None}
COMMANDED = PATCHED | {"a.txt": b"three\n"}
# The files and the patch's status once it is settled; a way on from there, and where that leads.
OUTCOMES = {
    "apply-midway": (BEFORE, "FAILED PREPARED", "apply", PATCHED),
    "apply-recorded": (PATCHED, "APPLIED", "undo", BEFORE),
    "undo-midway": (PATCHED, "APPLIED", "undo", BEFORE),
    "undo-recorded": (BEFORE, "UNDONE", "status", BEFORE),
    "rewind-midway": (COMMANDED, "APPLIED", "rewind 2", BEFORE),
    "rewind-unlisted": (BEFORE, "UNDONE", "redo", COMMANDED),
    "command": (COMMANDED, "APPLIED", "rewind 2", BEFORE),
}


@pytest.fixture
def stored(nova, private_home):
    def unpacked(name):
        (nova.root / "app.py").unlink()
        unpack(FIXTURES / "under-way" / f"{name}.json", nova.root, private_home)
        return nova

    return unpacked


def check(nova, name):
    files, status, way_on, end = OUTCOMES[name]
    assert (nova.statuses()[0] in status.split(), snapshot(nova.root)) == (True, files)
    left = ("journal-*", "steps/records", "steps/journal.*", "steps/running-*.json")
    assert not [path for each in left for path in nova.state.glob(each)]
    result = nova.run(*way_on.split(), *["--yes"] * (way_on != "status"))
    assert (result.status, snapshot(nova.root)) == (0, end), result.text


@pytest.mark.parametrize("name", OUTCOMES)
def test_a_kill_at_any_write_of_the_migration_loses_nothing(stored, monkeypatch, name):
    nova = stored(name)
    for step in from_the_same_start(nova):
        with monkeypatch.context() as patcher:
            faults = Faults(patcher, step, KeyboardInterrupt(), lasting=True)
            nova.run("history")
        check(nova, name)
        if not faults.reached:
            break
    assert step > 5


def test_an_edit_on_top_of_half_a_patch_completes_it(stored):
    nova = stored("apply-midway")
    nova.write({"a.txt": "two\nmine\n"})
    assert "completed" in nova.run("status").err
    assert snapshot(nova.root) == PATCHED | {"a.txt": b"two\nmine\n"}


@pytest.mark.parametrize("name", ["undo-midway", "rewind-midway"])
def test_with_another_key_it_can_be_looked_at_and_goes_on_after_trust(stored, private_home, name):
    nova = stored(name)
    (private_home / "key.json").unlink()
    halfway = snapshot(nova.root)
    assert (len(nova.statuses()), "nova trust" in nova.run("status").err) == (1, True)
    assert (nova.run("rewind", "--yes").status, snapshot(nova.root)) == (1, halfway)
    nova.run("trust", "--yes")
    check(nova, name)


def test_steps_that_were_pruned_in_silence_leave_a_gap(stored):
    nova = stored("pruned")
    refused = nova.run("rewind", nova.history()[0]["id"], "--yes")
    assert (refused.status, "pruned" in refused.err) == (1, True)
    assert [nova.run(action, "--yes").status for action in ("rewind", "undo")] == [0, 0]
    assert snapshot(nova.root) == BEFORE | {"0.txt": b"x\n", "1.txt": b"x\n"}


def test_an_earlier_release_is_told_to_keep_out(stored):
    nova = stored("apply-recorded")
    nova.run("history")
    assert json.loads((nova.state / "operations.json").read_bytes())["version"] == 2
