"""The channel between a server and a watch, on whatever this system has for it."""

import json
import threading

import pytest

from nova_core.contracts.events import CommandSkipped
from nova_core.contracts.questions import Verdict
from nova_mcp.relay import notices
from nova_mcp.watching import watch
from tests.mcp.rig import FIX, until


class Keyboard:
    """Approves one patch, and leaves the next question unanswered."""

    def __init__(self):
        self.shown, self._answers = [], [Verdict("apply")]

    def ask(self, question):
        return self._answers.pop() if self._answers else None

    def report(self, event):
        if isinstance(event, CommandSkipped):
            raise KeyboardInterrupt  # which ends the watch
        self.shown.append(event)


@pytest.fixture
def keyboard(nova):
    workspace = nova.app().workspace
    workspace.front_end = Keyboard()
    threading.Thread(target=watch, args=(workspace, None), daemon=True).start()
    until(lambda: list(notices().glob("*.json")))
    return workspace.front_end


def test_only_the_key_opens_it_and_only_an_answer_approves(nova, serve, keyboard):
    client, (path,) = serve(), notices().glob("*.json")
    notice = path.read_text()
    path.write_text(json.dumps(json.loads(notice) | {"key": "00"}))
    client.patch(FIX)
    assert (nova.statuses(), keyboard.shown) == (["PREPARED"], [])
    path.write_text(notice)
    client.patch(FIX)
    assert "return 42" in keyboard.shown[0].diff
    assert "declined" in client.run("echo hello")
    assert nova.statuses() == ["PREPARED", "APPLIED"]
    until(lambda: not path.exists())
