"""What an earlier release was taught about a chat page still opens."""

from nova_webchat import memory
from nova_webchat.site import Site

VERSION_1 = """{"version": 1, "url": "http://127.0.0.1/", "guest": true,
 "composer": {"selector": "textarea", "taught": true},
 "send": {"selector": "button.go", "face": "go", "taught": true},
 "assistant": {"selector": "div.bot", "taught": false}}"""


def test_a_taught_page_is_recalled(private_home):
    (private_home / "learned").mkdir()
    (private_home / "learned" / "team.json").write_text(VERSION_1)
    learned = memory.recall(Site(name="team", url="http://127.0.0.1/"))
    selectors = [each.selector for each in (learned.composer, learned.send, learned.assistant)]
    assert selectors == ["textarea", "button.go", "div.bot"]
    assert (learned.guest, learned.send.face, learned.send.taught) == (True, "go", True)
