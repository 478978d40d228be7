"""What holds for a file's new text, whether it comes as hunks or whole."""

import pytest

from tests.core.patching.helpers import block, changed, diff, fence, patched, refusal, refused


def whole(name, before, text):
    lines = "".join(f"+{line}\n" for line in text.split("\n")[:-1])
    reply = f"*** Begin Patch\n*** Replace File: {name}\n{lines}*** End Patch\n"
    return changed({name: before}, reply)[name]


@pytest.mark.parametrize(
    ("real", "retyped"),
    [
        ("l’image — “oui”…", 'l\'image - "oui"...'),
        ("Prix\xa0: 5\u202f€", "Prix : 5 €"),
        ("cafe\u0301", "caf\xe9"),
        ("soft\xadhyphen\u200b", "softhyphen"),
        ("a line break  ", "a line break"),
        ("name\tvalue", "name    value"),
        ("\f", ""),
        ('c = "\x1b[0m"', 'c = "[0m"'),
        ('p = "\ue0b0\U000f0001"', 'p = ""'),
        ("it's", "it’s"),
        ("a = 1", "a\xa0=\xa01"),
    ],
)
def test_a_line_that_is_only_retyped_keeps_its_bytes(real, retyped):
    before = f"first\n{real}\nlast\n"
    assert whole("a.txt", before, f"first\n{retyped}\nnew\n") == f"first\n{real}\nnew\n"
    assert whole("a.txt", before, f"first\n{retyped}\nlast\n") == f"first\n{retyped}\nlast\n"


@pytest.mark.parametrize(
    ("real", "meant"),
    [
        ("A & B", "A &amp; B"),
        ("word", "**word**"),
        ("a.b", "a\\.b"),
        ("https://a.example", "[Home](https://a.example)"),
        ("p = '\ue0b0'", "p = '\ue0b2'"),
        ("p = ''", "p = '\ue0b2'"),
    ],
)
def test_a_change_that_no_chat_makes_is_meant(real, meant):
    assert whole("a.txt", f"{real}\nold\n", f"{meant}\nnew\n") == f"{meant}\nnew\n"


def test_a_moved_line_keeps_its_bytes_too():
    assert whole("a.txt", "l’un\nb\nc\n", "b\nc\nl'un\n") == "b\nc\nl’un\n"


def test_punctuation_that_changes_in_one_line_only_may_be_meant():
    reply = "a.txt\n" + fence("l'un\nl’autre\nthe new end\n", "")
    assert "only be retyped" in refusal({"a.txt": "l’un\nl’autre\nthe end\n"}, reply)


@pytest.mark.parametrize("width", [2, 4, 8])
def test_a_whole_file_gets_its_tabs_back(width):
    before = "func a() {\n\tif x {\n\t\treturn 1\n\t}\n}\n"
    after = before.replace("1", "2")
    assert whole("a.go", before, after.expandtabs(width)) == after


def test_code_that_moves_into_a_block_keeps_its_new_depth():
    before, after = "def f():\n\tgo()\n\tstop()\n", "def f():\n\tif a:\n\t\tgo()\n\tstop()\n"
    assert whole("a.py", before, after) == whole("a.py", before, after.expandtabs(4)) == after


@pytest.mark.parametrize(
    "name",
    [
        "Makefile",
        "sub/GNUmakefile",
        "rules.mk",
        "Makefile.am",
        "Kbuild",
        "src/Makevars.win",
        "Makefile-dev",
        "config.mk.in",
        "docs.Makefile",
    ],
)
def test_a_recipe_gets_its_tab(name):
    added = "+clean: $(A:.c=.o)\n+    rm a \\\n+      b\n+    X=1 make\n"
    after = "all: app\nclean: $(A:.c=.o)\n\trm a \\\n      b\n\tX=1 make\n"
    assert patched("all: app\n", f"@@\n all: app\n{added}", name) == after


@pytest.mark.parametrize(
    "added",
    [
        "SRC = a.c \\\n    b.c\n",
        "ifeq ($(A),1)\n  CC = gcc\n  include a.mk\nendif\n",
        "define help\nusage:\n    make all\nendef\n",
        "URL := http://a\n  B = 2\n",
        "app: a.c \\\n    b.c\n",
        "\n app: a.c\n",
    ],
)
def test_spaces_that_make_allows_stay(added):
    body = "@@\n all: app\n" + "".join(f"+{line}\n" for line in added.splitlines())
    assert patched("all: app\n", body, "Makefile") == "all: app\n" + added


def test_a_module_that_is_called_makefile_is_none():
    assert patched("try:\n", "@@\n try:\n+    a\n", "makefile.py") == "try:\n    a\n"


def test_a_script_for_make_is_a_makefile():
    before = "#!/usr/bin/make -f\n%:\n"
    assert patched(before, "@@\n %:\n+    dh $@\n", "debian/rules") == f"{before}\tdh $@\n"


@pytest.mark.parametrize(
    ("name", "first", "indent"),
    [
        ("common", ".PHONY: a", "\t"),
        ("build.cfg2", "# -*- mode: makefile -*-", "\t"),
        ("guide.adoc", ".PHONY: a", "  "),
        ("Kconfig", "# make", "  "),
    ],
)
def test_a_makefile_may_say_that_it_is_one(name, first, indent):
    assert patched(f"{first}\na:\n", "@@\n a:\n+  b\n", name) == f"{first}\na:\n{indent}b\n"


def test_a_new_makefile_gets_tabs_too():
    assert changed({}, "Makefile\n" + fence("a:\n  b\n", "make")) == {"Makefile": "a:\n\tb\n"}


def test_the_end_of_an_indented_text_in_a_script_gets_its_tab():
    body = "@@\n f() {\n+    cat <<-EOF\n+    hi\n+    EOF\n }\n"
    assert patched("f() {\n}\n", body, "a.sh") == "f() {\n    cat <<-EOF\n    hi\n\tEOF\n}\n"


def test_a_tables_row_without_tabs_is_in_doubt():
    assert "no tab between" in refused("a\tb\n", "@@\n a\tb\n+c    d\n", "t.tsv")
    assert patched("a\tb\n", "@@\n a\tb\n+c d\te\n", "t.tsv") == "a\tb\nc d\te\n"


CONFLICT = "def f():\n<<<<<<< HEAD\n    return 1\n=======\n    return 2\n>>>>>>> other\n"
WITH_BASE = CONFLICT.replace("=======", "||||||| base\n    return 0\n=======")


@pytest.mark.parametrize(
    ("before", "reply"),
    [
        (CONFLICT, diff("@@\n-<<<<<<< HEAD\n-    return 1\n-=======\n     return 2\n")),
        (CONFLICT, diff("@@\n-<<<<<<< HEAD\n     return 1\n@@\n     return 2\n->>>>>>> other\n")),
        (CONFLICT, "f.py\n" + block("    return 2\n>>>>>>> other\n", "    return 2\n")),
        (WITH_BASE, diff("@@\n-<<<<<<< HEAD\n@@\n-=======\n-    return 2\n->>>>>>> other\n")),
        (CONFLICT, "f.py\n" + fence(CONFLICT.replace("<<<<<<< HEAD\n", ""), "python")),
    ],
)
def test_half_of_a_conflict_does_not_stay(before, reply):
    assert any(x in refusal({"f.py": before}, reply) for x in ("half of a merge", "are damaged"))


@pytest.mark.parametrize("before", [CONFLICT, WITH_BASE])
def test_a_conflict_may_be_resolved_whole_or_be_left_whole(before):
    resolved = "def f():\n    return 3\n"
    assert changed({"f.py": before}, "f.py\n" + fence(resolved, "python")) == {"f.py": resolved}
    assert patched(before, "@@\n-    return 2\n+    return 3\n") == before.replace("2", "3")


def test_halves_of_two_conflicts_are_no_whole_one():
    body = "@@\n-=======\n-    return 2\n->>>>>>> other\n def g():\n-<<<<<<< HEAD\n"
    assert "half of a merge" in refused(CONFLICT + CONFLICT.replace("f()", "g()"), body)
