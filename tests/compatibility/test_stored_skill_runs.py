"""Runs of skills that an earlier release left paused can be finished."""

from pathlib import Path

import pytest

from tests.compatibility.recording_skills import SELECTION, unpack
from tests.core.driver import command, reply

FOLDER = Path(__file__).with_name("fixtures") / "skills"
DONE = reply("DONE", summary="Nine.")


def outcomes(nova):
    return [each["outcome"] for each in nova.run("skill", "runs", "--json").json()]


def paste(nova, text):
    (message,) = nova.state.rglob("*-message.txt")
    message.with_name(message.name.replace("message", "reply")).write_text(text)


@pytest.mark.parametrize("fixture", sorted(FOLDER.glob("*.json")), ids=lambda path: path.stem)
def test_the_task_resumes_and_the_selection_collects_its_reply(nova, private_home, fixture):
    unpack(fixture, nova.root, private_home)
    nova.run("trust", "--yes")  # the session names the home, which has moved
    result = nova.run("resume", replies=[DONE])
    assert (result.status, "In the barn" in result.all_sent) == (0, True)
    paste(nova, "the cat")
    assert nova.run(*SELECTION, "--approve", "write").status == 0
    assert nova.read("a.txt") == "the cat\n"


@pytest.mark.posix
def test_unfinished_runs_keep_their_files_and_their_allowed_script(nova, private_home):
    unpack(FOLDER / "0.3.json", nova.root, private_home)
    nova.run("trust", "--yes")
    result = nova.run("resume", replies=[command("python scripts/count.py"), DONE], answers=[])
    assert ("Tabbies" in result.sent[0], "nine cats" in result.sent[1]) == (True, True)
    paste(nova, "the cat")
    nova.run("resume", "--approve", "write")
    assert outcomes(nova) == ["applied", "answered"]


def test_a_newer_unfinished_run_is_left_alone(nova, private_home):
    unpack(FOLDER / "0.3.json", nova.root, private_home)
    path = min(private_home.rglob("unfinished/*.json"))
    newer = path.read_bytes().replace(b'"version":1', b'"version":2', 1)
    path.write_bytes(newer)
    assert "Upgrade Nova" in nova.run("sessions").err
    assert path.read_bytes() == newer
