"""The question about a patch's readings, and what a project states or a person confirms."""

import json
import os
from pathlib import Path

import pytest

from nova_core.api import open_workspace, questions
from tests.core.api.test_front_end import Editor, Model
from tests.core.driver import create, edit, need, patch, reply

TWINS = "def read():\n    check()\n" + "# a gap\n" * 8 + "def delete():\n    check()\n"
EITHER = edit("a.py", "    check()", "    allow()")
SECOND = "allow".join(TWINS.rsplit("check", 1))
CZECH = 'B = 1\nA = "Počet"\n'.encode("cp1250")


def test_the_person_chooses_and_no_message_is_sent(nova):
    nova.write({"a.py": TWINS})
    both = EITHER + edit("app.py", "    return 41", "    return 42")
    result = nova.fix(patch(both), answers=["7", "2", "yes"])
    assert (len(result.sent), nova.read("a.py"), "42" in nova.read("app.py")) == (1, SECOND, True)
    assert all(text in result.err for text in ("fits in 2 places", "2: At line 12"))
    # What the readings share is shown only with the whole patch.
    assert result.out.count("+    return 42") == 1


def test_after_a_no_the_model_is_asked(nova):
    nova.write({"a.py": TWINS})
    result = nova.fix(patch(EITHER), reply("DONE"), answers=["no"])
    assert ("fits in 2 places" in result.sent[1], nova.read("a.py")) == (True, TWINS)


def test_no_approval_chooses(nova):
    nova.write({"a.py": TWINS})
    result = nova.land(EITHER)
    assert (result.status, "In a terminal" in result.err) == (1, True)
    assert len(nova.fix(patch(EITHER), reply("DONE"), flags=("--approve", "all")).sent) == 2
    assert (nova.read("a.py"), nova.history()) == (TWINS, [])


def test_nobody_is_asked_about_a_patch_that_must_go_back_anyway(nova):
    nova.write({"a.py": TWINS})
    result = nova.fix(patch(EITHER, edit("app.py", "absent", "x")), reply("DONE"), answers=[])
    assert (len(result.sent), "Which is right?" in result.err) == (2, False)


def test_each_doubt_is_asked_in_turn(nova):
    nova.write({"a.py": TWINS, "b.py": TWINS})
    nova.land(EITHER, EITHER.replace("a.py", "b.py"), answers=["2", "1"])
    assert (nova.read("a.py"), nova.read("b.py")) == (SECOND, TWINS.replace("check", "allow", 1))


@pytest.mark.parametrize(("answer", "after"), [(1, SECOND), (-1, TWINS), (2, TWINS)])
def test_another_front_end_answers_with_an_index(nova, answer, after):
    nova.write({"a.py": TWINS})
    editor, model = Editor(answer, {"action": "apply"}), Model(patch(EITHER), reply("DONE"))
    with open_workspace(nova.root, editor, editor, provider=model) as workspace:
        workspace.run_task("Fix it")
    (question,) = editor.saw(questions.ChooseReading)
    assert ["delete" in each.diff for each in question.readings] == [False, True]
    assert nova.read("a.py") == after


def number_of(encoding, nova, change):
    listed = nova.land(change, answers=["no"]).err.splitlines()
    return next(line.partition(":")[0] for line in listed if f": {encoding}: " in line)


@pytest.mark.parametrize(
    "change",
    [
        edit("a.py", "B = 1", 'B = "5 €"'),
        "a.py\n```python\nB = 1  # 5 €\nA = 2\n```\n",
        json.dumps(reply("PATCH_READY", replace=[{"find": "B = 1", "with": "B = '€'"}])),
    ],
)
def test_a_new_character_is_not_written_on_a_guess(nova, change):
    nova.write({"a.py": CZECH})
    result = nova.land(change)
    assert (result.status, (nova.root / "a.py").read_bytes()) == (1, CZECH)


@pytest.mark.parametrize("text", ["2", "'é'"])
def test_ascii_and_the_files_own_characters_need_no_question(nova, text):
    nova.write({"f.py": b"# caf\xe9\nx = 1\n"})
    assert nova.land(edit("f.py", "x = 1", f"x = {text}")).status == 0
    assert (nova.root / "f.py").read_bytes() == f"# café\nx = {text}\n".encode("cp1252")


def test_a_confirmed_encoding_is_remembered_in_the_users_home(nova):
    nova.write({"a.py": CZECH})
    change = edit("a.py", "B = 1", 'B = "ř"')
    assert nova.land(change, answers=[number_of("cp1250", nova, change)]).status == 0
    assert nova.land(edit("a.py", 'B = "ř"', 'B = "ž"')).status == 0
    assert (nova.root / "a.py").read_bytes() == 'B = "ž"\nA = "Počet"\n'.encode("cp1250")
    assert "can't hold" in nova.land(edit("a.py", 'B = "ž"', 'B = "à"')).err
    assert "Počet" in nova.fix(need("a.py"), reply("DONE")).sent[1]
    assert len(list(Path(os.environ["NOVA_HOME"], "encodings").iterdir())) == 1
    # It says nothing of the file once that is saved as UTF-8.
    nova.write({"a.py": 'B = 1\nA = "Počet"\n'})
    assert nova.land(edit("a.py", "B = 1", 'B = "à"')).status == 0
    assert nova.read("a.py") == 'B = "à"\nA = "Počet"\n'


def test_a_diff_in_the_files_own_bytes_needs_no_question(nova):
    nova.write({"a.py": CZECH})
    (file := nova.root.parent / "p").write_bytes(edit("a.py", "B = 1", "B = 'á'").encode("cp1250"))
    assert nova.run("apply", "--patch", file, "--yes").status == 0
    assert (nova.root / "a.py").read_bytes() == CZECH.replace(b"1", b"'\xe1'")


@pytest.mark.parametrize(
    "stating",
    [
        {".editorconfig": "[*]\nend_of_line = crlf\n[*.sh]\nend_of_line = lf\n"},
        pytest.param({".gitattributes": "* eol=crlf\n*.sh eol=lf\n"}, marks=pytest.mark.git),
    ],
)
def test_a_file_with_no_line_ends_of_its_own_gets_the_stated_ones(nova, stating):
    nova.write({**stating, "empty.cmd": "", "old.bat": "a\n"})
    fill = "--- a/empty.cmd\n+++ b/empty.cmd\n@@\n+a\n"
    nova.land(create("x/new.bat", "a", "b"), create("new.sh", "a"), fill, edit("old.bat", "a", "b"))
    written = [nova.read(name) for name in ("x/new.bat", "new.sh", "empty.cmd", "old.bat")]
    assert written == ["a\r\nb\r\n", "a\n", "a\r\n", "b\n"]


def test_an_edited_copy_keeps_the_encoding_of_its_source(nova):
    nova.write({"a.py": CZECH})
    nova.land("diff --git a/a.py b/b.py\ncopy from a.py\ncopy to b.py\n@@\n-B = 1\n+B = 2\n")
    assert (nova.root / "b.py").read_bytes() == CZECH.replace(b"1", b"2")
