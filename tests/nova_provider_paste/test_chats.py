"""What `paste` knows of each chat: its size, its trap, and sending code as a file."""

import json
import re

import pytest

from nova_core.api import Message, MessageTooLong, ProviderPaused
from nova_core.terminal.console import Terminal
from nova_core.testing import ScriptedPerson, chat_context
from nova_provider_paste.provider import PasteProvider
from tests.core.driver import reply

CODE = "".join(f"value_{n} = {n}\n" for n in range(1500))
FIX = ("fix", "Rename the values", "--provider", "paste", "--file", "big.py")


def context_for(folder, *answers, **options):
    settings = {"providers": {"paste": {"clipboard": False, **options}}} if options else None
    return chat_context(folder, settings=settings, person=ScriptedPerson(answers))


def message(size):
    return Message("nova-01", f"{'x' * size}\n\nMessage id: nova-01")


@pytest.mark.parametrize(
    ("chat", "limit", "trap"),
    [
        ("chatgpt", 60_000, "Show in text field"),
        ("claude", 60_000, "reach the model empty"),
        ("gemini", 28_000, "drops the end"),
        ("copilot", 7_600, "/attach"),
    ],
)
def test_each_chat_has_its_size_and_its_trap_is_named_once(tmp_path, chat, limit, trap):
    provider, context = PasteProvider(), context_for(tmp_path, "one", "two", chat=chat)
    for _ in range(2):
        provider.open(context).send(message(11_000))
    assert provider.expected_limit(context.settings) == limit
    assert sum(trap in line for line in context.person.transcript) == 1


def test_a_size_learnt_by_long_is_remembered_for_that_chat(tmp_path):
    provider = PasteProvider()
    with pytest.raises(MessageTooLong):
        provider.open(context_for(tmp_path, "/long", chat="gemini")).send(message(19_979))
    later = context_for(tmp_path)
    assert provider.open(later).message_limit == 10_000
    later.settings.remember("providers.paste.chat", "claude")
    assert provider.open(later).message_limit == 60_000


@pytest.fixture
def carried(nova, monkeypatch):
    """Plays the person. Each answer is a text, or a function of the box and the attached file."""
    nova.write({"big.py": CODE})

    def carry(*turns, answers=None, **options):
        paste = {"chat": "copilot", "clipboard": False, **options}
        nova.configure(providers={"paste": paste})
        remaining, seen = iter(turns), []

        def read_text(*_):
            (box,) = (nova.state / "output").glob("*-message.txt")
            files = [each.read_text() for each in (nova.state / "output").glob("code-*.txt")]
            seen.append((box.read_text(), "".join(files)))
            turn = next(remaining, None)
            return turn(*seen[-1]) if callable(turn) else turn

        monkeypatch.setattr(Terminal, "read_text", read_text)
        return nova.run(*FIX, answers=answers), seen

    return carry


def answering(status):
    def answer(box, file):
        echo = re.search(r"Message id: (\S+)\Z", file or box)[1]
        return json.dumps(reply(status, summary="Read", acknowledgedMessageId=echo))

    return answer


def test_code_goes_as_one_file_beside_a_short_message(nova, carried):
    result, [(box, file)] = carried(answering("DONE"), attach=True)
    assert (result.out, "1 message used" in result.err) == ("Read\n", True)
    assert (len(box) <= 7_600, "Rename the values" in box, "value_1" in box) == (True, True, False)
    assert set(CODE.splitlines()) <= set(file.splitlines())
    name = re.search(r"code-\w+\.txt", box)[0]
    assert f"{name}\n" in result.err
    assert file.rpartition(" ")[2] not in box + name
    assert not (nova.state / "output" / name).exists()


def test_attach_can_be_chosen_while_nova_waits(carried, private_home):
    turns = ("/attach", answering("FILE_RECEIVED"), answering("DONE"))
    result, (first, _, second) = carried(*turns, answers=["yes"])
    assert (len(first[0]) <= 7_600, first[1], "value_1499" in second[1]) == (True, "", True)
    assert result.out == "Read\n"
    assert json.loads((private_home / "config.json").read_text())["providers"]["paste"]["attach"]


def test_attach_also_lifts_a_size_that_long_has_just_lowered(carried):
    turns = ("/long", "/attach", answering("FILE_RECEIVED"), answering("DONE"))
    result, (refused, smaller, _, last) = carried(*turns, chat="other")
    assert len(smaller[0]) <= len(refused[0]) // 2
    assert (result.out, "value_1499" in last[1]) == ("Read\n", True)


@pytest.mark.parametrize(("answers", "status"), [(None, 3), (["no"], 3), (["yes"], 0)])
def test_a_reply_that_did_not_reach_the_files_end_needs_the_persons_word(carried, answers, status):
    result, _ = carried(json.dumps(reply("DONE")), attach=True, answers=answers)
    assert (result.status, "may not have read to the end" in result.err) == (status, True)


def test_a_reply_without_the_id_of_a_pasted_message_is_pointed_out(carried):
    result, _ = carried(json.dumps(reply("DONE")), chat="gemini")
    assert (result.status, "may not have read to the end" in result.err) == (0, True)


def test_a_long_plain_question_goes_whole_in_the_file_and_survives_a_pause(tmp_path):
    context = context_for(tmp_path, chat="copilot", attach=True)
    with pytest.raises(ProviderPaused):
        PasteProvider().open(context).send(message(9000))
    (file,) = tmp_path.glob("code-*.txt")
    assert file.read_text() == message(9000).text
    assert "End your reply with that line" in (tmp_path / "nova-01-message.txt").read_text()
    person = ScriptedPerson(["Yes.\nMessage id: nova-01"])
    later = chat_context(tmp_path, person=person, saved=context.saved)
    assert PasteProvider().open(later).collect(Message("nova-01", "")).text.startswith("Yes.")
    assert str(file) in "".join(person.transcript)
