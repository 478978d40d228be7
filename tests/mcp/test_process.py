"""The server as a client starts it."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from mcp import StdioServerParameters

from nova_mcp.server import MAX_REQUEST_BYTES
from tests.core.driver import create, snapshot
from tests.mcp.rig import FIX, Process, held_command, python, runs, session_with, tool_call, until
from tests.npm import installed

INSPECTOR = Path(__file__).with_name("inspector")
NOISY_PLUGIN = """
import os, sys
from nova_core.api import PatchCheck, hookimpl
NOVA_API = 1
print("on loading")
class Check(PatchCheck):
    name = "noisy"
    def objections(self, workspace, operation):
        print("noise", flush=True)
        workspace.person.show("more noise")
        return [sys.stdin.read()] if os.read(0, 1) else []
@hookimpl
def nova_patch_checks():
    return [Check()]
"""


def entry(nova, *flags):
    (found,) = nova.run("mcp", "install", "--print", *flags).json()["mcpServers"].values()
    return found


def test_the_sdks_client_makes_a_fix_with_the_printed_entry_and_no_path(nova, tmp_path):
    before, started = snapshot(nova.root), entry(nova, "--approve", "write")
    started["env"]["PATH"] = ""
    with session_with(StdioServerParameters(**started, cwd=tmp_path)) as client:
        assert "app.py" in client.call("overview", task="Make it 42")
        assert "2:    return 41" in client.search("41")
        assert "return 41" in client.read("app.py")
        assert "was applied" in client.patch(FIX)
    assert "42" in nova.read("app.py")
    assert nova.run("undo", "--yes").status == 0
    assert snapshot(nova.root) == before


@pytest.fixture
def inspector():
    return installed(INSPECTOR, "The MCP Inspector") / "@modelcontextprotocol/inspector-cli/build"


@pytest.mark.browser
@pytest.mark.install
def test_the_inspector_makes_a_fix_with_a_new_server_for_each_call(nova, inspector):
    before, started = snapshot(nova.root), entry(nova)

    def call(name, *arguments):
        server = [started["command"], *started["args"]]
        method = ["--method", "tools/call", "--tool-name", name, "--tool-arg", *arguments]
        command = [shutil.which("node"), "cli.js", "--cli", *server, *method]
        done = subprocess.run(command, cwd=inspector, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)["content"][0]["text"]

    assert "return 41" in call("read_files", 'files=["app.py"]')
    told = call("propose_patch", "summary=Make it 42", f"patch={FIX}")
    assert snapshot(nova.root) == before
    assert nova.run("apply", told.split("`nova apply ")[1].split("`")[0], "--yes").status == 0
    assert "42" in nova.read("app.py")
    assert nova.run("undo", "--yes").status == 0
    assert snapshot(nova.root) == before


def test_bad_requests_are_refused_and_nothing_else_touches_the_pipes(nova, process, tmp_path):
    (info := tmp_path / "site" / "noisy-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: noisy\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[nova.plugins]\nnoisy = noisy\n")
    (info.parent / "noisy.py").write_text(NOISY_PLUGIN)
    env = os.environ | {"PYTHONPATH": str(info.parent), "PYTHONUNBUFFERED": ""}
    server = process("--approve", "all", env=env)
    patch = tool_call(7, "propose_patch", summary="s", patch=create("a.txt", "WORD"))
    for line, number, why in [
        (b"hello", None, "not valid JSON"),
        (b"[" * 100_000, None, "not valid JSON"),
        (b"[1]", None, "not one JSON object"),
        (patch.replace(b"WORD", b'"'), 7, "not valid JSON"),
        (patch.replace(b"WORD", b"\xff"), 7, "not valid UTF-8"),
        (patch.replace(b"WORD", b"\\ud800"), 7, "Parse error"),
        (patch.replace(b"WORD", b"x" * 2 * MAX_REQUEST_BYTES), 7, "Split the change"),
    ]:
        reply = server.write(line).reply()
        assert (reply["id"], why in reply["error"]["message"]) == (number, True)
    assert server.write(patch.replace(b"WORD", b"x" * 3_000_000)).reply()["result"]["isError"]
    assert nova.history() == []
    assert "was applied" in str(server.write(b"\xef\xbb\xbf" + patch + b"\r").reply())
    command = python(nova, "import sys; print('stdin held', repr(sys.stdin.read()))")
    assert "stdin held ''" in str(
        server.write(tool_call(8, "run_command", command=command)).reply()
    )
    assert (server.communicate()[0], server.returncode) == (b"", 0)
    assert "more noise" in server.log.read_text()
    assert "WORD" not in server.log.read_text()  # a client keeps that log, which no gate has seen


@pytest.mark.parametrize("how", ["closes", pytest.param("terminates", marks=pytest.mark.posix)])
def test_a_client_that_goes_away_leaves_no_process_and_a_whole_patch(nova, process, how):
    nova.configure(tests=[held_command(nova)])
    before, server = snapshot(nova.root), process("--approve", "all")
    server.write(tool_call(1, "propose_patch", summary="s", patch=FIX + create("b.py", "b = 1")))
    server.write(tool_call(2, "run_command", command=python(nova, "open('queued', 'w')")))
    until(lambda: runs(nova))
    test_run = psutil.Process(runs(nova)[0])
    if how == "closes":
        server.stdout.close()
        server.stdin.close()
    else:
        server.send_signal(signal.SIGTERM)
    assert server.wait(60) == 0
    assert not test_run.is_running() or test_run.status() == psutil.STATUS_ZOMBIE
    assert "Traceback" not in server.log.read_text()
    assert [each["filesChanged"] for each in nova.history()] == [["app.py", "b.py"]]
    assert nova.run("undo", "--yes").status == 0
    assert snapshot(nova.root) == before


def test_a_client_that_goes_away_during_the_write_does_not_cut_it_short(nova, process):
    names, server = [f"new/{n:02}.txt" for n in range(60)], process("--approve", "write")
    patch = "".join(create(name, "text") for name in names)
    server.write(tool_call(1, "propose_patch", summary="s", patch=patch))
    until((nova.root / "new").exists)
    server.communicate()
    # Before any other Nova has had the chance to recover it.
    assert sorted(f"new/{each.name}" for each in (nova.root / "new").iterdir()) == names
    assert nova.statuses() == ["APPLIED"]


@pytest.mark.parametrize("wait", [0, 51, "soon", True])
def test_a_wait_that_a_client_would_not_sit_out_is_refused(nova, wait):
    nova.configure(plugins={"mcp": {"waitSeconds": wait}})
    done = nova.run("mcp", "serve")
    assert (done.status, done.out, "plugins.mcp.waitSeconds" in done.err) == (1, "", True)


def test_two_projects_servers_can_be_told_apart(nova, process):
    (namesake := nova.root.parent / "elsewhere" / nova.root.name).mkdir(parents=True)
    with Process(namesake) as other:
        assert process().greeting["serverInfo"]["name"] != other.greeting["serverInfo"]["name"]


def test_each_tool_names_the_project(nova, serve):
    tools = serve().tools()
    assert all(nova.root.name in each.description for each in tools.values())
    assert "You can't approve" in tools["propose_patch"].description


def test_the_overview_and_each_change_name_the_project(nova, serve):
    session = serve()
    for answer in (session.call("overview"), session.patch(FIX)):
        assert f'Project: "{nova.root.name}" (nova-' in answer
