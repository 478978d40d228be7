import pytest

from nova_webchat.copying import original

ECHO = '```json\n{"id": "nova-1"}\n```'
CODE = "@@\n-\ta\n+\tb &amp; <c>"
SOURCE = f"*So:*\n\n```diff\n{CODE}\n```\n\n{ECHO}"
DRAWN = f"So:\n\n```diff\n@@\n-   a\n+   b & <c>\n```\n\n{ECHO}"


@pytest.mark.parametrize(
    ("drawn", "copies", "read"),
    [
        (DRAWN, [SOURCE.replace("\n", "\r\n")], SOURCE),
        (DRAWN, ['{"id": "nova-1"}', f"{CODE}\n"], SOURCE.replace("*", "")),
        (SOURCE, [f"[cite] {SOURCE}"], SOURCE),
        (SOURCE, [DRAWN, CODE.replace("\t", " ")], None),
        (DRAWN, [SOURCE.replace("nova-1", "nova-2")], None),
        (DRAWN, [SOURCE.replace("b &amp; <c>", "")], None),
        (DRAWN, ["http://a.example/nova-1", SOURCE.replace("```", "")], None),
    ],
    ids=["whole", "one block", "no better", "worse", "another reply's", "cut", "not Markdown"],
)
def test_a_copy_is_believed_only_where_it_is_this_code_undamaged(drawn, copies, read):
    assert original(drawn, copies, "nova-1") == read
