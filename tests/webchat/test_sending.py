from typing import get_args

import pytest

from nova_core.api import MessageTooLong, ProviderBroken, ProviderError
from nova_core.testing import ScriptedPerson
from nova_webchat.site import Insertion
from tests.webchat.rig import AWKWARD, Helpful, echo, message, source_text

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(
    ("layout", "editor"),
    [
        ("claude", "contenteditable"),
        ("chatgpt-previous", "textarea"),
    ],
)
def test_a_plain_editor_in_place_of_the_rich_one(rig, layout, editor):
    site = rig.serve(layout, echo("Yes"), editor=editor, draft="old", addresses=False)
    sent = message(1, AWKWARD)
    rig.open().send(sent)
    assert site.received == [sent.text]


@pytest.mark.parametrize(
    ("layout", "exact"),
    [
        ("chatgpt", {"htmlPaste", "nodes", "insertText", "lineByLine", "literal"}),
        ("claude", {"htmlPaste", "nodes", "insertText", "lineByLine", "literal"}),
        ("gemini", {"nodes", "insertText", "lineByLine"}),
        ("gemini-previous", {"textPaste", "nodes", "insertText", "lineByLine"}),
    ],
)
def test_the_read_back_agrees_with_the_editors_own_document(rig, layout, exact):
    rig.serve(layout)
    tab = rig.open()._visit.tab
    for method in get_args(Insertion):
        tab.call("clear")
        read_back = tab.call("insert", method, AWKWARD)
        verdicts = (read_back == AWKWARD, rig.on_page("person.draft()") == AWKWARD)
        assert verdicts == (method in exact,) * 2, method


@pytest.mark.parametrize("editor", ["escaping", "escaping-pastes"])
def test_code_goes_into_chatgpt_as_literal_text(rig, editor):
    site = rig.serve("chatgpt", echo("Yes"), editor=editor, draft="old")
    sent = message(1, AWKWARD + source_text(20_000))
    rig.open().send(sent)
    assert site.received == [sent.text]


def test_a_method_that_loses_text_gives_way_to_the_next(rig):
    site = rig.serve("claude", echo("Yes"))
    sent = message(1, AWKWARD)
    rig.open(provider={"insertion": "textPaste"}).send(sent)
    assert site.received == [sent.text]


def test_it_waits_for_send_to_become_ready(rig, clock):
    site = rig.serve("gemini", echo("Yes"), send_locked=True)
    clock.when(lambda _: clock.skipped > 60, lambda: rig.on_page("person.unlockSend()"))
    rig.open().send(message())
    assert len(site.received) == 1


def test_a_send_that_stays_disabled_costs_nothing(rig):
    site = rig.serve("claude", send_locked=True)
    chat = rig.open()
    with pytest.raises(ProviderError, match="disabled") as failure:
        chat.send(message())
    assert not failure.value.delivered
    assert not site.received


def test_a_press_without_effect_is_never_repeated(rig):
    site = rig.serve("chatgpt", deaf=True)
    chat = rig.open()
    with pytest.raises(ProviderError, match="won't press twice") as failure:
        chat.send(message())
    assert failure.value.delivered
    assert chat.collect(message()) is None
    assert site.stray_presses == 1


def test_send_is_sought_only_beside_the_message_box(rig):
    decoy = '<form data-chatgpt-composer><button type="submit">Answer now</button></form>'
    site = rig.serve("chatgpt", echo("Yes"), extra=decoy)
    rig.open().send(message())
    assert (len(site.received), site.stray_presses) == (1, 0)


def test_of_two_candidates_for_send_only_the_one_that_says_so_is_pressed(rig):
    twin = '<button type="submit">Answer now</button><span id="slot">'
    site = rig.serve("chatgpt", echo("Yes"), renamed={'<span id="slot">': twin})
    rig.open().send(message())
    assert (len(site.received), site.stray_presses) == (1, 0)


def test_a_box_that_cuts_the_text_sends_nothing(rig):
    site = rig.serve("claude", editor="textarea", box_limit=1000)
    with pytest.raises(MessageTooLong, match="takes only") as failure:
        rig.open().send(message(1, source_text(3000)))
    assert not failure.value.delivered
    assert not site.received


def test_a_box_that_alters_the_text_sends_nothing(rig):
    site = rig.serve("claude", editor="textarea")
    chat = rig.open()
    rig.on_page(
        "addEventListener('input', ({target}) => target.value = target.value.toUpperCase())"
    )
    with pytest.raises(ProviderBroken, match="alters the text"):
        chat.send(message())
    assert (site.received, rig.on_page("person.draft()")) == ([], "")


def test_an_end_dropped_by_the_site_is_noticed(rig):
    rig.serve("gemini", "I answer anyway.", kept_length=6000)
    with pytest.raises(MessageTooLong, match="dropped the end"):
        rig.open().send(message(1, source_text(8000)))


def test_escaping_by_the_site_is_reported(rig):
    rig.serve("chatgpt", echo("Yes"), renamed={"__init__": r"\_\_init\_\_"})
    rig.open().send(message(1, AWKWARD))
    assert 'insertion = "literal"' in rig.told


@pytest.mark.parametrize(
    ("layout", "extra", "cue"),
    [
        ("chatgpt", '<button role="radio" aria-checked="true">Work</button>', "Work mode"),
        ("chatgpt", "<div data-composer-attachments><button>a.pdf</button></div>", "attachment"),
        ("claude", '<div data-testid="file-thumbnail">private.pdf</div>', "attachment"),
    ],
)
def test_the_person_sets_the_page_right_before_anything_is_sent(rig, layout, extra, cue):
    site = rig.serve(layout, echo("Yes"))

    def dismiss():
        assert not site.received
        rig.on_page("document.getElementById('extra').remove()")

    chat = rig.open(Helpful(cue, dismiss))
    rig.on_page(f"document.getElementById('extra').innerHTML = {extra!r}")
    chat.send(message())
    assert cue in rig.told
    assert len(site.received) == 1


@pytest.mark.parametrize("layout", ["chatgpt", "claude", "gemini"])
def test_a_temporary_chat(rig, layout):
    site = rig.serve(layout, echo("Yes"))
    rig.open(browser={"temporaryChat": True}).send(message())
    assert site.temporary == [True]
    assert "address" not in rig.context.saved


def test_no_ordinary_chat_stands_in_for_a_temporary_one(rig):
    rig.serve("gemini", renamed={"data-temporary": "data-other"})
    with pytest.raises(ProviderBroken, match="`temporary`"):
        rig.open(browser={"temporaryChat": True})


def test_assisted_mode_fills_the_box_and_presses_nothing(rig):
    site = rig.serve("claude")
    chat = rig.open(ScriptedPerson(["", "The pasted reply"]), browser={"assisted": True})
    sent = message(1, AWKWARD)
    assert chat.send(sent).text == "The pasted reply"
    assert (rig.on_page("person.draft()"), site.received) == (sent.text, [])
