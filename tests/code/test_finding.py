import os
import shutil

import pytest

from tests.core.driver import need, reply

TOTALS = {
    "cart.py": "import tax\n\n\ndef basket_total(items):\n    return sum(items) - MARK\n",
    "cart.go": "package cart\n\nfunc BasketTotal(items []int) int {\n\treturn MARK\n}\n",
    "Cart.java": "class Cart {\n  int basketTotal(int[] items) {\n    return MARK;\n  }\n}\n",
    "cart.rs": "pub fn basket_total(items: &[i32]) -> i32 {\n    MARK\n}\n",
    "cart.ts": "export const basketTotal = (items: number[]) => {\n  return MARK;\n};\n",
    "cart.rb": "def basket_total(items)\n  MARK\nend\n",
}


def filler(name, count=25):
    return "".join(
        f"def {name}_{k}(value):\n    return value * {k} + 1\n\n\n" for k in range(count)
    )


@pytest.fixture
def shop(nova):
    """Too large to go whole, and old enough to be indexed."""
    nova.finders = None
    nova.write({f"pkg/part{n}.py": filler(f"step{n}") for n in range(120)})
    for path in nova.root.rglob("*.py"):
        os.utime(path, (1e9, 1e9))
    return nova


def message(nova, task):
    result = nova.run("fix", "--dry-run", "--auto-context", "--provider", "scripted", task)
    assert result.status == 0, result.err
    return result.out


def chosen(nova, task):
    return nova.run("context", "likely", task, "--json", "--provider", "scripted").json()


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
