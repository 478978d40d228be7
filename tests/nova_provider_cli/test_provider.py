import json
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from nova_core import api
from nova_core.config.settings import LayeredSettings
from nova_core.testing import ProviderConformance, Sandbox, chat_context
from tests.nova_provider_cli.outputs import (
    answer,
    say,
)

AT = "\N{SMALL COMMERCIAL AT}"
every_vendor = pytest.mark.parametrize("vendor", ["claude", "codex", "gemini"])


def codex_settings(call):
    argv = call["argv"]
    return tomllib.loads("\n".join(argv[n + 1] for n, flag in enumerate(argv) if flag == "-c"))


@every_vendor
class TestConformance(ProviderConformance):
    @pytest.fixture
    def received(self, program):
        return lambda: [call["stdin"] for call in program.calls]


@pytest.mark.parametrize(
    ("vendor", "wanted"),
    [
        ("claude", "--tools  --disallowedTools mcp__* --strict-mcp-config --safe-mode"),
        ("codex", "read-only --skip-git-repo-check --ignore-user-config --ignore-rules --disable"),
        ("gemini", "-e none --policy"),
    ],
)
def test_it_runs_without_tools_or_keys_in_an_empty_folder(
    program, provider, configure, wanted, tmp_path, monkeypatch
):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CODEX_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, "fake")
    assert say(provider.open(configure(model="big"))) == api.Reply("fine")
    (call,) = program.calls
    assert wanted in " ".join(call["argv"])
    assert "--model big" in " ".join(call["argv"])
    assert (call["files"], call["env"]) == ([], {})
    assert not Path(call["cwd"]).is_relative_to(tmp_path)
    assert not Path(call["cwd"]).exists()


def test_only_the_user_can_opt_in_to_a_key(program, provider, configure, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "fake")
    say(provider.open(configure(useApiKey=True)))
    context = configure()
    (tmp_path / "nova.toml").write_text("[providers.claude-cli]\nuseApiKey = true")
    settings = LayeredSettings(tmp_path, tmp_path / "user-config.json")
    settings.grant()
    say(provider.open(replace(context, settings=settings)))
    assert [call["env"] for call in program.calls] == [{"ANTHROPIC_API_KEY": "fake"}, {}]


@every_vendor
def test_a_later_process_resumes_the_session_in_the_same_folder(program, provider, configure):
    context = configure()
    say(provider.open(context))
    say(provider.open(context))
    first, second = program.calls
    assert "resume" not in " ".join(first["argv"])
    assert "resume s-1" in " ".join(second["argv"])
    assert first["cwd"] == second["cwd"]


@pytest.mark.parametrize(
    "saved", [{"session": "--x", "place": "a"}, {"session": "a", "place": ".."}]
)
def test_a_damaged_saved_chat_is_lost(provider, tmp_path, saved):
    with pytest.raises(api.ChatLost):
        provider.open(chat_context(tmp_path, saved=saved))


def test_a_chat_without_a_session_does_not_go_on_as_if_remembered(program, chat):
    program.plays(answer("claude", "fine", session=None))
    say(chat)
    with pytest.raises(api.ChatLost):
        say(chat)


@every_vendor
def test_any_tool_event_fails_and_ends_the_chat(program, chat, vendor):
    program.plays(answer(vendor, "fine", tool=True))
    with pytest.raises(api.ProviderBroken, match="use a tool"):
        say(chat)
    with pytest.raises(api.ChatLost):
        say(chat)


@pytest.mark.parametrize("vendor", ["gemini"])
def test_gemini_gets_no_file_reference_or_command(program, chat):
    program.plays(answer("gemini", f"+{AT}cache\n+@property"))
    assert say(chat, "/quit @notes.txt").text == "+@cache\n+@property"
    (call,) = program.calls
    assert "@" not in call["stdin"]
    assert not call["stdin"].startswith("/")
    rule = {"toolName": "*", "decision": "deny", "priority": 999}
    assert tomllib.loads(call["given"]["deny.toml"]) == {"rule": [rule]}
    with pytest.raises(api.ProviderError, match="FE6B"):
        say(chat, AT)


def test_claude_attaches_no_file_and_runs_no_command(program, chat, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_ATTACHMENTS", "0")
    say(chat, "See @~/notes.txt")
    say(chat, "/clear")
    first, second = program.calls
    for call in (first, second):
        assert call["switches"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"
    assert first["stdin"] == "See @~/notes.txt"
    assert second["stdin"].index("/clear") > 0


@pytest.mark.parametrize("vendor", ["codex"])
def test_codex_has_its_features_off_in_every_message(program, chat):
    say(chat)
    say(chat)
    first, second = map(codex_settings, program.calls)
    wanted = {"apps", "view_image", "multi_agent", "image_generation", "hooks", "plugins"}
    assert wanted <= {name for name, value in first["features"].items() if value is False}
    assert (first["agents"], first["web_search"]) == ({"enabled": False}, "disabled")
    assert first == second
    assert '"' not in "".join(program.calls[0]["argv"])


KEYRING = 'cli_auth_credentials_store = "keyring"\r\n[mcp_servers.mine]\r\ncommand = "mine"\r\n'


@pytest.mark.parametrize("vendor", ["codex"])
@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize(
    ("files", "store"),
    [
        ({"config.toml": KEYRING.encode(), "auth.json": b"{}"}, "keyring"),
        ({"config.toml": KEYRING.encode("utf-8-sig")}, "keyring"),
        ({"config.toml": KEYRING.encode("utf-16")}, "keyring"),
        ({"config.toml": b"cli_auth_credentials_store = 'file'"}, "file"),
        ({"config.toml": b"cli_auth_credentials_store = ['what']"}, "auto"),
        ({"config.toml": b"[damaged"}, "auto"),
        ({}, "auto"),
        ({"auth.json": b"{}"}, None),
    ],
)
def test_codex_is_told_where_its_login_is(program, chat, monkeypatch, moved, files, store):
    home = Path.home() / ("elsewhere" if moved else ".codex")
    home.mkdir()
    if moved:
        monkeypatch.setenv("CODEX_HOME", str(home))
    for name, data in files.items():
        (home / name).write_bytes(data)
    say(chat)
    settings = codex_settings(program.calls[0])
    assert settings.get("cli_auth_credentials_store") == store
    assert "mcp_servers" not in settings


@pytest.mark.parametrize("vendor", ["codex"])
def test_codex_keeps_the_users_kind_of_keyring_but_no_other_feature(program, chat):
    (Path.home() / ".codex").mkdir()
    config = "[features]\nsecret_auth_storage = true\napps = true"
    (Path.home() / ".codex/config.toml").write_text(config)
    say(chat)
    features = codex_settings(program.calls[0])["features"]
    assert [name for name, value in features.items() if value] == ["secret_auth_storage"]


def test_a_program_that_hangs_is_stopped(program, provider, configure):
    program.plays({"sleep": 60})
    with pytest.raises(api.ProviderError, match=r"claude-cli\.timeoutMs"):
        say(provider.open(configure(timeoutMs=300)))


def test_a_missing_program_names_the_way_out(provider, configure):
    context = configure(executablePath="absent")
    with pytest.raises(api.ProviderBroken, match="Install Claude Code") as raised:
        provider.open(context)
    assert [line.remedy for line in provider.diagnose(context.settings)] == [str(raised.value)]


def test_a_model_cannot_be_an_option(provider, configure):
    with pytest.raises(api.ConfigError, match="not a model"):
        provider.open(configure(model="--tools"))


def test_nova_fixes_a_file_through_it(program, tmp_path):
    nova = Sandbox(tmp_path)
    nova.write({"app.py": "x = 1\n"})
    patch = "--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"
    replies = [
        {"protocol": "nova-agent/1", "status": "NEED_FILES", "files": ["app.py"]},
        {"protocol": "nova-agent/1", "status": "PATCH_READY", "summary": "Two", "patch": patch},
    ]
    program.plays(*(answer("claude", json.dumps(reply)) for reply in replies))
    done = nova.run("fix", "Make it two", "--provider", "claude-cli", "--approve", "all")
    assert (done.status, (nova.project / "app.py").read_text()) == (0, "x = 2\n"), done.stderr
