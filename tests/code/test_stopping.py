"""Beside one sure match, code and tests that only share a word with the task stay at home."""

import pytest

from tests.code.shop import TOTALS, chosen, filler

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
