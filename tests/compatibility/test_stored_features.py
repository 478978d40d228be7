"""Specifications and their exports open as earlier releases wrote them."""

import shutil
from pathlib import Path

import pytest

from tests.compatibility.recording import unpack
from tests.spec.rig import ARCHITECTURE, SPECIFICATION, TEXTS
from tests.spec.team import Member, module
from tests.spec.test_features import GOALLESS

FIXTURES = Path(__file__).with_name("fixtures")


def each_of(pattern):
    return pytest.mark.parametrize("fixture", sorted(FIXTURES.glob(pattern)), ids=lambda p: p.stem)


@pytest.fixture
def stored(fixture, tmp_path, monkeypatch):
    member = Member(tmp_path, "user", monkeypatch)
    unpack(fixture, member.root, member.home)
    return member


@each_of("0.[12].json")
def test_a_projects_one_request_is_its_first_feature(stored):
    database = stored.state / "spec/registry.db"
    before, status = database.read_bytes(), stored.json("status")
    assert (status["feature"], status["openCheckpoint"]) == ("personal-budget", "PC1")
    assert "spec-personal-budget" in stored.run("sessions").out
    stored.spec("new", "Add a yearly report", replies=[GOALLESS], expect=3)
    assert [each["name"] for each in stored.json("list")] == ["personal-budget", "yearly-report"]
    stored.spec("use", "personal-budget")
    assert (database.read_bytes(), stored.json("status")) == (before, status)
    again = stored.spec("run", "request.yaml", expect=3)
    assert (again.out[:5], again.sent) == ("# PC1", [])
    stored.spec("approve")
    design = stored.run("resume", "spec-pers", replies=[SPECIFICATION, ARCHITECTURE], expect=3)
    assert len(design.sent) == 2


@each_of("exports/*.json")
def test_an_export_without_a_manifest_gives_its_approvals_and_patches(stored):
    assert "approved by ann" in stored.run("trust", "--yes").out
    assert all(stored.states()[name] == "validated" for name in TEXTS)
    assert [(each["who"], each["checkpoint"]) for each in stored.json("log")] == [
        ("ann", "PC1"),
        ("ann", "PC3"),
    ]
    assert "Implement REQ-005" in stored.build("next", module(5)).sent[0]
    stored.spec("export", "docs/spec", "--yes")
    assert (stored.root / "docs/spec/feature.json").exists()
    (stored.root / "step_1.py").unlink()
    assert stored.progress()["REQ-001"] == "gone"


@each_of("exports/*.json")
def test_in_such_an_export_a_document_older_than_its_source_is_not_approved(stored):
    stored.edit("docs/spec/architecture/decisions.md", 'validated_at: "2', 'validated_at: "3')
    stored.run("trust", "--yes")
    assert [name for name in TEXTS if stored.states()[name] == "draft"] == [list(TEXTS)[-1]]


@each_of("features/*.json")
def test_features_questions_and_shared_tasks_go_on(stored):
    assert stored.json("status")["questions"] == ["1. Which year?"]
    stored.spec("answer", "The calendar year")
    assert "def step_1" in stored.spec("run", replies=[GOALLESS], expect=3).sent[0]
    replies = [module(number) for number in (5, 2, 3, 4)]
    stored.run("resume", "spec-personal-budget-all", "--approve", "all", replies=replies)
    stored.spec("use", "personal-budget")
    assert set(stored.progress().values()) == {"done"}


@each_of("features/*.json")
def test_the_export_alone_gives_the_feature_and_its_footprints(stored):
    shutil.rmtree(stored.state)
    stored.run("trust", "--yes")
    assert stored.progress()["REQ-001"] == "done"
    stored.edit("step_1.py", "value = 1", "value = 2")
    assert stored.progress()["REQ-001"] == "changed"


@each_of("features/0.4.json")
def test_an_export_of_format_2_knows_its_code_in_another_layout(stored):
    shutil.rmtree(stored.state)
    stored.run("trust", "--yes")
    stored.edit("step_1.py", "value = 1", "value=1")
    assert stored.progress()["REQ-001"] == "done"
