"""An option leads past its table or its setter, to the code that acts on it."""

import pytest

from tests.code.shop import TROUBLE, WORDY, chosen, filler, message

STEPS = "".join(f"    width += measure(sheet, {n})\n" for n in range(12))
ACTING = f"def lay_out(sheet, style):\n{STEPS}    if style.keep_margin:\n        return MARK\n"
OTHERS = "".join(f'    parser.add_argument("--other-{n}")\n' for n in range(6))


@pytest.mark.parametrize(
    ("entry", "hint"),
    [
        (
            f'def declare(parser):\n{OTHERS}    parser.add_argument("--keep-margin")\n',
            "--keep-margin",
        ),
        (
            f'def declare(parser):\n{OTHERS}    parser.add_argument("--roomy",\n'
            '        dest="keep_margin")\n',
            "--roomy",
        ),
        ("def set_roomy(style, on):\n    style.keep_margin = on\n", "set_roomy(True)"),
    ],
)
def test_the_condition_that_reads_an_option_comes(crowded, entry, hint):
    layout = f"{WORDY}{filler('a', 20)}{ACTING}"
    crowded.write({"lib/style.py": entry, "billing/invoice_printer_footer.py": layout})
    assert "MARK" in message(crowded, f"{TROUBLE} with {hint}")


@pytest.mark.parametrize(
    ("path", "text", "hint"),
    [
        ("CMakeLists.txt", 'option(SHOP_WITH_INK "MARK" ON)\n', "cmake -DSHOP_WITH_INK=OFF"),
        ("Makefile", "SHOP_WITH_INK ?= MARK\n", "make SHOP_WITH_INK=0"),
        ("lib/pick.py", 'def pick(x):\n    return x == ":nth-row(" and MARK\n', "tr:nth-row(2)"),
        ("billing/stamp.js", "const tokens = {\n  QQQ: MARK,\n  hh: 2,\n};\n", "'QQQ'"),
    ],
)
def test_a_key_is_found_as_its_file_spells_it(crowded, path, text, hint):
    crowded.write({path: text})
    assert "MARK" in message(crowded, f"{TROUBLE} with {hint}")


def test_a_call_leads_through_a_table_to_a_function_of_another_name(shop):
    work = "static int f_pick(int row) {\n  return MARK;\n}\n"
    rest = "".join(f"int step{n}(int x) {{\n  return x * {n};\n}}\n\n" for n in range(500))
    table = 'struct entry natives[] = {\n  {f_pick, "_top_impl"},\n};\n'
    entry = "int top_row(int row) {\n  return _top_impl(row);\n}\n"
    shop.write({"src/natives.c": f"{work}\n{rest}{table}\n{entry}"})
    shop.configure(protocol={"maxContextChars": 5000})
    assert "MARK" in message(shop, "top_row() is wrong")


def test_a_name_with_its_module_leads_to_that_module_alone(shop):
    receiver = "class Receiver:\n    def %s(self):\n        return self.queue\n"
    shop.write({"src/mpsc/bounded.py": receiver % "recv", "src/broadcast.py": receiver % "len"})
    assert chosen(shop, "Add mpsc.Receiver.len")[0]["path"] == "src/mpsc/bounded.py"
