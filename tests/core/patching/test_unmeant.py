"""Things that the model didn't mean, each known by its shape rather than by its words."""

import html

import pytest

from tests.core.patching.helpers import changed, diff, fence, refusal

BODY = "    row = to_row(user)\n    db.insert(row)\n    audit(user)\n    return row\n"
SAVE = f"def save(user):\n{BODY}"
FILES = {"f.py": SAVE, "g.py": "x = 1\n"}
FIRST, SECOND = fence(diff("@@\n-    audit(user)\n")), fence(diff("@@\n-x = 1\n+x = 2\n", "g.py"))


def replacing(old, new):
    return f"f.py\n```\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n```\n"


@pytest.mark.parametrize(
    "body",
    [
        "    # loput\n    notify(row)\n    return row\n",
        "    log(user)\n    # see original\n",
        "    log(user)  # 后面的逻辑保持不变\n",
    ],
)
def test_a_comment_that_hides_lost_code(body):
    assert "placeholder" in refusal(FILES, replacing(BODY, body))


def test_a_comment_that_is_all_of_a_one_line_body():
    old = "def one(x):\n    return x\n"
    assert "placeholder" in refusal(
        {"f.py": old}, replacing(old, "def one(x, y):\n    # 此处照旧\n")
    )


def test_a_comment_above_code_that_sets_the_name_again_is_real():
    body = "    # yhdellä kertaa\n    row = repo.save(user)\n    return row\n"
    assert changed(FILES, replacing(BODY, body)) == {"f.py": SAVE.replace(BODY, body)}


@pytest.mark.parametrize(
    "layout",
    [
        "<思考>\n{}</思考>\n{}",
        "Mogelijkheid 1\n{}Mogelijkheid 2\n{}",
        "{}Never mind, the other file is at fault:\n{}",
    ],
)
def test_a_draft_or_a_choice_in_another_file_is_refused(layout):
    assert "only the final patch" in refusal(FILES, layout.format(FIRST, SECOND))


@pytest.mark.parametrize(
    "layout",
    ["<edit>\n{}</edit>\n<edit>\n{}</edit>\n", "Option 1: a\nOption 2: b\nI took 2.\n{}{}"],
)
def test_one_answer_in_two_blocks_lands(layout):
    assert changed(FILES, layout.format(FIRST, SECOND)).keys() == FILES.keys()


@pytest.mark.parametrize(
    "reply",
    [
        f"{FIRST}No, the other one.</think>Here:\n{SECOND}",
        SECOND.replace("\n", " \n"),
        html.escape(replacing("x = 1\n", "x = 2\n").replace("f.py", "g.py")),
    ],
)
def test_what_surrounds_the_answer_is_left_out(reply):
    assert changed(FILES, reply) == {"g.py": "x = 2\n"}


def test_an_invisible_character_is_refused_in_code_and_lands_in_a_string():
    assert "invisible" in refusal(FILES, SECOND.replace("x = 2", "x\u200b = 2"))
    assert changed(FILES, SECOND.replace("2", "'\u200b'")) == {"g.py": "x = '\u200b'\n"}
