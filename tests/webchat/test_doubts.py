import json

import pytest

from nova_webchat.doubts import find_doubts


def diff(path, *lines):
    return "\n".join(["```diff", f"--- a/{path}", f"+++ b/{path}", "@@", *lines, "```"])


def doubted(drawn, decodes=False, unchecked=False):
    doubts = find_doubts(drawn, decodes=decodes, unchecked=unchecked)
    return [line for doubt in doubts for line in doubt.lines]


@pytest.mark.parametrize(
    ("path", "kept", "added", "is_doubted"),
    [
        ("a.py", "pass", 'text.replace("<", "<")', True),
        ("a.py", "pass", "pass  # R&D", True),
        ("a.py", 'PAGE = """', "Salt & pepper", True),
        ("a.py", "<ul>", "<li>in a string that began above</li>", True),
        ("a.html", "<code>", "<br>", True),
        ("a.jsx", "return <p>", "Salt & pepper", True),
        ("a.md", "Text", "> a quotation", True),
        ("a.unheard-of", "a", "b & c", True),
        ("a.py", 'x = "<&>"', "def less(a, b) -> bool: return a & 1 < b", False),
        ("a.ts", "let a;", "const f = (b: Array<number>) => a && b;", False),
        ("a.c", "int a;", "#include <stdio.h>", False),
    ],
)
def test_where_entities_are_decoded_only_syntax_is_beyond_doubt(path, kept, added, is_doubted):
    drawn = diff(path, f" {kept}", f"+{added}")
    assert doubted(drawn, decodes=True) == [added] * is_doubted


@pytest.mark.parametrize(
    "fields",
    [{"patch": "--- a/a.py\n+++ b/a.py\n@@\n x\n+y = '<'"}, {"replace": [{"with": "y = '<'"}]}],
)
def test_a_change_inside_the_object_is_decoded_too(fields):
    drawn = f"```json\n{json.dumps({'status': 'PATCH_READY'} | fields)}\n```"
    (line,) = doubted(drawn, decodes=True)
    assert "y = '<'" in line


@pytest.mark.parametrize(
    ("path", "kept", "added", "is_doubted"),
    [
        ("a.html", "<ul>", "<li>Salt & pepper</li>", True),
        ("a.html", "<li>&copy;</li>", "<li>Salt & pepper</li>", True),
        ("a.xml", "<a>", "<b>1 < 2</b>", True),
        ("a.html", "<ul>", '<a href="?a=1&b=2" v-if="x && y">&copy;', False),
        ("a.html", "<li>Oil & vinegar</li>", "<li>Salt & pepper</li>", False),
        ("a.html", "<li>&lt;</li>", "<li>Salt & pepper</li>", False),
        ("a.py", "pass", "x = 'a & b < 2'", False),
    ],
)
def test_on_any_page_a_bare_sign_in_new_markup_may_be_an_entity(path, kept, added, is_doubted):
    drawn = diff(path, f" {kept}", f"+{added}")
    assert (doubted(drawn, unchecked=True), doubted(drawn)) == ([added] * is_doubted, [])


@pytest.mark.parametrize(
    ("drawn", "lines"),
    [
        (diff("a.sh", "+f() {", "+   a", "+       b", "+}"), ["   a", "       b"]),
        ("Makefile\n```make\nall:\n    cc a.c\n```", ["    cc a.c"]),
        (diff("a.sh", "+f() {", "+   a", "+      b", "+}"), []),
        (diff("a.go", "    a", "+   b"), []),
        (diff("a.md", "+1. Step", "+   and more"), []),
        (diff("Makefile", "+A = a \\", "+   b", "+all:", "+\tcc"), []),
    ],
    ids=["3 and 7", "needs tabs", "3 and 6", "the lander can tell", "a list", "tabs are kept"],
)
def test_indentation_that_only_added_lines_show_may_be_drawn_tabs(drawn, lines):
    assert doubted(drawn) == lines
