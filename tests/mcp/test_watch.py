"""The real `nova mcp watch` in a terminal, with servers in this process."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from nova_core.contracts.events import CommandProposed
from nova_core.contracts.questions import RunCommand
from nova_mcp.relay import POLL_SECONDS, Relay, notices
from tests.core.driver import Nova, create, token
from tests.mcp.rig import FIX, connected, python

pytestmark = pytest.mark.posix


@pytest.fixture
def watch(terminal):
    return lambda *flags: terminal("mcp", "watch", *flags, columns=200).wait("Ctrl+C stops")


def propose(client, patch=FIX):
    return client.raw("propose_patch", summary="Make it 42", patch=patch)


def test_files_commands_and_patches_are_asked_about_as_in_the_shell(nova, serve, watch):
    nova.write({"keys.py": f"KEY = '{token()}'\n"})
    client = serve(wait=0.2)
    assert "withheld" in client.read("keys.py")
    screen = watch()
    waiting = client.raw("read_files", files=["keys.py"])
    screen.wait("Suspected secret in keys.py").wait("Send it to mcp?")
    assert "return 41" in client.read("app.py")
    screen.enter("mask")
    assert "KEY = 'NOVA_SECRET_" in client.finish(waiting)

    command = python(nova, "print(6 * 7, 'out'); open('made.txt', 'w')")
    waiting = client.raw("run_command", command=command, reason="sum")
    screen.wait("Its reason: sum").wait("Run it?").enter("yes").wait("42 out").wait("made.txt")
    assert "42 out" in client.finish(waiting)

    waiting = propose(client)
    screen.wait("Apply it?").enter("call it something else")
    assert "call it something else" in client.finish(waiting)
    waiting = propose(client, FIX + create("b.py", "b = 1"))
    screen.wait("b = 1").wait("Apply it?")
    assert nova.land(create("c.py", "c = 1")).status == 0  # no lock is held meanwhile
    screen.enter("only app.py").wait("Applied")
    assert "(app.py) was applied" in client.finish(waiting)
    assert ("42" in nova.read("app.py"), (nova.root / "b.py").exists()) == (True, False)
    screen.process.sendintr()
    assert (screen.end(), list(notices().iterdir())) == (0, [])


def test_a_watch_that_dies_approves_nothing_and_its_approvals_end(nova, serve, watch):
    screen, client, command = watch(), serve(wait=0.2), python(nova, "print('it ran')")
    waiting = client.raw("run_command", command=command)
    screen.wait("Run it?").enter("until exit")
    assert "it ran" in client.finish(waiting)
    assert "it ran" in client.run(command)
    waiting = propose(client)
    screen.wait("Apply it?").process.kill(signal.SIGKILL)
    assert "nova apply" in client.finish(waiting)
    assert nova.statuses() == ["PREPARED"]
    assert "`nova mcp watch`" in client.run(command)
    assert list(notices().iterdir()) == []


def test_one_watch_serves_several_servers_and_outlives_them(
    nova, serve, watch, tmp_path, monkeypatch
):
    screen, first = watch(), serve(wait=0.2)
    screen.process.send("approve\r")  # typed at nothing
    other = Nova(tmp_path / "other", monkeypatch)
    with connected(other, (), 0.2) as second:
        second.read(".")
        first.search("41")
        screen.wait("search 41")
        waiting = propose(first)
        screen.wait("Apply it?")
        asked = second.raw("run_command", command="echo second", reason="the other")
        screen.enter("no").wait(f"In {other.root}").wait("echo second").wait("Run it?")
        assert "rejected by the user" in first.finish(waiting)
        assert "Not finished" in asked
    time.sleep(3 * POLL_SECONDS)  # a process would have closed its connection by ending
    screen.enter("yes").wait("came too late")


def test_a_question_stands_under_its_own_subject(nova, watch):
    screen, relays = watch(), [Relay(nova.root, threading.Event()) for _ in range(2)]
    for relay, command in zip(relays, ("rm this", "echo that"), strict=True):
        relay.report(CommandProposed(command, "", []))
        screen.wait(command)
    with ThreadPoolExecutor() as threads:
        answer = threads.submit(relays[0].ask, RunCommand(["once", "no"]))
        screen.wait("about this").wait("rm this").wait("Run it?").enter("no")
    assert answer.result() == "no"


def test_a_watch_for_one_project_leaves_the_others_alone(nova, serve, watch, tmp_path):
    (tmp_path / "other").mkdir()
    watch("--project", str(tmp_path / "other"))
    (notices() / "damaged.json").write_text("[")
    assert "nova apply" in serve().patch(FIX)


def test_it_needs_a_person(nova, monkeypatch):
    assert nova.run("mcp", "watch").status == 2
    monkeypatch.setenv("NOVA_INSIDE_COMMAND", "1")
    assert "inside a command" in nova.run("mcp", "watch", answers=[]).err
