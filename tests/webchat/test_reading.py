import re

import pytest

from nova_core.api import ProviderBroken, ProviderError
from tests.webchat.rig import BLOCK, CODE, echo, message
from tests.webchat.stand_in import Answer

pytestmark = pytest.mark.browser

LONG = "\n".join(f"\tline_{n} = {n}" if n % 9 else "" for n in range(1, 1001))


def test_each_further_form_of_code_block(rig):
    forms = ["source", "withoutPre", "codeMirror", "lineBreaks", "plain"]
    blocks = "\n\n".join(f"As {form}:\n\n````diff {form}\n{CODE}\n````" for form in forms)
    rig.serve("chatgpt", echo(blocks))
    text = rig.open().send(message()).text
    assert text.replace("````diff", "````") == echo(re.sub("````diff.*", "````", blocks))


def test_code_in_a_list_is_not_indented(rig):
    rig.serve("claude", echo("1. Do this:\n\n   ```python\n   a = 1\n     b = 2\n   ```"))
    assert "\n```python\na = 1\n  b = 2\n```\n" in rig.open().send(message()).text


@pytest.mark.parametrize(
    "page",
    [
        {},
        {"sealed_code": True},
        {"sealed_code": True, "renamed": {'"Copy" data-copies="code"': '"?" data-copies="code"'}},
    ],
    ids=["by its state", "by its Copy button", "by the reply's Copy button"],
)
def test_a_codemirror_that_draws_only_some_lines(rig, page):
    reply = echo(f"```python\n{LONG}\n```")
    rig.serve("chatgpt", reply, code="codeMirror", **page)
    assert rig.open().send(message()).text == reply
    assert 0 < rig.on_page("document.querySelectorAll('.cm-line').length") < 500
    assert rig.on_page("Object.hasOwn(navigator.clipboard, 'writeText')") is False


def test_code_that_cannot_be_read_whole_is_never_returned(rig):
    page = {"code": "codeMirror", "sealed_code": True, "renamed": {'label="Copy"': 'label="?"'}}
    rig.serve("chatgpt", echo(f"```python\n{LONG}\n```"), **page)
    with pytest.raises(ProviderBroken, match="long code block"):
        rig.open().send(message())


@pytest.mark.parametrize(
    ("layout", "arrival"),
    [
        ("chatgpt", {"false_finish": 1.9}),
        ("chatgpt-previous", {"silent_stall": 0.6}),  # the question has a Copy button too
        ("claude", {"stalls": (0.6,)}),  # data-state is "done" all along
        ("gemini", {"silent_stall": 0.6}),
    ],
)
def test_only_the_true_end_counts(rig, layout, arrival):
    reply = echo("The first half, and then the second half.")
    rig.serve(layout, Answer(reply, **arrival))
    settle = {} if "false_finish" in arrival else {"settleMs": 100}
    assert rig.open(provider=settle).send(message()).text == reply


def test_a_reply_that_already_parses_is_not_taken_while_it_streams(rig):
    reply = f"nova-1\n\n```diff\n{LONG[:600]}\n```"
    rig.serve("claude", Answer(reply, stalls=(0.6,)))
    sent = message()
    eager = type(sent)(sent.id, sent.text, lambda text: "nova-1" in text)
    assert rig.open().send(eager).text == reply


def test_a_long_think_is_alive_and_the_address_is_saved_early(rig, clock):
    site = rig.serve("chatgpt-previous", Answer(echo("Done"), think=0.4, held=True))
    chat, addresses = rig.open(), set()

    def has_address(look):
        addresses.add(rig.context.saved.get("address"))
        return "address" in rig.context.saved

    eleven_minutes = [lambda: clock.skip(330)] * 2
    clock.when(has_address, *eleven_minutes, site.release)
    assert chat.send(message()).text == echo("Done")
    assert addresses - {None} == {f"{site.url}c/{next(iter(site.chats))}"}
    assert "Still waiting" in rig.told


def test_a_fragment_without_an_end_mark_is_never_a_reply(rig):
    rig.serve("claude", echo("Whole"), Answer("A fragm", end={"done": False}))
    chat = rig.open()
    chat.send(message())
    with pytest.raises(ProviderBroken, match="`done`"):
        chat.send(message(2))


def test_silence_ends_the_wait(rig):
    rig.serve("claude", echo("Old"), Answer(None, end={"done": False}))
    chat = rig.open()
    chat.send(message())
    with pytest.raises(ProviderError, match="no sign of a reply"):
        chat.send(message(2))


@pytest.mark.parametrize(
    ("layout", "page"),
    [
        ("claude", {"mounted_rows": 1}),
        ("claude-previous", {"mounted_rows": 2}),
        ("chatgpt", {"mounted_rows": 1}),
        ("gemini", {"shown_length": 5}),
        ("claude-previous", {"renamed": {"user-message": "other"}}),
    ],
    ids=["question unmounted", "no keys", "one turn", "question folded", "question unmarked"],
)
def test_turns_are_told_apart_without_counting_or_an_echo(rig, layout, page):
    replies = ["Same.", "Same.", "Other."]
    rig.serve(layout, *(Answer(text, think=0.2) for text in replies), **page)
    chat = rig.open(provider={"settleMs": 0})
    for number, text in zip((1, 10, 11), replies, strict=True):
        assert chat.send(message(number)).text == text
        assert rig.on_page(
            "!document.querySelector('.stop, [aria-label^=Stop], [data-testid$=stop]')"
        )


def test_an_old_copy_of_the_chat_that_looks_busy_is_ignored(rig):
    stale = (
        '<div class="thread-scroll-container" style="width:0;height:0;overflow:hidden">'
        '<div data-turn-key="old" data-talvt-turn-state="in_progress">'
        '<div data-chatgpt-search-unit-key="old:assistant">Stale</div></div></div>'
    )
    rig.serve("chatgpt", echo("Fresh"), renamed={'<div id="toast">': f'{stale}<div id="toast">'})
    assert rig.open().send(message()).text == echo("Fresh")


def test_copy_is_the_second_way_to_read_an_empty_looking_reply(rig):
    rig.serve("gemini", Answer(echo(BLOCK), stalls=(), end={"unrendered": True}))
    assert rig.open().send(message()).text == echo(BLOCK)


def test_an_empty_reply_is_an_error(rig):
    rig.serve("chatgpt", "")
    with pytest.raises(ProviderError, match="is empty"):
        rig.open().send(message())
    assert rig.chat.collect(message()) is None


def test_maths_keeps_its_source_and_a_card_is_reported(rig):
    drawn = {
        "MATHS": '<span data-math="a_1^2"><span aria-hidden="true">a</span></span>',
        "CARD": '<span class="artifact-block-cell">fix.diff</span>',
    }
    rig.serve("claude", echo("So MATHS.\n\nCARD"), renamed=drawn)
    assert rig.open().send(message()).text == echo("So $a_1^2$.\n\n[Not readable here: fix.diff]")
    assert "side panel" in rig.told
