import ast
import inspect
import textwrap

import pytest

from nova_code.finding.pieces import File
from nova_code.finding.python_blocks import python_rows

AWKWARD = '''\
import os

LIMIT: int = 3
TABLE = {
"a": 1,
    "def b": "class C:",
}
call(
    argument=1,
)


@decorated(
    twice=True,
)
@again
async def fetch(
    url,
) -> str:
    text = """
def not_this():
    pass
"""
# A comment at the margin ends nothing.
    return text + \\
"!"


class Cart:
    """It's a (cart."""

    total: int

    def add(self): return "#"
try:
    pass
except: pass
'''


def test_strings_comments_and_brackets_hide_no_definition_and_make_none():
    assert python_rows(AWKWARD) == [
        (3, 3, "value", "LIMIT"),
        (4, 7, "value", "TABLE"),
        (13, 26, "function", "fetch"),
        (29, 34, "class", "Cart"),
        (32, 32, "value", "total"),
        (34, 34, "function", "add"),
    ]


@pytest.mark.parametrize("module", [ast, inspect, textwrap, pytest.skip])
def test_real_modules_are_read_as_python_itself_reads_them(module):
    text = inspect.getsource(inspect.getmodule(module))
    top = ast.parse(text).body
    members = [node for each in top if isinstance(each, ast.ClassDef) for node in each.body]
    expected = {
        (min(x.lineno for x in (node, *node.decorator_list)), node.end_lineno, node.name)
        for node in (*top, *members)
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
    assert expected
    assert expected <= {(first, last, name) for first, last, _, name in python_rows(text)}


def test_a_bracket_left_open_hides_no_later_definition():
    rows = python_rows("def first():\n    call(\n\n\ndef second():\n    pass\n")
    assert rows == [(1, 2, "function", "first"), (5, 6, "function", "second")]


def test_endless_nesting_is_cut_short():
    text = "".join(f"{' ' * depth}class C{depth}:\n" for depth in range(2000))
    assert python_rows(text)[0] == (1, 2000, "class", "C0")


def test_a_docstring_left_open_ends_with_the_file():
    text = 'def half_written():\n    """It adds\n'
    assert python_rows(text) == [(1, 2, "function", "half_written")]
    assert File("a.py", text, [], is_test=False).comments.lines == {2}
