import asyncio
import os
import threading

import pytest

from nova_acp.agent import NovaAgent
from nova_acp.server import converse
from nova_acp.wire import Wire
from nova_core.plugins import Plugins
from nova_core.testing import ScriptedProvider
from tests.acp.rig import Editor


@pytest.fixture
def connect(nova, monkeypatch):
    """Starts an agent in this process, whose model gives these replies. `leave` ends it."""
    installed, editors = Plugins.providers, []
    monkeypatch.setattr(Plugins, "providers", lambda this: installed(this) | nova.providers)
    monkeypatch.setattr(Plugins, "finders", lambda _: {})

    def start(*replies, model=None, buffers=None, **options):
        nova.providers["scripted"] = model = model or ScriptedProvider(replies)
        model.accepts_images = True
        (requests, to_agent), (from_agent, answers) = os.pipe(), os.pipe()
        agent = NovaAgent({"provider": "scripted"} | options)

        def serve():
            with open(requests, "rb") as incoming, open(answers, "wb") as outgoing:
                asyncio.run(converse(agent, Wire(incoming, outgoing)))

        (thread := threading.Thread(target=serve, daemon=True)).start()
        pipes = os.fdopen(to_agent, "wb"), os.fdopen(from_agent, "rb")
        editor = Editor(nova.root, *pipes, buffers)

        def leave():
            editor.to_agent.close()
            thread.join(60)
            assert not thread.is_alive()

        editor.model, editor.leave = model, leave
        editors.append(editor)
        return editor

    yield start
    for editor in editors:
        editor.leave()
