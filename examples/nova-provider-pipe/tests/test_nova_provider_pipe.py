import json
import sys

import pytest
from nova_provider_pipe.provider import PipeProvider

from nova_core.testing import ProviderConformance, chat_context

pytest_plugins = ["nova_core.testing"]

REPLY = json.dumps({"protocol": "nova-agent/1", "status": "DONE", "summary": "All is well."})
SETTINGS = {"providers": {"pipe": {"command": [sys.executable, "-c", f"print({REPLY!r})"]}}}


class TestConformance(ProviderConformance):
    @pytest.fixture
    def provider(self):
        return PipeProvider()

    @pytest.fixture
    def context(self, tmp_path):
        return chat_context(tmp_path, settings=SETTINGS)


def test_nova_can_use_it(nova_sandbox):
    nova_sandbox.configure(SETTINGS)
    done = nova_sandbox.run("fix", "Is all well?", "--provider", "pipe")
    assert "All is well." in done.stdout, done.stderr
