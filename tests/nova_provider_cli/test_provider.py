"""Only stand-ins run here: PATH holds nothing else, and HOME is empty."""

import json
import os
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from nova_core import api
from nova_core.config.settings import LayeredSettings
from nova_core.testing import ProviderConformance, Sandbox, chat_context
from nova_provider_cli import nova_providers
from tests.core.system.programs import make_program

AT = "\N{SMALL COMMERCIAL AT}"
every_vendor = pytest.mark.parametrize("vendor", ["claude", "codex", "gemini"])


def lines(*events):
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)


def answer(vendor, text, session="s-1", tool=False):
    if vendor == "claude":
        block = {"type": "tool_use", "name": "Read"} if tool else {"type": "text", "text": text}
        result = {"type": "result", "subtype": "success", "result": text, "session_id": session}
        return {"out": lines({"type": "assistant", "message": {"content": [block]}}, result)}
    if vendor == "codex":
        events = lines(
            {"type": "thread.started", "thread_id": session},
            {"type": "error", "message": "Reconnecting... 1/5"},
            {"type": "item.started", "item": {"type": "file_change" if tool else "reasoning"}},
            {"type": "item.completed", "item": {"type": "agent_message", "text": text}},
            {"type": "turn.completed"},
        )
        return {"out": events}
    result = {"session_id": session, "response": text, "stats": {"tools": {"totalCalls": +tool}}}
    return {"out": "[notice] Loaded cached credentials.\n" + json.dumps(result, indent=2)}


def claude_error(text):
    return {"out": lines({"type": "result", "is_error": True, "result": text}), "status": 1}


class StandIn:
    def __init__(self, folder, vendor):
        self.folder = folder
        make_program(folder, vendor, Path(__file__).with_name("stand_in.py").read_text())
        self.plays(answer(vendor, "fine"))

    def plays(self, *steps):
        (self.folder / "script").write_text(json.dumps(steps))

    @property
    def calls(self):
        return [json.loads(path.read_text()) for path in sorted(self.folder.glob("call-*"))]


@pytest.fixture
def vendor():
    return "claude"


@pytest.fixture(autouse=True)
def program(vendor, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("bin")
    monkeypatch.setenv("PATH", str(folder))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("user")))
    for name in [name for name in os.environ if name.endswith(("KEY", "TOKEN"))]:
        monkeypatch.delenv(name)
    return StandIn(folder, vendor)


@pytest.fixture
def provider(vendor):
    return next(each for each in nova_providers() if each.name == f"{vendor}-cli")


@pytest.fixture
def configure(provider, tmp_path):
    return lambda **options: chat_context(
        tmp_path, settings={"providers": {provider.name: options}}
    )


@pytest.fixture
def chat(provider, configure):
    return provider.open(configure())


def say(chat, text="hello"):
    return chat.send(api.Message("m1", text))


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


@pytest.mark.parametrize(
    ("vendor", "step", "error", "words"),
    [
        ("claude", claude_error("Not logged in"), api.ProviderPaused, "/login"),
        ("claude", claude_error("You've hit your limit, resets 3pm"), api.QuotaReached, "3pm"),
        ("claude", claude_error("Prompt is too long"), api.MessageTooLong, "too long"),
        ("claude", {"err": "unknown option '--safe-mode'", "status": 1}, api.ProviderBroken, "Upd"),
        ("claude", answer("claude", " "), api.ProviderError, "empty"),
        ("claude", {"out": "plain words"}, api.ProviderError, "plain words"),
        ("claude", {"out": '{"type": "assistant", "message": 5}'}, api.ProviderError, "shape"),
        ("claude", {**answer("claude", "a"), "status": 3}, api.ProviderError, "status 3"),
        ("codex", {"out": answer("codex", "quota")["out"][:-9]}, api.ProviderError, "Reconn"),
        (
            "codex",
            {"out": lines({"type": "turn.failed", "error": {"message": "usage limit"}})},
            api.QuotaReached,
            "usage limit",
        ),
        (
            "gemini",
            {"err": lines({"error": {"message": "Set an Auth method", "code": 41}}), "status": 41},
            api.ProviderPaused,
            "sign in",
        ),
    ],
)
def test_failures_are_told_apart(program, chat, step, error, words):
    program.plays(step)
    with pytest.raises(error, match=words) as raised:
        say(chat)
    assert type(raised.value) is error


@pytest.mark.parametrize("text", ["No conversation found with session ID", "Prompt is too long"])
def test_a_session_that_is_gone_or_full_is_lost(program, chat, text):
    program.plays(answer("claude", "fine"), claude_error(text))
    say(chat)
    with pytest.raises(api.ChatLost):
        say(chat)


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
