"""Only stand-ins run here: PATH holds nothing else, and HOME is empty."""

import json
import os
from pathlib import Path

import pytest

from nova_core.testing import chat_context
from nova_provider_cli import nova_providers
from tests.core.system.programs import make_program
from tests.nova_provider_cli.outputs import (
    answer,
)


class StandIn:
    def __init__(self, folder, vendor):
        self.folder = folder
        make_program(folder, vendor, Path(__file__).with_name("stand_in.py").read_text())
        self.plays(answer(vendor, "fine"))

    def plays(self, *steps):
        (self.folder / "script").write_text(json.dumps(steps))

    @property
    def calls(self):
        return [json.loads(path.read_text()) for path in sorted(self.folder.glob("call-*"))]


@pytest.fixture
def vendor():
    return "claude"


@pytest.fixture(autouse=True)
def program(vendor, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("bin")
    monkeypatch.setenv("PATH", str(folder))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("user")))
    for name in [name for name in os.environ if name.endswith(("KEY", "TOKEN", "CODEX_HOME"))]:
        monkeypatch.delenv(name)
    return StandIn(folder, vendor)


@pytest.fixture
def provider(vendor):
    return next(each for each in nova_providers() if each.name == f"{vendor}-cli")


@pytest.fixture
def configure(provider, tmp_path):
    return lambda **options: chat_context(
        tmp_path, settings={"providers": {provider.name: options}}
    )


@pytest.fixture
def chat(provider, configure):
    return provider.open(configure())
