import pytest

from nova_core.api import Paused
from nova_core.testing import ScriptedPerson
from nova_spec import workflow
from nova_spec.agent import AgentLoop
from tests.spec.rig import (
    DESIGNED,
    FRAMED,
    FRAMING,
    REQUEST,
    TEXTS,
    asked_for,
    block,
    edited,
    unchanged,
)

BAD_ESTIMATE = FRAMING.replace("Total: 12", "About 12")


def test_only_the_failing_document_is_asked_for_again(nova):
    result = nova("run", REQUEST, replies=[BAD_ESTIMATE, block("framing.estimate")], expect=3)
    assert asked_for(result.prompts[1]) == ["framing.estimate"]
    assert "has no line `Total:" in result.prompts[1]
    assert nova.in_state("in_review") == FRAMED
    assert "Changes since" not in result.out


def test_the_model_is_told_which_ids_to_cover_or_that_there_are_none(nova):
    bare = nova.root / "bare.yaml"
    bare.write_text("title: T\ndescription: D\n")
    assert "no GOAL id" in nova("run", bare, "--max-messages", 1, expect=3).prompts[0]
    [prompt] = nova("run", REQUEST, replies=[FRAMING], expect=3).prompts
    assert "GOAL-001, GOAL-002, GOAL-003, GOAL-004." in prompt


def test_attempts_are_counted_across_pauses(nova):
    sent = [nova("run", REQUEST, "--max-messages", 1, expect=3) for _ in range(4)]
    assert [len(each.prompts) for each in sent] == [1, 1, 1, 0]
    assert "did not hold it whole" in sent[-1].out
    assert "escalated" in nova("status").out
    assert "not written yet" in nova("show", "risks", expect=1).err
    assert nova("regenerate", replies=[FRAMING], expect=3).out.startswith("# PC1")


def test_replies_that_stop_short_keep_their_whole_documents(nova):
    replies = [block(each) + "BEGIN DOCUMENT framing.estimate\n# Esti" for each in FRAMED]
    result = nova("run", REQUEST, replies=replies, expect=3)
    assert [asked_for(each) for each in result.prompts] == [FRAMED[n:] for n in range(4)]
    assert nova.in_state("in_review") == FRAMED


def test_documents_are_split_over_messages_when_they_do_not_fit(nova):
    nova.sandbox.configure({"plugins": {"spec": {"replyCharacters": 10_000}}})
    result = nova("run", REQUEST, replies=[FRAMING, FRAMING], expect=3)
    assert [asked_for(each) for each in result.prompts] == [FRAMED[:2], FRAMED[2:]]


def test_standards_reach_the_prompt_and_the_guard(nova):
    standard = {"name": "House rules", "sections": ["Legal"], "guidance": "Name the law."}
    nova.sandbox.configure({"plugins": {"spec": {"retries": 0, "standards": {"risks": standard}}}})
    result = nova("run", REQUEST, replies=[FRAMING], expect=3)
    [prompt] = result.prompts
    assert "House rules. Name the law." in prompt
    assert "`## Legal`" in prompt
    assert "`## Legal` is missing" in result.out
    assert "House rules" in nova("show", "contracts").out


@pytest.mark.parametrize(
    "wrong", [{"standards": {"riks": {"name": "x"}}}, {"retries": "many"}, {"retry": 1}]
)
def test_a_bad_setting_is_named(nova, wrong):
    nova.sandbox.configure({"plugins": {"spec": wrong}})
    assert f"plugins.spec.{next(iter(wrong))}" in nova("status", expect=1).err


def test_no_checkpoint_is_asked_again_for_the_same_scope_and_budget(validated):
    validated("amend", "req-4", "--comment", "Stress how often")
    reply = block("framing.requirements", "twice adds", "**twice** adds") + unchanged(*FRAMED[2:])
    result = validated("regenerate", replies=[reply, unchanged(*DESIGNED), unchanged(*DESIGNED)])
    assert "About REQ-004: Stress how often" in result.prompts[0]
    assert validated.in_state("validated") == list(TEXTS)
    assert "approval of" in validated.json("log", "requirements")[-1]["comment"]
    assert "**twice**" in validated("show", "requirements", "--diff").out


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("twice adds", "three times adds", "REQ-004"),
        ("shall show income,", "shall show", "REQ-003"),
    ],
)
def test_a_requirement_that_the_model_rewords_reopens_both_checkpoints(validated, old, new, named):
    validated("amend", "req-4", "--comment", "Say how often")
    reply = block("framing.requirements", old, new) + unchanged(*FRAMED[2:])
    first = validated("regenerate", replies=[reply], expect=3).out
    assert first.startswith("# PC1")
    assert f"approved it: the wording of {named}." in first
    validated("approve")
    second = validated("regenerate", replies=[unchanged(*DESIGNED)] * 2, expect=3).out
    assert second.startswith("# PC3")
    validated("approve")
    validated("amend", "functional", "--comment", "Check the wording")
    validated("regenerate", replies=[unchanged(*DESIGNED[:2])])


def test_a_requirement_in_the_persons_own_words_needs_no_approval(validated, tmp_path):
    own = edited("framing.requirements", "twice adds", "three times adds")
    (path := tmp_path / "requirements.md").write_text(own, "utf-8")
    validated("amend", "requirements", "--file", path)
    validated("regenerate", replies=[unchanged(*FRAMED[2:]), *[unchanged(*DESIGNED)] * 2])
    assert validated.in_state("validated") == list(TEXTS)


def test_a_persons_edit_elsewhere_does_not_approve_the_models_words(validated, tmp_path):
    validated("amend", "req-4", "--comment", "Say how often")
    change = ("framing.requirements", "twice adds", "three times adds")
    validated("regenerate", replies=[block(*change) + unchanged(*FRAMED[2:])], expect=3)
    own = edited(*change).replace("shall show income,", "shall show all income,")
    (path := tmp_path / "requirements.md").write_text(own, "utf-8")
    validated("amend", "requirements", "--file", path)
    asked = validated("regenerate", replies=[unchanged(*FRAMED[2:])], expect=3).out
    assert "approved it: the wording of REQ-004." in asked


def test_dependents_cost_no_message_when_their_sources_come_back_the_same(validated):
    validated("amend", "functional", "--comment", "Check the wording")
    result = validated("regenerate", replies=[unchanged(*DESIGNED[:2])])
    assert len(result.prompts) == 1
    assert "changed nothing in answer to your amendment" in result.err
    assert validated.in_state("validated") == list(TEXTS)


@pytest.mark.parametrize(
    ("total", "status"), [("13 person-days", 3), ("1.2 person-days", 3), ("**12** Person-Days.", 0)]
)
def test_a_new_budget_reopens_the_checkpoint(validated, total, status):
    validated("amend", "estimate", "--comment", "Recount")
    reply = block("framing.estimate", "Total: 12 person-days", f"Total: {total}")
    result = validated("regenerate", replies=[reply], expect=status)
    assert ("approved it: budget." in result.out) == bool(status)


def test_a_rejection_blocks_until_the_work_is_redone_and_approved(at_pc1):
    at_pc1("reject", "--comment", "Too dear")
    assert at_pc1.in_state("rejected") == FRAMED
    assert not at_pc1("run", expect=3).prompts
    assert "No checkpoint is open" in at_pc1("approve", expect=1).err
    [prompt] = at_pc1("regenerate", replies=[FRAMING], expect=3).prompts
    assert "rejected (Too dear)" in prompt
    assert at_pc1.json("status")["openCheckpoint"] == "PC1"


def test_amending_one_rejected_document_takes_up_the_others_for_nothing(at_pc1):
    at_pc1("reject")
    at_pc1("amend", "estimate", "--comment", "Cheaper")
    [prompt] = at_pc1("run", replies=[block("framing.estimate")], expect=3).prompts
    assert asked_for(prompt) == ["framing.estimate"]
    assert at_pc1.in_state("in_review") == FRAMED


def test_amendments_at_the_open_checkpoint_share_one_message(at_pc1):
    at_pc1("amend", "--comment", "Drop the import")
    at_pc1("amend", "--comment", "Keep the report")
    at_pc1("approve", expect=1)
    [prompt] = at_pc1("run", replies=[unchanged(*FRAMED)], expect=3).prompts
    assert "Drop the import" in prompt
    assert "Keep the report" in prompt


def test_regenerate_starts_no_new_agent(at_pc1):
    at_pc1("approve")
    result = at_pc1("regenerate")
    assert not result.prompts
    assert "Nothing needs regenerating" in result.err


def test_a_citation_of_a_later_document_is_checked_again_when_that_changes(at_pc1):
    at_pc1("amend", "opportunity", "--comment", "Name the risk")
    citing = block("framing.opportunity", "Build it.", "Build it, despite RISK-002.")
    at_pc1("run", replies=[citing + unchanged(*FRAMED[1:])], expect=3)
    at_pc1("amend", "risks", "--comment", "Renumber")
    first = block("framing.risks", "RISK-002", "RISK-003") + unchanged("framing.estimate")
    second = block("framing.opportunity") + unchanged(*FRAMED[1:])
    result = at_pc1("run", replies=[first, second], expect=3)
    assert "don't exist: RISK-002" in result.prompts[1]


def test_a_changed_request_is_an_amendment_and_never_taken_silently(validated):
    other = validated.root / "request.yaml"
    other.write_text(REQUEST.read_text().replace("15 person", "10 person"))
    assert "amend request --file" in validated("run", other, expect=3).err
    assert validated.in_state("validated") == list(TEXTS)
    validated("amend", "request", "--file", other)
    assert validated.in_state("draft") == list(TEXTS)
    assert "approved it: budget" in validated("run", other, replies=[FRAMING], expect=3).out


def test_a_changed_request_is_offered_at_a_terminal(at_pc1):
    other = at_pc1.root / "request.yaml"
    other.write_text(REQUEST.read_text().replace("6 weeks", "7 weeks"))
    with pytest.raises(Paused, match="PC1 waits"):
        at_pc1.with_registry(lambda each: workflow.run(each, other), ScriptedPerson(["amend"]))
    assert "7 weeks" in at_pc1("show", "request").out


def test_a_request_that_nothing_rests_on_is_simply_replaced(nova):
    nova("run", REQUEST, expect=3)
    other = nova.root / "request.yaml"
    other.write_text(REQUEST.read_text().replace("6 weeks", "7 weeks"))
    [prompt] = nova("run", other, replies=[FRAMING], expect=3).prompts
    assert "7 weeks" in prompt


def test_a_reply_to_documents_that_changed_meanwhile_is_not_published(at_pc1, monkeypatch):
    at_pc1("amend", "estimate", "--comment", "First wish")
    generate = AgentLoop._generate

    def interrupted(self, batch, prompt):
        if "Second wish" not in prompt:
            at_pc1.sandbox.run("spec", "amend", "estimate", "--comment", "Second wish")
        return generate(self, batch, prompt)

    monkeypatch.setattr(AgentLoop, "_generate", interrupted)
    replies = [block("framing.estimate", "12", "13"), block("framing.estimate", "12", "14")]
    at_pc1("run", replies=replies, expect=3)
    assert at_pc1.file("framing.estimate").read_text() == edited("framing.estimate", "12", "14")


@pytest.mark.parametrize("command", ["approve", "reject", "amend", "restore"])
def test_a_model_cannot_decide_through_a_command(at_pc1, monkeypatch, command):
    monkeypatch.setenv("NOVA_INSIDE_COMMAND", "1")
    assert "inside a command" in at_pc1(command, expect=1).err
    assert at_pc1.in_state("in_review") == FRAMED


def test_wrong_usage_names_the_way_out(at_pc1):
    for arguments, status, words in [
        (["approve", "PC3"], 1, "is PC1"),
        (["amend"], 2, "--comment"),
        (["amend", "--file", REQUEST], 2, "Name the document"),
        (["amend", "request", "--comment", "x"], 2, "request file"),
        (["amend", "request", "--file", REQUEST], 1, "says the same"),
        (["amend", "matrix", "--comment", "x"], 2, "derives"),
        (["amend", "PC3", "--comment", "x"], 2, "Name a document"),
        (["amend", "technical", "--comment", "x"], 1, "not written yet"),
        (["impact", "REQ-99"], 2, "Nothing is called"),
        (["show", "risks", "--version", "4"], 1, "latest is 1"),
        (["export", "docs"], 1, "No document is validated"),
        (["implement", "REQ-001"], 1, "no functional specification"),
        (["implement", "RISK-001"], 2, "not a requirement"),
    ]:
        assert words in at_pc1(*arguments, expect=status).err
    assert at_pc1.json("log") == []


def test_an_empty_project_is_left_empty(nova):
    assert nova.json("status")["artifacts"] == []
    for command in ("run", "regenerate", "approve", "amend", "matrix", "show", "log"):
        assert "no request yet" in nova(command, expect=1).err
    assert "missing.yaml" in nova("run", "missing.yaml", expect=1).err
    assert not list(nova.root.iterdir())


def test_secrets_reach_neither_the_model_nor_the_log(nova):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    request = nova.root / "request.yaml"
    request.write_text(REQUEST.read_text().replace("6 weeks", f"token {token}"))
    [prompt] = nova("run", request, replies=[FRAMING], expect=3).prompts
    nova("approve", "--comment", f"use {token}")
    assert token not in prompt + nova("log").out + nova("log", "risks").out
