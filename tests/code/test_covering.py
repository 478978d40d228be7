import pytest

from nova_code.finding.roles import is_test
from tests.code.shop import TOTALS, chosen, filler, message
from tests.core.driver import need, reply

JEST = "describe('basketTotal', () => {\n", "  it('{}', () => {{\n    {};\n  }});\n\n", "});\n"
RSPEC = "RSpec.describe Cart do\n", '  it "{}" do\n    {}\n  end\n\n', "end\n"


def suite(style, near):
    top, case, end = style
    others = [case.format(f"keeps rule {n}", f"check(rule_{n})") for n in range(600)]
    return "".join([top, *others[:300], near, *others[300:], end])


@pytest.mark.parametrize(
    ("source", "test", "style"),
    [("cart.ts", "test/cart.test.ts", JEST), ("cart.rb", "spec/cart_spec.rb", RSPEC)],
)
def test_a_case_that_is_made_by_a_call_comes_whole(shop, source, test, style):
    near = style[1].format("totals an empty basket", "check(EMPTY)")
    shop.write({f"src/{source}": TOTALS[source], test: suite(style, near)})
    sent = message(shop, "The total of an empty basket is wrong")
    assert near.rstrip() in sent
    assert sent.count("keeps rule") == sent.count("check(rule_") < 8


def test_a_suite_is_no_definition_of_what_it_tests(shop):
    shop.write({"test/cart.test.ts": suite(JEST, "")})
    sent = shop.fix(need(definitions=["basketTotal"]), reply("DONE")).sent[1]
    assert "No definition of basketTotal" in sent


def test_the_tests_imports_come_in_a_small_message(shop):
    header = "".join(f"from src.shelf import article_{n}\n" for n in range(12))
    near = "def test_sum():\n    assert basket_total([1]) == 1\n"
    shop.write({"src/cart.py": TOTALS["cart.py"] + filler("basket", 400)})
    shop.write({"tests/test_cart.py": f"{header}\n\n{filler('test_a', 400)}{near}"})
    shop.configure(protocol={"maxContextChars": 10_000})
    sent = message(shop, "basket_total is wrong")
    assert all(text in sent for text in (header, near))


def test_a_case_that_expects_the_message_over_several_lines_comes_along(shop):
    emits = 'def guard():\n    raise OSError("no seats are left on this flight")\n'
    expected = '"""\n    no seats are\n    left on\n    this flight\n"""'
    pinned = f"def test_z():\n    assert page() == {expected}\n"
    wordy = filler("test_guard_no_seats_left_flight", 400)
    shop.write({"src/seats.py": emits, "tests/test_seats.py": wordy + pinned})
    found = chosen(shop, 'Reword "no seats are left on this flight"')
    assert any(x["path"] == "tests/test_seats.py" and x["last"] > 1600 for x in found)


def test_of_two_alike_files_the_one_whose_test_matches_comes_first(shop):
    code = "def compute(order):\n    return order.total\n"
    case = "def test_one():\n    assert True, 'a voucher lowers the total'\n"
    shop.write({"src/alpha.py": code, "src/omega.py": code, "tests/test_omega.py": case})
    assert chosen(shop, "A voucher raises the total")[0]["path"] == "src/omega.py"


def test_a_helper_is_not_taken_for_the_nearest_case(shop):
    helper = "func emptyBasket() int {\n\treturn BasketTotal(nil)\n}\n\n"
    case = "func TestNothing(t *testing.T) {\n\tsame(t, emptyBasket(), 0)\n}\n"
    shop.write({"src/cart.go": TOTALS["cart.go"]})
    shop.write({"src/cart_test.go": f"package cart\n\n{helper}{case}"})
    sent = message(shop, "BasketTotal is wrong for an empty basket")
    assert (case in sent, helper.strip() in sent) == (True, False)


def test_no_test_comes_that_has_no_tie_to_the_task_or_its_code(shop):
    shop.write({"ui/Main.xaml": '<Button Content="Print recipt" />\n'})
    shop.write({"tests/ui/test_stock.py": "def test_count():\n    assert count() == 1\n"})
    assert [x["path"] for x in chosen(shop, 'Typo in the ui: "Print recipt"')] == ["ui/Main.xaml"]


def test_source_that_is_only_named_like_a_test_is_none(shop):
    rule = "class CartTest {\n  int apply(Cart cart) {\n    return cart.basketTotal();\n  }\n}\n"
    shop.write({"src/Cart.java": TOTALS["Cart.java"], "src/CartTest.java": rule})
    assert "FILE src/CartTest.java" not in message(shop, "basketTotal is wrong")


def test_a_sample_in_another_language_is_no_test_to_extend(shop):
    sample = "function basketTotal(items) {\n  return SAMPLE;\n}\n"
    shop.write({"src/cart.rs": TOTALS["cart.rs"], "tests/sources/cart.js": sample})
    sent = message(shop, "The basket total is wrong")
    assert ("MARK" in sent, "SAMPLE" in sent) == (True, False)


@pytest.mark.parametrize("folder", ["Shop.Core.Tests", "Tests/ShopTests", "app/src/androidTest"])
def test_a_folder_of_tests_is_known_as_each_language_names_it(folder):
    assert is_test(f"{folder}/Samples.cs")
    assert not is_test("src/SpeedTest/Samples.cs")


def test_the_file_that_calls_the_function_comes_before_those_named_like_its_file(shop):
    method = "  withGlobals() {\n    return this.parent.options;\n  }\n"
    shop.write({"lib/command.js": f"class Command {{\n{method}}}\n"})
    case = "test('{}', () => {{\n  expect(new Command().{}()).toBe(1);\n}});\n"
    topics = ("help", "parse", "alias", "usage")
    shop.write({f"tests/command.{x}.test.js": case.format("empty command", x) * 9 for x in topics})
    shop.write({"tests/options.test.js": case.format("MARK", "withGlobals")})
    shop.configure(protocol={"maxContextChars": 6000})
    assert "MARK" in message(shop, "Command.withGlobals is wrong for an empty command")


def test_a_case_between_a_files_functions_is_not_taken_for_the_code(shop):
    case = "#[test]\nfn test_empty_basket_total() {\n    assert_eq!(basket_total(&[]), 0);\n}\n\n"
    steps = "".join(f"fn step{n}() -> i32 {{\n    {n}\n}}\n\n" for n in range(200))
    shop.write({"src/cart.rs": f"{steps}{case}{steps}{TOTALS['cart.rs']}"})
    shop.configure(protocol={"maxContextChars": 3000})
    best, *others = chosen(shop, "The total of an empty basket is wrong")
    assert best["last"] == 1608
    assert "the test to extend" in [each["label"] for each in others]


@pytest.mark.parametrize(
    ("task", "comes"),
    [
        ("basket_total() counts a voucher twice", False),
        ("basket_total() has a confusing error message", True),
        ("basket_total() claims that my frozen order can be changed no longer", True),
    ],
)
def test_a_case_with_another_message_of_the_code_comes_only_if_the_task_means_it(shop, task, comes):
    refusal = "a frozen order can no longer be changed"
    guard = f'def basket_total(order):\n    if order.shut:\n        raise OSError("{refusal}")\n'
    near = "def test_sum():\n    assert basket_total(one) == 1\n"
    shop.write({"src/cart.py": guard, "tests/test_cart.py": near})
    shop.write({"tests/test_web.py": f'def test_page():\n    assert page() == "{refusal}"\n'})
    labels = [x["label"] for x in chosen(shop, task) if x["path"] == "tests/test_web.py"]
    assert bool(labels) == comes


def test_a_case_too_long_for_a_small_box_comes_as_its_start(crowded):
    checks = "".join(f"    check(basket_total([{n}]), {n})\n" for n in range(70))
    others = "".join(f"def test_rule{n}():\n    assert rule({n})\n\n\n" for n in range(9))
    crowded.write({"src/cart.py": TOTALS["cart.py"]})
    crowded.write({"tests/test_cart.py": f"{others}def test_totals():\n{checks}"})
    crowded.configure(protocol={"maxContextChars": 3500})
    sent = message(crowded, "basket_total() is wrong")
    assert "def test_totals():\n    check(basket_total([0]), 0)\n" in sent
    assert "test_totals goes on below" in sent
