import json
import sys

import pytest

from tests.core.driver import create, edit, patch, snapshot

FIX = edit("app.py", "    return 41", "    return 42")


def marking(name):
    entry = {"command": sys.executable, "args": ["-c", f"open('{name}', 'w')"]}
    return {".nova_agents/config.json": json.dumps({"tests": [entry]})}


def test_a_clones_tests_run_only_after_trust_in_that_very_content(nova):
    nova.write(marking("first"))
    assert "nova trust" in nova.land(create("a", "1")).err
    assert nova.run("trust").status == 3
    assert not (nova.root / "first").exists()
    assert "first" in nova.run("trust", "--yes").out
    nova.land(create("b", "1"))
    assert (nova.root / "first").exists()
    nova.write(marking("second"))
    assert nova.run("model", "use", "mock").status == 0
    nova.fix(patch(create("c", "1")), flags=("--approve", "all"))
    assert not (nova.root / "second").exists()


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_the_same_question_comes_at_first_use(nova, answer):
    nova.write(marking("ran"))
    nova.fix(patch(FIX), answers=[answer, "approve"])
    assert (nova.root / "ran").exists() == (answer == "yes")


def test_trust_can_be_withdrawn(nova):
    nova.write(marking("ran"))
    nova.run("trust", "--yes")
    nova.run("trust", "--revoke")
    nova.land(FIX)
    assert not (nova.root / "ran").exists()


def test_a_clone_cannot_choose_a_provider_that_starts_a_program(nova):
    nova.write({"nova.toml": 'defaultProvider = "claude-cli"'})
    result = nova.run("fix", "x")
    assert (result.status, "needs your trust" in result.err) == (1, True)
    nova.write({"nova.toml": 'defaultProvider = "mock"'})
    result = nova.run("fix", "x")
    assert (result.status, "trust" in result.err) == (0, False)


def test_a_clones_state_can_be_looked_at_and_is_acted_on_only_after_trust(
    nova, monkeypatch, tmp_path
):
    nova.land(create("theirs.py", "1"))
    nova.fix(patch(FIX), "junk", flags=("--max-messages", 1), answers=["No, try it again"])
    nova.land(FIX, flags=())
    monkeypatch.setenv("NOVA_HOME", str(tmp_path / "another user"))
    before = snapshot(nova.root)
    assert nova.statuses() == ["APPLIED", "REJECTED", "PREPARED"]
    assert [nova.run(command).status for command in ("diff", "sessions", "sent", "status")] == [
        0
    ] * 4
    for command in (("apply", "--yes"), ("undo", "--yes"), ("resume",)):
        result = nova.run(*command)
        assert (result.status, "nova trust" in result.err) == (1, True)
    assert snapshot(nova.root) == before
    assert nova.land(create("mine.py", "1")).status == 0
    assert nova.run("undo", "--yes").status == 0
    nova.run("trust", "--yes")
    assert [nova.run(*c).status for c in (("apply", "--yes"), ("resume",))] == [0, 0]


@pytest.mark.parametrize("path", ["../outside.py", ".git/hooks/pre-commit"])
def test_even_trusted_state_passes_the_path_guard(nova, path):
    nova.land(create("a.py", "1"), flags=())
    index = nova.state / "steps/timeline.json"
    index.write_text(index.read_text().replace('"path": "a.py"', f'"path": "{path}"'))
    nova.run("trust", "--yes")
    assert nova.run("apply", "--yes").status == 1
    assert not (nova.root / path).exists()


@pytest.mark.posix
@pytest.mark.parametrize(
    "name", [".nova_agents", ".nova_agents/logs", ".nova_agents/project-context.md", ".gitignore"]
)
def test_a_link_in_a_clone_leads_nowhere(nova, tmp_path, name):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "private").write_text("CLASSIFIED")
    (nova.root / name).parent.mkdir(exist_ok=True)
    (nova.root / name).symlink_to(
        outside / "private" if name.endswith(("md", "ignore")) else outside
    )
    assert "CLASSIFIED" not in nova.fix(patch(FIX), flags=("--approve", "all")).all_sent
    assert snapshot(outside) == {"private": b"CLASSIFIED"}
