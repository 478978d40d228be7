"""Edits that the editor has and the disk lacks."""

import pytest

from tests.acp.rig import FIX
from tests.core.driver import create, need, patch, reply

SAVED = "def answer():\n    return 41\n"
EDITED = f"import mine\n\n\n{SAVED}"
DONE = reply("DONE")


@pytest.fixture(autouse=True)
def project(nova):
    nova.write({"app.py": SAVED})


def saving(nova, editor):
    def save(_):
        nova.write(editor.buffers)
        return "saved"

    return save


def typing(editor, text, answer):
    def edit_first(_):
        editor.buffers["app.py"] = text
        return answer

    return edit_first


@pytest.mark.parametrize(("line", "replies"), [("See @app.py", []), ("See", [need("app.py")])])
def test_the_model_gets_a_file_once_it_is_saved(nova, connect, line, replies):
    editor = connect(*replies, DONE, buffers={"app.py": EDITED})
    editor.prompt(line, answers=["saved", saving(nova, editor)])
    assert "import mine" in editor.model.sent[-1]
    assert len(editor.model.sent) == len(replies) + 1


def test_a_follow_up_brings_the_edits_to_a_file_that_the_model_has_read(nova, connect):
    editor = connect(DONE, DONE, buffers={"app.py": SAVED})
    editor.prompt("See @app.py")
    editor.buffers["app.py"] = EDITED
    editor.prompt("And now?", answers=[saving(nova, editor)])
    assert "+import mine" in editor.model.sent[-1]


def test_a_patch_is_fitted_round_what_was_typed_while_it_was_shown(nova, connect):
    editor = connect(patch(FIX), buffers={"app.py": SAVED})
    answers = [typing(editor, EDITED, "yes"), saving(nova, editor), "yes"]
    editor.prompt("Fix @app.py", answers=answers)
    assert nova.read("app.py") == EDITED.replace("41", "42")
    assert len(editor.model.sent) == 1


@pytest.mark.parametrize("answers", [["stop"], ["saved"] * 4])
@pytest.mark.parametrize("name", ["app.py", "new.py"])
def test_no_approval_writes_under_unsaved_edits(nova, connect, name, answers):
    change = patch(FIX, create("new.py", "1"))
    editor = connect(change, buffers={name: EDITED}, approve=["all"])
    editor.prompt("Fix it", answers=answers)
    assert f"Nothing was written. Unsaved edits in {name}" in editor.text.replace("\\", "")
    assert (nova.read("app.py"), (nova.root / "new.py").exists()) == (SAVED, False)
    editor.buffers.clear()
    editor.prompt("/apply")
    assert "42" in nova.read("app.py")


def test_going_on_without_the_edits_is_asked_again_for_a_write(nova, connect):
    editor = connect(need("app.py"), patch(FIX), buffers={"app.py": EDITED})
    editor.prompt("Fix @app.py", answers=["ignore", "yes", "ignore"])
    assert nova.read("app.py") == SAVED.replace("41", "42")


@pytest.mark.parametrize("line", ["/undo", "/rewind"])
def test_going_back_keeps_unsaved_edits(nova, connect, line):
    editor = connect(patch(FIX), buffers={})
    editor.prompt("Fix it", answers=["yes"])
    editor.buffers["app.py"] = edited = EDITED.replace("41", "42")
    editor.prompt(line, answers=["yes", saving(nova, editor)])
    assert nova.read("app.py") == edited


def test_line_ends_encodings_and_a_slow_reload_are_no_edits(nova, connect):
    text = f"# Привет\n{SAVED}"
    nova.write({"app.py": text.replace("\n", "\r\n").encode("cp1251")})
    nova.write({"b.py": "", ".editorconfig": "[*.py]\ncharset = cp1251\n"})
    editor = connect(patch(FIX, files=["b.py"]), DONE, buffers={"app.py": text.rstrip()})
    editor.prompt("Fix @app.py", answers=["yes"])
    assert len(editor.model.sent) == 2


def test_an_attachment_gives_away_the_edits_of_an_editor_that_reads_no_files(nova, connect):
    def save(_):
        nova.write({"app.py": EDITED})
        return "saved"

    editor = connect(patch(FIX))
    resource = {"uri": (nova.root / "app.py").as_uri(), "text": EDITED}
    attached = {"type": "resource", "resource": resource}
    editor.prompt("Fix", attached, answers=["ignore", "yes", save, "yes"])
    assert nova.read("app.py") == EDITED.replace("41", "42")
