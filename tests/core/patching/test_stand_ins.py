"""A comment that stands for removed code is refused in any language. Other comments land."""

import pytest

from tests.core.patching.helpers import block, changed, fence, refusal

BODY = "    db = connect(cfg)\n    rows = db.fetch()\n    save(rows)\n"
HEAD, TAIL = "def run(cfg):\n", "    return len(rows)\n"
OLD = HEAD + BODY + TAIL
SAYINGS = [
    "其余逻辑保持不变",
    "loput kuten ennenkin",
    "zingine zinabaki",
    "बाकी कोड वैसा ही रहेगा",
    "τα υπόλοιπα ως έχουν",
    "ส่วนที่เหลือเหมือนเดิม",
    "business as usual",
    "the work that was already there",
]


def rewritten(new, name="m.py", old=OLD):
    return {name: old}, f"{name}\n{block(old, new)}"


@pytest.mark.parametrize("saying", SAYINGS)
@pytest.mark.parametrize(
    "layout",
    [
        HEAD + "    check(cfg)\n    # §\n",
        HEAD + "    # §\n" + TAIL,
        HEAD + "    # §\n\n    log(cfg)\n" + TAIL,
        HEAD + "    pass  # §\n",
        HEAD + '    """§"""\n',
    ],
)
def test_a_comment_in_place_of_code_is_refused(saying, layout):
    assert "placeholder" in refusal(*rewritten(layout.replace("§", saying)))


@pytest.mark.parametrize("saying", SAYINGS[:-1])
@pytest.mark.parametrize(
    "layout",
    [
        HEAD + "    # §\n    return len(rows) + 1\n",
        HEAD + "    a()\n    b()\n    c()\n    d()\n    # §\n",
    ],
)
def test_new_code_around_it_does_not_hide_it(saying, layout):
    assert "placeholder" in refusal(*rewritten(layout.replace("§", saying)))


@pytest.mark.parametrize(
    ("name", "comment"),
    [
        ("a.c", "/* § */"),
        ("a.java", "/*\n   * §\n   */"),
        ("a.jsx", "{/* § */}"),
        ("a.html", "<!-- § -->"),
        ("a.sql", "-- §"),
        ("a.el", ";; §"),
        ("a.m", "% §"),
        ("a.vb", "' §"),
        ("a.bat", "REM §"),
        ("a.md", "(§)"),
    ],
)
def test_in_any_comment_syntax(name, comment):
    old = "top {\n  one {\n    two\n  }\n  three\n}\n"
    new = f"top {{\n  zero\n  {comment.replace('§', SAYINGS[1])}\n}}\n"
    assert "placeholder" in refusal(*rewritten(new, name, old))


def test_in_a_whole_file():
    reply = f"*** Begin Patch\n*** Replace File: m.py\n+{HEAD}+    # {SAYINGS[2]}\n*** End Patch\n"
    assert "placeholder" in refusal({"m.py": OLD}, reply)
    assert "placeholder" in refusal({}, "n.js\n" + fence("a();\n// ... 其余代码 ...\n", "js"))


@pytest.mark.parametrize(
    "new",
    [
        HEAD + "    # 先检查配置\n    check(cfg)\n" + BODY + TAIL,
        HEAD + "    # 配置保持不变\n" + BODY + TAIL,
        HEAD + "    # yhdellä kutsulla\n    return store(connect(cfg).fetch())\n",
        HEAD + "    # 交给新的服务\n    return service.sync(cfg)\n",
        HEAD + BODY.replace("    ", "    # ") + TAIL,
        HEAD + "    # The caller saves the rows now.\n" + TAIL,
        HEAD + "    # 已移至 sync()\n" + TAIL,
        HEAD + "    # Больше не нужно\n" + TAIL,
        HEAD + TAIL,
    ],
)
def test_a_comment_about_code_or_its_removal_lands(new):
    assert changed(*rewritten(new)) == {"m.py": new}


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.h", "#  include <all.h>"),
        ("a.md", "# Überblick"),
        ("a.css", "--farbe: rot;"),
        ("a.rs", "#[test]"),
    ],
)
def test_what_only_looks_like_a_comment_lands(name, line):
    assert changed(*rewritten(f"{line}\n", name, "one\ntwo\nthree\n")) == {name: f"{line}\n"}
