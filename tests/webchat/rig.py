"""A provider, a stand-in and a person, wired together."""

import importlib
import time
from contextlib import ExitStack

from nova_core.api import Message
from nova_core.testing import ScriptedPerson, chat_context
from nova_webchat import site_provider, worker
from tests.webchat.stand_in import StandIn

AWKWARD = (
    "# not a heading\n- not a list\n\n\n```py\n\tdef __init__(self, *args, **kw):  # two  spaces\n"
    '    return "caf\u00e9 \U0001f600 \\n" <b> &amp; `x` \u00a0|\n```\n  indented \nhttp://a.example'
)
CODE = (
    '--- a/x.py\n+++ b/x.py\n@@ -1,3 +1,3 @@\n ```\n-\tdef __init__(*a):  \n+    "\\n" <b> &amp;'
    "\n \n\n\n+caf\u00e9 \U0001f600 \u00a0 $x$"
)
BLOCK = f"````diff\n{CODE}\n````"


def provider_of(site):
    (provider,) = importlib.import_module(f"nova_provider_{site}").nova_providers()
    return provider


def message(number=1, text="Please look."):
    name = f"nova-{number}"
    return Message(name, f"{text}\nMessage id: {name}", lambda reply: reply.endswith(name))


def echo(text, number=1):
    """A reply that answers `message(number)`."""
    return f"{text}\n\nnova-{number}"


def source_text(size):
    """Short lines of awkward code, which is the slowest thing to insert."""
    return ((AWKWARD + "\n") * (size // len(AWKWARD) + 1))[:size]


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


class Helpful(ScriptedPerson):
    """Does `act` when a warning holds `cue`."""

    def __init__(self, cue, act):
        super().__init__()
        self._cue, self._act = cue, act

    def warn(self, text):
        super().warn(text)
        if self._cue in text:
            self._act()


class Rig(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def serve(self, layout, *replies, **page):
        return self.serve_known(StandIn(layout, replies, **page))

    def serve_known(self, site):
        self.site = self.enter_context(site)
        self.provider = provider_of(self.site.site)
        self.callback(self.provider.close)
        return self.site

    def serve_unknown(self, site):
        """A site that Nova knows by its address alone."""
        self.site = self.enter_context(site)
        site.provider = "unknown"
        path = self.folder / "unknown.toml"
        path.write_text(f'url = "{site.url}"')
        self.provider = site_provider(path)
        self.callback(self.provider.close)
        return site

    def open(self, person=None, saved=None, **settings):
        self.person = person or ScriptedPerson(interactive=False)
        config = self.site.config(**settings)
        self.context = chat_context(self.folder, settings=config, person=self.person, saved=saved)
        self.chat = self.provider.open(self.context)
        self.callback(self.chat.close)
        return self.chat

    def settings(self):
        return chat_context(self.folder, settings=self.site.config()).settings

    def reopen(self, **settings):
        """Return as a later Nova would, with the chat's tab gone."""
        self.close_window()
        return self.open(saved=dict(self.context.saved), **settings)

    @property
    def tab(self):
        return self.chat._visit.tab

    @property
    def page(self):
        return self.tab.page

    def on_page(self, script):
        return worker.run(self.page.evaluate(script), 60)

    def close_window(self):
        worker.run(self.page.close(), 30)

    @property
    def told(self):
        return "\n".join(self.person.transcript)
