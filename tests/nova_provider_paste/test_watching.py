import json
import threading
import time

import pyperclip
import pytest

from nova_core.api import Message, ProviderPaused
from nova_core.testing import ScriptedPerson, chat_context
from nova_provider_paste import clipboard, watching
from nova_provider_paste.provider import PasteProvider
from nova_provider_paste.recognising import recognise
from tests.core.system.test_process import eventually

ID = "nova-0123456789"
SENT = (
    'End with {"protocol": "nova-agent/1", "acknowledgedMessageId": "<the id>"}\n\n'
    f"TASK: fix **it**\n\nMessage id: {ID}"
)


def reply(echo=ID, **fields):
    envelope = {"protocol": "nova-agent/1", "status": "DONE", "acknowledgedMessageId": echo}
    return json.dumps(envelope | fields)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f"Done.\n```json\n{reply()}\n```", "reply"),
        (reply().replace('"', "\u201d"), "reply"),
        (reply(f"Message id: {ID}"), "reply"),
        (reply(status="PATCH_READY", patch="--- a"), "reply"),
        (reply(status="PATCH_READY") + "\n--- a/x\n+++ b/x", "reply"),
        (reply(status="PATCH_READY"), "block"),
        (f"[{reply(status='SEARCH')}, {reply(status='PATCH_READY')}]", "block"),
        (SENT.replace("\n\n", "\n").replace("**", ""), "own"),
        (SENT.replace(ID, "nova-aaaaaaaaaa"), "own"),
        (f"You said:\n{SENT}\nThe model said:\n{reply()}", "page"),
        (reply("nova-aaaaaaaaaa"), "earlier"),
        (reply(ID + "0"), "earlier"),
        ('{"status": "DONE"}', "no id"),
        ("Which of the two files do you mean?", "prose"),
        (f".nova_agents/output/{ID}-reply.txt", "unrelated"),
        ("correct horse battery staple", "unrelated"),
        ("DB_USER=app\nDB_PASSWORD=x.y!", "unrelated"),
    ],
)
def test_what_a_copied_text_is(text, kind):
    assert recognise(text, ID, SENT) == kind


class Board:
    """A clipboard in memory. Each call fails while `locked` counts down."""

    def __init__(self):
        self.text, self.locked, self.reads = "", 0, 0

    def _open(self):
        if self.locked:
            self.locked -= 1
            raise pyperclip.PyperclipException("Error calling OpenClipboard")

    def copy(self, text):
        self._open()
        self.text = text

    def paste(self):
        self.reads += 1
        self._open()
        return self.text


@pytest.fixture
def board(monkeypatch):
    board = Board()
    monkeypatch.setattr(pyperclip, "copy", board.copy)
    monkeypatch.setattr(pyperclip, "paste", board.paste)
    monkeypatch.setattr(clipboard, "revision", lambda: None)
    monkeypatch.setattr(watching, "_SHORTEST_PAUSE", 0.005)
    return board


class InTheChat(ScriptedPerson):
    """Does the next of `moves` each time that Nova waits, and types nothing."""

    def __init__(self, *moves):
        super().__init__()
        self.signals, self.call_backs, self._moves = [], [], iter(moves)

    def watch(self, instruction, arrived, *, call_back):
        self.transcript.append(instruction)
        self.call_backs.append(call_back)
        next(self._moves)()
        deadline = time.monotonic() + 20
        while not arrived() and time.monotonic() < deadline:
            time.sleep(0.005)
        return arrived()

    def signal(self, *, needed=False):
        self.signals.append(needed)


def open_chat(folder, person, **options):
    settings = {"providers": {"paste": options}}
    return PasteProvider().open(chat_context(folder, person=person, settings=settings))


def test_a_locked_clipboard_is_tried_again_and_an_unchanged_one_is_not_opened(
    tmp_path, board, monkeypatch
):
    monkeypatch.setattr(clipboard, "revision", lambda: hash(board.text))

    def copy_late():
        time.sleep(0.1)
        assert (board.text, board.reads <= 2) == (SENT, True)
        board.locked, board.text = 3, reply()

    board.locked = 2
    assert open_chat(tmp_path, InTheChat(copy_late)).send(Message(ID, SENT)).text == reply()


def test_a_picture_on_the_clipboard_is_soon_left_alone(board, monkeypatch):
    asked = []
    monkeypatch.setattr(clipboard, "revision", lambda: asked.append(1) or 1 + len(board.text))
    (watcher := watching.Watcher(bool)).start()
    assert eventually(lambda: len(asked) > 20)
    reads, board.text = board.reads, "text"
    assert (reads, eventually(lambda: watcher.found)) == (3, "text")
    watcher.stop()


def test_a_look_that_never_ends_leaves_the_keyboard_working(tmp_path, board, monkeypatch):
    stuck, released = threading.Event(), threading.Event()

    def hang():
        stuck.set()
        released.wait(20)

    class Typing(InTheChat):
        def watch(self, instruction, arrived, *, call_back):
            monkeypatch.setattr(pyperclip, "paste", hang)
            assert (stuck.wait(20), arrived()) == (True, None)
            return "typed"

    assert open_chat(tmp_path, Typing()).send(Message(ID, SENT)).text == "typed"
    released.set()


def test_near_misses_call_the_person_and_cost_nothing(tmp_path, board):
    texts = [reply("nova-aaaaaaaaaa"), reply(status="PATCH_READY"), SENT + reply(), reply()]
    person = InTheChat(*(lambda text=text: board.copy(text) for text in texts))
    chat = open_chat(tmp_path, person)
    assert chat.send(Message(ID, SENT)).text == reply()
    assert person.signals == [True] * 4  # the first is for the new chat
    said = "".join(person.transcript)
    assert [said.count(words) for words in ("earlier", "its patch", "message too.")] == [1, 1, 1]


def test_the_bell_can_be_turned_off(tmp_path, board):
    person = InTheChat(lambda: board.copy(reply()))
    open_chat(tmp_path, person, bell=False).send(Message(ID, SENT))
    assert (person.signals, person.call_backs) == ([], [False])
    assert "bell" not in "".join(person.transcript)


def test_without_watching_the_clipboard_is_left_alone_until_enter(tmp_path, board):
    person = InTheChat()
    with pytest.raises(ProviderPaused):
        open_chat(tmp_path, person, watch=False).send(Message(ID, SENT))
    assert (board.reads, person.signals, person.call_backs) == (1, [], [])
    assert "press Enter here" in person.transcript[-1]


def test_take_accepts_what_enter_would_not(tmp_path, board):
    def answers():
        board.text = "OK"
        yield from ("", "/take")

    person = ScriptedPerson(answers())
    assert open_chat(tmp_path, person).send(Message(ID, SENT)).text == "OK"
    assert sum("type /take" in line for line in person.transcript) == 1
