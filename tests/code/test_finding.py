import shutil

import pytest

from nova_core.testing import ScriptedProvider
from tests.code.shop import TOTALS, chosen, filler, message
from tests.core.driver import need, reply


@pytest.mark.parametrize("name", TOTALS)
def test_a_definition_is_found_by_the_tasks_words_in_any_language(shop, name):
    shop.write({f"src/{name}": TOTALS[name]})
    sent = message(shop, "The basket total is wrong")
    assert TOTALS[name] in sent
    assert "def step77_3" not in sent


@pytest.mark.parametrize("task", ["Le total du panier est faux", "购物车的总价不对"])
def test_a_task_in_french_or_chinese_finds_english_names(shop, task):
    shop.write({"src/cart.py": TOTALS["cart.py"]})
    assert chosen(shop, task)[0]["path"] == "src/cart.py"


def test_a_traceback_gives_whole_definitions_at_their_true_lines_with_the_imports(shop):
    text = f"import os\n\n\n{filler('a', 400)}def crash():\n    x = 1\n    boom\n\n\n"
    shop.write({"src/big.py": text + filler("b", 400)})
    line = text.split("\n").index("    boom") + 1
    task = f'Traceback:\n  File "C:\\ci\\src\\big.py", line {line}, in crash\nNameError'
    pieces = [each for each in chosen(shop, task) if each["path"] == "src/big.py"]
    assert any(each["first"] <= line - 2 and line <= each["last"] for each in pieces)
    assert any(each["first"] == 1 for each in pieces)
    assert f"line {line}" in pieces[0]["label"]


def test_what_the_likely_code_calls_comes_with_it(shop):
    caller = "from src.rates import lookup_vat\n\n\ndef basket_total():\n    return lookup_vat()\n"
    shop.write({"src/cart.py": caller, "src/rates.py": "def lookup_vat():\n    return MARK\n"})
    assert "return MARK" in message(shop, "basket_total is wrong")


def test_a_small_project_goes_whole_but_for_its_ignore_files(nova):
    nova.finders = None
    nova.write({"README.md": "Read me\n", "lib/x.js": "let x;\n"})
    nova.run("init")
    assert {each["path"] for each in chosen(nova, "Hm")} == {"app.py", "README.md", "lib/x.js"}


def test_the_index_follows_edits_and_holds_no_text(shop, private_home):
    shop.write({"private/cart.py": TOTALS["cart.py"], ".novaignore": "private/\n"})
    assert "MARK" not in message(shop, "The basket total is wrong")
    (index,) = (private_home / "cache" / "code").iterdir()
    assert not any(word in index.read_bytes() for word in (b"step1", b"part1", b"basket"))
    shop.write({"pkg/part7.py": TOTALS["cart.py"]})
    warm = chosen(shop, "The basket total is wrong")
    assert warm[0]["path"] == "pkg/part7.py"
    index.write_bytes(index.read_bytes()[:-99])
    assert chosen(shop, "The basket total is wrong") == warm
    shutil.rmtree(private_home / "cache")
    assert chosen(shop, "The basket total is wrong") == warm


def test_the_model_can_ask_for_an_outline_and_a_definition(shop):
    shop.write({"Cart.java": TOTALS["Cart.java"]})
    asked = need("pkg/part3.py:outline", definitions=["Cart.basketTotal", "absent"])
    sent = shop.fix(asked, reply("DONE")).sent[1]
    assert "5-6 function step3_1" in sent
    assert "return MARK;" in sent
    assert "No definition of absent" in sent


def test_what_only_a_test_package_defines_is_found_far_down_its_file(shop):
    server = "class LiveServer:\n    port = MARK\n"
    shop.write({"lib/test/cases.py": filler("helper", 400) + server})
    shop.write({"lib/server.py": "def live_server_port():\n    return 80\n"})
    assert server in message(shop, "LiveServer keeps its port")
    assert server in shop.fix(need(definitions=["LiveServer"]), reply("DONE")).sent[1]


def test_a_called_name_comes_before_code_that_shares_words(shop):
    window = "def calc_window(calc, result):\n    return calc.gives(result) + calc.half\n"
    number = "class Ratio:\n" + "".join(
        f"    def {name}(cls, p, q):\n" + "        p = p * q + MARK\n" * 20
        for name in ("__add__", "__mul__", "__new__")
    )
    shop.write({"plot/window.py": window, "core/numbers.py": filler("n", 90) + number})
    best = chosen(shop, "Ratio('0.5', '100') gives a calc result of half")[0]
    assert (best["path"], best["label"]) == ("core/numbers.py", "the task names Ratio")


def test_a_message_with_its_values_filled_in_leads_to_the_code_that_emits_it(shop):
    emits = 'def guard(n):\n    raise OSError(f"only {n} seats are left on {MARK} tonight")\n'
    shop.write({"src/a.py": filler("a", 90) + emits, "src/seats.py": filler("seats_left")})
    best = chosen(shop, "I get: only 3 seats are left on LH12 tonight")[0]
    assert best["label"] == "has a message that the task quotes"


def test_an_option_leads_to_its_table_and_on_to_its_function(shop):
    action = "def plain(value):\n    return MARK\n\n\n"
    table = 'OPTIONS = {\n    "no-tint": plain,\n}\n'
    shop.write({"src/cli.py": action + filler("a", 400) + table})
    sent = message(shop, "With --no-tint I still get colours")
    assert all(text in sent for text in (action.strip(), table))


def test_a_matching_test_leads_to_what_it_calls(shop):
    case = "def test_leap_years_have_an_extra_day():\n    assert span_of(2024) == 366\n"
    shop.write({"tests/test_x.py": case, "src/y.py": "def span_of(y):\n    return MARK\n"})
    assert "return MARK" in message(shop, "Leap years lack their extra day")


def test_common_words_alone_bring_nothing(shop):
    shop.write({"main.py": "def run():\n    # fix the bug if it does not work\n    return 1\n"})
    assert chosen(shop, "Please fix the bug, it does not work") == []
    shop.write({"log.py": "def show(message):\n    crash(message)\n"})
    assert chosen(shop, "A weird crash, and the message is confusing") == []


def test_a_precise_task_does_not_fill_the_message(shop):
    shop.write({"src/cart.py": TOTALS["cart.py"]})
    assert {x["path"] for x in chosen(shop, "basket_total returns a bad value")} == {"src/cart.py"}


def test_the_test_to_extend_comes_with_any_that_asserts_the_fault(shop):
    near = "def test_sum():\n    assert basket_total([1]) == 1\n"
    pinned = 'def test_page():\n    assert page() == "you owe us nothing at all"\n'
    cases = f"from src.cart import basket_total\n\n\n{filler('test_a', 400)}{near}"
    shop.write({"src/cart.py": TOTALS["cart.py"], "tests/test_cart.py": cases})
    shop.write({"tests/test_web.py": filler("test_b", 400) + pinned})
    sent = message(shop, 'basket_total is off, so I see "you owe us nothing at all"')
    assert all(text in sent for text in ("from src.cart import", near, pinned))
    assert "test_a_200" not in sent


@pytest.mark.parametrize(
    ("name", "before", "line", "after"),
    [
        ("a.py", 'def basket_total():\n    """Sums.\n\n', "    ", '    """\n    return MARK\n'),
        ("a.rs", "/// Sums.\n///\n", "/// ", "/// End.\nfn basket_total() {\n    MARK\n}\n"),
        ("a.js", "/**\n * Sums.\n *\n", " * ", " */\nfunction basketTotal() {\n  MARK;\n}\n"),
    ],
)
def test_a_long_comment_folds(shop, name, before, line, after):
    shop.write({name: before + f"{line}A long story of how it came to be.\n" * 40 + after})
    sent = message(shop, "The basket total is wrong")
    assert all(text in sent for text in ("Sums.", "folded lines of comment", after))
    assert sent.count("A long story") <= 4
    assert message(shop, "A typo in the docs of the basket total").count("A long story") == 40


def test_no_excerpt_ends_at_the_start_of_a_function(shop):
    shop.write({"src/big.py": filler("a", 900) + TOTALS["cart.py"][13:] + filler("b", 900)})
    sent = message(shop, "basket_total is wrong")
    assert "MARK" in sent
    assert sent.count("(value):") == sent.count("return value") < 1800


def test_a_long_chain_of_branches_is_cut_only_between_branches(shop):
    steps = "".join(f"    step_{n}(argv, argc);\n    if (failed) stop();\n" for n in range(9))
    options = [*(f"flag{n}" for n in range(40)), "no-tint", *(f"mode{n}" for n in range(40))]
    branches = [f'  }} else if (is("{x}")) {{\n{steps}    done_{x[:2]}();\n' for x in options]
    shop.write({"main.c": f"int main() {{\n  if (0) {{\n{''.join(branches)}  }}\n}}\n"})
    shop.configure(protocol={"maxContextChars": 6000})
    sent = message(shop, "With --no-tint I still get colours")
    assert branches[40] in sent
    assert sent.count("else if") == sent.count("done_") < 10


def test_one_long_chain_of_calls_is_not_too_long_to_send(shop):
    names = [*(f"flag{n}" for n in range(300)), "no-tint", *(f"mode{n}" for n in range(300))]
    calls = "".join(f'        .arg(\n            Arg::new("{x}"),\n        )\n' for x in names)
    shop.write({"src/cli.rs": f"fn build() -> App {{\n    App::new()\n{calls}}}\n"})
    shop.configure(protocol={"maxContextChars": 6000})
    assert 'Arg::new("no-tint")' in message(shop, "With --no-tint I still get colours")


def test_a_long_header_of_imports_gives_way_in_a_small_message(shop):
    header = "".join(f"import library_{n}\n" for n in range(130))
    shop.write({"src/cart.py": header + "\n\n" + TOTALS["cart.py"][13:] + filler("a", 400)})
    assert header in message(shop, "basket_total is wrong")
    shop.configure(protocol={"maxContextChars": 10_000})
    sent = message(shop, "basket_total is wrong")
    assert ("MARK" in sent, "library_" in sent) == (True, False)


def test_the_first_indexing_of_a_large_project_shows_its_progress(shop):
    shop.write({f"more/m{n}.py": "x = 1\n" for n in range(400)})
    result = shop.run("context", "likely", "step1_1", "--provider", "scripted")
    assert "Indexing the code" in result.err


def test_a_called_name_with_many_definitions_comes_before_shared_words(shop):
    shop.write({f"src/plugin{n}.py": "def render(x):\n    return x\n" for n in range(9)})
    shop.write({"src/date.py": "def render(date):\n    return str(date.year) + MARK\n"})
    wordy = "def short_year_digits(year, digits):\n    return short(year, digits)\n"
    shop.write({"src/year_digits.py": wordy})
    best = chosen(shop, "render() gives a short year too few digits")[0]
    assert (best["path"], best["label"]) == ("src/date.py", "the task names render")


def test_a_few_words_in_a_row_are_no_quoted_message(shop):
    usage = 'def usage():\n    print("copies the input to its output, in colour, line by line")\n'
    shop.write({"src/cli.py": usage, "src/cart.py": TOTALS["cart.py"]})
    found = chosen(shop, "basket_total should pass the input to its caller")
    assert not any("quotes" in each["label"] for each in found)


def test_an_option_leads_on_to_the_code_that_reads_what_it_sets(shop):
    sets = 'def parse(word):\n    if word == "--no-tint":\n        state.keep_plain = True\n\n\n'
    reads = "def show():\n    return MARK if state.keep_plain else 0\n\n\n"
    shop.write({"src/cli.py": reads + filler("a", 400) + sets + filler("b", 400)})
    shop.configure(protocol={"maxContextChars": 6000})
    assert "MARK" in message(shop, "With --no-tint I still get colours")


def test_in_a_small_box_a_large_file_comes_as_its_likeliest_parts(shop, monkeypatch):
    rounding = "def cents(basket):\n    return round(basket.total, MARK)\n\n\n"
    shop.write({"src/money.py": filler("a", 900) + rounding + filler("b", 900)})
    monkeypatch.setattr(ScriptedProvider, "message_limit", 10_000)
    script = need("pkg/part1.py:1-2"), need("src/money.py"), need("src/money.py")
    *_, best, next_best = shop.fix(*script, task="The basket total is a cent off").sent
    assert all(text in best for text in (rounding, "its likeliest parts"))
    assert "More follows" not in best
    assert ("MARK" in next_best, "(value):" in next_best) == (False, True)


def test_no_such_part_is_a_mere_opening(shop, monkeypatch):
    methods = "".join(
        f"    def turn_{n}(self):\n" + f"        self.left_{n} += self.right\n" * 80
        for n in range(9)
    )
    rounding = "def cents(basket):\n" + "    basket.total = round(basket.total)\n" * 190
    shop.write({"src/money.py": f"{rounding}\n\nclass Basket:\n{methods}"})
    monkeypatch.setattr(ScriptedProvider, "message_limit", 10_000)
    script = need("pkg/part1.py:1-2"), need("src/money.py")
    sent = shop.fix(*script, task="The basket total is a cent off").sent[-1]
    assert "its likeliest parts" in sent
    assert "class Basket:\n```" not in sent


@pytest.mark.parametrize(("other", "is_whole"), [("1-9", False), ("1-1200", True)])
def test_a_file_is_not_cut_down_for_an_answer_that_is_long_anyway(
    shop, monkeypatch, other, is_whole
):
    shop.write({"src/money.py": filler("a", 260), "src/other.py": filler("b", 400)})
    monkeypatch.setattr(ScriptedProvider, "message_limit", 10_000)
    script = need("pkg/part1.py:1-2"), need("src/money.py", f"src/other.py:{other}")
    sent = "".join(shop.fix(*script, *["FILE_RECEIVED"] * 3 * is_whole, task="Mend a_7").sent)
    assert all(f"def a_{n}(" in sent for n in range(260)) == is_whole


def test_a_test_that_passes_the_tasks_option_comes_along(shop):
    case = 'def test_seven():\n    assert call("show --no-tint a.txt") == MARK\n'
    shop.write({"src/cli.py": 'def parse(word):\n    return word == "--no-tint"\n'})
    shop.write({"tests/test_cli.py": filler("test_tint_colours", 200) + case})
    assert case in message(shop, "With --no-tint I still get colours")


@pytest.mark.parametrize(
    ("path", "top"),
    [
        ("basket_total.py", "# Code generated by stubs. DO NOT EDIT.\n"),
        ("basket_total.py", "# Merged from the modules. Please don't edit it directly.\n"),
        ("single_include/basket_total.py", ""),
    ],
)
def test_generated_code_stands_aside(shop, path, top):
    everything = top + TOTALS["cart.py"] + filler("basket_total", 8000)
    shop.write({path: everything, "src/cart.py": TOTALS["cart.py"]})
    assert chosen(shop, "basket_total is wrong")[0]["path"] == "src/cart.py"


def test_what_lies_above_a_late_import_is_found(shop):
    steps = "".join(f"step_{n} = {n}\n\n" for n in range(300))
    shop.write({"src/job.py": f"basket_total = MARK\n\n{steps}import os\n"})
    assert "basket_total = MARK" in message(shop, "basket_total is wrong")


def test_a_name_is_found_in_a_language_of_which_the_project_has_little(shop):
    wordy = "def total_of(basket):\n    return basket.total\n"
    shop.write({"web/static/cart.ts": TOTALS["cart.ts"], "pkg/basket.py": wordy})
    assert TOTALS["cart.ts"] in message(shop, "basketTotal() is wrong")


def test_code_above_the_imports_comes_with_them_but_a_licence_does_not(shop):
    licence = "// Licensed to all who read this line, under the usual terms.\n" * 8
    top = "mod macros;\n\nuse std::cmp;\n\n"
    rest = "".join(f"fn step{n}(value: i32) -> i32 {{\n    value * {n}\n}}\n\n" for n in range(400))
    shop.write({"src/cart.rs": licence + top + TOTALS["cart.rs"] + rest})
    sent = message(shop, "basket_total() is wrong")
    assert top in sent
    assert "Licensed" not in sent


def test_likely_code_takes_the_place_of_the_list_of_huge_files(shop):
    shop.write({"src/cart.py": TOTALS["cart.py"], "data/rows.txt": "a row\n" * 20_000})
    assert "rows.txt (120 KB)" in shop.run("fix", "--dry-run", "The basket total is wrong").out
    assert "rows.txt (" not in message(shop, "The basket total is wrong")


def test_a_quoted_operator_leads_to_the_code_that_reads_it(shop):
    reading = 'def merge(token):\n    return token == "|="\n'
    shop.write({"src/reader.py": filler("a", 400) + reading + "\n\n" + filler("b", 400)})
    best = chosen(shop, "The reader rejects `|=`")[0]
    assert (best["path"], best["label"]) == ("src/reader.py", "has the key |=")


def test_a_message_between_backticks_leads_to_its_code(shop):
    emits = (
        "function guard(n) {\n  throw new Error(`only ${n} seats are left on this flight`);\n}\n"
    )
    shop.write({"src/a.js": emits, "src/seats.py": filler("seats_left_flight")})
    best = chosen(shop, "I get: only 3 seats are left on this flight")[0]
    assert (best["path"], best["label"]) == ("src/a.js", "has a message that the task quotes")


def test_a_short_message_is_found_across_its_value(shop):
    emits = 'def guard(n):\n    raise OSError(f"seat {n!r} is taken")\n'
    shop.write({"src/a.py": filler("a", 90) + emits})
    shop.write(
        {"src/0.py": filler("a", 90) + emits.replace("seat {n!r} is taken", "taken is seat")}
    )
    assert chosen(shop, "Booking says: seat 'aisle' is taken")[0]["path"] == "src/a.py"


@pytest.mark.parametrize(
    ("task", "path", "code"),
    [
        (
            "history-limit has no effect",
            "src/a.py",
            'def one():\n    return get("history-limit")\n',
        ),
        ("core.editor has no effect", "src/a.py", 'def one():\n    return get("core.editor")\n'),
        ("Files in .mjs are skipped", "src/a.py", 'def one(x):\n    return x.endswith(".mjs")\n'),
        ("max-age is lost", "src/a.go", 'type A struct {\n\tOne int `json:"max-age"`\n}\n'),
    ],
)
def test_a_key_needs_no_quotes_in_the_task(shop, task, path, code):
    shop.write({path: code})
    best = chosen(shop, task)[0]
    assert (best["path"], best["label"][:11]) == (path, "has the key")


def test_a_changelog_comes_only_if_the_task_is_about_it(shop):
    log = "# Changelog\n\n" + "- The basket total was wrong, and is mended.\n" * 9
    shop.write({"src/cart.py": TOTALS["cart.py"], "CHANGELOG.md": log})
    assert "is mended" not in message(shop, "The basket total is wrong")
    assert "is mended" in message(shop, "The changelog repeats the basket total")


def test_an_example_is_main_code_for_a_task_about_the_examples(shop):
    shop.write({"src/cart.py": TOTALS["cart.py"], "examples/cart.py": TOTALS["cart.py"]})
    assert chosen(shop, "The basket total is wrong")[0]["path"] == "src/cart.py"
    assert chosen(shop, "The basket total of the example is wrong")[0]["path"] == "examples/cart.py"


def test_a_functions_declaration_comes_with_it(shop):
    others = "".join(f"int other_{n}(int value);\n\n" for n in range(900))
    shop.write({"src/cart.c": "int tally(int *basket) {\n  return total(basket);\n}\n"})
    shop.write({"src/cart.h": others + "int tally(int *items);\n"})
    shop.write({f"src/use{n}.c": f"int use{n}() {{\n  return tally(0);\n}}\n" for n in range(3)})
    shop.configure(protocol={"maxContextChars": 6000})
    assert "int tally(int *items);" in message(shop, "The basket total is wrong")


def test_a_part_says_which_function_it_lies_in_and_that_it_goes_on(shop):
    steps = "".join(f"\tstep_{n}(argv, argc)\n\tcheck_{n}(argv)\n\n" for n in range(400))
    middle = '\tif is("no-tint") {\n\t\tMARK()\n\t}\n\n'
    shop.write({"main.go": f"package main\n\nfunc parse() {{\n{steps}{middle}{steps}}}\n"})
    shop.configure(protocol={"maxContextChars": 6000})
    sent = message(shop, "With --no-tint I still get colours")
    assert all(text in sent for text in (middle, "in parse", "goes on"))


def test_a_region_around_a_licence_does_not_bring_it_along(shop):
    licence = "// Licensed to all who read this line, under the usual terms.\n" * 8
    rest = "".join(f"  int Step{n}(int x) {{\n    return x * {n};\n  }}\n\n" for n in range(400))
    body = f"using System;\n\n{TOTALS['Cart.java'][:-2]}\n{rest}}}\n"
    shop.write({"src/Cart.cs": f"#region License\n{licence}#endregion\n{body}"})
    sent = message(shop, "basketTotal() is wrong")
    assert ("using System;" in sent, "Licensed" in sent) == (True, False)


def test_what_follows_a_fold_begins_a_sentence(shop):
    story = "# A long story of how it came to be.\n" * 40
    end = "# The result is\n# the sum of all\n# the prices.\n"
    shop.write({"a.py": story + end + TOTALS["cart.py"][13:]})
    assert end in message(shop, "The basket total is wrong")


def test_what_precedes_a_fold_ends_a_sentence(shop):
    start = "# Gives the sum\n# of all the prices\n# in the basket,\n# without tax.\n"
    story = "# A long story of how it came to be.\n" * 40
    shop.write({"a.py": start + story + TOTALS["cart.py"][13:]})
    assert f"{start}```" in message(shop, "The basket total is wrong")


def test_a_best_match_that_is_too_long_goes_in_part_and_not_as_its_neighbours(shop):
    body = "".join(f"    width_{n} = measure(cell, {n})\n\n" for n in range(75))
    shop.write({"src/table.py": f"{filler('a', 3)}def wrap_cells(cell):\n{body}\n{filler('b', 3)}"})
    shop.configure(protocol={"maxContextChars": 6000})
    sent = message(shop, "wrap_cells fails:\n" + "10:00 worker started\n" * 130)
    assert "def wrap_cells" in sent
    assert "wrap_cells goes on below" in sent
    assert "def a_" not in sent


@pytest.mark.parametrize("export", ["module.exports = function", "export default function"])
def test_a_modules_one_export_has_the_modules_name(shop, export):
    helpers = "".join(f"function step{n}(a) {{\n  return a + {n};\n}}\n\n" for n in range(900))
    shop.write({"lib/split-query.js": f"{helpers}{export} (text) {{\n  return MARK;\n}};\n"})
    assert "the task names splitQuery" in chosen(shop, "splitQuery('a=1') throws")[0].values()


def test_a_name_leads_to_a_constant_of_one_line(shop):
    rules = [f"export const rule{n} = /{n}/;\n" for n in range(2000)]
    shop.write(
        {"src/forms.ts": "".join([*rules[:900], "export const zipCode = 1;\n", *rules[900:]])}
    )
    assert "the task names zipCode" in chosen(shop, "zipCode accepts letters")[0].values()


def test_a_task_about_no_code_gets_the_file_that_has_its_word(shop):
    shop.write({"LICENSE": "Copyright 2020\n", "pkg/days.py": "def year(day):\n    return day\n"})
    assert "Copyright 2020" in message(shop, "Update the copyright year")
