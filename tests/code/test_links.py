"""What must change together with the best match comes too."""

import pytest

from tests.code.shop import TOTALS, chosen, message

MODULES = "mod cart;\nmod gifts;\nmod tax;\n"
IMAGE = 'def {}(version):\n    return "{}"\n'


@pytest.fixture
def crate(shop):
    shop.write({"src/till/cart.rs": TOTALS["cart.rs"] + TOTALS["cart.rs"].replace("total", "size")})
    return shop


@pytest.mark.parametrize("parent", ["src/till/mod.rs", "src/till.rs", "src/till/lib.rs"])
def test_a_wish_in_rust_gets_the_list_that_a_new_file_must_join(crate, parent):
    crate.write({parent: MODULES})
    assert MODULES in message(crate, "Let a basket be saved for later")


def test_a_sure_match_needs_no_list_of_modules(crate):
    crate.write({"src/till/mod.rs": MODULES})
    sent = message(crate, "basket_total() is wrong")
    assert ("fn basket_total" in sent, MODULES in sent) == (True, False)
    assert MODULES in message(crate, "Add a twin of basket_total()")


@pytest.mark.parametrize(("text", "comes"), [("temurin:17-jre", True), ("standard", False)])
def test_a_string_that_is_written_out_twice_brings_its_other_place(shop, text, comes):
    shop.write({"build/choose.py": IMAGE.format("pick_base", text)})
    shop.write({"cli/jars.py": IMAGE.format("fallback", text)})
    paths = {each["path"] for each in chosen(shop, "pick_base() should know newer releases")}
    assert ("build/choose.py" in paths, "cli/jars.py" in paths) == (True, comes)
