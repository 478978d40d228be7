"""Opening, listing and loading sessions, their setting, and editors that misbehave."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from nova_acp import wire
from nova_core.system.shell import Shell
from tests.acp.rig import FIX, Editor, Refused
from tests.core.driver import command, need, patch, reply
from tests.mcp.rig import NOVA

FIXTURE = Path(__file__).parents[1] / "compatibility/fixtures/editors/session-1.json"


def test_a_new_session_offers_the_commands_and_starts_no_server(nova, connect):
    editor = connect()
    editor.new([{"name": "db", "command": "never-started", "args": [], "env": []}])
    editor.until(lambda: editor.text)
    assert "starts none of the editor's MCP servers (db)" in editor.text
    (offered,) = editor.of("available_commands_update")
    commands = {each["name"]: each for each in offered["availableCommands"]}
    assert {"undo", "rewind", "plan", "model", "review"} <= commands.keys()
    assert "exit" not in commands
    assert commands["rewind"]["input"] == {"hint": "[N|ID]"}
    editor.prompt("/help")
    assert not nova.state.exists()


def test_a_session_is_listed_replayed_and_goes_on_after_the_editor_went_away(nova, connect):
    first = connect(need("app.py"), patch(FIX))
    first.start("Fix the answer", answers=[None])
    first.until(lambda: first.asked)
    first.leave()
    assert nova.statuses() == ["PREPARED"]

    second = connect()
    (listed,) = second.call("session/list", cwd=str(nova.root))["sessions"]
    assert (listed["sessionId"], listed["title"]) == (first.session, "Fix the answer")
    second.load(first.session)
    assert [x["content"]["text"] for x in second.of("user_message_chunk")] == ["Fix the answer"]
    assert [each["kind"] for each in second.calls] == ["read", "edit"]
    second.prompt("/resume", answers=["yes"])
    assert ("42" in nova.read("app.py"), second.model.sent) == (True, [])
    second.call("session/close", sessionId=second.session)
    with pytest.raises(Refused, match="not open"):
        second.prompt("More")


def test_a_session_in_the_first_format_opens_once_it_is_trusted(nova, connect):
    (records := nova.state / "acp/records").mkdir(parents=True)
    shutil.copy(FIXTURE, records / "0123.json")
    editor = connect()
    assert editor.call("session/list", cwd=str(nova.root)) == {"sessions": []}
    with pytest.raises(Refused, match="nova trust"):
        editor.load("0123")
    assert nova.run("trust", "--yes").status == 0
    editor.load("0123")
    assert "It returns **41**." in editor.text
    assert editor.calls[0]["locations"] == [{"path": str(nova.root / "app.py"), "line": 1}]


def test_the_provider_is_a_setting(nova, connect):
    editor = connect(reply("DONE", summary="Seen"))
    (setting,) = editor.new()["configOptions"]
    assert setting["currentValue"] == "scripted"
    assert "paste" in [each["value"] for each in setting["options"]]
    editor.prompt("Look")
    choice = {"sessionId": editor.session, "configId": "provider"}
    with pytest.raises(Refused, match="no provider 'nonesuch'"):
        editor.call("session/set_config_option", value="nonesuch", **choice)
    (setting,) = editor.call("session/set_config_option", value="mock", **choice)["configOptions"]
    assert setting["currentValue"] == "mock"
    editor.prompt("Again")
    assert "The mock has nothing to do" in editor.text


def test_the_teams_policy_forbids_the_route_at_once(nova, connect):
    nova.write({"nova.toml": '[policy]\nallowedProviders = ["scripted", "acp"]\n'})
    editor = connect()
    editor.prompt("Look")
    nova.write({"nova.toml": '[policy]\nallowedProviders = ["scripted"]\n'})
    for attempt in (lambda: editor.prompt("Again"), editor.new):
        with pytest.raises(Refused, match="forbids editors"):
            attempt()
    assert len(editor.model.sent) == 1


def test_a_projects_settings_wait_for_trust(nova, connect):
    nova.write({"nova.toml": 'tests = ["echo tested"]\n'})
    editor = connect(patch(FIX))
    editor.prompt("Fix it", answers=["no", "yes"])
    assert editor.asked[0]["toolCall"]["title"] == "Trust them?"
    assert "execute" not in [each["kind"] for each in editor.calls]


def test_bad_requests_are_refused_by_their_cause(nova, connect, monkeypatch):
    monkeypatch.setattr(wire, "MAX_MESSAGE_BYTES", 10_000)
    editor = connect()
    for line in (b"{", b"\xff", b"[]", b"7", b'{"method": 1}', b"[" * 9000):
        editor.write(line)
        with pytest.raises(Refused, match=r"JSON"):
            editor.result(None)
    for cwd, cause in [("here", "absolute"), (str(nova.root / "none"), "does not exist")]:
        with pytest.raises(Refused, match=cause):
            editor.call("session/new", cwd=cwd, mcpServers=[])
    with pytest.raises(Refused, match="No session"):
        editor.load("../elsewhere")
    editor.new()
    with pytest.raises(Refused, match="is over"):
        editor.prompt("x" * 35_000)
    assert editor.prompt("Look") == "end_turn"
    assert len(editor.model.sent) == 1


def test_a_models_command_cannot_play_the_editor(nova):
    nested = command(Shell(None).join([*NOVA, "acp"]))
    done = nova.fix(nested, flags=["--approve", "command"])
    assert "inside a command" in done.sent[1]


@pytest.mark.posix
def test_the_real_process_ends_on_a_signal_and_loses_nothing(nova, tmp_path, monkeypatch):
    (scenario := tmp_path / "scenario.json").write_text(json.dumps([patch(FIX)]))
    monkeypatch.setenv("NOVA_MOCK_SCENARIO", str(scenario))
    nova.configure(plugins={"disabled": ["code"]})
    agent, pipe = [*NOVA, "acp", "--provider", "mock"], subprocess.PIPE
    with subprocess.Popen(agent, cwd=tmp_path, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        editor = Editor(nova.root, process.stdin, process.stdout)
        editor.start("Fix it", answers=[None])
        editor.until(lambda: editor.asked)
        process.send_signal(signal.SIGTERM)
        assert (process.wait(60), process.stderr.read()) == (0, b"")
    assert nova.run("apply", "--yes").status == 0
    assert "42" in nova.read("app.py")
