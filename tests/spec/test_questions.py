"""Reading the code, asking once, and what the person says reaching every later message."""

import json

import pytest

from nova_spec.replies import questions_in
from tests.core.driver import need, reply
from tests.spec.rig import ARCHITECTURE, FRAMING, REQUEST, SPECIFICATION
from tests.spec.team import module

ASKED = ["Which bank comes first?", "12.5 days: is that too long?"]
QUESTIONS = f"""BEGIN QUESTIONS
1. {ASKED[0]}
2. {ASKED[1]}
FILES NEEDED: bank.py, .env, no.py
END QUESTIONS"""


@pytest.fixture(autouse=True)
def code(ann):
    ann.write({"bank.py": "LAYOUTS = ['ing']\n", ".env": "COLOUR=mauve\n", "AGENTS.md": "Cents.\n"})


def test_an_agent_sees_the_project_and_reads_its_code(ann):
    first, second = ann.spec("new", REQUEST, replies=[need("bank.py"), FRAMING], expect=3).sent
    assert all(each in first for each in ("bank.py", "Cents.", "Specify against what exists"))
    assert ("LAYOUTS" in first, "LAYOUTS" in second) == (False, True)


def test_files_that_an_agent_hands_on_cost_the_next_no_message(ann):
    ann.write({"big.py": "".join(f"figure_{n} = {n}\n" for n in range(3000))})
    names = "**FILES NEEDED:** big.py, `bank.py`, big.py:5-6, .env, ../x, big.py:9-2, a:b"
    ann.spec("new", REQUEST, replies=[f"{FRAMING}\n{names}"], expect=3)
    ann.spec("approve")
    sent = ann.spec("run", replies=[SPECIFICATION, ARCHITECTURE], expect=3).sent
    parts = ("LAYOUTS", "figure_4 ", "figure_99 ", "mauve")
    assert [[part in each for part in parts] for each in sent] == [[True, True, False, False]] * 2
    ann.spec("approve")
    assert "LAYOUTS" in ann.build("next").sent[0]


def test_without_a_terminal_questions_pause_and_the_answers_reach_everyone(ann):
    paused = ann.spec("new", REQUEST, replies=[QUESTIONS], expect=3)
    assert all(each in paused.out for each in ASKED)
    assert "nova spec answer" in paused.err
    assert not ann.spec("run", expect=3).sent
    assert len(ann.json("status")["questions"]) == 2
    assert "waits for nova spec answer" in ann.run("sessions").out
    ann.spec("answer", expect=2)
    ann.spec("answer", "1. Rabobank 2. No")
    [framing] = ann.spec("run", replies=[FRAMING], expect=3).sent
    assert ("LAYOUTS" in framing, "mauve" in framing) == (True, False)
    assert "BEGIN QUESTIONS" not in framing
    ann.spec("approve", "--comment", "Semicolons, as in the second layout")
    later = ann.spec("run", replies=[SPECIFICATION, ARCHITECTURE], expect=3).sent
    ann.spec("approve")
    later += ann.build("next", module(1)).sent
    said = ("Rabobank", ASKED[1], "Semicolons", "Which bank's CSV layout comes first?")
    assert [all(each in prompt for each in said) for prompt in later] == [True] * 3
    assert "No question waits" in ann.spec("answer", "More", expect=1).err


def test_at_a_terminal_the_answers_go_to_the_chat_that_asked(ann):
    replies = [need("bank.py"), QUESTIONS, FRAMING]
    done = ann.spec("new", REQUEST, replies=replies, answers=["Rabobank", ""], expect=3)
    assert "1. Rabobank\n2. You choose." in done.sent[2]
    assert ("Cents." in done.sent[2], "LAYOUTS" in done.sent[2]) == (False, False)
    assert "Messages used by this command: 3." in done.err


def test_an_agent_asks_only_once(ann):
    replies = [QUESTIONS, QUESTIONS, FRAMING]
    done = ann.spec("new", REQUEST, replies=replies, answers=["a", "b"], expect=3)
    assert "did not hold it whole" in done.sent[2]
    assert [each["action"] for each in ann.json("log")] == ["ask", "answer"]


def test_a_model_cannot_answer_through_a_command(ann, monkeypatch):
    ann.spec("new", REQUEST, replies=[QUESTIONS], expect=3)
    monkeypatch.setenv("NOVA_INSIDE_COMMAND", "1")
    assert "inside a command" in ann.spec("answer", "Yes", expect=1).err


@pytest.mark.parametrize(
    "text",
    [
        f"Sure.\r\n```\r\n**BEGIN QUESTIONS**\r\n- {ASKED[0]}\r\n- {ASKED[1]}\r\n**END QUESTIONS**",
        f"BEGIN QUESTIONS\n{ASKED[0]}\n\n{ASKED[1]}\nEND QUESTIONS",
        json.dumps(reply("NEED_INFO", question=f"1. {ASKED[0]}\n2. {ASKED[1]}")),
        json.dumps(reply("NEED_INFO", questions=ASKED)),
        QUESTIONS.removesuffix("END QUESTIONS"),
        f"### 1. {ASKED[0]}\n\n### 2. {ASKED[1]}\n\nFILES NEEDED: bank.py",
    ],
)
def test_questions_are_read_as_models_write_them(text):
    assert questions_in(text) == ASKED


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("1. Bank?\n   - Suggested: ING\n2. Year?", ["Bank? - Suggested: ING", "Year?"]),
        ("1. Bank?\n- ING\n2. Year?", ["Bank? - ING", "Year?"]),
        ("- Bank?\n  1. ING\n  2. KBC\n- Year?", ["Bank? 1. ING 2. KBC", "Year?"]),
        ("First:\n**1. Bank**\nWhich?\n**2. Year?**", ["First: **Bank** Which?", "**Year?**"]),
        ("Which bank?\n1. ING\n2. KBC", ["Which bank? 1. ING 2. KBC"]),
        ("I see two layouts.\n\nWhich one?", ["I see two layouts. Which one?"]),
    ],
)
def test_what_belongs_to_a_question_stays_with_it(text, asked):
    assert questions_in(text) == questions_in(f"BEGIN QUESTIONS\n{text}\nEND QUESTIONS") == asked


def test_questions_in_plain_prose_go_to_the_person(ann):
    prose = f'{{"acknowledgedMessageId": "nova-0"}}\n\n1. {ASKED[0]}\n2. {ASKED[1]}'
    assert questions_in(prose) == ASKED
    assert len(ann.spec("new", REQUEST, replies=[ASKED[0]], expect=3).sent) == 1
    assert "waits for nova spec answer" in ann.run("sessions").out


@pytest.mark.parametrize(
    "text",
    [
        "BEGIN QUESTIONS\nNone.\nEND QUESTIONS",
        "See https://example.org/?page=2",
        "BEGIN DOCUMENT framing.risks\n# Which risks?",
        "# Risks\n## Summary\n- Few.\n## Open points\n- Which bank?",
    ],
)
def test_other_replies_hold_no_questions(text):
    assert not questions_in(text)
