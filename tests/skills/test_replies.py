import json

import pytest

from nova_skills import replies
from nova_skills.selection import Passage
from tests.skills.scripted import block, done, reply

WITH_CODE = "Run teh tool:\n\n```sh\nmake\n```\n\nThen wait."
FIXED = WITH_CODE.replace("teh", "the")


def read(text, source):
    return replies.replacement(replies.answer(text, source), source)


@pytest.mark.parametrize(
    "text",
    [
        "the cat",
        "\nthe cat\r\n\r\n",
        block("the cat"),
        "Here's the corrected text:\n\nthe cat",
        "Sure:\n```\nthe cat\n```\nI changed teh to the.",
        "~~~text\nthe cat\n~~~",
        "````\nthe cat\n```",
        json.dumps(done("the cat")),
        json.dumps(done("```\nthe cat\n```")),
        f"```json\n{json.dumps(done('Corrected the spelling.'))}\n```\n```\nthe cat\n```",
    ],
)
def test_the_result_is_found_however_it_is_wrapped(text):
    assert read(text, "teh cat") == "the cat"


@pytest.mark.parametrize("text", [FIXED, block(FIXED), f"Done:\n```markdown\n{FIXED}\n```"])
def test_the_inputs_own_code_blocks_are_kept(text):
    assert read(text, WITH_CODE) == FIXED


def test_prose_is_kept_when_a_plain_reply_adds_a_code_block():
    assert read(FIXED, "Run teh tool:\nmake\nThen wait.") == FIXED


def test_the_inputs_own_lead_in_is_kept():
    assert (
        read("Here is the list:\n\n- a", "Here is teh list:\n\n- a") == "Here is the list:\n\n- a"
    )


def test_a_text_that_quotes_the_protocol_is_not_taken_for_a_reply():
    source = f"Teh reply is {json.dumps(done())}"
    assert read(block(source.replace("Teh", "The")), source) == source.replace("Teh", "The")


@pytest.mark.parametrize(
    "text",
    [
        "````\nthe cat",
        "```\nthe cat",
        "````\n````",
        "```\nthe cat\n```\nor\n```\na cat\n```",
        block("the cat\n... rest unchanged ..."),
        block("the cat\n# rest of the file is unchanged"),
        json.dumps(reply("NEED_FILES", files=["a"])),
    ],
)
def test_a_cut_doubtful_or_shortened_reply_is_never_used(text):
    with pytest.raises(replies.Unusable):
        read(text, "teh cat")


def test_an_answer_keeps_its_prose_round_a_code_block():
    assert replies.addition(FIXED, "x") == replies.bare(FIXED) == FIXED


@pytest.mark.parametrize("result", ["    if a:\n        c", "if a:\n    c", "if a:\n        c"])
def test_the_edges_and_the_margin_come_back(result):
    assert Passage.of("\n    if a:\n        b\n\n").replaced(result) == "\n    if a:\n        c\n\n"
