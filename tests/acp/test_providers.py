"""The two routes that need the person: the clipboard, and a ChatGPT plan's sign-in."""

import json
import re

import pytest

from nova_provider_paste import clipboard
from tests.acp.rig import FIX, Refused
from tests.chatgpt_plan.conftest import Browser, openai  # noqa: F401
from tests.core.driver import patch, reply


class Board:
    text = ""

    def write(self, text, is_answer=None):
        self.text = text
        return True

    def copy_reply(self, _=None):
        *_, message_id = re.findall(r"nova-[0-9a-f]{4,}\b", self.text)
        self.text = json.dumps(patch(FIX, acknowledgedMessageId=message_id))


@pytest.fixture
def board(monkeypatch):
    board = Board()
    monkeypatch.setattr(clipboard, "read", lambda: board.text)
    monkeypatch.setattr(clipboard, "write", board.write)
    monkeypatch.setattr(clipboard, "remove", lambda _: None)
    monkeypatch.setattr(clipboard, "revision", lambda: None)
    return board


@pytest.mark.parametrize("watch", [True, False])
def test_a_copied_reply_is_taken(nova, connect, board, watch):
    nova.configure(providers={"paste": {"watch": watch}})
    editor = connect(provider="paste")
    copied = board.copy_reply if watch else lambda _: board.copy_reply() or "take"
    editor.prompt("Fix it", answers=[copied, "yes"])
    assert "The message is on your clipboard" in editor.text
    assert "42" in nova.read("app.py")
    assert {each["status"] for each in editor.calls} == {"completed"}


def test_the_wait_for_a_copy_can_be_cancelled_and_resumed(nova, connect, board):
    nova.configure(providers={"paste": {"watch": True}})
    editor = connect(provider="paste")
    assert editor.prompt("Fix it", answers=[editor.cancel]) == "cancelled"
    editor.prompt("/resume", answers=[board.copy_reply, "yes"])
    assert "42" in nova.read("app.py")


def test_an_editor_that_presses_every_button_does_not_go_round_for_ever(nova, connect, board):
    nova.configure(providers={"paste": {"watch": False}})
    editor = connect(provider="paste")
    editor.prompt("Fix it", answers=["take"] * 4)
    board.copy_reply()
    editor.prompt("/paste", answers=["yes"])
    assert "42" in nova.read("app.py")


def test_without_a_clipboard_the_reply_is_the_next_prompt(nova, connect):
    nova.configure(providers={"paste": {"clipboard": False}})
    editor = connect(provider="paste")
    editor.prompt("Fix it")
    assert "Copy this file's text" in editor.text
    editor.prompt("/steer Be brief")
    assert "Noted" in editor.text
    editor.prompt(json.dumps(patch(FIX)), answers=["yes"])
    assert "42" in nova.read("app.py")


def test_the_plans_sign_in_is_the_way_to_authenticate(connect, openai, monkeypatch):  # noqa: F811
    monkeypatch.setattr("webbrowser.open", Browser(openai).open)
    editor = connect(provider="chatgpt-plan")
    (method,) = editor.greeting["authMethods"]
    with pytest.raises(Refused, match="Sign in") as refusal:
        editor.new()
    assert refusal.value.code == -32000
    editor.call("authenticate", methodId=method["id"])
    openai.replies.append(reply("DONE", summary="All is well"))
    editor.prompt("Look")
    assert "All is well" in editor.text
    assert "All is well" in "".join(x["content"]["text"] for x in editor.of("agent_thought_chunk"))
