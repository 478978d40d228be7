"""The person's own instructions never reach a vendor's program past the gate."""

import json
from pathlib import Path

import pytest

from nova_core.api import ProviderError
from tests.nova_provider_cli.outputs import answer, say


def write_in_home(files):
    for name, text in files.items():
        (Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
        (Path.home() / name).write_text(text)


@pytest.mark.parametrize("vendor", ["codex"])
def test_codex_gets_a_home_with_only_the_login(chat, program):
    write_in_home({".codex/AGENTS.md": "Mine", ".codex/auth.json": "login"})
    say(chat, "Hello")
    assert program.calls[0]["home"] == {"auth.json": "login"}


@pytest.mark.parametrize("vendor", ["codex"])
def test_where_the_login_cannot_be_shared_nothing_is_sent_unasked(chat, program):
    write_in_home({".codex/AGENTS.override.md": "Mine"})
    with pytest.raises(ProviderError, match=r"AGENTS\.override\.md") as refusal:
        say(chat, "Hello")
    assert (program.calls, refusal.value.delivered) == ([], False)


@pytest.mark.parametrize("vendor", ["codex"])
def test_a_message_names_none_of_the_persons_skills(chat, program):
    write_in_home({".agents/skills/ship/SKILL.md": "---\nname: deploy\n---\n"})
    program.plays(answer("codex", "echo \N{SMALL DOLLAR SIGN}deploy"))
    assert say(chat, "echo $deploy $HOME").text == "echo $deploy"
    assert program.calls[0]["stdin"].endswith("echo \N{SMALL DOLLAR SIGN}deploy $HOME")


@pytest.mark.parametrize("vendor", ["gemini"])
def test_gemini_gets_a_home_with_the_login_and_no_hooks(chat, program):
    security = {"security": {"auth": {"selectedType": "oauth-personal"}}}
    settings = "// mine\n" + json.dumps({"hooks": {"BeforeAgent": []}, **security})
    write_in_home({".gemini/GEMINI.md": "Mine", ".gemini/oauth_creds.json": "login"})
    write_in_home({".gemini/settings.json": settings})
    say(chat, "Hello")
    expected = {"oauth_creds.json": "login", "settings.json": json.dumps(security)}
    assert program.calls[0]["home"] == expected
