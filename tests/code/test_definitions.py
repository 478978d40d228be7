"""Definitions as people write them: the index knows their file, and the outline their lines."""

import pytest

from nova_code.finding.defined import defined_names
from nova_code.finding.outlines import outline
from nova_code.worker import Worker
from tests.code.shop import TROUBLE, message
from tests.core.driver import need, reply

WRITTEN = [
    ("a.c", "static int advance(struct roll *r)\n{\n  return step(r);\n}\n"),
    ("a.c", "static int\nadvance (int roll,\n         int by)\n{\n  return step(roll);\n}\n"),
    ("a.c", "int FEED_CALL advance(int roll) {\n  return step(roll);\n}\n"),
    ("a.c", "#define advance(roll) step(roll)\n"),
    ("a.c", "typedef struct {\n  struct step *next;\n} advance;\n"),
    ("a.cpp", "std::size_t Feed::advance() const {\n  return step();\n}\n"),
    ("a.ipp", "template <class A, int B>\nvoid Feed<A, B>::advance() {\n  step();\n}\n"),
    ("a.hpp", "class step;\nclass Feed {\n  int advance() const FEED_NOEXCEPT { return 1; }\n};\n"),
    ("a.hpp", "auto advance(int roll) -> int { return step(roll); }\n"),
    (
        "a.hpp",
        "template <typename Roll, typename T>\nconstexpr auto advance(T*)\n"
        "    -> decltype(typename Roll::template kind<T>().turn(\n"
        "                    std::declval<const T&>(), std::declval<Roll&>()),\n"
        "                true) {\n  return step();\n}\n",
    ),
    ("a.hpp", "class FEED_API advance : public step {\n  int roll;\n};\n"),
    ("a.hpp", "enum class advance { slow, quick };\n"),
    ("A.java", "class A {\n  int advance() throws Jam\n  {\n    return step();\n  }\n}\n"),
    ("A.java", "class A {\n  @Override int advance() { return new step() {}.size; }\n}\n"),
    ("A.cs", "class A\n{\n  T advance<T>(T roll) where T : Roll\n  {\n    step(roll);\n  }\n}\n"),
    ("A.cs", "class A\n{\n  public int advance(int roll) => step(roll);\n}\n"),
    ("a.js", "Feed.prototype.advance = function (roll) {\n  const step = 1;\n  return step;\n};\n"),
    ("a.js", "function feed() {}\nconst advance = roll => step(roll,\n  1)\n"),
    ("a.js", "module.exports = {\n  advance: function () {\n    step()\n    if (x) {}\n  }\n}\n"),
    ("a.ts", "class A {\n  advance<T>({ a }: T): Roll<T> {\n    return step(a);\n  }\n}\n"),
    ("a.go", "package a\n\ntype (\n\tadvance struct {\n\t\tstep int\n\t}\n)\n"),
    ("a.rs", "pub const fn advance() -> u8 {\n    step()\n}\n"),
    ("a.rs", "cfg_feed! {\n    pub fn advance() {\n        step!{ 1 }\n    }\n}\n"),
    ("a.rb", "def self.advance(roll)\n  step(roll)\nend\n"),
    ("a.kt", "private fun advance(roll: Int): Int {\n  return step(roll)\n}\n"),
    ("a.py", 'async def advance():\n    """\n    A type step is no class.\n    """\n'),
]


@pytest.fixture(scope="module")
def worker():
    return Worker()


@pytest.mark.parametrize(("path", "text"), WRITTEN)
def test_a_definition_is_told_from_what_it_only_uses(worker, path, text):
    outlined = {each.name.rpartition(".")[2] for each in outline(worker, path, text)}
    for names in (defined_names(path, text), outlined):
        assert "advance" in names
        assert "step" not in names


def test_of_two_openings_for_one_body_neither_holds_the_other(worker):
    text = "#ifdef W\nint wide(int n) {\n#else\nint main(int n) {\n#endif\n" + "  step();\n" * 90
    assert all("." not in each.name for each in outline(worker, "a.c", text + "}\n"))


def test_a_name_leads_to_a_method_whose_brace_has_a_line_of_its_own(crowded):
    method = "class Feed\n{\n  int AdvanceRoll(int roll)\n  {\n    return MARK;\n  }\n}\n"
    crowded.write({"paper/Feed.cs": method})
    caller = "class Printer\n{\n  void PrintInvoice()\n  {\n    AdvanceRoll(1);\n  }\n}\n"
    crowded.write({f"billing/Printer{n}.cs": caller for n in range(20)})
    assert "MARK" in message(crowded, f"{TROUBLE}\n\nIn AdvanceRoll, I think")


def test_a_name_leads_to_a_language_of_which_the_project_has_little(crowded):
    crowded.write(
        {"tools/feed.go": "package tools\n\nfunc advanceRoll() int {\n\treturn MARK\n}\n"}
    )
    assert "MARK" in message(crowded, f"{TROUBLE}\n\nIn advanceRoll, I think")


def test_a_model_gets_a_definition_that_a_macro_wraps(shop):
    shop.write({"src/feed.rs": "\n\ncfg_feed! {\n    fn advance() {\n        MARK\n    }\n}\n"})
    sent = shop.fix(need(definitions=["advance"]), reply("DONE")).sent[1]
    assert "FILE src/feed.rs (lines 4-6 of 7)" in sent


def test_an_example_in_a_comment_is_not_in_the_outline(worker):
    text = "/*\nUse it so:\n\nfunc example() {\n\tstep()\n}\n*/\npackage feed\n"
    assert outline(worker, "doc.go", text) == []


def test_a_definition_comes_before_the_files_that_are_asked_for_with_it(shop):
    shop.write({"feed.py": "def advance():\n    return MARK\n"})
    sent = shop.fix(need("pkg/part1.py", definitions=["advance"]), reply("DONE")).sent[1]
    assert sent.index("MARK") < sent.index("step1_0")
