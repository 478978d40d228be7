import json

import pytest

from nova_core import api
from nova_core.testing import Sandbox
from tests.nova_provider_cli.outputs import (
    answer,
    claude_error,
    claude_run,
    claude_says,
    gemini_error,
    gemini_run,
    lines,
    say,
)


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


@pytest.mark.parametrize("vendor", ["codex"])
def test_a_codex_that_cannot_turn_sub_agents_off_is_too_old(program, chat):
    complaint = "invalid type: boolean `false`, expected struct AgentRoleToml in `agents`"
    program.plays({"err": complaint, "status": 1})
    with pytest.raises(api.ProviderBroken, match="Update it"):
        say(chat)


@pytest.mark.parametrize(
    ("code", "result", "error"),
    [
        ("rate_limit", {}, api.QuotaReached),
        ("rate_limit", {"is_error": False}, api.QuotaReached),
        ("billing_error", {"api_error_status": 401}, api.QuotaReached),
        ("authentication_failed", {}, api.ProviderPaused),
        ("oauth_org_not_allowed", {}, api.ProviderPaused),
        ("invalid_request", {"terminal_reason": "prompt_too_long"}, api.MessageTooLong),
        ("unknown", {"api_error_status": 429}, api.QuotaReached),
        ("a_later_code", {}, api.ProviderError),
    ],
)
def test_claudes_codes_need_no_known_words(program, chat, code, result, error):
    program.plays(claude_run(claude_says("Not today", error=code), **result))
    with pytest.raises(error, match="Not today") as raised:
        say(chat)
    assert type(raised.value) is error


def test_a_code_counts_for_more_than_words(program, chat):
    program.plays(claude_run(claude_says("Pay for a larger context window", error="rate_limit")))
    with pytest.raises(api.QuotaReached):
        say(chat)


@pytest.mark.parametrize(
    "words",
    [
        "You've hit your org's monthly spend limit",
        "You've reached your weekly limit",
        "You're out of extra usage",
        "Your org is out of usage \N{MIDDLE DOT} contact your admin",
        "Your seat type doesn't include usage",
        "Your seat type doesn't include extra usage",
        "Your usage allocation has been disabled by your admin",
        "This service is disabled for your org",
        "Credit balance is too low",
    ],
)
def test_each_wording_of_a_limit_pauses(program, chat, words):
    program.plays(claude_error(words))
    with pytest.raises(api.QuotaReached) as raised:
        say(chat)
    assert not raised.value.delivered


@pytest.mark.parametrize(
    ("messages", "reply"),
    [
        ([claude_says("ha"), claude_says("lf", "r-2")], api.Reply("half", cut=True)),
        (
            [claude_says("half"), claude_says("API Error", "r-2", error="max_output_tokens")],
            api.Reply("half", cut=True),
        ),
        ([claude_says("no"), claude_says("all", "r-2", supersedes=["no"])], api.Reply("all")),
        ([claude_says("Wait", error="rate_limit"), claude_says("all", "r-2")], api.Reply("all")),
    ],
)
def test_a_part_of_claudes_reply_is_not_taken_for_the_whole(program, chat, messages, reply):
    program.plays(claude_run(*messages))
    assert say(chat) == reply


def test_a_reply_that_breaks_off_is_not_read_as_a_complaint(program, chat):
    program.plays({"out": lines(claude_says("Check the quota")), "status": 1})
    with pytest.raises(api.ProviderError, match="ended early"):
        say(chat)


@pytest.mark.parametrize("vendor", ["gemini"])
@pytest.mark.parametrize(
    "warning", ["Loop detected, stopping execution", "Agent execution stopped: quota hook"]
)
def test_geminis_warning_marks_a_cut_reply(program, chat, warning):
    program.plays(gemini_run("half", warnings=[warning]), gemini_run("", warnings=[warning]))
    assert say(chat) == api.Reply("half", cut=True)
    with pytest.raises(api.ProviderError, match=warning) as raised:
        say(chat)
    assert type(raised.value) is not api.ChatLost


@pytest.mark.parametrize(
    ("vendor", "step"),
    [
        ("gemini", gemini_run("")),
        ("gemini", gemini_run("", error={"message": "Truncated: it exceeded the token limit."})),
        (
            "claude",
            claude_run(claude_says("Reached its context window limit", error="max_output_tokens")),
        ),
    ],
)
def test_a_full_context_shrinks_a_first_message_and_ends_a_chat(program, chat, vendor, step):
    program.plays(step, answer(vendor, "fine"), step)
    with pytest.raises(api.MessageTooLong):
        say(chat)
    say(chat)
    with pytest.raises(api.ChatLost, match="full"):
        say(chat)


@pytest.mark.parametrize("vendor", ["gemini"])
@pytest.mark.parametrize(
    ("step", "error", "words"),
    [
        (gemini_run("", error={"message": "Blocked for safety"}), api.ProviderError, "safety"),
        ({**gemini_run(""), "err": "Crashed", "status": 1}, api.ProviderError, "Crashed"),
        (gemini_error("Slow down", 429), api.QuotaReached, "CLI: Slow down"),
        (gemini_error("Not you", 41), api.ProviderPaused, r"CLI: Not you.*sign in\.$"),
    ],
)
def test_geminis_other_failures_are_no_full_chat(program, chat, step, error, words):
    program.plays(step)
    with pytest.raises(error, match=words) as raised:
        say(chat)
    assert type(raised.value) is error


@pytest.mark.parametrize("vendor", ["gemini"])
@pytest.mark.parametrize(
    "step",
    [
        gemini_error("You must specify the GEMINI_API_KEY environment variable.", 41),
        {"err": "When using Vertex AI, you must specify GOOGLE_API_KEY", "status": 41},
    ],
)
def test_a_missing_key_leads_to_the_setting(program, provider, configure, step):
    program.plays(step)
    with pytest.raises(api.ProviderPaused, match=r"providers\.gemini-cli\.useApiKey") as raised:
        say(provider.open(configure()))
    assert not raised.value.delivered
    with pytest.raises(api.ProviderPaused, match="put a valid key") as raised:
        say(provider.open(configure(useApiKey=True)))
    assert "useApiKey" not in str(raised.value)


def test_a_key_that_was_kept_back_leads_to_the_setting(program, chat, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "fake")
    program.plays(claude_error("Not logged in"))
    with pytest.raises(api.ProviderPaused, match=r"claude-cli\.useApiKey"):
        say(chat)


@pytest.mark.parametrize("vendor", ["gemini"])
def test_nova_carries_a_task_over_from_geminis_full_chat(program, tmp_path):
    nova = Sandbox(tmp_path)
    nova.write({"app.py": "x = 1\n"})
    need = {"protocol": "nova-agent/1", "status": "NEED_FILES", "files": ["app.py"]}
    done = {"protocol": "nova-agent/1", "status": "DONE"}
    program.plays(gemini_run(json.dumps(need)), gemini_run(""), gemini_run(json.dumps(done)))
    result = nova.run("fix", "Explain x", "--provider", "gemini-cli", "--approve", "all")
    assert result.status == 0, result.stderr
    assert ["--resume" in call["argv"] for call in program.calls] == [False, True, False]
    assert "Explain x" in program.calls[2]["stdin"]
