import json
import sys
from pathlib import Path

import pytest

from nova_acp.cli import settings_file
from nova_core.api import OtherSettings


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    for name in ("XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.delenv(name, raising=False)


def saved(editor, content):
    (path := settings_file(editor)).parent.mkdir(parents=True)
    path.write_bytes(content)
    return path


def test_it_is_shown_and_written_only_after_a_yes(nova, tmp_path):
    install, path = ("acp", "install", "--to", "jetbrains"), tmp_path / ".jetbrains/acp.json"
    assert (nova.run(*install).status, nova.run(*install, answers=["no"]).status) == (3, 1)
    assert not path.exists()
    assert '+  "Nova": {' in nova.run(*install, answers=["yes"]).out
    assert json.loads(path.read_text()) == nova.run("acp", "install", "--print").json()
    assert "already" in nova.run(*install).out
    assert nova.run("acp", "install").status == 2


def test_the_options_go_into_the_entry(nova):
    printed = nova.run("acp", "--provider", "paste", "install", "--print", "--approve", "read")
    entry = printed.json()["agent_servers"]["Nova"]
    assert entry["command"] == sys.executable
    assert entry["args"][3:] == ["acp", "--approve", "read", "--provider", "paste"]


@pytest.mark.parametrize(
    "text",
    [
        "// mine\n",
        '// mine {\n{\n  "url": "http://a//b,}", /* "agent_servers": */\n  "size": [1,],\n}\n',
        '{ // mine\r\n  "agent_servers": {\r\n    "Other": {"command": "x"},\r\n  }\r\n}\r\n',
        '{"agent_servers": { /* mine */ }, "after": 1}',
        '{"agent_servers": null // mine\n}',
        '{"agent_servers": {"Nova": {"command": "old", "env": {"A": "b"}}} // mine\n}',
    ],
)
def test_zeds_settings_keep_their_comments_and_all_else(nova, text):
    path = saved("zed", text.encode())
    settings = OtherSettings(path, "agent_servers", comments=True)
    before = settings.entries()
    assert nova.run("acp", "install", "--to", "zed", "--yes").status == 0
    after, written = settings.entries(), path.read_bytes().decode()
    entry = after.pop("Nova")
    assert (entry["type"], entry["command"]) == ("custom", sys.executable)
    assert entry["env"].items() >= before.pop("Nova", {}).get("env", {}).items()
    assert after == before
    assert "mine" in written
    if "null" not in text and "old" not in text:
        rest = iter(written)
        assert all(character in rest for character in text)
    assert written.count("\r") in (0, written.count("\n"))
    assert path.with_name("settings.json.nova-backup-1").read_bytes() == text.encode()


def test_a_damaged_file_is_left(nova):
    path = saved("zed", b'{"theme": /* cut')
    done = nova.run("acp", "install", "--to", "zed", "--yes")
    assert (done.status, "damaged" in done.err) == (1, True)
    assert path.read_bytes() == b'{"theme": /* cut'


def test_zeds_file_on_each_system(tmp_path):
    assert settings_file("zed", "win32") == tmp_path / "AppData/Roaming/Zed/settings.json"
    assert settings_file("zed", "darwin") == tmp_path / ".config/zed/settings.json"
