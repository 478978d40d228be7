import pytest

from tests.skills.scripted import block, done, reply

PAGE = "---\nname: triage\ndescription: Sort bugs.\n---\n\nIs it urgent?\n\n```\nP1\n```"
QUESTIONS = "A few things first:\n\n1. What are the inputs?\n2. What is the output?"


def test_questions_then_a_draft_then_a_change_give_a_skill_that_runs(nova):
    answers = [QUESTIONS, block(PAGE), block(PAGE.replace("P1", "P0"))]
    typed = ["Triage bugs", "Issue text", "", "change", "Start at P0", "save"]
    result = nova.skill("new", replies=answers, typed=typed)
    assert "Triage bugs" in result.prompts[0]
    assert "What are the inputs?\nIssue text" in result.prompts[1]
    assert "Is it urgent?\n\n```\nP0\n```" in nova.skill("run", "triage").prompts[0]


@pytest.mark.parametrize(
    "draft", [PAGE, block(PAGE), done(PAGE), f"Sure!\n```markdown\n{PAGE}\n```", f"Sure!\n{PAGE}"]
)
def test_a_draft_that_nobody_reviewed_is_kept_but_not_enabled(nova, draft):
    answers = [reply("NEED_INFO", question="Which tracker?"), draft]
    result = nova.skill("new", "Triage", replies=answers, stdin="Ours\n")
    assert "Ours" in result.prompts[1]
    found = nova.json("show", "triage")
    assert (found["enabled"], found["body"]) == (False, "Is it urgent?\n\n```\nP1\n```\n")


def test_a_taken_name_costs_neither_the_old_skill_nor_the_draft(nova):
    nova.skill("new", "Triage", "--yes", replies=[PAGE])
    nova.skill("new", "Triage", replies=[PAGE])
    nova.skill("new", "Triage", "--yes", replies=[PAGE.replace("P1", "P2")])
    assert {"triage", "triage-2"} <= set(nova.named("list"))


@pytest.mark.parametrize(
    ("options", "status"),
    [({"replies": [QUESTIONS]}, 3), ({}, 1), ({"replies": [PAGE], "typed": ["discard"]}, 0)],
)
def test_nothing_is_kept_without_answers_a_page_or_a_wish(nova, options, status):
    nova.skill("new", "Triage", status=status, **options)
    assert not (nova.home / "skills").exists()
