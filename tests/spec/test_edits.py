"""Files that a person changes behind the registry's back."""

import pytest

from nova_core.testing import ScriptedPerson
from nova_spec import decisions
from tests.spec.rig import FRAMED, FRAMING, REQUEST, TEXTS, block, edited

ARTIFACT = "architecture.technology"
NEW = edited(ARTIFACT, "Go gives", "Rust gives")


def test_an_edit_is_noticed_blocks_and_becomes_an_amendment(validated):
    validated.file(ARTIFACT).write_text(NEW)
    assert "edited outside Nova" in validated("status").out
    assert "+- Alternatives: Rust gives" in validated("show", ARTIFACT, "--diff").out
    for command in (["run"], ["export", "docs"], ["implement", "REQ-1"], ["approve"]):
        assert f"nova spec amend {ARTIFACT}" in validated(*command, expect=3).err
    validated("amend")
    assert not validated("regenerate").prompts
    assert validated.json("show", ARTIFACT)["content"] == NEW
    assert validated.json("show", ARTIFACT, "--version", 1)["content"] == TEXTS[ARTIFACT]


@pytest.mark.parametrize(("answer", "text"), [("amend", NEW), ("restore", TEXTS[ARTIFACT])])
def test_an_edit_is_offered_at_a_terminal(validated, answer, text):
    validated.file(ARTIFACT).write_text(NEW)
    validated.with_registry(decisions.settle_edits, ScriptedPerson([answer]))
    assert validated.file(ARTIFACT).read_text() == text
    assert not validated.artifacts()[ARTIFACT]["edited"]


@pytest.mark.parametrize("data", [NEW.encode(), b"\0\1\2\0binary"])
def test_restoring_keeps_the_edit_aside(validated, data):
    validated.file(ARTIFACT).write_bytes(data)
    validated("restore")
    assert [each.read_bytes() for each in (validated.folder / "set-aside").iterdir()] == [data]
    assert validated.file(ARTIFACT).read_text() == TEXTS[ARTIFACT]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_saving_in_another_form_is_no_edit(validated, encoding):
    validated.file(ARTIFACT).write_text(TEXTS[ARTIFACT] + "\n", encoding, newline="\r\n")
    assert not validated.artifacts()[ARTIFACT]["edited"]


def test_a_deleted_file_comes_back(validated):
    validated.file(ARTIFACT).unlink()
    validated("run")
    assert validated.file(ARTIFACT).read_text() == TEXTS[ARTIFACT]


def test_an_emptied_file_is_no_amendment(validated):
    validated.file(ARTIFACT).write_text("")
    assert "is empty" in validated("amend", ARTIFACT, expect=1).err


def test_a_faulty_edit_is_escalated_and_not_overwritten(validated):
    faulty = edited(ARTIFACT, "ADR-001", "ADR-077")
    validated.file(ARTIFACT).write_text(faulty)
    validated("amend", ARTIFACT)
    result = validated("run", expect=3)
    assert not result.prompts
    assert "ADR-077" in result.out
    assert validated.file(ARTIFACT).read_text() == faulty
    assert len(validated("regenerate", replies=[block(ARTIFACT)]).prompts) == 1


def test_a_person_can_write_what_the_model_could_not(nova):
    nova("run", REQUEST, replies=[FRAMING.partition("BEGIN DOCUMENT framing.est")[0]], expect=3)
    own = nova.root / "estimate.md"
    own.write_text(TEXTS["framing.estimate"], "utf-16")
    nova("amend", "estimate", "--file", own)
    assert not nova("run", expect=3).prompts
    assert nova.in_state("in_review") == FRAMED
