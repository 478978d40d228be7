from base64 import b64decode, b64encode
from dataclasses import replace
from pathlib import Path

import pytest

from nova_core.api import Image, ProviderBroken, ProviderError
from nova_core.testing import ScriptedPerson
from tests.webchat.rig import echo, message
from tests.webchat.stand_in import StandIn

pytestmark = pytest.mark.browser

DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
IMAGES = tuple(Image(Path(name), "image/png", b64decode(DOT)) for name in ("a.png", "b.png"))
SENT = replace(message(1, "Look at\na.png\nb.png\n"), images=IMAGES)


@pytest.mark.parametrize("layout", ["chatgpt", "claude", "gemini", "unknown"])
def test_images_go_up_before_send_is_pressed(rig, clock, layout):
    site = StandIn(layout.replace("unknown", "claude"), [echo("Seen")], uploads="kept")
    site = rig.serve_unknown(site) if layout == "unknown" else rig.serve_known(site)
    chat, looks = rig.open(), [lambda: clock.skip(5)] * 2
    uploading = "document.querySelector('progress') !== null"
    clock.when(lambda _: rig.on_page(uploading), *looks, site.release)
    assert chat.send(SENT).text.endswith(echo("Seen"))
    arrived = [(image["name"], image["url"].partition(",")[2]) for image in site.images]
    assert arrived == [(image.path.name, b64encode(image.data).decode()) for image in IMAGES]
    assert (site.received, site.stray_presses) == ([SENT.text], 0)


@pytest.mark.parametrize(
    ("uploads", "error", "words"),
    [("", ProviderBroken, "file input"), ("refused", ProviderError, "9 PM")],
)
def test_without_its_images_a_message_stays(rig, uploads, error, words):
    site = rig.serve("claude", uploads=uploads)
    with pytest.raises(error, match=words) as failure:
        rig.open().send(SENT)
    assert (failure.value.delivered, site.received) == (False, [])


def test_images_that_the_turn_lacks_were_not_sent(rig):
    rig.serve("claude", echo("Blind"), uploads="dropped").release()
    with pytest.raises(ProviderError, match="doesn't show the images"):
        rig.open().send(SENT)
    assert rig.chat.collect(message()) is None
    chat = rig.open(ScriptedPerson(["use"]), dict(rig.context.saved))
    assert chat.collect(message()).text == echo("Blind")
