"""The first-party plugins whose own folders don't hold their conformance suite."""

import json

import pytest

from nova_core.builtin.scanner import BuiltinScanner
from nova_core.testing import ProviderConformance, ScannerConformance, ScriptedPerson, chat_context
from nova_provider_mock.provider import MockProvider
from nova_provider_paste.provider import PasteProvider


class TestBuiltinScanner(ScannerConformance):
    @pytest.fixture
    def scanner(self):
        return BuiltinScanner()


class TestMock(ProviderConformance):
    @pytest.fixture
    def provider(self):
        return MockProvider()

    @pytest.fixture
    def received(self, tmp_path, monkeypatch):
        log = tmp_path / "log"
        log.touch()
        monkeypatch.setenv("NOVA_MOCK_LOG", str(log))
        return lambda: [json.loads(line)["prompt"] for line in log.read_text().splitlines()]


class TestPaste(ProviderConformance):
    @pytest.fixture
    def provider(self):
        return PasteProvider()

    @pytest.fixture
    def context(self, tmp_path):
        settings = {"providers": {"paste": {"clipboard": False}}}
        return chat_context(tmp_path, settings=settings, person=ScriptedPerson(["one", "two"]))
