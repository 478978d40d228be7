"""Finding a chat's parts by meaning, where selectors miss or there are none."""

import json
from dataclasses import replace

import pytest

from nova_core.api import ProviderBroken, ProviderError, ProviderPaused, QuotaReached
from nova_core.testing import ScriptedPerson
from nova_webchat import memory
from tests.webchat.plain_page import Plain, PlainPage
from tests.webchat.rig import AWKWARD, message
from tests.webchat.stand_in import LAYOUTS, Answer, StandIn

pytestmark = pytest.mark.browser

BOX = '<textarea data-box cols="60"></textarea>'
SEND = "<button data-send>Send</button>"
ROW = '<div class="mine">QUESTION</div><div class="theirs">REPLY</div>'
PAGE = Plain("chatgpt", BOX + SEND, ROW, reads="value", stop="<button>Stop</button>")


def answer(number=1):
    echo = f'```json\n{{"acknowledgedMessageId": "nova-{number}"}}\n```'
    return f"Reply {number}.\n\n```diff\n@@\n-\ta\n+\tb & c\n```\n\n{echo}"


def asking(number=1, text="Please look at this."):
    return replace(message(number, text), answered_by=lambda reply: reply.endswith("}\n```"))


def serve(rig, *replies, **changes):
    return rig.serve_unknown(PlainPage(replace(PAGE, **changes), replies))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_site_whose_every_name_has_changed(rig, layout):
    site = rig.serve(layout, answer(1), answer(2), scrambled=True)
    chat, sent = rig.open(), [asking(1, AWKWARD), asking(2)]
    for number, each in enumerate(sent, 1):
        text = chat.send(each).text
        assert text.count("```") == 4
        assert "\n-\ta\n+\tb & c\n```" in text
        assert text.endswith(answer(number)[-40:])
    assert (site.received, site.stray_presses) == ([each.text for each in sent], 0)
    # The current ChatGPT is known by attributes that are neither class, id nor test id.
    assert rig.told.count("its own reading") == (layout != "chatgpt")


def test_a_stop_that_is_only_a_square_proves_the_end_of_a_reply_without_an_echo(rig):
    serve(rig, "OK", stop="<button>■</button>")
    assert rig.open().send(asking()).text == "OK"


ROWS = {
    "labels": "<div><b>You</b><div>QUESTION</div><i>9:41 PM</i></div><div><b>Bot</b>"
    '<div class="text">REPLY</div><div><p>9:42 PM</p></div></div><small>It can err.</small>',
    "no rows": "<blockquote>QUESTION</blockquote>REPLY",
    "no question": "<section>REPLY</section>",
    "a title and a thought": "<nav>QUESTION</nav><p>QUESTION</p><div><details open><summary>Thought"
    '</summary><pre>+draft</pre></details>REPLY</div><div style="position:absolute;width:1px;'
    'overflow:hidden">REPLY</div>',
}


@pytest.mark.parametrize(
    "page", [*({"row": row} for row in ROWS.values()), {"newest_first": True}], ids=[*ROWS, "up"]
)
def test_the_reply_and_nothing_else(rig, page):
    serve(rig, answer(1), answer(2), **page)
    chat = rig.open()
    assert [chat.send(asking(number)).text for number in (1, 2)] == [answer(1), answer(2)]


def test_replies_without_an_echo_are_found_by_their_place_and_so_is_a_limit(rig):
    serve(rig, "OK", "```\nsome\ncode\n```", "You have hit your usage limit until 9 PM.")
    chat = rig.open()
    assert [chat.send(asking(n)).text for n in (1, 2)] == ["OK", "```\nsome\ncode\n```"]
    with pytest.raises(QuotaReached, match="9 PM"):
        chat.send(asking(3))


DECOYS = (
    '<input type="search"><textarea placeholder="System prompt" cols="90"></textarea>'
    f'<div>{BOX}<button data-decoy class="submit-button" aria-label="Start Voice"></button>'
    '<button data-decoy class="mic-submit"></button><button data-decoy>Send feedback</button>'
    "<button data-decoy></button>SEND</div>"
    "<div><textarea placeholder='Your comment'></textarea><button data-decoy>Submit</button></div>"
)


@pytest.mark.parametrize(
    "send",
    ['<button data-send><i class="icon-send"></i></button>', "<button data-send hidden></button>"],
    ids=["by its icon", "by Enter"],
)
def test_only_what_is_known_to_send_is_pressed(rig, send):
    site = serve(rig, answer(), controls=DECOYS.replace("SEND", send))
    assert rig.open().send(asking()).text == answer()
    assert (len(site.received), site.stray_presses) == (1, 0)


@pytest.mark.parametrize(
    ("controls", "error"),
    [
        (f"{BOX}<button data-send data-decoy>Go</button>", "pressed Enter"),
        (f"{BOX}{BOX}{SEND}", "`composer`"),
        (f"{BOX}{SEND}<button data-decoy>Submit</button>", "`send`"),
    ],
)
def test_where_nova_cannot_tell_it_offers_to_be_taught(rig, controls, error):
    site = serve(rig, controls=controls)
    with pytest.raises(ProviderError, match=f"{error}.*nova browser teach unknown"):
        rig.open().send(asking())
    assert (site.received, site.stray_presses) == ([], 0)


@pytest.mark.parametrize(
    "wall", ['<input type="password">', "<button>Log in</button>", '<a href="/sso">Sign in</a>']
)
def test_nothing_is_typed_into_a_page_that_asks_for_a_sign_in(rig, wall):
    serve(rig, controls=wall + PAGE.controls)
    with pytest.raises(ProviderPaused, match="signed out"):
        rig.open()


def test_a_field_for_a_key_and_a_reply_about_signing_in_ask_for_none(rig):
    key = '<input type="password" aria-label="API key">'
    serve(rig, f"[Sign in](/login)\n\n{answer(1)}", answer(2), controls=key + PAGE.controls)
    chat = rig.open()
    chat.send(asking(1))
    assert chat.send(asking(2)).text == answer(2)


class Framed(PlainPage):
    def get(self, path):
        frame = '<p>Welcome</p><iframe src="/inner" width="700" height="400"></iframe>'
        return super().get(path) if path == "/inner" else ("text/html", frame.encode())


def test_a_chat_in_a_frame(rig):
    rig.serve_unknown(Framed(PAGE, [answer()]))
    assert rig.open().send(asking()).text == answer()


def test_a_chat_in_a_frame_of_another_origin_but_not_in_a_strangers_widget(rig):
    inner = rig.enter_context(PlainPage(PAGE, [answer()]))
    frame = '<iframe src="{}" width="700" height="200"></iframe>'
    outer = rig.serve_unknown(StandIn("claude", wall=frame.format(inner.url)))
    assert rig.open().send(asking()).text == answer()
    outer.page.wall = frame.format(inner.url.replace("127.0.0.1", "localhost"))
    with pytest.raises(ProviderBroken, match="`composer`"):
        rig.open()
    assert rig.on_page("frames.length") == 1


def test_a_message_box_that_is_a_code_editor(rig):
    site = rig.serve_unknown(StandIn("claude", [answer()], editor="codemirror", draft="old"))
    sent = asking(1, "\n".join([AWKWARD] * 60))
    assert rig.open().send(sent).text.endswith(answer()[-40:])
    assert site.received == [sent.text]


def test_what_worked_is_remembered_until_it_stops_matching(rig):
    site = serve(rig, answer(), answer(), controls=f'{BOX}<button data-send id="a">Send</button>')

    def remembered():
        record = json.loads(memory.path_of("unknown").read_text())
        return [record[name]["selector"] for name in ("send", "assistant")]

    rig.open().send(asking())
    assert remembered() == ['button[id="a"]', "div.theirs"]
    moved = '<button id="a" data-decoy>Dictate</button><button id="b" data-send>Send</button>'
    site._plain = replace(PAGE, controls=BOX + moved, row=ROW.replace("theirs", "bot"))
    rig.open().send(asking())
    assert (remembered(), site.stray_presses) == (['button[id="b"]', "div.bot"], 0)


@pytest.mark.parametrize("known", [True, False], ids=["by selectors", "by meaning"])
def test_code_that_the_page_alters_comes_from_copy(rig, known):
    reply = Answer(answer(), stalls=())
    named = {'<button data-testid="action': '<button title="Copy" data-testid="action'}
    rig.serve("claude", reply, tabs_as_spaces=True, renamed=named, scrambled=not known)
    assert rig.open().send(asking()).text == answer()


def test_code_that_may_have_been_decoded_needs_the_persons_word(rig):
    as_markdown2_draws = {
        "<pre><code": '<div class="codehilite"><pre><span></span><code',
        "</pre>": "</pre></div>",
        "&amp;lt;": "&lt;",
        "action-bar-copy": "other",
    }
    reply = answer().replace("@@", "--- a/a.py\n+++ b/a.py\n@@").replace("b & c", "b = '&lt;'")
    rig.serve("claude", reply, code="plain", renamed=as_markdown2_draws)
    with pytest.raises(ProviderBroken, match="Nothing was applied"):
        rig.open().send(asking())
    assert "+\tb = '<'" in rig.told
    chat = rig.open(ScriptedPerson(["yes"]), dict(rig.context.saved))
    assert chat.collect(asking()).text == reply.replace("&lt;", "<")
