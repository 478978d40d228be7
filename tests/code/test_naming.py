"""What a task calls by name comes, even where other code has more of its words."""

import pytest

from nova_code.finding.places import places
from nova_code.finding.roles import is_main_code
from tests.code.shop import TROUBLE, chosen, filler, message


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


def test_a_kind_of_file_that_is_never_searched_comes_when_it_is_named(shop):
    shop.write({"locale/fr.po": 'msgid "yesterday"\nmsgstr "MARK"\n'})
    assert "MARK" not in message(shop, "Fix yesterday")
    assert "MARK" in message(shop, "Fix yesterday in locale/fr.po")


@pytest.mark.parametrize(
    ("path", "text", "task"),
    [
        ("Cargo.toml", 'rust-version = "MARK"\n', "Raise `rust-version` for the invoice printer"),
        ("app.json", '{\n  "GraceDays": "MARK"\n}\n', "GraceDays of an invoice should be 30"),
        ("lib/about.py", 'VERSION = "MARK"\n', "VERSION should be 1.2"),
        ("lib/about.h", "#define MOST_ROLLS MARK\n", f"{TROUBLE}\n\nIs it MOST_ROLLS?"),
    ],
)
def test_a_setting_or_a_constant_leads_to_its_value(crowded, path, text, task):
    crowded.write({path: text, "lib/other.py": "x = 1\n"})
    assert "MARK" in message(crowded, task)


@pytest.mark.parametrize(
    ("template", "said"),
    [
        ("Cannot index %s with %s", "Cannot index invoice with receipt"),
        ("field %s is not set", 'It says "field invoice is not set" in the printer'),
        ("Unknown '%s' function.", "Unknown 'print_invoice_head' function."),
    ],
)
def test_a_short_message_outlasts_values_that_other_code_has(crowded, template, said):
    crowded.write({"lib/check.py": f'def check(a):\n    raise MARK("{template}" % a)\n'})
    assert "MARK" in message(crowded, said)


def test_a_message_in_a_case_leads_to_the_code_that_raises_that_case(shop):
    arm = 'Kind::LeadingZero => write!(f, "invalid leading zero in the number"),'
    shown = f"fn fmt(kind: Kind) {{\n    match kind {{\n        {arm}\n    }}\n}}\n"
    raised = "fn digits() -> Outcome {\n    MARK(Kind::LeadingZero)\n}\n"
    shop.write({"pkg/shown.rs": shown, "pkg/digits.rs": raised})
    assert "MARK" in message(shop, 'It says "invalid leading zero in the number"')


def test_a_function_that_is_too_long_for_the_box_comes_with_its_signature(crowded):
    steps = "".join(f"    if rows:\n        rows = step_{n}(rows, title)\n\n" for n in range(400))
    body = "    x = 1\n" * 60
    crowded.write({"lib/table.py": f"def tabulate(rows, MARK):\n{body}\n{steps}"})
    assert "MARK" in message(crowded, "Let tabulate() take a title for its rows")


@pytest.mark.parametrize("path", ["users.csv", "logs/debug.log", "scan.pdf"])
def test_data_stays_out_though_the_task_names_it(shop, path):
    shop.write({path: "name,MARK\n"})
    assert "MARK" not in message(shop, f"step3_1 should write {path}")


def test_a_named_file_of_imports_alone_comes(shop):
    shop.write({"lib/exports.py": "from lib.feed import MARK\n"})
    assert "MARK" in message(shop, "Fix the import in exports.py")


def test_a_constructor_is_not_a_second_name_of_its_class(shop):
    body = "class Basket {\n  Basket(int n) {\n    size = n;\n  }\n%s}\n"
    methods = "".join(f"  int step{n}() {{\n    return {n};\n  }}\n" for n in range(60))
    shop.write({"src/Basket.java": body % methods})
    labels = [each["label"] for each in chosen(shop, "`Basket` is wrong")]
    assert "the task names Basket" in labels
    assert not any("Basket and Basket" in label for label in labels)


def test_a_call_of_a_class_leads_to_its_constructor(shop):
    methods = "".join(f"    def step{n}(self):\n        return {n}\n\n" for n in range(300))
    basket = f"class Basket:\n{methods}    def __init__(self):\n        self.size = MARK\n{methods}"
    entry = "def open_basket():\n    return Basket()\n"
    shop.write({"src/store.py": f"{entry}\n\n{filler('a', 200)}{basket}"})
    shop.configure(protocol={"maxContextChars": 4000})
    assert "MARK" in message(shop, "open_basket() is wrong")


def test_a_locale_is_found_by_its_tag(crowded):
    crowded.write({f"locale/{tag}.py": f"FIRST = '{tag}!'\n" for tag in ("de", "fr")})
    sent = message(crowded, f"{TROUBLE} in the [de] locale")
    assert ("de!" in sent, "fr!" in sent) == (True, False)


@pytest.mark.parametrize(
    ("folder", "is_main"), [("src/benchmark", True), ("fuzzy", True), ("benchmarks", False)]
)
def test_a_folder_of_the_program_may_be_named_like_one_that_stands_aside(folder, is_main):
    assert is_main_code(f"{folder}/run.rs") == is_main


def test_a_helper_with_the_tasks_words_comes_beside_the_class_that_it_names(shop):
    body = "        self.open(1)\n" * 12
    doors = "".join(f"    def door{n}(self):\n{body}\n" for n in range(20))
    cashier = f"class Cashier:\n    def ring_up(self):\n        pass\n\n{doors}"
    rule = "    if voucher.expired and voucher.discount:\n        return voucher.discount + MARK\n"
    rules = f"{filler('a', 10)}def settle(voucher):\n{rule}\n\n{filler('b', 10)}"
    shop.write({"src/desk.py": cashier, "src/rules.py": rules})
    shop.configure(protocol={"maxContextChars": 4000})
    task = "Cashier.ring_up is wrong\nAn expired voucher still gives its discount."
    assert "MARK" in message(shop, task)


def test_a_field_that_is_named_in_full_comes_beside_several_such_methods(shop):
    body = "    if (receipt > 1) { footer--; }\n" * 4
    names = ("open", "load", "feed", "cut", *(f"dropFooter{n}" for n in range(60)))
    methods = "".join(f"  void {name}() {{\n{body}  }}\n\n" for name in names)
    far = "".join(f"  void turn{n}() {{\n  }}\n\n" for n in range(90))
    field = "  /** " + "So many. " * 50 + "*/\n  int zz = MARK;\n\n"
    shop.write({"Tray.java": f"class Tray {{\n{methods}{far}{field}{far}}}\n"})
    calls = ", ".join(f"Tray.{name}()" for name in names[:4])
    shop.configure(protocol={"maxContextChars": 4000})
    assert "MARK" in message(shop, f"{TROUBLE} after {calls}\nTray.zz is stale")


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("lib/{}.py", "def advance(roll):\n    return roll - {}\n"),
        ("lib/{}/roll.go", "package x\n\nfunc advance(roll int) int {{\n\treturn roll - {}\n}}\n"),
    ],
)
def test_a_function_that_is_written_with_its_module_leads_its_namesakes(shop, path, code):
    shop.write({path.format(x): code.format(x) for x in ("belt", "clock", "feed", "gear")})
    first, *_ = chosen(shop, "feed.advance skips one")
    assert (first["path"], first["label"]) == (path.format("feed"), "the task names feed.advance")


@pytest.mark.parametrize(("call", "is_named"), [("rotate(a)", True), ("std::rotate(a)", False)])
def test_a_name_of_the_standard_library_is_not_its_namesakes(shop, call, is_named):
    shop.write({"src/turn.cc": "int rotate(int a) {\n  return a;\n}\n"})
    labels = [each["label"] for each in chosen(shop, f"It crashes after {call}")]
    assert ("the task names rotate" in labels) == is_named


def test_the_standard_namespace_is_no_file():
    assert places("std::rotate is slow", ["lib/std.h"]) == []
    assert places("feed::rotate is slow", ["lib/feed.h"]) != []
