import json
import subprocess

import pytest

from nova_core.api import DiffLine, FileDiff, NovaError, read_patch
from nova_core.patching.changes import FileChange
from nova_core.patching.render import render_diff
from tests.core.driver import patch

DIFF = "--- a/src/a.py\n+++ b/src/a.py\n@@ -7,2 +9,2 @@\n keep\n-old\n+new\n"
BLOCK = "<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n"
LIKE_A_PATCH = [
    *("-- a/README.md", "++ b/README.md", "-- /dev/null", "++ /dev/null", "++ docs/a.md", "- "),
    *("```", "@@ -1 +1 @@", "diff --git a/x b/x", "*** End Patch", "---- SEARCH", "mode 120000"),
]


def texts(file, marks):
    return [line.text for line in file.lines(marks)]


@pytest.mark.parametrize(
    "text",
    [
        DIFF,
        DIFF.replace("\n", "\r\n"),
        f"So:\n```diff\n{DIFF}```\n",
        json.dumps(patch(DIFF.rstrip())),
    ],
)
def test_lines_are_numbered_on_their_own_side(text):
    lines = [DiffLine(" ", 9, "keep"), DiffLine("-", 8, "old"), DiffLine("+", 10, "new")]
    assert read_patch(text) == [FileDiff("src/a.py", "modified", None, [lines])]


def test_the_parts_of_one_file_are_joined():
    [file] = read_patch(f"{DIFF}\n.\\src\\a.py\n{BLOCK}")
    assert (file.path, texts(file, "+")) == ("src/a.py", ["new", "new"])


@pytest.mark.parametrize("removed", LIKE_A_PATCH)
def test_content_that_looks_like_a_patch_stays_content(removed):
    middle = "".join(f"{number}\n" for number in range(20))
    for added in (each for each in LIKE_A_PATCH if each != removed):
        before, after = (f"{x}\n{middle}{x}\n".encode() for x in (removed, added))
        [file] = read_patch(render_diff([FileChange("a.sql", before, after)]))
        assert (file.path, texts(file, "-"), texts(file, "+")) == (
            "a.sql",
            [removed] * 2,
            [added] * 2,
        )


@pytest.mark.git
@pytest.mark.parametrize("command", ["show", "show --binary", "format-patch --stdout -1"])
def test_every_file_of_a_commit_is_read(tmp_path, command):
    def git(words, stdin=""):
        argv = ["git", "-c", "user.name=A", "-c", "user.email=a@example.test", *words.split()]
        options = {"capture_output": True, "check": True, "encoding": "utf-8"}
        return subprocess.run(argv, cwd=tmp_path, input=stdin, **options).stdout

    git("init")
    (tmp_path / "old.txt").write_bytes(b"moved\n")
    (tmp_path / "gone.bin").write_bytes(b"\0\1")
    git("add .")
    git("commit -m one")
    (tmp_path / "old.txt").rename(tmp_path / "new.txt")
    (tmp_path / "gone.bin").unlink()
    for name in ("run.md (copy)", "é.txt"):
        (tmp_path / name).write_bytes(b"x\n")
    git("add .")
    git(f"update-index --add --cacheinfo 120000,{git('hash-object -w --stdin', 'to').strip()},link")
    git("commit -m two")
    found = {x.path: (x.status, x.old_path, texts(x, "+-")) for x in read_patch(git(command))}
    assert found == {
        "gone.bin": ("deleted", None, []),
        "link": ("added", None, ["to"]),
        "new.txt": ("modified", "old.txt", []),
        "run.md (copy)": ("added", None, ["x"]),
        "é.txt": ("added", None, ["x"]),
    }


@pytest.mark.parametrize(
    "text",
    [
        f"a.py\n{BLOCK}b.py\n{BLOCK[:-16]}",
        f"a.py\n{BLOCK}b.py\n{BLOCK.replace('=======', '')}",
        f"{BLOCK}a.py\n{BLOCK}",
        json.dumps(patch(f"{BLOCK}a.py\n{BLOCK}")),
    ],
    ids=["cut off", "damaged", "unnamed", "in JSON"],
)
def test_no_hunk_is_left_out_in_silence(text):
    with pytest.raises(NovaError, match="hunk"):
        read_patch(text)


def test_prose_holds_no_file():
    assert read_patch("Just words.\n- and a bullet\n") == []
