"""Ctrl+C while the person carries a message by hand."""

import pytest

from nova_core.cli.shell import InteractiveShell
from nova_core.errors import InterruptedAtPrompt
from nova_core.testing import ScriptedPerson, ScriptedProvider
from tests.core.agent.test_likely_code import Finder


class ByHand(ScriptedProvider):
    kind = "manual"

    def open(self, context):
        self.context = context
        return self

    def send(self, message):
        self.context.save({"chat": "one"})
        return super().send(message)


class ByName(Finder):
    def likely(self, workspace, task, characters):
        return [place for place in self.places if place.path.removesuffix(".py") in task]


def test_a_replaced_task_takes_its_likely_code_with_it(nova, monkeypatch):
    nova.write({"old.py": "OLD = 1\n"})
    nova.finders = {"fixed": ByName(("app.py", 1, 2), ("old.py", 1, 1))}
    nova.providers["hand"] = hand = ByHand([InterruptedAtPrompt()], name="hand")
    lines = iter(["delete old", "explain app", None])
    monkeypatch.setattr(InteractiveShell, "_reader", lambda _: lambda _: next(lines))
    nova.run("--provider", "hand", answers=["yes", "no", "yes"])
    held = [["OLD = 1" in text, "return 41" in text] for text in hand.sent]
    assert held == [[True, False], [False, True]]
    (session,) = nova.run("sessions", "--json").json()
    assert (session["title"], session["messages"]) == ("explain app", 1)


@pytest.mark.parametrize(("answer", "bookmarks"), [("yes", 1), ("no", 0)])
def test_a_plugin_waits_only_for_a_question_that_was_sent(nova_sandbox, answer, bookmarks):
    hand, person = ByHand([InterruptedAtPrompt()]), ScriptedPerson([answer])
    with (
        nova_sandbox.workspace(hand, person=person) as workspace,
        pytest.raises(InterruptedAtPrompt),
    ):
        workspace.chat("test").ask("Why?")
    assert len(list(nova_sandbox.project.rglob("*.chat"))) == bookmarks
