"""The task list, building it, and noticing what becomes of the code."""

import sys

import pytest

from tests.core.driver import edit, patch, reply
from tests.spec.rig import FRAMING
from tests.spec.team import module

ORDER = ["REQ-001", "REQ-005", "REQ-002", "REQ-003", "REQ-004"]


def depending(**links):
    text = FRAMING
    for goal, needs in links.items():
        line = f"- Covers: {goal.replace('_', '-')}\n"
        text = text.replace(line, f"{line}- **Depends on**: {needs}\n", 1)
    return text


def first_patch(member):
    return member.json("matrix")[0]["implementations"][0]


def test_dependencies_come_first_and_a_circle_is_cut(ann):
    framing = depending(GOAL_001="REQ-4", GOAL_002="REQ-003", GOAL_003="REQ-002, REQ-003")
    ann.specify(framing=framing)
    assert list(ann.progress()) == ["REQ-005", "REQ-002", "REQ-003", "REQ-004", "REQ-001"]
    assert "depend on one another" in ann.spec("tasks").err
    assert "depends on REQ-004, not yet built" in ann.build("REQ-1", module(1)).err


def test_next_and_all_go_down_the_list(specified):
    assert list(specified.progress()) == ORDER
    assert "Implement REQ-001" in specified.build("next", module(1)).sent[0]
    sent = specified.build("all", reply("DONE"), module(2), module(3), module(4)).sent
    assert [f"Implement {name}" in each for name, each in zip(ORDER[1:], sent, strict=True)] == [
        True
    ] * 4
    assert ("- REQ-002: step_2.py" in sent[-1], "FILE step_2.py" in sent[-1]) == (True, True)
    assert list(specified.progress().values()) == ["done", "no patch", "done", "done", "done"]
    assert "No task" in specified.build("all").out
    assert "5 of 5 tasks built" in specified.spec("list").out


def test_all_pauses_at_the_cap_and_resume_finishes_it(specified):
    arguments = ("implement", "all", "--approve", "all", "--max-messages", 2)
    specified.spec(*arguments, replies=[module(1), module(5)], expect=3)
    assert "spec-personal-budget-all" in specified.run("sessions").out
    done = specified.run("resume", "--approve", "all", replies=[module(2), module(3), module(4)])
    assert len(done.sent) == 3
    assert set(specified.progress().values()) == {"done"}
    assert "OPEN" not in specified.run("sessions").out


def test_one_paused_task_is_resumed_alone(specified):
    specified.spec("implement", "next", "--max-messages", 0, expect=3)
    assert "spec-personal-budget-REQ-001" in specified.run("sessions").out
    assert len(specified.run("resume", "--approve", "all", replies=[module(1)]).sent) == 1
    assert list(specified.progress().values())[:2] == ["done", "to do"]


def test_all_stops_at_a_patch_that_is_not_applied(specified):
    waiting = specified.spec("implement", "all", replies=[module(1)], expect=3)
    assert (len(waiting.sent), "waits for `nova apply`" in waiting.err) == (1, True)
    stopped = specified.spec(
        "implement", "all", replies=[module(5)], answers=["approve", "reject"], expect=1
    )
    assert (len(stopped.sent), "REQ-005 is REJECTED" in stopped.err) == (1, True)
    assert list(specified.progress().values())[:2] == ["done", "to do"]
    assert "OPEN" not in specified.run("sessions").out


def test_all_stops_at_failing_tests(specified):
    specified.spec("status")
    specified.configure(
        tests=[{"command": sys.executable, "args": ["-c", "exit(1)"]}], repairRounds=0
    )
    assert len(specified.build("all", module(1), module(5), expect=1).sent) == 1
    assert specified.progress()["REQ-001"] == "tests failed"
    assert "(tests failed): REQ-001" in specified.build("next", reply("DONE")).err


def test_the_matrix_follows_an_edit_a_deletion_and_their_return(specified):
    specified.spec("status")
    specified.configure(tests=[{"command": sys.executable, "args": ["-c", "pass"]}])
    specified.build("next", module(1))
    text = specified.read("step_1.py")
    specified.edit("step_1.py", "value = 1", "value = 2")
    found = first_patch(specified)
    assert (found["status"], found["tests"], found["changedFiles"]) == (
        "CHANGED",
        "stale",
        ["step_1.py"],
    )
    assert "CHANGED in step_1.py | step_1.py | stale" in specified.spec("matrix").out
    assert [each["next"] for each in specified.json("tasks")][:2] == [False, True]
    (specified.root / "step_1.py").unlink()
    assert (first_patch(specified)["status"], specified.json("tasks")[0]["next"]) == ("GONE", True)
    specified.write(
        {"step_1.py": f"import os\n{text}\nx = 1\n".replace("\n", "\r\n").encode("utf-16")}
    )
    assert (first_patch(specified)["status"], first_patch(specified)["tests"]) == (
        "APPLIED",
        "passed",
    )


def test_code_that_is_gone_is_built_again(specified):
    specified.build("next", module(1))
    specified.run("rewind", "--yes")
    assert specified.progress()["REQ-001"] == "to do"
    specified.run("redo", "--yes")
    assert specified.progress()["REQ-001"] == "done"
    (specified.root / "step_1.py").unlink()
    assert "Implement REQ-001" in specified.build("next", module(1)).sent[0]
    assert specified.progress()["REQ-001"] == "done"


@pytest.mark.parametrize(
    ("new", "status"),
    [("    value = 1\n+    check(value)", "APPLIED"), ("    value = 7", "CHANGED")],
)
def test_a_later_requirement_may_add_lines_and_not_change_them(specified, new, status):
    specified.build("next", module(1))
    specified.build("next", patch(edit("step_1.py", "    value = 1", new)))
    assert first_patch(specified)["status"] == status


def test_a_requirements_own_later_patch_is_no_alarm(specified):
    specified.build("next", module(1))
    specified.edit("step_1.py", "value = 1", "value = 2")
    [prompt] = specified.build(
        "REQ-001", patch(edit("step_1.py", "    value = 2", "    value = 1"))
    ).sent
    assert "step_1.py, changed since" in prompt
    specified.write({"test_step.py": "import step_5\nassert step_5.step_5() == 6\n"})
    specified.configure(tests=[{"command": sys.executable, "args": ["-B", "test_step.py"]}])
    specified.build(
        "next", module(5), patch(edit("step_5.py", "    value = 5", "    value = 5 + 1"))
    )
    rows = specified.json("matrix")
    assert [each["status"] for n in (0, 4) for each in rows[n]["implementations"]] == [
        "APPLIED"
    ] * 4
