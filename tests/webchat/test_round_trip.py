"""One exchange on each layout of the three sites, with all that must survive in each direction."""

import pytest

from tests.webchat.rig import AWKWARD, BLOCK, echo, message, source_text

pytestmark = pytest.mark.browser

UNTYPABLE = "a\r\nb\rc\0d\ud800e\f\x1b[0m\u200b\u2028\ufeffz"
TYPED = "a\nb\nc\ufffdd\ufffde\f\x1b[0m\u200b\u2028\ufeffz"
PROSE = """\
## Plan

Some **bold**, *slanted* and `a_b*c` text, with [a link](http://a.example/x).

- one
- two
  1. nested
  2. again

> quoted

| a | b |
| --- | --- |
| 1 | 2 |

---"""
REPLY = echo(f"{PROSE}\n\n{BLOCK}\n\nBetween.\n\n```json\n{{}}\n```")
DOWNGRADES = {
    "chatgpt": "You've hit the Free plan limit. Responses will use another model until 9",
    "claude": "Approaching 5-hour limit",
    "gemini": "You've reached your Pro limit. Answers now come from Flash-Lite",
}


# The largest message is slow to insert, so each editor gets it only once.
@pytest.mark.parametrize(
    ("layout", "model", "largest"),
    [
        ("chatgpt", "GPT-5.5", True),
        ("chatgpt-previous", "gpt-5-5", False),
        ("claude", "Sonnet 5", True),
        ("claude-previous", "Sonnet 5", False),
        ("gemini", "Pro", True),
        ("gemini-previous", "Pro", True),
    ],
)
def test_both_texts_arrive_exactly_despite_a_draft_another_language_and_a_downgrade(
    rig, layout, model, largest
):
    downgrade = DOWNGRADES[layout.removesuffix("-previous")]
    alert = f'<div role="alert">{downgrade}</div>'
    site = rig.serve(layout, REPLY, draft="left\nover", translated=True, extra=alert)
    chat = rig.open()
    code = source_text(chat.message_limit - 100) if largest else AWKWARD

    assert chat.send(message(1, f"{UNTYPABLE}\n{code}")).text == REPLY
    assert (site.received, site.stray_presses) == ([message(1, f"{TYPED}\n{code}").text], 0)
    assert "backslashes" not in rig.told
    assert rig.told.count(f"shows the model: {model}") == 1
    assert rig.told.count(downgrade) == 1
