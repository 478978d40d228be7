import json

import pytest

from nova_core.api import (
    Chat,
    ChatLost,
    MessageTooLong,
    Provider,
    ProviderBroken,
    ProviderError,
    QuotaReached,
    Reply,
)
from nova_core.testing import ScriptedProvider
from tests.core.driver import command, edit, need, patch, reply

FIX = edit("app.py", "    return 41", "    return 42")
WRITE = ("--approve", "write")


class Site(Provider, Chat):
    """A chat that outlives Nova, and at which Nova can be interrupted before or after a send."""

    name = "site"

    def __init__(self, replies, interrupt=None):
        self.script, self.interrupt = list(replies), interrupt
        self.received, self.answers, self.attempts = [], {}, 0

    def open(self, context):
        context.save({"url": "chat-1"})
        return self

    def send(self, message):
        self.attempts += 1
        if self.interrupt == ("before", self.attempts):
            raise KeyboardInterrupt
        self.received.append(message.text)
        self.answers[message.id] = Reply(json.dumps(self.script.pop(0)))
        if self.interrupt == ("after", self.attempts):
            raise KeyboardInterrupt
        return self.answers[message.id]

    def collect(self, message):
        return self.answers.get(message.id)


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize("moment", ["before", "after"])
def test_resume_sends_no_message_twice(nova, moment, number):
    site = nova.providers["site"] = Site([need("app.py"), patch(FIX)], (moment, number))
    assert nova.run("fix", "Fix it", "--provider", "site").status == 130
    assert nova.run("resume", *WRITE).status == 0
    assert len(site.received) == 2
    assert "Fix it" in site.received[0]
    assert "return 41" in site.received[1]
    assert nova.statuses() == ["APPLIED"]


def test_an_interrupted_decision_is_asked_again_at_no_cost(nova):
    assert nova.fix(patch(FIX), answers=[interrupt]).status == 130
    resumed = nova.run("resume", answers=["approve"])
    assert (resumed.sent, nova.statuses()) == ([], ["APPLIED"])


def test_interrupted_tests_are_run_on_resuming_and_repair_is_offered(nova, monkeypatch):
    nova.configure(tests=["python -c exit(1)"])
    with monkeypatch.context() as patcher:
        patcher.setattr("nova_core.changes.commands.Commands.execute", lambda *_, **__: interrupt())
        assert nova.fix(patch(FIX), flags=WRITE).status == 130
    assert "Tests: failed" in nova.run("resume", answers=[interrupt]).err
    assert "exit(1)" in nova.run("resume", answers=["send"]).sent[0]


def test_an_interrupted_command_is_not_run_again_unasked(nova, monkeypatch):
    with monkeypatch.context() as patcher:
        patcher.setattr("nova_core.changes.commands.Commands.execute", lambda *_, **__: interrupt())
        assert nova.fix(command("echo x > ran"), flags=("--approve", "all")).status == 130
    assert "was interrupted" in nova.run("resume", "--approve", "all").sent[0]
    assert not (nova.root / "ran").exists()


def test_the_message_cap_pauses_before_it_is_passed(nova):
    site = nova.providers["site"] = Site([need("app.py"), patch(FIX)])
    result = nova.run("fix", "Fix it", "--provider", "site", "--max-messages", 1)
    assert (result.status, len(site.received)) == (3, 1)
    (session,) = nova.run("sessions", "--json").json()
    assert f"nova resume {session['id']}" in result.err
    assert nova.run("resume", session["id"]).status == 0
    assert "nova-agent/1" not in site.received[1]


def test_a_question_pauses_without_a_terminal_and_steer_answers_it(nova):
    site = nova.providers["site"] = Site([reply("NEED_INFO", question="Which?"), reply("DONE")])
    assert nova.run("fix", "Fix it", "--provider", "site").status == 3
    assert nova.run("resume").status == 3
    assert nova.run("steer", "The blue one, in @app.py").status == 0
    assert nova.run("resume").status == 0
    assert all(text in site.received[1] for text in ("Which?", "The blue one", "return 41"))


def test_after_a_quota_the_task_moves_with_all_that_it_knew(nova):
    replies = [
        reply("NEED_INFO", question="Which?"),
        need("app.py"),
        patch(FIX, summary="first try"),
        QuotaReached("Out of messages until 15:00."),
    ]
    result = nova.fix(*replies, answers=["The blue one", "Use a constant please", "later"])
    assert result.status == 3
    assert "15:00" in result.err
    other = nova.providers["other"] = ScriptedProvider([], "other")
    assert nova.run("resume", "--provider", "other").status == 0
    told = (
        "nova-agent/1",
        "Fix it",
        "Which?",
        "The blue one",
        "first try",
        "+    return 42",
        "Use a constant",
    )
    assert all(text in other.sent[0] for text in told)
    assert "FILE app.py" in other.sent[0]


@pytest.mark.parametrize(
    "error", [QuotaReached("No messages left."), ProviderBroken("No composer.")]
)
def test_the_person_can_move_the_task_on_the_spot(nova, error):
    other = nova.providers["other"] = ScriptedProvider([patch(FIX)], "other")
    other.kind = "manual"
    assert nova.fix(error, flags=WRITE, answers=["other"]).status == 0
    assert nova.statuses() == ["APPLIED"]


@pytest.mark.parametrize("answers", [["no"], None])
@pytest.mark.parametrize(("kind", "status"), [(QuotaReached, 3), (ProviderBroken, 1)])
def test_the_cause_is_said_once_when_the_task_does_not_move(nova, kind, status, answers):
    nova.providers["other"] = ScriptedProvider([], "other")
    result = nova.fix(kind("Not before 15:00."), answers=answers)
    assert (result.status, result.err.count("Not before 15:00.")) == (status, 1)
    assert all(words in result.err for words in ("`--provider`", "nova resume"))


def test_a_full_chat_is_replaced_but_not_for_ever(nova):
    result = nova.fix(need("app.py"), ChatLost("Full."), patch(FIX), flags=WRITE)
    assert all(text in result.sent[2] for text in ("nova-agent/1", "Fix it", "return 41"))
    endless = nova.fix(*[ChatLost("Full.")] * 9)
    assert (endless.status, len(endless.sent)) == (1, 3)


def test_a_message_that_is_too_long_is_sent_in_smaller_ones(nova):
    nova.write({"big.txt": "some words here\n" * 3000})
    refused = MessageTooLong("Too long.", delivered=False)
    result = nova.fix(need("big.txt"), refused, *[reply("FILE_RECEIVED")] * 2)
    assert max(map(len, result.sent[2:])) <= len(result.sent[1]) // 2
    assert "".join(result.sent[2:]).count("some words here") == 3000
    assert nova.run("usage", "--json").json()["messages"] == len(result.sent) - 1


@pytest.mark.parametrize(
    "error", [ProviderError("The site failed."), RuntimeError("The site failed.")]
)
def test_a_providers_failure_is_one_line_and_the_task_is_kept(nova, error):
    result = nova.fix(error)
    assert result.status == 1
    assert "The site failed" in result.err.splitlines()[-1]
    assert "Fix it" in nova.run("resume").sent[0]


def steering(nova, text, then):
    def respond():
        assert nova.run("steer", text).status == 0
        return then

    return respond


def test_an_instruction_rides_on_the_next_message_exactly_once(nova):
    result = nova.fix(steering(nova, "Keep the name", need("app.py")), need("."))
    assert ["Keep the name" in each for each in result.sent] == [False, True, False]


@pytest.mark.parametrize("first", [patch(FIX), reply("DONE")])
def test_an_instruction_is_not_lost_to_a_reply_that_ends_the_task(nova, first):
    result = nova.fix(steering(nova, "Keep the name", first), flags=WRITE)
    assert "Keep the name" in result.sent[1]
    assert ("predates" in result.err) == (first["status"] == "PATCH_READY")
    assert "return 41" in nova.read("app.py")


def test_steering_needs_a_task(nova):
    nova.fix()
    assert nova.run("steer", "too late").status == 1


def test_only_a_patch_resets_the_limit_on_lost_chats(nova):
    talk = [need(f"no{n}.py", reason="Soon I will send PATCH_READY.") for n in range(3)]
    lost = ChatLost("Full.")
    result = nova.fix(lost, talk[0], lost, talk[1], lost, talk[2])
    assert (result.status, len(result.sent)) == (1, 5)
    refused = patch(edit("app.py", "no such line", "x"))
    assert nova.fix(lost, lost, refused, lost, lost, patch(FIX), flags=WRITE).status == 0
