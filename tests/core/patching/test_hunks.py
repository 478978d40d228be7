"""Hunks that have one reading, and hunks that don't."""

import pytest

from nova_core.errors import PatchRefused
from tests.core.patching.helpers import diff, landed, patched, plan, refusal, refused

ABC = "a\nb\nc\n"
TWINS = "def f():\n    x = 1\n    return x\ndef g():\n    x = 1\n    return x\n"
SECOND = TWINS[:-19] + "x = 2\n    return x\n"
CHANGE = "-    x = 1\n+    x = 2\n     return x\n"
BODY = "def f():\n    a()\n    b()\n    c()\n"


@pytest.mark.parametrize(
    ("before", "body", "after"),
    [
        (ABC, "@@ -40,9 +40,1 @@\n a\n-b\n+B\n c\n", "a\nB\nc\n"),
        (ABC, " a\n-b\n+B\n", "a\nB\nc\n"),
        (ABC, "@@\n-c\n+C\n@@\n-a\n+A\n", "A\nb\nC\n"),
        (ABC, "@@\n-b\n+$1 \\1 \\g<0> $&\n", "a\n$1 \\1 \\g<0> $&\nc\n"),
        (ABC, "@@\n-b\n+B\n@@\n-B\n+BB\n", "a\nBB\nc\n"),
        (ABC, "@@\n a\n+x\n@@\n a\n+x\n", "a\nx\nb\nc\n"),
        (ABC, "@@\n a\n b\n@@\n-c\n+C\n", "a\nb\nC\n"),
        (ABC, "@@\n a\n+x\n\n+y\n b\n", "a\nx\n\ny\nb\nc\n"),
        (ABC, "@@ -3,0 +4 @@\n+d\n", "a\nb\nc\nd\n"),
        (ABC, "@@ -1,0 +2 @@\n+x\n@@ -3 +4 @@\n-c\n+C\n", "a\nx\nb\nC\n"),
        ("a\nb\nc\nd\ne\n", "@@\n+0\n a\n ...\n d\n-e\n", "0\na\nb\nc\nd\n"),
        ("-- x y\nb\n", "@@ -1,2 +1,2 @@\n--- x y\n+++ z w\n b\n", "++ z w\nb\n"),
        ("", "@@ -0,0 +1 @@\n+a\n", "a\n"),
        (TWINS, f"@@ -5,2 +5,2 @@\n{CHANGE}", SECOND),
        (TWINS, f"@@ def g():\n{CHANGE}", SECOND),
        (TWINS, f"@@\n{CHANGE}\\ No newline at end of file\n", SECOND),
        (TWINS, "@@ def g\n+    y()\n", TWINS.replace("g():\n", "g():\n    y()\n")),
        ("f {\n\ta\n}\n", "@@\n f {\n     a\n+        b\n", "f {\n\ta\n\t\tb\n}\n"),
        ("f:\n    a\n", "@@\n f:\n \ta\n+\t\tb\n", "f:\n    a\n        b\n"),
        ("f:\n    a\n", "@@\n   a\n+    b\n", "f:\n    a\n        b\n"),
        ("f:\n    a\n", "@@\n-a\n+if x:\n+    a\n", "f:\n    if x:\n        a\n"),
        ("f:\n    a\n", "@@\nf:\n    a\n+    b\n", "f:\n    a\n    b\n"),
        ("f:\n    a\n", "@@\n f:\n-     a\n+     b\n", "f:\n    b\n"),
        ("f:\n  a\n", "@@\n\xa0\xa0\xa0a\n+\xa0\xa0b\n", "f:\n  a\n  b\n"),
        (
            "\ta\n\t\tb\n\t\tc\n",
            "@@\n-  a\n+  A\n     b\n@@\n     c\n+        d\n",
            "\tA\n\t\tb\n\t\tc\n\t\t\t\td\n",
        ),
    ],
)
def test_one_reading_lands(before, body, after):
    assert patched(before, body) == after


@pytest.mark.parametrize(
    ("before", "body", "reason"),
    [
        (TWINS, f"@@\n{CHANGE}", "fits in 2 places"),
        (TWINS, f"@@ -4,2 +4,2 @@\n{CHANGE}", "fits in 2 places"),
        (TWINS + "z\n", f"@@ -2,2 +2,2 @@\n{CHANGE}@@ -90 +90 @@\n-z\n+Z\n", "fits in 2 places"),
        ("x = 10\n", "@@\n-x = 1\n+x = 2\n", "removed line is not in the file"),
        (ABC, "@@\n A\n-b\n+B\n", "context line is not in the file"),
        (ABC, "@@\n a\n-c\n", "don't follow one another"),
        (ABC, "@@\n+x\n", "no context"),
        (ABC, "@@ -1,0 +2 @@\n+x\n", "no context"),
        (ABC, "@@\n a\n+x\nlost_plus()\n+y\n", "no `+`, `-` or space"),
        (ABC, "@@\n-b\n+B\n@@\n-b\n+X\n", "same place as hunk 1"),
        (ABC, "@@\n a\n+x\n@@\n a\n+y\n", "same place as hunk 1"),
        (ABC, "@@\n-a\n ...\n-c\n", "doesn't fit"),
        (ABC, "@@\n a\n b\n", "changes nothing"),
        (ABC, "@@\n a\n B\n@@\n-c\n+C\n", "marks no line"),
        (ABC, "@@ -1,3 +1,5 @@\n a\n+x\n", "cut off"),
        (ABC, "@@\n-b\n+call(one,", "cut off"),
        ("a\n\nb\n", "@@\n a\n+x\n b\n", "leaves out a blank line"),
        ("a\n+ b\n", "@@\na\n+x\n+ b\n", "may be context"),
        ("f:\n  a\n    b\n", "@@\n f:\n a\n b\n+c\n", "depth of its new lines"),
        ("f:\n    a\n", "@@\n a\n+   b\n", "depth of its new lines"),
        ("f:\n    a\n", "@@\n         a\n+           b\n", "depth of its new lines"),
        ("a\nx\nb\nc\nd\n    x\n", "@@ -1 +1 @@\n-    x\n+    y\n", "fits in 2 places"),
    ],
)
def test_anything_else_is_refused(before, body, reason):
    assert reason in refused(before, body)


@pytest.mark.parametrize(
    ("before", "body"),
    [
        (ABC, "@@\n a\n-b\n+B\n c\n"),
        (ABC, "@@\n a\n+x\n"),
        (ABC, "@@\n+x\n a\n"),
        (ABC, "@@\n a\n-b\n c\n"),
        (ABC, "@@\n-b\n+  b\n"),
        (TWINS, f"@@ -2,2 +2,2 @@\n{CHANGE}"),
        (TWINS, f"@@ def f():\n{CHANGE}"),
        (TWINS, f"@@ def g():\n{CHANGE}"),
        ("x\n  x\n", "@@ -1 +1 @@\n-x\n+y\n"),
    ],
)
def test_a_patch_sent_twice_is_refused(before, body):
    assert "already applied" in refused(patched(before, body), body)


@pytest.mark.parametrize(
    "line",
    [
        "...",
        "# ...",
        "# ... existing code ...",
        "// rest of the function remains the same",
        "/* unchanged */",
        "<!-- ... other items ... -->",
        "# (same as before)",
        "[rest of file omitted]",
        "pass  # existing implementation",
        "# ... le reste du code ...",
        "{/* ... */}",
    ],
)
def test_a_placeholder_for_code_is_refused(line):
    assert "placeholder" in refused(BODY, f"@@\n-    a()\n-    b()\n-    c()\n+    {line}\n")


@pytest.mark.parametrize(
    "line",
    [
        "...",
        "...rest,",
        "# The cache is unchanged",
        "# Other settings remain unchanged",
        "# ... otherwise we would wait for ever",
        "# Skip the rest of the line",
        "print('unchanged...')",
        "x: tuple[int, ...] = y[...]",
    ],
)
def test_real_dots_and_comments_land(line):
    assert patched(BODY, f"@@\n     a()\n+    {line}\n") == BODY.replace("a()", f"a()\n    {line}")


def test_a_stub_may_replace_pass():
    assert patched("def f():\n    pass\n", "@@\n-    pass\n+    ...\n") == "def f():\n    ...\n"


def test_every_bad_hunk_is_listed_with_real_lines():
    files = {"f.py": "one = 1\ntwo = 2\n", "g.py": TWINS}
    reply = diff("@@\n-one = 1\n+one = 0\n@@\n-two = 3\n+two = 4\n")
    reply += diff(f"@@\n{CHANGE}", "g.py") + diff("@@\n-a\n+b\n", "../h.py")
    with pytest.raises(PatchRefused) as caught:
        plan(files, reply)
    outside, near_miss, twins = map(str, caught.value.problems)
    assert "../h.py is outside" in outside
    assert near_miss.startswith("f.py, hunk 2")
    assert "\ntwo = 2\n" in near_miss
    assert "\ndef g():\n" in twins


def test_a_long_line_is_never_quoted_in_part():
    assert "zzz" not in refusal({"f.py": f"a\n{'z' * 2000}\n"}, diff("@@\n a\n-b\n"))


def test_repairs_are_reported_and_a_clean_diff_has_none():
    assert plan({"f.py": ABC}, diff("@@ -2 +2 @@\n-b\n+B\n")).repairs == ()
    assert plan({"f.py": ABC}, diff("@@ -9,0 +9 @@\n-b\n+B\n")).repairs == (
        "f.py, hunk 1: found by its content, not at its line number.",
        "f.py, hunk 1: line counts corrected.",
    )


@pytest.mark.parametrize(
    ("before", "body", "after"),
    [
        (b"a\r\nb\nc\r\n", "@@\n a\n+x\n-b\n+B\n c\n+y\n", b"a\r\nx\nB\nc\r\ny\r\n"),
        (b"a\rb\r", "@@\n a\n+x\n", b"a\rx\rb\r"),
        (b"a\r\nb", "@@\n b\n+c\n", b"a\r\nb\r\nc"),
        (b"a", "@@\n-a\n\\ No newline at end of file\n+a\n", b"a\n"),
        (b"a\n", "@@\n-a\n+a\n\\ No newline at end of file\n", b"a"),
        (b"\xef\xbb\xbfa\n", "@@\n+x\n a\n", b"\xef\xbb\xbfx\na\n"),
        (b"\xef\xbb\xbfa\n", "@@\n-\ufeffa\n+\ufeffb\n", b"\xef\xbb\xbfb\n"),
        (b"caf\xe9\na\n", "@@\n-a\n+5 €\n", b"caf\xe9\n5 \x80\n"),
        ("a\r\nb\r\n".encode("utf-16"), "@@\n-b\n+é\n", "a\r\né\r\n".encode("utf-16")),
        (b"a\x0cb \nc\n", "@@\n a\x0cb\n-c\n", b"a\x0cb \n"),
    ],
)
def test_bytes_are_kept(before, body, after):
    assert landed({"f.py": before}, diff(body)) == {"f.py": after}


def test_text_that_the_encoding_cannot_hold_is_refused():
    assert ", which can't hold the character U+2192" in refused(b"caf\xe9\n", "@@\n café\n+→\n")
