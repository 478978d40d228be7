"""What a report has from its form, or from the reporter's computer, leads nowhere."""

import pytest

from tests.code.shop import TOTALS, chosen

ASKED = "Paste the output of `tools/survey.py` here"
VARIABLES = [f"SURVEY_{letter * 2}_DIR" for letter in "ABCDEFGHI"]
SURVEY = "def survey():\n" + "".join(f'    show("{name}")\n' for name in VARIABLES)


def paths(shop, task):
    return {each["path"] for each in chosen(shop, task)}


@pytest.fixture(autouse=True)
def project(shop):
    shop.write({"src/cart.py": TOTALS["cart.py"], "tools/survey.py": SURVEY})


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_lines_of_the_projects_own_form_are_no_clue(shop, ending):
    task = f"basket_total() is wrong\n\n{ASKED}\nNothing special."
    assert "tools/survey.py" in paths(shop, task)
    shop.write({".github/ISSUE_TEMPLATE/bug.md": f"**Your system**{ending}{ASKED}{ending}"})
    assert paths(shop, task) == {"src/cart.py"}
    assert "tools/survey.py" in paths(shop, f"{ASKED}\nIt prints nothing.")


def test_a_pasted_environment_is_no_clue_but_pasted_settings_are(shop):
    def report(names):
        return "basket_total() is wrong\n" + "".join(f"\n{name}=/tmp" for name in names)

    assert paths(shop, report([*VARIABLES, "PATH"])) == {"src/cart.py"}
    assert "tools/survey.py" in paths(shop, report(VARIABLES))


def test_a_products_name_is_no_file(shop):
    shop.write({"lib/node/index.js": "export const isReady = () => true;\n"})
    places = chosen(shop, "basket_total() is wrong\n\nI run it from Node.js.")
    assert not any("points" in each["label"] for each in places)


def test_settings_that_are_not_set_are_no_clue(shop):
    unset = "".join(f"\n{name}=<not set>" for name in VARIABLES)
    assert paths(shop, f"basket_total() is wrong\n{unset}") == {"src/cart.py"}


@pytest.mark.parametrize("word", ["x86_64", "0.25"])
def test_a_processor_or_a_number_is_a_key_only_in_the_first_line(shop, word):
    def is_a_key(task):
        return any("has the key" in each["label"] for each in chosen(shop, task))

    shop.write({"src/build.py": f'def target():\n    return "{word}"\n'})
    assert is_a_key(f'Support "{word}"')
    assert not is_a_key(f'basket_total() is wrong\n\nI have "{word}"')
