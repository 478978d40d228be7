"""The lines of a test that expect the task's message come, however small the box."""

import pytest

from nova_core.api import MessageTooLong
from tests.code.shop import chosen, filler, message

SAID = "only one seat may be kept for a child"
EMITS = f'def keep(seats):\n    raise OSError("{SAID}")\n'
TASK = f'The message "{SAID}" is confusing'
LONG_CASES = {
    "tests/test_rules.py": ("def test_rules():\n", "    assert rule_{0} == {0}\n", ""),
    "tests/rules.rs": ("#[test]\nfn rules() {\n", "    assert_eq!(rule_{0}, {0});\n", "}\n"),
    "test/RulesTest.java": (
        "class RulesTest {\n  @Test\n  void rules() {\n",
        "    try {{\n      run();\n    }} catch (Error e) {{\n      assertSame(e, {0});\n    }}\n",
        "  }\n}\n",
    ),
}


def expecting(name, text=SAID):
    return f"def test_{name}():\n    assert error_of({name!r}) == {text!r}\n\n\n"


@pytest.mark.parametrize("path", LONG_CASES)
def test_a_long_case_is_cut_round_its_assertion(crowded, path):
    top, step, end = LONG_CASES[path]
    steps = "".join(step.format(n) for n in range(1250 // len(step)))
    asserts = step.replace("rule_{0}", "error").format(f'"{SAID}"')
    crowded.write({"src/seats.py": EMITS, path: top + steps + asserts + steps + end})
    crowded.configure(protocol={"maxContextChars": 4000})
    assert asserts in message(crowded, TASK)


def test_every_case_that_expects_the_message_comes(crowded):
    cases = "".join(expecting(name) + filler(f"test_{name}", 30) for name in "abcd")
    crowded.write({"src/seats.py": EMITS, "tests/test_rules.py": cases})
    sent = message(crowded, TASK)
    assert all(expecting(name).rstrip() in sent for name in "abcd")


def test_a_case_that_expects_only_a_part_of_the_message_comes(shop):
    part = expecting("part", "kept for a child")
    shop.write({"src/seats.py": EMITS, "tests/test_rules.py": filler("test_a", 400) + part})
    assert part.rstrip() in message(shop, 'Reword the error "only one seat may be"')


def test_among_many_like_messages_the_very_one_is_found(shop):
    for n in range(8):
        shop.write({f"tests/test_a{n}.py": expecting("like", SAID.replace("child", "dog"))})
    shop.write({"src/seats.py": EMITS, "tests/test_z.py": expecting("very")})
    assert chosen(shop, TASK)[1]["path"] == "tests/test_z.py"


def test_beside_it_a_mere_namesakes_cases_stay_at_home(shop):
    shop.write({"src/seats.py": EMITS, "tests/test_rules.py": expecting("very")})
    shop.write({"tests/bus/test_seats.py": "def test_rows():\n    assert rows() == 12\n"})
    assert [x["path"] for x in chosen(shop, TASK)] == ["src/seats.py", "tests/test_rules.py"]


def test_the_assertion_stays_when_the_message_proves_too_long(shop):
    steps = "".join(f"    check(rule_{n}, {n})\n" for n in range(55))
    asserts = f"    check(error, {SAID!r})\n"
    case = f"def test_rules():\n{steps}{asserts}{steps}"
    shop.write(
        {"src/seats.py": EMITS + "    seats.count += 1\n" * 130, "tests/test_rules.py": case}
    )
    shop.configure(protocol={"maxContextChars": 12_000})
    first, second = shop.fix(MessageTooLong("Too long."), task=TASK, flags=["--auto-context"]).sent
    assert (case in first, case in second, asserts in second) == (True, False, True)
