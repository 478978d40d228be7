import json
import os
import shutil
import sys

import pytest

from nova_mcp.desktop import settings_file
from nova_mcp.environment import restore_variables

INSTALL = ("mcp", "install", "--to", "claude-desktop")
THEIRS = {"theme": "é", "mcpServers": {"db": {"command": "db", "env": {"KEY": "their-key"}}}}


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))
    settings_file().parent.mkdir(parents=True)
    return settings_file()


def servers(file):
    return json.loads(file.read_bytes())["mcpServers"]


def doctor(nova):
    return [each for each in nova.run("doctor", "--json").json() if each["subject"] == "MCP"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_shows_the_change_keeps_the_rest_and_makes_a_backup(nova, file, encoding):
    file.write_bytes(before := json.dumps(THEIRS, ensure_ascii=False).encode(encoding))
    done = nova.run(*INSTALL, answers=["yes"])
    assert ('+      "serve",' in done.out, "their-key" in done.text) == (True, False)
    assert "Quit Claude Desktop first" in done.err
    assert "Always allow" in done.out
    after = json.loads(file.read_text("utf-8"))
    ours = after["mcpServers"].pop("nova-my-proj-ct")
    assert after == THEIRS
    assert os.path.isabs(ours["command"])
    assert ours["args"][-2:] == ["--project", str(nova.root)]
    assert "already" in nova.run(*INSTALL).out
    assert [each.read_bytes() for each in file.parent.glob("*backup*")] == [before]
    assert not nova.state.exists()


@pytest.mark.parametrize(("answers", "status"), [(None, 3), (["no"], 1)])
def test_it_writes_only_after_a_yes(nova, file, answers, status):
    assert nova.run(*INSTALL, answers=answers).status == status
    assert nova.run(*INSTALL, "--print", "--yes").status == 0
    assert nova.run("mcp", "install", "--yes").status == 2
    assert not file.exists()


def test_a_change_made_while_the_person_reads_is_kept(nova, file):
    done = nova.run(*INSTALL, answers=[lambda: file.write_text('{"a": 1}') and "yes"])
    assert (done.status, file.read_text()) == (1, '{"a": 1}')


@pytest.mark.parametrize("text", ["{", "[]", '{"mcpServers": [1]}', '{"a": 1, "a": 2}', "{} // hi"])
def test_a_damaged_file_is_left_alone(nova, file, text):
    file.write_text(text)
    done = nova.run(*INSTALL, "--yes")
    assert (done.status, "is damaged" in done.err, file.read_text()) == (1, True, text)
    assert "is damaged" in doctor(nova)[0]["remedy"]


def test_namesakes_get_an_entry_each_and_a_second_install_replaces_its_own(nova, file, tmp_path):
    file.write_text("\n")
    (namesake := tmp_path / "elsewhere" / nova.root.name).mkdir(parents=True)
    nova.run(*INSTALL, "--yes")
    nova.run(*INSTALL, "--yes", "--project", namesake)
    first, second = servers(file).values()
    first["env"]["MINE"] = "1"
    file.write_text(json.dumps({"mcpServers": {"renamed": first, "second": second}}))
    nova.run(*INSTALL, "--yes", "--approve", "read")
    first["args"] += ["--approve", "read"]
    assert servers(file) == {"renamed": first, "second": second}


@pytest.mark.posix
def test_a_linked_file_stays_linked_and_private(nova, file, tmp_path):
    (real := tmp_path / "dotfiles.json").write_text("{}")
    real.chmod(0o600)
    file.symlink_to(real)
    nova.run(*INSTALL, "--yes")
    assert (file.is_symlink(), real.stat().st_mode & 0o777, len(servers(real))) == (True, 0o600, 1)


def test_a_model_cannot_install(nova, file, monkeypatch):
    monkeypatch.setenv("NOVA_INSIDE_COMMAND", "1")
    assert nova.run(*INSTALL, "--yes", "--approve", "all").status == 1
    assert not file.exists()


def test_where_each_system_keeps_the_file(tmp_path):
    name = "Claude/claude_desktop_config.json"
    assert settings_file("linux") == tmp_path / "XDG_CONFIG_HOME" / name
    assert settings_file("darwin").as_posix().endswith(f"Library/Application Support/{name}")
    usual = tmp_path / "APPDATA" / name
    assert settings_file("win32") == usual
    (package := tmp_path / "LOCALAPPDATA/Packages/Claude_pzs8sxrjxfjjc").mkdir(parents=True)
    packaged = package / "LocalCache/Roaming" / name
    assert settings_file("win32") == packaged
    for path in (usual, packaged):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        assert settings_file("win32") == path


def test_doctor_checks_the_entry(nova, file, tmp_path):
    assert [(each["ok"], "isn't set up" in each["detail"]) for each in doctor(nova)] == [(1, 1)]
    (gone := tmp_path / "gone").mkdir()
    nova.run(*INSTALL, "--yes")
    nova.run(*INSTALL, "--yes", "--project", gone)
    shutil.rmtree(gone)
    assert [each["ok"] for each in doctor(nova)] == [True, False]
    entry = servers(file)["nova-my-proj-ct"] | {"command": str(gone / "python")}
    file.write_text(json.dumps({"mcpServers": {"nova": entry}}))
    assert "nova mcp install" in doctor(nova)[0]["remedy"]
    nova.write({"nova.toml": '[policy]\nallowedProviders = ["paste"]\n'})
    assert "forbidden" in doctor(nova)[0]["detail"]


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' registry")
def test_the_server_gets_back_the_variables_that_desktop_drops(monkeypatch):
    usual = {name: os.environ[name] for name in ("COMPUTERNAME", "WINDIR", "PATHEXT")}
    monkeypatch.delenv("COMPUTERNAME")
    for name, value in {"WINDIR": "", "PATHEXT": ".CPL", "TEMP": "chosen"}.items():
        monkeypatch.setenv(name, value)
    restore_variables()
    assert os.environ.items() >= (usual | {"TEMP": "chosen"}).items()
