"""Replies in every format, and what they do to whole files."""

import json

import pytest

from nova_core.errors import PatchRefused
from nova_core.patching.changes import FileChange
from nova_core.patching.plan import named_paths, plan_patch
from tests.core.patching.helpers import MemoryFiles, diff, landed, plan, refusal

FILES = {"src/f.py": b"a\nb\nc\n", "g.py": b"b\n"}
HUNK = "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"
DIFF = diff(HUNK, "src/f.py")
BLOCK = "<<<<<<< SEARCH\nb\n=======\nB\n>>>>>>> REPLACE\n"
NEW = "--- /dev/null\n+++ b/n.py\n"


def envelope(body):
    return f"*** Begin Patch\n{body}*** End Patch\n"


@pytest.mark.parametrize(
    "reply",
    [
        "\ufeff" + DIFF.replace("\n", "\r\n"),
        f'```json\n{{"status": "PATCH_READY"}}\n```\n````diff\n{DIFF}````\n- done',
        f'{DIFF}{{"protocol": "nova-agent/1"}}',
        json.dumps({"status": "PATCH_READY", "patch": DIFF}),
        f"````diff\n{DIFF}```\n",
        f"{DIFF}\nThis changes `b`:\n- to upper case\n",
        f"Subject: x\n---\n src/f.py | 2 +-\n\n{DIFF}-- \n2.39.5\n",
        "".join(f"> {line}\n" for line in f"```diff\n{DIFF}```".split("\n")),
        f"**src/f.py**\n```diff\n{HUNK}```\n",
        f"--- src/f.py.orig\t2024-01-01 10:00:00\n+++ src/f.py\n{HUNK}",
        f"--- before.py\n+++ src/f.py\n{HUNK}",
        f"--- a\\src\\f.py\n+++ b\\src\\f.py\n{HUNK}",
        diff(HUNK, "F.py"),
        f"```python\nsrc/f.py\n{BLOCK}```\n",
        f"```python:src/f.py\n{BLOCK}```\n",
        f"In `src/f.py`, change `self.b`:\n\n```\n{BLOCK}```\n",
        envelope("*** Update File: src/f.py\n a\n-b\n+B\n"),
        envelope(f"*** Update File: src/f.py\n{DIFF}"),
        "````\n*** Replace File: src/f.py\n+a\n+B\n+c\n*** End Patch\n````",
        envelope("*** Replace File: src/f.py\na\nB\nc\n"),
    ],
)
def test_the_patch_is_found(reply):
    assert landed(FILES, reply) == FILES | {"src/f.py": b"a\nB\nc\n"}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Sorry, I can't.", "No patch"),
        (f"```diff\n{DIFF}", "cut off"),
        (f"g.py\n{BLOCK[:-16]}", "cut off"),
        ("*** Begin Patch\n*** Delete File: g.py\n", "cut off"),
        (f"{NEW}@@ -0,0 +1,3 @@\n+a\n+b\n", "cut off"),
        (f"{NEW}@@ -0,0 +1,2 @@\n+a\n b\n", "must begin with `+`"),
        (f"```diff\n{DIFF}```\n+lost\n```\n-c\n```\n", "outside any hunk"),
        (f"{DIFF}\ng.py\n```python\nx = 1\n```\n", "no patch marks"),
        (BLOCK, "names no one file"),
        (f"{DIFF}d = 4\n", "no `+`, `-` or space"),
        (f"```\n{DIFF}\nSome text.\n```\n", "no `+`, `-` or space"),
        (f"{NEW}@@ -0,0 +1,3 @@\n+# T\n\nSome text.\n", "must begin with `+`"),
        (f"```diff\n{DIFF}```\n```python\n-c\n+C\n```\n", "outside any hunk"),
        (f"g.py\n{BLOCK}<<<<<<< SERCH\nc\n=======\nC\n>>>>>>>\n", "markers are damaged"),
        (f"g.py\n{BLOCK}Do the same in src/f.py and h.py:\n{BLOCK}", "names no one file"),
        ("g.py\n" + BLOCK.replace("B\n", "B\n=======\n"), "more than one `=======`"),
        ("--- /dev/null\n+++ b/g.py\n@@ -0,0 +1 @@\n+x\n", "but it exists"),
        ("--- a/g.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n", "not its content"),
        (f"--- a/src/f.py\n+++ b/other.py\n{HUNK}", "names two files"),
        (diff("@@\n-b\n+B\n", "tests/g.py"), "Did you mean g.py?"),
        ("diff --git a/x b/x\nindex 1..2 100644\nGIT binary patch\nliteral 1\n", "binary"),
        (f"diff --git a/n.py b/n.py\nnew file mode 120000\n{NEW}@@\n+/etc\n", "links"),
        (envelope("*** Add File: /etc/x\n+a\n"), "outside the project"),
        (envelope("*** Add File: n\n+a\n*** Add File: N\n+b\n"), "only by case"),
        (envelope("*** Add File: n\n+a\n*** Add File: n/m\n+b\n"), "file and the folder"),
        (envelope("*** Update File: g.py\n*** Move to: src/f.py\n"), "already exists"),
        (envelope("*** Replace File: src/f.py\n+a\n+# ... rest unchanged\n"), "placeholder"),
    ],
)
def test_the_reply_is_refused(reply, reason):
    assert reason in refusal(FILES, reply)


def test_a_new_file_is_not_cut_to_its_count():
    assert landed({}, f"{NEW}@@ -0,0 +1,2 @@\n+a\n+b\n+c\n") == {"n.py": b"a\nb\nc\n"}


def test_a_new_file_keeps_crlf_only_when_it_is_content():
    reply = f"{NEW}@@ -0,0 +1 @@\n"
    assert landed({}, f"{reply}+a\r\n") == {"n.py": b"a\r\n"}
    assert landed({}, f"{reply}+a\n".replace("\n", "\r\n")) == {"n.py": b"a\n"}


def test_prose_can_send_a_block_to_another_file():
    after = landed(FILES, f"g.py\n{BLOCK}Now the same in src/f.py please\n{BLOCK}")
    assert after == {"src/f.py": b"a\nB\nc\n", "g.py": b"B\n"}


@pytest.mark.parametrize("part", [BLOCK, f"```\n{BLOCK}```\n", "@@\n-b\n+B\n"])
def test_a_name_after_an_unfenced_diff_starts_another_file(part):
    after = landed(FILES, f"{DIFF}\ng.py\n{part}")
    assert after == {"src/f.py": b"a\nB\nc\n", "g.py": b"B\n"}


def test_an_underline_is_not_the_divider():
    block = "<<<<<<< SEARCH\nHeading\n=======\nx\n=======\nHeading\n=======\ny\n>>>>>>> REPLACE\n"
    after = landed({"r.rst": "Heading\n=======\nx\n"}, f"r.rst\n{block}")
    assert after == {"r.rst": b"Heading\n=======\ny\n"}


def test_a_rename_is_two_changes():
    reply = envelope("*** Update File: g.py\n*** Move to: h.py\n@@\n-b\n+B\n")
    assert set(plan(FILES, reply).changes) == {
        FileChange("g.py", b"b\n", None),
        FileChange("h.py", None, b"B\n", renamed_from="g.py"),
    }


def test_a_mode_is_set_only_when_stated():
    reply = "diff --git a/g.py b/g.py\nold mode 100644\nnew mode 100755\n"
    modes = {
        change.path: change.executable
        for change in plan(FILES, reply + "diff --git a/src/f.py b/src/f.py\n" + DIFF).changes
    }
    assert modes == {"g.py": True, "src/f.py": None}


@pytest.mark.parametrize("how", ["*** Replace File", "*** Delete File: g.py\n*** Add File"])
def test_only_a_file_read_in_full_is_replaced(how):
    reply = envelope(f"{how}: g.py\n+x\n")
    assert landed({"g.py": b"\xef\xbb\xbfb\r\n"}, reply) == {"g.py": b"\xef\xbb\xbfx\r\n"}
    assert "haven't read all" in refusal(FILES, reply, unread=["g.py"])


def test_the_limit_counts_bytes():
    reply = DIFF.replace("B", "é")
    assert plan_patch(reply, MemoryFiles(FILES), len(reply) + 1).changes
    with pytest.raises(PatchRefused, match="maxPatchBytes"):
        plan_patch(reply, MemoryFiles(FILES), len(reply))


def test_named_paths():
    assert named_paths(f"```\n{DIFF}```\ng.py\n{BLOCK}```") == ["src/f.py", "g.py"]
