import pytest

from tests.code.shop import TROUBLE, chosen, filler, message

CLOSED = "The accounting month has been closed already."
ACCOUNTS = "".join(f"def account_month_{n}(account):\n    return account\n\n\n" for n in range(99))


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("src/Strings.resx", f'<data name="Err42">\n  <value>{CLOSED}</value>\n</data>\n', "Err42"),
        ("src/errors.go", f'package src\n\nvar errShut = errors.New("{CLOSED}")\n', "errShut"),
        ("src/texts.py", f'SHUT = (\n    "{CLOSED}"\n)\n', "SHUT"),
        ("src/en.properties", f"too_late={CLOSED}\n", "too_late"),
    ],
)
def test_a_message_leads_through_its_name_to_the_code_that_emits_it(shop, path, text, name):
    book = f"def book(entry):\n    raise Refusal({name})\n\n\n"
    shop.write({path: text, "src/account.py": ACCOUNTS})
    shop.write({"src/ledger.py": filler("post", 200) + book + filler("void", 200)})
    shop.configure(protocol={"maxContextChars": 8000})
    assert book.strip() in message(shop, f'I get "{CLOSED}" for the current month')


@pytest.mark.parametrize(
    "task",
    [
        'The server answers {"errors": [{"text": "we ran out of boxes for 12, sorry"}]}',
        "pkg.errors.PackingError: we ran out of boxes for 12, sorry",
    ],
)
def test_a_pasted_error_leads_to_where_it_is_raised(shop, task):
    ship = 'def ship(n):\n    raise Stop(f"we ran out of boxes for {n}, sorry")\n\n\n'
    boxes = "def boxes_ran_out(boxes):\n    return sorry(boxes)\n"
    shop.write({"pkg/errors.py": "class PackingError(Exception):\n    code = 1\n"})
    shop.write({"pkg/dock.py": filler("load") + ship, "pkg/boxes.py": boxes})
    assert chosen(shop, task)[0]["path"] == "pkg/dock.py"


def test_a_message_of_few_words_between_its_values_counts_when_all_are_there(shop):
    check = 'def check(a, b):\n    fail(f"expected comma after {a}, found {b}")\n'
    shop.write({"pkg/grammar.py": filler("rule", 200) + check})
    best = chosen(shop, "It says expected comma after minor, found '<'")[0]
    assert "has a message that the task quotes" in best.values()


@pytest.mark.parametrize(
    ("path", "text"),
    [("src/shown.py", f"ALL = '{CLOSED}'\n"), ("templates/history.html", f"<p>{CLOSED}</p>\n")],
)
def test_a_message_is_found_whatever_it_or_its_file_is_called(shop, path, text):
    shop.write({path: text, "templates/cart.html": "<p>This month</p>\n"})
    assert text in message(shop, f'In show_orders(), reword "{CLOSED}"')


def test_a_message_that_goes_on_after_a_backslash_is_found(crowded):
    emits = 'fn feed() {\n    fail("The tray holds no paper, \\\n        so fill it up");\n}\n'
    crowded.write({"billing/tray.rs": emits})
    said = "The tray holds no paper, so fill it up"
    found = chosen(crowded, f"{TROUBLE}\n{said}")
    assert "has a message that the task quotes" in [each["label"] for each in found]
