"""acpx, a real client, with the real process."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.acp.rig import FIX
from tests.core.driver import need, patch, snapshot
from tests.mcp.rig import NOVA, held_command, runs, until
from tests.npm import installed

pytestmark = [pytest.mark.browser, pytest.mark.install, pytest.mark.posix]


@pytest.fixture
def acpx(nova, tmp_path_factory):
    program = installed(Path(__file__).with_name("acpx"), "acpx") / "acpx/dist/cli.js"
    home, node = tmp_path_factory.mktemp("acpx"), shutil.which("node")
    (scenario := home / "scenario.json").write_text(json.dumps([need("app.py"), *[patch(FIX)] * 2]))
    (home / "bin").mkdir()
    for name in filter(shutil.which, ("node", "sh", "ps")):
        (home / "bin" / name).symlink_to(shutil.which(name))
    # Without --agent, acpx would start another vendor's.
    agent = shlex.join([*NOVA, "acp", "--provider", "mock"])
    start = [node, program, "--agent", agent, "--cwd", nova.root, "--format", "json", "--ttl", "60"]
    env = {"HOME": str(home), "PATH": str(home / "bin"), "NOVA_MOCK_SCENARIO": str(scenario)}
    env["NOVA_HOME"] = os.environ["NOVA_HOME"]

    def run(*arguments, wait=True):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        process = subprocess.Popen([*start, *arguments], env=env, **options)
        return process.communicate(timeout=120)[0] if wait else process

    yield run
    run("sessions", "close")


def test_a_rejection_a_fix_a_cancel_a_reload_and_an_undo(nova, acpx):
    nova.configure(plugins={"disabled": ["code"]})
    before = snapshot(nova.root)
    acpx("sessions", "new")

    said = acpx("--deny-all", "prompt", "Fix the answer")
    assert '"type":"diff"' in said
    assert (nova.statuses(), snapshot(nova.root)) == (["REJECTED"], before)

    assert '"stopReason":"end_turn"' in acpx("--approve-all", "prompt", "Do it after all")
    assert "return 42" in nova.read("app.py")

    held = acpx("--approve-all", "prompt", f"!{held_command(nova)}", wait=False)
    until(lambda: runs(nova))
    agent = next(x for x in psutil.Process(runs(nova)[0]).parents() if "acp" in x.cmdline())
    acpx("cancel")
    assert '"stopReason":"cancelled"' in held.communicate(timeout=120)[0]
    assert not psutil.pid_exists(runs(nova)[0])

    agent.kill()
    until(lambda: not agent.is_running())
    said = acpx("--approve-all", "prompt", "/undo")
    assert '"session/load"' in said or '"session/resume"' in said
    assert '"session/new"' not in said
    assert (nova.statuses(), snapshot(nova.root)) == (["REJECTED", "UNDONE"], before)
