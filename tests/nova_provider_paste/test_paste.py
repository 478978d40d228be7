import json
import signal
import sys

import pyperclip
import pytest

from nova_core.api import ChatLost, Image, Message, MessageTooLong, ProviderPaused, QuotaReached
from nova_core.testing import ScriptedPerson, chat_context
from nova_provider_paste import clipboard
from nova_provider_paste.provider import PasteProvider
from tests.core.driver import create, edit, need, patch
from tests.core.system.programs import make_program

FIX = edit("app.py", "    return 41", "    return 42")
PASTE = ("fix", "Fix é", "--provider", "paste")


def exchange(folder, *answers):
    person = ScriptedPerson(answers, interactive=False)
    chat = PasteProvider().open(chat_context(folder, person=person))
    return chat.send(Message("nova-02", "Hello nova-02")).text, person.transcript


def test_slips_of_the_hand_are_caught_without_a_message(tmp_path):
    old, new = (json.dumps({"acknowledgedMessageId": f"nova-0{n}"}) for n in (1, 2))
    text, transcript = exchange(tmp_path, "", "Hello nova-02\n", old, new)
    assert text == new
    assert all(word in "".join(transcript) for word in ("no reply yet", "own message", "earlier"))
    assert not list(tmp_path.glob("*.txt"))


@pytest.mark.parametrize(
    ("word", "error"), [("/long", MessageTooLong), ("/full", ChatLost), ("/quota", QuotaReached)]
)
def test_the_person_can_report_what_the_chat_said(tmp_path, word, error):
    with pytest.raises(error):
        exchange(tmp_path, word)


def test_the_person_is_told_what_to_attach_and_again_on_resuming(tmp_path):
    assert PasteProvider.accepts_images
    shot, person = tmp_path / "my shot.png", ScriptedPerson(interactive=False)
    context = chat_context(tmp_path, person=person)
    pictured = Message("nova-01", "Look", images=(Image(shot, "image/png", b"x"),))
    chat = PasteProvider().open(context)
    steps = [(chat.send, pictured), (chat.collect, Message("nova-01", ""))]
    for step, message in [*steps, (chat.send, Message("nova-02", "No picture"))]:
        with pytest.raises(ProviderPaused):
            step(message)
    told = [line for line in person.transcript if "attach" in line]
    assert told == [f"Before you send it, attach in the chat:\n  {shot}"] * 2


def test_without_a_terminal_it_goes_through_files_and_resume(nova_sandbox):
    nova_sandbox.write({"app.py": "def answer():\n    return 41\n"})
    assert nova_sandbox.run(*PASTE).status == 3
    (message,) = (nova_sandbox.project / ".nova_agents/output").glob("*-message.txt")
    assert "Fix é" in message.read_text(encoding="utf-8")
    assert nova_sandbox.run("resume").status == 3
    reply_file = message.with_name(message.name.replace("message", "reply"))
    reply_file.write_text(json.dumps(need("app.py")), encoding="utf-16")
    done = nova_sandbox.run("resume", "--approve", "write", stdin=json.dumps(patch(FIX), indent=1))
    assert (done.status, "2 messages used" in done.stderr) == (0, True)
    assert "42" in (nova_sandbox.project / "app.py").read_text()


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_piped_word_is_no_part_of_the_reply(nova_sandbox, mark):
    done = nova_sandbox.run(*PASTE, stdin=f'{mark}/full\r\n{{"status": "DONE", "summary": "Fine"}}')
    assert (done.stdout.strip(), "The chat is full" in done.stderr) == ("Fine", True)


@pytest.mark.posix
@pytest.mark.parametrize("bracketed", [True, False])
def test_a_pasted_reply_is_never_cut(nova, terminal, bracketed):
    lines = ["\tindented", "", "END", "x" * 5000, "last"]
    text = f"Here.\n\n```diff\n{create('new.txt', *lines)}```\n".replace("\n", "\r")
    shell = terminal(*PASTE).wait("Paste the reply")
    shell.enter(f"\x1b[200~{text}\x1b[201~" if bracketed else f"{text}/end")
    assert shell.enter("approve").end() == 0
    assert nova.read("new.txt").splitlines() == lines


@pytest.mark.posix
def test_the_rest_of_a_paste_cannot_approve_its_own_patch(nova, terminal):
    shell = terminal(*PASTE).wait("Paste the reply")
    shell.type(json.dumps(patch(FIX)) + "\r/end\rapprove\r").wait("Apply it?")
    assert shell.enter("reject").end() == 0
    assert nova.statuses() == ["REJECTED"]


@pytest.mark.posix
def test_steering_is_not_taken_for_the_reply(nova, terminal):
    shell = terminal(*PASTE).wait("Paste the reply").enter("/steer Keep the name").wait("Noted")
    shell.enter(json.dumps(need("app.py")) + "\r/end").wait("same chat")
    (message,) = (nova.state / "output").glob("*-message.txt")
    assert "Keep the name" in message.read_text()


@pytest.mark.posix
def test_ctrl_c_in_the_shell_costs_no_message(nova, terminal):
    shell = terminal("--provider", "paste").enter("Fix it").wait("Paste the reply")
    shell.type("\x03").wait("Did you send").enter("yes").wait("The task is kept").enter(
        "/resume"
    ).wait("Looking for the reply")
    shell.enter(json.dumps(patch(FIX)) + "\r/end").wait("Apply it?").type("\x03").wait("is kept")
    shell.enter("approve").wait("Apply it?").enter("approve").wait("1 message used")
    assert shell.enter("exit").end() == 0


@pytest.mark.posix
def test_a_typed_line_is_answered_and_can_still_be_the_reply(nova, terminal):
    shell = terminal(*PASTE).wait("Paste the reply").enter("/help").wait("Ctrl+C stops")
    shell.enter("Which file do you mean?").wait("Not sent: Nova is waiting")
    shell.enter("/end").wait("The model asks: Which file do you mean?")


@pytest.mark.posix
def test_a_closed_terminal_is_asked_nothing(nova, terminal):
    shell = terminal(*PASTE).wait("Paste the reply").prompt()
    shell.process.kill(signal.SIGTERM)
    assert shell.end() == 130
    assert "Did you send" not in shell.text


@pytest.fixture
def wsl(tmp_path_factory, monkeypatch):
    """pyperclip's choice on WSL. The result sets what PowerShell's stand-in does."""
    folder = tmp_path_factory.mktemp("bin")
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr(clipboard, "_PATIENCE", 0)
    for name, function in zip(("copy", "paste"), pyperclip.init_wsl_clipboard(), strict=True):
        monkeypatch.setattr(pyperclip, name, function)
    return lambda source: make_program(folder, "powershell.exe", source)


@pytest.mark.posix
@pytest.mark.parametrize("source", ["raise SystemExit('Value cannot be null')", "print('a')"])
def test_a_failing_clipboard_on_wsl_leaves_the_other_ways(tmp_path, wsl, source):
    wsl(source)
    person = ScriptedPerson(["typed"])
    chat = PasteProvider().open(chat_context(tmp_path, person=person))
    assert chat.send(Message("nova-02", "Hello")).text == "typed"
    assert "Copy this file's text" in person.transcript[0]


@pytest.mark.posix
def test_a_clipboard_that_fails_later_is_named(tmp_path, wsl):
    wsl("raise SystemExit('Value cannot be null')")
    person = ScriptedPerson(["", "typed"])
    chat = PasteProvider().open(chat_context(tmp_path, person=person, saved={"message": "nova-02"}))
    assert chat.collect(Message("nova-02", "Hello")).text == "typed"
    assert any("no text that Nova can read. Paste" in line for line in person.transcript)


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' clipboard")
def test_windows_clipboard_keeps_every_character_and_no_history():
    import win32clipboard as windows

    kept = clipboard.read()
    try:
        assert clipboard.write("é ✓\r\n\t" + "\U0001f600" * 30_000 + "\nend")
        assert clipboard.read() == "é ✓\n\t" + "\U0001f600" * 30_000 + "\nend"
        numbers = map(windows.RegisterClipboardFormat, clipboard.PRIVATE_FORMATS)
        windows.OpenClipboard()
        marks = [windows.GetClipboardData(each) for each in numbers]
        windows.CloseClipboard()
        assert marks == [bytes(4)] * 3
        clipboard.remove(clipboard.read())
        assert clipboard.read() == ""
    finally:
        clipboard.write(kept or "")
