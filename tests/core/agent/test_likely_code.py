"""The first message can hold the code that a task needs, but only with consent."""

import json

import pytest

from nova_core.api import CodeFinder, Excerpt, MessageTooLong
from nova_core.project.tree import render_tree
from tests.core.driver import edit, need, patch, token

AUTO = ("--auto-context",)
TWINS = "def a():\n    return 1\n" + "# filler\n" * 50 + "def b():\n    return 1\n"


class Finder(CodeFinder):
    name = "fixed"

    def __init__(self, *places):
        self.places = [Excerpt(*place, "a hunch") for place in places]

    def likely(self, workspace, task, characters):
        return self.places

    def outline(self, path, text):
        lines = enumerate(text.split("\n"), 1)
        return [Excerpt(path, n, n + 1, line) for n, line in lines if line.startswith("def")]

    def definitions(self, workspace, name):
        return self.places if name == "answer" else []


@pytest.fixture
def nova(nova):
    nova.finders = {"fixed": Finder(("app.py", 1, 2))}
    return nova


def bulky(nova, count=40):
    files = {f"src/m{n}.py": f"# module {n}\n" + f"value_{n} = 1\n" * 250 for n in range(count)}
    nova.write(files)
    nova.finders = {"fixed": Finder(*((path, 1, 251) for path in files))}


def test_without_a_terminal_nothing_is_guessed(nova):
    assert "return 41" not in nova.fix().all_sent


def test_a_fix_takes_one_message_and_the_ledger_has_the_range(nova):
    nova.write({"twins.py": TWINS})
    nova.finders = {"fixed": Finder(("twins.py", 53, 54))}
    change = "--- a/twins.py\n+++ b/twins.py\n@@\n def b():\n-    return 1\n+    return 2\n"
    result = nova.fix(patch(change), flags=(*AUTO, "--approve", "write"))
    assert len(result.sent) == 1
    assert "lines 53-54 of 54" in result.sent[0]
    assert "def a()" not in result.sent[0]
    assert nova.read("twins.py") == TWINS[:-2] + "2\n"
    assert "never read" not in result.err
    assert "twins.py:53-54" in nova.run("sent").out


def test_a_file_that_is_asked_for_after_its_fragments_comes_as_one(nova):
    nova.write({"twins.py": TWINS})
    nova.finders = {"fixed": Finder(("twins.py", 53, 54))}
    second = nova.fix(need("twins.py"), flags=AUTO).sent[1]
    assert f"FILE twins.py (lines 1-54 of 54)\n```\n{TWINS}```" in second


@pytest.mark.parametrize(
    ("answer", "now", "next_time"),
    [("y", True, None), ("n", False, None), ("always", True, True), ("never", False, False)],
)
def test_a_terminal_shows_the_choice_and_asks(nova, answer, now, next_time):
    result = nova.fix(answers=[answer])
    assert "app.py (whole)" in result.err
    assert ("return 41" in result.all_sent) == now
    again = nova.fix(answers=["no"])
    assert ("probably needs" in again.err) == (next_time is None)
    assert ("return 41" in again.all_sent) == bool(next_time)


def test_the_flag_overrides_a_personal_setting(nova):
    nova.configure(autoContext=True)
    assert "return 41" in nova.fix().all_sent


def test_a_team_can_forbid_it(nova):
    nova.configure(autoContext=True)
    nova.write({"nova.toml": "autoContext = false\n"})
    nova.write({".nova_agents/config.json": json.dumps({"autoContext": True})})
    nova.run("trust", "--yes")
    result = nova.fix(flags=AUTO, answers=["yes"])
    assert "return 41" not in result.all_sent
    assert "autoContext to false" in result.err


def test_a_clone_cannot_turn_it_on(nova):
    nova.write({"nova.toml": "autoContext = true\n"})
    assert "return 41" not in nova.fix().all_sent


def test_a_flagged_file_is_masked_and_a_hidden_one_left_out_without_a_question(nova):
    nova.write({"keys.py": f'x = 1\nkey = "{token()}"\n', ".env": "A=hidden\n", "b.bin": b"\0\1"})
    places = [(path, 1, 2) for path in ("keys.py", ".env", "gone.py", "../x", "b.bin", "app.py")]
    nova.finders = {"fixed": Finder(*places)}
    result = nova.fix(flags=(*AUTO, "--approve", "read"), answers=[])
    assert "def answer" in result.all_sent
    assert not any(text in result.all_sent for text in (token(), "A=hidden"))
    assert 'x = 1\nkey = "NOVA_SECRET_' in result.all_sent
    assert "Send it to" not in result.err


@pytest.mark.parametrize("most", [60_000, 28_000, 9000])
def test_it_fills_one_message_and_leaves_room_for_the_tree_and_instructions(nova, most):
    bulky(nova)
    nova.configure(protocol={"maxContextChars": most})
    nova.write({"AGENTS.md": "Use tabs.\n" * 80})
    (sent,) = nova.fix(flags=AUTO).sent
    assert most - 5000 < len(sent) <= most
    assert all(text in sent for text in ("m39.py", "Use tabs.\n" * 80))
    assert "More follows" not in sent


def test_a_message_that_proves_too_long_is_filled_anew(nova):
    bulky(nova)
    first, second = nova.fix(MessageTooLong("Too long."), flags=AUTO).sent
    assert len(second) <= len(first) // 2
    assert "# module 0" in second
    assert "More follows" not in second


def test_a_dry_run_prints_it_and_creates_nothing(nova):
    result = nova.fix(flags=(*AUTO, "--dry-run"))
    assert "return 41" in result.out
    assert [path.name for path in nova.root.iterdir()] == ["app.py"]


def test_a_command_says_why(nova):
    result = nova.run("context", "likely", "Fix it", "--provider", "scripted")
    assert result.out.split() == ["app.py:1-2", "a", "hunch"]
    assert not result.sent


def test_the_flag_without_a_finder_says_what_to_install(nova):
    nova.finders = {}
    result = nova.fix(flags=AUTO)
    assert (result.status, result.sent) == (1, [])
    assert "./plugins/nova_code" in result.err


def test_a_finder_that_fails_does_not_stop_the_task(nova):
    nova.finders["fixed"].places = None
    result = nova.fix(flags=AUTO)
    assert (result.status, len(result.sent)) == (0, 1)
    assert "finder fixed failed" in result.err


def test_outlines_definitions_and_globs(nova):
    nova.write({"twins.py": TWINS, "ui/a.css": "a {}\n", "ui/deep/b.css": "b {}\n"})
    asked = need("twins.py:outline", "**/*.css", "*.zig", definitions=["answer", "nothing"])
    sent = nova.fix(asked).sent[1]
    expected = ("53-54 def b():", "a {}", "b {}", "No file at '*.zig'", "return 41", "of nothing")
    assert all(text in sent for text in expected)
    assert "filler" not in sent


def test_an_outline_is_masked(nova):
    nova.write({"keys.py": f'def connect(key="{token()}"):\n    pass\n'})
    sent = nova.fix(need("keys.py:outline")).sent[1]
    assert "def connect" in sent
    assert token() not in sent


def test_read_is_said_only_of_what_has_gone_out(nova):
    bulky(nova, 15)
    nova.write({"src/m0.py": "late = 1\n" * 3000})
    asked = need("src/*.py")
    result = nova.fix(asked, patch(edit("src/m1.py", "# module 1", "# one")))
    coming = result.sent[1].partition("Still to come")[2]
    assert "src/m0.py" in coming
    assert "read src/m1.py (251 lines)" in result.err
    assert "src/m0.py (3,000 lines)" not in result.err
    assert f"Message 2 to scripted: {len(result.sent[1]):,} characters (src/m1.py" in result.err


def test_the_tree_opens_near_the_code_and_folds_tests_first():
    names = [f"file_{n}.py" for n in range(20)]
    folders = [f"{top}/pkg{n}/" for top in ("a_tests", "locale", "src") for n in range(10)]
    paths = [folder + name for folder in [*folders, "src/pkg9/x/y/z/"] for name in names]
    tree = render_tree(paths, 1500, near=["src/pkg9/x/y/z/file_1.py"])
    assert "src/pkg9/x/y/z/: file_0.py" in tree
    assert "src/pkg0/: file_0.py" in tree
    assert "a_tests/<200>" in tree
    assert "locale/<200>" in tree
    assert len(tree) <= 1500


def test_one_near_test_does_not_open_the_other_tests_before_the_source():
    folders = [f"{top}/pkg{n}/" for top in ("tests", "src/deep") for n in range(10)]
    paths = [f"{folder}file_{n}.py" for folder in folders for n in range(10)] + ["src/a.py"]
    tree = render_tree(paths, 1500, near=["tests/pkg9/file_1.py"])
    assert all(f"{folder}: file_0.py" in tree for folder in ["tests/pkg9/", *folders[10:]])


def test_a_long_stretch_is_not_parted_beside_its_best_match(nova):
    nova.write({"long.py": "".join(f"value_{n} = {n}\n" for n in range(1, 581))})
    starts = sorted(range(1, 581, 20), key=lambda first: abs(first - 290))
    nova.finders = {"fixed": Finder(*(("long.py", first, first + 19) for first in starts))}
    message = nova.fix(flags=AUTO).sent[0]
    assert "".join(f"value_{n} = {n}\n" for n in range(261, 321)) in message
    assert all(f"value_{n} = {n}\n" in message for n in range(1, 581))


def test_the_tree_opens_the_best_matchs_folder_before_those_of_lesser_ones():
    crowded = [f"lib/tests/a_test_with_a_long_name_{n}.rs" for n in range(150)]
    others = [f"lib/src/{name}/m{n}.rs" for name in ("io", "net", "task") for n in range(5)]
    near = ["lib/src/task/m1.rs", crowded[0]]
    assert "lib/src/task/: m0.rs m1.rs" in render_tree([*crowded, *others], 600, near=near)


def test_a_file_whose_best_part_no_longer_fits_leaves_no_scrap(nova):
    nova.write({"long.py": "import far_away\n" + "value = 1\n" * 3000, "last.py": "fits = 1\n"})
    places = ("app.py", 1, 2), ("long.py", 3, 3000), ("long.py", 1, 1), ("last.py", 1, 1)
    nova.finders = {"fixed": Finder(*places)}
    first, second = nova.fix(MessageTooLong("Too long."), flags=AUTO).sent
    assert ("far_away" in first, "far_away" in second, "fits = 1" in second) == (True, False, True)
