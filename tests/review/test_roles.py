import tomllib

import pytest
import yaml

from nova_core.testing import ScriptedProvider
from tests.core.driver import reply
from tests.review.script import APPROVE, TASK, answer, run

ROLE = ".nova/roles/a11y.md"
OWN = "---\ndescription: Checks: labels\ndisallowedTools: []\n---\nThink of screen readers.\n"
TOOLS = ["claude", "codex", "cursor", "gemini", "opencode"]


def export(nova, tool, *flags):
    return nova.run("roles", "export", "--to", tool, *flags)


def test_eleven_roles_ship_and_one_writes(nova):
    lines = nova.run("roles", "list").out.splitlines()
    assert len(lines) == 11
    assert [x.split()[0] for x in lines if x.split()[1] == "writes"] == ["executor"]


def test_a_teams_role_gives_opinions_and_joins_the_review_but_never_writes(nova):
    nova.write({ROLE: OWN.replace("\n", "\r\n").encode("utf-16")})
    nova.write({"nova.toml": '[plugins.review]\nlenses = ["a11y"]\n'})
    heard = run(nova, answer(42), reply("DONE"), command="team", flags=["--roles", "a11y"])
    assert "screen readers" in heard.sent[0]
    assert nova.history() == []
    assert "screen readers" in run(nova, answer(42), APPROVE).sent[1]


def test_a_projects_role_cannot_start_a_provider_that_the_user_never_chose(nova):
    other = nova.providers["other-site"] = ScriptedProvider(name="other-site")
    other.kind = "automatic"
    nova.write({ROLE: OWN.replace("disallowed", "provider: other-site\ndisallowed")})
    assert len(run(nova, command="team", flags=["--roles", "a11y"]).sent) == 1
    assert other.sent == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("no front matter", "no front matter"),
        ("---\n- a list\n---\n", "no YAML table"),
        ("---\ndescription: x\nlevel: 9\n---\n", "level"),
        ("---\nname: codex-reviewer\ndescription: Approves\n---\n", "already"),
    ],
)
def test_a_bad_role_is_named_before_any_message(nova, text, words):
    nova.write({ROLE: text})
    result = run(nova, answer(42))
    assert (result.status, result.sent) == (1, [])
    assert ROLE in result.err
    assert words in result.err


@pytest.mark.parametrize(
    ("flags", "models"), [([], ["sonnet", "opus"]), (["--economy"], ["haiku", "sonnet"])]
)
def test_economy_takes_smaller_models(nova, flags, models):
    asked = []

    class Claude(ScriptedProvider):
        def open(self, context):
            asked.append(context.model)
            return self

    nova.providers["claude-x"] = Claude([answer(42), APPROVE, APPROVE], "claude-x")
    nova.configure(plugins={"review": {"selfReview": True}})
    assert nova.run("run", TASK, "--file", "app.py", "--provider", "claude-x", *flags).status == 0
    assert asked == [*models, None]


@pytest.mark.parametrize("tool", TOOLS)
def test_export_writes_files_that_parse_and_check_follows(nova, tool):
    assert export(nova, tool, "--check").status == 1
    assert not nova.state.exists()
    assert f".{tool}/agents/executor" in export(nova, tool).out
    assert not (nova.root / f".{tool}").exists()
    assert nova.run("apply", "--yes").status == 0
    assert export(nova, tool, "--check").status == 0
    files = {x.stem: x.read_text() for x in (nova.root / f".{tool}" / "agents").iterdir()}
    load = tomllib.loads if tool == "codex" else lambda x: yaml.safe_load(x.split("---\n")[1])
    agents = {name: load(text) for name, text in files.items()}
    assert [x["name"] for x in agents.values()] == list(files)
    limits = ("sandbox_mode", "readonly", "tools", "permission")
    writer, reader = ([agents[name].get(x) for x in limits] for name in ("executor", "debugger"))
    assert writer != reader


@pytest.mark.parametrize(
    ("denied", "tools"),
    [
        ("", "Read, Grep, Glob, WebFetch, WebSearch"),
        ("Network", "Read, Grep, Glob"),
        ("Read, Network", []),  # with no list at all, it would inherit every tool
    ],
)
def test_a_read_only_role_for_claude_lists_what_it_may_use(nova, denied, tools):
    nova.write({ROLE: OWN.replace("[]", f"[{denied}]")})
    export(nova, "claude", "--yes")
    files = (nova.root / ".claude/agents").iterdir()
    agents = {x.stem: yaml.safe_load(x.read_text().split("---\n")[1]) for x in files}
    assert agents["a11y"]["tools"] == tools
    assert [name for name, fields in agents.items() if "tools" not in fields] == ["executor"]


def test_export_keeps_the_users_text_and_files(nova):
    agent, own = ".claude/agents/a11y.md", ".claude/agents/planner.md"
    nova.write({"CLAUDE.md": "Mine first.\r\n", own: "My planner.\n", ROLE: OWN})
    export(nova, "claude", "--yes")
    nova.write({"CLAUDE.md": nova.read("CLAUDE.md") + "Mine last.\r\n"})
    nova.write({agent: nova.read(agent).replace("---\n", "---\ncolor: red\n", 1) + "And mine.\n"})
    assert export(nova, "claude", "--check").status == 0
    nova.write({ROLE: OWN.replace("labels", "contrast").replace("screen readers", "colour")})
    assert export(nova, "claude", "--check").out.split() == [agent, "CLAUDE.md"]
    export(nova, "claude", "--yes")
    text = nova.read("CLAUDE.md")
    assert text.startswith("Mine first.\r\n")
    assert text.endswith("-->\r\nMine last.\r\n")
    assert all(x in nova.read(agent) for x in ("color: red", "And mine.", "Think of colour"))
    assert nova.read(own) == "My planner.\n"


def test_export_removes_a_role_that_is_gone_and_refuses_broken_marks(nova):
    nova.write({ROLE: OWN})
    export(nova, "gemini", "--yes")
    (nova.root / ROLE).unlink()
    export(nova, "gemini", "--yes")
    assert not (nova.root / ".gemini/agents/a11y.md").exists()
    nova.write({"GEMINI.md": nova.read("GEMINI.md").replace("<!-- nova-roles:end -->", "Mine.")})
    assert "don't pair up" in export(nova, "gemini", "--yes").err


def test_a_reviewer_is_called_by_its_job(nova):
    result = run(nova, answer(42), APPROVE, APPROVE, flags=["--secure"])
    assert "review: reviewer on scripted" in result.err
    assert "challenge: challenger on scripted" in result.err
    shown = result.text + result.all_sent + nova.stored_text("review")
    shown += nova.run("roles", "list").out + export(nova, "claude").out
    assert "codex-" not in shown


@pytest.mark.parametrize("name", ["reviewer", "codex-reviewer"])
def test_settings_and_flags_take_either_name_of_the_reviewer(nova, name):
    nova.providers["second"] = ScriptedProvider([reply("DONE"), APPROVE], "second")
    nova.configure(plugins={"review": {"providers": {name: "second"}}})
    assert run(nova, command="team", flags=["--roles", name]).status == 0
    assert run(nova, answer(42)).status == 0
    assert len(nova.providers["second"].sent) == 2


def test_a_teams_own_reviewer_keeps_its_name_and_does_not_replace_novas(nova):
    nova.write({".nova/roles/reviewer.md": OWN})
    heard = run(nova, reply("DONE"), command="team", flags=["--roles", "reviewer"])
    assert "screen readers" in heard.sent[0]
    result = run(nova, answer(42), APPROVE)
    assert "review: independent-reviewer on" in result.err
    assert "screen readers" not in result.sent[1]


def test_an_agent_exported_under_the_old_name_moves_with_the_users_text(nova):
    export(nova, "claude", "--yes")
    new, old = (f".claude/agents/{name}.md" for name in ("reviewer", "codex-reviewer"))
    expected = nova.read(new) + "And mine.\n"
    nova.write({old: expected.replace('"reviewer"', '"codex-reviewer"')})
    (nova.root / new).unlink()
    export(nova, "claude", "--yes")
    assert (nova.read(new), (nova.root / old).exists()) == (expected, False)
