"""Steps, remarks and the kept part of a patch open as an earlier release stored them."""

from pathlib import Path

import pytest

from tests.compatibility.recording import unpack
from tests.core.driver import edit, patch

FIXTURES = sorted(Path(__file__).with_name("fixtures").glob("steps/*.json"))


@pytest.fixture(params=FIXTURES, ids=lambda path: path.stem)
def stored(request, nova, private_home):
    unpack(request.param, nova.root, private_home)
    return nova


def test_the_rewind_can_be_redone_and_every_step_rewound(stored):
    assert (stored.run("redo", "--yes").status, stored.read("a.txt")) == (0, "four\n")
    assert (stored.run("rewind", "3", "--yes").status, stored.read("a.txt")) == (0, "one\n")


def test_the_replys_prose_is_still_shown(stored):
    assert "Run the migration first." in stored.run("diff").text


def test_the_kept_file_joins_the_next_patch(stored):
    stored.run("resume", "--approve", "write", replies=[patch(edit("a.txt", "three", "five"))])
    assert (stored.read("kept.txt"), stored.read("a.txt")) == ("kept\n", "five\n")
