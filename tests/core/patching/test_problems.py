"""A file's lines appear only in a problem's excerpt, and its path names the file they are from."""

import pytest

from nova_core.errors import PatchRefused, Problem
from tests.core.patching.helpers import diff, plan, refusal

PATH = "src/keys.py"
LINES = ["def private_a():", "    private_b()", "", "    private_c()", "+private_d"]
LINES += ["def private_e():", "    private_b()", "    private_f()"]
FILES = {PATH: "".join(f"{line}\n" for line in LINES), "other.py": "public\n"}
NOT_FOUND = "@@\n-    private_x()\n+    new()\n"
BAD_HUNKS = {
    "is not in the file": NOT_FOUND,
    "don't follow one another": "@@\n def private_a():\n-    private_f()\n",
    "fits in 2 places": "@@\n-    private_b()\n+    new()\n",
    "the file has its new lines": "@@\n-    old()\n+    private_c()\n",
    "already applied. Leave": "@@ def private_a():\n+    private_b()\n",
    "has no context": "@@\n+new\n",
    "fits only above": "@@ def private_e():\n-def private_a():\n+def new():\n",
    "leaves out a blank line": "@@\n     private_b()\n+    new()\n     private_c()\n",
    "has a placeholder": "@@\n-    private_c()\n+    # ... existing code ...\n",
    "the same place": "@@\n-    private_c()\n+    one()\n@@\n-    private_c()\n+    two()\n",
    "indented unlike": "@@\n-   def private_e():\n- private_b()\n+      new()\n",
    "may be context": "@@\n     private_c()\n+private_d\n",
}


def move(verb, old, new):
    return f"diff --git a/{old} b/{new}\n{verb} from {old}\n{verb} to {new}\n"


def directives(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"])


def only_problem(reply):
    with pytest.raises(PatchRefused) as caught:
        plan(FILES, reply)
    (problem,) = caught.value.problems
    assert "private" not in problem.reason
    return problem


def assert_quotes_the_file(problem):
    assert "private" in problem.excerpt
    assert problem.path == PATH


@pytest.mark.parametrize(("reason", "hunk"), BAD_HUNKS.items())
def test_a_bad_hunk_quotes_the_file_only_in_its_excerpt(reason, hunk):
    problem = only_problem(diff(hunk, PATH))
    assert reason in problem.reason
    assert_quotes_the_file(problem)


@pytest.mark.parametrize("name", ["keys.py", "SRC/Keys.py", "./src//keys.py", "src\\keys.py"])
def test_the_path_is_the_projects_however_the_patch_spells_it(name):
    assert_quotes_the_file(only_problem(diff(NOT_FOUND, name)))


@pytest.mark.parametrize("first", ["rename", "copy"])
@pytest.mark.parametrize("second", [None, "rename", "copy"])
def test_a_moved_file_is_quoted_under_its_original_path(first, second):
    moves = move(first, PATH, "b.py") + (move(second, "b.py", "c.py") if second else "")
    assert_quotes_the_file(only_problem(moves + NOT_FOUND))


@pytest.mark.parametrize("name", [PATH, "moved.py"])
@pytest.mark.parametrize(
    ("verb", "body"),
    [("Delete", "-wrong"), ("Replace", "+# ... existing code ..."), ("Replace", "+a\n private_f")],
)
def test_a_file_given_whole_is_quoted_only_in_the_excerpt(name, verb, body):
    moves = move("rename", PATH, name) if name != PATH else ""
    assert_quotes_the_file(only_problem(moves + directives(f"*** {verb} File: {name}", body)))


def test_a_name_that_is_used_again_quotes_the_file_that_it_now_holds():
    swap = move("rename", "other.py", "spare.py") + move("rename", PATH, "other.py")
    assert_quotes_the_file(only_problem(swap + NOT_FOUND))


@pytest.mark.parametrize("reply", [NOT_FOUND, "<<<<<<< SEARCH\nprivate_b()\n>>>>>>> REPLACE\n"])
def test_a_quotation_of_the_reply_alone_has_no_path(reply):
    problem = only_problem(reply)
    assert "private" in problem.excerpt
    assert problem.path is None


def test_a_refusal_reads_as_its_problems_in_order():
    error = PatchRefused("One.", Problem("Two.", "More.", PATH), Problem("Three:", "\nline"))
    assert error.problems[0] == Problem("One.")
    assert str(error) == "One.\nTwo. More.\nThree:\nline"


def test_a_cut_is_reported_once_although_its_fence_is_open_too():
    assert refusal(FILES, "other.py\n```\n<<<<<<< SEARCH\npublic\n").count("is cut off") == 1
