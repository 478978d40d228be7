"""What a chat adds is undone where the file proves it, and the same marks land where meant."""

import json

import pytest

from nova_core.errors import PatchRefused
from nova_core.tools.table import parse_requests
from tests.core.patching.helpers import (
    block,
    changed,
    diff,
    fence,
    landed,
    new_file,
    patched,
    plan,
    refusal,
    refused,
)

CODE = "def f(a):\n    b = a\n    return b\n"
FILES = {"f.py": CODE}
DONE = {"f.py": CODE.replace("b = a", "b = a + 1")}
CREATE = block("", "x\n")
MARKERS = [
    "[cite: 4]",
    "[cite: 4, 12-14]",
    ":contentReference[oaicite:3]{index=3}",
    "&#8203;:contentReference[oaicite:0]{index=0}",
    "\ue200cite\ue202turn0search1\ue202turn0search2\ue201",
    "fileciteturn0file2",
    "【4:0†source】",
    "【F:f.py†L1-L3】",
    "[span_0](end_span)",
    "[citation:3][citation:5]",
]


def change(line):
    return f"@@\n-    b = a\n+    {line}\n"


def as_json(patch):
    return parse_requests(json.dumps({"status": "PATCH_READY", "patch": patch}), None)[0].patch


@pytest.mark.parametrize("marker", MARKERS)
@pytest.mark.parametrize(
    "layout",
    [
        fence(diff("@@\n-    b = a\n+    b = a + 1 §\n")),
        fence(diff("@@\n-    b = a §\n+    §b = a + 1§\n")),
        fence(diff("@@\n§-    b = a\n§+    b = a + 1\n§     return b\n")),
        "Here. §\n§```diff\n--- a/f.py §\n+++ b/f.py\n@@ §\n-    b = a\n+    b = a + 1\n``` §\n",
        "f.py §\n" + block("    b = a\n", "    b = a + 1 §\n§\n"),
        fence("# f.py\ndef f(a):\n    b = a + 1 §\n    return b\n", "python"),
    ],
)
def test_a_citation_is_not_code(marker, layout):
    reply = layout.replace("§", marker)
    assert changed(FILES, reply) == DONE
    envelope = '```json\n{"status": "PATCH_READY", "summary": "Add one"}\n```'
    parsed = parse_requests(reply + envelope, None)[0]
    assert (changed(FILES, parsed.patch), parsed.summary) == (DONE, "Add one")


@pytest.mark.parametrize(
    ("name", "line", "plain"),
    [
        ("a.md", "It is fast [cite: 2]. It is small[cite: 3].", "It is fast. It is small."),
        ("a.md", "- [cite_start]**Fast** [cite: 2] and small", "- **Fast** and small"),
        ("a.py", "x = 1  # the limit [cite: 2]", "x = 1  # the limit"),
        ("a.py", '"""Adds one. [cite: 2]"""', '"""Adds one."""'),
        ("a.json", '[cite_start]"a": "b [cite: 2]",', '"a": "b",'),
        ("a.js", 'drop("[cite: 1]"); [cite: 2]', 'drop("[cite: 1]");'),
    ],
)
def test_a_citation_leaves_no_gap_and_gets_a_note(name, line, plain):
    assert changed({}, new_file(name, line)) == {name: plain + "\n"}
    assert "citation markers" in plan({}, new_file(name, line)).repairs[0]


def test_a_marker_in_a_string_is_refused_unless_something_shows_it_meant():
    assert "citation marker" in refused(CODE, change('b = "Total [cite: 4]"'))


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.py", 'text.replace("[cite_start]", "")'),
        ("a.py", 'assert strip_citations("a [cite: 1]") == "a"'),
        ("a.py", 'assert clean("a 【4†source】") == "a"'),
        ("a.py", "# Drop markers such as [cite: 1] from the answer."),
        ("a.md", "Gemini writes `[cite: 1]` there."),
        ("a.ex", "opts = [cite: 1]"),
        ("a.py", "tail = lambda cite, xs: xs[cite:4]"),
        ("a.js", 'const MAP = { "<": "&lt;", "&": "&amp;" };'),
        ("a.js", 'name = "Tom &amp; Jerry";'),
        ("a.html", "Tom &amp; Jerry &lt;3"),
        ("a.py", 'print("say \\"hi\\"", "\\u003c", r"a\\_b")'),
        ("a.tex", "snake\\_case"),
        ("a.md", "A break  "),
        ("a.py", 'print("“It’s here”")  # “so”'),
        ("a.py", "\x0c"),
        ("a.sh", 'echo "\x1b[0m"'),
        ("a.py", 'MARK = ">>>>>>> REPLACE"'),
    ],
)
def test_the_same_marks_land_where_they_are_meant(name, line):
    assert patched("one\ntwo\n", f"@@\n one\n+{line}\n two\n", name) == f"one\n{line}\ntwo\n"
    assert changed({}, new_file(name, "one", line, "two")) == {name: f"one\n{line}\ntwo\n"}


def test_a_patch_may_remove_markers_from_a_file():
    assert patched("x = 1 [cite: 2]\n", "@@\n-x = 1 [cite: 2]\n+x = 1\n") == "x = 1\n"


OLD, NEW = 'if (a_b < 1 && c) say("x");', 'if (a_b < 2 && d_e) say("y");'
ESCAPERS = {
    "html": lambda text: text.replace("&", "&amp;").replace("<", "&lt;").replace('"', "&quot;"),
    "html twice": lambda text: text.replace("&", "&amp;amp;").replace("<", "&amp;lt;"),
    "json": lambda text: text.replace('"', '\\"'),
    "unicode": lambda text: text.replace("<", "\\u003c").replace("&", "\\u0026"),
    "markdown": lambda text: text.replace("_", "\\_"),
    "curly": lambda text: text.replace('("', "(“").replace('")', "”)"),
    "line breaks": lambda text: text + "  ",
}


@pytest.mark.parametrize("escaper", ESCAPERS)
def test_damage_that_one_file_proves_is_undone_in_all(escaper):
    old, new = map(ESCAPERS[escaper], (OLD, NEW))
    for first in (diff(f"@@\n-{old}\n+{new}\n", "a.js"), "a.js\n" + block(f"{old}\n", f"{new}\n")):
        result = plan({"a.js": OLD + "\n"}, first + new_file("b.js", new))
        assert [each.after.decode() for each in result.changes] == [NEW + "\n"] * 2
        assert sum("the chat" in note for note in result.repairs) >= 2


@pytest.mark.parametrize("escaper", list(ESCAPERS)[:-1])
def test_damage_that_nothing_proves_is_refused(escaper):
    body = f"@@\n go();\n+{ESCAPERS[escaper](NEW)}\n"
    assert "that the chat added" in refused("go();\n", body, "a.js")


def test_escaping_that_is_proved_only_in_part_is_refused():
    body = '@@\n-if (a &lt; 1) go();\n+if (a < 1) go("&lt;");\n'
    assert "that the chat added" in refused("if (a < 1) go();\n", body, "a.js")


def test_an_entity_that_was_meant_survives_the_chats_escaping():
    body = "@@\n &lt;p&gt;\n+a &amp;amp; b\n"
    assert patched("<p>\n", body, "a.html") == "<p>\na &amp; b\n"


def test_a_patch_may_escape_on_purpose():
    assert patched("a & b\n", "@@\n-a & b\n+a &amp; b\n", "a.html") == "a &amp; b\n"
    page = "a.html\n" + fence("<p>a &amp; b</p>\n", "html")
    assert changed({"a.html": "<p>a & b</p>\n"}, page) == {"a.html": "<p>a &amp; b</p>\n"}


@pytest.mark.parametrize("ending", ["  ", "\\"])
@pytest.mark.parametrize(
    "reply",
    [
        fence(diff(change("b = a + 1"))),
        "f.py\n" + block("    b = a\n", "    b = a + 1\n"),
        "f.py\n" + fence(DONE["f.py"], "python"),
        f"*** Begin Patch\n*** Update File: f.py\n{change('b = a + 1')}*** End Patch\n",
    ],
)
def test_a_line_break_on_every_line_is_taken_off(reply, ending):
    assert changed(FILES, reply.replace("\n", ending + "\n")) == DONE


def test_a_markdown_break_that_was_meant_survives():
    reply = diff("@@\n one\n+two  \n", "a.md")
    for text in (reply, reply.replace("\n", "  \n")):
        assert changed({"a.md": "one\n"}, text) == {"a.md": "one\ntwo  \n"}


@pytest.mark.parametrize(
    "patch", [diff(change('b = "\\n"')), "f.py\n" + block("    b = a\n", '    b = "\\n"\n')]
)
def test_a_patch_escaped_twice_lands(patch):
    twice = as_json(json.dumps(patch)[1:-1])
    assert changed(FILES, twice) == {"f.py": CODE.replace("b = a", 'b = "\\n"')}


@pytest.mark.parametrize("text", ["out\bin", "out\files", "out\temp", "out\release", "\x1b[0m"])
def test_a_control_byte_from_json_is_refused(text):
    assert "control character" in refusal(FILES, as_json(diff(change(f'b = "{text}"'))))


@pytest.mark.parametrize(("name", "line"), [("a.tsv", "a\tb"), ("a.go", "\t\tx()\t// why")])
def test_a_tab_from_json_may_be_layout(name, line):
    assert changed({}, as_json(new_file(name, line))) == {name: line + "\n"}


@pytest.mark.parametrize(
    "hint", [":start_line:4\n-------\n", ":start_line:4\n:end_line:4\n-------\n"]
)
def test_another_tools_line_hint_is_used_and_not_written(hint):
    reply = "f.py\n" + block(hint + "x\n", hint + "y\n")
    assert changed({"f.py": "a\nx\nb\nx\n"}, reply) == {"f.py": "a\nx\nb\ny\n"}


@pytest.mark.parametrize(
    "marker", ["=======", "-------", ">>>>>>> REPLACE", "*** End Patch", "</diff>", ":start_line:2"]
)
def test_a_patch_marker_is_never_written_alone(marker):
    assert "patch's marker" in refused(CODE, f"{change('b = 2')}+{marker}\n")


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("a.rst", ["History", "======="]),
        ("a.py", ['"""', "Returns", "-------", '"""']),
        ("a.md", block("a\n", "b\n").splitlines()),
        ("a.xml", ["<content>", "</content>"]),
    ],
)
def test_patch_markers_land_where_they_belong(name, lines):
    assert changed({}, fence(new_file(name, *lines)))[name].splitlines() == lines


GO = "func f() {\n\tif a {\n\t\tb()\n\t}\n}\n"


@pytest.mark.parametrize("width", [4, 8])
@pytest.mark.parametrize("context", [" \tif a {\n", " \tif a {\n \t\tb()\n", " \t\tb()\n"])
def test_tabs_drawn_after_the_mark_are_tabs(width, context):
    body = f"@@\n{context}+\t\tif c {{\n+\t\t\td()\n+\t\t}}\n"
    assert patched(GO, body.expandtabs(width), "a.go") == patched(GO, body, "a.go")


def test_three_spaces_a_tab_are_still_read():
    assert "\n\t\tc()\n" in patched(GO, "@@\n-   if a {\n+   if z {\n+      c()\n", "a.go")


def test_drawn_tabs_with_nothing_to_learn_from_are_refused():
    assert "depth" in refused(GO, "@@\n func f() {\n+   if c {\n+       d()\n+   }\n", "a.go")


def test_straight_quotes_find_the_files_curly_ones():
    before = "Il a dit «oui» — c’est tout…\nx\n"
    assert patched(before, '@@\n Il a dit "oui" - c\'est tout...\n-x\n+"y"\n', "a.md") == (
        before.replace("x", '"y"')
    )
    assert patched("it’s\nx\n", "@@\n-it's\n+gone\n", "a.md") == "gone\nx\n"


def test_quotes_that_may_be_wrong_in_the_new_line_too_are_refused():
    assert "not in the file" in refused("it’s old\n", "@@\n-it's old\n+it's new\n", "a.md")


def test_a_patch_may_change_quotes():
    assert patched("it’s\nit's\n", "@@\n-it's\n+it is\n", "a.md") == "it’s\nit is\n"
    assert patched('"a"\n', '@@\n-"a"\n+“a”\n', "a.md") == "“a”\n"


@pytest.mark.parametrize(
    ("root", "name"),
    [
        ("/home/me/shop", "/home/me/shop/src/f.py"),
        ("/home/me/shop", "a/home/me/shop/src/f.py"),
        ("/home/me/shop", "file:///home/me/shop/src/f.py"),
        ("C:\\Users\\Me\\shop", "c:\\users\\me\\shop\\src\\f.py"),
        ("C:\\Users\\Me\\shop", "/c/Users/Me/shop/src/f.py"),
        ("/src", "src/f.py"),
    ],
)
def test_an_absolute_path_into_the_project_lands(root, name):
    for reply in (
        f"--- {name}\n+++ {name}\n{change('b = a + 1')}",
        f"{name}\n{block(CODE, DONE['f.py'])}",
    ):
        assert changed({"src/f.py": CODE}, reply, root=root) == {"src/f.py": DONE["f.py"]}


@pytest.mark.parametrize("name", ["/home/me/shop2/f.py", "/home/me/shop/../f.py", "/f.py"])
def test_an_absolute_path_elsewhere_is_refused(name):
    with pytest.raises(PatchRefused, match="outside the project"):
        plan(FILES, f"--- {name}\n+++ {name}\n{change('b = 2')}", root="/home/me/shop")


@pytest.mark.parametrize(
    ("label", "path"),
    [
        ("src/my\\_new\\_file.py", "src/my_new_file.py"),
        ("my\\_file.py", "my_file.py"),
        ("src/\\_\\_init\\_\\_.py", "src/__init__.py"),
        ("src\\__init__.py", "src/__init__.py"),
        *(
            (label, "src/n.py")
            for label in (
                "📁 **src/n.py**",
                "Файл: src/n.py",
                "ファイル：src/n.py",
                "「src/n.py」",
                '"src/n.py"',
                "[src/n.py](src/n.py)",
                "<path>src/n.py</path>",
                "\u2060src/n.py\u200b",
                "src/n.py ✨",
                "src/n.py(new)",
                "新建src/n.py",
                "src/n.pyを作成します",
                "Fichier : src/n.py",
                "1️⃣ src/n.py",
                "File:src/n.py",
                "【src/n.py】",
                "(src/n.py)",
                "→src/n.py",
                "[NEW]src/n.py",
            )
        ),
        *(
            (name, name)
            for name in (
                "文档/说明.md",
                "src/测试a.py",
                "app/(auth)/[id]/page.tsx",
                "src/+page.svelte",
                "2.x/a.md",
                "@types/a.d.ts",
                "[id].tsx",
                "(auth)/a.tsx",
            )
        ),
    ],
)
def test_a_name_loses_its_decoration_and_nothing_else(label, path):
    assert changed({"src/f.py": CODE}, f"{label}\n{fence(CREATE, 'py')}") == {path: "x\n"}


@pytest.mark.parametrize("label", ["新建n.py", "src\\_n.py"])
def test_a_new_name_with_two_readings_is_refused(label):
    assert "may be" in refusal({"src/f.py": CODE}, f"{label}\n{CREATE}")


def test_a_file_may_have_a_decorated_name():
    assert changed({"📄 a.md": "x\n"}, diff("@@\n-x\n+y\n", "📄 a.md")) == {"📄 a.md": "y\n"}


@pytest.mark.parametrize(
    "header",
    [
        "--- f_old.py\n+++ f_new.py\n@@\n",
        "--- f.py.1\n+++ f.py.2\n@@\n",
        "--- a/f.py +++ b/f.py @@ -2 +2 @@\n",
        "--- a/f.py\n+++ b/f.py @@ -2 +2 @@ def f(a):\n",
    ],
)
def test_a_damaged_header_with_one_reading_lands(header):
    assert changed(FILES, f"{header}-    b = a\n+    b = a + 1\n") == DONE


@pytest.mark.parametrize("after", ["Das addiert jetzt eins.", "这样就会加一。", "diff\nCopy code"])
def test_prose_may_touch_an_unfenced_hunk(after):
    assert changed(FILES, diff(f"{change('b = a + 1')}     return b\n{after}\n")) == DONE


@pytest.mark.parametrize("text", ["# für\n", "# 配置\n", "\ufeff# plain\n"])
def test_a_file_in_two_encodings_keeps_its_other_bytes(text):
    before = text.encode() + b"# caf\xe9\r\nx = 1\n"
    after = landed({"f.py": before}, diff("@@\n-x = 1\n+x = 2\n"))["f.py"]
    assert after == before.replace(b"x = 1", b"x = 2")
