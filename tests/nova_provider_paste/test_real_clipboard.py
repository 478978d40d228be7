"""The real `nova` in a terminal, and the person's chat on the other side of an X clipboard."""

import json
import os
import re
import shutil
import subprocess
import time

import pytest

from tests.core.driver import edit, need, patch

pytestmark = pytest.mark.posix
FIX = edit("app.py", "    return 41", "    return 42")
DONE = {"protocol": "nova-agent/1", "status": "DONE", "summary": "All is well."}


class Desktop:
    def __init__(self, display):
        self.env = {"DISPLAY": display}

    def _xclip(self, *arguments, **streams):
        command = ["xclip", "-selection", "clipboard", *arguments]
        return subprocess.run(
            command, env=os.environ | self.env, stderr=subprocess.DEVNULL, **streams
        )

    def paste(self):
        return self._xclip("-o", stdout=subprocess.PIPE).stdout.decode()

    def copy(self, text):
        self._xclip(input=text.encode(), stdout=subprocess.DEVNULL, check=True)

    def answer(self, message, reply):
        echo = {"acknowledgedMessageId": re.findall(r"nova-[0-9a-f]{10}", message)[-1]}
        text = f"Here it is.\n```json\n{json.dumps(reply | echo)}\n```"
        self.copy(text)
        return text


@pytest.fixture(scope="module")
def desktop():
    if not (shutil.which("Xvfb") and shutil.which("xclip")):
        pytest.skip("a real clipboard needs Xvfb and xclip")
    command = ["Xvfb", "-displayfd", "1", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield Desktop(f":{server.stdout.readline().strip()}")
        server.terminate()


@pytest.fixture
def shell(terminal, desktop):
    return terminal("--provider", "paste", env=desktop.env)


def bells(screen):
    return screen.prompt().raw.count("\a")


def ledger(nova):
    lines = map(json.loads, (nova.state / "sent.jsonl").read_text().splitlines())
    return list({line["messageId"]: line["delivered"] for line in lines}.values())


def test_a_whole_fix_needs_no_key_until_the_decision(nova, shell, desktop):
    assert bells(shell.enter("Fix é").wait("NEW chat")) == 1
    first = desktop.paste()
    assert "Fix é" in first
    desktop.copy("hunter2-horse")
    time.sleep(0.5)
    shell.enter("").wait("looks like no reply").enter("/copy").wait("on your clipboard")
    assert (bells(shell), desktop.paste()) == (2, first)
    desktop.answer(first, need("app.py"))
    assert bells(shell.wait("same chat")) == 3
    second = desktop.paste()
    assert "return 41" in second
    reply = desktop.answer(second, patch(FIX))
    assert bells(shell.wait("Apply it?")) == 6
    shell.enter(f"\x1b[200~{reply}\x1b[201~").wait("no need to paste").enter("approve")
    assert bells(shell.wait("2 messages used")) == 6
    assert "42" in nova.read("app.py")
    assert shell.text.count("Stay in the chat") == 1
    stored = [path.read_bytes() for path in nova.state.rglob("*") if path.is_file()]
    assert not any(b"hunter2" in data for data in [*stored, shell.raw.encode()])


def test_a_cancelled_message_is_replaced_by_its_correction(nova, shell, desktop):
    shell.enter("delete the old tests in @app.py").wait("NEW chat")
    shell.type("\x03").wait("Did you send")
    assert desktop.paste() == ""
    shell.enter("no").wait("Withdrawn").enter("explain @app.py").wait("NEW chat").prompt()
    first = desktop.paste()
    assert "delete the old" not in first
    assert ("TASK:\nexplain" in first, first.count("return 41")) == (True, 1)
    desktop.answer(first, DONE)
    assert bells(shell.wait("1 message used")) == 2 + 3

    # A second Ctrl+C dismisses the question, which then comes before the correction is taken.
    shell.enter("delete it").wait("same chat").type("\x03").wait("Did you send")
    shell.type("\x03").wait("is kept").enter("rename it").wait("Did you send").enter("no")
    shell.wait("same chat").prompt()
    assert ("delete" in desktop.paste(), "rename it" in desktop.paste()) == (False, True)
    shell.enter("/full").wait("NEW chat").prompt()
    assert re.findall("delete the old|delete it|explain @|rename it", desktop.paste()) == [
        "rename it",  # a new chat is told the latest request first
        "explain @",
    ]
    assert ledger(nova) == [False, True, False, False, True]
    assert [each["delivered"] for each in nova.run("sent", "--json").json()] == [True, False, True]
    assert len(list((nova.state / "output").glob("*-message.txt"))) == 1


def test_a_message_that_was_sent_is_not_sent_again(nova, shell, desktop):
    shell.enter("/copy").wait("/copy needs a task").enter("Fix it").wait("NEW chat").prompt()
    first = desktop.paste()
    desktop.copy("something of mine")
    shell.type("\x03").wait("Did you send").enter("yes").wait("is kept")
    assert desktop.paste() == "something of mine"
    shell.enter("/copy").wait("Looking for the reply").prompt()
    assert desktop.paste() == first
    shell.type("\x03").wait("Did you send").enter("yes").wait("is kept")
    shell.enter("keep the name").wait("has not had").prompt()
    assert desktop.paste() == ""
    desktop.answer(first, need("app.py"))
    shell.wait("same chat").prompt()
    assert ("keep the name" in desktop.paste(), "Fix it" in desktop.paste()) == (True, False)
    assert ledger(nova) == [True, True]


def test_a_reply_without_the_id_calls_the_person_and_enter_takes_it(terminal, desktop):
    screen = terminal("fix", "Fix it", "--provider", "paste", env=desktop.env)
    screen.wait("NEW chat").prompt()
    desktop.copy(json.dumps(need("app.py")))
    assert bells(screen.wait("lacks this message's id")) == 1 + 3
    screen.enter("").wait("same chat").prompt()
    desktop.answer(desktop.paste(), DONE)
    assert (screen.end(), screen.raw.count("\a")) == (0, 1 + 3 + 1 + 3)
