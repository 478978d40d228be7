"""A plugin's test, written with the public API and the shipped doubles alone."""

import pytest

from nova_core.api import MessageTooLong, NovaError, Workspace
from nova_core.testing import ScriptedPerson, ScriptedProvider
from tests.core.driver import edit, need, patch


def test_a_whole_task_is_driven_with_the_doubles(nova_sandbox):
    nova_sandbox.write({"a.py": "x = 1\n", "b.py": "y = 1\n"})
    change = patch(edit("a.py", "x = 1", "x = 2"), edit("b.py", "y = 1", "y = 2"))
    model, person = ScriptedProvider([need("a.py"), change]), ScriptedPerson(["only 2"])
    with nova_sandbox.workspace(model, person=person) as workspace:
        assert isinstance(workspace, Workspace)
        (operation,) = workspace.run_task("Count up").operations
        assert (workspace.read("a.py"), workspace.read("b.py")) == ("x = 1\n", "y = 2\n")
    assert (operation.status, "x = 1" in model.sent[1]) == ("APPLIED", True)
    assert any("+y = 2" in each for each in person.transcript)
    assert nova_sandbox.run("undo", "--yes").status == 0


def test_with_nobody_there_a_patch_needs_a_standing_approval(nova_sandbox):
    nova_sandbox.write({"a.py": "x = 1\n"})
    for approve, status in ([], "PREPARED"), (["write"], "APPLIED"):
        model = ScriptedProvider([patch(edit("a.py", "x = 1", "x = 2"))])
        with nova_sandbox.workspace(model, approve=approve) as workspace:
            assert workspace.run_task("Count up").operations[0].status == status


def test_an_unknown_state_is_refused_before_anything_is_sent(nova_sandbox):
    model = ScriptedProvider()
    with nova_sandbox.workspace(model) as workspace, pytest.raises(NovaError, match="'NEED_FILE'"):
        workspace.run_task("Look", states=["NEED_FILE"])
    assert model.sent == []


def test_a_conversation_goes_on_with_smaller_messages_as_a_task_does(nova_sandbox):
    nova_sandbox.write({"big.txt": "some words here\n" * 2000})
    model = ScriptedProvider([MessageTooLong("Too long.", delivered=False), *["OK"] * 9])
    with nova_sandbox.workspace(model) as workspace, workspace.chat("reading") as chat:
        assert chat.ask("more prompt\n" * 1500, files=["big.txt"]) == "OK"
    refused, *delivered = model.sent
    assert max(map(len, delivered)) <= len(refused) // 2
    assert "".join(delivered).count("more prompt") == 1500
    assert "".join(delivered).count("some words here") == 2000
