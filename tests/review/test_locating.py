import pytest

from nova_core.api import read_patch
from nova_review.locating import locate
from nova_review.replies import Issue

OLD = "def a():\n    return None\n\n\ndef b(x):\n    check(x)\n    use(x)\n"
NEW = "def a():\n    return None\n\n\ndef b(x):\n    use(x)\n    return None\n"
DIFF = (
    "diff --git a/src/m.py b/src/m.py\n--- a/src/m.py\n+++ b/src/m.py\n"
    "@@ -5,3 +5,3 @@\n def b(x):\n-    check(x)\n     use(x)\n+    return None\n"
)
CASES = [
    ({"line": 4, "quote": "+    use(x)"}, ("src/m.py", 6, True)),
    ({"line": 3, "quote": "return None"}, ("src/m.py", 7, True)),
    ({"line": 2, "quote": "return None"}, ("src/m.py", 2, True)),
    ({"line": 1, "quote": "-    check(x)"}, ("src/m.py", 6, True)),
    ({"line": 9, "quote": "def a():\n    return None"}, ("src/m.py", 1, True)),
    ({"line": 90, "summary": "`return None` hides it"}, ("src/m.py", 7, True)),
    ({"line": 90}, ("src/m.py", 90, False)),
    ({"line": 6, "quote": "invented()"}, ("src/m.py", 6, False)),
    ({"file": "b\\src\\m.py:6"}, ("src/m.py", 6, None)),
    ({"file": "m.py", "line": 6}, ("src/m.py", 6, None)),
    ({"file": "app.py", "line": 1, "quote": "use(x)"}, ("src/m.py", 6, True)),
    ({"file": "app.py", "line": 1, "quote": "return 41"}, ("app.py", 2, True)),
]


@pytest.mark.parametrize(
    "on_disk", [OLD, NEW, NEW.replace("\n", "\r\n")], ids=["old", "new", "crlf"]
)
def test_a_finding_gets_its_line_after_the_change_whichever_version_is_on_disk(nova, on_disk):
    nova.write({"src/m.py": on_disk})
    workspace = nova.app().workspace
    for fields, expected in CASES:
        issue = Issue.model_validate({"severity": "low", "file": "src/m.py"} | fields)
        locate(workspace, issue, read_patch(DIFF))
        assert (issue.file, issue.line, issue.located) == expected, fields
