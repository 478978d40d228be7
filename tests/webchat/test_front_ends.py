"""A whole `nova fix` through chat pages that other people made, from the address alone."""

import json

import pytest

from tests.webchat.build import bundle
from tests.webchat.fixing import BUGGY, DIFF, FIXED, PATCH, READ, echoing
from tests.webchat.stand_in import BROWSER, StandIn

pytestmark = pytest.mark.browser


class FrontEnd(StandIn):
    def __init__(self, entry, replies):
        super().__init__("chatgpt", replies)
        self._code = bundle(entry).read_bytes()

    def get(self, path):
        if path == "/chat.js":
            return "text/javascript", self._code
        return "text/html", b'<!doctype html><body><script src="/chat.js"></script>'


@pytest.mark.parametrize("entry", ["assistant-ui.jsx", "deep-chat.js"])
def test_a_fix_whose_patch_stalls_after_its_echo(nova, rig, common_home, entry):
    stalling = echoing(PATCH, DIFF, stalls=(0.1,) * 6 + (0.8,))
    site = rig.enter_context(FrontEnd(entry, [echoing(READ), stalling]))
    config = {"browser": BROWSER, "providers": {"mine": {"acceptedTerms": True}}}
    (common_home / "config.json").write_text(json.dumps(config))
    nova.write({"calc.py": BUGGY})
    assert nova.run("browser", "add", "mine", site.url).status == 0
    done = nova.run("fix", "add subtracts", "--provider", "mine", "--approve", "write")
    assert (done.status, nova.read("calc.py"), len(site.received)) == (0, FIXED, 2), done.err
    assert BUGGY in site.received[1]
    assert done.err.count("its own reading") == 1
