"""Discussing a patch, bringing a reply, planning, notes, and moving to a fresh chat."""

import json
import re

import pytest

from nova_core.api import ChatLost
from nova_core.testing import ScriptedProvider
from tests.core.driver import command, create, edit, need, patch, reply, token

FIX = edit("app.py", "    return 41", "    return 42")
WRONG = edit("app.py", "    return 41", "    return 43")
LONG = "".join(f"value_{n} = {n}\n" for n in range(400))


def answer(text):
    return reply("DONE", summary=text)


def as_text(value, prose=""):
    return f"{prose}\n```json\n{json.dumps(value)}\n```"


@pytest.mark.parametrize("said", [answer("It is the answer."), "It is the answer. Keep it?"])
def test_a_patch_is_offered_again_after_a_question_about_it(nova, said):
    result = nova.fix(patch(FIX), said, answers=["Why 42?", "y"])
    assert (len(result.sent), nova.statuses()) == (2, ["APPLIED"])
    assert "It is the answer." in result.out
    assert result.out.count("+    return 42") == 1


def test_a_new_chat_can_answer_a_question_about_the_patch(nova):
    replies = [patch(WRONG, summary="first"), patch(FIX), ChatLost("Full."), answer("So.")]
    fresh = nova.fix(*replies, answers=["Make it 42", "Why so?", "y"]).sent[-1]
    assert all(text in fresh for text in ('"first" was dropped', "+    return 42", "still waits"))
    assert ("return 43" in fresh, nova.statuses()) == (False, ["REJECTED", "APPLIED"])


def test_the_last_command_still_follows_a_patch_that_was_discussed(nova):
    first = patch(FIX, lastCommand="echo x > ran")
    result = nova.fix(first, need("app.py"), answer("So."), answers=["Why so?", "y", "y"])
    assert (len(result.sent), (nova.root / "ran").exists()) == (3, True)


@pytest.mark.parametrize("words", ["retry", "No, use a constant"])
def test_a_plain_no_with_feedback_rejects(nova, words):
    result = nova.fix(patch(FIX), answer("I can't."), answers=[words, "y"])
    assert ("rejected" in result.sent[1], nova.statuses()) == (True, ["REJECTED"])


def test_a_rejected_patch_is_applied_after_all_and_the_model_is_told(nova):
    result = nova.shell("Fix it", "/apply", "Next", replies=[patch(FIX)], answers=["n", "y"])
    assert nova.statuses() == ["APPLIED"]
    assert "was applied after all" in result.sent[1]
    assert "`/undo` takes it back" in result.err


@pytest.mark.parametrize(
    ("follow_up", "first"), [(FIX, "REJECTED"), (create("b.py", "b = 1"), "PREPARED")]
)
def test_a_patch_that_was_put_off_gives_way_to_one_for_its_files(nova, follow_up, first):
    replies = [patch(WRONG), patch(follow_up)]
    nova.shell("Fix it", "Again", replies=replies, answers=["later", "y"])
    assert nova.statuses() == [first, "APPLIED"]


@pytest.mark.parametrize("typed", ["/remember use tabs", "/diff task", "!echo hi"])
def test_a_command_typed_at_a_patch_is_run_and_costs_no_message(nova, typed):
    result = nova.shell("Fix it", "/apply", replies=[patch(FIX)], answers=[typed, "y"])
    assert (len(result.sent), nova.statuses()) == (1, ["APPLIED"])


def test_the_model_hears_of_the_part_that_was_applied_from_the_shell(nova):
    both, answers = patch(FIX, create("b.py", "b = 1")), ["later", "only b.py"]
    result = nova.shell("Fix it", "/apply", "Next", replies=[both], answers=answers)
    assert "(b.py) was applied" in result.sent[1]


@pytest.mark.parametrize("start", ["", "/paste "])
def test_a_pasted_reply_is_acted_on_and_not_sent(nova, start):
    pasted = start + as_text(patch(FIX, acknowledgedMessageId="nova-0123456789"))
    result = nova.shell("Why?", pasted, pasted, "Next", replies=[answer("So.")], answers=["y"])
    assert nova.statuses() == ["APPLIED"]
    assert "already acted on" in result.err
    assert len(result.sent) == 2
    assert "was applied" in result.sent[1]


def test_a_reply_pasted_at_a_patch_replaces_that_patch(nova):
    result = nova.shell("Fix it", replies=[patch(WRONG)], answers=[as_text(patch(FIX)), "y"])
    assert (len(result.sent), nova.statuses()) == (1, ["REJECTED", "APPLIED"])


def test_a_bare_diff_is_asked_about(nova):
    result = nova.shell(FIX, answers=["y", "y"])
    assert (result.sent, nova.statuses()) == ([], ["APPLIED"])
    assert "return 42" in nova.shell(f"Review this:\n{FIX}", answers=["n"]).sent[0]


def test_a_broken_pasted_reply_costs_no_message(nova):
    result = nova.shell("Why?", as_text(patch(FIX))[:-20], answers=[])
    assert (len(result.sent), "can't be used" in result.err) == (1, True)


def test_a_reply_finds_its_task_in_a_later_shell(nova):
    message_id = re.findall(r"nova-\w{10}", nova.fix(answer("So."), task="Paint it").sent[0])[-1]
    result = nova.shell(as_text(need("app.py", acknowledgedMessageId=message_id)))
    assert all(text in result.sent[0] for text in ("Paint it", "return 41"))


@pytest.mark.parametrize(("copied", "statuses"), [(as_text(patch(FIX)), ["APPLIED"]), ("pw1", [])])
def test_paste_takes_the_clipboard_only_if_it_holds_a_reply(nova, monkeypatch, copied, statuses):
    monkeypatch.setattr("nova_provider_paste.clipboard.read", lambda: copied)
    monkeypatch.setattr("nova_core.terminal.console.Terminal.read_text", lambda *_: "")
    result = nova.shell("Why?", "/paste", answers=["y"])
    assert nova.statuses() == statuses
    assert "pw1" not in result.text + nova.stored_text()


@pytest.mark.parametrize(("word", "messages"), [("y", 1), ("n", 2)])
def test_prose_alone_can_be_the_answer(nova, word, messages):
    result = nova.fix("The total is right as it is.", answers=[word])
    assert (len(result.sent), result.text.count("right as it is")) == (messages, 1)


def test_prose_beside_a_command_is_shown_before_the_question(nova):
    result = nova.fix(as_text(command("echo x"), "This drops the cache."), answers=["n"])
    assert result.err.index("| This drops the cache.") < result.err.index("Run it?")


def test_planning_changes_nothing_until_go(nova):
    replies = [command("echo x > ran"), "Two ways: A and B.", patch(FIX)]
    result = nova.shell("/approve-all", "/plan Fix it", "go", replies=replies)
    assert "wants to plan first" in result.sent[0]
    assert not (nova.root / "ran").exists()
    assert "Planning is over" in result.sent[2]
    assert nova.statuses() == ["APPLIED"]


def test_a_patch_that_comes_while_planning_waits_for_go_at_no_message(nova):
    nova.shell("/approve-all", "/plan Fix it", replies=[patch(FIX)])
    assert nova.statuses() == ["PREPARED"]
    result = nova.shell("/resume", "/go", answers=["y"])
    assert (result.sent, nova.statuses()) == ([], ["APPLIED"])


def test_a_note_reaches_the_open_chat_once_and_every_later_one(nova):
    result = nova.shell("One", "/remember Prices are in cents", "Two", "Three", "/new Four")
    assert [text.count("Prices are in cents") for text in result.sent] == [0, 1, 0, 1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_notes_keep_their_bytes(nova, encoding):
    nova.run("init")
    (page := nova.state / "project-context.md").write_bytes("# Café\r\nOld".encode(encoding))
    nova.shell("/remember Größe")
    assert page.read_bytes() == "# Café\r\nOld\r\n- Größe\r\n".encode(encoding)


def test_a_fresh_chat_gets_the_conversation(nova):
    replies = [need("app.py"), answer(f"Option B is a table. {token()}"), patch(WRONG)]
    lines = ("List the options", "Try A", "/compact", "Do option B")
    fresh = nova.shell(*lines, replies=replies, answers=["n"]).sent[-1]
    order = ("nova-agent/1", "Do option B", "List the options", "B is a table", "was rejected")
    assert [fresh.index(each) for each in order] == sorted(fresh.index(each) for each in order)
    assert "FILE app.py" in fresh
    assert "return 43" not in fresh
    assert token() not in fresh + nova.stored_text()


def test_an_answer_about_a_file_that_is_now_private_stays_behind(nova):
    nova.shell("See @app.py", replies=[answer("It says return 41.")])
    nova.write({".novaignore": "app.py\n"})
    assert "return 41" not in nova.shell("/resume", "/compact", "More").all_sent


def test_of_many_long_answers_those_that_are_referred_to_go_whole(nova):
    topics = ["caching", "logging", "routing", "billing", "naming"]
    replies = [answer(f"{'a ' * 1500}middle-of-{each} {'z ' * 1500}") for each in topics]
    nova.shell(*topics, replies=replies)
    other = nova.providers["other"] = ScriptedProvider([], "other")
    nova.shell("/resume", "/model other", "Do what you said on caching")
    assert [each for each in topics if f"of-{each}" in other.sent[0]] == ["caching", "naming"]


def test_a_long_chat_is_warned_of_once(nova):
    result = nova.shell("One", "Two", "Three", replies=[answer("word " * 20_000)] * 2)
    assert result.err.count("/compact moves") == 1


def edited_meanwhile(nova, text, *later):
    nova.write({"long.py": LONG})
    first = lambda: nova.write({"long.py": text}) or answer("Seen.")  # noqa: E731
    return nova.shell("See @long.py", "Two", "Three", replies=[first, *later]).sent


def test_a_small_edit_goes_once_as_a_diff(nova):
    text = LONG.replace("_7 = 7", f"_7 = '{token()}'")
    sent = edited_meanwhile(nova, text, need("long.py"))
    assert ("-value_7 = 7" in sent[1], token() in sent[1], len(sent[1]) < 1000) == (
        True,
        False,
        True,
    )
    assert "value_" not in sent[2] + sent[3]


def test_a_large_edit_is_named_once(nova):
    sent = edited_meanwhile(nova, LONG.replace("=", "+="))
    assert ["read again" in each for each in sent] == [False, True, False]


def test_a_fresh_chat_is_reminded_of_the_latest_request(nova):
    nova.write({"long.py": "value = 'a long line of code'\n" * 450})
    lines = ["@long.py The first request", "The second request", "/compact", "@long.py The third"]
    fresh = nova.shell(*lines, replies=[answer("So.")] * 3).sent[-1]
    assert "The third" in fresh.partition("The task again:")[2]


def test_a_masked_password_that_is_a_word_stays_a_word_in_the_replys_prose(nova):
    nova.write({"t.py": 'post(password="a")\n'})
    name = re.search(r"NOVA_SECRET_[0-9a-f]{8}", nova.fix(need("t.py")).sent[1])[0]
    diff = edit("t.py", f'post(password="{name}")', "post()")
    reply = f"It adds a new case.\n\n```diff\n{diff}```\n"
    assert "It adds a new case." in nova.fix(need("t.py"), reply).err
