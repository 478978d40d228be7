"""Going on in a clone from what a teammate exported."""

import hashlib
import subprocess

import pytest

from tests.core.driver import snapshot
from tests.spec.rig import (
    ARCHITECTURE,
    DESIGNED,
    FRAMED,
    FRAMING,
    REQUEST,
    SPECIFICATION,
    TEXTS,
    block,
    edited,
    unchanged,
)
from tests.spec.team import module
from tests.spec.test_features import GOALLESS

TECHNOLOGY = "docs/spec/architecture/technology.md"


def share(sender, receiver, *, trust=True):
    sender.spec("export", "docs/spec", "--yes")
    receiver.pull(sender, "\r\n")
    return receiver.run("trust", "--yes") if trust else None


def validated(member):
    states = member.states()
    return [name for name in TEXTS if states.get(name) == "validated"]


def amend_technology(member, language="Rust"):
    member.spec("amend", "technology", "--comment", "Reconsider")
    member.spec("regenerate", replies=[block(DESIGNED[-1], "Go gives", f"{language} gives")])


@pytest.mark.git
def test_a_real_clone_with_crlf_goes_on_after_trust(ann, bob):
    ann.spec("new", REQUEST, replies=[FRAMING], expect=3)
    ann.spec("approve", "--comment", "Rabobank first")
    ann.spec("export", "docs/spec", "--yes")
    git = ["git", "-c", "user.name=Ann", "-c", "user.email=ann@example.org"]
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", "Specify"]):
        subprocess.run([*git, *arguments], cwd=ann.root, check=True, capture_output=True)
    clone = ["git", "clone", "-c", "core.autocrlf=true", ann.root, bob.root]
    subprocess.run(clone, check=True, capture_output=True)
    assert "\r\n" in bob.read("docs/spec/framing/risks.md")
    assert "approved by ann" in bob.run("trust", "--yes").out
    sent = bob.spec("run", replies=[SPECIFICATION, ARCHITECTURE], expect=3).sent
    assert ["Rabobank first" in each for each in sent] == [True, True]
    assert [(each["who"], each["checkpoint"]) for each in bob.json("log")] == [("ann", "PC1")]
    assert "Nothing here needs" in bob.run("trust", "--yes").out


def test_before_trust_it_can_be_read_and_nothing_counts(specified, bob, monkeypatch):
    share(specified, bob, trust=False)
    assert (validated(bob), bob.json("status")["trusted"]) == ([], False)
    assert bob.spec("show", "risks").out == TEXTS["framing.risks"]
    assert "waits for nova trust" in bob.spec("list").out
    assert len(bob.json("tasks")) == 5
    assert not bob.state.exists()
    for command in (["run"], ["run", REQUEST], ["approve"], ["implement", "all"], ["export", "d"]):
        refused = bob.spec(*command, expect=1)
        assert ("nova trust" in refused.err, refused.sent) == (True, [])
    bob.run("trust", expect=3)
    monkeypatch.setenv("NOVA_INSIDE_COMMAND", "1")
    assert "inside a command" in bob.run("trust", "--yes", expect=1).err
    assert validated(bob) == []


def test_an_export_that_is_not_trusted_does_not_hold_up_another_feature(specified, bob):
    share(specified, bob, trust=False)
    bob.write({"mine.yaml": "title: Mine\ndescription: Something else.\n"})
    assert bob.spec("run", "mine.yaml", replies=[GOALLESS], expect=3).out.startswith("# PC1")
    assert [each["name"] for each in bob.json("list")] == ["mine", "personal-budget"]


def test_trust_takes_what_it_showed(specified, bob):
    share(specified, bob, trust=False)

    def yes():
        bob.edit(TECHNOLOGY, "Go gives", "Rust gives")
        return "yes"

    bob.run("trust", answers=[yes])
    assert bob.json("show", "technology")["content"] == TEXTS[DESIGNED[-1]]
    assert "was edited after its approval" in bob.spec("status").err


def test_work_goes_back_and_forth_and_each_arrival_needs_trust(specified, bob):
    ann = specified
    ann.build("next", module(1))
    share(ann, bob)
    assert "up to date" in bob.spec("export", "docs/spec").out
    assert not bob.build("REQ-001").sent
    assert "Implement REQ-005" in bob.build("next", module(5)).sent[0]
    amend_technology(bob)
    share(bob, ann, trust=False)
    assert "nova trust" in ann.build("next", expect=1).err
    assert "Go gives" in ann.spec("show", "technology").out
    assert "implemented: REQ-005" in ann.run("trust", "--yes").out
    assert "Rust gives" in ann.spec("show", "technology").out
    assert (validated(ann), ann.progress()) == (list(TEXTS), bob.progress())
    assert "Nothing here needs" in ann.run("trust", "--yes").out


def test_a_clone_notices_changed_code_too(specified, bob):
    specified.build("next", module(1))
    share(specified, bob)
    assert bob.progress()["REQ-001"] == "done"
    assert not bob.run("secrets", "scan", "docs", "--json").out
    bob.edit("step_1.py", "value = 1", "value = 2")
    assert bob.progress()["REQ-001"] == "changed"


@pytest.mark.parametrize("rehashed", [False, True])
def test_a_document_edited_after_its_approval_is_put_to_a_person_again(specified, bob, rehashed):
    share(specified, bob, trust=False)
    bob.edit(TECHNOLOGY, "Go gives", "Rust gives")
    texts = TEXTS[DESIGNED[-1]], edited(DESIGNED[-1], "Go gives", "Rust gives")
    if rehashed:
        bob.edit(TECHNOLOGY, *(hashlib.sha256(each.encode()).hexdigest() for each in texts))
    assert f"not approved: {DESIGNED[-1]}" in bob.run("trust", "--yes").out
    assert validated(bob) == list(TEXTS)[:-1]
    assert "is draft" in bob.build("next", expect=1).err
    asked = bob.spec("run", expect=3)
    assert (asked.out[:5], asked.sent) == ("# PC3", [])
    bob.spec("approve")
    assert bob.json("show", "technology")["content"] == texts[1]


def test_all_that_rests_on_an_edited_document_loses_its_approval(specified, bob):
    share(specified, bob, trust=False)
    bob.edit("docs/spec/framing/requirements.md", "twice adds", "three times adds")
    bob.run("trust", "--yes")
    assert validated(bob) == FRAMED[:1]
    assert bob.spec("run", replies=[unchanged(*FRAMED[2:])], expect=3).out.startswith("# PC1")


def test_an_edit_of_ones_own_export_blocks_nothing_and_can_be_taken(specified):
    specified.spec("export", "docs/spec", "--yes")
    specified.edit(TECHNOLOGY, "Go gives", "Rust gives")
    assert "that text is not approved" in specified.spec("run").err
    specified.spec("amend", "technology", "--file", TECHNOLOGY)
    assert specified.json("show", "technology")["content"].startswith("# Technology")


def test_an_amendment_under_way_travels_too(specified, bob):
    share(specified, bob)
    specified.spec("amend", "decisions", "--comment", "Weigh DuckDB")
    share(specified, bob)
    assert set(TEXTS) - set(validated(bob)) == {DESIGNED[3], DESIGNED[5]}
    assert "Weigh DuckDB" in bob.spec("run", replies=[unchanged(*DESIGNED)]).sent[0]


def test_an_older_export_and_a_teammates_other_work_undo_nothing(specified, bob):
    ann = specified
    share(ann, bob)
    old = {name: data for name, data in snapshot(ann.root).items() if data}
    amend_technology(ann)
    bob.build("next", module(1))
    share(bob, ann)
    assert "Rust gives" in ann.spec("show", "technology").out
    ann.write(old)
    assert "Nothing here needs" in ann.run("trust", "--yes").out


def test_two_features_share_a_folder_without_overwriting(specified, bob):
    specified.spec("export", "docs/spec", "--yes")
    specified.specify("Add a yearly report", GOALLESS)
    share(specified, bob)
    assert "Personal budget" in bob.read("docs/spec/input/request.md")
    assert "yearly report" in bob.read("docs/spec/yearly-report/input/request.md")
    stages = {each["name"]: each["stage"] for each in bob.json("list")}
    assert stages == dict.fromkeys(["personal-budget", "yearly-report"], "0 of 5 tasks built")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 2', '"version": 3', "Upgrade Nova"),
        ('"version": 2', "\n<<<<<<< HEAD", "merge conflict"),
        ('"personal-budget"', '"../x"', "is damaged (name"),
    ],
)
def test_an_export_that_cannot_be_read_is_named_and_left_alone(specified, old, new, words):
    specified.spec("export", "docs/spec", "--yes")
    specified.edit("docs/spec/feature.json", old, new)
    assert words in specified.spec("status").err
    assert words in specified.spec("export", "docs/spec", "--yes", expect=1).err
