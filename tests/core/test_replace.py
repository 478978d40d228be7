import json

import pytest

from tests.core.driver import create, edit, need, reply, snapshot, token

WRITE = ("--approve", "write")


def swap(find, new, **more):
    return {"find": find, "with": new, **more}


def replacing(*replacements, **fields):
    return reply("PATCH_READY", summary="rename", replace=list(replacements), **fields)


def test_a_rename_across_thirty_files_is_one_message_and_one_undo(nova):
    nova.write({f"src/m{n}.py": "from a import load\nload(reload)\n" for n in range(30)})
    nova.write({"notes.md": "load\n", "src/.env": "load=1\n"})
    before = snapshot(nova.root)
    result = nova.fix(replacing(swap("load", "fetch", paths="src/**", wholeWord=True)), flags=WRITE)
    assert (result.status, len(result.sent)) == (0, 1)
    assert {nova.read(f"src/m{n}.py") for n in range(30)} == {
        "from a import fetch\nfetch(reload)\n"
    }
    assert (nova.read("notes.md"), nova.read("src/.env")) == ("load\n", "load=1\n")
    nova.run("undo", "--yes")
    assert snapshot(nova.root) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["# café déjà\r\nold(1)\r\nold(2)", "old\n\nx = 'été'\r\nold\n"])
def test_every_other_byte_is_kept(nova, encoding, text):
    nova.write({"a.txt": text.encode(encoding), "logo.bin": b"\x89\0\0\1old\xff\0\3"})
    assert nova.land(json.dumps(replacing(swap("old", "new")))).status == 0
    assert (nova.root / "a.txt").read_bytes() == text.replace("old", "new").encode(encoding)
    assert (nova.root / "logo.bin").read_bytes() == b"\x89\0\0\1old\xff\0\3"


def test_all_replacements_are_made_at_once_and_as_plain_text(nova):
    nova.write({"a.txt": "left right User UserId a.b axb\n"})
    pairs = {"left": "right", "right": "left", "User": "Account", "UserId": "Key", "a.b": r"\1"}
    nova.fix(replacing(*(swap(*pair) for pair in pairs.items())), flags=WRITE)
    assert nova.read("a.txt") == "right left Account Key \\1 axb\n"


def test_beside_a_diff_the_added_lines_stay_as_written(nova):
    nova.write({"lib.py": "def get():\n    pass\n# end\n", "old.py": "get()\n"})
    diffs = [
        edit("lib.py", "# end", "get = get_user"),
        "diff --git a/old.py b/new.py\nrename from old.py\nrename to new.py\n",
        "diff --git a/use.py b/use.py\n" + create("use.py", "get_user()"),
    ]
    result = nova.fix(replacing(swap("get", "get_user"), patch="".join(diffs)), flags=WRITE)
    assert nova.read("lib.py") == "def get_user():\n    pass\nget = get_user\n"
    assert nova.read("new.py") == nova.read("use.py") == "get_user()\n"
    assert "lib.py: nothing is replaced in the lines that the diff writes" in result.text


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        (swap("absent", "x"), "`absent` is not found in 1 file"),
        (swap("answer", "x", paths=["lib/"]), "No file at 'lib/'"),
        (swap("answer", "x", paths=["../*"]), "is not found in 0 files"),
        (swap("", "x"), "replace.0.find"),
        ({"find": "answer"}, "replace.0.with"),
        (swap("answer", "answer"), "changes nothing"),
    ],
)
def test_a_faulty_replacement_goes_back_with_its_cause(nova, wrong, told):
    result = nova.fix(replacing(wrong), replacing(swap("41", "42")), flags=WRITE)
    assert told in result.sent[1]
    assert nova.read("app.py") == "def answer():\n    return 42\n"


def test_a_refused_diff_keeps_no_part_of_a_reply_with_replacements(nova):
    diffs = create("new.py", "x = 1") + edit("app.py", "absent", "x")
    wrong = replacing(swap("answer", "result"), patch=diffs)
    result = nova.fix(need("app.py"), wrong, reply("DONE", summary="no"), flags=WRITE)
    assert "Send the whole patch again" in result.sent[2]
    assert set(snapshot(nova.root)) == {"app.py"}


def test_a_secret_is_neither_altered_nor_probed(nova):
    nova.write({"conf.py": f'KEY = "{token()}"  # Zx81\n'})
    result = nova.fix(replacing(swap("KqLm", "x")), replacing(swap("Zx81", "y")), flags=WRITE)
    assert "`KqLm` is not found" in result.sent[1]
    assert "suspected secret" not in result.sent[1]
    assert nova.read("conf.py") == f'KEY = "{token()}"  # y\n'


def test_a_notebook_changes_in_its_cells_alone(nova):
    output = {"output_type": "stream", "name": "stdout", "text": ["code\n"]}
    cell = {"cell_type": "code", "metadata": {}, "outputs": [output], "source": ["code = 1"]}
    text = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1)
    nova.write({"n.ipynb": text})
    nova.fix(replacing(swap("code", "key", paths=["*.ipynb"])), flags=WRITE)
    assert nova.read("n.ipynb") == text.replace("code = 1", "key = 1")


def test_replacements_may_write_no_more_than_a_patch(nova):
    nova.configure(patches={"maxPatchBytes": 2000})
    nova.write({"a.txt": "a\n" * 500})
    result = nova.land(json.dumps(replacing(swap("a", "b" * 10))))
    assert (result.status, nova.read("a.txt")) == (1, "a\n" * 500)
    assert "maxPatchBytes" in result.err
