"""Beside one sure match, code and tests that only share a word with the task stay at home."""

import pytest

from tests.code.shop import TOTALS, TROUBLE, WORDY, chosen, filler, message

PRECISE = "basket_total rounds a voucher wrongly"
VAGUE = "The voucher is rounded wrongly"


@pytest.fixture
def vouchers(shop):
    printing = "".join(
        f"def print_{part}(page, voucher):\n" + f"    page.add(page.{part}, page.width)\n" * 30
        for part in ("head", "body")
    )
    shop.write({f"paper/sheet{n}.py": printing for n in range(6)})
    shop.write({"src/cart.py": TOTALS["cart.py"]})
    return shop


def paths(nova, task):
    return {each["path"] for each in chosen(nova, task)}


def test_a_shared_word_brings_code_only_where_nothing_is_sure(vouchers):
    assert paths(vouchers, PRECISE) == {"src/cart.py"}
    assert "paper/sheet0.py" in paths(vouchers, VAGUE)


def test_a_caller_comes_beside_a_sure_match(vouchers):
    caller = "def check_out(till):\n    return till.charge(basket_total(till.items))\n\n\n"
    vouchers.write({"src/till.py": filler("a", 300) + caller})
    assert paths(vouchers, PRECISE) == {"src/cart.py", "src/till.py"}


def test_only_the_sure_matchs_tests_come(vouchers):
    own = "from src.cart import basket_total\n\n\ndef test_sum():\n    assert basket_total([1])\n"
    stray = "def test_voucher_rounds():\n    assert print_head(page, voucher)\n"
    vouchers.write({"tests/test_cart.py": own, "tests/test_sheet0.py": stray})
    assert paths(vouchers, PRECISE) == {"src/cart.py", "tests/test_cart.py"}
    assert "tests/test_sheet0.py" in paths(vouchers, VAGUE)


def test_a_small_function_does_not_come_alone_for_one_faint_word(shop):
    stray = "def paper_width(tray):\n" + "    tray.size += tray.long + tray.margin_of_a_page\n" * 3
    body = "    tray.size += tray.width * tray.height\n" * 60
    others = [f"def turn_{n}(tray):\n{body}" for n in range(12)]
    shop.write({"src/printer.py": WORDY + "\n\n".join([*others[:6], stray, *others[6:]])})
    shop.configure(protocol={"maxContextChars": 10_000})
    sent = message(shop, TROUBLE)
    assert "def print_invoice_head" in sent
    assert "def paper_width" not in sent


def test_a_banner_in_a_named_class_is_not_its_definition(shop):
    banner = "    /*\n" + f"    /{'*' * 60}\n    /* Part NUMBER\n    /{'*' * 60}\n" + "     */\n\n"
    method = "    void stepNUMBER() {\n" + "        counter += width * height;\n" * 40 + "    }\n\n"
    body = "".join((banner + method).replace("NUMBER", str(n)) for n in range(30))
    shop.write({"src/Voucher.java": f"class VoucherBook {{\n    int pages;\n\n{body}}}\n"})
    shop.configure(protocol={"maxContextChars": 10_000})
    sent = message(shop, "`VoucherBook` has too few pages")
    assert "int pages;" in sent
    assert all(f"step{n}()" in sent for n in range(30) if f"Part {n}\n" in sent)


def test_one_shared_word_brings_nothing_beside_a_named_class(shop):
    window = "def calc_caption(window):\n" + "    window.calc(window.width, 100)\n" * 20
    number = "class Ratio:\n" + "".join(
        f"    def {name}(cls, p, q):\n" + "        p = p * q + 1\n" * 40
        for name in ("__new__", "__add__", "__mul__")
    )
    shop.write({"plot/window.py": window, "core/numbers.py": number})
    assert paths(shop, "Ratio('0.5', '100') calc is wrong") == {"core/numbers.py"}
    assert paths(shop, "The calc is wrong") == {"plot/window.py"}


def test_the_words_of_a_message_that_is_found_bring_no_other_code(crowded):
    said = "the invoice printer drops the footer of a long receipt"
    crowded.write({"src/guard.py": f'def guard():\n    raise OSError("{said}")\n'})
    assert paths(crowded, f'I get "{said}" although all is fine') == {"src/guard.py"}


def test_a_constructor_is_used_where_its_class_is(shop):
    till = "class Till:\n    def __init__(self):\n        raise OSError('no coins are left here')\n"
    heir = "class Tray(Box):\n    def make(self):\n" + "        super().__init__(self.long)\n" * 12
    user = "def open_shop(day):\n" + "    day.add(Till(day.first, day.last))\n" * 12
    shop.write({"src/till.py": till + filler("a", 90) + heir + filler("b", 90) + user})
    sent = message(shop, 'The message "no coins are left here" is confusing')
    assert "def open_shop" in sent
    assert "class Tray" not in sent


def test_the_parts_of_a_named_function_are_one_sure_match(shop):
    step = "    if items.kind == {}:\n" + "        total += items.price * basket.voucher\n" * 25
    steps = "".join(step.format(n) for n in range(5))
    others = "".join(f"def other_{n}(tray):\n" + "    tray.a += tray.b\n" * 20 for n in range(12))
    shop.write({"src/cart.py": f"def basket_total(items):\n{steps}\n\n{others}"})
    sent = message(shop, PRECISE)
    assert steps in sent
    assert "def other_11(" not in sent


def test_a_faint_match_brings_no_imports_into_a_small_box(shop):
    header = "import paper_mill\n\n\n"
    faint = "def fold(receipt):\n" + "    receipt.footer = receipt.long\n" * 9
    shop.write({"src/printer.py": WORDY, "far/fold.py": header + faint + filler("a", 90)})
    shop.configure(protocol={"maxContextChars": 6000})
    sent = message(shop, TROUBLE)
    assert faint in sent
    assert "import paper_mill" not in sent


def test_two_words_that_make_one_name_are_no_accident(shop):
    shop.write({f"pkg/uses{n}.py": f"gift_{n} = card_{n} = 1\n" for n in range(110)})
    redeem = "def use_gift_card(gift_card):\n" + "    gift_card.left -= gift_card.spent\n" * 9
    shop.write({"src/cart.py": TOTALS["cart.py"], "src/extras.py": redeem})
    assert "src/extras.py" in paths(shop, "basket_total ignores a gift card")
