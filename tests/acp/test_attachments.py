from base64 import b64encode

import pytest

from tests.acp.rig import FIX, Refused
from tests.core.driver import patch

PICTURE = {"type": "image", "mimeType": "image/png", "data": b64encode(b"\x89PNG1234").decode()}


def link(path, fragment=""):
    return {"type": "resource_link", "name": path.name, "uri": path.as_uri() + fragment}


def embedded(uri, text):
    return {"type": "resource", "resource": {"uri": uri, "text": text}}


def test_files_selections_and_other_text_go_with_the_task(nova, connect):
    rows = {name: "".join(f"{name} row {n}\n" for n in range(1, 400)) for name in "ab"}
    nova.write({"a b#.txt": rows["a"], "b.txt": rows["b"], "lib/c.py": "in_folder = 1\n"})
    editor = connect()
    editor.prompt(
        "Compare",
        link(nova.root / "app.py"),
        link(nova.root / "a b#.txt", "#L200:201"),
        embedded((nova.root / "b.txt").as_uri(), "b row 300\r\nb row 301\r\n"),
        link(nova.root / "lib"),
        embedded("untitled:1", "a scribble"),
    )
    (sent,) = editor.model.sent
    for wanted in ("return 41", "a row 201", "b row 300", "b row 301", "in_folder", "a scribble"):
        assert wanted in sent
    assert "row 100" not in sent


def test_the_disk_and_its_rules_count_whatever_the_editor_sends(nova, connect):
    nova.write({".novaignore": "plans.txt\n", "plans.txt": "the merger\n"})
    editor = connect()
    editor.prompt(
        "Look",
        embedded((nova.root / "plans.txt").as_uri(), "the merger\n"),
        embedded((nova.root / "app.py").as_uri(), "unsaved words"),
        answers=["ignore"],
    )
    (sent,) = editor.model.sent
    assert ("return 41" in sent, "merger" in sent, "unsaved words" in sent) == (True, False, False)
    assert "Unsaved edits in app.py" in editor.text
    assert "plans.txt" in editor.text


def test_a_file_outside_the_project_is_lent_only_after_a_yes(nova, connect, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("elsewhere") / "notes.txt").write_text("from outside\n")
    editor = connect()
    for answer in ("no", "yes"):
        editor.new()
        editor.prompt("Look", embedded(outside.as_uri(), "from outside\n"), answers=[answer])
    assert ["from outside" in each for each in editor.model.sent] == [False, True]


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_an_image_needs_a_yes(connect, answer):
    editor = connect()
    editor.prompt("Like this", PICTURE, answers=[answer])
    assert "image-1.png" in editor.asked[0]["toolCall"]["content"][0]["content"]["text"]
    assert ("is not attached" in editor.model.sent[0]) == (answer == "no")


def test_what_cannot_be_attached_costs_no_message(nova, connect):
    editor = connect()
    for block, cause in [
        (link(nova.root / "new.py"), "not on the disk"),
        (PICTURE | {"data": "a"}, "damaged"),
        (PICTURE | {"mimeType": "image/tiff"}, "image/tiff"),
        (PICTURE | {"type": "audio"}, "sound"),
    ]:
        with pytest.raises(Refused, match=cause):
            editor.prompt("Look", block)
    assert editor.model.sent == []


@pytest.mark.parametrize("undo", ["/undo", "undo"])
def test_the_open_file_is_no_argument_of_a_command(nova, connect, undo):
    editor = connect(patch(FIX), approve=["write"])
    editor.prompt("Fix it")
    editor.prompt(link(nova.root / "app.py"), undo, answers=["yes"])
    assert nova.statuses() == ["UNDONE"]
