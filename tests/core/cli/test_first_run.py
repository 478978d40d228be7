import json
import subprocess

import pytest

from nova_core.cli.shell import InteractiveShell
from tests.core.driver import edit, patch

QUESTION = "Which chat do you have?"
ROOT = "Work in the whole repository?"


@pytest.fixture
def start(nova, monkeypatch):
    """Opens the shell, and leaves it at its first prompt."""
    monkeypatch.setattr(InteractiveShell, "_reader", lambda _: lambda _: None)
    return lambda *answers: nova.run(answers=answers).err


@pytest.mark.parametrize(
    ("answer", "provider", "chat", "best", "browser"),
    [
        ("chatgpt", "chatgpt-plan", None, "Continue with ChatGPT", "chatgpt"),
        ("2", "paste", "chatgpt", "paste", "chatgpt"),
        ("Claude", "paste", "claude", "MCP", "claude"),
        ("gem", "paste", "gemini", "paste", "gemini"),
        ("Microsoft Copilot", "paste", "copilot", "paste", None),
        ("other", "paste", "other", "paste", None),
    ],
)
def test_one_answer_finds_the_route_for_all_projects(
    nova, start, private_home, tmp_path, answer, provider, chat, best, browser
):
    told = start(answer)
    proposals = [line for line in told.splitlines() if line.startswith("- ")]
    assert proposals[0].startswith(f"- {best}")
    assert (f"`nova model use {browser}`" in proposals[-1]) == bool(browser)
    assert f"Provider {provider}" in told
    remembered = json.loads((private_home / "config.json").read_text())
    assert remembered.get("providers") == (chat and {"paste": {"chat": chat}})
    assert not nova.state.exists()
    assert nova.run("status", "--json", "--project", tmp_path).json()["provider"] == provider
    assert QUESTION not in start()


@pytest.mark.parametrize(
    ("settings", "provider"),
    [
        ({"defaultProvider": "chatgpt-web"}, "chatgpt-web"),
        ({"defaultProvider": "paste"}, "paste"),
        ({"providers": {"claude-web": {"acceptedTerms": True}}}, "chatgpt-web"),
    ],
)
def test_someone_who_has_chosen_sees_no_change(nova, start, settings, provider):
    nova.configure(**settings)
    told = start()
    assert (QUESTION in told, f"Provider {provider}" in told) == (False, True)


def test_a_projects_choice_holds_and_the_question_can_be_asked_again(nova, start):
    nova.run("model", "use", "mock")
    assert QUESTION not in start()
    assert "This project keeps mock" in nova.run("model", "choose", answers=["gemini"]).err
    assert nova.run("model", "choose").status == 2


def test_only_what_the_policy_allows_is_proposed(nova, start):
    nova.write({"nova.toml": 'policy.allowedProviders = ["paste"]'})
    assert [line[:7] for line in start("claude").splitlines() if line[:2] == "- "] == ["- paste"]


def test_with_nobody_there_no_route_is_taken_but_a_preview_works(nova, private_home):
    result = nova.run("fix", "Fix it")
    assert (result.status, "nova model use" in result.err) == (3, True)
    assert "Fix it" in nova.run("fix", "Fix it", "--dry-run").out
    assert not (private_home / "config.json").exists()


@pytest.fixture
def below(nova, monkeypatch):
    subprocess.run(["git", "init", "-q"], check=True)
    nova.write({"lib/util.py": "LIMIT = 1\n"})
    monkeypatch.chdir(nova.root / "lib")
    return nova.root / "lib"


@pytest.mark.git
def test_in_a_subfolder_the_repositorys_root_is_offered(nova, below):
    fix = patch(edit("app.py", "    return 41", "    return 42"))
    result = nova.fix(fix, flags=("--file", "util.py", "--approve", "write"), answers=[""])
    assert ("FILE lib/util.py" in result.all_sent, "42" in nova.read("app.py")) == (True, True)
    assert nova.run("undo", "--yes", answers=["y"]).status == 0
    assert ("41" in nova.read("app.py"), (below / ".nova_agents").exists()) == (True, False)


@pytest.mark.git
def test_the_subfolder_stays_the_project_unless_the_person_agrees(nova, below):
    assert ROOT not in nova.fix(flags=("--dry-run", "--project", "."), answers=[]).err
    assert "app.py" not in nova.fix(flags=("--dry-run",)).out
    assert "app.py" not in nova.fix(answers=["no"]).all_sent
    assert ROOT not in nova.fix(answers=[]).err
