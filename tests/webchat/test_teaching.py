"""`nova browser teach` and `check`, on pages where Nova's own reading is not enough."""

import json
from dataclasses import replace

import pytest

from nova_core.api import ProviderError
from nova_core.testing import ScriptedPerson
from nova_webchat import memory, worker
from nova_webchat.check import check_page, save_outline
from nova_webchat.options import BrowserOptions
from nova_webchat.teach import teach
from tests.webchat.plain_page import Plain, PlainPage
from tests.webchat.rig import echo, message
from tests.webchat.stand_in import StandIn

pytestmark = pytest.mark.browser

TWINS = '<textarea data-box></textarea><textarea></textarea><a href="/login">Log in</a>'
OBSCURE = Plain(
    "chatgpt",
    f"{TWINS}<button data-decoy>♫</button><button data-send>♪</button>",
    '<div class="said">REPLY</div>',
    reads="value",
    stop="<button>Stop</button>",
)


def test_a_page_is_taught_by_three_clicks_and_a_button_that_changes_is_forgotten(rig, clock):
    site = rig.serve_unknown(PlainPage(OBSCURE, ["Hello.", "One.", "Two."]))
    person, settings = ScriptedPerson(["yes"]), rig.settings()
    tab = rig.provider.browser(BrowserOptions.read(settings)).new_tab(person)
    tab.assign("check", rig.provider.site(settings), 30)
    rig.callback(setattr, tab, "in_use", False)

    def click(selector):
        return lambda: worker.run(tab.page.click(selector), 30)

    clicks = map(click, ["[data-box]", "[data-decoy]", "[data-send]", ".said p"])
    cues = iter(["1 of 3", "2 of 3", "didn't send", "3 of 3"])
    waiting = [next(cues)]

    def is_asked(_):
        if asked := waiting[0] in person.transcript[-1] if person.transcript else False:
            waiting[0] = next(cues, "")
        return asked

    clock.when(is_asked, *clicks)
    assert teach(tab, person)["assistant"] == {"selector": "div.said", "taught": True}
    chat = rig.open()
    assert [chat.send(message(number)).text for number in (1, 2)] == ["One.", "Two."]

    site._plain = replace(OBSCURE, controls=OBSCURE.controls.replace("♪", "☎"))
    with pytest.raises(ProviderError, match="pressed Enter"):
        rig.open().send(message(3))
    assert len(site.received) == 3
    assert "send" not in json.loads(memory.path_of("unknown").read_text(encoding="utf-8"))


def test_check_proposes_what_it_saw_and_its_report_has_none_of_the_chats_text(rig, tmp_path):
    site = rig.serve_unknown(StandIn("claude", [echo("# Private\n\n```\nprivate\n```")]))
    rig.open().send(message(1, "Private"))
    empty = check_page(rig.tab, site.url)
    assert (empty.seen, empty.problems) == (["composer", "send"], [])
    assert "ready" not in empty.verdict("It")
    full = check_page(rig.tab, rig.context.saved["address"])
    assert full.verdict("It") == "It is ready."
    assert full.proposed == {
        "composer": 'div[data-testid="chat-input"]',
        "send": 'button[data-testid="chat-input-send"]',
        "assistant": 'div[data-testid="assistant-message"]',
    }
    rig.on_page("document.querySelector('h1').id = document.querySelector('b').title = 'private'")
    save_outline(rig.tab, tmp_path / "page.txt")
    outline = (tmp_path / "page.txt").read_text(encoding="utf-8")
    assert 'data-testid="chat-input"' in outline
    assert "private" not in outline.lower()
    assert len(site.received) == 1
