"""Output as it comes, the pager and stray pastes, in a real terminal."""

import pytest

from tests.core.driver import create, edit, patch

pytestmark = pytest.mark.posix
FIX = edit("app.py", "    return 41", "    return 42")
SLOW = """import os, time
print("first line")
print("half", end="", flush=True)
while not os.path.exists("../go"):
    time.sleep(0.02)
print(" and the rest")
"""


def test_output_shows_while_the_command_runs(nova, terminal):
    nova.write({"slow.py": SLOW})
    screen = terminal("--provider", "mock").enter("!python slow.py").wait("first line").wait("half")
    (nova.root.parent / "go").touch()
    screen.wait("half and the rest").wait("exit status 0").enter("/exit")
    assert (screen.end(), screen.text.count("half")) == (0, 1)


def test_a_long_diff_is_paged_and_no_pasted_line_approves_it(nova, terminal):
    long = patch(create("long.txt", *(f"row {n}" for n in range(60))), FIX)
    screen = terminal("fix", "Do", "--provider", "mock", replies=[long], rows=20, env={"PAGER": ""})
    screen.wait("2 files, +61 -1").wait("app.py +1 -1").wait("Space: next page")
    assert "row 30" not in screen.text
    screen.process.send("a")
    screen.wait("row 59").wait("Apply it?").type("y\ryes\r").wait("Type `yes`, `no`")
    screen.wait("Apply it?").enter("n").wait("Rejected")
    assert (screen.end(), nova.statuses()) == (0, ["REJECTED"])


def test_a_y_from_before_the_question_is_no_answer(nova, terminal):
    screen = terminal("--provider", "mock", replies=[patch(FIX)])
    screen.type("Fix it\ry\r").wait("Apply it?").enter("later").wait("Prepared").enter("/exit")
    assert (screen.end(), nova.statuses()) == (0, ["PREPARED"])
