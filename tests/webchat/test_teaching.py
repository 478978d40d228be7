"""The commands `nova browser add`, `teach` and `check`, on pages that Nova doesn't know."""

import json
import sys
import tomllib
from dataclasses import replace

import pytest

from nova_core.api import ProviderError
from nova_webchat import memory, worker
from tests.webchat.plain_page import Plain, PlainPage
from tests.webchat.rig import echo, message
from tests.webchat.stand_in import BROWSER, StandIn

pytestmark = pytest.mark.browser

TWINS = '<textarea data-box></textarea><textarea></textarea><a href="/login">Log in</a>'
OBSCURE = Plain(
    "chatgpt",
    f"{TWINS}<button data-decoy>♫</button><button data-send>♪</button>",
    '<div class="said">REPLY</div>',
    reads="value",
    stop="<button>Stop</button>",
)


@pytest.fixture
def add(nova, rig):
    def add(site):
        rig.serve_unknown(site)
        nova.configure(browser=BROWSER, providers={"unknown": {"acceptedTerms": True}})
        assert nova.run("browser", "add", "unknown", site.url).status == 0
        return site

    return add


def test_a_page_is_taught_by_three_clicks_and_a_button_that_changes_is_forgotten(
    nova, add, rig, clock
):
    site = add(PlainPage(OBSCURE, ["Hello.", "One.", "Two."]))

    def click(selector):
        return lambda: worker.run(clock.page.click(selector), 30)

    clicks = map(click, ["[data-box]", "[data-decoy]", "[data-send]", ".said p"])
    cues = ["1 of 3", "2 of 3", "didn't send", "3 of 3"]

    def is_asked(_):
        return cues[0] in sys.stderr.getvalue() and cues.pop(0)

    clock.when(is_asked, *clicks)
    taught = nova.run("browser", "teach", "unknown", answers=["yes"])
    assert (taught.status, "assistant    div.said" in taught.out) == (0, True), taught.text
    chat = rig.open()
    assert [chat.send(message(number)).text for number in (1, 2)] == ["One.", "Two."]

    site._plain = replace(OBSCURE, controls=OBSCURE.controls.replace("♪", "☎"))
    with pytest.raises(ProviderError, match="pressed Enter"):
        rig.open().send(message(3))
    assert len(site.received) == 3
    assert "send" not in json.loads(memory.path_of("unknown").read_text(encoding="utf-8"))


def test_check_proposes_what_it_saw_and_its_report_has_none_of_the_chats_text(nova, add, rig):
    reply = echo("# Private\n\n[private](/private) ![private](/private)\n\n```\nprivate\n```")
    named = {"<h1>": '<h1 id="private" title="private" aria-label="private">'}
    site = add(StandIn("claude", [reply], renamed=named, draft="private"))
    empty = nova.run("browser", "check", "unknown")
    assert (empty.status, "ready" in empty.text) == (0, False), empty.text
    assert "found the message box and the Send button" in empty.err

    rig.open().send(message(1, "Private"))
    address = rig.context.saved["address"]
    full = nova.run("browser", "check", "unknown", "--url", address, "--report", "page.txt")
    assert (full.status, "unknown is ready." in full.err) == (0, True), full.text
    assert tomllib.loads(full.out[full.out.index("[selectors]") :])["selectors"] == {
        "composer": 'div[data-testid="chat-input"]',
        "send": 'button[data-testid="chat-input-send"]',
        "assistant": 'div[data-testid="assistant-message"]',
    }
    report = nova.read("page.txt")
    assert 'data-testid="chat-input"' in report
    assert "<h1 id title aria-label>" in report
    assert "private" not in report.lower()
    assert address.rpartition("/")[2] not in report
    assert len(site.received) == 1


def test_a_check_that_fails_is_no_task_to_resume(nova, add):
    with StandIn("claude") as gone:
        pass
    add(StandIn("claude"))
    own = {"acceptedTerms": True, "url": gone.url}
    nova.configure(browser=BROWSER, providers={"unknown": own})
    done = nova.run("browser", "check", "unknown")
    assert (done.status, "run the command again" in done.err) == (1, True), done.err
