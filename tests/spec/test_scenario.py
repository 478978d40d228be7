"""The personal-budget example, from end to end."""

import getpass
import re

from tests.spec.rig import (
    ARCHITECTURE,
    DESIGNED,
    EXAMPLE,
    FRAMED,
    FRAMING,
    REQUEST,
    SPECIFICATION,
    asked_for,
    block,
    unchanged,
)


def test_the_shipped_example_reaches_both_checkpoints_without_a_terminal(nova):
    box, run = nova.sandbox, ("spec", "run", str(REQUEST), "--provider", "mock")
    box.env["NOVA_MOCK_SCENARIO"] = str(EXAMPLE / "framing.json")
    first = box.run(*run)
    assert (first.status, first.stdout.split(":")[0]) == (3, "# PC1"), first.stderr
    assert box.run("spec", "approve").status == 0
    box.env["NOVA_MOCK_SCENARIO"] = str(EXAMPLE / "design.json")
    second = box.run(*run)
    assert (second.status, second.stdout.split(":")[0]) == (3, "# PC3"), second.stderr


def test_approval_amendment_propagation_regeneration_and_escalation(nova):
    [prompt] = nova("run", REQUEST, replies=[FRAMING], expect=3).prompts
    assert asked_for(prompt) == nova.in_state("in_review") == FRAMED
    assert not nova("run", REQUEST, expect=3).prompts
    nova("approve", "--comment", "Go ahead")
    design = nova("run", REQUEST, replies=[SPECIFICATION, ARCHITECTURE], expect=3)
    assert [asked_for(each) for each in design.prompts] == [DESIGNED[:2], DESIGNED[2:]]
    nova("approve", "pc3")
    assert "5 of 5 requirements" in nova("run", REQUEST).out

    impacted = nova.json("impact", "requirements")["artifacts"]
    assert impacted == [*FRAMED[2:], *DESIGNED]
    nova("amend", "requirements", "--comment", "Add a yearly report")
    assert nova.in_state("validated") == ["framing.opportunity"]
    assert {nova.artifacts()[each]["impactedBy"] for each in impacted} == {"framing.requirements"}

    yearly = "### REQ-006: Report on a year\n- Priority: could\n- Statement: It shall.\n"
    yearly += "- Acceptance: Twelve months add up.\n\n## Assumptions"
    reply = block("framing.requirements", "## Assumptions", yearly) + unchanged("framing.risks")
    reply += block("framing.estimate", "REQ-002, REQ-003", "REQ-002, REQ-003, REQ-006")
    again = nova("regenerate", replies=[reply], expect=3)
    assert [asked_for(each) for each in again.prompts] == [FRAMED[1:]]
    assert "Add a yearly report" in again.prompts[0]
    assert "approved it: scope." in again.out
    assert "+### REQ-006: Report on a year" in again.out
    assert "Unchanged since v1" in again.out
    assert nova.json("matrix")[-1]["gaps"][0] == "functional specification"
    nova("approve")

    stubborn = nova("regenerate", replies=[unchanged(*DESIGNED[:2])] * 5, expect=3)
    assert len(stubborn.prompts) == 3
    assert all("`- Covers:` line: REQ-006" in each for each in stubborn.prompts)
    assert "REQ-006" in (nova.folder / "escalation.md").read_text()
    assert nova.artifacts()["spec.functional"]["escalated"]
    assert not nova("run", expect=3).prompts

    mended = block("spec.functional", "Covers: REQ-003", "Covers: REQ-003, REQ-006")
    replies = [mended + unchanged("spec.technical"), unchanged(*DESIGNED[2:])]
    assert nova("regenerate", replies=replies, expect=3).out.startswith("# PC3")
    nova("approve")
    assert not any(row["gaps"] for row in nova.json("matrix"))
    assert nova.artifacts()["framing.opportunity"]["version"] == 1
    assert not (nova.folder / "escalation.md").exists()
    log = nova.json("log")
    assert [(each["action"], each["checkpoint"]) for each in log] == [
        ("approve", "PC1"),
        ("approve", "PC3"),
        ("amend", None),
        ("approve", "PC1"),
        ("approve", "PC3"),
    ]
    assert (log[0]["who"], log[0]["comment"]) == (getpass.getuser(), "Go ahead")
    assert re.fullmatch(r"\d{4}-.*\+00:00", log[0]["at"])


def test_paste_goes_on_from_a_saved_reply_without_asking_twice(nova):
    def run():
        return nova.sandbox.run("spec", "run", str(REQUEST), "--provider", "paste")

    first, second = run(), run()
    [path] = {re.search(r"Save it as (.*), then", each.stderr)[1] for each in (first, second)}
    with open(path, "w", encoding="utf-16") as file:
        file.write(FRAMING)
    assert run().stdout.startswith("# PC1")
