"""What a task calls by name comes, even where other code has more of its words."""

import pytest

from nova_code.finding.places import places
from tests.code.shop import filler, message

TROUBLE = "The invoice printer drops the footer of a long receipt"
WORDY = "".join(
    f"def print_invoice_{part}(printer, receipt):\n"
    + f"    printer.drop_footer(receipt.long_{part}, receipt.invoice)\n" * 12
    + "\n\n"
    for part in ("head", "body", "tail")
)


@pytest.fixture
def crowded(shop):
    """A small box, which the files with the task's words would fill many times."""
    shop.write({f"billing/invoice_printer{n}.py": WORDY for n in range(16)})
    shop.configure(protocol={"maxContextChars": 6000})
    return shop


@pytest.mark.parametrize(
    "hint",
    [
        "See lib/paper_feed.py.",
        r"See lib\paper_feed.py, I think",
        "It is in paper_feed.py...",
        "Look at the paper_feed module",
        "I think it comes from `advance`.",
    ],
)
def test_a_file_or_a_name_below_the_first_line_leads(crowded, hint):
    crowded.write({"lib/paper_feed.py": "def advance(roll):\n    return roll - MARK\n"})
    assert "MARK" not in message(crowded, TROUBLE)
    assert "MARK" in message(crowded, f"{TROUBLE}\n\n{hint}")


def test_a_plain_word_is_a_function_if_the_task_gives_its_file(crowded):
    run = "def run(roll):\n    return roll - MARK\n\n\n"
    crowded.write({"lib/feed.py": filler("a", 300) + run + filler("b", 300)})
    assert "MARK" in message(crowded, f"{TROUBLE}. Check run in feed.py")


def test_a_file_whose_name_runs_words_together_is_found(shop):
    shop.write({"web/tracinghandler.py": "def wrap(call):\n    return MARK\n"})
    assert "MARK" in message(shop, "Leave health checks out of tracing")


def test_a_method_of_a_short_class_is_found_though_its_signature_breaks(crowded):
    source = (
        "class Feed {\n  static int advanceRoll(\n      int roll) {\n    return MARK;\n  }\n}\n"
    )
    crowded.write({"billing/Feed.java": source})
    crowded.write({f"billing/Other{n}.java": "class Other {}\n" * 900 for n in range(3)})
    assert "MARK" in message(crowded, f"{TROUBLE}\n\nIn advanceRoll, I think")


def test_a_changelog_does_not_come_for_a_word_that_the_code_lacks(shop):
    shop.write(
        {"ChangeLog": "Fix the confusion of MARK\n", "pkg/link.py": "def link():\n    pass\n"}
    )
    assert "MARK" not in message(shop, "Fix the link confusion")


def test_a_file_that_is_only_imported_or_lies_elsewhere_counts_for_less():
    tasks = ("See doc/page.h", "#include <doc/page.h>", "Open build/out/page.h")
    named, imported, elsewhere = (places(task, ["doc/page.h"])[0].weight for task in tasks)
    assert named > imported > elsewhere
