from dataclasses import replace

import pytest

from nova_core.api import ChatLost, ProviderPaused
from nova_core.testing import ProviderConformance, ScriptedPerson, chat_context
from nova_webchat import worker
from tests.webchat.rig import echo, message
from tests.webchat.stand_in import Answer

pytestmark = pytest.mark.browser


@pytest.fixture
def interrupted(rig, clock):
    def ctrl_c():
        raise KeyboardInterrupt

    def send(sent, *, once="address"):
        """Press Ctrl+C as soon as the site shows the message and `once` has been saved."""
        clock.when(lambda look: look.asked and once in rig.context.saved, ctrl_c)
        with pytest.raises(KeyboardInterrupt):
            rig.chat.send(sent)
        return replace(sent, text="")

    return send


def test_a_later_run_collects_the_reply_and_goes_on_in_the_same_chat(rig, clock, interrupted):
    slow = Answer(echo("Two", 2), held=True)
    site = rig.serve("claude-previous", echo("One"), slow, echo("Three", 3))
    rig.open().send(message())
    waiting = interrupted(message(2))
    chat = rig.reopen()
    clock.when(lambda look: look.busy, site.release)
    assert chat.collect(waiting).text == echo("Two", 2)
    assert chat.send(message(3)).text == echo("Three", 3)
    assert [len(turns) for turns in site.chats.values()] == [3]


def test_a_reply_on_its_way_is_awaited_though_the_page_looks_idle(rig, clock, interrupted):
    late = Answer(echo("Late"), stalls=(), held=True)
    site = rig.serve("claude", late, renamed={"chat-input-stop": "nothing"})
    rig.open()
    waiting = interrupted(message())
    clock.when(lambda look: look.asked, *[lambda: clock.skip(10)] * 3, site.release)
    assert rig.chat.collect(waiting).text == echo("Late")


def test_a_chat_without_an_address_lives_as_long_as_its_tab(rig, interrupted):
    site = rig.serve("claude", Answer(echo("Yes"), held=True), echo("Other"), addresses=False)
    first = rig.open()
    waiting, saved = interrupted(message(), once="last"), dict(rig.context.saved)
    first.close()
    site.release()
    rig.open().send(message())
    assert rig.open(saved=saved).collect(waiting).text == echo("Yes")
    with pytest.raises(ChatLost):
        rig.reopen()


def test_a_message_that_never_went_out_may_be_sent_again(rig):
    site = rig.serve("claude", echo("One"))
    rig.open().send(message(1))
    assert rig.chat.collect(message(10)) is None
    assert len(site.received) == 1


def test_a_deleted_chat_is_lost(rig):
    site = rig.serve("claude", echo("One"))
    rig.open().send(message())
    site.chats.clear()
    with pytest.raises(ChatLost):
        rig.reopen()


def test_a_saved_address_on_another_site_is_never_opened(rig):
    other = rig.serve("claude", echo("One"))
    rig.open().send(message())
    rig.serve("claude")
    with pytest.raises(ChatLost):
        rig.reopen()
    assert len(other.received) == 1


def test_a_chat_that_the_person_opened_in_novas_tab_gets_no_message(rig):
    site = rig.serve("claude", echo("Theirs", 7), echo("Ours"), echo("Ours again", 2))
    rig.open().send(message(7))
    theirs = rig.context.saved["address"]
    chat = rig.open()
    chat.send(message())
    worker.run(rig.page.goto(theirs), 30)
    chat.send(message(2))
    assert [len(turns) for turns in site.chats.values()] == [1, 2]


def test_two_sites_at_once_share_one_browser(rig):
    rig.serve("claude", echo("Written"), echo("Mended", 2))
    writer, writer_page = rig.open(), rig.page
    assert writer.send(message()).text == echo("Written")
    rig.serve("gemini", echo("Reviewed"))
    assert rig.open().send(message()).text == echo("Reviewed")
    assert rig.page.context is writer_page.context
    rig.provider.close()
    assert writer.send(message(2)).text == echo("Mended", 2)


def test_assisted_mode_pauses_and_later_takes_the_reply(rig):
    rig.serve("claude")
    with pytest.raises(ProviderPaused, match="nova resume"):
        rig.open(browser={"assisted": True}).send(message())
    person, saved = ScriptedPerson(["Pasted later"]), dict(rig.context.saved)
    chat = rig.open(person, saved, browser={"assisted": True})
    assert chat.collect(message()).text == "Pasted later"


class TestConformance(ProviderConformance):
    """One driver serves all the sites."""

    @pytest.fixture
    def provider(self, rig):
        rig.serve("chatgpt", "check-1", "check-2")
        return rig.provider

    @pytest.fixture
    def context(self, rig, provider, tmp_path):
        return chat_context(tmp_path, settings=rig.site.config())

    @pytest.fixture
    def received(self, rig):
        return lambda: rig.site.received
