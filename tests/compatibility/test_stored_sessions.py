"""A task that any release left in the middle of a reply goes on from there."""

from pathlib import Path

import pytest

from tests.compatibility.recording import unpack

FIXTURES = sorted(Path(__file__).with_name("fixtures").glob("sessions/*.json"))


@pytest.fixture(params=FIXTURES, ids=lambda path: path.stem)
def resume(request, nova, private_home):
    unpack(request.param, nova.root, private_home)
    for name in ("refs", "objects"):  # a fixture holds no empty folder
        (nova.state / "history.git" / name).mkdir(exist_ok=True)
    ids = {each["title"]: each["id"] for each in nova.run("sessions", "--json").json()}
    return lambda title, **given: nova.run("resume", ids[title], "--approve", "all", **given)


def test_a_command_that_had_started_is_not_run_again(nova, resume):
    told = resume("In a command").all_sent
    assert all(text in told for text in ("was interrupted", "FILE a.txt"))
    assert not (nova.root / "ran.txt").exists()


def test_a_patch_is_offered_again_and_its_last_command_follows(nova, resume):
    result = resume("At a patch")
    assert (result.status, result.sent) == (0, [])
    assert (nova.read("b.txt"), nova.read("last.txt").strip()) == ("two\n", "last")


@pytest.mark.parametrize("resume", FIXTURES[2:], ids=lambda path: path.stem, indirect=True)
def test_a_task_remembers_which_version_of_a_file_it_has_read(nova, resume):
    nova.write({"read.txt": "edited meanwhile\n"})
    assert "read.txt" in resume("After reading", answers=["That one."]).sent[0]
