"""What an earlier release stored opens whole, and what a later one stores is left alone."""

import re
from pathlib import Path

import pytest

from nova_core.terminal.prompt import _StoredHistory
from tests.compatibility.recording import unpack
from tests.core.driver import create, need

FIXTURES = sorted(Path(__file__).with_name("fixtures").glob("*.json"))


@pytest.fixture(params=FIXTURES, ids=lambda path: path.stem)
def stored(request, nova, private_home):
    unpack(request.param, nova.root, private_home)
    return nova


def test_the_interrupted_write_is_recovered_and_the_history_goes_on(stored):
    assert "taken back" in stored.run("status").err
    assert not (stored.root / "half.py").exists()
    assert stored.statuses() == ["APPLIED", "PREPARED", "FAILED"]
    assert stored.run("undo", "--yes").status == 0
    assert (stored.root / "app.py").read_bytes() == b"caf\xe9 = 1\r\n"
    assert stored.run("apply", "--yes").status == 0


def test_settings_trust_and_grants_hold(stored, private_home):
    status = stored.run("status", "--json").json()
    assert (status["provider"], status["untrusted"]) == ("mock", [])
    assert status["settings"]["repairRounds"]["value"] == 5
    assert stored.run("allowed", "list", "--json").json() == [["echo", "hello"]]
    assert "NOVA_SECRET_" in stored.fix(need("badge.txt")).sent[1]
    history = _StoredHistory(private_home / "shell-history.json", str)
    assert list(history.load_history_strings()) == ["/status"]


def test_the_task_resumes_and_the_ledger_counts_on(stored):
    assert stored.run("usage", "--json").json()["messages"] == 7
    (message,) = stored.run("resume").sent
    assert all(text in message for text in ("The paused task", "hello", "The waiting instruction"))
    assert stored.run("usage", "--json").json()["messages"] == 8


def test_the_review_gate_is_still_open_and_can_be_passed(stored):
    reviewed = stored.history()[1]["id"]
    assert stored.run("apply", reviewed, "--yes").status == 3
    assert stored.run("gate", "approve", "--reason", "Read it").status == 0
    assert stored.run("apply", reviewed, "--yes").status == 0
    assert "Read it" in stored.run("reviews", "--audit").out


def test_the_skill_is_still_marked_and_enabled(stored):
    assert len(stored.run("skill", "runs", "--json").json()) == 1
    assert "Be brief." in stored.run("skill", "run", "page", "Go", "--provider", "scripted").sent[0]


def test_the_specification_waits_at_its_checkpoint(stored):
    assert stored.run("spec", "approve").status == 0
    assert "REQ-001" in stored.run("spec", "matrix").out


@pytest.mark.parametrize(
    ("pattern", "command"),
    [
        (".nova_agents/config.json", "status"),
        (".nova_agents/operations.json", "history"),
        (".nova_agents/journal-*.json", "status"),
        (".nova_agents/session.json", "status"),
        (".nova_agents/sessions/*.json", "resume"),
        (".nova_agents/sessions/*.steer", "resume"),
        (".nova_agents/sent.jsonl", "sent"),
        (".nova_agents/decisions.json", "fix x --file badge.txt"),
        (".nova_agents/history.git/nova-owner.json", "status"),
        (".nova_agents/review/records/*.json", "gate approve --reason x"),
        (".nova_agents/spec/records/*.json", "spec approve"),
        ("nova-skills.json", "skill unmark page.md"),
        ("~key.json", "undo --yes"),
        ("~trust/*.json", "status"),
        ("~skills-state/*/choices.json", "skill disable page"),
    ],
)
def test_a_newer_format_is_refused_untouched(stored, private_home, pattern, command):
    folder = private_home if pattern.startswith("~") else stored.root
    newer = {
        path: re.sub(rb'"version": ?\d+\b', b'"version": 99', path.read_bytes())
        for path in folder.glob(pattern.removeprefix("~"))
    }
    for path, data in newer.items():
        path.write_bytes(data)
    result = stored.run(*command.split())
    assert (result.status, "upgrade" in result.err.lower()) == (1, True)
    assert {path: path.read_bytes() for path in newer} == newer


def test_a_newer_record_inside_the_index_is_refused_too(nova):
    nova.land(create("a.py", "1"))
    index = nova.state / "steps/timeline.json"
    head, _, tail = index.read_text(encoding="utf-8").rpartition('"version": 2')
    index.write_text(f'{head}"version": 3{tail}', encoding="utf-8")
    assert "Upgrade Nova" in nova.run("history").err
