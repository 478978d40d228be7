"""The last looks before a write. Each test fails if its guard is taken out."""

import pytest

from nova_core.history import history
from nova_core.history.transaction import Transaction
from tests.core.driver import create, edit, snapshot

FIX = edit("app.py", "    return 41", "    return 42")


def test_an_edit_saved_in_the_middle_of_a_write_is_not_overwritten(nova, monkeypatch):
    stage = Transaction._stage

    def stage_as_the_person_saves(*arguments):
        nova.write({"app.py": "mine\n"})
        stage(*arguments)

    monkeypatch.setattr(Transaction, "_stage", stage_as_the_person_saves)
    result = nova.land(create("a.py", "1"), FIX)
    assert (result.status, "app.py was changed by another program" in result.err) == (1, True)
    assert snapshot(nova.root) == {"app.py": b"mine\n"}


def test_an_objection_made_while_the_person_reads_blocks_the_patch(nova):
    def object_then_approve():
        workspace = nova.app().workspace
        workspace.set_objection(workspace.operations()[0].id, "audit", "It is unsafe.")
        return "approve"

    result = nova.land(FIX, flags=(), answers=[object_then_approve])
    assert (result.status, "It is unsafe." in result.err) == (3, True)
    assert (nova.statuses(), "41" in nova.read("app.py")) == (["PREPARED"], True)


@pytest.mark.git
def test_a_diff_that_does_not_fit_the_files_is_never_shown_or_stored(nova, monkeypatch):
    render = history.render_diff
    monkeypatch.setattr(history, "render_diff", lambda changes: render(changes).replace("41", "40"))
    result = nova.land(FIX)
    assert (result.status, "git apply --check" in result.err) == (1, True)
    assert (nova.statuses(), "41" in nova.read("app.py")) == ([], True)
