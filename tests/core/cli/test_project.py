import json
import re
import subprocess
import sys

import pytest

from nova_core.plugins import Plugins
from tests.core.driver import edit, patch

FIX = edit("app.py", "    return 41", "    return 42")
READING = (
    "status",
    "context tree",
    "context show",
    "context files",
    "context why app.py",
    "diff",
    "history",
    "sessions",
    "sent",
    "usage",
    "model list",
    "plugins list",
    "allowed list",
    "doctor",
)


@pytest.mark.git
def test_init_makes_every_file_once_and_overwrites_nothing(nova):
    nova.write({".gitignore": "a\r\nb", ".novaignore": "mine"})
    assert nova.run("init", nova.root).status == 0
    expected = """config.json project-context.md project-tree.txt session.json sessions diff backups
        patches logs output operations.json history.git"""
    assert set(expected.split()) <= {path.name for path in nova.state.iterdir()}
    assert json.loads(nova.read(".nova_agents/config.json")) == {"version": 1}
    nova.write({".nova_agents/project-context.md": "My notes"})
    nova.run("init")
    assert (nova.read(".gitignore"), nova.read(".novaignore")) == (
        "a\r\nb\r\n.nova_agents/\r\n",
        "mine",
    )
    assert nova.run("context", "show").out == "My notes\n"


@pytest.mark.parametrize("command", READING)
def test_a_command_that_reads_creates_nothing_and_speaks_json(nova, monkeypatch, tmp_path, command):
    monkeypatch.chdir(tmp_path)
    assert nova.run(*command.split(), "--project", nova.root).status == 0
    nova.run(*command.split(), "--project", nova.root, "--json").json()
    assert [path.name for path in nova.root.iterdir()] == ["app.py"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("status", "--project", "nowhere"), 1, "nowhere does not exist"),
        (("init", "app.py"), 1, "not a folder"),
        (("fix", "x", "--provider", "nope"), 1, "Choose one of"),
        (("model", "use", "nope"), 1, "nope"),
        (("fix", " ", "--provider", "mock"), 2, "empty"),
        (("fix",), 2, "TASK"),
        (("frobnicate",), 2, "frobnicate"),
        (("apply",), 1, "No patch is prepared"),
        (("apply", "123"), 1, "nova history"),
        (("apply", "--patch", "nope.diff"), 1, "nope.diff"),
        (("resume", "../x"), 1, "nova sessions"),
    ],
)
def test_bad_input_gets_one_line(nova, arguments, status, cause):
    result = nova.run(*arguments)
    (line,) = result.err.splitlines()
    assert (result.status, cause in line) == (status, True)


def test_the_default_provider_falls_back_to_the_only_real_one_or_asks(nova, monkeypatch):
    assert nova.run("status", "--json").json()["provider"] == "not chosen yet"
    installed, kept = Plugins.providers, {"mock", "paste"}
    monkeypatch.setattr(
        Plugins, "providers", lambda this: {n: p for n, p in installed(this).items() if n in kept}
    )
    assert nova.run("status", "--json").json()["provider"] == "paste"
    kept ^= {"paste", "openai", "claude-web"}
    assert "nova model use" in nova.run("fix", "x").err
    nova.run("fix", "x", "--dry-run", answers=["claude-web"])
    assert json.loads(nova.read(".nova_agents/config.json"))["defaultProvider"] == "claude-web"


def test_status_counts_tasks_by_that_name(nova):
    nova.run("fix", "x", "--provider", "mock")
    assert "Tasks 1, the latest" in " ".join(nova.run("status").out.split())


def test_model_use_takes_an_alias(nova):
    nova.run("model", "use", "gemini")
    assert [
        each["name"] for each in nova.run("model", "list", "--json").json() if each["active"]
    ] == ["gemini-web"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [FIX, json.dumps(patch(FIX)), f"Try this:\n```diff\n{FIX}```\n"],
    ids=["diff", "json", "chat"],
)
def test_a_patch_file_may_be_a_whole_reply_saved_any_way(nova, tmp_path, text, encoding):
    (tmp_path / "reply.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert nova.run("apply", "--patch", tmp_path / "reply.txt", "--yes").status == 0
    assert nova.read("app.py") == "def answer():\n    return 42\n"


def test_a_patch_over_the_limit_is_refused(nova):
    nova.configure(patches={"maxPatchBytes": 40})
    assert "maxPatchBytes" in nova.land(FIX).err
    assert "maxPatchBytes" in nova.land(FIX * 9).err


def start(*arguments, **options):
    argv = [sys.executable, "-m", "nova_core", *arguments]
    return subprocess.run(argv, capture_output=True, encoding="utf-8", **({"input": ""} | options))


def test_a_patch_comes_from_standard_input(nova):
    assert start("apply", "--patch", "-", "--yes", input=FIX).returncode == 0
    assert "42" in nova.read("app.py")


def test_the_demo_runs_the_whole_cycle_and_leaves_nothing(nova, private_home):
    result = start("demo")
    assert result.returncode == 0
    assert "scripted" in result.stdout
    assert [line for line in result.stderr.splitlines() if line.startswith("Tests:")] == [
        "Tests: failed.",
        "Tests: passed.",
        "Tests: failed.",
    ]
    assert [path.name for path in (*nova.root.iterdir(), *private_home.iterdir())] == ["app.py"]


def test_the_demo_asks_nothing_in_a_terminal(nova):
    nova.finders = None
    result = nova.run("demo", answers=[])
    assert (result.status, "probably needs" in result.err) == (0, False)


def test_help_loads_no_heavy_library(nova):
    code = "import sys; from nova_core.cli.app import run; run(['--help']); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, input=""
    ).stdout.split()
    assert "nova_review" in loaded
    assert not {"pydantic", "git", "prompt_toolkit", "playwright", "rich"} & set(loaded)


def test_doctor_names_a_remedy_even_with_broken_settings(nova):
    nova.write({"nova.toml": "["})
    result = nova.run("doctor")
    assert (result.status, "FAIL Settings" in result.out, "nova.toml" in result.out) == (
        1,
        True,
        True,
    )


def test_doctor_fails_only_for_the_provider_in_use(nova):
    result = nova.run("doctor")
    assert (result.status, "-    openai: not set up" in result.out) == (0, True)
    nova.run("model", "use", "openai")
    result = nova.run("doctor")
    assert (result.status, "FAIL Provider: openai can't be used" in result.out) == (1, True)
    nova.configure(defaultProvider="claude-web", browser={"executablePath": "absent"})
    nova.run("model", "use", "claude-web")
    assert "FAIL Provider: claude-web" in nova.run("doctor").out


def test_doctor_gives_a_remedy_once_for_all_that_need_it(nova):
    nova.configure(browser={"executablePath": "absent"})
    shown = nova.run("doctor").out
    assert "gemini-web: can't be used, as for chatgpt-web" in shown
    assert shown.count("browser.executablePath") == 1


def test_completion_offers_commands_and_options(nova, monkeypatch):
    assert "_NOVA_COMPLETE" in nova.run("completion", "powershell").out
    monkeypatch.setenv("_NOVA_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", "nova fix --no")
    monkeypatch.setenv("COMP_CWORD", "2")
    assert start().stdout.split() == ["plain,--no-apply"]


@pytest.mark.parametrize("command", ["history", "context files", "secrets scan"])
def test_a_command_that_only_reads_loads_neither_the_lander_nor_the_loop(nova, command):
    traced = [sys.executable, "-P", "-X", "importtime", "-m", "nova_core", *command.split()]
    trace = subprocess.run(traced, capture_output=True, text=True, check=True).stderr
    assert "nova_core.app.project" in trace
    assert not re.search(r"nova_core\.(patching\.place|agent|tools)\b", trace)
    if command == "context files":
        assert not re.search(r"nova_core\.(contracts\.(events|questions)|system\.output)\b", trace)
