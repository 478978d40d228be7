import difflib
import json

import pytest

from nova_spec.footprints import FileNow, footprints_of
from nova_spec.patches import overall

BEFORE = """\
import os

def old(a):
    if a:
        return None
    log(a)
    debug(a)
    return a

def other(b):
    check(b)
    return b
"""
NEW = "\ndef new(c):\n    total = c + 1\n    return total\n"
GUARDED = BEFORE.replace("    log(a)\n", "    check(b)\n    log(a)\n")
TRIMMED = BEFORE.replace("    debug(a)\n", "")


def verdict(after, now, before=BEFORE, path="a.py"):
    lines = difflib.unified_diff(
        before.splitlines(True), after.splitlines(True), f"a/{path}", f"b/{path}"
    )
    [footprint] = footprints_of("".join(lines))
    return overall([FileNow(path, now).verdict(each, (), ()) for each in footprint.edits])


@pytest.mark.parametrize(
    ("after", "now", "expected"),
    [
        (BEFORE + NEW, BEFORE + NEW, "intact"),
        (BEFORE + NEW, BEFORE.replace("return b", "return 2 * b") + NEW + "\nx = 1\n", "intact"),
        (BEFORE + NEW, NEW + BEFORE, "intact"),
        (BEFORE + NEW, BEFORE + NEW.replace("\n", "  \r\n\r\n"), "intact"),
        (BEFORE + NEW, BEFORE + NEW.replace("+ 1", "+ 2"), "changed"),
        (BEFORE + NEW, BEFORE + NEW.replace("    total =", "    return 0\n    total ="), "changed"),
        (BEFORE + NEW, BEFORE + NEW.replace("    return total\n", ""), "changed"),
        (BEFORE + NEW, BEFORE, "gone"),
        (BEFORE + NEW, BEFORE + "\nx = 1\n", "gone"),
        (GUARDED, GUARDED.replace("log(a)", "log(a, 1)"), "intact"),
        (
            GUARDED,
            GUARDED.replace("    check(b)\n    log", "    x()\n    check(b)\n    y()\n    log"),
            "intact",
        ),
        (GUARDED, GUARDED.replace("check(b)", "check(a)", 1), "changed"),
        (GUARDED, BEFORE, "gone"),
        (TRIMMED, TRIMMED.replace("log(a)", "note(a)"), "intact"),
        (TRIMMED, BEFORE, "gone"),
    ],
)
def test_what_became_of_a_patch(after, now, expected):
    assert verdict(after, now) == expected


def test_a_new_file_may_gain_definitions_and_imports():
    now = BEFORE.replace("import os\n", f"import os\nimport re\n{NEW}")
    assert [verdict(BEFORE, each, before="") for each in (now, "")] == ["intact", "gone"]


def test_a_notebook_is_compared_by_its_cells():
    def notebook(last):
        return json.dumps({"cells": [{"source": ["x = 1\n", last], "outputs": ["2"]}]}, indent=1)

    cells = "# %%\nx = 1\ny = 2\n"
    found = [verdict(cells, notebook(each), "", "a.ipynb") for each in ("y = 2", "y = 3")]
    assert found == ["intact", "changed"]


PYTHON = """\
from shop import tax, total
def price(items,rate = -1):
  for each in items:
    log('a b', (each,))
  return (total(items)+1)*rate if items else tax(rate)
"""
BLACK = """\
from shop import (
    tax,
    total,
)


def price(
    items,
    rate=-1,
):
    for each in items:
        log("a b", (each,))

    return (
        (total(items) + 1) * rate
        if items
        else tax(rate)
    )
"""
SCRIPT = "const f = x => {\n\treturn {a: 'it\\'s', b: [x]}\n}\n"
PRETTIER = 'const f = (x) => {\n  return {\n    a: "it\'s",\n    b: [x],\n  };\n};\n'


def test_a_formatter_changes_nothing():
    assert verdict(PYTHON, BLACK, before="") == verdict(BLACK, PYTHON, before="") == "intact"
    assert (
        verdict(SCRIPT, PRETTIER, "", "a.js") == verdict(PRETTIER, SCRIPT, "", "a.js") == "intact"
    )
    assert verdict(GUARDED, GUARDED.replace("check(b)", "check( b )", 1)) == "intact"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"a b"', '"ab"'),
        ("(each,)", "(each)"),
        ("(total(items) + 1)", "total(items) + 1"),
        ("    return (", "        return ("),
        ("else tax(rate)", "else tax(rate) + 1"),
        ("-1", "1"),
    ],
)
def test_a_change_beside_a_formatters_still_shows(old, new):
    assert verdict(PYTHON, BLACK.replace(old, new), before="") == "changed"


def test_a_patch_that_only_reformats_can_be_gone():
    assert verdict(BEFORE.replace("log(a)", "log( a )"), BEFORE) == "gone"
