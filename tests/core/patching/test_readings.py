"""Patches with several readings: refused as they stand, and landed as the person chooses."""

import pytest

from nova_core.errors import PatchRefused
from nova_core.patching.choices import Choices
from tests.core.patching.helpers import block, changed, diff, fence, patched, plan, refusal

TWINS = "def read(u):\n    check(u)\n    go(u)\n\n\ndef delete(u):\n    check(u)\n    go(u)\n"
UNCHECKED = "-    check(u)\n     go(u)\n"
FIRST = TWINS.replace("    check(u)\n", "", 1)
SECOND = "".join(TWINS.rsplit("    check(u)\n", 1))
BOTH = TWINS.replace("    check(u)\n", "")


def readings(files, reply, name="f.py"):
    """The file's text under each reading of the first doubt. None where it is not changed."""
    with pytest.raises(PatchRefused) as caught:
        plan(files, reply)
    doubt = caught.value.problems[0].doubt
    chosen = (Choices({doubt: index}) for index in range(len(doubt.readings)))
    return [changed(files, reply, choices=each).get(name) for each in chosen]


@pytest.mark.parametrize(
    "headers",
    [
        ("@@", "@@"),
        ("@@ -2,2 +2,1 @@", "@@ -2,2 +2,1 @@"),
        ("@@ def read(u):", "@@ def read(u):"),
    ],
)
def test_identical_hunks_may_be_a_repetition(headers):
    reply = fence(diff("".join(f"{header}\n{UNCHECKED}" for header in headers)))
    assert readings({"f.py": TWINS}, reply) == [BOTH, FIRST, SECOND]


@pytest.mark.parametrize(
    "headers",
    [
        ("@@ -2,2 +2,1 @@", "@@ -7,2 +6,1 @@"),
        ("@@ -3,2 +3,1 @@", "@@ -9,2 +8,1 @@"),
        ("@@ def read(u):", "@@ def delete(u):"),
    ],
)
def test_numbers_or_headings_tell_identical_hunks_apart(headers):
    assert patched(TWINS, "".join(f"{header}\n{UNCHECKED}" for header in headers)) == BOTH


def test_numbers_that_are_near_one_place_tell_nothing_apart():
    reply = diff(f"@@ -1,2 +1,1 @@\n{UNCHECKED}@@ -3,2 +2,1 @@\n{UNCHECKED}")
    assert "fits in 2 places" in refusal({"f.py": TWINS}, reply)


@pytest.mark.parametrize(
    "header",
    [
        "@@",
        "@@ -7,2 +7,1 @@ def read(u):",
        "@@ -8,2 +8,1 @@ def read(u):",
        "@@ -2,2 +2,1 @@ def delete(u):",
    ],
)
def test_no_hint_or_hints_that_disagree_leave_both_places(header):
    assert readings({"f.py": TWINS}, fence(diff(f"{header}\n{UNCHECKED}"))) == [FIRST, SECOND]


@pytest.mark.parametrize("numbers", ["-7,2 +7,1", "-8,2 +8,1", "-1,2 +1,1"])
def test_a_heading_decides_where_the_number_agrees_or_says_nothing(numbers):
    assert patched(TWINS, f"@@ {numbers} @@ def delete(u):\n{UNCHECKED}") == SECOND


@pytest.mark.parametrize(
    ("before", "heading"),
    [
        ("[a]\nx\ny\n\n[b]\nx\ny\n", "[a]"),
        ("## One\nx\ny\n\n## Two\nx\ny\n", "## One"),
        ("export function one() {\n  x\n  y\n}\nfunction two() {\n  x\n  y\n", "one()"),
    ],
)
def test_a_section_or_a_bare_name_can_disagree_with_the_number(before, heading):
    indent = "  " * ("{" in before)
    reply = diff(f"@@ -6,2 +6,1 @@ {heading}\n-{indent}x\n {indent}y\n")
    assert len(readings({"f.py": before}, reply)) == 2


@pytest.mark.parametrize(
    ("opener", "heading"),
    [
        ("int {}(void)\n{{", "two()"),
        ("def {}", "two"),
        ("def {}(\n  a,\n):", "two"),
        ("def {}(a, b):", "def two(...):"),
        ("def {}(self):", "Cart.two"),
        ("func (c *Cart) {}(n int) {{", "func (c Cart) two()"),
        ("# {}\n", "two"),
    ],
)
def test_a_heading_disagrees_however_it_spells_the_name(opener, heading):
    before = "".join(f"{opener.format(name)}\n  x\n\n" for name in ("one", "two"))
    first, second = (row for row, line in enumerate(before.split("\n"), 1) if line == "  x")
    hunk = "@@ -{0},1 +{0},1 @@ " + heading + "\n-  x\n+  y\n"
    landings = readings({"f.py": before}, diff(hunk.format(first)))
    assert landings[1:] == [patched(before, hunk.format(second))]


def test_exact_indentation_decides_only_if_something_else_agrees():
    before, hunk = "if a:\n  x\n  if b:\n    x\n  z\n", "@@\n-  x\n+  y\n"
    assert len(readings({"f.py": before}, diff(hunk))) == 2
    assert patched(before, f"{hunk}@@\n-  z\n+  w\n") == "if a:\n  y\n  if b:\n    x\n  w\n"


def test_a_hunk_may_repeat_another_with_less_context():
    reply = diff(f"@@\n def read(u):\n{UNCHECKED}@@\n{UNCHECKED}")
    assert "hunk 2 fits in 2 places" in refusal({"f.py": TWINS}, reply)


LOCKED = "def f():\n    lock()\n    work()\n    more()\n    unlock()\n\n\ndef g():\n    a = 1\n"
HALF = " def f():\n-    lock()\n     work()\n"


@pytest.mark.parametrize("counts", ["-1,5 +1,3", "-1,5 +1,4"])
def test_an_unfenced_hunk_that_falls_short_may_be_cut(counts):
    reply = diff(f"@@ {counts} @@\n{HALF}")
    whole = LOCKED.replace("    lock()\n", "")
    assert readings({"f.py": LOCKED}, reply) == [whole]
    assert changed({"f.py": LOCKED}, fence(reply)) == {"f.py": whole}


@pytest.mark.parametrize(
    "body",
    [
        f"@@ -9,4 +9,4 @@\n-    a = 1\n+    a = 2\n@@ -1,5 +1,3 @@\n{HALF}",
        f"@@ -1,5 +1,1 @@\n{HALF}",
        f"@@ -1,50 +1,49 @@\n{HALF}",
        f"@@ -1,7 +1,6 @@\n{HALF}     more()\n     unlock()\n",
    ],
)
def test_a_short_count_is_no_cut_if_counts_are_wrong_or_only_blank_lines_are_missing(body):
    assert "    lock()" not in patched(LOCKED, body)


@pytest.mark.parametrize("counts", ["-1,5 +1,3", "-1,5 +1,4", "-1,4 +1,3"])
@pytest.mark.parametrize(
    "below",
    ["\n", "\nThe chat can make mistakes.\n", "\nThen run:\n\n```sh\npytest\n```\n"],
)
def test_text_below_a_short_hunk_does_not_prove_it_whole(counts, below):
    reply = diff(f"@@ {counts} @@\n{HALF}{below}")
    assert readings({"f.py": LOCKED}, reply) == [LOCKED.replace("    lock()\n", "")]


def test_a_hunk_may_be_cut_before_its_changes_with_text_below():
    reply = diff(f"@@ -1,3 +1,2 @@\n{HALF}@@ -8,2 +7,2 @@\n def g():\n\nIt was interrupted.\n")
    assert "cut off" in refusal({"f.py": LOCKED}, reply)


@pytest.mark.parametrize(
    ("counts", "below"), [("-1,3 +1,2", "\nThat is all.\n"), ("-1,5 +1,3", "EOF\n")]
)
def test_a_met_count_or_a_closing_mark_proves_a_hunk_whole(counts, below):
    assert "    lock()" not in patched(LOCKED, f"@@ {counts} @@\n{HALF}{below}")


EXAMPLE = diff("@@ -1 +1 @@\n-x\n+y\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("R.md", f"# T\n\n{fence(EXAMPLE)}"),
        ("R.md", f"# T\n{fence(EXAMPLE)}- one\n+two\n" + fence(block("x\n", "y\n"), "")),
        ("R.md", "# T\n" + fence("*** Begin Patch\n*** Delete File: f.py\n*** End Patch\n", "")),
        ("R.md", "A saying\n--- its author\n"),
        ("t.py", f'PATCH = """\n{EXAMPLE}"""\n'),
    ],
)
def test_a_patch_that_a_file_sets_off_is_its_text(name, text):
    assert changed({"f.py": "x\n"}, f"**{name}**\n\n````\n{text}````\n") == {name: text}


def test_a_patch_that_a_document_does_not_set_off_has_two_readings():
    reply, files = f"R.md\n````md\n# T\n{EXAMPLE}````\n", {"f.py": "x\n"}
    assert readings(files, reply, "R.md") == [f"# T\n{EXAMPLE}", None]
    assert readings(files, reply) == [None, "y\n"]


@pytest.mark.parametrize(("above", "target"), [("R.md", "R.md"), ("It is like R.md:", "f.py")])
def test_a_patch_may_be_no_example_if_it_names_the_document_or_no_label_does(above, target):
    reply = f"{above}\n````md\n# T\n{fence(EXAMPLE.replace('f.py', target))}````\n"
    assert "as an example" in refusal({target: "x\n"}, reply)


@pytest.mark.parametrize(
    ("real", "shown"),
    [
        ("A &amp; B &lt;b&gt;", "A & B <b>"),
        ("&amp;lt;", "&lt;"),
        ("1&nbsp;kg &#169;", "1 kg ©"),
        ("caf\\u00e9", "café"),
        ("a\\.b\\\\c", "a.b\\c"),
        ("__init__", "**init**"),
        ("see https://a.example/x", "see [https://a.example/x](https://a.example/x)"),
        ("a@b.example", "[a@b.example](mailto:a@b.example)"),
        ("a，b（c）。", "a,b(c)."),
        ("f(a, b)", "f(a， b)"),
    ],
)
@pytest.mark.parametrize("indent", ["", "  "])
def test_a_line_of_a_whole_file_as_a_page_shows_it_may_be_meant(real, shown, indent):
    reply = f"*** Begin Patch\n*** Replace File: a.txt\n+{indent}{shown}\n+new\n*** End Patch\n"
    found = readings({"a.txt": f"{real}\nold\n"}, reply, "a.txt")
    assert found == [f"{indent}{real}\nnew\n", f"{indent}{shown}\nnew\n"]
    assert changed({"a.txt": f"{indent}{real}\nnew\n"}, reply) == {"a.txt": found[1]}


def test_added_lines_may_go_on_either_side_of_a_blank_line_that_is_left_out():
    assert readings({"f.py": "a\n\nb\n"}, diff("@@\n a\n+x\n b\n")) == [
        "a\nx\n\nb\n",
        "a\n\nx\nb\n",
    ]


def test_a_blank_line_among_new_ones_does_not_place_a_missing_one():
    reply = "f.py\n" + block("a\n\nb\n", "x\n\ny\nb\n")
    assert "x\n\ny\n\nb\n" in readings({"f.py": "a\n\n\nb\n"}, reply)


def test_spaces_may_be_tabs_or_the_files_alignment():
    before = "def f():\n\tg(1,\n\t  2)\n\tif a:\n\t\tif b:\n\t\t\tc\n"
    before += "\t\t\t\td(1,\n\t\t\t\t  2)\n"
    reply = diff("@@\n   if a:\n     if b:\n+          e\n")
    tabs, aligned = readings({"f.py": before}, reply)
    assert ("\n\t\t\t\t\te\n" in tabs, "\n\t\t\t\t  e\n" in aligned) == (True, True)


def test_a_shifted_hunk_may_also_have_lost_its_marks():
    before = "if (a or\n    b or\n    (c and\n     d)):\n   e\n"
    reply = diff("@@\n b or\n+ x\n (c and\n")
    depths = [text.split("\n")[2] for text in readings({"f.py": before}, reply)]
    assert sorted(depths) == ["     x", "    x"]


def test_one_depth_of_a_shifted_hunk_does_not_show_a_tabs_width():
    before = "a\n\tb\n\t\tc\n\t\t\td\n"
    reply = diff("@@\n     d\n+e\n")
    assert readings({"f.py": before}, reply) == [f"{before}\t\te\n", f"{before}\te\n"]
    assert patched(before, "@@\n d\n+    e\n") == f"{before}\t\t\t\te\n"


def test_of_two_alternatives_either_or_both_can_land():
    first, second = (fence(diff(f"@@\n-{x} = 1\n+{x} = 2\n")) for x in "ab")
    reply = f"Option 1:\n{first}\nOr, if you prefer:\n{second}"
    assert readings({"f.py": "a = 1\nb = 1\n"}, reply) == [
        "a = 2\nb = 2\n",
        "a = 2\nb = 1\n",
        "a = 1\nb = 2\n",
    ]


def test_a_plain_block_may_be_the_file_or_an_example():
    reply = (
        fence(diff("@@\n-a\n+b\n", "g.py")) + "f.py\n" + fence("def g():\n    a = 2\n", "python")
    )
    assert readings({"f.py": LOCKED, "g.py": "a\n"}, reply) == [None, "def g():\n    a = 2\n"]


def test_a_suspected_escape_may_be_meant():
    reply = diff("@@\n a = 1\n+b = a &lt; 2\n")
    assert readings({"f.py": "a = 1\n"}, reply) == ["a = 1\nb = a &lt; 2\n", "a = 1\nb = a < 2\n"]


def test_a_sure_placeholder_has_no_reading():
    with pytest.raises(PatchRefused) as caught:
        plan({"f.py": "a\nb\n"}, diff("@@\n a\n-b\n+# ... existing code ...\n"))
    assert caught.value.problems[0].doubt is None


@pytest.mark.parametrize(
    ("name", "start", "rest"),
    [
        ("README.md", "# Tool\n\n", "```\npip install tool\n```\n\nMIT\n"),
        ("README.md", "# Tool\n1. Run it\n", "   ```\n   tool\n   ```\n2. Done\n"),
        ("README.md", "# Tool\nOutput\n", "```\nAll tests passed.\n```\nMIT\n"),
        ("README.md", "# Tool\n## Usage\n", "```\n\ntool\n\n```\nMIT\n"),
        ("README.md", "# Tool\n## Files\n", "```\nmain.py\n```\nMIT\n"),
        ("README.md", "# Tool\nLayout\n", "```\nsrc/\n  main.py\n```\nMIT\n"),
        ("a.py", 'HELP = """\n', '```\n\ntool\n```\n"""\n'),
        ("a.rb", "puts <<TEXT\n", "```\nnone\n```\nTEXT\n"),
        ("a.yml", "text: |\n", "  ```\n  log\n  ```\nmore: 1\n"),
    ],
)
def test_a_file_may_go_on_past_a_fence_that_closes_its_block(name, start, rest):
    reply = f"{name}\n```\n{start}{rest}```\n\nThat is all.\n"
    assert readings({}, reply, name) == [start, start + rest]


def test_a_block_with_a_language_inside_a_file_is_not_its_end():
    text = "# Tool\n```bash\ntool\n```\nMIT\n"
    reply = f"README.md\n{fence(text, 'markdown')}\n{fence('x', 'json')}".replace("x`", "x\n`")
    assert readings({}, reply, "README.md") == [text]


@pytest.mark.parametrize("margin", ["", "   ", "> "])
@pytest.mark.parametrize(
    "text",
    [
        "body: |\n    Paste it:\n    ```\n    log\n    ```\nend: 1\n",
        "body: |\n\t```\n\tlog\n\t```\nend: 1\n",
        "body: |\n    --- a/x\n    +++ b/x\n    @@ -1 +1 @@\n    -a\n    +b\n",
    ],
)
def test_what_is_indented_in_a_file_is_its_content(margin, text):
    reply = "".join(margin + line for line in fence(text, "yaml").splitlines(keepends=True))
    assert changed({}, f"a.yml\n{reply}") == {"a.yml": text}


@pytest.mark.parametrize("name", ["a.yml", "README.md"])
@pytest.mark.parametrize("between", ["\nThen run:\n\n", "Then run:\n", "\n"])
def test_a_bare_block_after_a_file_is_no_part_of_it(name, between):
    reply = f"{name}\n```\nfiles: src/*\n```\n{between}```\nnpm test\n```\n"
    assert changed({}, reply) == {name: "files: src/*\n"}


def test_a_name_alone_between_two_blocks_begins_the_next_file():
    reply = "a.txt\n```\nflask\n```\nb.py\n```\nb = 1\n```\n"
    assert changed({}, reply) == {"a.txt": "flask\n", "b.py": "b = 1\n"}


def test_a_first_comment_names_a_path_with_spaces_only_in_a_folder_that_exists():
    reply = fence("-- My Queries/q.sql\nSELECT 1;\n", "sql")
    assert changed({"My Queries/a.sql": "x\n"}, reply) == {"My Queries/q.sql": "SELECT 1;\n"}
    assert "No patch was found" in refusal({"Queries/a.sql": "x\n"}, reply)


def test_a_hunk_of_one_depth_is_read_with_the_tab_width_that_another_shows():
    before = "\tone\n\ttwo\n\n\tif a:\n\t\tb\n"
    shallow = "@@\n     one\n+            new\n     two\n"
    deep = "@@\n     if a:\n-            b\n+            c\n"
    found = readings({"f.py": before}, fence(diff(shallow + deep)))
    assert found[0] == "\tone\n\t\tnew\n\ttwo\n\n\tif a:\n\t\tc\n"


def test_a_tab_width_that_needs_no_shift_is_always_one_reading():
    reply = fence(diff("@@\n     one\n+        new\n     two\n"))
    found = readings({"f.py": "\t\tone\n\t\ttwo\n"}, reply)
    assert {text.split("\n")[1] for text in found} == {"\t\t\tnew", "\t\t\t\tnew"}


def test_an_aligned_line_next_to_the_hunk_is_a_reading_even_at_a_quoted_depth():
    before = "\ta\n\t\tb\n\t\t\tc\n\t\td\n\t\t  e\n"
    found = readings({"f.py": before}, fence(diff("@@\n       c\n+      new\n     d\n")))
    assert {text.split("\n")[3] for text in found} == {"\t\t\tnew", "\t\t  new"}


def test_an_aligned_line_in_the_context_does_not_hide_the_width_of_a_tab():
    before = "\t\t\t  a\n\t\t\tb\n"
    found = readings({"f.py": before}, fence(diff("@@\n         a\n+    new\n       b\n")))
    assert "\t\tnew" in {text.split("\n")[1] for text in found}


def test_a_line_aligned_at_the_one_quoted_depth_does_not_show_the_width_of_a_tab():
    reply = fence(diff(f"@@\n {' ' * 10}a\n+new\n {' ' * 8}b\n"))
    found = readings({"f.py": "\t\t\t  a\n\t\t\tb\n"}, reply)
    assert {"\tnew", "\t\tnew"} <= {text.split("\n")[1] for text in found}


def test_an_aligned_line_is_a_reading_even_if_another_hunk_has_tabs_alone_at_that_depth():
    before = "\ta\n\t\tb\n\t\t  c\n" + "\n" * 5 + "\t\td\n\t\t\te\n"
    hunks = "@@\n   a\n+      new\n     b\n@@\n     d\n-      e\n+      f\n"
    found = readings({"f.py": before}, fence(diff(hunks)))
    assert {text.split("\n")[1] for text in found} == {"\t\t\tnew", "\t\t  new"}
