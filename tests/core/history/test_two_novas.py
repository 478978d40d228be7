"""Real processes, of which one is in the middle of a command."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.core.driver import command, edit
from tests.core.history.rig import rewind, shell
from tests.mcp.rig import until

pytestmark = pytest.mark.posix
HOLD = "touch ../started; while [ ! -e ../go ]; do sleep .05; done"


def as_a_daemon(line):
    """Only what has left the command's session outlives Nova."""
    code = f"import subprocess; subprocess.run({line!r}, shell=True, start_new_session=True)"
    return shlex.join([sys.executable, "-c", code])


@pytest.fixture
def start(nova, tmp_path):
    started = []

    def in_a_process(*arguments, line=None):
        (scenario := tmp_path / f"{len(started)}.json").write_text(json.dumps([command(line)]))
        words = arguments or ("fix", "x", "--provider", "mock", "--approve", "command")
        process = subprocess.Popen(
            [sys.executable, "-m", "nova_core", *words],
            env=os.environ | {"NOVA_MOCK_SCENARIO": str(scenario)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        started.append(process)
        if line:
            until((tmp_path / "started").exists)
        return process

    yield in_a_process
    (tmp_path / "go").touch()
    for process in started:
        process.kill()
        process.communicate()


def test_a_patch_waits_for_a_command_and_is_counted_once(nova, start, tmp_path):
    (tmp_path / "p.diff").write_text(edit("app.py", "    return 41", "    return 42"))
    first = start(line=f"{HOLD}; echo x > made.txt")
    second = start("apply", "--patch", "../p.diff", "--yes")
    assert b"Another Nova" in second.stderr.readline()
    assert (nova.statuses(), "41" in nova.read("app.py")) == (["PREPARED"], True)
    (tmp_path / "go").touch()
    assert (first.wait(), second.wait()) == (0, 0)
    rewind(nova)
    assert (nova.statuses(), "41" in nova.read("app.py")) == (["UNDONE"], True)
    assert nova.read("made.txt") == "x\n"


def test_a_command_that_outlives_its_nova_is_followed_to_its_end(nova, start, tmp_path):
    original = nova.read("app.py")
    first = start(line=as_a_daemon(f"{HOLD}; echo spoilt > app.py"))
    first.kill()
    first.wait()
    assert "stopped during" not in nova.run("status").err
    (tmp_path / "go").touch()
    until(lambda: "stopped during" in nova.run("status").err)
    rewind(nova)
    assert nova.read("app.py") == original


def test_or_is_ended_before_the_next_step(nova, start, tmp_path):
    original = nova.read("app.py")
    first = start(line=as_a_daemon(f"echo spoilt > app.py; {HOLD}; echo late > late.txt"))
    first.kill()
    first.wait()
    assert "stopped during" in shell(nova, "touch ../go; sleep .3; echo x > next.txt").err
    rewind(nova, "2")
    assert (nova.read("app.py"), os.path.exists("late.txt")) == (original, False)


def test_a_nova_inside_a_command_does_not_wait_for_that_command(nova, start, monkeypatch):
    start(line=HOLD)
    monkeypatch.setenv("NOVA_INSIDE_COMMAND", "1")
    assert "while a command of its own runs" in shell(nova, "echo x > made.txt").text
    assert not os.path.exists("made.txt")
