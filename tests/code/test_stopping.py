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
