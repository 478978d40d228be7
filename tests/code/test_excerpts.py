"""Where an excerpt begins and ends, and what takes the room first."""

import re

from tests.code.shop import TOTALS, TROUBLE, filler, message


def last_lines(sent):
    return re.findall(r"(?m)^(?:FILE|Same file) .*\n```\n(?:.*\n)*?(.*)\n```$", sent)


def test_a_long_comment_stays_whole_if_it_speaks_of_the_task(shop):
    story = "    A long story of how it came to be.\n" * 10
    doc = f'    """Sums.\n\n{story}    A voucher counts once.\n{story}    """\n'
    shop.write({"a.py": f"def basket_total():\n{doc}    return MARK\n"})
    assert "voucher" not in message(shop, "basket_total() is slow")
    assert doc in message(shop, "basket_total() should count a voucher twice")


def test_a_doc_comment_goes_with_the_function_below_a_blank_line(shop):
    def method(name):
        return f"  /**\n   * About {name}.\n   */\n\n  {name}(x) {{\n    return x + 1;\n  }}\n\n"

    names = [*(f"a{n}" for n in range(150)), "basketTotal", *(f"b{n}" for n in range(150))]
    shop.write({"src/cart.js": f"class Cart {{\n{''.join(map(method, names))}}}\n"})
    for room in range(3000, 3400, 100):
        shop.configure(protocol={"maxContextChars": room})
        sent = message(shop, "basketTotal() is wrong")
        assert "About basketTotal" in sent
        assert {line.strip() for line in last_lines(sent)} == {"}"}


def test_no_excerpt_ends_with_the_first_line_of_a_class(shop):
    body = "".join(f"        x = step_{n}(x, {n})\n" for n in range(95))
    below = f"class Shelf:\n    def fill(self, x):\n{body}\n\n"
    shop.write({"src/cart.py": f"{TOTALS['cart.py']}\n\n{below}{filler('b', 300)}"})
    shop.configure(protocol={"maxContextChars": 3500})
    sent = message(shop, "basket_total() is wrong")
    assert "MARK" in sent
    assert ("class Shelf" in sent) == ("def fill" in sent)


def test_a_second_match_comes_before_the_small_neighbours_of_the_first(shop):
    steps = "".join(f"    width += measure(sheet, {n})\n" for n in range(70))
    shop.write({"src/cart.py": f"{filler('a', 12)}{TOTALS['cart.py'][13:]}\n\n{filler('b', 12)}"})
    shop.write({"src/sheet.py": f"def lay_out(sheet):\n{steps}    return SECOND\n"})
    shop.configure(protocol={"maxContextChars": 4500})
    sent = message(shop, "The basket total is wrong\n\nIt is the width of a sheet")
    assert ("MARK" in sent, "SECOND" in sent) == (True, True)


def test_a_tiny_file_goes_whole(crowded):
    text = f"def basket_total(items):\n    return MARK\n\n\n{filler('a', 15)}".rstrip()
    crowded.write({"src/cart.py": text})
    assert text in message(crowded, f"{TROUBLE}\n\nIt may be `basket_total`")


def test_members_named_in_full_all_come(crowded):
    steps = "".join(f"        width += measure(sheet, {n})\n" for n in range(15))
    others = "".join(f"    def step{n}(self):\n{steps}\n" for n in range(40))
    named = [f"    def {x}(self):\n{steps}        return {x.upper()}\n\n" for x in ("fold", "trim")]
    crowded.write({"src/paper.py": f"class Sheet:\n{others.join(named)}"})
    sent = message(crowded, f"{TROUBLE}\n\nSo do Sheet.fold, Sheet.trim, and print_invoice_head")
    assert ("FOLD" in sent, "TRIM" in sent) == (True, True)


def test_a_file_alone_in_its_folder_is_listed_with_the_folders_beside_it(crowded):
    crowded.write({"plugins/cart/index.py": TOTALS["cart.py"], "plugins/gifts/index.py": "a = 1\n"})
    listing = message(crowded, "basket_total() is wrong").partition("Files nearby")[2]
    assert "gifts" in listing.partition("TASK")[0]


def test_a_case_comes_whole_though_its_string_starts_at_the_margin(shop):
    case = "  it('{}', () => {{\n    check({}(`\nmilk\n\nbread\n`));\n    done();\n  }});\n\n"
    near = case.format("totals a list", "basketTotal")
    others = "".join(case.format(f"keeps rule {n}", f"rule{n}") for n in range(400))
    shop.write({"src/cart.ts": TOTALS["cart.ts"]})
    shop.write({"test/cart.test.ts": f"describe('cart', () => {{\n{others}{near}{others}}});\n"})
    sent = message(shop, "basketTotal() is wrong")
    assert near.rstrip() in sent
    assert sent.count("milk") == sent.count("done();")


def test_a_macro_above_a_function_goes_with_it(shop):
    names = [*(f"a{n}" for n in range(150)), "basket_total", *(f"b{n}" for n in range(150))]
    functions = (f"SHOP_PURE\nint {name}(int x) {{\n  return x + 1;\n}}\n\n" for name in names)
    shop.write({"src/cart.cpp": "".join(functions)})
    shop.configure(protocol={"maxContextChars": 3000})
    sent = message(shop, "basket_total() is wrong")
    assert "SHOP_PURE\nint basket_total" in sent
    assert set(last_lines(sent)) == {"}"}


def test_a_short_file_does_not_stop_a_few_lines_before_its_end(crowded):
    limits = "RECEIPT_FOOTER = (\n" + "    'the footer of a long receipt',\n" * 9 + ")\n"
    unit = "    measure('something of little interest')\n" * 3
    crowded.write({"limits.py": limits + "".join(f"\n\ndef unit_{n}():\n{unit}" for n in range(5))})
    crowded.configure(protocol={"maxContextChars": 4000})
    sent = message(crowded, f"{TROUBLE}, in print_invoice_head\nSee RECEIPT_FOOTER")
    assert "def unit_4" in sent
