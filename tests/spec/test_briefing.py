import sys

import click
import pytest

from nova_spec.briefing import summary
from nova_spec.contracts import Contracts, Options
from nova_spec.documents import Document
from tests.spec.rig import FRAMING, REQUEST, block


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


ODD_STARTS = [
    *("12.5 person-days are needed", "3. May is the deadline", "2) is the cheaper option"),
    *("1.2.3 is the oldest version", "-5% at most", "- 5 days of slack", "+ 3 days for tests"),
    *("*.csv and *.tsv are read", "* marks a guess", "3 * 4 days", "`__init__.py` stays empty"),
    *("> 100 users are expected", "# of users is unknown", "--force is never used"),
]


@pytest.mark.parametrize("marker", ["-", "*", "+", "1.", "2)"])
def test_a_point_loses_its_list_marker_and_nothing_else(marker):
    text = "## Summary\n" + "".join(f"{marker} {each}\n" for each in ODD_STARTS)
    kind = Contracts(Options()).kinds["framing.risks"]
    assert Document(kind, text).points("Summary") == ODD_STARTS


@pytest.mark.posix
def test_a_screen_shows_each_point_whole(nova, monkeypatch):
    points = "".join(f"- {each}\n" for each in ODD_STARTS)
    nova(
        "run",
        REQUEST,
        replies=[FRAMING.replace("- The computer is backed up.\n", points)],
        expect=3,
    )
    assert points in nova("show").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = click.unstyle(nova("show").out)
    assert [each for each in ODD_STARTS if f"\u2022 {each.replace('`', '')}" not in shown] == []


def test_figures_count_in_a_sentence_and_outline_numbers_do_not_in_a_heading():
    kind = Contracts(Options()).kinds["framing.estimate"]
    text = "# 3.5 inch disks\n## 1.1 Summary\n12.5 days are needed.\n### 2.1 **WP-1: Read *.csv**\n"
    document = Document(kind, text.replace("**", ""))
    assert (document.title, document.entries[0].title) == ("3.5 inch disks", "Read *.csv")
    assert document.points("Summary")[0] == "12.5 days are needed."
    assert Document(kind, text).entries[0].id == "WP-001"


def test_a_change_from_one_decimal_budget_to_another_is_put_to_the_person(nova):
    nova("run", REQUEST, replies=[FRAMING.replace("Total: 12", "Total: 12.5")], expect=3)
    nova("approve")
    nova("amend", "estimate", "--comment", "Recount")
    reply = block("framing.estimate", "Total: 12", "Total: 99.5")
    assert "approved it: budget" in nova("regenerate", replies=[reply], expect=3).out
