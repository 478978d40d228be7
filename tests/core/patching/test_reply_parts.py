"""Every part of a reply is the patch, prose for the person, or a reason to refuse."""

import json

import pytest

from nova_core.protocol.parsing import BadReply
from nova_core.tools.table import parse_requests
from tests.core.patching.helpers import block, changed, diff, fence, new_file, plan, refusal

SHOP = "def total(items):\n    return sum(items)\n\n\ndef count(items):\n    return len(items)\n"
VIEW = "export function show(cart) {\n  const n = cart.size;\n  return String(n);\n}\n"
FILES = {"shop.py": SHOP, "web/view.js": VIEW}
TOTAL = diff("@@\n-    return sum(items)\n+    return round(sum(items))\n", "shop.py")
COUNT = diff("@@\n-    return len(items)\n+    return len(set(items))\n", "shop.py")
SHOW = diff("@@\n-  return String(n);\n+  return `${n} items`;\n", "web/view.js")
ROUNDED = {"shop.py": SHOP.replace("sum(items)", "round(sum(items))")}
BOTH = {"shop.py": ROUNDED["shop.py"].replace("len(items)", "len(set(items))")}
NEW_VIEW = VIEW.replace("String(n)", "`${n} items`")
TAX = "def tax(price):\n    return price / 5\n"
ENVELOPE = {"protocol": "nova-agent/1", "status": "PATCH_READY"}
FORMS = {
    "fenced": (fence(COUNT), fence(TOTAL)),
    "bare": (COUNT, TOTAL),
    "blocks": tuple(
        "shop.py\n" + fence(block(f"    return {old}\n", f"    return {new}\n"), "python")
        for old, new in (("len(items)", "len(set(items))"), ("sum(items)", "round(sum(items))"))
    ),
}


def through_protocol(reply):
    return parse_requests(reply, None)[0].patch


def envelope(**fields):
    return fence(json.dumps(ENVELOPE | fields) + "\n", "json")


@pytest.mark.parametrize(
    "reply",
    [
        f"{fence(TOTAL)}\nRun the migration first.\n",
        f"{TOTAL}\nRun the migration first.\n",
        f"Run the migration first.\n{fence(TOTAL)}{envelope()}",
        f"{envelope(patch=TOTAL)}\nRun the migration first.\n",
        f"Run the migration first.\n```json\n{json.dumps(ENVELOPE | {'patch': TOTAL})}",
    ],
)
def test_prose_is_on_the_plan(reply):
    assert plan(FILES, through_protocol(reply)).prose == "Run the migration first."


def test_a_field_of_the_models_own_is_prose():
    reply = envelope(patch=TOTAL, warning="Back up first.", reasoning="Hm.")
    assert plan(FILES, through_protocol(reply)).prose == "warning: Back up first."


@pytest.mark.parametrize("more", [{"patch2": COUNT}, {"files": [{"path": "t.py", "text": TAX}]}])
def test_code_in_an_unknown_field_is_not_dropped(more):
    with pytest.raises(BadReply, match="doesn't read code"):
        through_protocol(envelope(patch=TOTAL, **more))


def test_a_patch_alone_has_no_prose():
    assert not plan(FILES, f"diff --git a/shop.py b/shop.py\nindex 1..2 100644\n{TOTAL}").prose
    assert not plan(FILES, FORMS["blocks"][0] + envelope()).prose


@pytest.mark.parametrize(
    "aside",
    [
        "Before you deploy, run:\n" + fence("ALTER TABLE cart ADD qty int;\n", "sql"),
        "Then run `shop.py`:\n" + fence("python shop.py\n", "bash"),
        "**test_shop.py**\n" + fence("pytest -q\n", "bash"),
        "Use it like this:\n" + fence("total([1.2])\n", "python"),
        "`shop.py` can now be used like this:\n" + fence("total([1.2])\n", "python"),
        "**shop.py**\n" + fence(ROUNDED["shop.py"], "python"),
        "It is called from `web/view.js`:\n" + fence("  const n = cart.size;\n", "js"),
        "Running check.py prints:\n" + fence("3 passed\n", ""),
    ],
)
def test_a_block_that_is_no_file_is_shown(aside):
    reply = f"{fence(TOTAL)}\n{aside}"
    assert changed(FILES, reply) == ROUNDED
    assert plan(FILES, reply).prose == aside.strip()


@pytest.mark.parametrize(
    "named",
    [
        *(
            f"{label}\n\n{fence(TAX, 'python')}"
            for label in (
                *("lib/tax.py", "### 2. `lib/tax.py`", "**lib/tax.py** (new file)"),
                *("Neue Datei: lib/tax.py", "**新文件：lib/tax.py**", "🆕 lib/tax.py"),
                *("Create `lib/tax.py` with:", "Создайте файл `lib/tax.py`:", "新建 lib/tax.py："),
                *("lib/tax.py（新規）", "## lib/tax.py\nIt holds the rate."),
            )
        ),
        fence(TAX, "python:lib/tax.py"),
        fence(TAX, 'py title="lib/tax.py"'),
        fence(f"# lib/tax.py\n\n{TAX}", "python"),
        fence(f"# File: lib/tax.py\n{TAX}", ""),
        "1. lib/tax.py\n" + "".join(f"   {x}\n" for x in fence(TAX, "python").splitlines()),
    ],
)
def test_a_new_file_under_its_name_lands(named):
    assert changed(FILES, f"{fence(TOTAL)}\n{named}") == ROUNDED | {"lib/tax.py": TAX}
    for reply in (envelope(patch=TOTAL) + named, fence(TOTAL) + named + envelope()):
        assert changed(FILES, through_protocol(reply)) == ROUNDED | {"lib/tax.py": TAX}
    assert changed(FILES, through_protocol(named + envelope())) == {"lib/tax.py": TAX}


@pytest.mark.parametrize(
    ("name", "language", "text"),
    [
        ("deploy.sh", "bash", "#!/bin/sh\nmake\n"),
        ("requirements.txt", "text", "click\n"),
        ("Dockerfile", "dockerfile", "FROM scratch\n"),
        (".dockerignore", "", "*.pyc\n"),
        ("ci.yml", "yaml", "steps:\n- run: make\n"),
        ("a.nim", "nim", "echo 1\n"),
        ("app/[id]/page.tsx", "tsx", "export default 1;\n"),
    ],
)
def test_any_kind_of_file_may_be_a_plain_block(name, language, text):
    assert changed(FILES, f"{fence(TOTAL)}**{name}**\n{fence(text, language)}")[name] == text


@pytest.mark.parametrize("label", ["web/view.js", "view.js", "Here is the updated `web/view.js`:"])
def test_a_whole_file_replaces_only_one_that_was_read(label):
    reply = f"{label}\n{fence(NEW_VIEW, 'javascript')}"
    assert changed(FILES, reply) == {"web/view.js": NEW_VIEW}
    assert "haven't read all" in refusal(FILES, reply, unread=["web/view.js"])


def test_a_files_own_name_comment_stays():
    assert changed({"a.py": "# a.py\nx = 1\n"}, fence("# a.py\nx = 2\n", "py")) == {
        "a.py": "# a.py\nx = 2\n"
    }


CLASS = "class A {\n  int a() {\n    return 1;\n  }\n\n  int b() {\n    return 2;\n  }\n}\n"


@pytest.mark.parametrize(
    ("name", "before", "part"),
    [
        ("a.py", SHOP, "def total(items):\n    return round(sum(items))\n"),
        ("a.py", SHOP, "def count(items):\n    return len(set(items))\n"),
        ("a.py", SHOP, TAX),
        (
            "a.py",
            SHOP,
            SHOP.split("def count")[0] + "def mean(items):\n    return sum(items) / 2\n",
        ),
        ("a.py", "import os\n" + SHOP, ROUNDED["shop.py"]),
        ("a.py", "def f(a):\n    return a\n", "def g(a):\n    print(1)\n    return a * 2\n"),
        ("A.java", CLASS, "class A {\n  int b() {\n    return 3;\n  }\n}\n"),
        ("a.yml", "web:\n  port: 1\n  host: x\nlog: info\n", "web:\n  port: 2\n"),
        ("a.json", '{\n  "name": "x",\n  "port": 1\n}\n', '{\n  "port": 2\n}\n'),
        (".gitignore", "build\n", "*.log\n"),
    ],
)
def test_a_part_of_a_file_never_replaces_it(name, before, part):
    assert "only a part" in refusal({name: before}, f"**{name}**\n{fence(part, '')}")


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ("Put this in `lib/tax.py`:\n" + fence(TAX, "python"), "new file or an example"),
        ("Ändere auch web/view.js so:\n" + fence("  return n + 1;\n", "js"), "only a part"),
        ("shop.py\n" + fence(TAX, "python"), "not as the patch leaves it"),
        (f"lib/tax.py\npython\nCopy code\n{TAX}", "in no code block"),
        (
            "A.md\n"
            + fence("# A\n" + fence("make\n", "sh") + "Done.\n" + fence("x\n", "sh"), "md"),
            "end is unclear",
        ),
        ("A.md\n" + fence("# A\n" + fence("make\n", "") + "Done.\n", "markdown"), "end is unclear"),
        (f"A.md\n````markdown\n# A\n{SHOW}````\n", "as an example"),
    ],
)
def test_a_block_that_may_be_an_edit_is_never_dropped(more, reason):
    assert reason in refusal(FILES, f"{fence(TOTAL)}\n{more}")


@pytest.mark.parametrize(
    ("library", "use"), [("Day.js", "dayjs().format()\n"), ("PDF.js", "await pdfjs.open(url)\n")]
)
def test_a_library_that_an_example_uses_is_no_new_file(library, use):
    reply = f"{library} could not do this before:\n{fence(use, 'js')}\n{fence(TOTAL)}"
    assert changed(FILES, reply) == ROUNDED
    assert "new file or an example" in refusal(FILES, reply.replace(library, "Menu.js"))


def test_a_block_for_a_file_out_of_reach_is_shown():
    result = plan(FILES, fence(TOTAL) + "`../shared.ini`\n" + fence("on = 1\n", "ini"))
    assert "on = 1" in result.prose
    assert "not applied" in result.repairs[0]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("opens", "closes"),
    [
        ("<think>", "</think>"),
        ("", "</think>"),
        ("", "[/THINK]"),
        ("Let me see.\n<Thinking>", "</Thinking>"),
        ("<seed:think>", "</seed:think>"),
        ("◁think▷", "◁/think▷"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        ("Thinking...", "\n...done thinking."),
        ("<details>\n<summary>Thought for 3 seconds</summary>", "</details>"),
    ],
)
def test_a_draft_in_reasoning_never_lands(form, opens, closes):
    draft, answer = FORMS[form]
    reply = f"{opens}\n{draft}{envelope(summary='Draft')}Nein.{closes}\n{answer}"
    assert changed(FILES, reply) == ROUNDED
    assert changed(FILES, through_protocol(reply + envelope())) == ROUNDED


def test_reasoning_with_an_open_fence_or_no_end():
    assert changed(FILES, f"<think>\n```diff\n{COUNT}</think>\n{fence(TOTAL)}") == ROUNDED
    assert "No patch" in refusal(FILES, f"<think>\n{fence(COUNT)}")


@pytest.mark.parametrize(
    "about_tags",
    [
        new_file("t.txt", "<think>", "</think>"),
        fence(new_file("t.txt", "<think>", "</think>")),
        "t.txt\n" + block("", "<think>\n</think>\n"),
        "t.txt\n" + fence("<think>\n</think>\n", "text"),
    ],
)
def test_a_reasoning_tag_in_code_is_content(about_tags):
    reply = f"{fence(TOTAL)}\nIt has `</think>`, from <think> to </think>\n\n{about_tags}"
    assert changed(FILES, reply) == ROUNDED | {"t.txt": "<think>\n</think>\n"}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "between",
    [
        "Hmm, that misses the cause. It is in total:",
        "On reflection the problem lies elsewhere, so use this one:",
        "Let me redo that:",
        "Moment, das ist falsch. Hier die richtige Fassung:",
        "等等，上面的改动不对，请用下面这个：",
        "Забудьте про это. Вот правильный вариант:",
        "Tämä oli virhe. Käytä tätä:",
        "Hapana, hiyo si sahihi. Tumia hii:",
        "Alternatively, round the total:",
        "Oder so:",
    ],
)
def test_a_second_patch_for_a_file_needs_prose_that_goes_on(form, between):
    first, second = FORMS[form]
    assert "only the final patch" in refusal(FILES, f"{first}\n{between}\n\n{second}")


@pytest.mark.parametrize(
    "layout",
    [
        "**Option 1**\n{}**Option 2**\n{}",
        "方案一：改后端\n{}方案二：改前端\n{}",
        "### Vaihtoehto A\n{}### Vaihtoehto B\n{}",
        "Вариант 1\n{}Вариант 2\n{}",
        "Either fix the server:\n{}Or fix the page:\n{}",
        "{}または、画面側で直します:\n{}",
        "{}If you prefer, fix the page:\n{}",
        "On the server:\n{}On the page:\n{}Pick whichever you like.",
        "{}Please disregard the previous diff. The page is at fault:\n{}",
        "{}Espera, eso está mal. El fallo está en la vista:\n{}",
        "{}请忽略上面的补丁，应该改前端：\n{}",
        "{}{}Don't apply the diff above yet.",
        "{}{}Wait, it should be:\n```js\nreturn n;\n```\n",
    ],
)
def test_alternatives_and_withdrawals_across_files_are_refused(layout):
    assert "only the final patch" in refusal(FILES, layout.format(fence(TOTAL), fence(SHOW)))


def test_a_quoted_draft_is_refused():
    quoted = "".join(f"> {line}\n" for line in fence(SHOW).splitlines())
    assert "quotation" in refusal(FILES, f"{quoted}\n{fence(TOTAL)}")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "between",
    [
        "",
        "Then round the total:",
        "The total needs rounding, to ignore the cents:",
        "Wait, the total is wrong too:",
        "The patch above fixes the wrong count. Next, the total:",
        "2. Summe runden",
        "### Schritt 2",
        "Danach wird die Summe gerundet:",
        "然后对总数取整：",
        "Затем округлим сумму:",
    ],
)
def test_the_steps_of_one_change_land(form, between):
    first, second = FORMS[form]
    before = "Sorry, ignore my previous patch. This adds an option, instead of a flag."
    assert changed(FILES, f"{before}\n{first}\n{between}\n\n{second}") == BOTH


def test_prose_in_any_language_may_stand_between_files():
    reply = f"{fence(TOTAL)}Sivu näyttää määrän:\n{fence(SHOW)}"
    assert changed(FILES, reply) == ROUNDED | {"web/view.js": NEW_VIEW}


def test_a_last_patch_that_holds_all_before_it_lands():
    assert changed(FILES, f"{fence(COUNT)}Kokonaan:\n{fence(COUNT + TOTAL)}") == BOTH


@pytest.mark.parametrize("space", ["\xa0", "\u2028", "\u3000"], ids=ascii)
def test_prose_may_be_lined_up_with_wide_spaces(space):
    assert changed(FILES, f"Total{space * 80}rounded\n{fence(TOTAL)}") == ROUNDED
