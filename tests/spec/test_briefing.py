import pytest

from nova_spec.briefing import summary
from nova_spec.contracts import Contracts, Options
from nova_spec.documents import Document
from tests.spec.rig import block


def test_the_reader_gets_summary_assumptions_open_points_and_guards(at_pc1):
    brief = at_pc1("show").out
    for expected in (
        "5 requirements (4 must, 1 should)",
        "12 person-days (the request allows 15 person-days)",
        "- Amounts have two decimals.",
        "- Which bank's CSV layout comes first?",
        "coverage passed",
    ):
        assert expected in brief
    assert at_pc1("show", "REQ-2").out.startswith("### REQ-002: Warn")
    assert "Nothing depends" in at_pc1("impact", "estimate").out


def test_a_long_difference_points_to_the_whole(at_pc1):
    at_pc1("amend", "estimate", "--comment", "Detail")
    longer = block("framing.estimate", "in week 4.", "in week 4." + "\nmore" * 200)
    assert "show framing.estimate --diff" in at_pc1("run", replies=[longer], expect=3).out
    assert at_pc1("show", "estimate", "--diff", "--version", 2).out.count("+more") == 200


@pytest.mark.parametrize(
    ("text", "count"), [("- one", 3), ("- a\n" * 9, 5), ("One. Two. Three\nwraps. Four.", 4)]
)
def test_a_summary_has_three_to_five_lines(text, count):
    kind = Contracts(Options()).kinds["framing.risks"]
    assert len(summary(Document(kind, f"## Summary\n{text}\n"))) == count
