import pytest

from nova_webchat.copying import maybe_decoded, truest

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
        (SOURCE, [DRAWN, CODE.replace("\t", " ")], SOURCE),
        (DRAWN, [SOURCE.replace("nova-1", "nova-2")], DRAWN),
        (DRAWN, [SOURCE.replace("b &amp; <c>", "")], DRAWN),
        (DRAWN, ["http://a.example/nova-1", SOURCE.replace("```", "")], DRAWN),
    ],
    ids=["whole", "one block", "no better", "worse", "another reply's", "cut", "not Markdown"],
)
def test_a_copy_is_believed_only_where_it_is_this_code_undamaged(drawn, copies, read):
    assert truest(drawn, copies, "nova-1") == read


@pytest.mark.parametrize(
    ("path", "kept", "added", "doubted"),
    [
        ("a.html", "<ul>", "<li>Salt & pepper</li>", True),
        ("a.xml", "<a>", "<b>1 < 2</b>", True),
        ("a.html", "<ul>", '<a href="?a=1&b=2" v-if="x && y">', False),
        ("a.html", "<li>Oil & vinegar</li>", "<li>Salt & pepper</li>", False),
        ("a.html", "<li>&copy;</li>", "<li>Salt & pepper</li>", False),
        ("a.py", "pass", "x = a & b < 2", False),
    ],
)
def test_a_bare_sign_in_new_markup_may_be_a_decoded_entity(path, kept, added, doubted):
    drawn = f"```diff\n--- a/{path}\n+++ b/{path}\n@@\n {kept}\n+{added}\n```"
    assert maybe_decoded(drawn) == (added if doubted else None)
